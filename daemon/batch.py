"""The engine on recordings, as fast as they can be read."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from kinact.client.messages import Action
from kinact.daemon.composer import Composer
from kinact.daemon.config import Config
from kinact.daemon.engine import Engine, check_feed
from kinact.daemon.parallel import count_jobs, spread
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import Recording, open_recording
from kinact.models.model import Model
from kinact.models.store import load_model

Finding = tuple[Path, Action | KinactError]


def detect_actions(recording: Recording, model: Model, config: Config | None = None) -> Iterator[Action]:
    """The action messages that `kinact run` publishes for a recording."""
    config = config or Config()
    engine = Engine(model, config, Composer(config.sensor, "replay"))
    for count, frame in enumerate(recording.frames()):
        if not count:
            check_feed(str(recording.path), recording.inputs, model, config.track, frame)
        yield from (message for message in engine.process(frame) or () if isinstance(message, Action))


def detect_files(paths: Sequence[Path], config: Config, jobs: int | None = None) -> Iterator[Finding]:
    """Each file's actions, in the order of `paths`, and the error that ended it if one did."""
    model = load_model(config.model)
    model.recogniser(config.sensitivities)  # An unknown label is refused once, not for each file.
    jobs = count_jobs(paths, jobs)
    # One process passes each action on as it is found; several can only hand over whole files.
    for findings in spread(partial(_findings if jobs == 1 else _all_findings, model, config), paths, jobs):
        yield from findings


def _findings(model: Model, config: Config, path: Path) -> Iterable[Finding]:
    try:
        for action in detect_actions(open_recording(path, config.read), model, config):
            yield path, action
    except KinactError as error:
        yield path, error


def _all_findings(model: Model, config: Config, path: Path) -> Iterable[Finding]:
    return list(_findings(model, config, path))
