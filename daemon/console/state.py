"""What the console remembers between runs. It is one hidden file in the data folder."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.files import atomic_output
from kinact.models.recognition.model import Model
from kinact.models.recognition.store import load_model

log = logging.getLogger(__name__)

FILE = ".console.json"
_EDITING = threading.Lock()


class State(msgspec.Struct):
    #: The model that was chosen, by the one that the settings named at the time. Both are a `model_name`.
    chosen: dict[str, str] = {}
    #: The starter's labels that training leaves out.
    switched_off: list[str] = []
    #: For each model that was trained here, a digest of its examples, and the starter's labels that it kept.
    trained_on: dict[str, tuple[str, list[str]]] = {}
    #: Millimetres for each stored unit, of the recordings that do not say so themselves.
    depth_scales: dict[str, float] = {}


def read_state(folder: Path) -> State:
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=State)
    except FileNotFoundError, NotADirectoryError:
        return State()
    except (OSError, msgspec.DecodeError) as error:
        raise KinactError(f"{folder / FILE} cannot be read: {error}. Mend it, or delete it.") from error


@contextmanager
def editing_state(folder: Path) -> Iterator[State]:
    """The state, which is written back at the end of the block."""
    with _EDITING:
        state = read_state(folder)
        yield state
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_output(folder / FILE) as temporary:
            temporary.write_bytes(msgspec.json.format(msgspec.json.encode(state)))


def model_name(folder: Path, path: Path | None) -> str:
    """A name that survives moving the data folder. The starter model's is empty."""
    if path is None:
        return ""
    parent = path.parent.resolve()
    return path.name if parent == folder.resolve() else str(parent / path.name)


def model_path(folder: Path, name: str) -> Path | None:
    return folder / name if name else None


def load_chosen_model(config: Config) -> tuple[Model, Path | None]:
    """The model to start with, and its file: with the console on, the one that was last chosen in it."""
    folder = config.console.data
    try:
        name = read_state(folder).chosen.get(model_name(folder, config.model)) if config.web else None
        if name is not None and name != model_name(folder, config.model):
            model = load_model(path := model_path(folder, name))
            log.info("Using %s, as chosen in the console.", path or "the starter model")
            return model, path
    except KinactError as error:
        log.error("%s Using %s instead of the console's choice.", error, config.model or "the starter model")
    return load_model(config.model), config.model
