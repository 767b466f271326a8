"""The part for agents: both models of configs/ants_*.yaml, beside a plain loop on one core.

The two draw other random numbers, so they are compared by how far the objects have come to lie beside their like.
"""

import numpy as np

from .agreement import Array
from .plain import SOURCES, compiler_for
from .program import Program, call
from .record import Finding
from .table import number

MODELS = {"lumer_faieta": "Lumer-Faieta", "a4c": "A4C"}
GENERATIONS = 10_000
SIDE = 100
PLAIN_COLONIES = 8
LARGEST_GAP = 0.25  # Between the two means of `company`, which rises from 0.2 to about 4.


def company(lattices: Array) -> float:
    """The mean number of equal objects among an object's eight neighbours."""
    shifts = [(0, 1), (1, -1), (1, 0), (1, 1)]
    pairs = sum(np.count_nonzero((lattices != 0) & (lattices == np.roll(lattices, by, (1, 2)))) for by in shifts)
    return float(2 * pairs / np.count_nonzero(lattices))


def measure_ants(program: Program, repeats: int, scale: float) -> list[Finding]:
    baseline, fields = program.folder / "ants", program.folder / "ants.bin"
    call([*compiler_for("cpu", ""), "-o", baseline, SOURCES / "ants.cpp"])
    colonies = max(PLAIN_COLONIES, round(scale * (4096 if program.backend == "cuda" else PLAIN_COLONIES)))
    findings = []
    for model, title in MODELS.items():
        ours = program.kernel_seconds(f"ants_{model}", [f"scan.colony.realisations={colonies}"], repeats)
        data = program.read(["last_states", "clusters"])
        plain = float(call([baseline, model, str(PLAIN_COLONIES), str(GENERATIONS), fields])) / PLAIN_COLONIES
        gap = company(data["last_states"][:, 0, :, :, 0]) - company(np.fromfile(fields, "u1").reshape(-1, SIDE, SIDE))
        if not abs(gap) <= LARGEST_GAP:
            raise RuntimeError(f"in {title}, objects have {gap:.2g} more equal neighbours than in the plain loop")
        clusters = f"{data['clusters'].mean():.0f} ± {data['clusters'].std(ddof=1):.0f} clusters"
        text = f"{number(ours)} against {number(plain * colonies)} of the plain loop on one core; {clusters}"
        findings.append(Finding(f"{title}, {colonies:,} colonies: kernel seconds", ours, text, plain * colonies))
    return findings
