"""Draws figures as the command does, reads them as a user would, and writes outputs by hand."""

import os
import subprocess
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from dynscan.plotting import cli

FIXTURES = Path(__file__).parents[2] / "fixtures/format1"
Colour = tuple[int, ...]


def command(*words: str | Path, cwd: Path, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [os.environ["DYNSCAN"], *words], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )


def panels(path: Path, *words: str) -> list[Axes]:
    return cli.draw(cli.parse([str(path), "--dpi", "60", *words])).axes


def pixels(figure: Figure) -> NDArray[np.uint8]:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


class Picture:
    """A figure with a single panel."""

    def __init__(self, source: Path | Axes | Figure, *words: str):
        """Draws the output at a path with the command's options, or takes what is drawn already."""
        if isinstance(source, Path):
            (self.axes,) = panels(source, *words)
        else:
            (self.axes,) = source.axes if isinstance(source, Figure) else [source]
        self.caption = self.axes.get_title("left")
        self.labels = self.axes.get_xlabel(), self.axes.get_ylabel()
        legend = self.axes.get_legend()
        self.legend: dict[str, Any] = (
            {text.get_text(): handle for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)}
            if legend
            else {}
        )
        self._pixels: NDArray[np.uint8] | None = None

    def colour(self, x: float, y: float) -> Colour:
        """The rendered pixel at a point that is given in the axes' units."""
        if self._pixels is None:
            self._pixels = pixels(self.axes.figure)[::-1]
        column, row = self.axes.transData.transform((x, y))
        return tuple(self._pixels[int(row), int(column), :3].tolist())

    def entry(self, x: float, y: float) -> str:
        """The one legend entry that has the colour of that pixel."""
        colour = self.colour(x, y)
        (name,) = (
            name
            for name, patch in self.legend.items()
            if tuple(round(255 * part) for part in patch.get_facecolor()) == (*colour, 255)
        )
        return name

    def value(self, x: float, y: float, number: int = 0) -> float:
        """What the colour bar with that number says of that pixel."""
        bar = self.axes.child_axes[number]._colorbar
        places = np.linspace(0, 1, 1024)
        distance = np.abs(255 * bar.cmap(places)[:, :3] - self.colour(x, y)).sum(axis=1)
        assert distance.min() <= 3
        return float(bar.norm.inverse(places[distance == distance.min()].mean()))

    def dots(self) -> NDArray[np.float64]:
        return np.concatenate([line.get_xydata() for line in self.axes.lines])

    def stretches(self, mark: str) -> list[tuple[float, float]]:
        (bars,) = (each for each in self.axes.collections if each.get_gid() == mark)
        return [(path.vertices[:, 0].min(), path.vertices[:, 0].max()) for path in bars.get_paths()]


def scan(folder: Path, config: str) -> Path:
    (folder / "scan.yaml").write_text(config)
    done = command("run", "scan.yaml", "--threads", "1", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "scan.h5"


def write(
    path: Path,
    scales: dict[str, Any],
    results: dict[str, tuple[str, ArrayLike]],
    sites: tuple[str, ...] = (),
    attributes: dict[str, dict[str, Any]] | None = None,
) -> Path:
    """Each result is the names of its dimensions, and values that are broadcast over them."""
    with h5py.File(path, "w") as file:
        file.attrs["format_version"] = 1
        for name, values in scales.items():
            file[name] = values
            file[name].make_scale(name)
            if name in sites:
                file[name].attrs["role"] = "site"
        for name, (dimensions, values) in results.items():
            file[name] = np.broadcast_to(values, [len(scales[each]) for each in dimensions.split()])
            for axis, each in enumerate(dimensions.split()):
                file[name].dims[axis].attach_scale(file[each])
        for name, own in (attributes or {}).items():
            file[name].attrs.update(own)
    return path
