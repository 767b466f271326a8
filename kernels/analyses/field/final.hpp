// What an analysis of a field's last state alone derives from. It needs only its own finish().
#pragma once

#include "kernels/field/orbit.hpp"

namespace dyn {

template <class Settings>
struct FinalAnalysis : FieldAnalysis<Settings> {
  using Field = FieldOf<typename Settings::System>;
  static constexpr Hooks hooks = field_observer;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor&) {}
  DYN_INLINE void reset(Field&) {}
  DYN_INLINE u64 due(const FieldClock&, u64) const { return never; }
  DYN_INLINE void visit(Field&) {}
};

}  // namespace dyn
