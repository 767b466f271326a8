// Integrals of terms over a PDE's domain, in its last field.
#pragma once

#include "kernels/analyses/field/final.hpp"

namespace dyn {

struct FieldIntegralKeys {
  DYN_KEY(Size, integrals);
  DYN_KEY(Terms, integrands);  // With finite differences, each is multiplied by its site's volume.
  DYN_KEY(Size, integrand_means);
  DYN_KEY(Result, integrals_result);
};

template <class Settings>
struct FieldIntegrals : FinalAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  static constexpr int count = Settings::integrals;

  DYN_COLD void finish(Field& field, Outcome& outcome) {
    if (outcome.whole) field.template take_means<Settings::integrand_means>();
    auto* results = field.context.template result<Scalar>(Settings::integrals_result, 0, count);
    unrolled<count>([&](auto k) {
      const double total = outcome.whole ? integral<decltype(k)::value>(field) : 0;
      if (field.team.leads()) results[k.value] = outcome.stored(total);
    });
  }

 private:
  template <int K>
  static DYN_INLINE double integral(Field& field) {
    const auto term = [&](const Site& site) {
      Real values[count];
      field.evaluate(site, DYN_FUNCTION(Settings::integrands), values);
      return values[K];
    };
    if constexpr (OnMesh<System>) {
      return field.integral(term);
    } else {
      return field.sum(term);
    }
  }
};

}  // namespace dyn
