"""`kinact listen`."""

from pathlib import Path
from typing import Annotated

import typer

from kinact.drivers.errors import KinactError


def listen(
    endpoints: Annotated[
        list[str] | None,
        typer.Argument(help="One daemon or several; tcp://127.0.0.1:5556 by default.", show_default=False),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print each message as a line of JSON.")] = False,
    label: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this action. May be repeated.")
    ] = None,
    topic: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="action, person, status (these three by default), progress, posture, state or skeleton."
            " May be repeated.",
        ),
    ] = None,
    until_end: Annotated[
        bool,
        typer.Option("--until-end", help="Exit when every daemon has ended, instead of waiting for more."),
    ] = False,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="This client's secret CURVE key.")] = None,
    server_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The daemon's public CURVE key.")
    ] = None,
) -> None:
    """Print what a daemon publishes."""
    from kinact.client.subscriber import DEFAULT_TOPICS, Subscriber
    from kinact.daemon.cli.display import Display
    from kinact.daemon.signals import stop_signal

    endpoints, topics = endpoints or [], topic or DEFAULT_TOPICS
    try:
        subscriber = Subscriber(
            *endpoints, labels=label or None, topics=[*topics, "status"], key=key, server_key=server_key
        )
    except ValueError as error:
        raise KinactError(error) from error
    display = Display(json, "status" in topics, daemons=len(set(endpoints)) or 1, expected=label or ())
    with subscriber, stop_signal() as stopped:
        display.follow(subscriber, lambda: stopped() or (until_end and display.ended))
