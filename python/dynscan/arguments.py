"""What the command lines of `plot`, `orbit` and `explore` share."""

import argparse
import sys
from pathlib import Path

from .errors import ConfigError


def parser_for(command: str, purpose: str, examples: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"dynscan {command}",
        description=purpose,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def add_scan_options(parser: argparse.ArgumentParser) -> None:
    """For a command that computes, from a config or from the one that an output stores."""
    add = parser.add_argument
    add("file", metavar="CONFIG|OUT.h5", type=Path, help="a config, or an output of `dynscan run`")
    add("--set", metavar="KEY.PATH=VALUE", action="append", default=[], help="change the config; may be repeated")
    add("--backend", choices=["auto", "cuda", "cpu"], default="auto", help="where to compute (default: auto)")
    add("--allow-source", action="store_true", help="run the system in C that an output holds, which is code")


def failure(command: str, error: Exception) -> int:
    """Prints it, and returns the exit code."""
    print(f"dynscan {command}: {error}", file=sys.stderr)
    return 2 if isinstance(error, ConfigError) else 1
