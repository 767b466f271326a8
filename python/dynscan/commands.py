"""The commands that pip installs: `dynscan` and `dynscan-plot`."""

import os
import signal
import sys
from importlib.resources import files


def plot() -> int:
    return _plot(sys.argv[1:])


def dynscan() -> int:
    """Hands the process over to the compiled program, which lies in the package."""
    if sys.argv[1:2] == ["plot"]:
        return _plot(sys.argv[2:])
    # Python ignores this signal, and a program would inherit that: `dynscan export ... | head` must end quietly.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # NVIDIA's wheel of NVRTC may lie in any folder from which Python imports.
    folders = [os.environ.get("DYNSCAN_NVRTC_PATH", ""), *sys.path]
    os.environ["DYNSCAN_NVRTC_PATH"] = ":".join(filter(None, folders))
    os.execv(str(files("dynscan") / "bin" / "dynscan"), ["dynscan", *sys.argv[1:]])


def _plot(words: list[str]) -> int:
    from dynscan.plotting.cli import main

    return main(words)
