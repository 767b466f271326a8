"""The command line."""

import argparse
import asyncio
import html
import os
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path

from ..arguments import add_scan_options, failure, parser_for
from ..errors import ConfigError
from ..model import Machine, Model
from .atlas import Atlas
from .server import Server

EXAMPLES = """\
examples:
  dynscan explore henon.yaml
  dynscan explore henon.h5 --port 8642 --no-browser
"""


def parse(words: list[str]) -> argparse.Namespace:
    parser = parser_for("explore", "Shows a scan in the browser, like a map.", EXAMPLES)
    add_scan_options(parser)
    parser.add_argument("--port", metavar="N", type=int, default=0, help="default: any that is free")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    given = parser.parse_args(words)
    if not 0 <= given.port < 2**16:
        parser.error("--port must be from 0 to 65535")
    return given


def open_browser(address: str, folder: str) -> None:
    """By way of a private file, since other users can read a command line."""
    page = Path(folder) / "open.html"
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


async def serve(atlas: Atlas, port: int, with_browser: bool) -> None:
    try:
        server = Server(atlas, port)
    except OSError as error:
        raise ConfigError(f"cannot listen on port {port}: {error.strerror}; choose another with --port") from error
    ended = asyncio.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(each, ended.set)
    print(server.address, flush=True)
    tunnel = f"ssh -L {server.port}:127.0.0.1:{server.port} {socket.gethostname()}"
    print(f"Ctrl-C ends it. To reach it from another machine, run there: {tunnel}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="dynscan-") as folder:
        # Without a display, Python would start a browser in this terminal.
        if with_browser and any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")):
            open_browser(server.address, folder)
        await ended.wait()
    await server.close()


def main(words: list[str]) -> int:
    given = parse(words)
    try:
        model = Model.load(given.file, allow_source=given.allow_source, overrides=given.set)
        if model.output and given.set:
            raise ConfigError("--set is for a config; an output is shown as it was computed")
        asyncio.run(serve(Atlas(model, Machine(given.backend), str(given.file)), given.port, not given.no_browser))
    except (ConfigError, OSError, RuntimeError, MemoryError) as error:
        return failure("explore", error)
    except KeyboardInterrupt:
        return 1
    return 0
