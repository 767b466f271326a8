"""A user's scan as something to ask other questions of: its config as a tree, and scans that are made from it."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped]
import yaml

from ._native import Scan
from .commands import nvrtc_folders
from .errors import ConfigError
from .output.contents import Contents
from .output.memory import NativeVariable, contents_of_native

# A config, in which every scalar is still its text.
Tree = dict[str, Any]
FIELDS = ("lattice", "pde", "network")
# The analyses that take part in choosing a flow's adaptive steps.
STEERING = ("lyapunov", "ftle", "sali", "megno", "first_time")


class Cancelled(Exception):
    """A run was told to stop."""


@dataclass
class Run:
    """Watches one run, and then holds what it gave."""

    stop: Callable[[], bool]
    contents: Contents = field(init=False)
    warnings: list[tuple[str, str]] = field(default_factory=list)  # Each with its name first.
    began: float = 0.0
    seconds: float = 0.0  # Without compiling.

    def begun(self, variables: list[NativeVariable], attributes: dict[str, Any]) -> None:
        self.began = time.perf_counter()
        self.contents = contents_of_native(variables, attributes)

    def progress(self, done: int, total: int) -> None:
        """Nobody waits long enough to need it."""

    def note(self, text: str) -> None:
        """Notes are about files and compiling."""

    def warning(self, name: str, text: str) -> None:
        self.warnings.append((name, text))

    def cancelled(self) -> bool:
        return self.stop()


@dataclass(frozen=True)
class Machine:
    backend: str = "auto"

    def run(self, scan: Scan, stop: Callable[[], bool] = bool, output: Path | None = None) -> Run:
        run = Run(stop)
        if not scan.run(
            backend=self.backend,
            gpus=[],
            threads=0,
            output=None if output is None else str(output),
            overwrite=False,
            nvrtc_folders=nvrtc_folders(),
            observer=run,
        ):
            raise Cancelled
        run.seconds = time.perf_counter() - run.began
        return run


class Model:
    def __init__(self, scan: Scan, output: Path | None = None, allow_source: bool = False):
        self.scan = scan
        self.output = output  # If the scan is the one that this file stores.
        self.tree = tree_of(scan.config())
        self.system: Tree = self.tree["system"]
        if self.system["type"] == "flowmap":
            raise ConfigError("a flow map has no equations to follow; draw its output with dynscan plot")
        self.axes: Tree = self.tree.get("scan") or {}
        self.variables: Tree = self.system["state"]
        self.parameters: Tree = self.system.get("parameters") or {}
        self.is_field = self.system["type"] in FIELDS
        self.has_steps = "steps" in self.tree["orbit"]
        self.is_adaptive = "rtol" in self.tree["orbit"]
        self.may_run = output is None or allow_source or "source" not in self.system
        self.described = described(scan)

    @classmethod
    def load(cls, path: Path, overrides: Sequence[str] = (), allow_source: bool = False) -> "Model":
        """From a config or an output."""
        if path.suffix != ".h5" and not (path.is_file() and h5py.is_hdf5(path)):
            return cls(Scan.plan(path=str(path), text="", overrides=overrides, files={}))
        scan = Scan.from_output(str(path))
        return cls(scan.changed(overrides) if overrides else scan, path, allow_source)

    def require_leave_to_run(self) -> None:
        if not self.may_run:
            raise ConfigError(
                f"{self.output} holds a system in C, which is code that would be run. Read it with dynscan info, "
                "and if you trust it, pass --allow-source"
            )

    def changed(self, values: Mapping[str, float], keys: Tree, texts: Sequence[str] = ()) -> Scan:
        """The scan with other values of parameters and starts, and other `keys`, of which None removes one.

        `texts` are further overrides. What is particular to the user's own axes and analyses is left out.
        """
        keys = dict.fromkeys(("scan", "refine", "reduce", "gnuplot", "output")) | keys
        changes = [f"{key}={as_yaml(value)}" for key, value in keys.items() if value or key in self.tree]
        for name, value in values.items():
            changes.append(f"system.{'state' if name in self.variables else 'parameters'}.{name}={float(value)!r}")
        return self.scan.changed([*changes, *texts])

    def steering(self) -> Tree:
        """The scan's analyses that another scan must have too, to take the same steps.

        After a chaotic transient, other steps can lead to another attractor.
        """
        own = {name: each for name, each in self.tree["analysis"].items() if name in STEERING and self.is_adaptive}
        return {name: {key: value for key, value in each.items() if key != "stop"} for name, each in own.items()}

    def columns_of(self, axis: str) -> dict[str, Any]:
        """What a table or a sample sets, with the values in each row. Empty for any other axis."""
        return {name: each.values for name, each in self.described.columns.items() if each.dimensions == (axis,)}


def tree_of(config: str) -> Tree:
    tree: Tree = yaml.load(config, yaml.BaseLoader)
    return tree


def as_yaml(value: object) -> str:
    return json.dumps(value or None, ensure_ascii=False)


def described(scan: Scan) -> Contents:
    return contents_of_native(*scan.describe())


def constant(text: object) -> float | None:
    """The value of an expression such as 8/3. None if it depends on anything."""
    if not isinstance(text, str):
        return None
    with suppress(ConfigError):
        system = {"type": "map", "state": {"x_": 0}, "equations": {"x_": "x_"}}
        config = {"system": system, "scan": {"x_": [text]}, "orbit": {"steps": 1}, "analysis": {"last_states": {}}}
        scan = Scan.plan(path=None, text=as_yaml(config), overrides=[], files={})
        return float(described(scan).scales["x_"].read()[0])
    return None
