"""The browser console. It runs in a process of its own, so that nothing it does can hold up a frame.

`output`, `controls`, `history` and `rehearsal` run in the daemon, `child` is the console's end, and `link` what
passes between them.
"""
