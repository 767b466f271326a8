"""The command line."""

import argparse
import sys
from pathlib import Path

from matplotlib.figure import Figure

from .choice import plan
from .errors import BadInput
from .figure import check_target, compose, render
from .files import replace, write_under_default_name
from .output import Output, open_file
from .panel import Options
from .view import make_views, parse_interval, parse_number

EXAMPLES = """\
examples:
  dynscan plot henon.h5
  dynscan plot henon.h5 lyapunov --at exponent=1 -o second.pdf
  dynscan plot henon.h5 period --at a=1:1.2 --borders
"""


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="dynscan plot",
        description="Draws the results of a scan, finished or not.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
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
    add("--borders", action="store_true", help="outline regions of equal period, label, bandcount or symbols")
    add("--range", metavar="LOW:HIGH", default=":", help="the ends of the colour scale, or of a curve's vertical axis")
    add("--transpose", action="store_true", help="swap the two axes of a map or a phase portrait")
    add("--size", metavar="WxH", help="width and height in inches")
    add("--dpi", metavar="N", default="200", help="dots per inch (default: 200)")
    # argparse would take the value in `--range -4:3` for an option.
    words = list(words)
    while "--range" in words[:-1]:
        place = words.index("--range")
        words[place : place + 2] = ["=".join(words[place : place + 2])]
    # Only the plain parser honours `--` in every version of Python.
    return parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)


def parse_request(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name.strip() or not value.strip():
        raise BadInput(f"--at {text}: expected NAME=VALUE")
    return name.strip(), value.strip()


def parse_size(text: str) -> tuple[float, float]:
    sides = [parse_number(side, f"--size {text}") for side in text.split("x")]
    if len(sides) != 2 or not all(1 <= side <= 100 for side in sides):
        raise BadInput(f"--size {text}: expected WxH in inches, each from 1 to 100, such as 6x4")
    return sides[0], sides[1]


def draw(arguments: argparse.Namespace) -> Figure:
    options = Options(parse_interval(arguments.range, "--range"), arguments.borders, arguments.transpose)
    requests = [parse_request(text) for text in arguments.at]
    size = parse_size(arguments.size) if arguments.size else None
    if not 30 <= (dpi := parse_number(arguments.dpi, "--dpi")) <= 2400:
        raise BadInput(f"--dpi {arguments.dpi}: expected 30 to 2400")
    with open_file(arguments.file) as file:
        output = Output(file)
        views = make_views(output, output.choose(arguments.results), requests)
        panels = plan(views, options)
        if options.borders and not any(panel.has_regions for panel in panels):
            raise BadInput("--borders needs period, attractor, attractor_count, bandcount or symbols over two axes")
        return compose(panels, size, dpi)


def main(words: list[str]) -> int:
    arguments = parse(words)
    try:
        path = arguments.output or Path(f"{arguments.file.stem}.png")
        if arguments.file.exists():
            check_target(path, arguments.file)
        write = replace if arguments.output else write_under_default_name
        write(path, render(draw(arguments), path))
    except (BadInput, OSError) as error:
        print(f"dynscan plot: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 1
    except KeyboardInterrupt:
        return 1
    print(f"wrote {path}", file=sys.stderr)
    return 0
