"""The command: formats, exit codes, messages and the search for a Python."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from pictures import FIXTURES, command, write

from dynscan.plotting.cli import main


def test_the_default_picture_lands_in_the_current_folder(logistic: Path, tmp_path: Path) -> None:
    (tmp_path / "h5py.py").write_text("raise SystemExit('a file of the user was imported')")
    done = command("plot", logistic, "period", cwd=tmp_path)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (0, "wrote scan.png")
    pixels = (255 * imread(tmp_path / "scan.png")[..., :3]).round()
    one, two = ((pixels == colour).all(axis=2).sum() for colour in ((0x2B, 0x6C, 0xB8), (0xF2, 0x9E, 0x1F)))
    assert one / two == pytest.approx(10 / 4, rel=0.2), "period 1 has ten values of r, and period 2 four"


def test_names_stay_text_in_vector_files(tmp_path: Path) -> None:
    scales = {"$a_1$": [1.0, 2], "variable": ["_u", r"$\bad$"]}
    path = write(tmp_path / "names.h5", scales, {"status": ("$a_1$", 1), "$x^$": ("$a_1$ variable", np.eye(2))})
    assert main([str(path), "-o", str(tmp_path / "names.svg")]) == 0
    texts = {element.text for element in ElementTree.parse(tmp_path / "names.svg").iterfind(".//{*}text")}
    assert {"$a_1$", "_u", r"$\bad$", "$x^$"} <= texts
    assert main([str(path), "-o", str(tmp_path / "names.pdf")]) == 0
    assert b"/FontFile2" in (tmp_path / "names.pdf").read_bytes(), "fonts are embedded as TrueType"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("perod", "unknown result 'perod'; did you mean 'period'?"),
        ("period --at exponent=0", "unknown dimension 'exponent'; the choices are: point, x"),
        ("--at x=7", "x = 7 is outside the scan, where x runs from -0.3 to 0.3"),
        ("--at x=0.1:0.11", "holds no point"),
        ("--at x=nan", "expected a finite number, not 'nan'"),
        ("--at x", "expected NAME=VALUE"),
        ("--at x=0 --at x=0.1", "names 'x' twice"),
        ("--at exponent=2", "exponent runs from 0 to 1"),
        ("--at exponent=0.5", "expected a whole number"),
        ("--at variable=z", "unknown variable 'z'; the choices are: x, y"),
        ("--at a=1.4", "choose a row with --at point=ROW"),
        ("lyapunov --borders", "--borders needs period"),
        ("density --range -1:5", "--range must be positive"),
        ("--range 2:1", "LOW must be less than HIGH"),
        (r"--xlabel $\alpah$", r"--xlabel '$\alpah$' is not a formula that matplotlib can set: Unknown symbol: \alpah"),
        ("--title $a", "--title '$a' has a $ that is not closed"),
        ("--cmap virdis", "unknown colour map 'virdis'; did you mean 'viridis'?"),
        ("--zero -1", "--zero -1: expected a number that is not negative"),
        ("period --portrait", "--portrait needs the states of two variables"),
        ("--size 6", "expected WxH"),
        ("-o picture.jpg", "must end in .png, .pdf, .svg"),
        ("-o absent/picture.png", "the folder absent does not exist"),
    ],
)
def test_bad_options(
    words: str, message: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(tmp_path)
    assert main([str(FIXTURES / "map.h5"), *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_bad_files(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    original = (FIXTURES / "map.h5").read_bytes()
    (tmp_path / "cut.h5").write_bytes(original[:3000])
    for path, message in [
        (tmp_path / "absent.h5", "does not exist"),
        (FIXTURES / "map.yaml", "is not an HDF5 file"),
        (tmp_path / "cut.h5", "truncated"),
    ]:
        assert main([str(path), "-o", str(tmp_path / "picture.png")]) == 2
        assert message in capsys.readouterr().err


def test_the_input_is_never_overwritten(tmp_path: Path) -> None:
    shutil.copy(FIXTURES / "map.h5", tmp_path / "scan.h5")
    (tmp_path / "scan.png").symlink_to("scan.h5")
    done = command("plot", "scan.h5", cwd=tmp_path)
    assert done.returncode == 2
    assert "would overwrite the input" in done.stderr
    assert (tmp_path / "scan.h5").read_bytes() == (FIXTURES / "map.h5").read_bytes()


def test_a_picture_that_does_not_fit_leaves_the_old_one(tmp_path: Path) -> None:
    (tmp_path / "map.png").write_text("old")
    for words in ([], ["-o", "map.png"]):
        limited = ["sh", "-c", 'ulimit -f 4; exec "$@"', "sh", os.environ["DYNSCAN"], "plot"]
        done = subprocess.run(
            [*limited, FIXTURES / "map.h5", "period", *words], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 1
        assert "cannot write map.png: File too large" in done.stderr
        assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"map.png": "old"}


def test_the_default_name_replaces_only_an_earlier_plot(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(tmp_path)
    words = [str(FIXTURES / "map.h5"), "period", "--dpi", "30"]
    Path("map.png").write_text("a photograph")
    for message in ("is kept as map.png.old", "replaced the earlier plot in map.png"):
        assert main(words) == 0
        assert message in capsys.readouterr().err
        assert sorted(path.name for path in tmp_path.iterdir()) == ["map.png", "map.png.old"]
    assert Path("map.png.old").read_text() == "a photograph"

    Path("link.png").symlink_to("map.png.old")
    assert main([*words, "-o", "link.png"]) == 0
    assert Path("map.png.old").read_bytes() == Path("map.png").read_bytes()


def test_without_a_python_it_says_what_to_install(tmp_path: Path) -> None:
    done = command("plot", FIXTURES / "map.h5", cwd=tmp_path, DYNSCAN_PYTHON=str(tmp_path / "absent"))
    assert done.returncode == 1
    assert f"DYNSCAN_PYTHON={tmp_path}/absent" in done.stderr
    assert "pip install h5py matplotlib" in done.stderr


def test_the_command_needs_no_xarray(tmp_path: Path) -> None:
    (tmp_path / "xarray.py").write_text("raise ImportError('not installed')")
    done = command("plot", FIXTURES / "map.h5", "period", "--dpi", "30", cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert (done.returncode, done.stderr.splitlines()[-1]) == (0, "wrote map.png")
