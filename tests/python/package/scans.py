"""Configs that the tests share. Few shapes mean few kernels to compile."""

import contextlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]


def echo(**scan):
    """After one step the state holds the parameters, as the kernel saw them."""
    return {
        "system": {
            "type": "map",
            "state": {"x": 0, "y": 0},
            "parameters": {"a": 1, "b": 2},
            "equations": {"x": "a", "y": "b"},
        },
        "scan": scan or {"a": [1, 2]},
        "orbit": {"steps": 1, "bound": 1e308},
        "analysis": {"last_states": {}},
    }


def logistic(r=(2.5, 3.2, 3.5), steps=2000):
    return {
        "system": {"type": "map", "state": {"x": 0.3}, "parameters": {"r": 3}, "equations": {"x": "r*x*(1 - x)"}},
        "scan": {"r": r},
        "orbit": {"steps": steps, "transient": 1000},
        "analysis": {"period": {"max": 16}, "lyapunov": {}},
    }


def endless():
    return logistic([3.9, 3.99], steps=1e15)


def compile_endless():
    """Fills the cache with both kernels of a long run, so that an alarm does not race the compiler."""

    def stop(*_):
        raise InterruptedError

    import dynscan  # Not at the top: some scripts prepare their process before they import it.

    with contextlib.suppress(InterruptedError):
        dynscan.run(endless(), progress=stop)


def command(*words, cwd=None):
    return subprocess.run([os.environ["DYNSCAN"], *words], cwd=cwd, capture_output=True, text=True, check=False)


def start_python(script, *words, environment=None, **options):
    """A new interpreter, in which the script can use these configs."""
    variables = os.environ | (environment or {})
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), variables.get("PYTHONPATH")]))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    source = "from scans import *\n" + textwrap.dedent(script)
    return subprocess.Popen([sys.executable, "-u", "-c", source, *words], env=variables, **options)


def finish(process):
    """Its standard output, if it ends well and with no other word."""
    try:
        output, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert (process.returncode, errors or "") == (0, "")
    return output
