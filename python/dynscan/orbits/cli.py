"""The command line."""

import signal
import sys
import warnings
from pathlib import Path

from matplotlib import rc_context

from ..arguments import add_scan_options, failure, parser_for
from ..errors import ConfigError
from ..plotting.cli import parse_requests
from .files import csv_lines
from .function import find

EXAMPLES = """\
examples:
  dynscan orbit henon.yaml --at a=1.4 --at b=0.3 -o orbit.png
  dynscan orbit logistic.h5 --at r=3.83 --cobweb -o web.png
  dynscan orbit henon.h5 --at a=1.2 --set orbit.transient=0 -o orbit.csv
"""


def main(words: list[str]) -> int:
    parser = parser_for("orbit", "Computes the orbit of one point of a scan.", EXAMPLES)
    add_scan_options(parser)
    add = parser.add_argument
    add("--at", metavar="NAME=VALUE", action="append", default=[], help="a parameter, a start, or a table's row")
    add("-o", "--output", metavar="FILE", type=Path, help="a .csv, .png, .pdf or .svg file (default: CSV, printed)")
    add("--cobweb", action="store_true", help="draw the return map as a cobweb")
    add("--count", metavar="N", type=int, help="the last states to keep (default: 20000), or a field's frames (100)")
    given = parser.parse_args(words)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        with rc_context({"text.usetex": False}), warnings.catch_warnings(record=True) as caught:
            at = parse_requests(given.at)
            orbit, line = find(
                given.file, at, given.set, given.count, given.output, given.cobweb, given.backend, given.allow_source
            )
        for text in filter(None, [*(f"warning: {each.message}" for each in caught), line]):
            print(text, file=sys.stderr)
        if given.output:
            print(f"wrote {given.output}", file=sys.stderr)
        else:
            sys.stdout.writelines(csv_lines(orbit))
    except (ConfigError, OSError, RuntimeError, MemoryError) as error:
        return failure("orbit", error)
    except KeyboardInterrupt:
        return 1
    return 0
