"""Debian's Firefox, driven through its own WebDriver BiDi socket. Playwright needs a patched build."""

import base64
import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.daemon.console.browser import NOTE_TEXTS, picture_path
from tests.daemon.harness import PATIENCE
from tests.daemon.waiting import wait_until

FIREFOX = shutil.which("firefox-esr")
ENTER, LEFT, RIGHT, CONTROL = "\ue007", "\ue012", "\ue014", "\ue009"
#: Finds the first shown element that matches a selector and has this text.
FIND = """(selector, text) => [...document.querySelectorAll(selector)]
  .find((element) => element.checkVisibility() && !element.disabled && element.textContent.includes(text))"""


class Tab:
    def __init__(self, socket):
        self._socket, self._ids, self.faults = socket, count(1), []
        self._ask("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._ask("script.addPreloadScript", functionDeclaration=f"() => {{{NOTE_TEXTS}}}")
        self._context = self._ask("browsingContext.create", type="tab")["context"]
        self._ask(
            "browsingContext.setViewport", context=self._context, viewport={"width": 1200, "height": 800}
        )

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        target, script = {"context": self._context}, f"JSON.stringify(({expression}) ?? null)"
        answer = self._ask("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def find(self, selector, text="", patience=PATIENCE):
        """The box of an element, once there is one."""
        deadline = time.monotonic() + patience
        while not (
            box := self.evaluate(f"({FIND})(...{json.dumps([selector, text])})?.getBoundingClientRect()")
        ):
            assert time.monotonic() < deadline, self.evaluate("document.body.innerText")
            time.sleep(0.1)
        return box

    def click(self, selector, text="", times=1):
        box = self.find(selector, text)
        self._point(_to(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), *[_DOWN, _UP] * times)

    def drag(self, selector, start, end):
        """From one share of an element's width to another."""
        box = self.find(selector)
        start, end = (
            _to(box["x"] + share * box["width"], box["y"] + box["height"] / 2) for share in (start, end)
        )
        self._point(start, _DOWN, end | {"duration": 200}, _UP)

    def type(self, text, holding=""):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        down, up = ([{"type": kind, "value": key} for key in holding] for kind in ("keyDown", "keyUp"))
        self._act({"type": "key", "id": "keyboard", "actions": down + keys + up})

    def fill(self, selector, text):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self.type("a", holding=CONTROL)
        self.type(text)

    def look(self, name):
        if path := picture_path(f"firefox-{name}"):
            picture = self._ask("browsingContext.captureScreenshot", context=self._context)
            path.write_bytes(base64.b64decode(picture["data"]))

    def _point(self, *actions):
        self._act({"type": "pointer", "id": "mouse", "actions": actions})

    def _act(self, source):
        self._ask("input.performActions", context=self._context, actions=[source])

    def _ask(self, method, **parameters):
        self._socket.send(json.dumps({"id": (id := next(self._ids)), "method": method, "params": parameters}))
        while (answer := json.loads(self._socket.recv(PATIENCE))).get("id") != id:
            if answer["params"].get("level") == "error":
                self.faults.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]


_DOWN, _UP = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))


def _to(x, y):
    return {"type": "pointerMove", "x": round(x), "y": round(y)}


@contextmanager
def firefox(profile):
    """A tab. No script may fail in it. Under remote control Firefox turns its background traffic off."""
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "output.txt"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            wait_until(lambda: "BiDi listening" in log.read_text())
            address = re.search(r"BiDi listening on (\S+)", log.read_text())[1]
            with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=PATIENCE) as socket:
                yield (tab := Tab(socket))
                assert not tab.faults
        finally:
            process.terminate()
