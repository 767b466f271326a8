// Where a group of orbits stands in the scan, and what analyses are shown of them.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/launch.hpp"
#include "kernels/orbit/system.hpp"

namespace dyn {

// The third argument of every generated function.
struct Moment {
  Wide time;  // `t`, which for a map is `n`
  u64 step;   // keys random draws
  const u64* points;
  // For flows.
  const Real* mode = nullptr;       // the side of each switch
  const Real* direction = nullptr;  // a change of the state, and then of time, for derivatives along it
  Real event = Real(0);             // the number of the event whose reset is wanted
  const Real* shared = nullptr;     // see kernels/flow/stage.hpp
  void* memory = nullptr;           // of a map's system file, or the history of a system with delays
  int stage = 0;                    // what an analysis's stage_after() gave
  const Real* noise = nullptr;      // see kernels/flow/noise.hpp
  const Real* delayed = nullptr;    // each delay's value and then its rate, if they have been looked up
  bool is_straggler = false;        // Most other orbits of a map may have been skipped to their end.
};

// Generated functions as objects.
#define DYN_FUNCTION(name) \
  [](const Real* c, const Real* x, const Moment& at, Real* out) { name(c, x, at, out); }

// Stands in for a part that a scan does not have.
struct Absent {
  template <class Visitor>
  DYN_INLINE void serialise(Visitor&) {}
};

// Stands in for the history of a system without delays; see kernels/delay/history.hpp.
struct NoHistory : Absent {
  using Recalled = Absent;
  using Window = Absent;
};

// Those of the bundle that holds a row of the batch.
template <class System>
DYN_INLINE u64* accumulators_of(const Launch& launch, u64 row) {
  const u64 first_point = launch.first_unit * points_in_unit<System>();
  const u64 bundle = (first_point + row) / System::bundle_points() - first_point / System::bundle_points();
  return launch.accumulators + bundle * System::accumulator_words();
}

// What stays fixed along the orbits of one group. It is rebuilt from the points' indices at each launch.
template <class System>
struct Context {
  const Launch& launch;
  u64 point[lane_count];       // the index in the scan
  u64 row[lane_count];         // the index in the batch
  u64* bundle[lane_count];     // the accumulators of the point's bundle
  Wide input[System::inputs];  // the values of the axes
  Real constant[System::constants];
  // These two move on with the orbits. They are here so that every generated function can be given them.
  typename System::History* history = nullptr;
  mutable Real noise[larger<int>(System::noises, 1)];

  DYN_INLINE explicit Context(const Launch& of) : launch(of) {
    if constexpr (System::noises > 0) fill(noise, Real(0));
  }

  DYN_COLD void move_to(const u32* slots, const Wide& place_in_line) {
    const u64 first_point = launch.first_unit * points_in_unit<System>();
    for (int i = 0; i < lane_count; ++i) {
      row[i] = slots[i] * points_in_unit<System>() + static_cast<u64>(lane(place_in_line, i));
      point[i] = first_point + row[i];
      if (System::chooses_units && launch.chosen != nullptr)
        point[i] += (launch.chosen[slots[i]] - launch.first_unit - slots[i]) * points_in_unit<System>();
      if constexpr (System::bundle_status_result >= 0) bundle[i] = accumulators_of<System>(launch, row[i]);
      double values[System::inputs] = {};
      System::locate(point[i], launch.tables, values);
      DYN_UNROLL
      for (int k = 0; k < System::inputs; ++k) set_lane(input[k], i, values[k]);
    }
    System::prepare(input, point, constant);
  }

  // Of a map.
  DYN_INLINE Moment at_step(u64 step, void* memory = nullptr) const {
    Moment at{Wide(static_cast<double>(step)), step, point};
    at.memory = System::has_history ? history : memory;
    return at;
  }

  // Of a flow.
  DYN_INLINE Moment at_time(const Wide& time, const Real* mode = nullptr,
                            const Real* direction = nullptr) const {
    Moment at{time, 0, point, mode, direction};
    if constexpr (System::has_history) at.memory = history;
    if constexpr (System::noises > 0) at.noise = noise;
    return at;
  }

  // A lane's row of `width` values in a result.
  template <class T>
  DYN_INLINE T* result(int id, int index, u64 width = 1) const {
    return reinterpret_cast<T*>(launch.results[id]) + row[index] * width;
  }
};

// A measured state: the variables, then the recorded terms.
template <class System>
struct Sample {
  Real value[System::observables];
  Moment at;

  DYN_INLINE Sample(const Context<System>& context, const Real (&x)[System::dimension], const Moment& moment)
      : at(moment) {
    System::observe(context.constant, x, at, value);
  }
};

// What is known of one finished orbit. Analyses may add to it for those that come later in the list.
struct Outcome {
  Status status;
  int period = 0;
  u8 doubts;

  // Whether the orbit ran to its end.
  bool whole;
  DYN_INLINE explicit Outcome(u8 marker)
      : status(static_cast<Status>(marker & status_bits)),
        doubts(marker & ~status_bits),
        whole(status == status_ok || status == status_no_crossing) {}

  // A value fit to be stored: NaN for an orbit that failed, and every NaN the same.
  DYN_INLINE Scalar stored(double value) const {
    return static_cast<Scalar>(
        whole && value == value ? value : not_a_number());  // NOLINT(misc-redundant-expression)
  }
};

template <class System>
DYN_INLINE Mask within_bound(const Real (&x)[System::dimension]) {
  const Real bound = System::bound();
  Mask inside = abs(x[0]) <= bound;
  DYN_UNROLL
  for (int i = 1; i < System::dimension; ++i) inside = inside && abs(x[i]) <= bound;
  return inside;
}

// a - b, for an angle the short way round.
template <class System>
DYN_INLINE void difference(const Context<System>& context, const Real* a, const Real* b,
                           Real (&out)[System::dimension]) {
  Real circumference[System::dimension];
  System::circumferences(context.constant, a, Moment{}, circumference);
  DYN_UNROLL
  for (int i = 0; i < System::dimension; ++i) {
    out[i] = a[i] - b[i];
    if (System::is_angle(i)) out[i] = out[i] - circumference[i] * round(out[i] / circumference[i]);
  }
}

// Whether each variable of two states is within its tolerance. Angles are compared around the circle.
template <class System>
DYN_INLINE Mask close_together(const Context<System>& context, const Real* a, const Real* b,
                               const Real (&tolerance)[System::dimension]) {
  Real circumference[System::dimension];
  System::circumferences(context.constant, a, Moment{}, circumference);
  Mask close = all_lanes();
  DYN_UNROLL
  for (int i = 0; i < System::dimension; ++i) {
    Real gap = abs(a[i] - b[i]);
    if (System::is_angle(i)) gap = lesser(abs(circumference[i]) - gap, gap);
    close = close && gap <= tolerance[i];
  }
  return close;
}

template <class System>
DYN_INLINE Mask close_together(const Context<System>& context, const Real* a, const Real* b,
                               Scalar tolerance) {
  Real each[System::dimension];
  fill(each, Real(tolerance));
  return close_together(context, a, b, each);
}

}  // namespace dyn
