// Which threads run a field together, and whether they take its sweeps through a pipeline.
#include <algorithm>
#include <array>

#include "kernels/field/base.hpp"
#include "kernels/field/tiles.hpp"
#include "kinds/field_stepper.hpp"
#include "kinds/tiling.hpp"

namespace dynscan {
namespace {

struct TeamChoice {
  GpuTeam gpu_team;
  Tiling cpu;
  std::array<Tiling, std::size(dyn::shared_sizes)> gpu;
};

// A mean, a block rule or agents need the whole field between two sweeps.
bool allows_pipeline(const System& system) {
  const Field& field = system.field();
  return field.rank > 1 && field.block_passes == 0 && !field.agents &&
         means_of(field, system.graph, system.equations) == 0;
}

void choose_pipelines(const Scan& scan, u64 cells, TeamChoice& choice) {
  const Workload work(scan);
  const u64 units = scan.layout.units();
  choice.cpu = tiling_for_cpu(work);
  // Fields that span the GPU take turns, and a turn's step lasts as long as a block needs for this many
  // sites. With enough fields, it is quicker to give each a block.
  const u64 turn = cells / 128 + 1536;
  const bool spans = choice.gpu_team.spans && (cells > u64{1} << 18 || units < cells / turn);
  const int largest = dyn::shared_sizes[choice.gpu.size() - 1];
  GpuTeam team{dyn::pipeline_threads, spans};
  const Tiling in_one_block = tiling_for_gpu(work, team, largest);
  if (in_one_block.depth == 0) return;
  // Smaller blocks share a multiprocessor, if there are enough of them.
  const GpuTeam halved{team.threads / 2, spans};
  if ((spans || units >= 256) && tiling_for_gpu(work, halved, largest).cycles < in_one_block.cycles)
    team = halved;
  choice.gpu_team = team;
  for (std::size_t i = 0; i < choice.gpu.size(); ++i)
    choice.gpu[i] = tiling_for_gpu(work, team, dyn::shared_sizes[i]);
}

void set_tilings(const TeamChoice& choice, KernelSettings& settings) {
  const auto set = [&](dyn::key::Sizes key, int Tiling::*member) {
    ByTarget<Integers> values{.cpu = {choice.cpu.*member}, .gpu = {}};
    for (const Tiling& tiling : choice.gpu) values.gpu.push_back(tiling.*member);
    settings.set(key, values);
  };
  set(dyn::TileKeys::tile_depth, &Tiling::depth);
  set(dyn::TileKeys::tile_band, &Tiling::band);
  set(dyn::TileKeys::tile_run, &Tiling::run);
  set(dyn::TileKeys::tile_layers, &Tiling::layers);
  set(dyn::TileKeys::tile_rows, &Tiling::rows);
  set(dyn::TileKeys::tile_columns, &Tiling::columns);
}

}  // namespace

// A warp for each of many small fields; a block where they are few or larger; the whole device for large
// ones.
u64 plan_team(u64 cells, u64 bytes, u64 pairs, bool sliced, Scan& scan) {
  const u64 units = scan.layout.units();
  const Field& field = scan.system.field();
  // The shared memory of many warps would leave no cache for a network's matrix.
  const bool needs_cache = field.has_dense_coupling() && cells > 64;
  const bool warp = cells <= 32 || (cells <= 1024 && bytes <= 20'000 && units >= 512 && !needs_cache);
  scan.plan.spans_device = cells > (units >= 128 ? u64{1} << 18 : 8192);
  u64 threads = warp ? 32 : std::min<u64>(divide_up(cells, 32) * 32, cells > 2048 ? 512 : 256);
  if (field.network && scan.plan.spans_device) threads = 256;
  // A network can have few nodes, and yet much to do. Small blocks then spread it over more multiprocessors.
  if (cells >= 1024 && cells <= 32'768 && pairs >= 256 * cells && units < cells / 128) {
    scan.plan.spans_device = true;
    threads = 64;
  }
  // Agents act on one warp, while the rest of their team waits. So it is better to run many lattices at once.
  if (field.agents) {
    const bool sweeps = field.has_site_rule || field.block_passes != 0;
    scan.plan.spans_device = sweeps && cells >> 16 > units;
    threads = sweeps || cells > 1 << 16 ? std::min<u64>(threads, 256) : 32;
  }
  TeamChoice choice{.gpu_team = {static_cast<int>(threads), scan.plan.spans_device}};
  if (!sliced && bytes > dyn::on_chip_bytes && allows_pipeline(scan.system))
    choose_pipelines(scan, cells, choice);

  KernelSettings& settings = scan.plan.stepper;
  settings.set(dyn::FieldKeys::spans_device, {.cpu = scan.plan.spans_device, .gpu = choice.gpu_team.spans});
  settings.set(dyn::FieldKeys::team_threads, {.cpu = 1, .gpu = choice.gpu_team.threads});
  set_tilings(choice, settings);
  const int depth = std::max(choice.cpu.depth, std::ranges::max(choice.gpu, {}, &Tiling::depth).depth);
  return field.continuous ? 1 : static_cast<u64>(std::max(depth, 1));
}

}  // namespace dynscan
