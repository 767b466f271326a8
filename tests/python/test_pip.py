"""What pip installs works in a fresh venv, with the source gone. It is also the test of a build without MPI.

One build serves all: pip makes the same wheel from a folder as from a repository, and scripts/wheel.sh only adds
the libraries to it.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from matplotlib.image import imread

ROOT = Path(__file__).resolve().parents[2]
CONFIG = ROOT / "configs/logistic.yaml"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DYNSCAN")}

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("DYNSCAN_NO_INSTALL")) or not (Path(sys.prefix) / "bin/auditwheel").exists(),
    reason="needs auditwheel, and packages from an index",
)


def call(*words, cwd=None, code=0, **variables):
    done = subprocess.run(words, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    parts = ["CMakeLists.txt", "README.md", "pyproject.toml", "cmake", "include", "kernels", "python", "slurm", "src"]
    source.mkdir()
    call("cp", "-r", *parts, source, cwd=ROOT)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "source"]):
        call("git", *words, cwd=source)
    # Unoptimised, it compiles in half the time, and its kernels are as fast.
    call(
        ROOT / "scripts/wheel.sh",
        folder,
        f"git+file://{source}",
        DYNSCAN_BUILD=str(Path(os.environ["DYNSCAN"]).parent),
        DYNSCAN_PYTHON=sys.executable,
        CMAKE_ARGS="-DCMAKE_CXX_FLAGS_RELEASE=-O0",
    )
    shutil.rmtree(source)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    venv = tmp_path_factory.mktemp("a venv")
    call(sys.executable, "-m", "venv", "--without-pip", venv)
    pins = ROOT / "scripts/requirements.txt"
    call(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-compile", "-c", pins, wheel)
    return venv / "bin"


def test_the_wheel_is_typed_and_holds_its_libraries_but_no_mpi(wheel, programs):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"dynscan/py.typed", "dynscan/_native.pyi"} <= set(names)
    assert "manylinux" in wheel.name
    (package,) = programs.parent.glob("lib/*/site-packages/dynscan")
    for binary in (package / "bin/dynscan", *package.glob("_native*.so")):
        libraries = call("ldd", binary).splitlines()
        assert not [line for line in libraries if any(word in line for word in ("libmpi", "nvrtc", "not found"))]
        ours = [line for line in libraries if any(word in line for word in ("hdf5", "sleef", "yaml", "fmt"))]
        assert ours and all("dynscan.libs" in line for line in ours)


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
    assert not json.loads(call(dynscan, "info", "scan.h5", "--json", cwd=tmp_path))["complete"]
    call(dynscan, "resume", "scan.h5", cwd=tmp_path)
    ours, theirs = (call(dynscan, "export", name, "last_states", cwd=tmp_path) for name in ("scan.h5", "unbroken.h5"))
    assert ours == theirs and ours.count("\n") > 64
