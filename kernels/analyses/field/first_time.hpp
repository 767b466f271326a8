// The first sample at which a condition holds at any site.
#pragma once

#include "kernels/field/orbit.hpp"

namespace dyn {

struct FieldFirstTimeKeys {
  DYN_KEY(Terms, holds);  // 1 where the condition does, and else 0
  DYN_KEY(Size, holds_means);
  DYN_KEY(Flag, same_everywhere);
  DYN_KEY(Flag, stop);  // the orbit ends there
  DYN_KEY(Result, first_time_result);
};

template <class Settings>
struct FieldFirstTime : FieldAnalysis<Settings> {
  using Field = FieldOf<typename Settings::System>;

  static constexpr Hooks hooks = field_observer | when(Settings::stop, Hook::stopped);

  u64 found;  // the step; 0 until then

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(found);
  }
  DYN_INLINE void reset(Field&) { found = 0; }
  DYN_INLINE Mask stopped() const { return found != 0 ? all_lanes() : no_lanes(); }

  DYN_INLINE u64 due(const FieldClock& clock, u64 from) const {
    return found != 0 ? never : clock.sample_from(larger(from, this->begin + 1));
  }

  DYN_HOT_LOOP void visit(Field& field) {
    field.template take_means<Settings::holds_means>();
    const auto holds = [&](const Site& site) {
      Real value[1];
      field.evaluate(site, DYN_FUNCTION(Settings::holds), value);
      return value[0] != Real(0);
    };
    if (Settings::same_everywhere ? any(holds(Site{})) : field.anywhere(holds)) found = field.n;
  }

  DYN_INLINE void finish(Field& field, Outcome&) {
    if (field.team.leads())
      *field.context.template result<double>(Settings::first_time_result, 0) =
          found != 0 ? field.clock.time(found) : not_a_number();
  }
};

}  // namespace dyn
