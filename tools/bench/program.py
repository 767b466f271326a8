"""Runs dynscan."""

import hashlib
import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import h5py  # type: ignore[import-untyped]

from .agreement import Array

ROOT = Path(__file__).resolve().parents[2]
SCANS = Path(__file__).resolve().parent / "scans"
STOPPED = 75

# A config's file, or the name of one in scans/ or in the project's configs/.
ConfigFile = str | Path


def config_file(config: ConfigFile) -> Path:
    if isinstance(config, Path):
        return config
    own = SCANS / f"{config}.yaml"
    return own if own.exists() else ROOT / "configs" / f"{config}.yaml"


def call(command: Sequence[str | Path], environment: dict[str, str] | None = None, also_fine: int = 0) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (environment or {}))
    if done.returncode not in (0, also_fine):
        raise RuntimeError(f"{Path(command[0]).name} exited with {done.returncode}: {done.stderr.strip()[:800]}")
    return done.stdout


def gpu_architecture() -> str:
    capabilities = call(["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"])
    return "sm_" + capabilities.split()[0].replace(".", "")


@dataclass(frozen=True)
class Program:
    """Uses one GPU, or on the CPU one thread unless a run asks for more."""

    path: str
    backend: str
    folder: Path
    architecture: str = ""  # The GPU's, such as sm_90.

    @property
    def output(self) -> Path:
        return self.folder / "scan.h5"

    @property
    def report(self) -> Path:
        return self.folder / "report.json"

    def write_config(self, config: dict[str, Any]) -> Path:
        text = json.dumps(config, indent=1)  # JSON is also YAML.
        path = self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.yaml"
        path.write_text(text)
        return path

    def command(self, verb: str, config: ConfigFile, settings: Sequence[str]) -> list[str | Path]:
        sets = [word for setting in settings for word in ("--set", setting)]
        return [self.path, verb, config_file(config), *sets]

    def run_command(self, config: ConfigFile, settings: Sequence[str], threads: int = 1) -> list[str | Path]:
        device = ["--gpus", "0"] if self.backend == "cuda" else ["--threads", str(threads)]
        files: list[str | Path] = ["-o", self.output, "--overwrite", "--report", self.report]
        return [*self.command("run", config, settings), "--backend", self.backend, *device, *files, "--quiet"]

    def compile_ahead(self, config: ConfigFile, settings: Sequence[str]) -> None:
        """Fills the compile cache without using the GPU, so that many kernels can be compiled at once.

        On the CPU, where no device waits meanwhile, the first run compiles.
        """
        if self.backend == "cuda":
            call([*self.command("check", config, settings), "--arch", self.architecture])

    def run(
        self, config: ConfigFile, settings: Sequence[str], *options: str, threads: int = 1, cache: Path | None = None
    ) -> dict[str, Any]:
        """Returns the report, with `command_seconds` added: the time from the process's start to its end."""
        self.output.unlink(missing_ok=True)
        command = [*self.run_command(config, settings, threads), *options]
        started = time.perf_counter()
        call(command, {"DYNSCAN_CACHE": str(cache)} if cache else {}, STOPPED if "--time-limit" in options else 0)
        return {"command_seconds": time.perf_counter() - started, **json.loads(self.report.read_text())}

    def kernel_seconds(self, config: ConfigFile, settings: Sequence[str], repeats: int, *options: str) -> float:
        """The median of several runs."""
        return float(median(self.run(config, settings, *options)["kernel_seconds"] for _ in range(repeats)))

    def read(self, names: Sequence[str]) -> dict[str, Array]:
        """Those of the named datasets that the last run's output has."""
        with h5py.File(self.output) as file:
            return {name: file[name][()] for name in names if name in file}
