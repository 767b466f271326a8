// The smaller alignment index (Ch. Skokos, J. Phys. A 34 (2001) 10029): how far two tangent vectors of unit
// length are from being parallel or opposite at the orbit's end.
#pragma once

#include "kernels/analyses/tangent_user.hpp"

namespace dyn {

struct SaliKeys {
  DYN_KEY(Result, sali_result);
};

template <class Settings>
struct Sali : TangentUser<Sali<Settings>, Settings> {
  using System = typename Settings::System;

  DYN_INLINE void start_vectors(const Mask& lanes) { this->tangents.start_generic(lanes); }
  static DYN_INLINE void renormalise(TangentsOf<Settings>& vectors) { vectors.rescale_all(); }

  DYN_INLINE void finish(const Context<System>& context, int index, Outcome& outcome) const {
    const auto& [a, b] = this->tangents.vector;
    const double length_a = scalar::sqrt(lane(dot(a, a), index));
    const double length_b = scalar::sqrt(lane(dot(b, b), index));
    double sum = 0, difference = 0;
    for (int i = 0; i < System::dimension; ++i) {
      const double u = lane(a[i], index) / length_a;
      const double v = lane(b[i], index) / length_b;
      sum += (u + v) * (u + v);
      difference += (u - v) * (u - v);
    }
    const double sali = scalar::sqrt(smaller(sum, difference));
    if (outcome.whole && !(sali >= 0)) outcome.status = status_gave_up;
    *context.template result<Scalar>(Settings::sali_result, index) = outcome.stored(sali);
  }
};

}  // namespace dyn
