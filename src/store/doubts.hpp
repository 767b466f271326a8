// The warning behind each doubt that a kernel can raise.
#pragma once

#include <array>

#include "kernels/doubts.hpp"

namespace dynscan {

struct DoubtKind {
  dyn::Doubt doubt;
  const char*
      name;  // Outputs store the count under it, and programs pick warnings by it, so it never changes.
  const char* text;
};

// In the order in which users are warned.
inline constexpr std::array doubt_kinds{
    DoubtKind{dyn::doubt_exponents, "unconverged_exponents",
              "the largest Lyapunov exponent has not converged: it covers under 100 Lyapunov times, or its "
              "error is over 5%. Lengthen the orbit"},
    DoubtKind{dyn::doubt_lost_population, "lost_population",
              "a population fell below orbit.atol, or below the least number that the precision holds, where "
              "it should grow again; what follows can be wrong. Use orbit.atol: auto and double precision, "
              "or its logarithm as the variable"},
    DoubtKind{dyn::doubt_drift, "large_drift",
              "orbit.conserved changed by over 1e-4 of the size of its terms. Shorten orbit.dt or lower "
              "orbit.rtol; for a Hamiltonian system, use orbit.method: symplectic"},
    DoubtKind{dyn::doubt_unsettled, "unsettled_orbits",
              "the orbit has not settled on an attractor (label -2): it still drifts, or lies on an unstable "
              "cycle. Lengthen the orbit"},
    DoubtKind{dyn::doubt_past_cap, "unlabelled_attractors",
              "the attractor has no label (-3), because its bundle has more than analysis.attractors.max. A "
              "conservative system has one for almost every start. So has one with a continuous symmetry, "
              "unless analysis.attractors.by names terms that the symmetry leaves alone"},
    DoubtKind{
        dyn::doubt_many_attractors, "many_attractors",
        "there are so many attractors that they may be shifted copies of a few, as where only differences of "
        "angles matter. If so, name terms that the shift leaves alone, as in attractors: {by: [u, v]}"},
    DoubtKind{dyn::doubt_large_offset, "large_offset",
              "a variable varies so little beside its offset that attractors cannot be told from numerical "
              "noise. Subtract the offset, or use double precision or a lower orbit.rtol"},
    DoubtKind{dyn::doubt_outside_grid, "outside_grid",
              "over 5% of the states lie outside the density's grid, or are those of diverged orbits. Widen "
              "the grid"},
    DoubtKind{dyn::doubt_sparse_bands, "sparse_bands",
              "the bandcount's grid is too sparsely visited, so holes may count as gaps. Take more steps or "
              "fewer bins"},
    DoubtKind{dyn::doubt_unclear_bands, "unclear_bands",
              "the bandcount is uncertain: the orbit is still converging, or has too few states to tell a "
              "gap from a thin part. Lengthen the orbit and its transient"},
    DoubtKind{dyn::doubt_sparse_boxes, "sparse_boxes",
              "the grid is too sparsely visited for dimensions, which are NaN. Take more steps or orbits"},
};

}  // namespace dynscan
