"""Writes a config that was given as Python objects as YAML, which the library then reads as it would a file.

The command and Python thus share one reader, with its checks and its messages. Long arrays would be slow as text,
so they go beside it, as .npy files in memory, and an output stores them like any file that a config names.
"""

import io
import json
import math
import numbers
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynscan import gridded
from dynscan.errors import ConfigError

# The keys that lead from the top of the config to a value.
Place = tuple[str, ...]
Entries = list[tuple[Any, Any]]

LONGEST_WRITTEN_ARRAY = 64
# The library's limits, which must hold here already: a list may contain itself, and a range or a broadcast array
# may stand for more values than memory holds.
DEEPEST = 32
MOST_VALUES = 1_000_000
MOST_ARRAY_VALUES = 2**27

# Text that YAML takes as it stands, also between braces. It needs no quotes, which would clutter error messages.
_PLAIN = re.compile(r"(?!(?:null|Null|NULL)$)-?[\w(][\w.+\-*/^() ]*(?<! )")
_NO_TEXT = re.compile("[\0\ud800-\udfff]")


def checked_text(text: str, what: str) -> str:
    if found := _NO_TEXT.search(text):
        raise ConfigError(f"{what} holds the character {found[0]!a}, which is not text; remove it")
    return text


class ConfigWriter:
    """Writes one config and its overrides, and collects in `files` the arrays that they name."""

    def __init__(self) -> None:
        self.files: dict[str, tuple[bytes, NDArray[np.uint8]]] = {}  # Each is a header and the values.
        self._values = 0
        self._stored: list[tuple[NDArray[Any], Place]] = []
        self._config: Mapping[str, Any] | None = None  # If it was given as a dict.

    def document(self, config: Mapping[str, Any]) -> str:
        """The first two levels get a line for each key, so that an error's message shows a short line."""
        self._config = config
        lines = []
        for key, value in config.items():
            name = _key(key, ())
            if isinstance(value, Mapping) and value:
                lines.append(f"{name}:")
                lines += ["  " + entry for entry in self._entries(value.items(), (str(key),))]
            else:
                lines.append(f"{name}: {self._value(value, (str(key),))}")
        return "\n".join(lines) + "\n"

    def overrides(self, changes: object) -> list[str]:
        """Each change as the command's --set takes it."""
        if changes is None:
            return []
        if isinstance(changes, list | tuple) and all(isinstance(change, str) for change in changes):
            return [checked_text(change, "set") for change in changes]
        if not isinstance(changes, Mapping):
            raise ConfigError(f"set must be a dict, as in {{'orbit.steps': 1000}}, not {type(changes).__name__}")
        assignments = []
        for key, value in changes.items():
            if not isinstance(key, str) or "=" in key:
                raise ConfigError(f"{key!r} cannot be a key of set; write it as in {{'orbit.steps': 1000}}")
            place = tuple(part.strip() for part in checked_text(key, "a key of set").split("."))
            assignments.append(f"{key}={self._value(value, place)}")
        return assignments

    @contextmanager
    def naming_bad_values(self) -> Iterator[None]:
        """The library refuses a long array that is not finite. Only then is it searched, to tell where."""
        try:
            yield
        except ConfigError:
            for array, place in self._stored:
                _require_finite(array, place)
            raise

    def _entries(self, entries: Iterable[tuple[Any, Any]], place: Place) -> list[str]:
        written = []
        for key, value in entries:
            # A table may stand where its file or an axis's values would, which leaves room for `carry` beside it.
            if _is_axis(place) and key in ("file", "values") and (columns := _columns(value)):
                written += self._entries(columns, place)
            else:
                written.append(f"{_key(key, place)}: {self._value(value, (*place, str(key)))}")
        return written

    def _value(self, value: Any, place: Place, nesting: int = 0) -> str:
        self._values += 1
        if self._values > MOST_VALUES or len(place) + nesting > DEEPEST:
            raise ConfigError(
                f"{_title(place[:3])} is too large; a config may hold {MOST_VALUES:,} values in {DEEPEST} levels, "
                "beside its arrays of numbers"
            )
        if (scalar := _scalar(value, place)) is not None:
            return scalar
        if place[:2] == ("system", "data") and hasattr(value, "tocoo"):
            name = self._store_sparse(value.tocoo(), place[:3])
            return name if place[3:] == ("file",) else f"{{file: {name}}}"
        if place[:2] == ("system", "data") and len(place) == 3 and nesting == 0:
            value = self._with_stored_grid(value, place)
        entries = list(value.items()) if isinstance(value, Mapping) else _columns(value) if _is_axis(place) else None
        if entries is not None:
            return "{" + ", ".join(self._entries(entries, place)) + "}"
        if nesting == 0 and _takes_array(place) and (array := _numbers(value, place)) is not None:
            if array.size > LONGEST_WRITTEN_ARRAY:
                self._stored.append((array, place))
            else:
                _require_finite(array, place)
            if place[-1] == "file" and not _is_entry(place):
                return self._store(array, place[:-1])
            if array.size > LONGEST_WRITTEN_ARRAY:
                return f"{{file: {self._store(array, place)}}}"
            # A plain list keeps its spelling, which an error's message quotes.
            plain = type(value) is list and all(type(item) in (int, float) for item in value)
            return str(value if plain else array.tolist())
        if not _is_sequence(value):
            array = _to_array(value, place)
            if array.ndim == 0:
                return self._value(array[()], place, nesting + 1)
            value = array
        return "[" + ", ".join(self._value(item, place, nesting + 1) for item in value) + "]"

    def _with_stored_grid(self, entry: Any, place: Place) -> Any:
        """Gridded data get a file for their values, which may be NaN. Any other entry stays as it is."""
        options = entry if isinstance(entry, Mapping) else {"values": entry}
        values = options.get("values")
        if values is None or isinstance(values, Mapping | str):
            return entry
        if len(options) == 1 and not self._is_called_grid(values, place[-1]):
            return entry
        if hasattr(values, "coords"):
            options = gridded.with_coordinates(options, _title(place))
        if "coordinates" not in options:
            return entry
        self._store(gridded.grid_values(values, _title(place)), place)
        return {**options, "values": {"file": _npy_name(place)}}

    def _is_called_grid(self, values: Any, name: str) -> bool:
        """A DataArray may also be a vector, a matrix or a table."""
        if hasattr(values, "coords") and values.ndim > 2:
            return True
        if not gridded.is_labelled(values):
            return False
        return not gridded.counts_nodes(values) if self._config is None else name in gridded.called_names(self._config)

    def _store(self, array: NDArray[Any], place: Place) -> str:
        name = _npy_name(place)
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
        self.files[name] = header.getvalue(), array.reshape(-1).view(np.uint8)
        return _quoted(name, place)

    def _store_sparse(self, matrix: Any, place: Place) -> str:
        """One of SciPy's sparse matrices, in the Matrix Market format."""
        if len(matrix.shape) != 2 or matrix.dtype.kind not in "biuf":
            raise ConfigError(f"{_title(place)} must be a matrix of real numbers")
        name = ".".join(place) + ".mtx"
        header = f"%%MatrixMarket matrix coordinate real general\n{matrix.shape[0]} {matrix.shape[1]} {matrix.nnz}\n"
        entries = zip(matrix.row.tolist(), matrix.col.tolist(), matrix.data.astype(float).tolist(), strict=True)
        lines = "".join(f"{row + 1} {column + 1} {value!r}\n" for row, column, value in entries)
        self.files[name] = header.encode(), np.frombuffer(lines.encode(), np.uint8)
        return _quoted(name, place)


def _title(place: Place) -> str:
    return ".".join(place) or "the config"


def _npy_name(place: Place) -> str:
    return ".".join(place) + ".npy"


def _is_axis(place: Place) -> bool:
    return len(place) == 2 and place[0] == "scan"


def _is_entry(place: Place) -> bool:
    """Whether this is an axis, a variable's start or an array of data."""
    return _is_axis(place) or (len(place) == 3 and place[:2] in (("system", "state"), ("system", "data")))


def _takes_array(place: Place) -> bool:
    """Whether the library reads an .npy file in place of a list here."""
    if len(place) == 5 and _is_entry(place[:3]) and place[3] == "coordinates":
        return True
    return _is_entry(place) or _is_axis(place[:-1]) or (_is_entry(place[:-1]) and place[-1] in ("values", "file"))


def _is_sequence(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


def _quoted(text: str, place: Place) -> str:
    if _PLAIN.fullmatch(text):
        return str.__str__(text)  # An Enum's own str() would give its name.
    return json.dumps(checked_text(text, _title(place)), ensure_ascii=False)


def _key(key: object, place: Place) -> str:
    written = None if key is None else _scalar(key, place)
    if written is None:
        raise ConfigError(f"{_title(place)} has the key {key!r}; a key must be a word")
    return written


def _scalar(value: object, place: Place) -> str | None:
    """None for what is no single value."""
    if isinstance(value, str):
        return _quoted(value, place)
    if value is None:
        return "null"
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return _quoted(os.fsdecode(value), place)
    if not isinstance(value, numbers.Real | Decimal) or isinstance(value, np.timedelta64):
        return None
    try:
        number = float(value)
    except (OverflowError, ValueError):
        number = math.inf
    if not math.isfinite(number):
        raise ConfigError(f"{_title(place)} is {number}; it must be a finite number")
    # A seed may have more digits than a float. The repr of a float is the shortest text that gives its bits back.
    return str(int(value)) if isinstance(value, numbers.Integral) else repr(number)


def _columns(value: Any) -> Entries | None:
    """The named columns of a dict, a structured array or a data frame."""
    if isinstance(value, Mapping):
        return None if "file" in value else list(value.items())
    if isinstance(value, np.ndarray):
        return [(name, value[name]) for name in value.dtype.names] if value.dtype.names else None
    return [(name, value[name]) for name in value.columns] if hasattr(value, "columns") else None


def _to_array(value: Any, place: Place) -> NDArray[Any]:
    if np.ma.is_masked(value):
        raise ConfigError(f"{_title(place)} has masked values; fill them in, or leave them out")
    if not hasattr(value, "__array__"):
        raise ConfigError(
            f"{_title(place)} cannot be of the type {type(value).__name__}; give a number, text, a list, a dict "
            "or an array"
        )
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ConfigError(f"{_title(place)} cannot be read as an array: {error}") from error
    if array.dtype.kind not in "biufUTO":
        raise ConfigError(f"{_title(place)} holds {array.dtype}; it must hold real numbers")
    return array


def _numbers(value: Any, place: Place) -> NDArray[Any] | None:
    """The array as the library reads it, or None if not all of it is numbers: a list may hold expressions."""
    if isinstance(value, range) and value[MOST_ARRAY_VALUES:]:
        raise _too_long(place)
    try:
        array = np.asarray(value) if _is_sequence(value) else _to_array(value, place)
        if array.dtype.kind == "O" and all(isinstance(item, numbers.Real) for item in array.flat):
            array = array.astype(np.float64)
    except ConfigError:
        raise
    except (ValueError, TypeError, OverflowError):
        return None  # Such as rows of unequal length. Written item by item, they get a message that names the item.
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        return None
    if array.size > MOST_ARRAY_VALUES:
        raise _too_long(place)
    # An automaton's cells stay bytes, so that its output does not store eight for each.
    if array.dtype in (np.bool_, np.uint8):
        return np.ascontiguousarray(array, np.uint8)
    return np.ascontiguousarray(array, np.float64)


def _require_finite(array: NDArray[Any], place: Place) -> None:
    if not (finite := np.isfinite(array)).all():
        index = np.unravel_index(finite.argmin(), array.shape)
        raise ConfigError(f"{_title(place)}{list(map(int, index))} is {array[index]}; it must be a finite number")


def _too_long(place: Place) -> ConfigError:
    return ConfigError(f"{_title(place)} is too long; an array may have {MOST_ARRAY_VALUES:,} values")
