"""The main flow of each view, in Firefox."""

import pytest

from kinact.drivers.formats.labels import labels_path, read_labels
from tests.daemon.console.firefox import CONTROL, ENTER, FIREFOX, LEFT, RIGHT, firefox
from tests.daemon.console.harness import TRAINING_PATIENCE, console
from tests.daemon.harness import PATIENCE, recording

pytestmark = pytest.mark.skipif(FIREFOX is None, reason="firefox-esr is not installed")


@pytest.mark.timeout(15 * PATIENCE)
def test_watching_teaching_and_labelling(tmp_path, tmp_path_factory):
    (data := tmp_path / "gestures").mkdir()
    labels = labels_path(recording(data / "a.csv", "wave", "kick", people=2))
    recording(data / "b.csv", "bow")
    with (
        firefox(tmp_path_factory.mktemp("profile")) as tab,
        console(tmp_path, "demo", "--loop", "--speed", 4) as served,
    ):
        tab.goto(served.url)
        tab.find("#events .action", "wave")
        tab.click("#replay-play", times=2)
        tab.find("#state", "Paused")
        tab.click("#events button", "That was wrong", times=2)
        tab.find("#notices", "as background")
        tab.look("live")
        tab.type(" ")
        tab.find("#state", "Simulated")
        tab.type("z", holding=CONTROL)
        tab.find("#notices", "Undone")

        tab.click("nav a", "Teach")
        tab.find("#record")
        for name, text in (("takes", "3"), ("countdown", "1"), ("label", "circle" + ENTER)):
            tab.fill(f"#record-form [name={name}]", text)
        tab.find("#draft-count", "3")
        tab.find("body:not(:has(dialog[open]))")
        served.call("replay/pause", paused=True)
        tab.look("review")
        tab.click(".draft:first-child button", "Discard", times=2)
        tab.find("#draft-count", "2")
        tab.click("#save-all", times=2)
        tab.find("#gestures", "2 examples")
        tab.click("#train", times=2)
        tab.find("#model-labels", "circle", TRAINING_PATIENCE)
        tab.look("trained")

        tab.click("nav a", "Label")
        tab.find("#mark-person")
        for start, label in ((0.2, "wave"), (0.5, "nod"), (0.7, "kick")):
            tab.drag("#track", start, start + 0.15)
            tab.type(label + ENTER * 2)
        tab.find("#spans li:nth-child(3)")
        tab.click("#spans li:nth-child(2) [title=Remove]", times=2)
        tab.type("  ")
        tab.evaluate("document.querySelector('#recording').focus()")
        tab.type(RIGHT * 2 + LEFT + RIGHT)
        assert tab.evaluate("document.querySelector('#recording').value") == "a.csv"
        tab.look("label")
        tab.click("#save-labels", times=2)
        tab.find("#notices", "Saved")
    assert [(span.label, span.person) for span in read_labels(labels)] == [("wave", 2), ("kick", 2)]
