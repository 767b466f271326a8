// The kernels that a GPU module exports. Each thread runs one orbit.
#pragma once

#include "kernels/lanes/hurry.hpp"
#include "kernels/orbit/group.hpp"

#if DYN_GPU
namespace dyn {

constexpr u32 no_slot = ~0U;
constexpr u32 whole_warp = ~0U;

// A tiled launch gives each bundle whole blocks. Its batch is whole bundles, or a part of one.
template <class System>
DYN_INLINE u32 tiled_slot(const Launch& launch, u32& bundle) {
  const auto size = static_cast<u32>(smaller<u64>(System::bundle_points(), launch.units));
  const u32 blocks = (size + block_threads - 1) / block_threads;
  bundle = blockIdx.x / blocks;
  const u32 member = blockIdx.x % blocks * block_threads + threadIdx.x;
  if (member >= size) return no_slot;
  const u32 slot = bundle * size + member;
  return launch.fresh != 0 || launch.alive[slot] != 0 ? slot : no_slot;
}

DYN_INLINE u32 queued_slot(const Launch& launch) {
  const u32 index = (blockIdx.x * blockDim.x + threadIdx.x) / crew::size;
  if (launch.fresh != 0) return index < launch.units ? index : no_slot;
  return index < launch.queued ? launch.queue[index] : no_slot;
}

DYN_INLINE void report_lane_use(const Launch& launch, const Slice& slice) {
  u64 busy = slice.busy_steps;
  u64 longest = slice.steps;
  for (int distance = 16; distance != 0; distance /= 2) {
    busy += __shfl_down_sync(whole_warp, busy, distance);
    longest = larger(longest, __shfl_down_sync(whole_warp, longest, distance));
  }
  if (threadIdx.x % 32 != 0) return;
  atomicAdd(&launch.report->busy_steps, busy);
  atomicAdd(&launch.report->lane_steps, 32 * longest);
}

template <class Program, class Orbit, bool LastPass>
DYN_INLINE void advance_on_gpu(const Launch& launch) {
  using System = typename Orbit::System;
  using Analyses = typename Orbit::Analyses;
  constexpr bool tiled = Analyses::template any_has<Hook::tiled>;
  Analyses::template each_type<Hook::open_tile>([](auto tag) { decltype(tag)::Type::open_tile(); });
  // The counts of a tile rely on the budget.
  constexpr bool regroups = Orbit::ragged && !Analyses::template any_has<Hook::open_tile>;
  Slice slice{launch_deadline(launch), launch.step_budget, false, regroups};
  u32 bundle = 0;
  const u32 slot = tiled ? tiled_slot<System>(launch, bundle) : queued_slot(launch);

  // The first block always makes progress, however short the slice.
  if (blockIdx.x != 0 && !tiled && slice.late()) slice.step_budget = 0;
  bool alive = slot != no_slot;
  if (alive && (launch.fresh != 0 || slice.step_budget != 0)) {
    Group<Orbit> group;
    alive =
        group.template run<LastPass>(launch, Program::record_values(), &slot, true, launch.fresh != 0, slice);
    launch.alive[slot] = alive ? 1 : 0;
  }
  const u32 live = __popc(__ballot_sync(whole_warp, alive)) / crew::size;
  if (live != 0 && threadIdx.x % 32 == 0) atomicAdd(&launch.report->live, live);
  if constexpr (Orbit::ragged) report_lane_use(launch, slice);
  u64* accumulators = launch.accumulators + bundle * System::accumulator_words();
  Analyses::template each_type<Hook::close_tile>(
      [&](auto tag) { decltype(tag)::Type::close_tile(launch, accumulators); });
}

// Lists the slots that are alive, so that the next launch has no idle lanes.
DYN_INLINE void gather_alive(const Launch& launch) {
  const u32 slot = blockIdx.x * blockDim.x + threadIdx.x;
  const bool alive = slot < launch.units && launch.alive[slot] != 0;
  const u32 flags = __ballot_sync(whole_warp, alive);
  const u32 place = threadIdx.x % 32;
  u32 first = 0;
  if (place == 0 && flags != 0) first = atomicAdd(&launch.report->queued, __popc(flags));
  first = __shfl_sync(whole_warp, first, 0);
  if (alive) launch.queue[first + __popc(flags & ((1U << place) - 1))] = slot;
}

template <class Program>
DYN_INLINE void finish_on_gpu(const Launch& launch, u64 bundles) {
  const BundleTeam team{threadIdx.x, blockDim.x,
                        launch.scratch + blockIdx.x * Program::System::scratch_words()};
  for (u64 bundle = blockIdx.x; bundle < bundles; bundle += gridDim.x) {
    Program::finish_bundle(launch, team, bundle);
    BundleTeam::sync();
  }
}

}  // namespace dyn

#define DYN_KERNEL extern "C" __global__ void __launch_bounds__(dyn::block_threads)
#define DYN_SURVEY_ENTRY(Program)                                 \
  DYN_KERNEL dynscan_survey(const dyn::Launch launch) {           \
    dyn::advance_on_gpu<Program, Program::Survey, false>(launch); \
  }
#define DYN_LABEL_ENTRY(Program)                                          \
  DYN_KERNEL dynscan_label(const dyn::Launch launch, dyn::u64 rows) {     \
    const dyn::u64 row = dyn::u64{blockIdx.x} * blockDim.x + threadIdx.x; \
    if (row < rows) Program::label(launch, row);                          \
  }
#define DYN_ENTRIES(Program)                                                                    \
  DYN_KERNEL dynscan_describe(dyn::KernelTraits* traits) { *traits = Program::traits(); }       \
  extern "C" __global__ void __launch_bounds__(dyn::block_threads, Program::Main::least_blocks) \
      dynscan_advance(const dyn::Launch launch) {                                               \
    dyn::advance_on_gpu<Program, Program::Main, true>(launch);                                  \
  }                                                                                             \
  DYN_KERNEL dynscan_gather(const dyn::Launch launch) { dyn::gather_alive(launch); }            \
  DYN_KERNEL dynscan_finish(const dyn::Launch launch, dyn::u64 bundles) {                       \
    dyn::finish_on_gpu<Program>(launch, bundles);                                               \
  }
#endif
