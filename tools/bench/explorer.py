"""The explorer: its server, asked as its page would ask for a view of 1024² pixels, and the page itself."""

import http.client
import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .browser import Browser, browser_if_installed
from .program import Program, call
from .record import Finding

VIEW, TILE = 1024, 512
VIEW_BYTES = 70e6
HENON = """
system: {type: map, state: {x: 0.25, y: 0.25}, parameters: {a: 1.4, b: 0.3}, equations: {x: 1 + y - a*x^2, y: b*x}}
scan: {a: {from: 0, to: 2, points: 1024}, b: {from: -0.5, to: 0.5, points: 1024}}
orbit: {steps: 2000}
analysis: {period: {max: 32}}
"""
# Its real numbers hardly compress. Only the size matters here, so the orbits are short.
LOZI = """
system: {type: map, state: {x: 0.1, y: 0.1}, parameters: {a: 1, b: 0}, equations: {x: 1 + y - a*abs(x), y: b*x}}
scan: {a: {from: 0, to: 2, points: POINTS}, b: {from: -0.5, to: 0.5, points: POINTS}}
orbit: {steps: 60, transient: 20}
analysis: {lyapunov: {}, statistics: [mean]}
"""


class Server:
    def __init__(self, process: "subprocess.Popen[str]"):
        assert process.stdout
        self.address = urlsplit(process.stdout.readline().strip())
        self.pid = process.pid
        if not self.address.port:
            raise RuntimeError("dynscan explore did not start")

    def ask(self, question: str, request: dict[str, Any]) -> bytes:
        connection = http.client.HTTPConnection(self.address.netloc)
        connection.request("POST", f"/api/{question}?{self.address.query}", json.dumps(request))
        response = connection.getresponse()
        if response.status != 200:
            raise RuntimeError(response.read().decode())
        return response.read()

    def view(self, question: str, layer: str, side: int, **values: float) -> float:
        """The seconds for the nine tiles that a view touches, two at a time, each with so many points a side."""

        def span(name: str, low: float, width: float, tile: int) -> dict[str, Any]:
            first, step = low + width * (tile - 0.5) * TILE / VIEW, width / VIEW * TILE / side
            return {"name": name, "first": first, "last": first + step * (side - 1), "count": side}

        common = {"layer": layer, "values": values, "bytes": VIEW_BYTES * (TILE / VIEW) ** 2}
        tiles = [common | {"x": span("a", 0, 2, i), "y": span("b", -0.5, 1, j)} for i in range(3) for j in range(3)]
        began = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(self.ask, [question] * len(tiles), tiles))
        return time.perf_counter() - began

    def bytes_read(self) -> int:
        """By system calls or from the disk, whichever is more."""
        counts = dict(line.split(": ") for line in Path(f"/proc/{self.pid}/io").read_text().splitlines())
        return max(int(counts["rchar"]), int(counts["read_bytes"]))


@contextmanager
def serving(program: Program, path: Path) -> Iterator[Server]:
    words = [program.path, "explore", str(path), "--no-browser", "--backend", program.backend]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def measure_views(program: Program, repeats: int) -> Iterator[Finding]:
    config = program.folder / "explored.yaml"
    config.write_text(HENON)
    with serving(program, config) as server:  # This fills the compile cache.
        server.view("tile", "period", 32)
        server.view("tile", "period", TILE)
    with serving(program, config) as server:
        first = server.view("tile", "period", 32)
        yield Finding("First coarse view of a new server", first, f"{1e3 * first:.0f} ms")
        starts = [0.25 + 0.001 * number for number in range(3 * repeats)]
        coarse, full = (
            statistics.median(server.view("tile", "period", side, x=each) for each in starts) for side in (32, TILE)
        )
        yield Finding("Refresh: coarse; full", full, f"{1e3 * coarse:.0f}; {1e3 * full:.0f} ms")
    with browser_if_installed(VIEW) as browser:
        if browser:
            loads = []
            for _ in range(3 * repeats):
                with serving(program, config) as server:
                    loads.append(browser.load(server.address.geturl()))
            coarse, full = map(statistics.median, zip(*loads, strict=True))
            yield Finding("In Chromium, from a new server: coarse; full", coarse, f"{coarse:.2f}; {full:.2f} s")


def measure_outputs(program: Program, scale: float) -> Iterator[Finding]:
    config, raw, packed = (program.folder / name for name in ("large.yaml", "raw.h5", "packed.h5"))
    config.write_text(LOZI.replace("POINTS", str(round(25_000 * scale**0.5))))
    call([program.path, "run", str(config), "-o", str(raw), "--backend", program.backend, "--quiet"])
    call([program.path, "pack", str(raw), "-o", str(packed)])
    with browser_if_installed(VIEW) as browser:
        for path in (raw, packed):
            yield first_view(program, path, None)
            if browser:
                yield first_view(program, path, browser)
    raw.unlink()
    packed.unlink()


def first_view(program: Program, path: Path, browser: Browser | None) -> Finding:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    began = time.perf_counter()
    with serving(program, path) as server:
        started, before = time.perf_counter() - began, server.bytes_read()
        seconds = browser.load(server.address.geturl())[1] if browser else server.view("stored", "lyapunov 1", TILE)
        text = f"{started:.2f} s to start, {seconds:.2f} s and {(server.bytes_read() - before) / 1e6:.1f} MB to show"
    title = f"{path.stem.capitalize()} output of {path.stat().st_size / 1e9:.3g} GB"
    return Finding(f"{title}, in Chromium" if browser else title, seconds, text)
