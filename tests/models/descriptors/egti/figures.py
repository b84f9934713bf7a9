"""Simulated people as cut-out depth frames."""

from dataclasses import replace
from functools import cache

import numpy as np

from kinact.drivers.frame import Frame, Intrinsics, Mask, Person
from kinact.drivers.simulator.performer import motion
from kinact.drivers.simulator.render_body import Build, draw_capsules, flesh
from kinact.models.descriptors.egti.cloud import person_cloud
from kinact.models.track import Track


def cut_out(depth, lens, time=0.0, pixels=None):
    """A frame whose one person is `pixels`, by default all that have depth."""
    mask = Mask.from_image(depth > 0 if pixels is None else pixels)
    return Frame(time, (Person(1, mask=mask),), depth, lens, segmented=True)


def drawn(joints, time=0.0, width=200):
    """A noiseless frame of one body."""
    lens = Intrinsics(0.8 * width, 0.8 * width, width / 2, width * 3 / 8)
    depth = np.full((width * 3 // 4, width), np.inf, np.float32)
    draw_capsules(depth, flesh(joints, Build()), lens)
    return cut_out((np.nan_to_num(depth, posinf=0) * 1000).astype(np.uint16), lens, time)


def cloud_of(frame):
    return person_cloud(frame, frame.people[0])


@cache
def performed(action, seed=0, width=200, fps=15):
    """The frames of one action by the person that `seed` makes, 2.8 m in front of the sensor."""
    joints = motion(action, np.random.default_rng(seed), fps)
    joints = joints - (joints[0, 0, 0], 0, joints[0, 0, 2] - 2.8)
    return [drawn(pose, index / fps, width) for index, pose in enumerate(joints)]


def track_of(frames):
    return Track(np.array([frame.time for frame in frames]), None, [cloud_of(frame) for frame in frames])


def rested(takes):
    """One stream at 15 Hz of several takes' frames, with rest around each."""
    frames = (frame for take in takes for frame in take[:1] * 25 + take + take[-1:] * 10)
    return [replace(frame, time=index / 15) for index, frame in enumerate(frames)]
