"""Bad input raises ConfigError, which names the cause."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scans import command, echo, logistic

import dynscan

LOOP = []
LOOP.append(LOOP)
WITH_NAN = np.where(np.arange(100) == 7, np.nan, 1)


def refusal(*arguments, **options):
    with pytest.raises(dynscan.ConfigError) as raised:
        dynscan.run(*arguments, **options)
    return str(raised.value)


@pytest.mark.parametrize(
    ("key", "value"),
    [("system.equations.x", "r*x*(1 - y)"), ("orbit.stpes", 5), ("orbit.steps", -1), ("scan.r", []), ("scan.q", [1])],
)
def test_the_message_is_the_commands(key, value):
    Path("scan.yaml").write_text(json.dumps(logistic()))
    printed = command("run", "scan.yaml", "--set", f"{key}={value}")
    assert printed.returncode == 2
    assert refusal("scan.yaml", {key: value}) == printed.stderr.removeprefix("dynscan: ").rstrip("\n")


def test_a_dicts_message_shows_the_line():
    config = logistic()
    config["system"]["equations"]["x"] = "r*x*(1 - y)"
    message, line, mark = refusal(config).split("\n")
    assert "'y'" in message
    assert line[mark.index("^") :] == "y)}"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scan.a": WITH_NAN}, "scan.a[7] is nan"),
        ({"scan.a": [1, np.inf]}, "scan.a[1] is inf"),
        ({"orbit.bound": 10**400}, "orbit.bound is inf"),
        ({"scan.a": np.ones((10, 10))}, "has 2 dimensions, but an axis or a column needs 1"),
        ({"scan.a": np.ones((2, 2))}, "scan.a[0] must be a single value"),
        ({"scan.a": [[1, 2], [3]]}, "scan.a[0] must be a single value"),
        ({"scan.a": np.ones(0)}, "the axis a is empty"),
        ({"scan.a": np.ones(3, complex)}, "scan.a holds complex128"),
        ({"scan.a": np.ones(3, "m8[s]")}, "scan.a holds timedelta64"),
        ({"scan.a": np.ma.masked_invalid(WITH_NAN)}, "scan.a has masked values"),
        ({"scan.a": range(10**30)}, "scan.a is too long"),
        ({"scan.a": np.broadcast_to(1.0, 10**12)}, "scan.a is too long"),
        ({"scan.a": {1, 2}}, "scan.a cannot be of the type set"),
        ({"scan.a": [1, None]}, "scan.a[1] has no value"),
        ({"scan.a": "[1, 2]"}, "the axis a must be a range"),
        ({"scan.a": LOOP}, "scan.a is too large"),
        ({"scan.aa": np.ones(100)}, "the axis 'aa' is neither a parameter nor a variable"),
        ({"scan.p": np.ones((100, 2))}, "does not name its columns"),
        ({"scan.aa": {"values": np.ones(100)}}, "the axis 'aa' is neither a parameter nor a variable"),
        ({"scan.p": {"b": np.ones(100), "x": [1]}}, "the column x has 1 value, but b has 100"),
        ({"scan.p": pd.DataFrame({"bb": [1]})}, "the column 'bb' is neither a parameter nor a variable"),
        ({"scan.p": pd.DataFrame({"b": []})}, "the table p has no points"),
        ({"scan.p": {"a": [1]}}, "both a and p set 'a'"),
        ({"system.state.x": np.ones(100)}, "system.state.x must be a single value"),
        ({"system.equations.x": lambda x: x}, "system.equations.x cannot be of the type function"),
        ({"system.equations.x": "a\0 + 1"}, "holds the character '\\x00'"),
        ({"system.equations.x": "\ud800"}, "holds the character '\\ud800'"),
        ({"system.equations": {("x", "y"): 1}}, "has the key ('x', 'y')"),
        ({"orbit.steps=5": 1}, "cannot be a key of set"),
        ("orbit.steps=5", "set must be a dict"),
    ],
)
def test_bad_values(changes, cause):
    assert cause in refusal(echo(), changes)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"config": None}, "config must be a dict, a path or YAML text, not NoneType"),
        ({"config": {}}, "the config is empty"),
        ({"config": ""}, "the config is empty"),
        ({"config": "system: ["}, "not valid YAML"),
        ({"config": "missing.yaml"}, "missing.yaml"),
        ({"config": "missing\udcff.yaml"}, "missing\ufffd.yaml"),
        ({"config": Path()}, "directory"),
        ({"output": ""}, "output is ''"),
        ({"output": "a\0.h5"}, "name a file"),
        ({"output": 1}, "output must be a path, not int"),
        ({"backend": "gpu"}, "backend cannot be 'gpu'"),
        ({"threads": 0}, "threads is 0"),
        ({"threads": 2**40}, "from 1 to 4,096"),
        ({"threads": "2"}, "threads is '2'"),
        ({"gpus": [-1]}, "a number in gpus is -1"),
        ({"gpus": [0], "backend": "cpu"}, "gpus has no use"),
        ({"set": {"scan.a": {"from": 0, "to": 1, "points": 1e15}}}, "memory"),
    ],
)
def test_bad_arguments(arguments, cause, folder):
    assert cause in refusal(**{"config": echo()} | arguments)
    assert not list(folder.iterdir())


def test_an_output_that_cannot_be_written_is_an_os_error():
    with pytest.raises(FileNotFoundError, match="no/such/folder"):
        dynscan.run(echo(), output="no/such/folder/scan.h5")


def test_another_programs_file_is_left_alone():
    Path("thesis.tex").write_text("years of work")
    assert "thesis.tex" in refusal(echo(), output="thesis.tex")
    assert Path("thesis.tex").read_text() == "years of work"


def test_errors_and_warnings_can_come_back_from_another_process():
    error, warning = pickle.loads(pickle.dumps([dynscan.ConfigError("cause"), dynscan.ScanWarning("text", "name")]))
    assert isinstance(error, ValueError) and str(error) == "cause"
    assert (str(warning), warning.name) == ("text", "name")
