"""The estimators and the plain functions, as a user of scikit-learn calls them."""

import pickle
from functools import cache

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from kinact.drivers import Frame, InputError, KinactError, Person, simulated_clip, write_recording
from kinact.drivers.skeleton import MIRRORED
from kinact.models import (
    DIRECTIONS,
    EGTI,
    MTG,
    ActionClassifier,
    Engine,
    depth_maps,
    egti,
    geometry,
    gti,
    mtg,
    trend_histogram,
)
from kinact.models.estimators import classifier as classifier_module
from kinact.models.track import read_tracks
from tests.models import released
from tests.models.layouts import in_layout
from tests.support import kinact

LABELS = np.repeat(["wave", "kick", "bow"], 4)
PEOPLE = np.tile(range(4), 3)
WAVE = simulated_clip("wave", 9)


@cache
def clips(input="skeleton"):
    fps = 30 if input == "skeleton" else 8
    return [simulated_clip(label, person, input, fps) for label, person in zip(LABELS, PEOPLE, strict=True)]


@pytest.fixture(scope="module")
def fitted():
    return ActionClassifier().fit(clips(), LABELS)


@pytest.mark.parametrize(
    ("estimator", "input"),
    [
        (make_pipeline(MTG(), LinearSVC()), "skeleton"),
        (make_pipeline(EGTI(words=60), LinearSVC(C=10)), "depth"),
        (ActionClassifier("3dmtg"), "skeleton"),
        (ActionClassifier("egti", fps=8), "depth"),
    ],
    ids=["MTG", "EGTI", "3dmtg", "egti"],
)
def test_strangers_are_named_by_a_clone_that_was_pickled(estimator, input):
    taught, tested = (
        [clip for clip, p in zip(clips(input), PEOPLE, strict=True) if (p < 3) == t] for t in (1, 0)
    )
    copy = pickle.loads(pickle.dumps(clone(estimator).fit(taught, LABELS[PEOPLE < 3])))
    assert list(copy.predict(tested)) == ["wave", "kick", "bow"]


def test_workers_search_and_cross_validate_by_person():
    grid = {"recipe": ["default", "3dmtg"]}
    search = GridSearchCV(ActionClassifier(), grid, cv=GroupKFold(2), n_jobs=2, scoring="neg_log_loss")
    assert search.fit(clips(), LABELS, groups=PEOPLE).best_score_ > np.log(1 / 2)
    pipeline = make_pipeline(MTG(), LinearSVC())
    assert cross_val_score(pipeline, clips(), LABELS, groups=PEOPLE, cv=GroupKFold(2), n_jobs=2).min() > 0.8


def test_fitting_does_not_train_the_network_for_streams(monkeypatch):
    monkeypatch.setattr(classifier_module, "train", None)
    monkeypatch.setattr(classifier_module.Trainer, "study", None)
    assert ActionClassifier().fit(clips(), LABELS).score(clips(), LABELS) == 1


def test_a_saved_classifier_spots_actions_for_the_commands(fitted, tmp_path):
    fitted.save(str(tmp_path / "model"))
    write_recording(str(tmp_path / "wave.csv"), [Frame(i / 30, (Person(1, j),)) for i, j in enumerate(WAVE)])
    assert kinact("detect", tmp_path / "wave.csv", "--model", tmp_path / "model").stdout.count("wave") == 1
    with pytest.raises(InputError, match="to_model"):
        Engine(fitted)


@pytest.mark.parametrize("names", [(10, 2, 7), ("background", "a/b", "Z")])
def test_labels_of_any_kind_come_back_as_they_were_given(names):
    labels = np.repeat(names, 4)
    classifier = ActionClassifier("3dmtg").fit(clips(), labels)
    assert list(classifier.predict(clips())) == list(labels)
    assert list(classifier.classes_) == sorted(names)
    assert classifier.predict_proba([WAVE]).sum() == pytest.approx(1)


def test_a_label_that_cannot_be_a_topic_is_refused_on_saving(tmp_path):
    with pytest.raises(KinactError, match="'a/b' cannot be a label"):
        ActionClassifier("3dmtg").fit(clips()[:8], ["a/b"] * 4 + ["c"] * 4).save(tmp_path / "model")


@pytest.mark.parametrize("layout", ["openni", "kinect2", "azure", "mediapipe"])
def test_other_trackers_clips_are_named_and_described(fitted, layout):
    foreign = [in_layout(simulated_clip(label, 9), layout) for label in ("wave", "kick", "bow")]
    assert list(fitted.predict(foreign)) == ["wave", "kick", "bow"]
    assert MTG().fit_transform(foreign).shape == (3, 840 if layout == "openni" else 1120)


def test_missing_joints_and_untracked_frames_change_little(fitted):
    damaged = WAVE.copy()
    damaged[20, 11, 0], damaged[30, 10], damaged[:2], damaged[-1], damaged[:, 15] = (
        np.nan,
        0,
        0,
        np.inf,
        np.nan,
    )
    assert np.linalg.norm(mtg(damaged) - mtg(WAVE)) < 0.2
    assert list(fitted.predict([damaged, damaged.tolist()])) == ["wave", "wave"]


def test_a_clip_that_is_centred_on_its_hip_keeps_that_joint():
    assert geometry(WAVE - WAVE[:, :1]) == pytest.approx(geometry(WAVE), abs=1e-5)


def test_the_transformer_gives_the_released_recipes_vector():
    track = read_tracks(released.frames(), frozenset({"skeleton"}))[0]
    with np.load(released.STORED / "v1-vectors.npz") as references:
        vectors = MTG().transform([track.between(*seconds).joints for seconds in released.CLIPS.values()])
        assert vectors == pytest.approx(references["3dmtg/clips"], abs=1e-5)


def test_a_straight_rise_votes_for_up():
    rising = WAVE[:1] + np.linspace(0, 0.5, 11)[:, None, None] * (0, 1, 0)
    assert DIRECTIONS[trend_histogram(rising)[0].argmax()].tolist() == [0, 1, 0]
    assert trend_histogram(rising).max() == pytest.approx(0.5)


def test_gtis_ignore_the_unit_and_change_sign_in_reverse():
    depth = clips("depth")[0]
    assert np.array_equal(gti(np.where(depth > 0, depth / 1000, np.nan)), gti(depth))
    assert np.array_equal(gti(depth_maps(depth)[::-1]), -gti(depth)[::-1])
    assert set(np.unique(egti(depth, 10))) == {-1, 0, 1}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MTG().fit("data/"), "list of clips, not str"),
        (lambda: MTG().fit(["wave.csv"]), "Clip 0 must be an array of numbers"),
        (lambda: MTG().fit(WAVE), r"pass \[clip\]"),
        (lambda: MTG().fit([]), "no clips"),
        (lambda: MTG().fit([WAVE, WAVE[:1]]), "Clip 1 has 1 tracked frames"),
        (lambda: MTG().fit([WAVE * np.nan]), "0 tracked frames"),
        (lambda: MTG().fit([WAVE[:, :17]]), "17 joints"),
        (lambda: MTG().fit([WAVE, WAVE[:, :15]]), "Clip 1 has another number of joints"),
        (lambda: MTG(length=0).fit([WAVE]), "length must be"),
        (lambda: MTG(hip=20).fit([WAVE]), "hip must be"),
        (lambda: MTG().fit(clips("depth")), "looks like depth"),
        (lambda: EGTI().fit(clips()), "looks like skeletons"),
        (lambda: EGTI().fit([np.zeros((5, 40, 40))]), "somebody in 0 frames"),
        (lambda: EGTI().fit([clips("depth")[0] + 4000]), "whole room"),
        (lambda: EGTI(levels=20).fit(clips("depth")), "levels must list"),
        (lambda: ActionClassifier("egti").fit(clips(), LABELS), "needs depth clips"),
        (lambda: ActionClassifier("best").fit(clips(), LABELS), "default, 3dmtg, egti"),
        (lambda: ActionClassifier().fit(clips(), LABELS[1:]), "12 clips, 11 labels"),
        (lambda: ActionClassifier().fit(MTG().transform(clips()), LABELS), "not vectors"),
        (lambda: ActionClassifier().fit([WAVE * 1000], ["a"]), "in metres"),
        (lambda: ActionClassifier().fit([WAVE * (1, -1, 1)], ["a"]), "upside down"),
        (lambda: ActionClassifier().fit([WAVE[..., [0, 2, 1]]], ["a"]), r"z up.*\[0, 2, 1\]"),
        (lambda: ActionClassifier().fit([WAVE[:, MIRRORED]], ["a"]), "mirror image"),
    ],
)
def test_what_cannot_be_used_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_prediction_checks_its_input_too(fitted):
    with pytest.raises(InputError, match="learned from skeleton clips"):
        fitted.predict(clips("depth"))
    with pytest.raises(InputError, match="upside down"):
        fitted.predict([WAVE * (-1, -1, 1)])
    for unfitted in (ActionClassifier().predict, EGTI().transform):
        with pytest.raises(NotFittedError):
            unfitted(clips())
