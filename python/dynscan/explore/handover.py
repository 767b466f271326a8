"""A view handed on to other commands: as a config for a cluster, and to `dynscan curves`."""

import csv
import io
import math
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..commands import program
from ..errors import ConfigError
from ..model import Cancelled, described
from ..plotting.bifurcations import STYLES
from .asking import whole
from .atlas import Atlas, View
from .layers import TILE
from .tiles import Stop

MOST_EXPORTED = 10**7  # Points on an axis.
MOST_NODES = 100_000
SAMPLE_SECONDS = 0.2
LONGEST_JOB_MINUTES = 24 * 60  # A job that needs more requeues itself.


def at_most(view: View, side: int) -> View:
    y = view.y and replace(view.y, count=min(view.y.count, side))
    return replace(view, x=replace(view.x, count=min(view.x.count, side)), y=y)


def points_of(view: View) -> int:
    return math.prod(span.count for span in view.spans)


def exported(atlas: Atlas, request: Mapping[str, Any], stop: Stop) -> dict[str, Any]:
    view = atlas.view(request, MOST_EXPORTED)
    nodes = whole(request.get("nodes", 1), "the number of nodes", MOST_NODES)
    scan = atlas.scan_of(view)
    sizes = (math.prod(each.values.shape) * each.values.dtype.itemsize for each in described(scan).results.values())
    told: dict[str, Any] = {"config": scan.config(), "files": scan.file_names(), "bytes": sum(sizes)}
    options = [f"--nodes={nodes}"]
    if atlas.model.may_run:
        side = 2
        while True:
            sample = at_most(view, side)
            run = atlas.machine.run(atlas.scan_of(sample), stop)
            side *= 4 if run.seconds < SAMPLE_SECONDS / 8 else 2
            if run.seconds > SAMPLE_SECONDS or sample == view or side**2 > view.layer.most_points:
                break
        seconds = run.seconds * points_of(view) / points_of(sample)
        told |= {"seconds": seconds, "device": run.contents.attributes["device"], "sampled": points_of(sample)}
        # Twice the estimate, the writing at 200 MB/s, and time to start.
        minutes = min(LONGEST_JOB_MINUTES, 10 + math.ceil((2 * seconds / nodes + told["bytes"] / 2e8) / 60))
        options += ["--gpus-per-node=1"] if run.contents.attributes["backend"] == "cuda" else ["--exclusive"]
        options.append(f"--time={minutes // 60}:{minutes % 60:02}:00")
    return told | {"command": f"sbatch {' '.join(options)} slurm/srun.sbatch view.yaml view.h5"}


def curves(atlas: Atlas, request: Mapping[str, Any], stop: Stop) -> dict[str, Any]:
    """Scans the view coarsely for its periods, and has the command follow their borders."""
    atlas.model.require_leave_to_run()
    view = at_most(atlas.view(request, TILE), 256 if atlas.model.has_steps else 32)
    if len(view.spans) < 2 or any(atlas.controls[span.name].is_start for span in view.spans) or atlas.model.is_field:
        raise ConfigError("curves need a map or an ODE, with a parameter on each axis")
    periods = atlas.layers.get("period")
    analysis = periods.analysis if periods else {"last_states": {}}
    scan = atlas.scan_of(replace(view, layer=replace(view.layer, inner_axes=())), analysis)
    with tempfile.TemporaryDirectory(prefix="dynscan-") as folder:
        atlas.machine.run(scan, stop, Path(folder) / "view.h5")
        table, report = output_of([program(), "curves", "view.h5"], folder, stop)
    found: dict[str, dict[str, Any]] = {}
    for number, kind, period, x, y, *_ in list(csv.reader(io.StringIO(table)))[1:]:
        name, style = STYLES[kind]
        curve = found.setdefault(number, {"kind": name, "colour": style["color"], "period": int(period), "points": []})
        curve["points"].append([float(x), float(y)])
    return {"curves": list(found.values()), "report": report}


def output_of(words: list[str], folder: str, stop: Stop) -> tuple[str, str]:
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while True:
            try:
                output, errors = process.communicate(timeout=0.05)
                break
            except subprocess.TimeoutExpired:
                if stop():
                    process.kill()
                    raise Cancelled from None
    if process.returncode != 0:
        raise ConfigError(errors.strip())
    return output, errors
