"""The engine on recordings, as fast as they can be read."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from kinact.client.messages import Action
from kinact.daemon.cli.parallel import count_jobs, spread
from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import Recording, open_recording
from kinact.drivers.formats.labelled import Labelled
from kinact.models.engine import Engine, check_feed
from kinact.models.evaluation.results import Outcome, judge
from kinact.models.recognition.model import Model
from kinact.models.recognition.settings import report_unknown
from kinact.models.recognition.store import load_model

Finding = tuple[Path, Action | KinactError]


def detect_actions(recording: Recording, model: Model, config: Config | None = None) -> Iterator[Action]:
    """The action messages that `kinact run` publishes for a recording."""
    config = config or Config()
    engine = Engine(model, **config.engine_options, source="replay")
    for count, frame in enumerate(recording.frames()):
        if not count:
            check_feed(str(recording.path), recording.inputs, model, config.track, frame)
        yield from (message for message in engine.process(frame) if isinstance(message, Action))


def detect_files(paths: Sequence[Path], config: Config, jobs: int | None = None) -> Iterator[Finding]:
    """Each file's actions, in the order of `paths`, and the error that ended it if one did."""
    model = load_model(config.model)
    report_unknown(model, config.sensitivities, config.labels)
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


def judge_all(
    items: Sequence[Labelled], model: Model, config: Config, sweep: bool, jobs: int | None
) -> Iterable[Outcome]:
    """The outcome of each recording, in order."""
    work = partial(judge, model=model, read=config.read, options=config.engine_options, sweep=sweep)
    return spread(
        work, items, count_jobs([item.depth or item.path for item in items if not item.index], jobs)
    )
