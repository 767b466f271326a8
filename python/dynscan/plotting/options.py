"""What the user asks of a picture, from the command line or from Python."""

import math
from dataclasses import dataclass

from matplotlib import colormaps
from matplotlib.colors import Colormap

from ..errors import ConfigError
from .errors import unknown
from .labels import check_mathtext

Limits = tuple[float | None, float | None]


@dataclass(frozen=True)
class Options:
    limits: Limits = (None, None)
    borders: bool = False
    transpose: bool = False
    portrait: bool = False
    zero: float | None = None  # Half the width of the exponents' neutral band.
    colours: Colormap | None = None
    # The user's own texts, in which $...$ is a formula. None leaves the text that the output suggests.
    xlabel: str | None = None
    ylabel: str | None = None
    clabel: str | None = None
    title: str | None = None

    def __post_init__(self) -> None:
        for name in ("xlabel", "ylabel", "clabel", "title"):
            if (text := getattr(self, name)) is not None:
                check_mathtext(text, f"--{name}")
        if self.zero is not None and not 0 <= self.zero < math.inf:
            raise ConfigError(f"--zero {self.zero:g}: expected a number that is not negative")


def colour_map(name: str | Colormap | None) -> Colormap | None:
    if name is None or isinstance(name, Colormap):
        return name
    if not isinstance(name, str) or name not in colormaps:
        names = [each for each in colormaps if not each.endswith("_r")]
        raise ConfigError(f"{unknown('colour map', str(name), names)}; _r after a name reverses it")
    return colormaps[name]
