"""The console's pages, its live feed and its calls."""

import asyncio
import inspect
import json
import mimetypes
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from kinact.daemon.config import Config
from kinact.daemon.console.catalogue import Catalogue
from kinact.daemon.console.curator import Curator
from kinact.daemon.console.drafts import Drafts
from kinact.daemon.console.feed import Feed
from kinact.daemon.console.labelling import Labeller
from kinact.daemon.console.library import Library
from kinact.daemon.console.link import News, Remote, Scene
from kinact.daemon.console.playback import Playback
from kinact.daemon.console.studio import Studio
from kinact.daemon.console.trainer import Trainer
from kinact.drivers.errors import KinactError

STATIC = Path(__file__).with_name("static")
#: The least seconds between two updates of one browser, without and with a depth image.
INTERVAL, DEPTH_INTERVAL = 0.02, 0.05
#: The most bytes in a call, which is room for tens of thousands of labelled actions.
MAX_BODY = 4_000_000


class Console:
    """All that the console's process holds."""

    def __init__(self, config: Config, daemon: Remote) -> None:
        self._daemon = daemon
        self._feed = Feed()
        self._library = Library(config)
        self._drafts = Drafts(self._library)
        self._studio = Studio(config, daemon, self._library, self._drafts)
        self._catalogue = Catalogue(config, daemon, self._library)
        self._trainer = Trainer(self._library, self._catalogue)
        self._browsers = 0
        self._browsers_changed = threading.Event()
        threading.Thread(target=self._tell_of_browsers, daemon=True).start()

    def hear(self, news: News) -> None:
        self._feed.hear(news)
        if isinstance(news, Scene):
            self._studio.see(news.snapshot.frame)

    def close(self) -> None:
        self._trainer.stop()

    def app(self) -> Starlette:
        drafts, catalogue, curator = self._drafts, self._catalogue, Curator(self._library, self._drafts)
        labeller, playback = Labeller(self._library), Playback(self._library)
        calls: dict[str, Callable[..., Any]] = {
            "replay/pause": self._pause,
            "replay/seek": self._seek,
            "model/list": catalogue.describe,
            "model/use": catalogue.use,
            "model/keep": catalogue.keep,
            "takes/record": self._studio.record,
            "takes/stop": self._studio.stop,
            "takes/mistake": self._studio.keep_mistake,
            "takes/list": drafts.describe,
            "takes/poses": drafts.poses,
            "takes/trim": drafts.trim,
            "takes/relabel": drafts.relabel,
            "takes/save": drafts.save,
            "takes/discard": drafts.discard,
            "takes/restore": drafts.restore,
            "library/list": self._library.contents,
            "library/rename": curator.rename,
            "library/move": curator.move,
            "library/remove": curator.remove,
            "library/restore": curator.restore,
            "library/undo": curator.undo,
            "training/start": self._trainer.start,
            "training/stop": self._trainer.stop,
            "recording/open": labeller.open,
            "recording/scale": labeller.scale,
            "recording/check": labeller.check,
            "recording/save": labeller.save,
            "recording/poses": playback.poses,
            "recording/depth": playback.depth,
        }
        mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it plain text.
        return Starlette(
            routes=[
                *(_route(name, function) for name, function in calls.items()),
                WebSocketRoute("/live", self._live),
                Mount("/", StaticFiles(directory=STATIC, html=True)),
            ]
        )

    def _pause(self, paused: bool) -> None:
        self._daemon.ask("pause", paused)

    def _seek(self, seconds: float) -> None:
        self._daemon.ask("seek", seconds)

    async def _live(self, socket: WebSocket) -> None:
        """Send one update each time the browser asks, so that a slow one skips frames and queues nothing."""
        await socket.accept()
        self._count_browser(+1)
        try:
            shown: dict[str, Any] = {}
            told = 0
            while (await socket.receive())["type"] == "websocket.receive":
                update, shown = await self._changes(shown)
                events = self._feed.events_after(told)
                told = events[-1]["number"] if events else told
                await socket.send_bytes(
                    msgspec.json.encode(update | {"events": events, "silent": self._feed.silent})
                )
                await asyncio.sleep(DEPTH_INTERVAL if (update.get("scene") or {}).get("depth") else INTERVAL)
        except WebSocketDisconnect:
            pass
        finally:
            self._count_browser(-1)

    async def _changes(self, shown: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Wait until something differs from `shown`. Returns what does, and the new `shown`."""
        feed, studio = self._feed, self._studio
        for _ in range(round(1 / INTERVAL)):
            now = {
                "status": feed.status,
                "facts": feed.facts,
                "scene": feed.scene,
                "capture": studio.capture,
                "revision": self._library.revision,
                "training": self._trainer.training,
            }
            changed = {key: now[key] for key in now if key not in shown or now[key] is not shown[key]}
            if changed:
                break
            await asyncio.sleep(INTERVAL / 2)
        update: dict[str, Any] = changed
        if update.get("scene") is not None:
            update["scene"] = update["scene"].describe()
        return update, now

    def _count_browser(self, change: int) -> None:
        self._browsers += change
        self._browsers_changed.set()
        if not self._browsers:
            self._studio.stop()
            self._feed.forget_scene()

    def _tell_of_browsers(self) -> None:
        """On a thread of its own, so that a daemon that hangs keeps no page from saying so."""
        while self._browsers_changed.wait():
            self._browsers_changed.clear()
            with suppress(KinactError):
                self._daemon.ask("watch", self._browsers > 0)


def _route(name: str, function: Callable[..., Any]) -> Route:
    """`POST /api/name` calls the function on a thread, with a JSON object checked against its signature."""
    fields = [
        (p.name, p.annotation) if p.default is p.empty else (p.name, p.annotation, p.default)
        for p in inspect.signature(function).parameters.values()
    ]
    decode = msgspec.json.Decoder(msgspec.defstruct("Call", fields, forbid_unknown_fields=True)).decode

    async def call(request: Request) -> Response:
        try:
            if int(request.headers.get("content-length", MAX_BODY + 1)) > MAX_BODY:
                raise KinactError(f"A call must state its length, which may be {MAX_BODY:,} bytes at most.")
            arguments = msgspec.structs.asdict(decode(await request.body()))
            body, status = msgspec.json.encode(await run_in_threadpool(function, **arguments)), 200
        except (KinactError, OSError, msgspec.DecodeError, UnicodeError, ClientDisconnect) as error:
            body, status = json.dumps({"error": str(error)}).encode(), 400
        return Response(body, status, media_type="application/json")

    return Route(f"/api/{name}", call, methods=["POST"])
