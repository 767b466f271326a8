"""What pip installs works in a fresh venv, with the source gone. It is also the test of a build without MPI.

This builds the library again, which takes too long for every change, so only scripts/test_pip.sh runs it.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from matplotlib.image import imread

ROOT = Path(__file__).resolve().parents[2]
CONFIG = ROOT / "configs/logistic.yaml"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DYNSCAN")}


def call(*words, cwd=None, code=0, **variables):
    done = subprocess.run(words, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def copy_checkout(source):
    """A repository of its own, which also has what is not committed yet."""
    names = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, source / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "source"]):
        call("git", *words, cwd=source)


@pytest.fixture(scope="module", params=["folder", "repository", "wheel"])
def route(request):
    return request.param


@pytest.fixture(scope="module")
def programs(route, tmp_path_factory):
    """The folder of programs in a venv into which dynscan has been installed by that route."""
    folder = tmp_path_factory.mktemp(route)
    source, venv = folder / "source", folder / "a venv"
    copy_checkout(source)
    # With the build inside the source, the compiler gets the same relative paths each time, and ccache can help.
    caching = {"SKBUILD_BUILD_DIR": "build", "TMPDIR": str(folder), "CCACHE_BASEDIR": str(folder)}
    if shutil.which("ccache"):
        caching["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"
    wanted = {"folder": ".", "repository": f"git+file://{source}"}.get(route)
    if route == "wheel":
        build = str(Path(os.environ["DYNSCAN"]).parent)
        call(source / "scripts/wheel.sh", folder, DYNSCAN_BUILD=build, DYNSCAN_PYTHON=sys.executable, **caching)
        (wanted,) = folder.glob("*manylinux*.whl")
    call(sys.executable, "-m", "venv", venv)
    call(venv / "bin/pip", "install", "--no-compile", wanted, cwd=source, **caching)
    shutil.rmtree(source)
    return venv / "bin"


def test_the_package_is_typed_and_needs_no_mpi_and_a_wheel_holds_its_libraries(route, programs):
    (package,) = programs.parent.glob("lib/*/site-packages/dynscan")
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    for binary in (package / "bin/dynscan", *package.glob("_native*.so")):
        libraries = call("ldd", binary).splitlines()
        assert not [line for line in libraries if any(word in line for word in ("libmpi", "nvrtc", "not found"))]
        ours = [line for line in libraries if any(word in line for word in ("hdf5", "sleef", "yaml", "fmt"))]
        assert route != "wheel" or (ours and all("dynscan.libs" in line for line in ours))


def test_the_module_and_the_commands_scan_and_plot(programs, tmp_path):
    script = """
import sys, dynscan
scan = dynscan.run(sys.argv[1], {"scan.r": [2.5, 3.2, 3.5], "system.equations.x": "r*x*(1 - x)*exp(0*x)",
                                 "analysis.period": {}})
dynscan.plot(scan).savefig("module.png")
print(scan.period.values)
"""
    assert call(programs / "python", "-c", script, CONFIG, cwd=tmp_path) == "[1 2 4]\n"
    call(programs / "dynscan", "run", CONFIG, "--set", "scan.r.points=200", cwd=tmp_path)
    call(programs / "dynscan", "plot", "logistic.h5", "-o", "first.png", cwd=tmp_path)
    call(programs / "dynscan-plot", "logistic.h5", "-o", "second.png", cwd=tmp_path)
    assert (imread(tmp_path / "first.png") == imread(tmp_path / "second.png")).all()
    assert imread(tmp_path / "first.png").std() > 0 < imread(tmp_path / "module.png").std()
    call(programs / "dynscan", "run", "missing.yaml", cwd=tmp_path, code=2)


def test_the_command_without_mpi_stops_and_resumes_to_the_same_bits(programs, tmp_path):
    dynscan = programs / "dynscan"
    scan = ["run", CONFIG, "--set", "scan.r={from: 3.6, to: 4, points: 64}", "--set", "orbit.steps=1e8", "--quiet"]
    scan += ["--threads", "1", "--backend", "cpu", "--no-shortcuts"]
    call(os.environ["DYNSCAN"], *scan, "-o", "unbroken.h5", cwd=tmp_path)
    process = subprocess.Popen([dynscan, *scan, "-o", "scan.h5"], cwd=tmp_path, env=ENVIRONMENT)
    while process.poll() is None and not (tmp_path / "scan.h5").exists():
        time.sleep(0.002)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 75
    assert json.loads(call(dynscan, "info", "scan.h5", "--json", cwd=tmp_path))["state"] == "unfinished"
    call(dynscan, "resume", "scan.h5", cwd=tmp_path)
    ours, theirs = (call(dynscan, "export", name, "last_states", cwd=tmp_path) for name in ("scan.h5", "unbroken.h5"))
    assert ours == theirs and ours.count("\n") > 64
