"""Arranges the panels, and renders the picture."""

import io
import math
from pathlib import Path

import h5py  # type: ignore[import-untyped]
import matplotlib
from matplotlib.figure import Figure

from .choice import Panel
from .errors import BadInput

# Without dates, the same file gives the same picture, byte for byte.
FORMATS: dict[str, dict[str, str | None]] = {
    ".png": {"Software": "dynscan"},
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
}
MOST_PANELS = 36
MOST_PIXELS = 10**8


def style() -> None:
    """Sets only what the pictures depend on, which leaves fonts and the like to the user's matplotlibrc."""
    matplotlib.rcParams.update(
        {
            "text.usetex": False,
            "axes.formatter.useoffset": False,
            "axes.formatter.limits": (-4, 6),
            "agg.path.chunksize": 10_000,
            "image.composite_image": False,
            # Text stays text, in the kind of font that journals accept.
            "pdf.fonttype": 42,
            "svg.fonttype": "none",
            "svg.hashsalt": "dynscan",
        }
    )


def compose(panels: list[Panel], size: tuple[float, float] | None, dpi: float) -> Figure:
    count = len(panels)
    if count > MOST_PANELS:
        raise BadInput(f"the picture would have {count} panels, and {MOST_PANELS} is the most; name fewer")
    flat = all(len(panel.over) == 1 for panel in panels)
    if size is not None:
        # As many columns as bring the panels closest to their usual shape.
        excess = size[0] / size[1] / (3 if flat else 1.8)
        columns = min(range(1, count + 1), key=lambda n: abs(math.log(excess * math.ceil(count / n) / n)))
    else:
        columns = 1 if count == 1 or (flat and count <= 4) else 2 if count <= 6 else 3
    rows = math.ceil(count / columns)
    # In a stack of curves, the first panel is the main one.
    heights = [1.0] * rows if not flat or columns > 1 else [1.9] + [1.0] * (rows - 1)
    size = size or (7.2 if columns == 1 else 6.2 * columns, sum(heights) * (2.1 if flat and columns == 1 else 4.4))
    if size[0] * size[1] * dpi**2 > MOST_PIXELS:
        raise BadInput(f"{size[0]:g} x {size[1]:g} inches at {dpi:g} dpi are over {MOST_PIXELS:,} pixels; lower --dpi")
    style()
    figure = Figure(figsize=size, dpi=dpi, layout="constrained")
    grid = figure.add_gridspec(rows, columns, height_ratios=heights, wspace=0.05)
    frames = [figure.add_subplot(grid[divmod(number, columns)]) for number in range(count)]
    for panel, axes in zip(panels, frames, strict=True):
        panel.draw(axes)
    figure.align_ylabels(frames)
    return figure


def check_target(path: Path, source: Path) -> None:
    if path.exists() and path.samefile(source):
        raise BadInput(f"the picture {path} would overwrite the input")
    if path.is_dir():
        raise BadInput(f"{path} is a folder; -o takes the picture's own name")
    if path.suffix.lower() not in FORMATS:
        raise BadInput(f"cannot tell the format of {path}; its name must end in {', '.join(FORMATS)}")
    if path.is_file() and h5py.is_hdf5(path):
        raise BadInput(f"the picture would overwrite {path}, which is an HDF5 file")
    if not path.parent.is_dir():
        raise BadInput(f"the folder {path.parent} does not exist")


def render(figure: Figure, path: Path) -> bytes:
    """The content of a file of that name."""
    picture = io.BytesIO()
    suffix = path.suffix.lower()
    figure.savefig(picture, format=suffix[1:], dpi=figure.dpi, metadata=FORMATS[suffix])
    return picture.getvalue()
