"""What the command lines of `orbit` and `explore` share."""

import argparse
import sys
from pathlib import Path

from .errors import ConfigError


def parser_for_scans(command: str, purpose: str, examples: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"dynscan {command}",
        description=purpose,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("file", metavar="CONFIG|OUT.h5", type=Path, help="a config, or an output of `dynscan run`")
    add("--set", metavar="KEY.PATH=VALUE", action="append", default=[], help="change the config; may be repeated")
    add("--backend", choices=["auto", "cuda", "cpu"], default="auto", help="where to compute (default: auto)")
    add("--allow-source", action="store_true", help="run the system in C that an output holds, which is code")
    return parser


def failure(command: str, error: Exception) -> int:
    """Prints it, and returns the exit code."""
    print(f"dynscan {command}: {error}", file=sys.stderr)
    return 2 if isinstance(error, ConfigError) else 1
