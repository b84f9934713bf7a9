"""The Live view, in Chromium."""

import re
from dataclasses import replace

import psutil
import pytest
from playwright.sync_api import expect

from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.simulator.performer import Performance
from tests.daemon.console.browser import button, drawn, go, look
from tests.daemon.console.harness import child_of, console
from tests.daemon.harness import performance, plain_subscriber, read_until, recording, wait_for_log
from tests.daemon.waiting import wait_until


def seek(page, seconds):
    page.get_by_label("Position in the replay").fill(f"{seconds:g}")
    expect(page.locator("#replay-clock")).to_contain_text(re.compile(rf"^{seconds:.1f}\d s"))


def test_a_replay_waits_at_its_end_and_any_of_its_actions_can_be_called_wrong(page, tmp_path):
    recording(tmp_path / "session.csv", "wave", "squat", "squat", "kick", people=2)
    with console(tmp_path, "session.csv", "--speed", "max") as served:
        with plain_subscriber(wait_for_log(served.process, "Publishing on").split()[2], "status/") as status:
            for _ in range(2):
                read_until(status, state="streaming", fps=0)
        page.goto(served.url)
        expect(page.locator("#state")).to_have_text("Paused")
        page.reload()
        expect(page.locator("#events")).to_contain_text("squat \N{MULTIPLICATION SIGN}2")
        row = page.locator("#events li", has_text="wave").filter(has_text="Person 2")
        button(row, "That was wrong").dblclick()
        expect(page.locator("#notices")).to_contain_text(
            re.compile(r"Kept [\d.]+ s of person 2 around “wave”")
        )
        look(page, "wrong")
        (draft,) = served.call("takes/list")
        frames = served.call("takes/poses", id=draft["id"])
        assert {person["id"] for frame in frames for person in frame["people"]} == {2}
        button(page, "Undo").click()
        expect(page.locator("#draft-count")).to_be_empty()
        page.keyboard.press("w")
        expect(page.locator("#notices")).to_contain_text("“kick”")

        page.set_viewport_size({"width": 360, "height": 720})
        for view in ("Teach", "Label", "Live"):
            go(page, view)
            look(page, f"narrow-{view.lower()}")


def test_a_seek_invents_nothing_and_a_drag_keeps_the_list(page, tmp_path, data):
    stream = next((data / "utkinect").rglob("joints_s01_e01.txt"))
    rows, actions = page.locator("#events li"), page.locator("#events .action")
    with console(tmp_path, stream, "--speed", "max") as served:
        page.goto(served.url)
        expect(page.locator("#state")).to_have_text("Paused")
        straight = actions.all_inner_texts()
        count = rows.count()
        box = page.get_by_label("Position in the replay").bounding_box()
        page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 10)
        page.mouse.down()
        page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 10, steps=40)
        page.mouse.up()
        seek(page, 8.6)
        assert page.locator("#events li", has_text=re.compile("entered|left$")).count() == 1
        assert rows.count() >= count
        later = [text for text in straight if float(re.search(r"([\d.]+) s", text)[1]) > 8.7]
        before = actions.count()
        page.keyboard.press("Space")
        duration = f"{open_recording(stream).duration:.2f} s"
        expect(page.locator("#replay-clock")).to_have_text(f"{duration} / {duration}")
        expect(actions).to_have_count(before + len(later))
        assert actions.all_inner_texts()[: len(later)] == later != []


def test_a_daemon_or_a_console_that_hangs_is_shown_and_loses_no_action(page, tmp_path):
    recording(tmp_path / "session.csv", "wave")
    state, waves = page.locator("#state"), page.locator("#events .action", has_text="wave")
    with console(tmp_path, "session.csv", "--loop", "--speed", 8) as served:
        endpoint = wait_for_log(served.process, "Publishing on").split()[2]
        page.goto(served.url)
        expect(waves.first).to_be_visible()
        for process in (psutil.Process(served.process.pid), child_of(served)):
            process.suspend()
            expect(state).to_have_text("Not responding")
            expect(page.locator("#fps")).not_to_contain_text("fps")
            assert "wave" not in [entry["text"] for entry in drawn(page, "#timeline")]
            look(page, "silent")
            process.resume()
            expect(state).to_have_text("Replay")
        with plain_subscriber(endpoint, "action/wave/") as subscriber:
            sent = read_until(subscriber, label="wave")[-1]["seq"]
        with served.watching() as watcher:
            events = watcher.until(
                lambda now: any(e["type"] == "action" and e["seq"] == sent for e in now["events"])
            )
        assert [event["number"] for event in events["events"]] == list(range(1, len(events["events"]) + 1))
        wait_until(lambda: waves.count() >= sent)
    expect(state).to_have_text("Offline")
    assert "wave" not in [entry["text"] for entry in drawn(page, "#timeline")]
    look(page, "offline")


def test_five_people_have_their_own_colours_named_lanes_and_progress(page, tmp_path):
    ids, script = dict(enumerate([1, 7, 13, 19, 25], 1)), ("kick", "wave", "sit_down", "sit")
    frames = [
        replace(frame, people=tuple(replace(person, id=ids[person.id]) for person in frame.people))
        for frame in performance(*script, people=5)
    ]
    write_recording(tmp_path / "crowd.csv", frames)
    waving = [span for span in Performance(script, people=5).spans if span.label == "wave"]
    with console(tmp_path, "crowd.csv", "--speed", "max") as served:
        page.goto(served.url)
        expect(page.locator("#state")).to_have_text("Paused")
        expect(page.locator("#events")).to_contain_text("Person 7 is sitting")
        expect(page.locator(".person").first).to_contain_text("sitting")
        texts = drawn(page, "#timeline")
        lanes = [entry for entry in texts if entry["text"].startswith("Person")]
        assert [lane["text"] for lane in lanes] == [f"Person {id}" for id in ids.values()]
        assert len({lane["colour"] for lane in lanes}) == 5
        waves = [entry["y"] for entry in texts if entry["text"] == "wave"]
        assert waves == pytest.approx([lane["y"] for lane in lanes], abs=1)
        seek(page, round(waving[2].end - 0.5, 1))
        expect(page.locator(".under-way", has_text=re.compile(r"wave\d+%")).first).to_be_visible()
        expect(page.locator(".person")).to_have_count(5)
        assert page.locator("#people").evaluate("list => list.scrollHeight <= list.clientHeight")
        look(page, "five")


def test_a_recording_whose_clock_restarts_plays_and_is_labelled_whole(page, tmp_path):
    parts = performance("wave"), performance("bow")
    write_recording(tmp_path / "parts.csv", [*parts[0], *parts[1]])
    first, second = (part[-1].time for part in parts)
    with console(tmp_path, "parts.csv", "--speed", "max") as served:
        page.goto(served.url)
        expect(page.locator("#state")).to_have_text("Paused")
        expect(page.locator("#replay-clock")).to_contain_text(f"/ {first + second + 1 / 30:.2f} s")
        seek(page, round(first + 0.5, 1))
        page.keyboard.press("Space")
        expect(page.locator("#events .action .name")).to_have_text(["bow", "bow", "wave"])
        go(page, "Label")
        for field, value in (("Start, s", first + 1), ("End, s", first + second), ("Label", "bow")):
            page.locator("#mark-form").get_by_label(field).fill(str(value))
        button(page, "Save labels").click()
        expect(page.locator("#notices")).to_contain_text("Saved")
