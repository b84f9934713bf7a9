"""HTTP for this machine only. Pages of other sites run on this machine too, so they are told apart and refused."""

import re
import socket
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING

from kinact.drivers.errors import KinactError

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Message, Receive, Scope, Send

#: Any port, because an SSH tunnel may change it.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
_REFUSAL = "kinact answers only its own pages, and only under the names localhost and 127.0.0.1.\n"
#: Seconds that an open request may delay the exit.
CLOSE_TIMEOUT = 2


def listen(port: int, setting: str) -> socket.socket:
    """A listening socket on loopback. Port 0 is any free one. `setting` is where the user chooses another."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise KinactError(f"Port {port} cannot be opened: {cause}. Choose another with {setting}.") from error


def address_of(listener: socket.socket) -> str:
    return "http://{}:{}/".format(*listener.getsockname())


class Server:
    """Serves an application on a thread of its own, until it is closed. It takes over the socket."""

    def __init__(self, app: ASGIApp, listener: socket.socket, websockets: bool = False) -> None:
        import uvicorn

        config = uvicorn.Config(
            _Guard(app),
            ws="auto" if websockets else "none",
            ws_max_size=1024,
            ws_per_message_deflate=False,
            lifespan="off",
            proxy_headers=False,
            log_config=None,
            log_level="error",
        )
        config.load()
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="http", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join(CLOSE_TIMEOUT)


class _Guard:
    """Refuses foreign requests, and gives the answers to all others the strictest policy."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from starlette.datastructures import Headers, MutableHeaders
        from starlette.responses import PlainTextResponse

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if _is_own(Headers(scope=scope), scope["path"]):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send_with_policy)


def _is_own(headers: Mapping[str, str], path: str) -> bool:
    """Whether a request comes from our own page, from a link to it, or from a program that is no browser."""
    host = headers.get("host", "")
    # A site whose name has been pointed at 127.0.0.1 still has to give that name.
    if not _OWN_HOST.fullmatch(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    link = path == "/" and headers.get("sec-fetch-dest") == "document"
    return link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
