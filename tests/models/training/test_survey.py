"""What training makes of a data folder as people really keep one."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from kinact.daemon.cli.loading import load_examples
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, open_recording, write_recording
from kinact.drivers.formats.labelled import Labelled
from kinact.drivers.formats.labels import Span, read_labels, write_labels
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.performer import Performance
from kinact.models.training.mirroring import choose_mirrors
from kinact.models.training.similarity import signature
from kinact.models.training.survey import find_labelled, respelled, survey
from tests.models.simulated import track_of, write_clips, write_stream
from tests.support import kinact, posix_only, refusal

SCRIPT = ["wave", "kick", "bow", "clap"]


@pytest.fixture
def folder(tmp_path):
    return write_clips(tmp_path, {"wave": "wave", "kick": "kick"}, 2)


def examples(*paths):
    items = find_labelled(paths, ReadOptions())
    return load_examples(items, frozenset({"skeleton"}), ReadOptions(), 1, lambda *_: None)


def taught(*paths):
    return sorted(span.label for example in examples(*paths) for span in example.spans)


@pytest.mark.parametrize("place", ["session.csv", "monday/session.csv", "4.1.2027/hall/session.mcap"])
def test_an_unlabelled_recording_is_passed_over_with_a_remark(folder, place, caplog):
    (folder / place).parent.mkdir(parents=True, exist_ok=True)
    write_recording(folder / place, Performance(SCRIPT).frames())
    assert taught(folder) == ["kick", "kick", "wave", "wave"]
    assert caplog.messages == [f"{folder / place} has no labels yet; passed over."]
    with pytest.raises(KinactError, match="has no label"):
        taught(folder, folder / place)


def test_a_short_recording_beside_labelled_ones_is_no_gesture(folder):
    write_stream(folder / "sessions" / "one.csv", ["bow"], 5)
    write_recording(folder / "sessions" / "two.csv", Performance(["bow"]).frames())
    assert survey([folder]).unlabelled == [folder / "sessions" / "two.csv"]


def test_a_very_long_recording_among_clips_is_passed_over(folder, caplog):
    write_recording(folder / "wave" / "long.csv", Performance(SCRIPT * 6).frames())
    assert taught(folder).count("wave") == 2
    assert "too long for one wave" in caplog.text


def test_uncut_background_stays_background(folder):
    (folder / "Background").mkdir()
    write_recording(folder / "Background" / "day.csv", Performance(SCRIPT).frames())
    assert [item.label for item in survey([folder]).labelled].count("background") == 1


def test_spellings_that_differ_in_case_are_one_label(folder, tmp_path_factory, caplog):
    more = tmp_path_factory.mktemp("more")
    write_stream(more / "s7.csv", ["kick"], 7, {"kick": "KICK"})
    (more / "Wave").mkdir()
    write_recording(more / "Wave" / "s8.csv", Performance(["wave"], 8).frames())
    assert taught(folder, more) == ["kick"] * 3 + ["wave"] * 3
    assert "'Wave' and 'wave' are taken as one label" in caplog.text


def test_evaluation_matches_a_label_to_the_models_spelling(tmp_path):
    item = Labelled(tmp_path, None, (Span(0, 1, "sitDown"), Span(1, 2, "Stand up"), Span(2, 3, "step 1_1")))
    assert respelled(item, ["sit_down", "stand_up", "step 11"]).labels == ["sit_down", "stand_up", "step 1_1"]


def test_a_label_file_is_used_in_any_case_and_one_without_a_recording_is_named(folder, caplog):
    write_stream(folder / "takes" / "s1.csv", ["bow", "clap"], 5)
    (folder / "takes" / "s1.labels.csv").rename(folder / "takes" / "s1.Labels.csv")
    write_labels(folder / "takes" / "s2.labels.csv", [])
    assert set(taught(folder)) == {"bow", "clap", "kick", "wave"}
    assert [message.split(";")[0] for message in caplog.messages] == [
        f"{folder / 'takes' / 's2.labels.csv'} belongs to no recording"
    ]
    assert taught(*sorted((folder / "takes").iterdir())) == ["bow", "clap"]


def test_one_wrong_label_file_stops_training_but_not_the_survey(folder):
    write_stream(folder / "s7.csv", ["bow"], 7)
    (folder / "s7.labels.csv").write_text("start,end,label\n3,2,bow\n")
    found = survey([folder])
    assert (len(found.labelled), list(found.faults)) == (4, [folder / "s7.csv"])
    with pytest.raises(KinactError, match="line 2"):
        taught(folder)


def test_a_converted_recording_counts_once_and_keeps_its_labels(folder):
    stream = write_stream(folder / "take.csv", ["bow"], 7)
    for source, target in (
        (stream, "take.mcap"),
        (stream, "new.mcap"),
        (folder / "wave/s1.csv", "wave/x.mcap"),
    ):
        kinact("convert", source, folder / target)
    assert read_labels(folder / "new.labels.csv") == read_labels(folder / "take.labels.csv")
    assert stream not in [item.path for item in survey([folder]).labelled]
    assert taught(folder) == ["bow", "kick", "kick", "wave", "wave"]

    other = write_stream(folder / "other.csv", ["clap"], 8)
    assert "labels of other.csv" in refusal("convert", stream, folder / "other.mcap", "--force")
    assert taught(other) == ["clap"]


def test_two_takes_that_share_a_stem_both_count(folder):
    write_recording(folder / "wave" / "s1.mcap", Performance(["wave"], 9).frames())
    assert taught(folder).count("wave") == 3


@posix_only
def test_a_link_to_itself_is_an_error_that_names_it(folder):
    (folder / "wave" / "loop.csv").symlink_to("loop.csv")
    with pytest.raises(KinactError, match=r"loop\.csv"):
        taught(folder)


class TestTwoPeople:
    """Person 1 waves three times, while person 2 walks about."""

    @pytest.fixture
    def duo(self, tmp_path):
        actor, walker = Performance(["wave"] * 3, 1), Performance(["walk"] * 3, 2)
        frames = [
            Frame(one.time, (*one.people, replace(other.people[0], id=2)))
            for one, other in zip(actor.frames(), walker.frames(), strict=False)
        ]
        write_recording(tmp_path / "duo.csv", frames)

        def label(person):
            write_labels(tmp_path / "duo.labels.csv", [Span(*span[1:], person) for span in actor.spans])
            return tmp_path / "duo.csv"

        return label

    @pytest.mark.parametrize(("named", "actor"), [(1, 1), (2, 2), (None, 1)])
    def test_actions_go_to_the_person_named_or_else_to_who_is_not_walking(self, duo, named, actor, caplog):
        assert {e.track.id: len(e.spans) for e in examples(duo(named))} == {actor: 3, 3 - actor: 0}
        assert ("unclear who acts" in caplog.text) == (named is None)

    def test_somebody_who_is_not_there_is_refused(self, duo):
        with pytest.raises(KinactError, match=r"names person 7.*are 1, 2"):
            examples(duo(7))

    def test_with_one_person_the_column_may_number_the_subjects(self, duo, tmp_path):
        frames = [Frame(f.time, f.people[:1]) for f in open_recording(duo(7)).frames()]
        write_recording(tmp_path / "alone.csv", frames)
        shutil.copy(tmp_path / "duo.labels.csv", tmp_path / "alone.labels.csv")
        assert taught(tmp_path / "alone.csv") == ["wave"] * 3

    def test_evaluation_counts_an_event_of_somebody_else_as_false(self, duo):
        assert "recall 1.000" in kinact("evaluate", duo(1)).stdout
        assert "recall 0.000" in kinact("evaluate", duo(2)).stdout


@pytest.mark.parametrize(
    ("label", "mirrored"),
    [
        ("brighten", True),
        ("upright", True),
        ("right hook", False),
        ("kickLeft", False),
        ("swiperight", False),
    ],
)
def test_only_a_side_as_a_word_keeps_a_gesture_from_being_mirrored(label, mirrored):
    signatures = np.array([signature(track_of(["wave"]))])
    assert choose_mirrors([label], np.array([0]), signatures, signatures, [label], ()) == [
        0 if mirrored else None
    ]
