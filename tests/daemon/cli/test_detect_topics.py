import pytest

from kinact.drivers.formats import write_recording
from tests.daemon.harness import json_lines, plain_subscriber, read_until, recording, scene, standing
from tests.support import free_endpoint, kinact, refusal, running

TOPICS = "action", "progress", "posture", "person"


def gist(messages):
    skipped = "run", "wall", "file", "topic"
    return [{k: v for k, v in m.items() if k not in skipped} for m in messages if m["type"] in TOPICS]


def test_detect_prints_what_run_publishes_and_only_actions_unless_asked(tmp_path):
    source, endpoint = recording(tmp_path / "s.csv", "wave", "sit_down", "stand_up"), free_endpoint()
    with (
        plain_subscriber(endpoint, *TOPICS, "status") as subscriber,
        running("run", source, "--bind", endpoint, "--wait-for", 1, "--speed", "max"),
    ):
        published = gist(read_until(subscriber, state="ended"))
    flags = [f"--topic={topic}" for topic in TOPICS]
    assert gist(json_lines(kinact("detect", source, "--json", *flags).stdout)) == published
    assert [m["posture"] for m in published if "posture" in m] == ["standing", "sitting", "standing"]
    assert {m["type"] for m in published} == set(TOPICS)
    plain = kinact("detect", source, "--json")
    assert gist(json_lines(plain.stdout)) == [m for m in published if m["type"] == "action"]
    assert not plain.stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_detect_says_when_it_found_no_action(tmp_path, jobs):
    write_recording(tmp_path / "still.csv", scene((2, [standing(1)])))
    write_recording(tmp_path / "empty.mcap", scene((2, [])))
    result = kinact("detect", tmp_path, "--jobs", jobs)
    assert not result.stdout
    assert "still.csv: no action was found." in result.stderr
    assert "empty.mcap: no action was found, as nobody was seen" in result.stderr


def test_an_unknown_topic_is_refused_with_the_choices():
    assert "progress, posture" in refusal("detect", "unread.csv", "--topic", "status")
