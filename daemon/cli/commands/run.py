"""`kinact run`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from kinact.daemon.cli.console_options import WebDataOption, WebOption, WebPortOption
from kinact.daemon.cli.exit_codes import exit_on_wrong_settings
from kinact.daemon.cli.options import CapOption, ForceOption, ModelOption, ReadOption
from kinact.daemon.cli.settings import (
    ConfigOption,
    FollowOption,
    SensitivityOption,
    SourceArgument,
    SpeedOption,
    TrackOption,
    load_settings,
)
from kinact.drivers.errors import KinactError

log = logging.getLogger(__name__)


@exit_on_wrong_settings
def run(
    source: SourceArgument = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    bind: Annotated[
        str | None,
        typer.Option(metavar="ENDPOINT", help="Where to publish; tcp://127.0.0.1:5556 by default."),
    ] = None,
    sensor: Annotated[str | None, typer.Option(metavar="NAME", help="The name in every message.")] = None,
    sensitivity: SensitivityOption = None,
    follow: FollowOption = None,
    track: TrackOption = None,
    speed: SpeedOption = None,
    loop: Annotated[
        bool | None,
        typer.Option("--loop/--no-loop", help="Repeat a replay until stopped.", show_default=False),
    ] = None,
    wait_for: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Hold a replay until N subscribers have joined.")
    ] = None,
    fallback: Annotated[
        Path | None, typer.Option(metavar="RECORDING", help="What to replay while no sensor is attached.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Also record, to this .mcap file or into this folder.")
    ] = None,
    record_depth: Annotated[bool, typer.Option("--record-depth", help="Record depth images too.")] = False,
    record_cap: CapOption = None,
    web: WebOption = None,
    web_port: WebPortOption = None,
    data: WebDataOption = None,
    osc: Annotated[
        list[str] | None, typer.Option(metavar="HOST:PORT", help="Also send OSC there. May be repeated.")
    ] = None,
    mqtt: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Also publish to this broker: mqtt://HOST or mqtts://HOST."),
    ] = None,
    metrics: Annotated[
        int | None, typer.Option(metavar="PORT", help="Serve Prometheus metrics on this loopback port.")
    ] = None,
    force: ForceOption = False,
    read: ReadOption = None,
) -> None:
    """Watch a sensor or replay a recording, and publish one label per action."""
    from kinact.daemon.launch import launch

    settings = load_settings(
        config,
        source=source,
        model=model,
        bind=bind,
        sensor=sensor,
        sensitivity=sensitivity,
        follow=follow,
        track=track,
        speed=speed,
        loop=loop,
        wait_for=wait_for,
        fallback=fallback,
        record=record,
        record_depth=record_depth or None,
        record_cap=record_cap,
        web=web,
        console={"port": web_port, "data": data},
        osc={"to": osc or None},
        mqtt={"broker": mqtt},
        metrics={"port": metrics},
        read=read,
    )
    if (record_depth or record_cap) and settings.record is None:
        flag = "--record-depth" if record_depth else "--record-cap"
        raise KinactError(f"{flag} needs --record, which says where to record.")
    with launch(settings, force) as service:
        log.info("Publishing on %s from %s.", service.publisher.endpoint, service.source.name)
        log.info("Labels: %s.", ", ".join(service.model.labels))
        service.run()
