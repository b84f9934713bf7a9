"""How often the posture is right in the frames where it is plain, on the even subjects of public sets.

The settings were chosen on the odd subjects, whom `--odd` shows. A frame with no posture yet counts as wrong.
"""

import argparse
from collections import Counter
from functools import partial
from time import process_time

import numpy as np

from benchmarks.posture_truth import clips
from benchmarks.tables import heading, row
from kinact.client import Posture, Presence
from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Frame, Mask, Person
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.engine import Engine
from kinact.models.perception.posture import PostureTracker, Vertical
from kinact.models.perception.segmentation.floor import Floor

SETS = ("msr-daily", "smartfall", "utd-mhad", "utkinect", "kard", "walking", "ui-prmd", "n-ucla")
POSTURES = ("standing", "sitting", "lying")
FEET = [sk.ANKLE_LEFT, sk.FOOT_LEFT, sk.ANKLE_RIGHT, sk.FOOT_RIGHT]
LEGS = [*FEET, sk.KNEE_LEFT, sk.KNEE_RIGHT]
#: The sensor that the rendered clips are seen by, and every how many frames.
CAMERA, STRIDE = Camera(height=1.5, tilt=15), 3


def in_room(clip):
    """The joints in a level room, 3 m from its origin. The sets have no floor, so it is put under the feet."""
    joints = clip.joints
    upright = joints[clip.truth == "standing"]
    if len(upright):
        _, y, z = np.median(upright[:, sk.SHOULDER_CENTER] - upright[:, FEET[::2]].mean(axis=1), axis=0)
        joints = Camera(0, -np.degrees(np.arctan2(z, y))).to_room(joints)
    x, _, z = np.median(joints[:, 0], axis=0)
    lowest = np.median((joints[clip.truth == "standing"] if len(upright) else joints)[:, FEET, 1].min(axis=1))
    return joints - np.float32([x, lowest - 0.04, z - 3])


def floor_of(camera):
    return Floor(camera.axes[1].astype(np.float32), camera.height)


def follow(frames, floor=None):
    tracker = PostureTracker(Vertical())
    for frame in frames:
        if frame.people:
            tracker.update(frame, frame.people[0], floor)
        yield tracker.posture


def skeletons(clip, tilt=0, hidden=(), floor=False, after=0):
    """The posture in each frame, from the tracked joints but for those hidden `after` some frames."""
    camera = Camera(1.0, tilt)
    joints = camera.from_room(in_room(clip) if floor else clip.joints)
    confidence = np.ones(joints.shape[:2], np.float32)
    confidence[after:, list(hidden)], joints[after:, list(hidden)] = 0, joints[after:, :1]
    frames = (
        Frame(t, (Person(1, j, c),)) for t, j, c in zip(clip.times.tolist(), joints, confidence, strict=True)
    )
    return list(follow(frames, floor_of(camera) if floor else None))


def rendered(clip):
    """The empty room's renderer, and the time, depth image and person's pixels of every few frames."""
    renderer = Renderer(SENSORS["kinect2"], Room.random(clip.subject), CAMERA, clip.subject)
    build = Build.random(np.random.default_rng(clip.subject))
    bodies = zip(clip.times[::STRIDE].tolist(), CAMERA.from_room(in_room(clip))[::STRIDE], strict=True)
    return renderer, ((time, *renderer.render([(joints, build)])) for time, joints in bodies)


def outlines(clip):
    """From the person's true pixels and the true floor, without a skeleton."""
    renderer, shots = rendered(clip)
    frames = (
        Frame(time, (Person(1, mask=Mask.from_image(owners == 1)),), depth, renderer.sensor.intrinsics)
        for time, depth, owners in shots
    )
    return np.repeat(list(follow(frames, floor_of(CAMERA))), STRIDE)[: len(clip.times)]


def raw_depth(clip):
    """Through the whole engine, which has seen the room empty, and must find the floor, the person and the joints."""
    renderer, shots = rendered(clip)
    engine, lens, postures, seen = Engine(), renderer.sensor.intrinsics, {}, []
    for time in np.arange(-1, 0, 0.25):
        engine.process(Frame(time, (), renderer.render()[0], lens))
    for time, depth, _ in shots:
        for message in engine.process(Frame(time, (), depth, lens)):
            if isinstance(message, Posture):
                postures[message.person] = message.posture
            elif isinstance(message, Presence):
                postures.pop(message.person, None)
        seen.append(postures[max(postures)] if postures else None)
    return np.repeat(seen, STRIDE)[: len(clip.times)]


def report(name, chosen, estimate):
    plain, right, unsaid, changes, seconds = Counter(), Counter(), 0, 0, 0.0
    for clip in chosen:
        said = np.array([posture or "" for posture in estimate(clip)])
        judged = clip.truth != ""
        plain.update(clip.truth[judged].tolist())
        right.update(clip.truth[judged & (said == clip.truth)].tolist())
        unsaid += np.sum(judged & (said == ""))
        if len(set(clip.truth)) == 1 and judged.all():
            changes += np.sum((said[1:] != said[:-1]) & (said[:-1] != ""))
            seconds += clip.times[-1] - clip.times[0]
    shares = [f"{100 * right[key] / plain[key]:.1f}" if plain[key] else "" for key in POSTURES]
    overall, silent = (f"{100 * count / plain.total():.1f}" for count in (right.total(), unsaid))
    row(
        name,
        plain.total(),
        overall,
        *shares,
        silent,
        f"{changes} in {seconds / 60:.0f} min" if seconds else "",
    )


def cost(chosen):
    """Microseconds of CPU time for one person's frame."""
    streams = [
        [Frame(t, (Person(1, j),)) for t, j in zip(c.times.tolist(), c.joints, strict=True)] for c in chosen
    ]
    start = process_time()
    count = sum(len(list(follow(frames))) for frames in streams)
    return 1e6 * (process_time() - start) / count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--odd", action="store_true", help="the subjects that the settings were chosen on")
    parser.add_argument(
        "--depth", type=int, default=3, metavar="N", help="render N clips of each of some activities"
    )
    arguments = parser.parse_args()
    chosen = [clip for name in SETS for clip in clips(name) if clip.subject % 2 == arguments.odd]
    columns = "Plain frames", "Right, %", "Standing", "Sitting", "Lying", "No posture yet", "False changes"
    heading("Skeletons as recorded", "Set", *columns)
    for name in SETS:
        report(name, [clip for clip in chosen if clip.set == name], skeletons)
    report("all", chosen, skeletons)
    print(f"\n{cost(chosen):.1f} us a frame")

    heading("Harder conditions", "Condition", *columns)
    report("sensor turned 25 degrees down", chosen, partial(skeletons, tilt=25))
    report("sensor turned 15 degrees up", chosen, partial(skeletons, tilt=-15))
    report("floor known, sensor 25 degrees down", chosen, partial(skeletons, tilt=25, floor=True))
    report("feet hidden", chosen, partial(skeletons, hidden=FEET))
    report("legs hidden, floor known", chosen, partial(skeletons, hidden=LEGS, floor=True))
    report("legs hidden after 10 frames, no floor", chosen, partial(skeletons, hidden=LEGS, after=10))
    report("legs hidden, no floor", chosen, partial(skeletons, hidden=LEGS))
    if arguments.depth:
        groups = {}
        for clip in chosen:
            if clip.set == "smartfall" or clip.activity in ("a27", "bend", "sit_still", "lie_down"):
                groups.setdefault((clip.set, clip.activity), []).append(clip)
        some = [clip for group in groups.values() for clip in group[:: -(-len(group) // arguments.depth)]]
        report("rendered, no skeleton", some, outlines)
        report("rendered raw depth, whole engine", some, raw_depth)


if __name__ == "__main__":
    main()
