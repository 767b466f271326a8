// The functions that a field's kernel exports. A team that spans the device runs the units one after the
// other.
#pragma once

#include "kernels/field/orbit.hpp"

namespace dyn {

template <class SystemType, class... Member>
struct FieldProgram {
  using System = SystemType;
  using Orbit = FieldOrbit<System, Member...>;

  static constexpr bool pipelined = Tiles<System>::depth != 0;
  // On a multiprocessor. 0 leaves it to the compiler.
  static constexpr int least_blocks = pipelined        ? pipeline_threads / System::team_threads
                                      : OnMesh<System> ? 2
                                                       : 0;

  static constexpr u32 shared_bytes() {
    if constexpr (DYN_GPU && pipelined) {
      static_assert(Windows<System>::cells * sizeof(Scalar) < shared_sizes[shared_class] << 10);
      return Windows<System>::cells * sizeof(Scalar);
    }
    return 0;
  }

  static DYN_INLINE KernelTraits traits() {
    return {.record_values = Orbit::record_values(),
            .lanes = lane_count,
            .crew = 1,
            .tiled = 0,
            .ragged = 0,
            .team_threads = System::team_threads,
            .team_blocks =
                System::spans_device ? (FieldOf<System>::array_cells - 1) / System::team_threads + 1 : 0,
            .shared_bytes = shared_bytes(),
            .work_bytes = Orbit::work_bytes()};
  }

  static DYN_INLINE void advance(const Launch& launch) {
    constexpr bool in_turn = !DYN_GPU || System::spans_device;
    FieldTeam<System> team(launch);
    const u64 deadline = launch_deadline(launch);
    u32 first = 0;
#if DYN_GPU
    if (!in_turn) first = blockIdx.x;
#endif
    u32 end = in_turn ? launch.units : first + 1;
    u8* work = launch.work + first * Orbit::work_bytes();
    u32 live = 0;
    bool may_step = first == 0;
    DYN_ROLLED
    for (u32 slot = first; slot < end; ++slot) {
      if (launch.fresh == 0 && launch.alive[slot] == 0) continue;
      const bool late = !may_step && team.any(team.leads() && clock_nanoseconds() >= deadline);
      if (late && in_turn && launch.fresh != 0 && launch.granule != 0) {
        end = slot;
        break;
      }
      Orbit orbit;
      const bool alive = (late && launch.fresh == 0) || orbit.run(launch, team, slot, work, deadline, !late);
      team.sync();
      if (team.leads()) launch.alive[slot] = alive ? 1 : 0;
      live += alive ? 1 : 0;
      may_step = false;
    }
    if (!team.leads()) return;
    merge_sum(&launch.report->live, live);
    if (in_turn) launch.report->started = end;
  }
};

}  // namespace dyn

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#if DYN_GPU
#define DYN_FIELD_ENTRIES(Program)                                                                        \
  extern "C" __global__ void dynscan_describe(dyn::KernelTraits* traits) { *traits = Program::traits(); } \
  extern "C" __global__ void __launch_bounds__(Program::System::team_threads, Program::least_blocks)      \
      dynscan_advance(const dyn::Launch launch) {                                                         \
    Program::advance(launch);                                                                             \
  }
#else
#define DYN_FIELD_ENTRIES(Program)                                                             \
  DYN_INTERRUPT_ENTRY                                                                          \
  DYN_EXPORT void dynscan_describe(dyn::KernelTraits* traits) { *traits = Program::traits(); } \
  DYN_EXPORT void dynscan_advance(const dyn::Launch* launch) { Program::advance(*launch); }
#endif
// NOLINTEND(bugprone-macro-parentheses)
