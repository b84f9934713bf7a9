"""What training makes of its examples, before it learns anything."""

from dataclasses import replace

import numpy as np
import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.formats.labels import Span
from kinact.drivers.simulator.performer import Performance
from kinact.models.motion import motion_span
from kinact.models.track import read_tracks
from kinact.models.training.augmentation import mirror
from kinact.models.training.dataset import Choices, prepare
from kinact.models.training.examples import Example, read_clip, stream_examples
from kinact.models.training.splits import held_out
from kinact.models.training.synthesis import Synthesiser
from tests.models.simulated import clips, track_of


def renamed(example, label, track=None):
    return Example.clip(f"{label}/{example.name}", track or example.track, label, example.person)


def gestures(examples, **choices):
    return {gesture.label: gesture for gesture in prepare(examples, Choices(**choices)).gestures}


def one_sided(action, count):
    """Clips that all use the right hand."""
    examples = clips([action], count)
    lefty = [
        np.ptp(e.track.joints[:, 7], axis=0).sum() > np.ptp(e.track.joints[:, 11], axis=0).sum()
        for e in examples
    ]
    return [replace(e, track=mirror(e.track)) if left else e for e, left in zip(examples, lefty, strict=True)]


def test_motion_is_found_between_rests():
    performance, track = Performance(["throw"]), track_of(["throw"])
    assert motion_span(track.times, track.joints) == pytest.approx(performance.spans[0][1:3], abs=0.3)
    still = track_of(["stand"])
    assert motion_span(still.times, still.joints) is None


def test_a_gesture_that_is_only_ever_done_with_one_hand_is_mirrored_only_on_request():
    examples = one_sided("throw", 4)
    assert gestures(examples)["throw"].mirror is None
    assert gestures(examples, mirror=["throw"])["throw"].mirror == "throw"


def test_a_gesture_that_is_done_with_either_hand_is_mirrored_unless_forbidden():
    examples = one_sided("throw", 4)
    examples += [renamed(example, "throw", mirror(example.track)) for example in examples[:2]]
    assert gestures(examples)["throw"].mirror == "throw"
    assert gestures(examples, no_mirror=["*"])["throw"].mirror is None


@pytest.mark.parametrize("count", [1, 4])
def test_mirroring_never_merges_a_gesture_with_its_twin_whatever_they_are_called(count):
    right = one_sided("throw", count)
    examples = [renamed(e, "one") for e in right] + [renamed(e, "two", mirror(e.track)) for e in right]
    found = gestures(examples, mirror=["*"])
    assert found["one"].mirror in (None, "two")
    assert found["two"].mirror in (None, "one")


def test_a_held_pose_is_noticed_and_sitting_down_is_not_one():
    found = gestures(clips(["arms_out", "sit_down", "wave"], 3))
    assert {label for label, gesture in found.items() if gesture.held} == {"arms_out"}


def test_clean_examples_draw_no_remarks(caplog):
    gestures(clips(["throw", "bow", "clap"], 5), mirror=["throw"])
    assert not caplog.records


def test_bad_examples_are_named(caplog):
    kicks, bows = clips(["kick"], 6), clips(["bow"], 6)
    span = Performance(["bow"], 9).spans[0]
    examples = [
        *kicks,
        *bows[:5],
        Example.clip("empty", track_of(["stand"]), "kick"),
        replace(renamed(bows[5], "kick"), name="misfiled"),
        Example.clip(
            "halved", track_of(["bow"], 9).between(0, span.start + (span.end - span.start) / 4), "bow"
        ),
    ]
    assert gestures(examples, mirror=["kick"])["kick"].examples == 7
    for remark in ("empty: nothing moves", "misfiled looks like bow", "halved ends in mid-motion"):
        assert remark in caplog.text


def test_gestures_that_are_too_alike_are_named(caplog):
    claps = clips(["clap"], 12)
    gestures([renamed(example, "pat" if index % 2 else "clap") for index, example in enumerate(claps)])
    assert "clap and pat are too alike" in caplog.text


def test_an_unknown_label_in_a_choice_is_refused():
    with pytest.raises(KinactError, match="no example of 'wav'"):
        gestures(clips(["wave"], 1), poses=["wav"])


def test_an_action_in_a_stream_belongs_to_the_person_who_moves():
    watcher = read_tracks(Performance(["stand"], 1).frames(), frozenset({"skeleton"}))[0]
    span = Span(*Performance(["kick"]).spans[0][1:])
    first, second = stream_examples("two people", [watcher, track_of(["kick"])], [span], None)
    assert (first.spans, first.skipped, second.spans) == ((), (span,), (span,))


def test_whole_people_are_held_out_and_rare_gestures_are_not():
    examples = clips(["kick", "bow"], 9)
    held = held_out(examples, prepare(examples, Choices()), np.random.default_rng(0))
    people = {examples[index].person for index in held}
    assert len(held) == 2 * len(people) == 4
    few = clips(["kick", "bow"], 2)
    assert not held_out(few, prepare(few, Choices()), np.random.default_rng(0))


def test_an_uncut_recording_among_the_clips_is_refused():
    with pytest.raises(KinactError, match=r"long: this one bow lasts .*labels\.csv"):
        gestures([Example.clip("long", track_of(["bow"] * 25), "bow")])


def test_a_jump_of_the_clock_does_not_stretch_a_clip(tmp_path):
    frames = list(Performance(["bow"]).frames())
    write_recording(
        tmp_path / "bow.mcap", [*frames[:-9], *(replace(f, time=f.time + 1e6) for f in frames[-9:])]
    )
    clip = read_clip(open_recording(tmp_path / "bow.mcap"), frozenset({"skeleton"}))
    assert len(clip.times) == len(frames) - 1  # The frame at the jump might have been a stray one.
    assert clip.times[-1] == pytest.approx(frames[-1].time, abs=1)


@pytest.mark.parametrize(("choice", "sides"), [("mirror", [True, True]), ("no_mirror", [False, True])])
def test_background_is_mirrored_only_if_every_gesture_is(choice, sides):
    (raising,) = one_sided("raise_hand", 1)
    dataset = prepare([*one_sided("wave", 2), renamed(raising, "background")], Choices(**{choice: ["*"]}))
    synthesiser = Synthesiser(dataset.only({2}), frozenset({"skeleton"}), (), np.random.default_rng(0))
    scenes = (synthesiser.scene().track.joints[..., 1] for _ in range(20))
    raised = [(heights[:, [7, 11]] > heights[:, [3]]).any(axis=0) for heights in scenes]
    assert np.any(raised, axis=0).tolist() == sides
