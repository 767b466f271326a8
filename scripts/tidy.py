"""Runs clang-tidy on all that a unity build would compile: tidy.py BUILD_FOLDER JOBS.

Most of clang-tidy's time goes into the libraries' headers, so it reads a group of sources at once. Their texts
are joined rather than included, because some checks and warnings look only at the main file.

A group that has passed is remembered in the user's cache folder, and is not checked again while clang-tidy, its
options and every file that the group includes stay the same.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = "clang-tidy-14"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dynscan-lint"


@dataclass
class Unit:
    sources: list[Path]
    flags: list[str]


def has_using_declaration(source: Path) -> bool:
    return re.search(r"^using [\w:]+;", source.read_text(encoding="utf-8"), re.MULTILINE) is not None


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        file = Path(entry["file"])
        words = shlex.split(entry["command"])
        flags = words[1 : words.index("-o")]
        if file.parent.name == "Unity":
            sources = [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text(encoding="utf-8"))]
        elif build in file.parents:
            continue
        else:
            sources = [file]
        # Any source that came later could make a using-declaration seem used, so such a source ends its unit.
        last = [source for source in sources if has_using_declaration(source)]
        units.append(Unit([source for source in sources if source not in last] + last[:1], flags))
        units += [Unit([source], flags) for source in last[1:]]
    return sorted(units, key=lambda unit: -len(unit.sources))


def fingerprint(joined: Path, flags: list[str]) -> str:
    """Of all that decides what clang-tidy finds, wherever the checkout lies."""
    version = subprocess.check_output([PROGRAM, "--version"], text=True)
    digest = hashlib.sha256(" ".join([version, *flags]).replace(str(ROOT), "").encode())
    rule = subprocess.check_output(["c++", *flags, "-M", "-MT", "unit", str(joined)], text=True)
    for name in [str(ROOT / ".clang-tidy"), *shlex.split(rule.replace("\\\n", " "))[1:]]:
        digest.update(hashlib.sha256(Path(name).read_bytes()).digest())
    return digest.hexdigest()


def is_clean(unit: Unit, joined: Path) -> bool:
    lines = []
    origins = []
    for source in unit.sources:
        own = source.read_text(encoding="utf-8").removesuffix("\n").split("\n")
        lines += own
        origins += [f"{source}:{number + 1}" for number in range(len(own))]
    joined.write_text("\n".join(lines) + "\n", encoding="utf-8")
    mark = PASSED / fingerprint(joined, unit.flags)
    if mark.exists():
        return True
    command = [PROGRAM, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(joined)]
    result = subprocess.run([*command, "--", *unit.flags], capture_output=True, text=True, check=False)
    findings = re.sub(r"^\d+ warnings? generated\.\n", "", result.stdout + result.stderr, flags=re.MULTILINE)
    place = re.escape(str(joined)) + r":(\d+)"
    print(re.sub(place, lambda match: origins[int(match[1]) - 1], findings), end="", flush=True)
    if result.returncode == 0:
        mark.touch()
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    units = read_units(build)
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        results = list(pool.map(is_clean, units, [build / f"joined_{i}.cpp" for i in range(len(units))]))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
