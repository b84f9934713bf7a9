"""The main job through the commands alone: train on PRECOG's odd subjects, and replay the even ones.

It prints `kinact evaluate`'s figures, and checks that a plain ZeroMQ subscriber of `kinact run` receives the
events that `kinact detect` prints.
"""

import json
import shutil
import tempfile
from pathlib import Path

import zmq

from benchmarks import datasets
from kinact.drivers.formats.labels import labels_path, write_labels
from tests.support import free_endpoint, kinact, running

#: The fields that do not depend on when or how often the daemon ran.
FIELDS = ("time", "person", "label", "score", "start", "side", "position")


def lay_out(folder: Path) -> None:
    """Copy the recordings into `train` and `test`, each with a label file."""
    for path, subject, spans in datasets.stream_files("precog"):
        part = folder / ("train" if subject % 2 else "test")
        part.mkdir(exist_ok=True)
        copy = shutil.copyfile(path, part / f"{path.stem}-s{subject}.csv")
        write_labels(labels_path(copy), spans)


def subscribed(recording: Path, model: Path) -> list[dict]:
    """The action messages of an unpaced replay."""
    endpoint, actions = free_endpoint(), []
    daemon = running(
        "run", recording, "--model", model, "--bind", endpoint, "--speed", "max", "--wait-for", 1
    )
    with daemon, zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.rcvtimeo = 60_000
        socket.subscribe("action/")
        socket.subscribe("status/")
        socket.connect(endpoint)
        while (message := json.loads(socket.recv_multipart()[1])).get("state") != "ended":
            if message["type"] == "action":
                actions.append(message)
    return actions


def main(folder: Path) -> None:
    lay_out(folder)
    model, test = folder / "precog.kinact", folder / "test"
    kinact("train", folder / "train", "-o", model)
    print(kinact("evaluate", test, "--model", model).stdout)
    detected = [
        json.loads(line) for line in kinact("detect", test, "--model", model, "--json").stdout.splitlines()
    ]
    recordings = sorted(path for path in test.iterdir() if not path.name.endswith(".labels.csv"))
    same = sum(
        [[action[field] for field in FIELDS] for action in subscribed(path, model)]
        == [[action[field] for field in FIELDS] for action in detected if action["file"] == str(path)]
        for path in recordings
    )
    print(
        f"run and detect give the same events for {same} of {len(recordings)} recordings ({len(detected)} events)"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
