"""The engine on recordings, as fast as they can be read."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from kinact.client.messages import Action
from kinact.daemon.composer import Composer
from kinact.daemon.config import Config
from kinact.daemon.engine import Engine, check_feed
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import Recording, open_recording
from kinact.models.model import Model
from kinact.models.store import load_model

#: Bytes of recordings that take a few seconds on one core. For less, starting processes does not pay.
WORTH_SPREADING = 8_000_000

Finding = tuple[Path, Action | KinactError]


def detect_actions(recording: Recording, model: Model, config: Config | None = None) -> Iterator[Action]:
    """The action messages that `kinact run` publishes for a recording."""
    config = config or Config()
    check_feed(str(recording.path), recording.inputs, model, config.track)
    engine = Engine(model, config, Composer(config.sensor, "replay"))
    for frame in recording.frames():
        yield from (message for message in engine.process(frame) or () if isinstance(message, Action))


def detect_files(paths: Sequence[Path], config: Config, jobs: int | None = None) -> Iterator[Finding]:
    """Each file's actions, in the order of `paths`, and the error that ended it if one did."""
    model = load_model(config.model)
    model.recogniser(config.sensitivities)  # An unknown label is refused once, not for each file.
    if jobs is None:
        jobs = -1 if _size(paths) > WORTH_SPREADING else 1
    if jobs == 1 or len(paths) < 2:
        for path in paths:
            yield from _findings(path, model, config)
        return
    from joblib import Parallel, delayed, effective_n_jobs

    spread = Parallel(min(effective_n_jobs(jobs), len(paths)), return_as="generator")
    for findings in spread(delayed(_findings_in_worker)(path, config) for path in paths):
        yield from findings


def _size(paths: Sequence[Path]) -> int:
    files = (file for path in paths for file in (path.iterdir() if path.is_dir() else [path]))
    return sum(file.stat().st_size for file in files if file.is_file())


def _findings(path: Path, model: Model, config: Config) -> Iterator[Finding]:
    try:
        for action in detect_actions(open_recording(path, config.read), model, config):
            yield path, action
    except KinactError as error:
        yield path, error


_load_once = cache(load_model)


def _findings_in_worker(path: Path, config: Config) -> list[Finding]:
    return list(_findings(path, _load_once(config.model), config))
