"""Small recordings in every format, written from the formats' descriptions and not by kinact."""

import json
import struct
from functools import cache
from pathlib import Path

import cv2
import h5py
import numpy as np
import scipy.io
from mcap.reader import make_reader
from mcap.writer import Writer

from kinact.drivers.formats import ReadOptions, open_recording
from kinact.drivers.simulator.performer import motion
from kinact.drivers.skeleton import JOINT_NAMES

#: Twenty frames of the simulated performer, with a small depth image, in format version 1.
STORED = Path(__file__).with_name("version1.mcap")
COLUMNS = [f"{joint}_{axis}" for joint in JOINT_NAMES for axis in "xyz"]
LIMBS = list(JOINT_NAMES[4:])
KINECT2 = ["SpineBase", "SpineMid", "Neck", "Head", *LIMBS, "SpineShoulder"]
KINECT2 += ["HandTipLeft", "ThumbLeft", "HandTipRight", "ThumbRight"]
AZURE = ["Pelvis", "SpineNavel", "SpineChest", "Neck"]
AZURE += [
    part + side
    for side in ("Left", "Right")
    for part in ("Clavicle", "Shoulder", "Elbow", "Wrist", "Hand", "HandTip", "Thumb")
]
AZURE += [*LIMBS[8:], "Head", "Nose", "EyeLeft", "EarLeft", "EyeRight", "EarRight"]
MSR = ["ShoulderLeft", "ShoulderRight", "ShoulderCenter", "Spine", "HipLeft", "HipRight", "HipCenter"]
MSR += [
    part + side for part in ("Elbow", "Wrist", "Hand", "Knee", "Ankle", "Foot") for side in ("Left", "Right")
]
MSR += ["Head"]
OPENNI = ["Head", "Neck", "Torso", *(name for name in LIMBS if not name.startswith(("Wrist", "Ankle")))]
MEDIAPIPE = ["Nose", *(part + side for side in ("Left", "Right") for part in ("EyeInner", "Eye", "EyeOuter"))]
MEDIAPIPE += [
    part + side
    for part in (
        "Ear",
        "Mouth",
        "Shoulder",
        "Elbow",
        "Wrist",
        "Pinky",
        "Index",
        "Thumb",
        "Hip",
        "Knee",
        "Ankle",
        "Heel",
        "FootIndex",
    )
    for side in ("Left", "Right")
]


@cache
def bodies(count=12):
    """Joints (count, 20, 3) of a simulated wave, in whole millimetres."""
    wave = motion("wave", np.random.default_rng(1)).astype(float).round(3)
    return wave[np.arange(count) % len(wave)]


def laid_out(joints, names):
    """The joints in another SDK's order. Those that kinact has no use for sit at a wrong place."""
    neck = "SpineShoulder" if "SpineShoulder" in names else "Neck"
    ours = {name: index for index, name in enumerate(JOINT_NAMES)}
    ours |= {"SpineBase": 0, "Pelvis": 0, "SpineMid": 1, "SpineNavel": 1, neck: 2, "Torso": 1}
    if "FootIndexLeft" in names:
        for side in ("Left", "Right"):
            hand = ours[f"Hand{side}"]
            ours |= {f"Ear{side}": 3, f"Pinky{side}": hand, f"Index{side}": hand}
            ours[f"FootIndex{side}"] = ours[f"Foot{side}"]
    return np.stack(
        [joints[:, ours[name]] if name in ours else joints[:, 0] + 0.25 for name in names], axis=1
    )


def in_axes(joints, axes):
    """Our joints as a source with these axes gives them."""
    theirs = np.empty_like(joints)
    theirs[..., axes.order] = joints * axes.signs
    return theirs


def table(joints=None, times=None, time="time", columns=COLUMNS):
    """A header and rows, as lists of text."""
    joints = bodies() if joints is None else joints
    times = np.arange(len(joints)) / 30 if times is None else times
    rows = [[str(t), *(f"{v:.7g}" for v in body.ravel())] for t, body in zip(times, joints, strict=True)]
    return [[time, *columns], *rows]


def save(path, rows, separator=",", end="\n"):
    text = rows if isinstance(rows, str) else "".join(separator.join(row) + end for row in rows)
    path.write_bytes(text.encode())
    return path


def read(path, **options):
    return list(open_recording(path, ReadOptions(**options)).frames())


def assert_reads(path, joints=None, times=None, **options):
    """The file holds one person with these joints at these times."""
    joints = bodies() if joints is None else joints
    frames = read(path, **options)
    np.testing.assert_allclose([frame.people[0].joints for frame in frames], joints, atol=1e-5)
    times = np.arange(len(joints)) / 30 if times is None else times
    np.testing.assert_allclose([frame.time for frame in frames], times, atol=1.1e-3)


def words(*values):
    return " ".join(f"{value:.12g}" for part in values for value in np.ravel(part)) + "\n"


def write_table(path):
    header, *rows = table()
    return save(path, [["person", *header], *(["4", *row] for row in rows)])


def write_msr(path):
    return save(path, "".join(words(joint, 0.5) for body in laid_out(bodies(), MSR) for joint in body))


def write_msr_daily(path):
    frames = ("40\n" + "".join(words(j, 0) + words(0.5, 0.5, 20000, 0) for j in body) for body in bodies())
    return save(path, "12 20\n" + "".join(frames))


def write_joint_rows(path):
    rows = (
        [str(round(index * 1000 / 30)), name, *words(joint).split()]
        for index, body in enumerate(bodies())
        for name, joint in zip(JOINT_NAMES, body, strict=True)
    )
    return save(path, [["Time", "Joint", "X", "Y", "Z"], *rows])


def write_json(path):
    entries = [{"time": index / 30, "joints": body.tolist()} for index, body in enumerate(bodies())]
    return save(path, json.dumps(entries))


def write_utkinect(path):
    return save(path, "".join(words(190 + 2 * index, body) for index, body in enumerate(bodies())))


def write_msrc12(path):
    flagged = np.concatenate([bodies(), np.ones((12, 20, 1))], axis=2)
    return save(
        path, "".join(words(round(2e9 + index * 1e6 / 30), body) for index, body in enumerate(flagged))
    )


def write_precog(path):
    rows = ([*(words(joint).strip() for joint in body), "3"] for body in bodies())
    return save(path, [["; ".join(JOINT_NAMES)], *rows], ";")


def write_utd(path, count=12):
    joints = laid_out(bodies(count), [*JOINT_NAMES[3::-1], *LIMBS])
    scipy.io.savemat(path, {"d_skel": joints.transpose(1, 2, 0)}, appendmat=False, do_compression=True)
    return path


def ntu_text(frames):
    """`frames` lists each frame's (id, joints (25, 3))."""
    lines = [words(len(frames))]
    for people in frames:
        lines.append(words(len(people)))
        for name, joints in people:
            lines += [f"{name} 0 1 1 1 1 0 0.02 0.05 2\n", "25\n", *(words(j, np.ones(8), 2) for j in joints)]
    return "".join(lines)


def write_ntu(path):
    return save(path, ntu_text([[(72057594037931101, body)] for body in laid_out(bodies(), KINECT2)]))


def kinectron_joints(body):
    return [{"depthX": 0.5, "cameraX": x, "cameraY": y, "cameraZ": z} for x, y, z in body.tolist()]


def write_kinectron(path):
    entries = [
        {"tracked": True, "trackingId": "72057594037928243", "joints": kinectron_joints(body)}
        | {"record_timestamp": 11 + round(index * 1000 / 30)}
        for index, body in enumerate(laid_out(bodies(), KINECT2))
    ]
    return save(path, json.dumps(entries))


def silhouettes(count=6, shape=(24, 32)):
    """Images (count, rows, columns) of a block left of the middle, at 2000 mm plus its frame's number."""
    images = np.zeros((count, *shape), np.uint16)
    images[:, 4:20, 5:12] = 2000 + np.arange(count)[:, None, None]
    return images


def write_v5(path, images=None, name="d_depth", compress=True):
    images = silhouettes() if images is None else images
    variables = {"note": "take 1", name: images.transpose(1, 2, 0)}
    scipy.io.savemat(path, variables, appendmat=False, do_compression=compress)
    return path


def write_v73(path, images=None, name="d_depth"):
    images = silhouettes() if images is None else images
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset(name, data=images.transpose(0, 2, 1).astype(float), compression="gzip")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def write_bin(path, images=None):
    images = silhouettes() if images is None else images
    count, rows, columns = images.shape
    path.write_bytes(struct.pack("<iii", count, columns, rows) + images.astype("<i4").tobytes())
    return path


def write_npy(path, images=None):
    with path.open("wb") as file:
        np.save(file, silhouettes() if images is None else images)
    return path


def write_pngs(folder, images=None, name=lambda index: f"depth{index + 8}.png"):
    folder.mkdir()
    for index, image in enumerate(silhouettes() if images is None else images):
        cv2.imencode(".png", image)[1].tofile(folder / name(index))
    return folder


def repack(source, path, **options):
    """An MCAP file's content as another tool would write it."""
    with source.open("rb") as old, path.open("wb") as new:
        reader, writer = make_reader(old), Writer(new, **options)
        writer.start()
        for metadata in reader.iter_metadata():
            writer.add_metadata(metadata.name, metadata.metadata)
        channels = reader.get_summary().channels.values()
        ids = {channel.id: writer.register_channel(channel.topic, "", 0) for channel in channels}
        for _, channel, message in reader.iter_messages():
            writer.add_message(ids[channel.id], message.log_time, message.data, 0)
        writer.finish()
    return path


SKELETON_WRITERS = (
    write_table, write_msr, write_utkinect, write_msrc12, write_precog, write_utd, write_ntu, write_kinectron,
    write_msr_daily, write_json,
)  # fmt: skip
DEPTH_WRITERS = (write_v5, write_v73, write_bin, write_npy)
