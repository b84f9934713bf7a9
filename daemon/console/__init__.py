"""The browser console. It runs in a process of its own, so that nothing it does can hold up a frame.

`output` is the daemon's end, `child` the console's, and `link` what passes between them.
"""
