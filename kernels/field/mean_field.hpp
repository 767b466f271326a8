// RK4 for a small network whose nodes meet only through totals, in the registers of one warp. Each thread
// holds one node of each strip. The bits are those of the general way.
#pragma once

#include "kernels/field/network.hpp"
#include "kernels/field/registers.hpp"

namespace dyn {

template <class System>
struct MeanField {
  using Grid = Sites<System>;
  static constexpr int strips = Grid::padded / 32;
  static constexpr int variables = System::dimension;

  static constexpr bool fits() {
    if constexpr (DYN_GPU && System::network) {
      int values = 3 * variables;  // that a node keeps
      for (int which = 0; which < System::means; ++which) {
        if ((System::step_means >> which & 1) == 0 || System::gathered_array(which) < 0) continue;
        if (System::gathered_kind(which) == gathered_sum && (System::fixed_means >> which & 1) == 0)
          return false;
        ++values;
      }
      return System::team_threads == 32 && !System::spans_device && Grid::chunks == 1 &&
             values * strips * sizeof(Scalar) <= 512;
    }
    return false;
  }

#if DYN_GPU
  template <class Field>
  static DYN_INLINE void integrate(Field& field, u64 end, double dt) {
    const StageSizes sizes(dt);
    Real x[strips][System::leaves], start[strips][variables], sum[strips][variables];
    each_node([&](int i, const Site& site) {
      field.gather(
          site, 0, [&](int variable) { return field.array(0, variable); }, x[i]);
      // The padding is stepped too, and must not take the slow way through a sine.
      unrolled<variables>(
          [&](auto v) { start[i][v.value] = x[i][v.value] = Grid::valid(site) ? x[i][v.value] : 1; });
    });
    DYN_ROLLED
    for (; field.n < end; ++field.n) {
      unrolled<4>([&](auto number) {
        constexpr int s = decltype(number)::value;
        const Moment at{field.clock.time(field.n) + stage_node(s) * dt, 0, field.context.point};
        unrolled<System::levels>([&](auto level) { gather<decltype(level)::value>(field, at, x); });
        each_node([&](int i, const Site& site) {
          Real slope[variables];
          System::step(field.context.constant, x[i], at, slope);
          unrolled<variables>([&](auto v) {
            Real next = take_stage<s>(start[i][v.value], slope[v.value], sum[i][v.value], sizes);
            if (s == 3 && System::is_angle(v.value)) field.wrap(next, v.value);
            x[i][v.value] = Grid::valid(site) ? next : 1;
            if constexpr (s == 3) start[i][v.value] = x[i][v.value];
          });
        });
      });
    }
    each_node([&](int i, const Site& site) {
      unrolled<variables>([&](auto v) { field.array(0, v.value)[site.offset] = start[i][v.value]; });
    });
    field.team.sync();
  }

 private:
  template <class F>
  static DYN_INLINE void each_node(F&& visit) {
    unrolled<strips>([&](auto i) { visit(i.value, Grid::at(32 * i.value + threadIdx.x % 32)); });
  }

  template <int Level, class Field>
  static DYN_INLINE void gather(const Field& field, const Moment& at, Real (&x)[strips][System::leaves]) {
    Real terms[strips][larger<int>(System::means, 1)];
    each_node([&](int i, const Site&) { System::mean_terms(field.context.constant, x[i], at, terms[i]); });
    unrolled<System::leaves>([&](auto leaf) {
      constexpr int j = decltype(leaf)::value;
      constexpr int which = System::leaf_kind(j) == leaf_mean ? System::leaf_index(j) : System::means;
      constexpr bool moves = ((System::step_means & ~System::fixed_means) >> which & 1) != 0;
      if constexpr (moves && System::gathered_level(which) == Level) {
        if constexpr (System::gathered_kind(which) == gathered_value) {
          each_node([&](int i, const Site&) { x[i][j] = terms[i][which]; });
        } else {
          double total = 0;
          each_node([&](int i, const Site& site) { total += Grid::valid(site) ? terms[i][which] : 0; });
          const Real result = Field::template from_total<which>(Grid::add_in_warp(total));
          each_node([&](int i, const Site&) { x[i][j] = result; });
        }
      }
    });
  }
#else
  template <class Field>
  static void integrate(Field&, u64, double);
#endif
};

}  // namespace dyn
