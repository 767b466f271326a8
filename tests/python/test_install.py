"""An installed copy works without the checkout, also after it has been moved."""

import os
import subprocess
import sys
from pathlib import Path

from matplotlib.image import imread


def test_an_installation_runs_and_plots(tmp_path: Path) -> None:
    build = Path(os.environ["DYNSCAN"]).parent
    cmake = os.environ.get("CMAKE_COMMAND", "cmake")
    subprocess.run([cmake, "--install", build, "--prefix", tmp_path / "first"], check=True)
    prefix = (tmp_path / "first").rename(tmp_path / "moved prefix")
    for name in ["bin/dynscan-job", "share/dynscan/slurm/srun.sbatch", "share/doc/dynscan/docs/reference/plots.md"]:
        assert (prefix / name).is_file()
    assert str(Path(__file__).parents[2] / "python") not in (prefix / "bin/dynscan-plot").read_text()

    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["DYNSCAN_PYTHON"] = sys.executable
    config = prefix / "share/dynscan/configs/logistic.yaml"
    for words in (["run", config, "--set", "scan.r.points=200"], ["plot", "logistic.h5", "last_states"]):
        subprocess.run([prefix / "bin/dynscan", *words], cwd=tmp_path, env=environment, check=True)
    dark = imread(tmp_path / "logistic.png")[..., 0] < 0.7
    third = dark.shape[1] // 3
    assert dark[:, 2 * third :].sum() > 2 * dark[:, third : 2 * third].sum() > 0, "chaos lies to the right"
