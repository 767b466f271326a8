// The functions that a CPU kernel exports. One thread runs a launch from start to end.
#pragma once

#include "kernels/orbit/group.hpp"

#if !DYN_GPU
namespace dyn {

template <class Program, class Orbit, bool LastPass>
class CpuLaunch {
 public:
  explicit CpuLaunch(const Launch& launch) : launch_(launch), deadline_(launch_deadline(launch)) {}

  void run() {
    u32 end = launch_.units;
    for (u32 slot = 0; slot < end; ++slot) {
      if (launch_.fresh == 0 && launch_.alive[slot] == 0) continue;
      if (!fits(slot)) run_held();
      if (late_ && launch_.fresh == 0) break;
      if (late_ && launch_.granule != 0) {
        end = smaller(end, (slot + launch_.granule - 1) / launch_.granule * launch_.granule);
        if (slot == end) break;
      }
      slots_[held_++] = slot;
    }
    while (held_ != 0) run_held();
    launch_.report->started = end;
    for (u32 slot = 0; slot < end; ++slot) launch_.report->live += launch_.alive[slot];
  }

 private:
  double step_of(u32 slot) const {
    return launch_.records[static_cast<u64>(slot) * stride_ + Group<Orbit>::own_values];
  }

  bool fits(u32 slot) const {
    if (held_ == lane_count) return false;
    return !Orbit::lockstep || launch_.fresh != 0 || held_ == 0 || step_of(slot) == step_of(slots_[0]);
  }

  // Runs the held slots until at least one place is free.
  void run_held() {
    if constexpr (Orbit::ragged) {
      if (launch_.fresh != 0 && loaded_ < held_) {
        held_ = loaded_ + run_group(slots_ + loaded_, held_ - loaded_, true, 0);
      }
      for (const int before = held_; held_ == before && held_ != 0 && !late_;) {
        held_ = run_group(slots_, held_, false, ~0ULL);
      }
      if (late_) held_ = 0;
      loaded_ = held_;
    } else {
      run_group(slots_, held_, launch_.fresh != 0, late_ ? 0 : launch_.step_budget);
      held_ = 0;
    }
  }

  // Moves the slots that stay alive to the front, and returns their number.
  __attribute__((noinline)) int run_group(u32* slots, int count, bool fresh, u64 step_budget) {
    u32 padded[lane_count];
    for (int i = 0; i < lane_count; ++i) padded[i] = slots[i < count ? i : 0];
    Slice slice{deadline_, step_budget, Orbit::ragged && !Orbit::System::carried};
    const u64 unfinished = lane_bits(group_.template run<LastPass>(
        launch_, stride_, padded, mask_of(~0ULL >> (64 - count)), fresh, slice));
    if (step_budget != 0) late_ = slice.late();
    if constexpr (Orbit::ragged) {
      launch_.report->busy_steps += slice.busy_steps;
      launch_.report->lane_steps += slice.steps * lane_count;
    }
    int kept = 0;
    for (int i = 0; i < count; ++i) {
      launch_.alive[padded[i]] = (unfinished >> i) & 1;
      if (launch_.alive[padded[i]] != 0) slots[kept++] = padded[i];
    }
    return kept;
  }

  Group<Orbit> group_{};
  const Launch& launch_;
  const u64 deadline_;
  const u32 stride_ = Program::record_values();
  u32 slots_[lane_count] = {};
  int held_ = 0;
  int loaded_ = 0;  // the held slots that have a record
  bool late_ = false;
};

}  // namespace dyn

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DYN_SURVEY_ENTRY(Program)                                   \
  DYN_EXPORT void dynscan_survey(const dyn::Launch* launch) {       \
    dyn::CpuLaunch<Program, Program::Survey, false>(*launch).run(); \
  }
#define DYN_LABEL_ENTRY(Program)                                            \
  DYN_EXPORT void dynscan_label(const dyn::Launch* launch, dyn::u64 rows) { \
    for (dyn::u64 row = 0; row < rows; ++row) Program::label(*launch, row); \
  }
#define DYN_ENTRIES(Program)                                                                            \
  DYN_INTERRUPT_ENTRY                                                                                   \
  DYN_EXPORT void dynscan_describe(dyn::KernelTraits* traits) { *traits = Program::traits(); }          \
  DYN_EXPORT void dynscan_advance(const dyn::Launch* launch) {                                          \
    dyn::CpuLaunch<Program, Program::Main, true>(*launch).run();                                        \
  }                                                                                                     \
  DYN_EXPORT void dynscan_finish(const dyn::Launch* launch, dyn::u64 bundles) {                         \
    for (dyn::u64 i = 0; i < bundles; ++i) Program::finish_bundle(*launch, {0, 1, launch->scratch}, i); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#endif
