"""The notebook and the benchmark of repeated calls."""

import subprocess
import sys

import pytest
from scans import HERE, ROOT

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

LONG_RUN = f"""
import sys, ipywidgets, tqdm.auto
sys.path.append({str(HERE)!r})
from scans import compile_endless, endless
import signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
compile_endless()
signal.alarm(3)
try:
    dynscan.run(endless())
except KeyboardInterrupt:
    pass
"""


def test_the_notebook_runs_and_a_long_scan_shows_a_bar(folder, monkeypatch):
    for variable in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(folder / "jupyter"))
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(LONG_RUN))
    nbclient.execute(notebook, cwd=folder, timeout=120)
    shown = [cell.get("outputs", []) for cell in notebook.cells]
    (warning,) = (output.text for outputs in shown for output in outputs if output.get("name") == "stderr")
    assert "ScanWarning" in warning and "has not converged" in warning
    assert sum("image/png" in output.get("data", {}) for outputs in shown for output in outputs) == 3
    for cell, outputs in zip(notebook.cells, shown, strict=True):
        if "# prints " in cell.source:
            assert cell.source.split("# prints ")[1].splitlines()[0] in outputs[0].text
    assert shown[-1][0].data["text/plain"].startswith("dynscan:   0%|")
    assert "application/vnd.jupyter.widget-view+json" in shown[-1][0].data


def test_the_benchmark_of_small_scans_has_a_time_for_each():
    words = [sys.executable, ROOT / "tools/calls.py", "small", "--backend", "cpu", "--calls", "2"]
    rows = subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()[3:]
    assert len(rows) == 3 and all(float(row.split("|")[2]) > 0 for row in rows)
