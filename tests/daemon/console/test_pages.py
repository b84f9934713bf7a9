"""The console as a user meets it, in Chromium. With KINACT_SCREENSHOTS=FOLDER, pictures of it are kept there."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kinact.drivers.formats import open_recording
from kinact.drivers.formats.labels import Span, read_labels
from tests.daemon.console.browser import CHROMIUM, chromium
from tests.daemon.console.harness import CIRCLES, console
from tests.daemon.harness import PATIENCE, recording

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed")

#: Training runs at a low priority, so a loaded machine gives it little.
TRAINING_MS = 10 * PATIENCE * 1000


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """No script may fail, break the content security policy, or ask for anything beyond loopback."""
    faults = []
    with browser.new_page(viewport={"width": 1100, "height": 720}) as page:
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def look(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("KINACT_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


def test_watching_a_replay(page, tmp_path):
    recording(tmp_path / "session.csv", "wave", "stand", people=2)
    with console(tmp_path, "session.csv", "--loop", "--speed", 2) as served:
        page.goto(served.url)
        expect(page.locator("#events")).to_contain_text("wave")
        expect(page.locator("#fps")).to_contain_text("fps")
        page.keyboard.press("Space")
        expect(page.locator("#state")).to_have_text("Paused")
        page.get_by_label("Position in the replay").fill("2.5")
        expect(page.locator("#replay-clock")).to_contain_text("0:02.5")
        expect(page.locator(".person")).to_have_count(2)
        look(page, "live")
        page.set_viewport_size({"width": 360, "height": 720})
        for view in ("Teach", "Label", "Live"):
            page.get_by_role("link", name=view).click()
            expect(page.locator(f"#view-{view.lower()}")).to_be_visible()
            look(page, f"narrow-{view.lower()}")
        button(page, "Play").click()
        expect(page.locator("#state")).to_have_text("Replay")
    expect(page.locator("#state")).to_have_text("Offline")
    look(page, "narrow-offline")


@pytest.mark.timeout(15 * PATIENCE)
def test_teaching_a_gesture(page, tmp_path):
    recording(tmp_path / "session.csv", *CIRCLES)
    drafts, data = page.locator(".draft"), tmp_path / "gestures"
    with console(tmp_path, "session.csv", "--loop", "--speed", 4) as served:
        page.goto(served.url + "#teach")
        page.get_by_label("Gesture").fill("../großer Kreis")
        button(page, "Record takes").click()
        expect(page.locator("#record-problem")).to_contain_text("cannot be a label")
        page.get_by_label("Gesture").fill("großer Kreis")
        page.get_by_label("Takes", exact=True).fill("4")
        page.get_by_label("Countdown").fill("1")
        page.keyboard.press("Enter")
        expect(page.locator("#countdown-title")).to_contain_text("großer Kreis")
        expect(drafts).to_have_count(4)
        served.call("replay/pause", paused=True)
        expect(page.locator("#countdown")).to_be_hidden()
        look(page, "review")
        assert not data.exists()

        button(drafts.first, "Discard").click()
        expect(drafts).to_have_count(3)
        drafts.first.get_by_label("End").press("ArrowLeft")
        start, end = (float(drafts.first.get_by_label(side).input_value()) for side in ("Start", "End"))
        button(page, "Save all").click()
        expect(page.locator("#gestures")).to_contain_text("3 examples")
        assert open_recording(data / "großer Kreis/take-001.csv").duration == pytest.approx(
            end - start, abs=0.1
        )

        (data / "model-001.kinact").write_text("someone's own")
        button(page, "Train and use").click()
        expect(page.locator("#training")).to_contain_text("%")
        look(page, "training")
        expect(button(page, "Stop training")).to_be_hidden(timeout=TRAINING_MS)
        expect(page.locator("#teach-model")).to_have_text("model-002.kinact")
        assert (data / "model-001.kinact").read_text() == "someone's own"
        page.get_by_role("link", name="Live").click()
        button(page, "Play").click()
        expect(page.locator("#events")).to_contain_text("großer Kreis")

        button(page, "That was wrong").click()
        expect(page.locator("#notices")).to_contain_text("“großer Kreis” as background")
        served.call("replay/pause", paused=True)
        page.get_by_role("link", name="Teach").click()
        button(page, "Save").click()
        page.locator("summary", has_text="background").click()
        button(page, "take-001.csv").click()
        expect(page.locator("dialog.question canvas")).to_be_visible()
        look(page, "example")
        button(page, "Remove").click()
        expect(page.locator("#gestures")).not_to_contain_text("background")
        button(page, "Go back to the first model").click()
        expect(page.locator("#teach-model")).to_have_text("Starter model")


def test_labelling_a_recording(page, tmp_path):
    data, name = tmp_path / "gestures", "a <img src=x> & b"
    with console(tmp_path, "demo", "--wait-for", 1) as served:
        page.goto(served.url + "#label")
        expect(page.get_by_text("No recording to label")).to_be_visible()
        look(page, "no-recording")
        page.get_by_role("link", name="Live").click()
        expect(page.locator("#live-empty")).to_contain_text("Waiting to start")
        look(page, "waiting")
        data.mkdir()
        recording(data / f"{name}.csv", "wave", "kick")
        (data / "damaged.csv").write_text("time,x\n1,2\n")
        (labels := data / f"{name}.labels.csv").write_text("start,end,label\n0.1,0.5,nod\n")
        page.get_by_role("link", name="Label").click()
        expect(page.locator("#labels-file")).to_have_text(str(labels))

        position, rows = page.get_by_label("Position in the recording"), page.locator("#spans li")
        position.fill("1")
        page.keyboard.press("i")
        for key in ("Shift+ArrowRight", "Shift+ArrowRight", "o"):
            page.keyboard.press(key)
        page.keyboard.type("手を振る\n")
        expect(rows).to_have_count(2)
        box = page.locator("#track").bounding_box()
        page.mouse.move(box["x"] + 0.65 * box["width"], box["y"] + 50)
        page.mouse.down()
        page.mouse.move(box["x"] + 0.85 * box["width"], box["y"] + 50)
        page.mouse.up()
        page.keyboard.type("kick\n")
        expect(rows).to_have_count(3)
        button(rows.first, "Remove").click()
        look(page, "label")
        button(page, "Save labels").click()
        expect(page.locator("dialog.question")).to_contain_text("kept as a copy")
        look(page, "replace")
        button(page, "Replace").click()
        expect(button(page, "Save labels")).to_be_disabled()
        wave, kick = read_labels(labels)
        assert wave == Span(1, 3, "手を振る")
        assert (kick.label, kick.start > 4) == ("kick", True)

        page.locator("#recording").select_option("damaged.csv")
        expect(page.locator("#label-problem")).to_contain_text(re.compile("damaged.csv: .+"))
        look(page, "damaged")
