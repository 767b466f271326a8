"""Draws the curves that `dynscan curves` has written over the panels that show their plane."""

import csv
import io
import itertools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import offset_copy

from ..errors import ConfigError
from ..output.contents import Array
from .choice import Panel
from .labels import in_points, width_of
from .legends import SMALLEST_TYPE
from .options import Options
from .panel import INK
from .room import figure_of, room_of

# Each kind's name and line. No two differ in colour alone, so they can be told apart in grey too.
STYLES: dict[str, tuple[str, dict[str, Any]]] = {
    "fold": ("fold", {"color": INK, "linewidth": 0.6}),
    "flip": ("flip", {"color": "#c4161c", "linewidth": 0.6, "linestyle": (0, (5, 2.5))}),
    "torus": ("torus", {"color": "#1238b0", "linewidth": 0.9, "linestyle": (0, (6, 1.5, 1, 1.5))}),
    "hopf": ("Hopf", {"color": "#00612e", "linewidth": 1.4}),
    "border": ("border collision", {"color": "#6a1b9a", "linewidth": 0.8, "linestyle": (0, (1.2, 1.2))}),
}
# Regions keep this share of their colour, so that lines stand out. Over a colour scale, lines get a white seam.
STRENGTH = 0.36
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class CurveTable:
    path: Path
    columns: list[str]
    rows: list[Row]  # Each with its line in the file.
    decimal_comma: bool

    def column_of(self, axis: str) -> int | None:
        """The command adds _ to an axis that has the name of one of its own columns."""
        name = f"{axis}_" if axis in ("curve", "kind", "period") else axis
        return self.columns.index(name) if name in self.columns else None

    def number(self, row: Row, column: int) -> float:
        line, cells = row
        try:
            value = float(cells[column].replace(",", ".") if self.decimal_comma else cells[column])
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ConfigError(f"{self.path}:{line}: {self.columns[column]} is '{cells[column]}', which is no number")
        return value

    def polylines(self, plane: Sequence[int]) -> list[tuple[str, Array]]:
        """The kind and the points of each run of rows with one curve number."""
        number, kind = self.columns.index("curve"), self.columns.index("kind")
        found = []
        for (_, name), run in itertools.groupby(self.rows, lambda row: (row[1][number], row[1][kind].lower())):
            rows = list(run)
            if name not in STYLES:
                raise ConfigError(f"{self.path}:{rows[0][0]}: the kind is '{name}'; expected {', '.join(STYLES)}")
            found.append((name, np.array([[self.number(row, column) for column in plane] for row in rows])))
        return found


def read_curves(source: object) -> CurveTable:
    if not isinstance(source, str | os.PathLike):
        raise ConfigError(f"curves takes the path of a file from dynscan curves, not a {type(source).__name__}")
    path = Path(source).expanduser()
    try:
        text = path.read_text(encoding="utf-8-sig")
        # A spreadsheet that writes decimal commas parts its cells with semicolons.
        separator = max(",;\t", key=text.partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except OSError as error:
        raise ConfigError(f"cannot read the curves in {path}: {error.strerror}") from None
    except (UnicodeError, csv.Error):
        raise ConfigError(f"{path} is not CSV in UTF-8; save it as that, or write it with dynscan curves") from None
    columns = rows[0][1] if rows else []
    if not {"curve", "kind"} <= set(columns):
        raise ConfigError(f"{path} must begin with a line that names its columns, as in curve,kind,period,a,b")
    for line, cells in rows[1:]:
        if len(cells) != len(columns):
            raise ConfigError(f"{path}:{line}: the row has {len(cells)} cells, and the first line {len(columns)}")
    return CurveTable(path, columns, rows[1:], separator != ",")


def with_curves(panels: list[Panel], table: CurveTable) -> list[Panel]:
    """The same panels, of which those over the curves' two parameters draw these too."""
    parameters = [place for place, name in enumerate(table.columns) if name not in ("curve", "kind", "period")][:2]

    def fits(panel: Panel) -> bool:
        return len(panel.over) == 2 and {table.column_of(each.name) for each in panel.over} == set(parameters)

    if not any(map(fits, panels)):
        names = " and ".join(table.columns[place] for place in parameters) or "no parameters"
        raise ConfigError(f"the curves in {table.path} lie in the plane of {names}, which no panel shows")
    return [replace(each, draw=partial(draw_over, each, table)) if fits(each) else each for each in panels]


def draw_over(panel: Panel, table: CurveTable, axes: Axes, options: Options) -> None:
    panel.draw(axes, options)
    plane = panel.over[::-1] if options.transpose else panel.over
    for dimension, ticks in zip(plane, (axes.xaxis, axes.yaxis), strict=True):
        if isinstance(
            ticks.get_major_locator(), FixedLocator
        ):  # Uneven values get a cell each, whatever their distance.
            raise ConfigError(
                f"--curves needs an axis that is true to scale, but the values of {dimension.name} are uneven"
            )
    polylines = table.polylines([column for each in plane if (column := table.column_of(each.name)) is not None])
    has_scale = bool(axes.child_axes)
    if not has_scale:
        lighten(axes)
    for kind, points in polylines:
        line = Line2D(*points.T, gid=kind, **STYLES[kind][1])
        if has_scale:
            line.set_path_effects([withStroke(linewidth=line.get_linewidth() + 0.9, foreground="white")])
        line.set_in_layout(False)
        axes.add_artist(line)  # Unlike `plot`, this leaves the limits alone.
    add_kinds(axes, [kind for kind in STYLES if any(kind == each for each, _ in polylines)])


def lighten(axes: Axes) -> None:
    """Mixes white into the regions, and equally into their swatches in the legend."""

    def mixed(rgb: Any) -> Array:
        return np.asarray(np.rint(255 - STRENGTH * (255 - np.asarray(rgb, float))), np.uint8)

    axes.images[-1].set_data(mixed(axes.images[-1].get_array()))
    legend = axes.get_legend()
    for swatch in legend.get_patches() if legend else []:
        colour = to_rgba(swatch.get_facecolor())
        red, green, blue = mixed(255 * np.array(colour[:3])) / 255
        swatch.set_facecolor((red, green, blue, colour[3]))


def add_kinds(axes: Axes, kinds: list[str]) -> None:
    """A second legend, in rows above the frame, and above the panel's own if that is there too."""
    if not kinds:
        return
    names = [STYLES[kind][0] for kind in kinds]
    own = axes.get_legend()
    size = max(SMALLEST_TYPE, in_points(own.get_texts()[0].get_fontsize() if own else "small"))
    widest = max(width_of(name, size) for name in names) + 4 * size
    columns = int(np.clip(0.75 * room_of(axes)[0] // widest, 1, len(kinds)))
    legend = Legend(
        axes,
        [Line2D([], [], **STYLES[kind][1]) for kind in kinds],
        names,
        loc="lower left",
        ncols=columns,
        fontsize=size,
        frameon=False,
        borderaxespad=0.1,
        borderpad=0.1,
        labelspacing=0.25,
        columnspacing=1.2,
        handlelength=2.2,
        handletextpad=0.5,
    )
    assert axes.figure is not None
    points = 72 / axes.figure.dpi
    lift = 3 + (max(0, own.get_window_extent().y1 - axes.get_window_extent().y1) * points if own else 0)
    legend.set_bbox_to_anchor((0, 1), offset_copy(axes.transAxes, figure_of(axes), y=lift, units="points"))
    legend.set_gid("bifurcations")
    axes.add_artist(legend).set_clip_on(False)
    # The three titles of an Axes share one distance from the frame.
    axes.set_title(axes.get_title("right"), loc="right", pad=lift + legend.get_window_extent().height * points + 5)
