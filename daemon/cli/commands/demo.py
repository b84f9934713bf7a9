"""`kinact demo`."""

import logging
import math
from time import monotonic
from typing import Annotated

import typer

from kinact.daemon.cli.console_options import WebDataOption, WebOption, WebPortOption
from kinact.daemon.cli.options import ModelOption
from kinact.daemon.cli.settings import SpeedOption, load_settings

log = logging.getLogger(__name__)

#: Seconds that the subscriber outlives the daemon, should it have joined too late to hear of the end.
LAST_WORDS = 3.0


def demo(
    model: ModelOption = None,
    speed: SpeedOption = None,
    depth: Annotated[
        bool, typer.Option("--depth", help="Deliver only raw depth of a room, as a Kinect on Linux does.")
    ] = False,
    bind: Annotated[
        str | None,
        typer.Option(
            metavar="ENDPOINT", help="Where to publish; the usual endpoint by default, if it is free."
        ),
    ] = None,
    web: WebOption = None,
    web_port: WebPortOption = None,
    data: WebDataOption = None,
) -> None:
    """Play a simulated performer through the daemon, and print what a subscriber receives."""
    from concurrent.futures import ThreadPoolExecutor

    from kinact.client import Subscriber
    from kinact.daemon.cli.display import Display
    from kinact.daemon.launch import launch
    from kinact.daemon.sources import open_demo
    from kinact.drivers.simulator.performer import DEMO

    settings = load_settings(
        None,
        source="demo",
        model=model,
        speed=speed,
        bind=bind or _free_endpoint(),
        wait_for=1,
        web=web,
        loop=web,
        console={"port": web_port, "data": data},
    )
    display, deadline = Display(status=False), math.inf

    def listen(endpoint: str) -> None:
        with Subscriber(endpoint, topics=["action", "status"]) as subscriber:
            display.follow(subscriber, lambda: display.ended or monotonic() > deadline)

    with ThreadPoolExecutor(1) as thread:
        try:
            with launch(settings, source=open_demo(settings, depth)) as service:
                log.info("The performer is simulated, and will do: %s.", ", ".join(DEMO))
                log.info("The daemon publishes on %s, where you can listen too.", service.publisher.endpoint)
                if web:
                    log.info("Open the console in a browser. The performance repeats until Ctrl+C.")
                    log.info("The performer also does a circle, which you can teach there.")
                listener = thread.submit(listen, _reachable(service.publisher.endpoint))
                listener.add_done_callback(lambda _: service.stop())
                service.run()
        finally:
            deadline = monotonic() + LAST_WORDS
    listener.result()
    log.info("Next: `kinact run` watches a real sensor, and `kinact listen` prints what it publishes.")


def _reachable(endpoint: str) -> str:
    """An endpoint on all interfaces, as this machine connects to it."""
    return endpoint.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")


def _free_endpoint() -> str:
    """The usual endpoint, or any other if that is taken."""
    import socket

    from kinact.client import DEFAULT_ENDPOINT

    host, port = DEFAULT_ENDPOINT.removeprefix("tcp://").split(":")
    try:
        socket.create_server((host, int(port))).close()
    except OSError:
        return f"tcp://{host}:*"
    return DEFAULT_ENDPOINT
