"""`kinact bridge`."""

import logging
from contextlib import closing
from typing import Annotated

import typer

from kinact.daemon.cli.options import ReadOption
from kinact.daemon.cli.settings import ConfigOption, SourceArgument, SpeedOption, load_settings
from kinact.drivers.errors import KinactError

log = logging.getLogger(__name__)

ENDPOINT = "tcp://127.0.0.1:5557"


def bridge(
    source: SourceArgument = None,
    bind: Annotated[
        str | None, typer.Option(metavar="ENDPOINT", help=f"Where daemons connect; {ENDPOINT} by default.")
    ] = None,
    config: ConfigOption = None,
    depth: Annotated[
        bool, typer.Option(help="Send depth images, or only skeletons, which suit a slow network.")
    ] = True,
    speed: SpeedOption = None,
    read: ReadOption = None,
) -> None:
    """Send a sensor's frames to a daemon on another machine."""
    from kinact.client.messages import DEFAULT_ENDPOINT
    from kinact.daemon.signals import stop_signal
    from kinact.daemon.sources import open_fallback, open_source
    from kinact.drivers.network.bridge import Bridge, check_skeletons

    settings = load_settings(config, source=source, speed=speed, read=read)
    bind = bind or (ENDPOINT if settings.bind == DEFAULT_ENDPOINT else settings.bind)
    if settings.speed == "max":
        raise KinactError("A bridge never waits for its readers, so it needs a pace. Give --speed a number.")
    if not depth and (fallback := open_fallback(settings)):
        check_skeletons(f"The fallback {fallback.path}", fallback.inputs)
    with (
        stop_signal() as stopped,
        closing(Bridge(bind, settings.security, depth)) as sender,
        open_source(settings) as frames,
    ):
        log.info("Sending %s on %s.", frames.name, bind)
        while not stopped() and frames.state != "ended":
            sender.relay(frames)
