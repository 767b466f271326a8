// The estimates count a multiprocessor's cycles for one sweep over a field and its tangent vectors. Their
// figures were measured on Hopper, and only have to rank the tilings.
#include <algorithm>
#include <cmath>

#include "kernels/field/tiles.hpp"
#include "kinds/tiling.hpp"

namespace dynscan {
namespace {

constexpr int multiprocessors = 132;
// For each multiprocessor and cycle.
constexpr double memory_bandwidth = 11;
constexpr double shared_bandwidth = 128;
constexpr double arithmetic_bandwidth = 512;
constexpr double instruction_rate = 100;
// Times in which a block can only wait.
constexpr double band_latency = 300;
constexpr double tile_latency = 1500;
constexpr double grid_barrier = 3500;

// Two kinds of work never overlap fully.
double overlapped(double a, double b) { return std::max(a, b) + 0.3 * std::min(a, b); }

// For a site and a layer, without main memory.
double site_cycles(const Workload& work, double loads, int run) {
  const double words = loads + work.variables * (work.continuous ? 3.25 : 1.25);
  const double operations = work.cost + (work.continuous ? 2 * work.variables : 0);
  const double instructions = operations + words + 60.0 / run;
  return overlapped(work.value_bytes * std::max(words / shared_bandwidth, operations / arithmetic_bandwidth),
                    instructions / instruction_rate);
}

double cycles_without_pipeline(const Workload& work, GpuTeam team) {
  const double values = (1.0 + work.vectors) * work.size[0] * work.size[1] * work.size[2];
  const double bytes = work.variables * (work.continuous ? 4.25 : 2) * work.value_bytes;
  const double moving = bytes / memory_bandwidth;
  const double computing = site_cycles(work, work.loads(1), 1);
  // Costly equations hide the wait for memory, and would only be slowed by margins.
  const bool costly = work.cost * work.value_bytes / arithmetic_bandwidth > moving;
  const double all = values * (costly ? 0.8 * computing : moving + 1.5 * computing);
  return team.spans ? all / multiprocessors + grid_barrier : all;
}

struct GpuEstimate {
  const Workload& work;
  GpuTeam team;
  int together;  // blocks on a multiprocessor
  double site;   // cycles

  double of(const Tiling& tiling) const {
    const int tiles = work.tiles(tiling);
    const int groups = work.groups(tiling);
    if (!team.spans) return tiles * along_tile(tiling, work.size[0]) * groups / together / tiling.depth;
    // As dyn::Tiles shares them out: all tiles in equal parts, or all slabs.
    const int blocks = multiprocessors * together;
    const int starts = parts_of(tiles, blocks) + 1;
    const double slabs = std::ceil(static_cast<double>(tiles) * work.size[0] / blocks);
    double pass = starts * along_tile(tiling, slabs / starts);
    if (tiles <= blocks) pass = std::min(pass, along_tile(tiling, parts_of(work.size[0], blocks / tiles)));
    return (groups * pass + grid_barrier) / tiling.depth;
  }

  double along_tile(const Tiling& tiling, double slabs) const {
    const int rows = tiling.rows < work.size[1] ? work.extent(tiling, 1) : tiling.rows;
    const int columns = tiling.columns < work.size[2] ? work.extent(tiling, 2) : tiling.columns;
    const double area = static_cast<double>(rows) * columns;
    const int runs = tiling.band / tiling.run;
    // Idle threads save some time, but not all. While one block waits, another can compute.
    const double threads = (runs * area + std::ceil(runs * area / team.threads) * team.threads) / 2;
    const double crowding = together > 1 ? 0.9 * together : team.threads < dyn::pipeline_threads ? 1.15 : 1;
    const double band = band_latency + crowding * threads * tiling.run * tiling.layers * site;
    const double margin = tiling.depth * work.reach[0];
    const double bands = tiling.depth * ((slabs + margin - work.reach[0]) / tiling.band + 0.5);
    const double moved = (slabs + 2 * margin) * area + slabs * tiling.rows * tiling.columns;
    // A row's ends share their lines of memory with other tiles.
    const double bytes = (moved * work.value_bytes + 64 * slabs * rows) * tiling.layers * work.variables;
    return tile_latency + overlapped(bands * band, together * bytes / memory_bandwidth);
  }
};

// The cores that give a tile each of the extents along a side, and the whole side.
std::vector<int> cores_for(const Workload& work, int depth, std::size_t side,
                           std::initializer_list<int> extents) {
  std::vector<int> cores;
  if (work.size[side] <= 2048) cores.push_back(work.size[side]);
  for (const int extent : extents) {
    const int core = extent - 2 * depth * work.reach[side];
    if (core > 0 && core < work.size[side]) cores.push_back(core);
  }
  return cores;
}

// Tries the sizes of tiles and bands.
void improve(Tiling& best, Tiling tiling, const GpuEstimate& estimate, u64 room) {
  const Workload& work = estimate.work;
  for (const int rows : cores_for(work, tiling.depth, 1, {8, 12, 16, 24, 32, 48, 64})) {
    tiling.rows = rows;
    for (const int columns : cores_for(work, tiling.depth, 2, {32, 64, 80, 96, 128, 160, 256, 512, 1024})) {
      tiling.columns = columns;
      for (const int runs : {1, 2, 3, 4, 5, 6, 8, 16}) {
        tiling.band = runs * tiling.run;
        if (work.window_bytes(tiling, Target::gpu) > room) break;
        tiling.cycles = estimate.of(tiling);
        if (tiling.cycles < best.cycles) best = tiling;
      }
    }
  }
}

}  // namespace

Tiling tiling_for_gpu(const Workload& work, GpuTeam team, int shared_kibibytes) {
  Tiling best{.cycles = cycles_without_pipeline(work, team)};
  for (const int run : {1, 2, 4, 8}) {
    // A run's values must fit in registers, and its code in the cache.
    const double loads = work.loads(run);
    const double registers = loads * run * work.value_bytes / 4 * (work.vectors != 0 ? 2 : 1);
    if (run > 1 && (registers > 256 || run * work.cost > 600)) break;
    for (int together = 1; together * team.threads <= dyn::pipeline_threads; ++together) {
      // The driver and the kernel's other variables take some of each block's shared memory.
      const u64 room = u64(shared_kibibytes + 1) * 1024 / u64(together) - 2304;
      const GpuEstimate estimate{work, team, together, site_cycles(work, loads, run)};
      for (Tiling tiling : work.outlines()) {
        tiling.run = run;
        improve(best, tiling, estimate, room);
      }
    }
  }
  return best;
}

}  // namespace dynscan
