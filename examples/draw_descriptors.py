"""Draw a clip's 3DMTG histogram and its E-GTIs: python draw_descriptors.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from kinact.drivers import JOINT_NAMES, simulated_clip
from kinact.models import DIRECTIONS, depth_maps, egti, trend_histogram

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
# For a recording of your own: arrays = open_recording("take.mcap").arrays(), and arrays.joints or arrays.depth.
joints = simulated_clip("throw")
depth = simulated_clip("throw", input="depth")

words = np.array([["", "right", "left"], ["", "up", "down"], ["", "away", "near"]])
names = [" ".join(filter(None, words[range(3), signs])) for signs in np.sign(DIRECTIONS).astype(int)]
figure = Figure(figsize=(8, 5.6), layout="constrained")
axes = figure.subplots()
figure.colorbar(axes.imshow(trend_histogram(joints), cmap="Blues"), label="metres travelled", shrink=0.8)
axes.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor", size=8)
axes.set_yticks(range(len(JOINT_NAMES)), JOINT_NAMES, size=8)
axes.set_title("3DMTG's histogram of moving directions: a throw")
figure.savefig(folder / "3dmtg.png")

maps, images = depth_maps(depth), egti(depth, frames=8)
figure = Figure(figsize=(9, 3.9), layout="constrained")
grid = figure.subplots(3, 1 + len(images), subplot_kw={"xticks": [], "yticks": []})
for view, (name, row) in enumerate(zip(("front", "side", "top"), grid, strict=True)):
    row[0].imshow(maps[0, view], cmap="gray_r")
    row[0].set_ylabel(name)
    for axes, image in zip(row[1:], images[:, view], strict=True):
        axes.imshow(image, cmap="RdBu_r", vmin=-1.4, vmax=1.4)
for axes, title in zip(grid[0], ["first map", *range(1, 1 + len(images))], strict=True):
    axes.set_title(title, size=9)
figure.suptitle("E-GTIs of a throw: red where a map rose, blue where it fell")
figure.savefig(folder / "egti.png")
print(f"Wrote {folder / '3dmtg.png'} and {folder / 'egti.png'}")
