"""The Label view, in Chromium."""

import csv
import re
import shutil

import pytest
from playwright.sync_api import expect

from kinact.drivers.formats import open_recording
from kinact.drivers.formats.labels import Span, labels_path, read_labels
from tests.daemon.console.browser import button, drawn, go, look
from tests.daemon.console.harness import console
from tests.daemon.harness import recording
from tests.daemon.waiting import wait_until

#: Counts the pixels that have the opacity of the motion curve.
CURVE_PIXELS = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, 95).data
  .filter((value, index) => index % 4 === 3 && value === 0x66).length"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelling")
    with console(folder, "demo", "--wait-for", 1) as served:
        served.data = folder / "gestures"
        yield served


@pytest.fixture
def folder(served):
    served.data.mkdir(exist_ok=True)
    yield served.data
    shutil.rmtree(served.data)


def show(page, served):
    page.goto(served.url + "#label")
    wait_for_frames(page)


def wait_for_frames(page):
    expect(page.locator("#labels-file")).not_to_be_empty()
    page.wait_for_load_state("networkidle")
    expect(page.locator("#loading")).to_be_empty()


def field(page, name):
    return page.locator("#mark-form").get_by_label(name)


def point(page, seconds, lane=None):
    """Where a time is on the page, going by the ruler."""
    box, texts = page.locator("#track").bounding_box(), drawn(page, "#track")
    ticks = [(float(entry["text"][:-2]), entry["x"] - 5) for entry in texts if entry["text"].endswith(" s")]
    (first, left), (last, right) = ticks[0], ticks[-1]
    level = next((entry["y"] for entry in texts if entry["text"] == lane), 50)
    return box["x"] + left + (seconds - first) * (right - left) / (last - first), box["y"] + level


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=12)
    page.mouse.up()


def playhead(page):
    return float(page.locator("#label-clock").inner_text().split()[0])


def save(page, replace=False):
    button(page, "Save labels").dblclick()
    if replace:
        expect(page.locator("dialog.question")).to_contain_text("kept as a copy")
        button(page, "Replace").click()
    expect(page.locator("#notices")).to_contain_text("Saved")
    expect(page.locator("#unsaved")).to_be_empty()


def test_recordings_are_listed_as_text_and_a_damaged_one_says_why(page, served, folder):
    page.goto(served.url + "#label")
    expect(page.get_by_text("No recording to label")).to_be_visible()
    go(page, "Live")
    expect(page.locator("#live-empty")).to_contain_text("Waiting to start")
    path = recording(folder / "a <img src=x> & b.csv", "wave")
    (folder / "damaged.csv").write_text("time,x\n1,2\n")
    go(page, "Label")
    expect(page.locator("#labels-file")).to_have_text(str(labels_path(path)))
    page.locator("#recording").select_option("damaged.csv")
    expect(page.locator("#label-problem")).to_contain_text(re.compile("damaged.csv: .+"))


def test_each_person_has_a_lane_and_the_user_s_columns_stay(page, served, folder):
    labels = labels_path(recording(folder / "duo.csv", "wave", "kick", "bow", people=2))
    labels.write_text('start,end,label,note\n1,3,wave,"good, really"\n')
    show(page, served)
    drag(page, point(page, 5, "Person 2"), point(page, 6.5, "Person 2"))
    page.keyboard.type("kick\n")
    expect(page.locator("#spans li")).to_have_count(2)
    look(page, "label-duo")
    page.locator("#spans li").first.get_by_label("Person").select_option("1")
    assert "Anyone" not in [entry["text"] for entry in drawn(page, "#track")]
    save(page, replace=True)
    assert read_labels(labels) == [Span(1, 3, "wave", 1), pytest.approx((5, 6.5, "kick", 2), abs=0.03)]
    assert [row["note"] for row in csv.DictReader(labels.read_text().splitlines())] == ["good, really", ""]


def test_a_long_recording_is_dragged_zoomed_panned_and_reloaded(page, served, folder, data):
    source = max((data / "msrc12").rglob("P1_1_1_p*.csv"), key=lambda path: path.stat().st_size)
    labels = labels_path(shutil.copy(source, folder / "long.csv"))
    duration, rows = open_recording(source).duration, page.locator("#spans li")
    labels.write_text("start,end,label\n" + "".join(f"{n / 2},{n / 2 + 0.4},step\n" for n in range(40)))
    show(page, served)
    drag(page, point(page, 27), point(page, 29.7))
    page.keyboard.type("squat\n")
    expect(rows).to_have_count(41)
    expect(rows.last).to_be_in_viewport()
    page.mouse.move(*point(page, 29.7))
    page.mouse.wheel(0, -700)
    wait_until(lambda: point(page, 30)[0] - point(page, 29)[0] > 100)
    drag(page, point(page, 29.68), point(page, 28.98))
    look(page, "label-zoomed")
    save(page, replace=True)
    assert read_labels(labels)[-1][:3] == pytest.approx((27, 29, "squat"), abs=0.05)

    time, place = playhead(page), point(page, 29)
    page.reload()
    wait_for_frames(page)
    assert (playhead(page), point(page, 29)) == (time, pytest.approx(place))
    expect(rows.last).to_be_in_viewport()
    box = page.locator("#overview").bounding_box()
    page.mouse.click(box["x"] + 20, box["y"] + 15)
    assert "0 s" in [entry["text"].replace(".0", "") for entry in drawn(page, "#track")]
    button(page, "All").click()
    assert point(page, duration)[0] == pytest.approx(box["x"] + box["width"] - 16, abs=1)


def test_what_is_shown_is_what_is_saved(page, served, folder):
    labels, rows = labels_path(recording(folder / "a.csv", "wave", "kick")), page.locator("#spans li")
    labels.write_text("start,end,label\n0.1,0.5,nod!\nsoon,1,bow\n")
    show(page, served)
    expect(rows.locator(".problem")).to_contain_text(["not a time", "cannot be a label"])
    look(page, "label-faults")
    held = []
    page.route("**/recording/check", lambda route: held.append(route))
    for name, value in (("Start, s", "1"), ("End, s", "3"), ("Label", "手を振る")):
        field(page, name).fill(value)
    page.keyboard.type("\n\n")
    rows.first.get_by_label("Start").fill("0.6")
    rows.first.get_by_label("End").fill("0.9")
    page.unroute("**/recording/check")
    expect(rows).to_have_count(3)

    for name, value in (("Start, s", "5"), ("End, s", "500"), ("Label", "kick")):
        field(page, name).fill(value)
    button(page, "Save labels").click()
    expect(page.locator("#mark-problem")).to_contain_text("ends after the recording")
    expect(page.locator("#labels-problem")).to_contain_text("Nothing was saved")
    field(page, "End, s").fill("6")
    save(page, replace=True)
    lines = ["start,end,label", "0.1,0.5,nod!", "0.6,0.9,bow", "1.0,3.0,手を振る", "5.0,6.0,kick"]
    assert labels.read_text(encoding="utf-8").splitlines() == lines

    rows.last.get_by_label("Label").fill("a/b")
    button(page, "Save labels").click()
    expect(page.locator("#labels-problem")).to_contain_text("marked in red")
    assert labels.read_text(encoding="utf-8").splitlines() == lines


def test_keys_drive_the_player_whatever_was_used_last(page, served, folder, data):
    recording(folder / "a.csv", "wave")
    path = shutil.copy(next((data / "utkinect").rglob("joints_s01_e01.txt")), folder / "b.txt")
    labels_path(path).write_text("start,end,label\n1,2,one\n3,4,two\n5,6,three\n")
    rows = page.locator("#spans li")
    show(page, served)
    page.locator("#recording").select_option("b.txt")
    expect(rows).to_have_count(3)
    wait_until(lambda: page.locator("#loading").inner_text() == "")
    page.locator("#recording").focus()
    times = sorted({frame.time for frame in open_recording(path).frames()})
    for index in (*range(1, 13), 11, 10):
        page.keyboard.press("ArrowRight" if times[index] > playhead(page) else "ArrowLeft")
        wait_until(lambda at=times[index]: playhead(page) == pytest.approx(at, abs=0.006))
    expect(page.locator("#recording")).to_have_value("b.txt")

    button(rows.first, "Remove").dblclick()
    page.keyboard.press("Space")
    expect(button(page, "Pause")).to_be_visible()
    expect(rows).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(rows.first.get_by_label("Label")).to_have_value("one")
    expect(page.locator("#unsaved")).to_be_empty()


def test_the_view_says_that_it_reads_until_the_frames_are_there(page, served, folder):
    recording(folder / "a.csv", "wave")
    held = []
    page.route("**/recording/poses*", lambda route: held.append(route), times=1)
    page.goto(served.url + "#label")
    expect(page.locator("#loading")).to_have_text("Reading…")
    wait_until(lambda: page.title() and held)[0].continue_()
    expect(page.locator("#loading")).to_be_empty()


def test_raw_depth_shows_its_people_once_its_unit_is_given(page, served, folder, data):
    shutil.copytree(data / "ur-fall", folder / "fall")
    page.goto(served.url + "#label")
    expect(page.locator("#label-problem")).to_contain_text("unit")
    button(page, "Depth unit…").click()
    page.get_by_label("Millimetres for each stored unit").fill(str(6000 / 65535))
    with page.expect_response("**/recording/poses") as answer:
        page.keyboard.press("Enter")
    assert any(person["joints"] for frame in answer.value.json() for person in frame["people"])
    wait_for_frames(page)
    page.get_by_label("Position in the recording").fill("0.3")
    wait_until(lambda: page.locator("#track").evaluate(CURVE_PIXELS) > 500)
    look(page, "label-depth")
