"""Near-exact last states of an ensemble, from native/exact.cpp, which owes nothing to the solvers that are timed."""

import ast
import tempfile
from pathlib import Path

import numpy as np

from .agreement import Array
from .ensembles import Config, Ensemble
from .plain import SOURCES, compiler_for
from .program import call


class ToCpp(ast.NodeTransformer):
    """Rewrites powers and numbers. The rest of a formula reads the same in Python and C++."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return ast.Call(ast.Name("pow"), [node.left, node.right], []) if isinstance(node.op, ast.Pow) else node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Call(ast.Name("Real"), [node], [])


def in_cpp(formulas: list[object]) -> str:
    return ", ".join(ast.unparse(ToCpp().visit(ast.parse(str(each).replace("^", "**")))) for each in formulas)


def header(system: Config) -> str:
    names = list(system["state"])
    return f"""using State = std::array<Real, {len(names)}>;
inline State start(Real p) {{ return {{{in_cpp(list(system["state"].values()))}}}; }}
inline State slope(const State& state, Real p) {{
  const auto [{", ".join(names)}] = state;
  return {{{in_cpp([system["equations"][name] for name in names])}}};
}}
"""


def exact_ends(case: Ensemble) -> Array:
    """At the points of the ensemble's sample, as (point, variable)."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "system.hpp").write_text(header(case.system))
        call([*compiler_for("cpu", ""), SOURCES / "exact.cpp", "-I", folder, "-o", folder / "exact"])
        text = call([folder / "exact", str(case.time), *map(str, case.values()[case.sample()])])
    return np.loadtxt(text.splitlines(), ndmin=2)
