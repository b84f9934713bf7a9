"""Model files: a zip archive of `manifest.json` and NumPy arrays. Nothing in one is ever executed."""

import io
import math
import zipfile
import zlib
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import KinactError
from kinact.drivers.files import as_path, atomic_output
from kinact.drivers.formats.labels import check_label
from kinact.drivers.skeleton import JOINTS
from kinact.models.descriptors.recipes import DESCRIPTORS, descriptor_class
from kinact.models.recognition.model import MAX_LABELS, Branch, Gesture, Model, inputs_key, shares_windows
from kinact.models.recognition.network import Network
from kinact.models.recognition.stages import STAGES

STARTER = Path(str(files("kinact.models") / "starter.kinact"))
FORMAT = "kinact-model"
VERSION = 2
#: The most bytes that a model may unpack to.
MAX_BYTES = 512 << 20
_MANIFEST = "manifest.json"
_BASE = "base/"
_HEADS = ("clips", "windows")


class _Header(msgspec.Struct):
    format: str
    version: int


class _BranchEntry(msgspec.Struct):
    descriptor: str
    clip_weight: Annotated[float, msgspec.Meta(gt=0)]
    window_weight: Annotated[float, msgspec.Meta(gt=0)]


class _Manifest(_Header):
    recipe: str
    gestures: Annotated[tuple[Gesture, ...], msgspec.Meta(min_length=1, max_length=MAX_LABELS)]
    branches: Annotated[list[_BranchEntry], msgspec.Meta(min_length=1, max_length=2)]
    thresholds: dict[str, Annotated[float, msgspec.Meta(gt=0, lt=1)]]
    # Version 1 has none of the following, and means their defaults.
    stages: int = 1
    calibration: tuple[
        Annotated[float, msgspec.Meta(ge=0, le=9)], Annotated[float, msgspec.Meta(ge=-9, le=9)]
    ] = 1.0, 0.0
    base: _Manifest | None = None
    kept: Annotated[int, msgspec.Meta(ge=0)] = 0


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write a model. `path` holds either all of it or what it held before."""
    manifest, arrays = _taken_apart(model)
    with atomic_output(as_path(path)) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        # A ZipInfo carries no date, so that equal models make equal files.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), msgspec.json.format(msgspec.json.encode(manifest)))
        for key, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{key}.npy"), "w") as file:
                np.lib.format.write_array(file, np.asarray(array), version=(1, 0), allow_pickle=False)


def _taken_apart(model: Model) -> tuple[_Manifest, dict[str, NDArray]]:
    entries = []
    arrays: dict[str, NDArray] = {}
    for branch in model.branches.values():
        name = branch.descriptor.name
        entries.append(_BranchEntry(name, branch.clip_weight, branch.window_weight))
        arrays |= {f"{name}/descriptor/{key}": array for key, array in branch.descriptor.arrays().items()}
        for head, network in zip(_HEADS, (branch.clips, branch.windows), strict=True):
            arrays |= {f"{name}/{head}/weight{i}": array for i, array in enumerate(network.weights)}
            arrays |= {f"{name}/{head}/bias{i}": array for i, array in enumerate(network.biases)}
    manifest = _Manifest(
        FORMAT,
        VERSION,
        model.recipe,
        model.gestures,
        entries,
        dict(model.thresholds),
        model.stages,
        model.calibration,
        None,
        model.kept,
    )
    if model.base:
        manifest.base, own = _taken_apart(model.base)
        arrays |= {_BASE + key: array for key, array in own.items()}
    return manifest, arrays


def is_model(path: Path) -> bool:
    """Whether a file begins as a model does, even if it is damaged further on."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(64)
    return start.startswith(b"PK") and _MANIFEST.encode() in start


def load_model(path: str | PathLike[str] | None = None) -> Model:
    """Read a model and check that it works. None is the starter model."""
    path = STARTER if path is None else as_path(path)
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise KinactError(
            f"{path}: {error.strerror}. Give a model file that `kinact train` wrote."
        ) from error
    except KinactError as error:
        raise KinactError(f"{path}: {error}") from error
    except (
        zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, ValueError, TypeError, RuntimeError,
    ) as error:  # fmt: skip
        if is_model(path):
            cause = f"is a damaged or truncated model ({error})"
        else:
            cause = "is not a kinact model" if path.stat().st_size else "is empty"
        raise KinactError(f"{path} {cause}. Copy it again, or make one with `kinact train`.") from error


def _read(archive: zipfile.ZipFile) -> Model:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
        raise KinactError(f"it unpacks to more than {MAX_BYTES >> 20} MB, the limit for a model.")
    text = archive.read(_MANIFEST)
    header = msgspec.json.decode(text, type=_Header)
    if header.format != FORMAT:
        raise ValueError(f"its format is {header.format!r}")
    if header.version > VERSION:
        raise KinactError(
            f"it has format version {header.version}, and this kinact reads {VERSION}. Upgrade kinact."
        )
    arrays = {name[:-4]: _array(archive.read(name)) for name in archive.namelist() if name.endswith(".npy")}
    return _model(msgspec.json.decode(text, type=_Manifest), arrays)


def _model(manifest: _Manifest, arrays: dict[str, NDArray]) -> Model:
    labels = [check_label(gesture.label) for gesture in manifest.gestures]
    taught = len(labels) - manifest.kept
    if manifest.stages not in (1, STAGES) or taught < 1:
        raise ValueError("its stages or labels cannot be")
    branches = {
        b.descriptor.input: b
        for b in (_branch(e, arrays, taught, manifest.stages) for e in manifest.branches)
    }
    if set(manifest.thresholds) != {*branches, inputs_key(branches)}:
        raise ValueError("its thresholds do not match its inputs")
    base = _model(manifest.base, _within(arrays, _BASE)) if manifest.base else None
    if not set(labels[taught:]) <= set(base.labels if base else ()) or (
        base and not shares_windows(branches, base)
    ):
        raise ValueError("its built-in labels do not match their weights")
    return Model(
        manifest.recipe,
        manifest.gestures,
        branches,
        manifest.thresholds,
        manifest.stages,
        manifest.calibration,
        base,
        manifest.kept,
    )


def _within(arrays: dict[str, NDArray], folder: str) -> dict[str, NDArray]:
    return {key.removeprefix(folder): array for key, array in arrays.items() if key.startswith(folder)}


def _array(data: bytes) -> NDArray:
    """Unlike `np.load`, this allocates nothing on a header's word."""
    file = io.BytesIO(data)
    np.lib.format.read_magic(file)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "fiu" or math.prod(shape) * dtype.itemsize != len(data) - file.tell():
        raise ValueError("an array does not hold the numbers that its header claims")
    array = np.frombuffer(data, dtype, offset=file.tell()).reshape(shape, order="F" if by_column else "C")
    if not np.isfinite(array).all():
        raise ValueError("an array holds values that are not finite")
    return array


def _branch(entry: _BranchEntry, arrays: dict[str, NDArray], labels: int, stages: int) -> Branch:
    def part(folder: str) -> dict[str, NDArray]:
        return _within(arrays, f"{entry.descriptor}/{folder}/")

    def network(head: str, sizes: tuple[int, int]) -> Network:
        layers = part(head)
        depth = range(len(layers) // 2)
        result = Network(tuple(layers[f"weight{i}"] for i in depth), tuple(layers[f"bias{i}"] for i in depth))
        if result.logits(np.zeros(sizes[0], np.float32)).shape != (sizes[1],):
            raise ValueError("its classifier does not match its labels")
        return result

    if entry.descriptor not in DESCRIPTORS:
        raise KinactError(
            f"it uses the descriptor {entry.descriptor!r}, which this kinact lacks. Upgrade kinact."
        )
    descriptor = descriptor_class(entry.descriptor)(**part("descriptor"))
    # A model whose windows fit its descriptor cannot fail later, in the frame loop of a daemon.
    points = np.linspace((-0.3, -0.8, 2.0), (0.3, 0.8, 2.2), JOINTS, dtype=np.float32)
    probe = descriptor.vectors([(stream := descriptor.stream(), stream.push(0.0, points))])
    windows = network("windows", (probe.shape[1], labels * stages + 1))
    clips = network("clips", (len(part("clips")["weight0"]), labels))
    return Branch(descriptor, clips, windows, entry.clip_weight, entry.window_weight)
