"""The engine on recordings, as fast as they can be read."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from kinact.client.messages import Action, Message, Presence
from kinact.daemon.cli.parallel import count_jobs, spread
from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import Recording, open_recording
from kinact.models.engine import Engine, check_feed
from kinact.models.recognition.model import Model
from kinact.models.recognition.settings import report_unknown
from kinact.models.recognition.store import load_model

log = logging.getLogger(__name__)

#: Topics with a message for every frame: too many to collect in a worker.
PER_FRAME = frozenset({"state", "skeleton"})

type Finding = tuple[Path, Message | KinactError]


def detect_messages(
    recording: Recording, model: Model, config: Config, topics: Collection[str] = ("action",)
) -> Iterator[Message]:
    """What `kinact run` publishes for a recording: these topics, and always `action/` and `person/`."""
    prefixes = tuple(f"{topic}/" for topic in topics)
    engine = Engine(model, **config.engine_options, source="replay", wants=lambda t: t.startswith(prefixes))
    frames = iter(recording.frames())
    first = list(islice(frames, 1))
    check_feed(str(recording.path), recording.inputs, model, config.track, *first)
    try:
        yield from engine.process_all(chain(first, frames))
    except KinactError:
        yield from engine.reset()
        raise
    yield from engine.reset()


def detect_files(
    paths: Sequence[Path], config: Config, topics: Collection[str], jobs: int | None = None
) -> Iterator[Finding]:
    """Each file's messages on these topics, in the order of `paths`, and the error that ended it if one did."""
    model = load_model(config.model)
    report_unknown(model, config.sensitivities, config.labels)
    jobs = count_jobs(paths, jobs) if PER_FRAME.isdisjoint(topics) else 1
    # One process passes each message on as it is found; several can only hand over whole files.
    work = partial(_findings if jobs == 1 else _all_findings, model, config, topics)
    for findings in spread(work, paths, jobs):
        yield from findings


def _findings(model: Model, config: Config, topics: Collection[str], path: Path) -> Iterable[Finding]:
    kinds = set()
    try:
        recording = open_recording(path, config.read)
        for message in detect_messages(recording, model, config, topics):
            kinds.add(type(message))
            if message.topic.partition("/")[0] in topics:
                yield path, message
    except KinactError as error:
        yield path, error
        return
    if Presence not in kinds:
        log.warning("%s: no action was found, as %s", path, _why_nobody(recording, config))
    elif Action not in kinds and "action" in topics:
        log.warning("%s: no action was found.", path)


def _all_findings(model: Model, config: Config, topics: Collection[str], path: Path) -> Iterable[Finding]:
    return list(_findings(model, config, topics, path))


def _why_nobody(recording: Recording, config: Config) -> str:
    if config.zone is not None:
        return "nobody was seen inside the [zone]."
    return f"nobody was seen. {recording.nobody_hint}"
