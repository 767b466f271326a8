// The mean exponential growth factor of nearby orbits (P. M. Cincotta and C. Simó, A&AS 147 (2000) 205).
// With L(t) the logarithm of a tangent vector's length, Y(t) is 2/t times the integral of s dL(s) up to t,
// and the result is the time average of Y. Both integrals take the trapezoidal rule over the orbit's steps.
#pragma once

#include "kernels/analyses/tangent_user.hpp"

namespace dyn {

struct MegnoKeys {
  DYN_KEY(Result, megno_result);
};

template <class Settings>
struct Megno : TangentUser<Megno<Settings>, Settings, true> {
  using System = typename Settings::System;
  using Carrier = TangentUser<Megno, Settings, true>;
  static constexpr Hooks hooks = Carrier::hooks | Hook::settle;

  // At the end of the last step: t, L and Y, and the two integrals.
  enum { time, log_length, factor, weighted_growth, summed_factor, values };
  Wide last[values];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    Carrier::serialise(visit);
    visit(last);
  }
  DYN_INLINE void reset(const Context<System>& context) {
    Carrier::reset(context);
    fill(last, Wide(0.0));
  }

  DYN_INLINE void start_vectors(const Mask& lanes) {
    this->tangents.start_generic(lanes);
    this->tangents.start_measuring(lanes);
  }
  static DYN_INLINE void renormalise(TangentsOf<Settings>& vectors) { vectors.rescale_all(); }
  DYN_INLINE void settle() { this->tangents.settle(); }

  DYN_INLINE void watch(const Wide& elapsed, const Mask& lanes) {
    Wide now[values];
    now[time] = elapsed;
    now[log_length] = this->tangents.log_length(0);
    now[weighted_growth] =
        last[weighted_growth] + (elapsed + last[time]) * Wide(0.5) * (now[log_length] - last[log_length]);
    now[factor] = Wide(2.0) * now[weighted_growth] / elapsed;
    now[summed_factor] =
        last[summed_factor] + (now[factor] + last[factor]) * Wide(0.5) * (elapsed - last[time]);
    copy_where(lanes && elapsed > Wide(0.0), now, last);
  }

  DYN_INLINE void finish(const Context<System>& context, int index, Outcome& outcome) const {
    const double megno = lane(last[summed_factor], index) / lane(last[time], index);
    const bool finite = megno > -infinity() && megno < infinity();
    if (outcome.whole && !finite) outcome.status = status_gave_up;
    *context.template result<Scalar>(Settings::megno_result, index) =
        outcome.stored(finite ? megno : not_a_number());
  }
};

}  // namespace dyn
