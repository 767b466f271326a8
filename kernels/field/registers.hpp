// The classical Runge-Kutta method for a PDE, and its form for a ring that fits in its team's registers: each
// thread holds a run of sites, and gets its neighbours' by shuffles or from the field's buffers.
#pragma once

#include "kernels/field/sites.hpp"

namespace dyn {

struct StageSizes {
  Real half, whole, sixth;

  DYN_INLINE explicit StageSizes(double dt)
      : half(static_cast<Scalar>(dt / 2)),
        whole(static_cast<Scalar>(dt)),
        sixth(static_cast<Scalar>(dt / 6)) {}
};

DYN_INLINE constexpr double stage_node(int stage) { return stage == 0 ? 0 : stage == 3 ? 1 : 0.5; }

// Adds the slope to the step's sum, and returns the next stage's value, or the step's end.
template <int Stage>
DYN_INLINE Real take_stage(const Real& start, const Real& slope, Real& sum, const StageSizes& sizes) {
  sum = Stage == 0 ? slope : Stage == 3 ? sum + slope : fma(Real(2), slope, sum);
  return Stage == 3 ? fma(sizes.sixth, sum, start) : fma(Stage == 2 ? sizes.whole : sizes.half, slope, start);
}

template <class System, int Layers>
struct InRegisters {
  static constexpr int threads = System::team_threads;
  static constexpr int run = (Sites<System>::columns + threads - 1) / threads;
  static constexpr int reach = System::reach(2);
  static constexpr int variables = System::dimension;
  static constexpr int arrays = Layers * variables;
  static constexpr bool shuffles = threads == 32 && reach <= run;
  static constexpr bool fit = DYN_GPU && !System::spans_device && Sites<System>::rows == 1 &&
                              Sites<System>::columns % threads == 0 && System::edge(2) == edge_periodic &&
                              System::step_means == 0 &&
                              arrays * run * sizeof(Scalar) <= (threads <= 256 ? 192 : 64);

#if DYN_GPU
  template <class Field>
  static DYN_INLINE void integrate(Field& field, u64 end, double dt) {
    const StageSizes sizes(dt);
    const u32 first = threadIdx.x * run;
    Real start[arrays][run], sum[arrays][run], stage[arrays][run];
    each_value([&](int a, int i) { stage[a][i] = start[a][i] = field.array(0, a)[first + i]; });
    DYN_ROLLED
    for (; field.n < end; ++field.n) {
      unrolled<4>([&](auto number) {
        constexpr int s = decltype(number)::value;
        Real slope[arrays][run];
        slopes<1 + s % 2>(
            field, stage,
            field.clock.start + static_cast<double>(field.n) * field.clock.dt + stage_node(s) * dt, slope);
        each_value([&](int a, int i) {
          stage[a][i] = take_stage<s>(start[a][i], slope[a][i], sum[a][i], sizes);
          if constexpr (s == 3) start[a][i] = stage[a][i];
        });
      });
    }
    each_value([&](int a, int i) { field.array(0, a)[first + i] = start[a][i]; });
    field.team.sync();
  }

 private:
  template <class F>
  static DYN_INLINE void each_value(F&& visit) {
    unrolled<arrays * run>([&](auto i) { visit(i.value / run, i.value % run); });
  }

  template <int Buffer, class Field>
  static DYN_INLINE void slopes(Field& field, const Real (&values)[arrays][run], double time,
                                Real (&out)[arrays][run]) {
    Real line[arrays][run + 2 * reach];
    if constexpr (!shuffles) {
      each_value([&](int a, int i) {
        if (i < reach || i >= run - reach)
          field.array_in(Buffer, 0, a)[i * threads + threadIdx.x] = values[a][i];
      });
      field.team.sync();
    }
    unrolled<arrays*(run + 2 * reach)>([&](auto place) {
      constexpr int a = decltype(place)::value / (run + 2 * reach);
      constexpr int i = decltype(place)::value % (run + 2 * reach) - reach;
      constexpr int within = (i + reach * run) % run;
      const u32 holder = (threadIdx.x + (i - within) / run + reach * threads) % threads;
      if constexpr (i == within) {
        line[a][i + reach] = values[a][i];
      } else if constexpr (shuffles) {
        line[a][i + reach] = __shfl_sync(~0U, values[a][within], holder);
      } else {
        line[a][i + reach] = field.array_in(Buffer, 0, a)[within * threads + holder];
      }
    });
    unrolled<run>([&](auto place) {
      constexpr int i = decltype(place)::value;
      const Site site = Sites<System>::at(threadIdx.x * run + i);
      Real x[Layers][System::leaves], slope[Layers][variables];
      unrolled<Layers * System::leaves>([&](auto leaf) {
        constexpr int layer = decltype(leaf)::value / System::leaves;
        constexpr int j = decltype(leaf)::value % System::leaves;
        constexpr int offset = System::leaf_offset(3 * j + 2);
        if constexpr (System::leaf_kind(j) != leaf_value) {
          x[layer][j] = field.template other_leaf<j>(site, layer);
        } else if constexpr (offset >= -reach && offset <= reach) {
          x[layer][j] = line[layer * variables + System::leaf_index(j)][reach + i + offset];
        }
      });
      const Moment at{time, 0, field.context.point};
      System::step(field.context.constant, x[0], at, slope[0]);
      if constexpr (Layers > 1)
        System::template tangent<Layers - 1>(field.context.constant, x[0], at, x + 1, slope + 1);
      unrolled<arrays>([&](auto a) { out[a.value][i] = slope[a.value / variables][a.value % variables]; });
    });
  }
#else
  template <class Field>
  static void integrate(Field&, u64, double);
#endif
};

}  // namespace dyn
