"""Turns `--at` into the values of one point."""

import re
import warnings
from collections.abc import Mapping

import numpy as np

from ..errors import ConfigError, ScanWarning
from ..model import Model, as_yaml, constant
from ..plotting.dimensions import Dimension, Role
from ..plotting.errors import unknown


def point_of(model: Model, at: Mapping[str, object]) -> dict[str, float]:
    """What is not named keeps its value under `system`, unless an axis has only one point."""
    known = dict.fromkeys(
        [*model.parameters, *model.variables, *(name for name in model.axes if sets_values(model, name))]
    )
    known |= dict.fromkeys(column for axis in model.axes for column in model.columns_of(axis))
    values = {}
    for name, given in at.items():
        if name not in known:
            raise unknown("parameter or variable", name, known)
        if (value := constant(str(given).replace("\N{MINUS SIGN}", "-"))) is None:
            raise ConfigError(f"--at {name}={given}: expected a finite number")
        values[name] = value
    for axis in model.axes:
        if not sets_values(model, axis):
            continue
        scale = model.described.scales[axis]
        size = scale.values.shape[0]
        if columns := model.columns_of(axis):
            if (row := values.pop(axis, 0 if size == 1 else None)) is not None:
                if row != int(row) or not 0 <= row < size:
                    raise ConfigError(f"--at {axis}={row:g}: expected a row from 0 to {size - 1}")
                values = {name: float(column[int(row)]) for name, column in columns.items()} | values
        elif axis in values:
            values[axis] = on_axis(Dimension(axis, size, Role.AXIS, scale, {}), values[axis])
        elif size == 1:
            values[axis] = float(scale.read()[0])
    for name in known.keys() - values.keys() - {*model.parameters, *model.variables}:
        if not model.columns_of(name):
            raise ConfigError(f"{name} has no value but the scan's; give one with --at {name}=VALUE")
    warn_of_differences(model)
    return values


def sets_values(model: Model, axis: str) -> bool:
    """An axis that is reduced away has no points of its own to choose."""
    return "realisations" not in model.axes[axis] and axis in model.described.scales


def on_axis(axis: Dimension, value: float) -> float:
    """A value typed as 0.3 means the scan's point 0.30000000000000004, whose chaotic orbit is another."""
    near = axis.between(value, value)
    points = axis.at(np.array(near[:64], int))
    return float(points[np.argmin(np.abs(points - value))]) if len(points) else value


def differences(model: Model) -> list[str]:
    """Why a point that is computed on its own can differ from the same point of the scan."""
    found = []
    if any(isinstance(axis, dict) and axis.get("carry") == "true" for axis in model.axes.values()):
        found.append("each orbit here begins at the system's own start, and the scan carries its state along")
    if model.system.get("wiener") or re.search(r'\b(uniform|normal) *\(|"scatter"', as_yaml(model.system)):
        found.append("random draws depend on a point's place in its scan, so they differ here")
    return found


def warn_of_differences(model: Model) -> None:
    if model.axes:
        for text in differences(model):
            warnings.warn(ScanWarning(text, "orbit_differs"), stacklevel=4)
