"""The attributes by which the program's outputs describe themselves, and the table that stands in for them."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from pictures import Picture, scan, write

from dynscan.output import earlier
from dynscan.output.file import attributes_of, datasets_in

# With the shared scans, these have every result of the table.
BUNDLES = """
system: {type: map, state: {x: 0.5}, parameters: {r: 3}, equations: {x: r*x*(1 - x)}}
scan: {r: [3.2, 3.9], x: [0.2, 0.3]}
orbit: {steps: 2000, transient: 1000}
analysis:
  period: {}
  attractors: {}
  bandcount: {grid: {x: {from: 0, to: 1, bins: 64}}}
  dimensions: {grid: {x: {from: 0, to: 1, bins: 64}}}
"""
FORCED = """
system: {type: ode, state: {x: 1}, parameters: {a: 1}, equations: {x: sin(t) - a*x}}
scan: {a: [1, 2], x: [0, 1]}
orbit: {time: 40*pi, transient: 20*pi, dt: 0.1}
section: {every: 2*pi}
analysis:
  last_states: {count: 2}
  statistics: [min, max, mean, wave_number]
  period: {max: 2}
  lyapunov: {error: true, base: 2}
  ftle: {}
  attractors: {}
"""
FIELD = """
system:
  type: pde
  domain: {x: {from: 0, to: 1, sites: 8}}
  state: {u: sin(2*pi*x)}
  parameters: {d: 0.1}
  equations: {u: d*u_xx}
scan: {d: [0.1, 0.2]}
orbit: {time: 1, dt: 0.01}
analysis: {snapshots: {count: 2}, spectrum: {}, lyapunov: {exponents: 1}}
"""


def compare_with_the_table(path: Path) -> set[str]:
    """Returns the names of the file's results."""
    with h5py.File(path) as file:
        config, axes = file.attrs["config"], {dimension[0].name[1:] for dimension in file["status"].dims}
        stored = {each.name[1:]: attributes_of(each) for each in datasets_in(file)}
        scales = {name for name in stored if file[name].is_scale}
        for name in scales:
            site = name == "x" and name not in axes
            role = "axis" if name in axes else "site" if site else earlier.role_of(name)
            assert stored.pop(name)["role"] == role, name
    for name, attributes in stored.items():
        expected = earlier.attributes_of(name, config)
        if expected.get("ancillary_variables") not in stored:
            expected.pop("ancillary_variables", None)
        found = {key: np.asarray(value).tolist() for key, value in attributes.items() if key != "description"}
        assert found.pop("resolution", 0) == pytest.approx(expected.pop("resolution", 0)), name
        assert found == expected, name
    return set(stored)


def test_the_table_for_older_files_says_what_the_program_writes(
    logistic: Path, circle: Path, hopf: Path, tmp_path_factory: pytest.TempPathFactory
) -> None:
    others = [scan(tmp_path_factory.mktemp("scan"), config) for config in (BUNDLES, FORCED, FIELD)]
    compared = set().union(*map(compare_with_the_table, [logistic, circle, hopf, *others]))
    assert compared == set(earlier.PER_POINT | earlier.PER_BUNDLE)


def test_an_analysis_that_python_does_not_know_is_drawn_well(tmp_path: Path) -> None:
    """In the standard map, SALI stays near 1 on an island, and falls to rounding errors in the chaotic sea."""
    config = """
system:
  type: map
  state: {q: 3, p: 0}
  parameters: {k: 1}
  equations: {q: q + p + k*sin(q), p: p + k*sin(q)}
scan: {q: [0.01, 3], k: [1, 1.5]}
orbit: {steps: 60}
analysis: {sali: {}}
"""
    path = scan(tmp_path, config)
    assert not earlier.attributes_of("sali", config)
    with h5py.File(path) as file:
        chaotic, regular = file["sali"][:, 1]
    assert 0 < chaotic < 1e-6 * regular
    picture = Picture(path)
    assert [picture.value(q, 1.5) for q in (0.01, 3)] == pytest.approx([chaotic, regular], rel=0.3, abs=0)
    assert Picture(path, "--at", "k=1.5").labels == ("q", "SALI")


def test_zero_on_a_logarithmic_scale_is_neither_lost_nor_taken_for_divergence(tmp_path: Path) -> None:
    path = write(
        tmp_path / "zero.h5",
        {"a": [1.0, 2, 3, 4], "b": [0.0, 1]},
        {"status": ("a b", np.array([1, 1, 1, 2])[:, None]), "gap": ("a b", np.array([1, 0, 1e-9, 1])[:, None])},
        attributes={"gap": {"per": "point", "plot": "logarithmic"}},
    )
    for picture in (Picture(path), Picture(path, "--cmap", "viridis")):
        assert [picture.entry(a, 0) for a in (2, 4)] == ["0", "diverged"]
        assert picture.colour(2, 0) != picture.colour(3, 0)
    assert Picture(path, "--at", "b=0").stretches("0") == [(1.5, 2.5)]
