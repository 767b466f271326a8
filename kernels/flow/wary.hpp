// The lookout of a cruise among surfaces, or with a section whose crossings cannot wait. All their terms must
// be tame, as kernels/flow/crossings.hpp explains it.
#pragma once

#include "kernels/flow/section.hpp"

namespace dyn {

template <class System>
struct WaryLookout {
  static constexpr bool wary = true;
  static constexpr u32 lengthening = 2;
  static constexpr int guards = System::guard_count;
  static constexpr bool has_zeros = System::Section::finds_zeros;

  static constexpr bool all_are_tame() {
    bool tame = !has_zeros || System::section_is_tame;
    if constexpr (guards > 0) {
      for (int j = 0; j < guards; ++j) tame = tame && System::guard_is_tame(j) != 0;
    }
    return tame;
  }

  static constexpr int watches = guards + (has_zeros ? 1 : 0);
  Watch watch[larger(watches, 1)];  // the guards', and then the section's
  Real mode[larger<int>(System::mode_count, 1)];

  template <class OwnSurfaces, class Section>
  DYN_INLINE WaryLookout(const OwnSurfaces& surfaces, const Section& section) {
    if constexpr (guards > 0) {
      DYN_UNROLL
      for (int j = 0; j < guards; ++j) watch[j] = surfaces.watch[j];
      copy(surfaces.mode, mode);
    }
    if constexpr (has_zeros) watch[guards] = section.watch;
  }

  DYN_INLINE const Real* modes() const { return mode; }

  // The lanes whose watches need not be shown the steps that are not obstructed.
  DYN_INLINE Mask is_calm(const Real& step_size) const {
    Mask calm = all_lanes();
    DYN_UNROLL
    for (int j = 0; j < watches; ++j) calm = both(calm, watch[j].is_calm(step_size));
    return calm;
  }

  DYN_INLINE Mask obstructed(const FlowStep<System>& step) const {
    Mask clear = all_lanes();
    if constexpr (guards > 0) {
      Real bounds[guards][4];
      step.bound(DYN_FUNCTION(System::guards), DYN_FUNCTION(System::guard_rates), bounds);
      DYN_UNROLL
      for (int j = 0; j < guards; ++j) clear = both(clear, watch[j].stays(bounds[j]));
    }
    if constexpr (has_zeros) {
      Real bounds[4];
      ZeroSection<System>::bound(step, bounds);
      clear = both(clear, watch[guards].stays(bounds));
    }
    return !clear;
  }
};

}  // namespace dyn
