#include "run/doubts.hpp"

#include <fmt/core.h>

namespace dynscan {

Names describe_doubts(const Scan& scan, const Tally& tally) {
  Names warnings;
  const auto add = [&](dyn::Doubt doubt, std::string_view text) {
    if (tally.doubts[doubt] == 0) return;
    const bool of_bundles = is_of_bundles(doubt);
    const u64 all = scan.layout.points / (of_bundles ? scan.layout.bundle_points : 1);
    warnings.push_back(fmt::format("{} {} of {}, {}", of_bundles ? "in" : "at", grouped(tally.doubts[doubt]),
                                   counted(all, of_bundles ? "bundle" : "point"), text));
  };
  // Any atlas has some points at the edge of chaos, where no orbit is long enough.
  if (tally.doubts[dyn::doubt_exponents] > tally.status[dyn::status_ok] / 20) {
    add(dyn::doubt_exponents,
        "the largest Lyapunov exponent has not converged: it covers under 100 Lyapunov times, or its error "
        "is "
        "over 5%. Lengthen the orbit");
  }
  add(dyn::doubt_lost_population,
      "a population fell below orbit.atol, or below the least number that the precision holds, where it "
      "should "
      "grow again; what follows can be wrong. Use orbit.atol: auto and double precision, or its logarithm as "
      "the variable");
  add(dyn::doubt_unsettled,
      "the orbit has not settled on an attractor (label -2): it still drifts, or lies on an unstable cycle. "
      "Lengthen the orbit");
  add(dyn::doubt_past_cap,
      "the attractor has no label (-3), because its bundle has more than analysis.attractors.max. A "
      "conservative system has one for almost every start. So has one with a continuous symmetry, unless "
      "analysis.attractors.by names terms that the symmetry leaves alone");
  add(dyn::doubt_many_attractors,
      "there are so many attractors that they may be shifted copies of a few, as where only differences of "
      "angles matter. If so, name terms that the shift leaves alone, as in attractors: {by: [u, v]}");
  add(dyn::doubt_large_offset,
      "a variable varies so little beside its offset that attractors cannot be told from numerical noise. "
      "Subtract the offset, or use double precision or a lower orbit.rtol");
  add(dyn::doubt_outside_grid,
      "over 5% of the states lie outside the density's grid, or are those of diverged orbits. Widen the "
      "grid");
  add(dyn::doubt_sparse_bands,
      "the bandcount's grid is too sparsely visited, so holes may count as gaps. Take more steps or fewer "
      "bins");
  add(dyn::doubt_unclear_bands,
      "the bandcount is uncertain: the orbit is still converging, or has too few states to tell a gap from a "
      "thin part. Lengthen the orbit and its transient");
  add(dyn::doubt_sparse_boxes,
      "the grid is too sparsely visited for dimensions, which are NaN. Take more steps or orbits");
  return warnings;
}

}  // namespace dynscan
