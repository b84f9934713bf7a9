"""Debian's Chromium, driven by Playwright. With KINACT_SCREENSHOTS=FOLDER, pictures of the pages are kept there."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.daemon.harness import PATIENCE

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE * 1000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser,
    ):
        yield browser


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.locator(f"#view-{view.lower()}")).to_be_visible()


def picture_path(name):
    return (folder := os.environ.get("KINACT_SCREENSHOTS")) and Path(folder) / f"{name}.png"


def look(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if path := picture_path(name):
        page.screenshot(path=path)


#: Makes each canvas remember the texts of its latest drawing, with their places.
NOTE_TEXTS = """
const { reset, fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.reset = function () { this.canvas.texts = []; reset.call(this); };
CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...more) {
  this.canvas.texts?.push({ text, x, y, colour: this.fillStyle });
  fillText.call(this, text, x, y, ...more);
};
"""


def drawn(page, canvas):
    return page.locator(canvas).evaluate("canvas => canvas.texts ?? []")
