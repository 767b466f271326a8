// When the orbits of a launch must pause.
#pragma once

#include "kernels/lanes/crew.hpp"
#include "kernels/launch.hpp"

#if !DYN_GPU
#include <time.h>  // NOLINT(modernize-deprecated-headers): the C header compiles faster
#endif

namespace dyn {

#if !DYN_GPU
// Another thread of the host sets it, to make all launches pause at once: the clock then stands at the end of
// time.
inline bool interrupted = false;
#define DYN_INTERRUPT_ENTRY \
  DYN_EXPORT void dynscan_interrupt(bool on) { __atomic_store_n(&dyn::interrupted, on, __ATOMIC_RELAXED); }
#endif

DYN_INLINE u64 clock_nanoseconds() {
#if DYN_GPU
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  if (__atomic_load_n(&interrupted, __ATOMIC_RELAXED)) return ~0ULL;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<u64>(now.tv_sec) * 1000000000 + now.tv_nsec;
#endif
}

#if DYN_GPU
// Blocks start at different times, so the first one tells the others when the launch began.
DYN_INLINE u64 launch_deadline(const Launch& launch) {
  __shared__ u64 deadline;
  if (threadIdx.x == 0) {
    u64 start = *static_cast<volatile u64*>(&launch.report->started_at);
    if (start == 0) {
      const u64 now = clock_nanoseconds();
      start = atomicCAS(&launch.report->started_at, 0ULL, now);
      if (start == 0) start = now;
    }
    deadline = start + launch.nanoseconds;
  }
  __syncthreads();
  return deadline;
}
#else
DYN_INLINE u64 launch_deadline(const Launch& launch) {
  const u64 now = clock_nanoseconds();
  return now == ~0ULL ? now : now + launch.nanoseconds;
}
#endif

// The clock decides only where an orbit pauses, never what it computes.
struct Slice {
  u64 deadline;
  u64 step_budget;
  bool refills = false;  // pause when an orbit ends, so that its lane can take another
  // On a GPU, the budget serves to gather the orbits of thin warps, so it counts from when a warp became
  // thin.
  bool regroups = false;
  u64 thinned_at = 0;
  u64 steps = 0;
  u64 next_clock = 1;
  u64 busy_steps = 0;  // summed over lanes, by steppers whose lanes can idle

  DYN_INLINE bool late() const { return crew::all(clock_nanoseconds() >= deadline); }
  // The clock is read after the first steps, and then about every `interval`.
  DYN_INLINE bool over(u64 interval) {
#if DYN_GPU
    if (regroups && __popc(__activemask()) >= 30) thinned_at = steps;
#endif
    if (steps - thinned_at >= step_budget) return true;
    if (steps < next_clock) return false;
    next_clock = steps + interval;
    return late();
  }
};

}  // namespace dyn
