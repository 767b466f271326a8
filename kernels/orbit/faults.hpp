// A *fault* is a place where the equations have no value: beyond gridded data, on a missing value, or at a
// pole of the sphere. It makes them NaN, so steps that go well pay only for a test of that. The generated
// fault() then tells which it was.
#pragma once

#include "kernels/orbit/context.hpp"

namespace dyn {

template <class System>
DYN_INLINE Mask all_finite(const Real (&x)[System::dimension]) {
  Mask finite = is_finite(x[0]);
  DYN_UNROLL
  for (int i = 1; i < System::dimension; ++i) finite = both(finite, is_finite(x[i]));
  return finite;
}

// A map's step. It notes the marker of a lane's first fault in `fault`.
template <class System>
DYN_INLINE void step_watching_for_fault(const Context<System>& context, Real (&x)[System::dimension],
                                        const Moment& at, const Mask& live, Real& fault) {
  Real before[System::dimension];
  copy(x, before);
  System::step(context.constant, before, at, x);
  const Mask spoilt = both(live, both(all_finite<System>(before), !all_finite<System>(x)));
  if (!any(spoilt)) return;
  Real marker;
  System::fault(context.constant, before, at, &marker);
  fault = select(spoilt && fault == Real(0), marker, fault);
}

}  // namespace dyn
