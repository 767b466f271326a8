"""The commands that pip installs, `dynscan` and `dynscan-plot`, and the way into those that are written in Python."""

import importlib
import os
import signal
import sys
from importlib.resources import files

IN_PYTHON = {"plot": "dynscan.plotting.cli", "orbit": "dynscan.orbits.cli", "explore": "dynscan.explore.cli"}


def plot() -> int:
    return start("plot", sys.argv[1:])


def dynscan() -> int:
    """Hands the process over to the compiled program, unless the command is written in Python."""
    if len(sys.argv) > 1 and sys.argv[1] in IN_PYTHON:
        return start(sys.argv[1], sys.argv[2:])
    # Python ignores this signal, and a program would inherit that: `dynscan export ... | head` must end quietly.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    folders = [os.environ.get("DYNSCAN_NVRTC_PATH", ""), *nvrtc_folders()]
    os.environ["DYNSCAN_NVRTC_PATH"] = ":".join(filter(None, folders))
    os.execv(str(files("dynscan") / "bin" / "dynscan"), ["dynscan", *sys.argv[1:]])


def nvrtc_folders() -> list[str]:
    """NVIDIA's wheel of NVRTC may lie in any folder from which Python imports."""
    return [folder for folder in sys.path if isinstance(folder, str) and folder]


def start(command: str, words: list[str]) -> int:
    code: int = importlib.import_module(IN_PYTHON[command]).main(words)
    return code


def program() -> str:
    """The compiled program: the one that started this process, or else the package's own."""
    return os.environ.get("DYNSCAN_PROGRAM") or str(files("dynscan") / "bin" / "dynscan")
