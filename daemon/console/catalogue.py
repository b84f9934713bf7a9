"""The models to choose from, and which of the starter's labels the next training keeps."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from kinact.daemon.config import Config
from kinact.daemon.console.library import Library
from kinact.daemon.console.link import Remote
from kinact.daemon.console.state import editing_state, model_name, model_path, read_state
from kinact.drivers.errors import KinactError
from kinact.models.recognition.store import load_model


class Catalogue:
    """The starter model, the one that the settings name, and those in the data folder."""

    def __init__(self, config: Config, daemon: Remote, library: Library) -> None:
        self._daemon, self._library, self._folder = daemon, library, library.folder
        self._configured = model_name(self._folder, config.model)

    def describe(self) -> dict[str, Any]:
        trained_on, now = read_state(self._folder).trained_on, self.inputs()
        models = []
        for name in self._names():
            path, (examples, kept) = model_path(self._folder, name), trained_on.get(name, now)
            changed = (
                "examples" if examples != now[0] else "built-in gestures to keep" if kept != now[1] else ""
            )
            stale = changed and f"The {changed} have changed since this model was trained."
            labels = sorted(_labels(path), key=lambda label: label in _labels(None))
            models.append({"name": name, "labels": labels, "stale": stale})
        return {"models": models, "built_in": {label: label in now[1] for label in _labels(None)}}

    def inputs(self) -> tuple[str, list[str]]:
        """What a model would be trained on now: a digest of the examples, and the starter's labels to keep."""
        switched_off = read_state(self._folder).switched_off
        return self._library.digest(), [label for label in _labels(None) if label not in switched_off]

    def keep(self, label: str, kept: bool) -> None:
        with editing_state(self._folder) as state:
            state.switched_off = sorted({*state.switched_off, label} - ({label} if kept else set()))
        self._library.revision += 1

    def add(self, path: Path, inputs: tuple[str, list[str]]) -> None:
        """Note what a new model in the data folder was trained on, and use it."""
        with editing_state(self._folder) as state:
            state.trained_on[path.name] = inputs
        self._library.revision += 1
        self.use(path.name)

    def use(self, name: str) -> None:
        """Switch the daemon to a model, now and whenever it starts with the same settings."""
        if name not in self._names():
            raise KinactError(f"There is no model {name!r} in {self._folder}.")
        self._daemon.ask("use_model", model_path(self._folder, name))
        with editing_state(self._folder) as state:
            state.chosen[self._configured] = name

    def _names(self) -> list[str]:
        own = sorted((path.name for path in self._folder.glob("[!.]*.kinact")), reverse=True)
        return list(dict.fromkeys([*own, self._configured, ""]))


def _labels(path: Path | None) -> tuple[str, ...]:
    """Empty for a file that is no model. Choosing it then says why."""
    try:
        return _read_labels(path, path and path.stat().st_mtime_ns)
    except KinactError, OSError:
        return ()


@lru_cache(maxsize=1024)
def _read_labels(path: Path | None, version: int | None) -> tuple[str, ...]:
    return load_model(path).labels
