#include "kinds/tiling.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace dynscan {
namespace {

// The windows should stay in a core's second-level cache.
constexpr u64 cpu_window_bytes = 640 << 10;
constexpr int widest_vector_bytes = 64;
constexpr double cycles_to_move_a_vector = 10;  // to or from main memory

// These three count a core's cycles for one sweep over a vector of sites.
double cpu_arithmetic(const Workload& work, int run) {
  return 0.5 * (work.cost + work.loads(run)) + work.variables * (work.continuous ? 3 : 1);
}

double cpu_cycles_without_pipeline(const Workload& work) {
  const double moves = work.variables * (work.continuous ? 4.25 : 2);
  // The vectors at a row's ends are read lane by lane.
  const double ends = 100 * work.loads(1) / work.size[2];
  return (1 + work.vectors) * (cpu_arithmetic(work, 1) + ends + moves * cycles_to_move_a_vector);
}

double cpu_cycles(const Workload& work, const Tiling& tiling, double arithmetic) {
  const int lanes = widest_vector_bytes / work.value_bytes;
  const double own = static_cast<double>(work.size[1]) * work.size[2] / work.tiles(tiling);
  const double fetched = work.extent(tiling, 1) * static_cast<double>(work.extent(tiling, 2, lanes)) / own;
  // Margins shrink from sweep to sweep, and each row takes some time to begin.
  const double computed = (1 + (fetched - 1) * (tiling.depth - 1) / (2 * tiling.depth)) *
                          (1 + (tiling.depth - 1.0) * work.reach[0] / work.size[0]) *
                          (1 + 2.0 * lanes / tiling.columns);
  const double moving = work.variables * (1 + fetched) * cycles_to_move_a_vector / tiling.depth;
  return work.groups(tiling) * tiling.layers * (computed * arithmetic + moving);
}

// Cuts a side into equal parts, each a multiple of `step` and about `longest` at most.
int even_core(int size, int longest, int step) {
  return std::min(size, parts_of(parts_of(size, parts_of(size, longest)), step) * step);
}

}  // namespace

Workload::Workload(const Scan& scan)
    : continuous(scan.system.field().continuous),
      value_bytes(scan.single_precision ? 4 : 8),
      variables(static_cast<int>(scan.system.dimension())),
      vectors(static_cast<int>(scan.system.field().vectors)),
      cost(scan.system.graph.cost(scan.system.equations)) {
  const Field& field = scan.system.field();
  const auto by_sides = [&](Offset values) {
    if (field.rank != 3) std::swap(values[0], values[1]);
    return values;
  };
  size = by_sides({field.axes[0].sites, field.axes[1].sites, field.axes[2].sites});
  for (const std::size_t index : leaves_of(field, scan.system.graph, scan.system.equations)) {
    const Leaf& leaf = field.leaves[index];
    if (leaf.kind != dyn::leaf_value) continue;
    reads.push_back({leaf.kind, leaf.index, by_sides(leaf.offset)});
    for (std::size_t side = 0; side < 3; ++side)
      reach[side] = std::max(reach[side], std::abs(reads.back().offset[side]));
  }
}

std::vector<Tiling> Workload::outlines() const {
  constexpr int most_vectors = 8;
  constexpr int widest_margin = 256;
  std::vector<Tiling> found;
  for (const int depth : {1, 2, 4, 8}) {
    bool possible = !continuous || depth == 4;
    // A margin must not wrap around the field twice, even when it is rounded up to whole vectors.
    for (std::size_t side = 0; side < 3; ++side)
      possible = possible && reach[side] <= std::min(size[side] / 2, widest_margin) / depth;
    for (int count = std::min(vectors, 1); possible && count <= std::min(vectors, most_vectors); ++count)
      found.push_back({.depth = depth, .layers = 1 + count});
  }
  return found;
}

double Workload::loads(int run) const {
  std::set<Leaf> distinct;
  for (Leaf read : reads) {
    for (int slab = 0; slab < run; ++slab, ++read.offset[0]) distinct.insert(read);
  }
  return static_cast<double>(distinct.size()) / run;
}

int Workload::extent(const Tiling& tiling, std::size_t side, int lanes) const {
  const int core = side == 1 ? tiling.rows : tiling.columns;
  const int margin = (core < size[side] ? tiling.depth : 1) * reach[side];
  return (parts_of(core, lanes) + 2 * parts_of(margin, lanes)) * lanes;
}

int Workload::tiles(const Tiling& tiling) const {
  return parts_of(size[1], tiling.rows) * parts_of(size[2], tiling.columns);
}

int Workload::groups(const Tiling& tiling) const {
  return tiling.layers == 1 ? 1 : parts_of(vectors, tiling.layers - 1);
}

u64 Workload::window_bytes(const Tiling& tiling, Target target) const {
  const int bands = tiling.depth + (continuous ? 1 : 0) + (target == Target::gpu ? 1 : 0);
  const int slabs = bands * tiling.band + (2 * tiling.depth + (continuous ? 5 : 0)) * reach[0];
  const int lanes = target == Target::gpu ? 1 : widest_vector_bytes / value_bytes;
  return u64(slabs) * u64(extent(tiling, 1)) * u64(extent(tiling, 2, lanes)) * u64(tiling.layers) *
         u64(variables) * u64(value_bytes);
}

Tiling tiling_for_cpu(const Workload& work) {
  Tiling best{.cycles = cpu_cycles_without_pipeline(work)};
  // A second slab saves loads, but doubles the code.
  const int run = work.cost <= 200 ? 2 : 1;
  const double arithmetic = cpu_arithmetic(work, run);
  for (Tiling tiling : work.outlines()) {
    tiling.run = run;
    for (int rows = 8; rows <= 128; rows *= 2) {
      tiling.rows = even_core(work.size[1], rows, 1);
      for (int columns = 64; columns <= 4096; columns *= 2) {
        tiling.columns = even_core(work.size[2], columns, 16);
        // Short slabs go in wide bands, among which the time between sweeps is shared.
        const auto slabs = static_cast<unsigned>(1024 / (tiling.rows * tiling.columns));
        tiling.band = std::clamp(static_cast<int>(std::bit_floor(slabs)), run, 16);
        if (work.window_bytes(tiling, Target::cpu) > cpu_window_bytes) continue;
        tiling.cycles = cpu_cycles(work, tiling, arithmetic);
        if (tiling.cycles < best.cycles) best = tiling;
      }
    }
  }
  return best;
}

}  // namespace dynscan
