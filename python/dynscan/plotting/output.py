"""Finds the results in an output file, with their dimensions and markers."""

import re
from dataclasses import dataclass
from pathlib import Path

import h5py  # type: ignore[import-untyped]

from .dimensions import Dimension, Role, attribute
from .errors import BadInput, unknown

FORMAT_VERSION = 1
MARKERS = ("status", "bundle_status")
# Drawn as part of other pictures, and on their own only when asked for by name.
AUXILIARY = {*MARKERS, "last_times", "snapshot_times", "lyapunov_error", "density_outside"}
# These stand whatever became of a single orbit.
PER_BUNDLE = {"density", "density_outside", "bandcount", "attractor_count", "entropy", "bundle_status"} | {
    f"{kind}_dimension" for kind in ("capacity", "information", "correlation")
}
ROLES = {
    "variable": Role.COMPONENT,
    "exponent": Role.COMPONENT,
    "sample": Role.TIME,
    "snapshot": Role.TIME,
    "wavenumber": Role.WAVENUMBER,
}
LEADING = ("last_states", "snapshots", "density", "attractor", "period", "bandcount", "lyapunov")


@dataclass(frozen=True)
class Result:
    name: str
    dataset: h5py.Dataset
    dimensions: tuple[Dimension, ...]

    def spans(self, other: "Result") -> bool:
        """Whether each of this result's values belongs to one value of the other."""
        return self.dimensions[: len(other.dimensions)] == other.dimensions


def open_file(path: Path) -> h5py.File:
    if not path.is_file():
        raise BadInput(f"{path} is a folder, not an output file" if path.is_dir() else f"{path} does not exist")
    try:
        if not h5py.is_hdf5(path):
            raise BadInput(f"{path} is not an HDF5 file; plot takes the output of `dynscan run`")
        # Without a lock, a scan can be looked at while it runs, and on file systems that have no locks.
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error}") from error


def scale_of(dataset: h5py.Dataset, axis: int) -> h5py.Dataset | None:
    return dataset.dims[axis][0] if len(dataset.dims[axis]) else None


class Output:
    def __init__(self, file: h5py.File):
        if "format_version" not in file.attrs:
            raise BadInput(f"{file.filename} is not an output of dynscan: it has no format_version")
        if (version := file.attrs["format_version"]) > FORMAT_VERSION:
            raise BadInput(f"{file.filename} has format {version}, and this dynscan reads up to {FORMAT_VERSION}")
        config = attribute(file, "config")
        # Only then do successive samples lie on one smooth curve.
        self.sampled_flow = bool(re.search(r"\btype: ode\b", config)) and not re.search(r"^section:", config, re.M)

        datasets = {
            name: item
            for name, item in file.items()
            if isinstance(item, h5py.Dataset) and not h5py.h5ds.is_scale(item.id)
        }
        columns = dict.fromkeys(name for item in datasets.values() for name in attribute(item, "coordinates").split())
        self._columns = [datasets.pop(name) for name in columns if name in datasets]
        markers = [datasets[name] for name in MARKERS if name in datasets]
        self._axes = [scale_of(marker, axis) for marker in markers for axis in range(marker.ndim)]
        self._dimensions: dict[str, Dimension] = {}
        self.results = {
            name: Result(name, item, tuple(self._dimension(item, axis) for axis in range(item.ndim)))
            for name, item in datasets.items()
            if item.dtype.kind in "biufS" and item.size
        }

    def choose(self, names: list[str]) -> list[Result]:
        for name in names:
            if name not in self.results:
                raise unknown("result", name, self.results)
        if not names:
            names = [name for name in LEADING if name in self.results]
            names += [name for name in self.results if name not in LEADING and name not in AUXILIARY]
        if not names:
            raise BadInput("the file holds no results")
        return [self.results[name] for name in names]

    def markers(self, result: Result) -> list[Result]:
        """The datasets that tell which of the result's values have been computed."""
        found = [self.results[name] for name in MARKERS if name in self.results and result.spans(self.results[name])]
        if result.name in PER_BUNDLE:
            return found[-1:]
        # A label is final only when its whole bundle is.
        return found if result.name == "attractor" else found[:1]

    def _dimension(self, dataset: h5py.Dataset, axis: int) -> Dimension:
        scale = scale_of(dataset, axis)
        name = scale.name[1:] if scale is not None else f"{dataset.name[1:]}_{axis}"
        if name not in self._dimensions:
            columns = [column for column in self._columns if scale is not None and scale_of(column, 0) == scale]
            self._dimensions[name] = Dimension(name, dataset.shape[axis], self._role(name, scale), scale, columns)
        return self._dimensions[name]

    def _role(self, name: str, scale: h5py.Dataset | None) -> Role:
        if scale is None:
            return Role.OTHER
        if attribute(scale, "role") == "site":
            return Role.SITE
        if scale in self._axes:
            return Role.SCAN
        if scale.dtype.kind in "OS":
            return Role.COMPONENT
        return ROLES.get(name, Role.BIN if name.endswith("_bin") else Role.OTHER)
