"""The command line."""

import argparse
import sys
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from ..arguments import failure, parser_for
from ..errors import ConfigError
from .files import check_target, render, replace, write_under_default_name
from .function import plot

# argparse would take the value in `--range -4:3` or `--xlabel -a` for an option.
ANY_VALUE = ("--range", "--zero", "--xlabel", "--ylabel", "--clabel", "--title")
EXAMPLES = """\
examples:
  dynscan plot henon.h5
  dynscan plot henon.h5 lyapunov --at exponent=1 -o second.pdf
  dynscan plot henon.h5 period --at a=1:1.2 --borders
  dynscan plot henon.h5 period --size 3.4x2.8 --xlabel '$\\alpha$' -o figure.pdf
  dynscan plot henon.h5 period --curves curves.csv
  dynscan plot section.h5 --portrait --at variable=y,py
  dynscan plot sample.h5 lyapunov --columns a,c
"""


def parse(words: list[str]) -> argparse.Namespace:
    parser = parser_for("plot", "Draws the results of a scan, finished or not.", EXAMPLES)
    add = parser.add_argument
    add("file", metavar="OUT.h5", type=Path, help="an output of `dynscan run`")
    add("results", metavar="RESULT", nargs="*", default=[], help="the results to draw, a panel each (default: all)")
    add("-o", "--output", metavar="PIC", type=Path, help="a .png, .pdf or .svg file (default: OUT.png, here)")
    add(
        "--at",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="slice a dimension at the nearest point (b=0.3, exponent=1, variable=x), "
        "or keep a part of it (a=1:1.2, variable=x,z)",
    )
    add("--columns", metavar="A,B", help="draw the rows of a table or a sample against one or two of its columns")
    add("--borders", action="store_true", help="outline regions of equal period, label, bandcount or symbols")
    add("--curves", metavar="CSV", type=Path, help="draw the bifurcation curves that `dynscan curves` has written")
    add("--range", metavar="LOW:HIGH", default=":", help="the ends of the colour scale, or of a curve's vertical axis")
    add("--transpose", action="store_true", help="swap the two axes of a map or a phase portrait")
    add("--portrait", action="store_true", help="draw the orbits of all points in one phase portrait")
    add("--zero", metavar="WIDTH", help="exponents this close to 0 are neutral (default: by the orbits' length)")
    add("--xlabel", metavar="TEXT", help="label the horizontal axis; in all texts, $...$ is a LaTeX formula")
    add("--ylabel", metavar="TEXT", help="label the vertical axis")
    add("--clabel", metavar="TEXT", help="label the colour bar or the legend")
    add("--title", metavar="TEXT", help="replace the line above a single panel, or head several")
    add("--cmap", metavar="NAME", help="a colour map of matplotlib, such as cividis, RdBu_r or tab20")
    add("--size", metavar="WxH", help="width and height in inches")
    add("--dpi", metavar="N", default="200", help="dots per inch (default: 200)")
    rest, words = iter(words), []
    for word in rest:
        value = next(rest, None) if word in ANY_VALUE and "--" not in words else None
        words.append(word if value is None else f"{word}={value}")
    # Only the plain parser honours `--` in every version of Python.
    return parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)


def parse_requests(texts: list[str]) -> dict[str, str]:
    requests: dict[str, str] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise ConfigError(f"--at {text}: expected NAME=VALUE")
        if name in requests:
            raise ConfigError(f"--at names '{name}' twice")
        requests[name] = value
    return requests


def draw(arguments: argparse.Namespace) -> Figure:
    """The options are `plot`'s keywords, which it takes as they were typed."""
    keywords = {name: value for name, value in vars(arguments).items() if name not in ("file", "output")}
    keywords["at"] = parse_requests(arguments.at)
    return plot(arguments.file, **keywords)


def main(words: list[str]) -> int:
    arguments = parse(words)
    try:
        path = arguments.output or Path(f"{arguments.file.stem}.png")
        if arguments.file.exists():
            check_target(path, arguments.file)
        if arguments.curves and arguments.curves.exists():
            check_target(path, arguments.curves)
        write = replace if arguments.output else write_under_default_name
        # A cluster's node seldom has the LaTeX that a matplotlibrc may ask for.
        with rc_context({"text.usetex": False}):
            write(path, render(draw(arguments), path))
    except (ConfigError, OSError) as error:
        return failure("plot", error)
    except KeyboardInterrupt:
        return 1
    print(f"wrote {path}", file=sys.stderr)
    return 0
