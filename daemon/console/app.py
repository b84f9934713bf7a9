"""The console's pages, its live feed and its calls."""

import asyncio
import inspect
import json
import mimetypes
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
from kinact.daemon.console.feed import Feed, describe
from kinact.daemon.console.labelling import Labeller
from kinact.daemon.console.library import Library
from kinact.daemon.console.link import News, Remote, Scene
from kinact.daemon.console.studio import Studio
from kinact.daemon.console.trainer import Trainer
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.labels import check_label

STATIC = Path(__file__).with_name("static")
#: The least seconds between two updates of one browser, without and with a depth image.
INTERVAL, DEPTH_INTERVAL = 0.02, 0.05
#: The most bytes in a call, which is room for tens of thousands of labelled actions.
MAX_BODY = 4_000_000


class Console:
    """All that the console's process holds."""

    def __init__(self, config: Config, daemon: Remote) -> None:
        self._config, self._daemon = config, daemon
        self._feed = Feed()
        self._library = Library(config)
        self._studio = Studio(config, self._feed, self._library)
        self._trainer = Trainer(self._library, daemon)
        self._labeller = Labeller(self._library)
        self._browsers = 0
        self._counting = asyncio.Lock()

    def hear(self, news: News) -> None:
        self._feed.hear(news)
        if isinstance(news, Scene):
            self._studio.see(news.snapshot.frame)

    def close(self) -> None:
        self._trainer.stop()

    def app(self) -> Starlette:
        calls: dict[str, Callable[..., Any]] = {
            "replay/pause": self._pause,
            "replay/seek": self._seek,
            "model/restore": self._restore_model,
            "label/check": check_label,
            "takes/record": self._studio.record,
            "takes/stop": self._studio.stop,
            "takes/mistake": self._studio.keep_mistake,
            "takes/list": self._studio.drafts,
            "takes/poses": self._studio.draft_poses,
            "takes/save": self._studio.save,
            "takes/discard": self._studio.discard,
            "library/list": self._library.contents,
            "library/remove": self._library.remove,
            "training/start": self._trainer.start,
            "training/stop": self._trainer.stop,
            "recording/open": self._labeller.open,
            "recording/poses": self._labeller.poses,
            "recording/depth": self._labeller.depth,
            "recording/save": self._labeller.save,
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

    def _restore_model(self) -> None:
        self._daemon.ask("use_model", self._config.model)

    async def _live(self, socket: WebSocket) -> None:
        """Send one update each time the browser asks, so that a slow one skips frames and queues nothing."""
        await socket.accept()
        await self._count_browser(+1)
        try:
            shown: dict[str, Any] = {}
            told = 0
            while (await socket.receive())["type"] == "websocket.receive":
                update, shown = await self._changes(shown)
                events = self._feed.events_after(told)
                told = events[-1][0] if events else told
                await socket.send_bytes(msgspec.json.encode(update | {"events": [e for _, e in events]}))
                await asyncio.sleep(DEPTH_INTERVAL if (update.get("scene") or {}).get("depth") else INTERVAL)
        except WebSocketDisconnect:
            pass
        finally:
            await self._count_browser(-1)

    async def _changes(self, shown: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Wait until something differs from `shown`. Returns what does, and the new `shown`."""
        feed, studio = self._feed, self._studio
        for _ in range(round(1 / INTERVAL)):
            now = {
                "status": feed.status,
                "facts": feed.facts,
                "scene": feed.scene,
                "capture": studio.capture,
                "revision": studio.revision,
                "training": self._trainer.training,
            }
            if changed := {key: now[key] for key in now if key not in shown or now[key] is not shown[key]}:
                break
            await asyncio.sleep(INTERVAL / 2)
        update: dict[str, Any] = changed
        if update.get("scene") is not None:
            update["scene"] = describe(update["scene"])
        return update, now

    async def _count_browser(self, change: int) -> None:
        async with self._counting:
            self._browsers += change
            with suppress(KinactError):
                await run_in_threadpool(self._daemon.ask, "watch", self._browsers > 0)
            if not self._browsers:
                self._studio.stop()
                self._feed.forget_frames()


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
