"""The steady scans of elements.py in scikit-fem, with SciPy's sparse solver. Importing this module needs both."""

from typing import Any

import numpy as np
import skfem

from .agreement import Array

Field = Any


class Square:
    """Linear elements on the unit square, held at 0. What no point changes is assembled once."""

    def __init__(self, cells: int) -> None:
        sides = np.linspace(0, 1, cells + 1)
        self.basis = skfem.Basis(skfem.MeshTri.init_tensor(sides, sides), skfem.ElementTriP1())
        self.held = self.basis.get_dofs().all()
        self.centre = self.basis.probes(np.array([[0.5], [0.5]]))
        self.stiffness = skfem.BilinearForm(lambda u, v, _: (u.grad * v.grad).sum(axis=0)).assemble(self.basis)

    def solve(self, matrix: Field, right_side: Field) -> Field:
        return skfem.solve(*skfem.condense(matrix, right_side, D=self.held))

    def convection(self, speeds: Array) -> Array:
        drift = skfem.BilinearForm(lambda u, v, _: u.grad[0] * v).assemble(self.basis)
        load = skfem.LinearForm(lambda v, _: v).assemble(self.basis)
        return np.array([(self.centre @ self.solve(self.stiffness + speed * drift, load))[0] for speed in speeds])

    def bratu(self, rates: Array) -> Array:
        heat = skfem.LinearForm(lambda v, given: given["heat"] * v)
        slope = skfem.BilinearForm(lambda u, v, given: given["heat"] * u * v)
        centres = []
        for rate in rates:
            u = self.basis.zeros()
            for _ in range(50):
                given = {"heat": rate * np.exp(self.basis.interpolate(u))}
                residual = self.stiffness @ u - heat.assemble(self.basis, **given)
                step = self.solve(self.stiffness - slope.assemble(self.basis, **given), residual)
                u -= step
                if np.abs(step).max() <= 1e-10 * np.abs(u).max():
                    break
            centres.append((self.centre @ u)[0])
        return np.array(centres)
