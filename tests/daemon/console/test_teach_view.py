"""The Teach view, in Chromium."""

import shutil
import signal

import pytest
from playwright.sync_api import expect

from kinact.drivers.formats import open_recording
from kinact.drivers.formats.labels import read_labels
from tests.daemon.console.browser import button, go, look
from tests.daemon.console.harness import TRAINING_PATIENCE, console
from tests.daemon.harness import PATIENCE, recording, wait_for_log
from tests.support import kinact

DEMO = "demo", "--loop", "--speed", 4


def record_takes(page, label, takes):
    page.get_by_label("Gesture", exact=True).fill(label)
    page.get_by_label("Takes", exact=True).fill(str(takes))
    page.get_by_label("Countdown").fill("1")
    page.locator("#record").dblclick()


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob("[!.]*/**/*.*"))


def test_takes_and_trims_outlast_a_restart_and_double_clicks(page, tmp_path):
    drafts, data = page.locator(".draft"), tmp_path / "gestures"
    with console(tmp_path, *DEMO) as served:
        page.goto(served.url + "#teach")
        record_takes(page, "../großer Kreis", 1)
        expect(page.locator("#record-problem")).to_contain_text("cannot be a label")
        assert not data.exists()
        record_takes(page, "großer Kreis", 4)
        expect(page.locator("#countdown-title")).to_contain_text("großer Kreis")
        expect(drafts).to_have_count(4)
        expect(page.locator("#countdown")).to_be_hidden()
        look(page, "review")
        button(drafts.first, "Discard").dblclick()
        expect(page.locator("#notices")).to_contain_text("Discarded")
        page.keyboard.press("Control+z")
        expect(page.locator("#notices")).to_contain_text("Undone")
        expect(drafts).to_have_count(4)
        button(drafts.first, "Discard").dblclick()
        expect(drafts).to_have_count(3)
        drafts.last.get_by_label("Label of this take").fill("loop")
        with page.expect_response("**/takes/trim"):
            drafts.first.get_by_label("End").fill("1.8")

    with console(tmp_path, *DEMO) as served:
        page.goto(served.url + "#teach")
        expect(drafts).to_have_count(3)
        expect(drafts.first.get_by_label("End")).to_have_value("1.8")
        start = float(drafts.first.get_by_label("Start").input_value())
        for side, key in (("Start", "Home"), ("End", "Home")):
            drafts.nth(1).get_by_label(side).press(key)
        button(page, "Save all").dblclick()
        expect(drafts).to_have_count(1)
        expect(drafts).to_contain_text("Nothing moves")
        look(page, "nothing-moves")
        drafts.get_by_label("End").press("End")
        button(page, "Save all").dblclick()
        expect(drafts).to_have_count(0)
    assert files(data) == ["großer Kreis/take-001.csv", "großer Kreis/take-002.csv", "loop/take-001.csv"]
    assert open_recording(data / "großer Kreis/take-001.csv").duration == pytest.approx(1.8 - start, abs=0.1)
    assert not list(data.glob(".drafts/*"))


def test_a_pose_is_taken_with_its_hold(page, tmp_path):
    recording(tmp_path / "session.csv", "stand", "arms_out", "stand")
    with console(tmp_path, "session.csv", "--speed", 4) as served:
        page.goto(served.url + "#teach")
        served.call("replay/pause", paused=True)
        served.call("replay/seek", seconds=0)
        expect(button(page, "Play and record takes")).to_be_visible()
        record_takes(page, "arms out", 1)
        button(page, "Save").click()
        expect(page.locator("#gestures")).to_contain_text("arms out")
    assert open_recording(tmp_path / "gestures/arms out/take-001.csv").duration > 3.5


def test_examples_are_renamed_moved_removed_and_restored(page, tmp_path):
    data, gestures, dialog = tmp_path / "gestures", page.locator("#gestures"), page.locator("dialog.question")
    for name in ("WAVE/take-001", "WAVE/take-002", "hop/take-001"):
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        recording(data / f"{name}.csv", "wave")
    (data / "NOD").mkdir()
    recording(data / "session.csv", "wave")
    (labels := data / "session.labels.csv").write_text("start,end,label\n1,3,WAVE\n")

    def open_group(name):
        group = gestures.locator("details", has=page.locator("summary", has_text=name))
        if group.get_attribute("open") is None:
            group.locator("summary").click()
        return group

    def answer(name, text=None):
        if text:
            dialog.locator("input").fill(text)
        button(dialog, name).dblclick()
        expect(dialog).to_have_count(0)

    with console(tmp_path, "demo", "--wait-for", 1) as served:
        page.goto(served.url + "#teach")
        button(open_group("WAVE"), "Rename").click()
        answer("Rename", "Wave")
        assert files(data) == ["Wave/take-001.csv", "Wave/take-002.csv", "hop/take-001.csv"]
        assert read_labels(labels)[0].label == "Wave"
        button(open_group("hop"), "take-001.csv").click()
        expect(dialog.locator("canvas")).to_be_visible()
        look(page, "example")
        answer("Move", "wave")
        assert files(data) == [f"Wave/take-00{number}.csv" for number in (1, 2, 3)]
        expect(gestures).to_contain_text("3 examples")
        button(open_group("Wave"), "take-002.csv").click()
        answer("Move", "nod")
        expect(gestures).to_contain_text("nod")
        button(open_group("Wave"), "Remove all").dblclick()
        expect(gestures).to_contain_text("Removed")
        assert files(data) == ["nod/take-002.csv"]
        button(open_group("Removed"), "Wave/take-003.csv").click()
        answer("Restore")
        assert files(data) == ["Wave/take-003.csv", "nod/take-002.csv"]
        look(page, "examples")
        for _ in range(5):
            page.keyboard.press("Control+z")
        expect(page.locator("#notices")).to_contain_text("Undone: renamed")
    assert files(data) == ["WAVE/take-001.csv", "WAVE/take-002.csv", "hop/take-001.csv"]
    assert labels.read_text() == "start,end,label\n1,3,WAVE\n"


@pytest.mark.timeout(15 * PATIENCE)
def test_a_taught_model_joins_the_built_in_gestures_and_lasts(page, tmp_path):
    data, choice, labels = (
        tmp_path / "gestures",
        page.get_by_label("Model in use"),
        page.locator("#model-labels"),
    )
    source = recording(tmp_path / "circles.csv", *["stand", "circle"] * 2, "stand")
    kinact("record", source, "--speed", "max", "--label", "circle", "--takes", 2, cwd=tmp_path)
    (data / "sessions").mkdir(parents=True)
    recording(data / "sessions/monday.csv", "bow", "stand", "kick", "stand", "clap", "stand")
    recording(data / "tuesday.csv", "bow")
    (data / "model-001.kinact").write_text("someone's own")
    with console(tmp_path, *DEMO) as served:
        page.goto(served.url + "#teach")
        expect(page.locator("#gestures .name")).to_have_text(["circle", "monday.csv", "tuesday.csv"])
        record_takes(page, "Circle", 2)
        expect(page.locator(".draft")).to_have_count(2)
        button(page, "Save all").click()
        expect(page.locator("#gestures")).to_contain_text("4 examples")
        served.call("replay/pause", paused=True)
        page.get_by_text("Built-in gestures").click()
        page.get_by_label("bow").dblclick()
        button(page, "Train and use").dblclick()
        expect(page.locator("#training")).to_contain_text("tuesday.csv has no labels yet")
        look(page, "training")
        expect(button(page, "Stop training")).to_be_hidden(timeout=TRAINING_PATIENCE * 1000)
        expect(choice).to_have_value("model-002.kinact")
        expect(labels).to_contain_text("circle")
        assert "wave" in labels.inner_text() and "bow" not in labels.inner_text()
        assert (data / "model-001.kinact").read_text() == "someone's own"
        expect(page.locator("#model-stale")).to_be_empty()
        served.process.send_signal(signal.SIGHUP)
        assert "circle" in wait_for_log(served.process, "Reloaded the model")

    with console(tmp_path, *DEMO) as served:
        page.goto(served.url)
        for label in ("circle", "wave"):
            expect(page.locator("#events")).to_contain_text(label)
        served.call("replay/pause", paused=True)
        shutil.copy(data / "tuesday.csv", data / "circle")
        go(page, "Teach")
        expect(page.locator("#model-stale")).to_contain_text("examples have changed")
        look(page, "trained")
        choice.select_option("model-001.kinact")
        expect(page.locator("#notices")).to_contain_text("not a kinact model")
        expect(choice).to_have_value("model-002.kinact")
        choice.select_option("")
        expect(labels).not_to_contain_text("circle")
        choice.select_option("model-002.kinact")
        expect(labels).to_contain_text("circle")

    (data / "model-002.kinact").unlink()
    with console(tmp_path, *DEMO) as served:
        page.goto(served.url + "#teach")
        expect(labels).to_contain_text("bow")
