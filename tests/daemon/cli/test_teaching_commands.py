"""`train`, `classify` and `evaluate`, as a user runs them on files from the simulated performer."""

import json
import os
import shutil
from html.parser import HTMLParser

import pytest

from kinact.drivers.formats import write_recording
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.performer import Performance
from tests.models.simulated import write_clips, write_stream
from tests.support import kinact, refusal

NAMES = {"привет": "wave", "big kick": "kick", "bow": "bow"}
LABELS = {action: label for label, action in NAMES.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Clips, a stream and background, and the model trained on them all."""
    folder = tmp_path_factory.mktemp("teaching")
    write_clips(folder / "data", NAMES | {"background": "fidget"}, 4)
    write_stream(folder / "data" / "s5.csv", ["kick", "walk", "wave", "bow"], 5, LABELS)
    write_recording(folder / "data" / "bow" / "s9.csv", [Frame(time / 30) for time in range(20)])
    result = kinact("train", folder / "data", "-o", folder / "model", "--mirror", "*")
    (folder / "log").write_text(result.stderr, encoding="utf-8")
    assert result.stdout == ""
    return folder


def test_train_reports_progress_and_empty_examples(folder):
    log = (folder / "log").read_text(encoding="utf-8")
    assert "Learning from skeleton: 100%" in log
    assert "s9.csv: nobody is tracked" in log
    assert json.loads(kinact("info", folder / "model", "--json").stdout)["examples"] == dict.fromkeys(
        NAMES, 5
    )


def test_classify_names_new_clips_and_goes_on_past_a_bad_one(folder, tmp_path):
    (tmp_path / "empty.csv").touch()
    for action in LABELS:
        write_recording(tmp_path / f"{action}.csv", Performance([action], seed=11).frames())
    result = kinact("classify", tmp_path, "--model", folder / "model", "--json", check=False)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert {line["file"]: line["label"] for line in lines} == {
        str(tmp_path / f"{a}.csv"): LABELS[a] for a in LABELS
    }
    assert all(0.5 < line["score"] <= 1 for line in lines)
    assert result.returncode == 1
    assert "empty.csv" in result.stderr


def test_evaluate_counts_events_and_writes_a_report(folder, tmp_path):
    name = "<b>&lt;.csv" if os.name == "posix" else "&lt;.csv"  # Windows has no brackets in names.
    write_stream(tmp_path / "test" / name, ["bow", "wave", "kick"], 12, LABELS | {"kick": "bow"})
    report = tmp_path / "report.html"
    figures = json.loads(
        kinact(
            "evaluate", tmp_path / "test", "--model", folder / "model", "--json", "--report", report
        ).stdout
    )
    assert figures["f1"] == pytest.approx(2 / 3)
    assert figures["confusions"] == [{"true": "bow", "given": "big kick", "count": 1}]
    assert figures["confusion_matrix"] == {
        "labels": ["big kick", "bow", "привет"],
        "counts": [[0, 0, 0], [1, 1, 0], [0, 0, 1]],
    }
    predictions = figures["predictions"]
    assert [(p["true"], p["given"]) for p in predictions] == [
        ("bow", "bow"),
        ("привет",) * 2,
        ("bow", "big kick"),
    ]
    assert all(p["start"] < p["time"] < p["end"] + 0.5 and p["person"] == 1 for p in predictions)

    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(report.read_text(encoding="utf-8"))
    assert tags.count("svg") == 3
    assert "b" not in tags
    assert {name, "привет"} <= set(texts)


def test_evaluate_by_person_trains_without_each(tmp_path):
    data = write_clips(tmp_path / "data", {"bow": "bow", "squat": "squat"}, 2)
    output = kinact("evaluate", data, "--by-person", "--recipe", "3dmtg").stdout
    assert "accuracy 100.0% on 4 clips" in output
    assert "person 2: accuracy 100.0% on 2 clips" in output


def test_evaluate_by_person_never_learns_from_the_person_it_tests(tmp_path):
    """The two disagree on every label, so only a model that had seen the tested one could be right."""
    for person, names in ((1, {"a": "bow", "b": "wave"}), (2, {"a": "wave", "b": "bow"})):
        for label, action in names.items():
            (tmp_path / label).mkdir(exist_ok=True)
            for take in range(2):
                frames = Performance([action], 10 * person + take).frames()
                write_recording(tmp_path / label / f"s{person}_{take}.csv", frames)
    figures = json.loads(kinact("evaluate", tmp_path, "--by-person", "--recipe", "3dmtg", "--json").stdout)
    assert (figures["clips"], figures["accuracy"]) == (8, 0)
    assert len({(p["file"], p["subject"]) for p in figures["predictions"] if p["score"] > 0.5}) == 8


def test_evaluate_takes_the_options_of_training_only_where_it_trains(tmp_path):
    data = write_clips(tmp_path, {"bow": "bow", "squat": "squat"}, 2)
    for option in ("--recipe", "--pose", "--mirror", "--no-mirror", "--keep", "--each-cycle", "--whole-run"):
        assert f"{option} says how to train" in refusal("evaluate", data, option, "3dmtg")
    assert "no example of 'hop'" in refusal("evaluate", data, "--by-person", "--mirror", "hop")
    assert "no built-in label 'hop'" in refusal("evaluate", data, "--by-person", "--keep", "hop")


def test_an_existing_model_is_not_replaced_unasked(folder):
    assert "--force" in refusal("train", folder / "data", "-o", folder / "model")


def test_data_that_cannot_be_used_is_refused_with_the_remedy(folder, tmp_path):
    def train(*more):
        return refusal("train", tmp_path, "-o", tmp_path / "model", *more)

    assert "holds no recordings" in train()
    shutil.copy(folder / "data" / "s5.csv", tmp_path)
    assert "s5.labels.csv" in train()
    (tmp_path / "s5.labels.csv").write_text("start,end,label\n100,104,kick\n")
    assert "in seconds" in train()
    assert "holds no depth" in train("--recipe", "egti")
    assert "default, 3dmtg, egti" in train("--recipe", "best")
    assert not (tmp_path / "model").exists()


def test_evaluate_refuses_a_model_for_other_labels(tmp_path):
    assert "--model" in refusal("evaluate", write_clips(tmp_path, {"hop": "jump"}, 1))
