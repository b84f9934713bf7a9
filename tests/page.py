"""Runs the Python code of a page of the docs as one script, in the current folder: python page.py PAGE

It needs only kinact, so that it can try an installed wheel. A block that reads a data set needs KINACT_DATA.
"""

import os
import re
import sys
from pathlib import Path

if __name__ == "__main__":
    page, names = Path(sys.argv[1]), {}
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        code = "\n" * text.count("\n", 0, block.start(1)) + block[1]
        if '"datasets/' in code:
            if "KINACT_DATA" not in os.environ:
                continue
            code = code.replace('"datasets/', f'"{Path(os.environ["KINACT_DATA"]).as_posix()}/')
        exec(compile(code, page, "exec"), names)
