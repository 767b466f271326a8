// A map's orbit runs in phases, between the steps at which analyses begin, and each phase is compiled with
// only the analyses that are active in it. The order in which they begin is part of the scan's shape. The
// steps themselves are arguments, so a phase may be empty.
#pragma once

#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct MapKeys {
  DYN_KEY(Size, phases);
  DYN_KEY(Counts, phase_end);
  DYN_KEY(Size, longest_cycle);  // that is sought among exact repeats
};

// What a list of analyses does in one phase.
template <class Analyses, int Number>
struct Phase;

template <class... Member, int Number>
struct Phase<AnalysisList<Member...>, Number> {
  template <class One>
  static constexpr bool prepares = One::prepare_phase <= Number;
  template <class One>
  static constexpr bool measures = One::begin_phase <= Number;
  template <Hook H>
  static constexpr bool has = ((prepares<Member> && Member::hooks.has(H)) || ...);

  template <class One>
  static constexpr bool awaits_begin = measures<One>&& One::may_begin_later;

  static constexpr bool awaits = (awaits_begin<Member> || ...);
  static constexpr bool is_idle = !(prepares<Member> || ...);

  // Whether the analysis can do without the laps of any exact cycle.
  template <class One>
  static constexpr bool skips_any = !prepares<One> || One::hooks.has(Hook::observe_repeated) ||
                                    !(One::hooks.has(Hook::observe) || One::hooks.has(Hook::before_step));
  static constexpr bool may_skip =
      ((skips_any<Member> || (!measures<Member> && Member::hooks.has(Hook::longest_skip))) && ...) && !awaits;

  // The longest exact cycle whose laps may be skipped.
  static DYN_INLINE u32 longest_skip() {
    u32 longest = ~0U;
    AnalysisList<Member...>::template each_type<Hook::longest_skip>([&](auto tag) {
      using One = typename decltype(tag)::Type;
      if (!skips_any<One>) longest = smaller(longest, One::longest_skip());
    });
    return longest;
  }
};

}  // namespace dyn
