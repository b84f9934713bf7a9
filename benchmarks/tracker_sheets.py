"""Pictures of the body tracker on data that it never trained on: `python -m benchmarks.tracker_sheets FOLDER`.

The right side is red and the left white. Inferred joints are hollow.
"""

from pathlib import Path

import cv2
import numpy as np
import typer
from numpy.typing import NDArray

from benchmarks import data_folder
from benchmarks.tracker import HANDS, Weights, follow, msr_takes
from kinact.drivers import skeleton as sk
from kinact.drivers.formats import ReadOptions, open_recording
from kinact.drivers.frame import Frame
from kinact.models.perception.pipeline import Perception
from kinact.models.perception.pose.confidence import INFERRED
from kinact.models.perception.pose.network import WEIGHTS


def picture(frame: Frame, joints: NDArray, confidence: NDArray) -> NDArray[np.uint8]:
    """640x480: the room in grey, people in the colours of their depth, and the skeleton."""
    image = cv2.cvtColor((frame.depth // 40).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    for person in frame.people:
        patch = person.mask.cut(frame.depth)
        shades = ((patch - np.median(patch[patch > 0])) / 4 + 128).clip(0, 255).astype(np.uint8)
        window = image[person.mask.top :, person.mask.left :][: patch.shape[0], : patch.shape[1]]
        window[patch > 0] = cv2.applyColorMap(shades, cv2.COLORMAP_VIRIDIS)[patch > 0]
    image = cv2.resize(image, (640, 480), interpolation=cv2.INTER_NEAREST)
    if np.isfinite(joints).all():
        pixels = ((frame.intrinsics.project(joints) + 0.5) * 640 / frame.depth.shape[1]).astype(int).tolist()
        for joint, name in enumerate(sk.JOINT_NAMES):
            colour = (0, 0, 255) if name.endswith("Right") else (255, 255, 255)
            cv2.line(image, pixels[joint], pixels[sk.PARENTS[joint]], colour, 2, cv2.LINE_AA)
            cv2.circle(
                image, pixels[joint], 6, colour, -1 if confidence[joint] > INFERRED else 1, cv2.LINE_AA
            )
    return image


def write_sheet(path: Path, pictures: list[NDArray], columns: int) -> None:
    pictures = pictures + [np.zeros_like(pictures[0])] * (-len(pictures) % columns)
    sheet = np.vstack([np.hstack(pictures[i : i + columns]) for i in range(0, len(pictures), columns)])
    cv2.imwrite(str(path), cv2.resize(sheet, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA))
    print(path)


def main(folder: Path, weights: Weights = WEIGHTS) -> None:
    """Every frame of ur-fall, and of some MSR-Action3D clips the frame in which the hands have gone furthest."""
    folder.mkdir(parents=True, exist_ok=True)
    fall = open_recording(data_folder("ur-fall"), ReadOptions(depth_scale=6000 / 65535))
    frames = list(map(Perception(track=False).process, fall.frames()))
    bodies = follow(frames, weights)
    write_sheet(
        folder / "ur-fall.png", [picture(f, *body) for f, body in zip(frames, bodies, strict=True)], 5
    )

    pictures = []
    for take in msr_takes(every=14):
        peak = np.linalg.norm(take.joints - take.joints[0], axis=-1)[:, HANDS].sum(axis=1).argmax()
        *_, body = follow(take.frames[: peak + 1], weights)
        pictures.append(picture(take.frames[peak], *body)[:, 160:480])
    write_sheet(folder / "msr-action3d.png", pictures, 10)


if __name__ == "__main__":
    typer.run(main)
