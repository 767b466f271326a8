// What is done with one orbit in the `flow-` rows: fixed steps of RK4, as one would write them for a single
// study. Only the ends of steps are looked at, while dynscan locates crossings, resets and extremes within
// them.
#pragma once

#include "flows.hpp"
#include "scans.hpp"

// Shows the observer each measured point at which the flow's `section` rises through 0, interpolated
// linearly.
template <class Flow, class Observer>
PLAIN void visit_section(const Flow& flow, Observer observe) {
  auto x = flow.start();
  Real height = flow.section(x);
  for (int step = 0; step < steps; ++step) {
    const auto next = rk4_step(flow, x, step * dt, dt);
    const Real next_height = flow.section(next);
    if (step >= transient && height < 0 && next_height >= 0)
      observe(x + height / (height - next_height) * (next - x));
    x = next;
    height = next_height;
  }
}

// The last `Length` crossings, with R for a positive first variable and L for any other.
template <class Flow, int Length>
struct SectionSymbols : Scan<char, Length> {
  static_assert(Length <= 32);

  static PLAIN void orbit(Flow flow, char* result, unsigned*) {
    unsigned bits = 0;
    int count = 0;
    visit_section(flow, [&](const StateOf<Flow>& point) {
      bits = 2 * bits + (point[0] > 0);
      ++count;
    });
    const int size = count < Length ? count : Length;
    for (int i = 0; i < size; ++i) result[i] = (bits >> (size - 1 - i) & 1) != 0 ? 'R' : 'L';
  }
};

// The least period of the last `Longest` + 1 crossings: 0 if there is none, and -2 if there are fewer.
template <class Flow, int Longest>
struct SectionPeriod : Scan<int, 1> {
  static constexpr int kept = Longest + 1;

  static PLAIN void orbit(Flow flow, int* result, unsigned*) {
    StateOf<Flow> ring[kept];
    int count = 0;
    visit_section(flow, [&](const StateOf<Flow>& point) { ring[count++ % kept] = point; });
    *result = count < kept ? -2 : least_period(ring, count);
  }

  static PLAIN int least_period(const StateOf<Flow>* ring, int count) {
    // Unrolled, this search would take so many registers that fewer threads fit on the GPU.
#pragma unroll 1
    for (int period = 1; period <= Longest; ++period) {
      int i = count - kept + period;
#pragma unroll 1
      while (i < count && within(ring[i % kept] - ring[(i - period) % kept], tolerance)) ++i;
      if (i == count) return period;
    }
    return 0;
  }
};

template <class Flow>
struct MeanWithEvents : Scan<Real, dimension_of<Flow>> {
  static PLAIN void orbit(Flow flow, Real* result, unsigned*) {
    auto x = flow.start();
    StateOf<Flow> sum = {};
    for (int step = 0; step < steps; ++step) {
      x = flow.after_events(rk4_step(flow, x, step * dt, dt));
      if (step >= transient) sum = sum + x;
    }
    for (int i = 0; i < dimension_of<Flow>; ++i) result[i] = sum[i] / (steps - transient);
  }
};

template <class Flow>
struct Maxima : Scan<Real, dimension_of<Flow>> {
  static PLAIN void orbit(Flow flow, Real* result, unsigned*) {
    auto x = flow.start();
    auto high = x;
    for (int step = 0; step < steps; ++step) {
      x = rk4_step(flow, x, step * dt, dt);
      for (int i = 0; i < dimension_of<Flow>; ++i)
        high[i] = step < transient || x[i] > high[i] ? x[i] : high[i];
    }
    for (int i = 0; i < dimension_of<Flow>; ++i) result[i] = high[i];
  }
};

// The second half of the state is a tangent vector, which is rescaled after each `Every` steps.
template <class Flow, int Every>
struct FirstExponent : Scan<Real, 1> {
  static_assert(steps % Every == 0 && transient % Every == 0);
  static constexpr int size = dimension_of<Flow>;

  static PLAIN void orbit(Flow flow, Real* result, unsigned*) {
    const Real h = flow.step();
    auto x = flow.start();
    Real growth = 0;
    for (int first = 0; first < steps; first += Every) {
      for (int step = first; step < first + Every; ++step) x = rk4_step(flow, x, step * h, h);
      Real square = 0;
      for (int i = size / 2; i < size; ++i) square += x[i] * x[i];
      const Real shrink = 1 / std::sqrt(square);
      for (int i = size / 2; i < size; ++i) x[i] *= shrink;
      if (first >= transient) growth -= std::log(shrink);
    }
    *result = growth / ((steps - transient) * h);
  }
};

// The state is a point of the plane and two tangent vectors.
template <class Flow>
struct PlanarFtle : Scan<Real, 1> {
  static PLAIN void orbit(Flow flow, Real* result, unsigned*) {
    auto x = flow.start();
    for (int step = 0; step < steps; ++step) x = rk4_step(flow, x, step * dt, dt);
    // The larger singular value of a 2 by 2 matrix.
    const Real stretch = (std::hypot(x[2] + x[5], x[3] - x[4]) + std::hypot(x[2] - x[5], x[3] + x[4])) / 2;
    *result = std::log(stretch) / (steps * dt);
  }
};
