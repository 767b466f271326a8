"""Reads the structure of an output file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped]

from ..errors import ConfigError
from .contents import Array, Contents, Variable, contents_of, range_without_values
from .formula import MOST_STORED

FORMAT_VERSION = 1
# These groups hold no results.
OVERVIEW_GROUP = "overview-levels"
PRIVATE_GROUPS = ("inputs", "checkpoint", OVERVIEW_GROUP)
# HDF5 ties datasets to their dimension scales with these attributes.
SCALE_ATTRIBUTES = ("CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST")
# Where the record's JSON begins in a checkpoint slot.
RECORD_OFFSET = 32


@contextmanager
def open_file(path: Path) -> Iterator[h5py.File]:
    """Also turns HDF5's complaints about a damaged file, which come only when that part is read, into a ConfigError."""
    if not path.is_file():
        raise ConfigError(f"{path} is a folder, not an output file" if path.is_dir() else f"{path} does not exist")
    try:
        if not h5py.is_hdf5(path):
            raise ConfigError(f"{path} is not an HDF5 file; expected the output of `dynscan run`")
        with open_unlocked(path) as file:
            yield file
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error}") from error


def open_unlocked(path: Path) -> h5py.File:
    """Without a lock, a scan can be read while it runs, and on file systems that have no locks."""
    try:
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        # If this process has the file open already, HDF5 shares that handle, and insists on its settings.
        if "locking" not in str(error):
            raise
        return h5py.File(path, "r")


def read_contents(file: h5py.File) -> Contents:
    """The values in it are the file's datasets, so they can be read for as long as the file is open."""
    try:
        attributes = attributes_of(file)
        if "format_version" not in attributes:
            raise ConfigError(f"{file.filename} is not an output of dynscan: it has no format_version")
        if (version := attributes["format_version"]) > FORMAT_VERSION:
            raise ConfigError(f"{file.filename} has format {version}, and this dynscan reads up to {FORMAT_VERSION}")
        return contents_of({each.name[1:]: variable_of(each) for each in datasets_in(file)}, attributes)
    except ConfigError:
        raise
    except (KeyError, RuntimeError, TypeError, ValueError) as error:  # h5py raises all of these for broken structures.
        raise ConfigError(f"cannot read {file.filename}, which seems damaged: {error}") from error


def datasets_in(group: h5py.Group) -> Iterator[h5py.Dataset]:
    for name in group:
        item = group[name]
        if isinstance(item, h5py.Dataset):
            yield item
        elif isinstance(item, h5py.Group) and group.name == "/" and name not in PRIVATE_GROUPS:
            yield from datasets_in(item)


def attributes_of(holder: h5py.HLObject) -> dict[str, Any]:
    return {name: holder.attrs[name] for name in holder.attrs if name not in SCALE_ATTRIBUTES}


def variable_of(dataset: h5py.Dataset) -> Variable:
    name, attributes = dataset.name[1:], attributes_of(dataset)
    if dataset.is_scale:
        if "intervals" in attributes and dataset.size > MOST_STORED:
            return range_without_values(name, dataset.size, attributes)
        return Variable((name,), dataset, attributes)
    dimensions = (
        scales[0].name[1:] if len(scales) else f"{name.replace('/', '_')}_{axis}"
        for axis, scales in enumerate(dataset.dims)
    )
    return Variable(tuple(dimensions), dataset, attributes, dataset.chunks)


def complete_record(file: h5py.File) -> dict[str, Any] | None:
    """A complete scan stays so. Hence any record that says so will do, and one that cannot be read is passed over."""
    if "checkpoint" in file:
        return complete_slots(file["checkpoint/record"][...])
    return complete_among([file.attrs.get("record", "")])  # Only finished outputs are packed.


def complete_slots(slots: Array) -> dict[str, Any] | None:
    return complete_among([slot[RECORD_OFFSET:].tobytes().rstrip(b"\0") for slot in slots])


def complete_among(texts: list[str | bytes]) -> dict[str, Any] | None:
    for text in texts:
        with suppress(ValueError, KeyError, TypeError):
            record: dict[str, Any] = json.loads(text)
            if record["unfinished"] == record["shared"] == [] and not record.get("lacks_late_results"):
                return record
    return None


def audit_attributes(contents: Contents, record: dict[str, Any] | None) -> dict[str, int]:
    """Those of a refined scan. They lie in its record, since a file's attributes are written before it is computed."""
    if record is None or not any("filled" in each.text("plot").split() for each in contents.results.values()):
        return {}
    audit = record.get("staging", {}).get("audit", {})
    return {f"audit_{name}": audit.get(name, 0) for name in ("inferred", "sampled", "wrong")}
