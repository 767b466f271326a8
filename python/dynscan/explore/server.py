"""The web server: who may ask, and how much. docs/explore.md has the rules.

Each of the page's questions is a POST to /api/NAME. Their form is private, and may change between releases.
"""

import asyncio
import json
import mimetypes
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler
from xstatic.pkg import leaflet  # type: ignore[import-untyped]

from ..errors import ConfigError
from ..model import Cancelled
from .asking import mapping
from .atlas import Atlas, without_place
from .clicks import clicked
from .handover import curves, exported
from .tiles import Stop, computed_tile, extent, stored_tile

PAGE = Path(__file__).with_name("page")
# A request can only choose among these.
FILES = {each.name: each for each in PAGE.iterdir()} | {
    name: Path(leaflet.BASE_DIR) / name for name in ("leaflet.js", "leaflet.css")
}
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
LARGEST_REQUEST = 2**20
MOST_WAITING = 32
LONGEST_SECONDS = 120
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
)

Work = Callable[[Atlas, Mapping[str, Any], Stop], bytes | Mapping[str, Any]]
# Each question, and the queue in which it waits. A queue does one thing at a time, so that a click need not wait for
# tiles, nor an edit for either.
QUESTIONS: dict[str, tuple[Work, str]] = {
    "scan": (lambda atlas, _request, _stop: atlas.for_page(), "quick"),
    "check": (lambda atlas, request, _stop: atlas.check(atlas.settings(request)), "quick"),
    "tile": (computed_tile, "tiles"),
    "stored": (stored_tile, "reading"),
    "reread": (stored_tile, "rereading"),
    "extent": (extent, "tiles"),
    "orbit": (clicked, "orbits"),
    "basins": (computed_tile, "orbits"),
    "export": (exported, "handover"),
    "curves": (curves, "handover"),
}


class Server:
    def __init__(self, atlas: Atlas, port: int):
        """Call it within the event loop. Port 0 is any that is free."""
        self.atlas = atlas
        self.token = secrets.token_urlsafe(24)
        self.queues = {name: ThreadPoolExecutor(1) for _, name in QUESTIONS.values()}
        self.waiting = 0
        self.ending = threading.Event()
        routes: Any = [(r"/", Page), (r"/files/([^/]+)/([^/]+)", File), (r"/api/(\w+)", Question)]
        # The usual log would hold the token.
        application = Application(routes, default_handler_class=Guarded, log_function=lambda _: None, server=self)
        sockets = bind_sockets(port, "127.0.0.1")
        self._http = HTTPServer(application, max_body_size=LARGEST_REQUEST)
        self._http.add_sockets(sockets)
        self.port: int = sockets[0].getsockname()[1]

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self.token}"

    async def close(self) -> None:
        self.ending.set()
        self._http.stop()
        await self._http.close_all_connections()
        for queue in self.queues.values():
            await asyncio.to_thread(queue.shutdown)


class Guarded(RequestHandler):
    @property
    def server(self) -> Server:
        server: Server = self.settings["server"]
        return server

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("Cache-Control", "no-store")

    def token(self) -> str:
        """No cookie holds it, since a browser sends a host's cookies to all its ports, and so to other users."""
        return self.request.headers.get("Authorization", "").removeprefix("token ") or self.get_query_argument(
            "token", ""
        )

    def prepare(self) -> None:
        # Any port will do: a tunnel's near end has its own.
        if self.request.host_name not in LOOPBACK:
            raise HTTPError(403, reason="The host must be localhost")
        if self.request.headers.get("Origin") not in (None, f"http://{self.request.host}"):
            raise HTTPError(403, reason="Requests from other pages are refused")
        if not secrets.compare_digest(self.token().encode(), self.server.token.encode()):
            raise HTTPError(403, reason="Open the address that dynscan explore printed, with its token")
        if type(self) is Guarded:
            raise HTTPError(404)

    def write_error(self, status_code: int, **_: Any) -> None:
        self.finish({"error": self._reason})


class Page(Guarded):
    def get(self) -> None:
        # Named here, the scripts load side by side, and not each after the one that imports it.
        modules = "".join(f'<link rel="modulepreload" href="/files/TOKEN/{each.name}">' for each in PAGE.glob("*.js"))
        page = FILES["index.html"].read_text(encoding="utf-8").replace("<!-- MODULES -->", modules)
        self.finish(page.replace("TOKEN", self.server.token))


class File(Guarded):
    def token(self) -> str:
        """It is part of the path, so that a script's imports have it too."""
        return self.path_args[0]

    def get(self, _token: str, name: str) -> None:
        if name not in FILES:
            raise HTTPError(404)
        self.set_header("Content-Type", f"{mimetypes.guess_type(name)[0]}; charset=utf-8")
        self.finish(FILES[name].read_bytes())


class Question(Guarded):
    _abandoned = False

    def on_connection_close(self) -> None:
        """A page closes the connection of a tile that has left its view."""
        self._abandoned = True

    async def post(self, name: str) -> None:
        if name not in QUESTIONS:
            raise HTTPError(404)
        if self.server.waiting >= MOST_WAITING:
            raise HTTPError(429, reason="Too many requests are waiting")
        work, queue = QUESTIONS[name]
        self.server.waiting += 1
        try:
            status, answer = await asyncio.get_running_loop().run_in_executor(
                self.server.queues[queue], self._answer, work
            )
        finally:
            self.server.waiting -= 1
        if self._abandoned:
            return
        self.set_status(status)
        if isinstance(answer, bytes):
            self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Server-Timing", f"total;dur={1000 * self.request.request_time():.2f}")
        self.finish(answer if isinstance(answer, bytes) else dict(answer))

    def _answer(self, work: Work) -> tuple[int, bytes | Mapping[str, Any]]:
        deadline = time.monotonic() + LONGEST_SECONDS

        def stop() -> bool:
            return self._abandoned or self.server.ending.is_set() or time.monotonic() > deadline

        try:
            if stop():
                raise Cancelled
            return 200, work(self.server.atlas, mapping(self._request(), "a request"), stop)
        except ConfigError as error:
            return 400, {"error": without_place(error)}
        except Cancelled:
            return 503, {
                "error": f"this takes over {LONGEST_SECONDS} s; shorten the orbit, or export the view and run it"
            }
        except (OSError, RuntimeError, MemoryError) as error:
            return 500, {"error": str(error)}

    def _request(self) -> object:
        try:
            return json.loads(self.request.body or "{}")
        except (ValueError, RecursionError) as error:
            raise ConfigError(f"the request is not JSON: {error}") from error
