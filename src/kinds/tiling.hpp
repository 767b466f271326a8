// Chooses how a pipeline (kernels/field/pipeline.hpp) cuts up a field, by estimating the time that each way
// would take. The choice follows from the scan's shape alone, and never changes results.
#pragma once

#include <limits>

#include "scan/scan.hpp"

namespace dynscan {

// Its members are those of dyn::TileKeys.
struct Tiling {
  int depth = 0;  // no pipeline
  int band = 1;
  int run = 1;
  int layers = 1;
  int rows = 1;
  int columns = 1;
  double cycles = std::numeric_limits<double>::infinity();  // the estimate, for comparing it with others
};

// What the choice depends on. Sides are counted as in dyn::Region.
struct Workload {
  explicit Workload(const Scan& scan);

  // Each depth and number of layers that is possible, with the rest still to be chosen.
  std::vector<Tiling> outlines() const;
  // The values that are loaded from a window for a site and a layer, if `run` slabs share their neighbours.
  double loads(int run) const;
  // Of a tile with its margin, in whole vectors of `lanes`.
  int extent(const Tiling& tiling, std::size_t side, int lanes = 1) const;
  int tiles(const Tiling& tiling) const;
  // The passes that it takes to step all tangent vectors.
  int groups(const Tiling& tiling) const;
  // At least what dyn::Windows needs.
  u64 window_bytes(const Tiling& tiling, Target target) const;

  bool continuous;
  int value_bytes;
  int variables;
  int vectors;
  int cost;  // of the equations, roughly in multiplications
  Offset size{};
  Offset reach{};
  std::vector<Leaf> reads;
};

inline int parts_of(int whole, int part) { return (whole + part - 1) / part; }

Tiling tiling_for_cpu(const Workload& work);

struct GpuTeam {
  int threads;  // in a block
  bool spans;   // the whole GPU runs the field, and not one block
};
Tiling tiling_for_gpu(const Workload& work, GpuTeam team, int shared_kibibytes);

}  // namespace dynscan
