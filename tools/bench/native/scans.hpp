// What a thread, or one turn of the CPU's loop, does with one orbit. The design is that of the AnTGPU thesis,
// with nearby orbits for exponents and atomic counts in global memory; the definitions are dynscan's.
#pragma once

#include "methods.hpp"
#include "systems.hpp"

// A result is `Width` values, and each orbit has `Cells` counters of its own. Both start as zeros.
template <class ValueType, int Width, int Cells = 0>
struct Scan {
  using Value = ValueType;
  static constexpr int width = Width;
  static constexpr int cells = Cells;
  static constexpr bool sums_in_warps = false;

  // On the host, once all the `count` orbits that share the result have ended.
  static void conclude(Value*, double /*count*/) {}
};

template <class System>
constexpr int dimension_of = sizeof(StateOf<System>) / sizeof(Real);

// Takes `count` steps, and returns false if the orbit diverged. Like dynscan, it tests that every 512 steps.
template <class System, class Observer>
PLAIN bool iterate(const System& next, StateOf<System>& x, int count, Observer observe) {
  for (; count > 0; count -= 512) {
    const int block = count < 512 ? count : 512;
    for (int i = 0; i < block; ++i) {
      x = next(x);
      observe();
    }
    if (!within(x, bound)) return false;
  }
  return true;
}

template <class System>
PLAIN bool skip(const System& next, StateOf<System>& x, int count) {
  return iterate(next, x, count, [] {});
}

template <class System>
struct Range : Scan<Real, 2> {
  static PLAIN void orbit(System system, Real* result, unsigned*) {
    auto x = system.start();
    Real low = INFINITY;
    Real high = -INFINITY;
    const bool bounded = skip(system, x, transient) && iterate(system, x, steps - transient, [&] {
                           low = x[0] < low ? x[0] : low;
                           high = x[0] > high ? x[0] : high;
                         });
    result[0] = bounded ? low : NAN;
    result[1] = bounded ? high : NAN;
  }
};

template <class System>
struct LastState : Scan<Real, dimension_of<System>> {
  static PLAIN void orbit(System system, Real* result, unsigned*) {
    auto x = system.start();
    if (!skip(system, x, steps)) x = NAN * x;
    for (int i = 0; i < dimension_of<System>; ++i) result[i] = x[i];
  }
};

template <class Flow>
struct CashKarp : Scan<Real, dimension_of<Flow>> {
  static PLAIN void orbit(Flow flow, Real* result, unsigned*) {
    const auto x = cash_karp(flow, flow.start(), steps * dt);
    for (int i = 0; i < dimension_of<Flow>; ++i) result[i] = x[i];
  }
};

// Whether two orbits stay within the tolerance for `count` steps.
template <class System>
PLAIN bool keeps_returning(const System& system, StateOf<System> behind, StateOf<System> ahead, int count) {
  for (int i = 0; i < count; ++i) {
    behind = system(behind);
    ahead = system(ahead);
    if (!within(ahead - behind, tolerance)) return false;
  }
  return true;
}

// Shows the observer the last `longest` states, with their places.
template <class System, class Observer>
PLAIN int period_of(const System& system, int longest, Observer observe) {
  auto x = system.start();
  if (!skip(system, x, steps - longest)) return -1;
  const auto reference = x;
  int period = 0;
  int taken = 0;
  const bool bounded = iterate(system, x, longest, [&] {
    observe(x, taken++);
    if (period == 0 && within(x - reference, tolerance) &&
        keeps_returning(system, reference, x, longest - taken))
      period = taken;
  });
  return bounded ? period : -1;
}

template <class System, int Longest>
struct Period : Scan<int, 1> {
  static PLAIN void orbit(System system, int* result, unsigned*) {
    *result = period_of(system, Longest, [](const StateOf<System>&, int) {});
  }
};

// The least rotation of the last period, with L for a negative state and R for any other.
template <class System, int Longest>
struct Symbols : Scan<char, Longest> {
  static PLAIN void orbit(System system, char* result, unsigned*) {
    char letters[Longest];
    const int period = period_of(system, Longest,
                                 [&](const StateOf<System>& x, int i) { letters[i] = x[0] < 0 ? 'L' : 'R'; });
    if (period < 0) return;
    const int size = period == 0 ? Longest : period;
    const auto at = [&](int i) { return letters[Longest - size + (i < size ? i : i - size)]; };
    int least = 0;
    for (int start = 1; start < size; ++start) {
      int i = 0;
      while (i < size && at(start + i) == at(least + i)) ++i;
      if (i < size && at(start + i) < at(least + i)) least = start;
    }
    for (int i = 0; i < size; ++i) result[i] = at(least + i);
  }
};

// Wolf's method: `Count` nearby orbits, whose offsets are made orthonormal after each `Every` steps.
template <class System, int Count, int Every>
struct Exponents : Scan<Real, Count> {
  using State = StateOf<System>;
  static constexpr Real gap = sizeof(Real) == 4 ? 1e-3 : 1e-8;
  static constexpr int rounds = (steps - transient) / Every;

  static PLAIN void orbit(System system, Real* result, unsigned*) {
    State x = system.start();
    bool bounded = skip(system, x, transient);
    State direction[Count] = {};
    Real growth[Count] = {};
    for (int k = 0; k < Count; ++k) direction[k][k] = 1;
    for (int round = 0; bounded && round < rounds; ++round) {
      advance(system, x, direction, growth);
      bounded = within(x, bound);
    }
    for (int k = 0; k < Count; ++k) result[k] = bounded ? growth[k] / (rounds * Every * dt) : NAN;
  }

  static PLAIN void advance(const System& next, State& x, State* direction, Real* growth) {
    State nearby[Count];
    for (int k = 0; k < Count; ++k) nearby[k] = x + gap * direction[k];
    for (int i = 0; i < Every; ++i) {
      x = next(x);
      for (int k = 0; k < Count; ++k) nearby[k] = next(nearby[k]);
    }
    for (int k = 0; k < Count; ++k) {
      State offset = nearby[k] - x;
      if constexpr (requires { next.reduced(offset); }) offset = next.reduced(offset);
      for (int j = 0; j < k; ++j) offset = offset - dot(offset, direction[j]) * direction[j];
      const Real length = std::sqrt(dot(offset, offset));
      // Rounding can merge a nearby orbit with the main one, which leaves no new direction.
      if (length == 0) continue;
      growth[k] += std::log(length * (1 / gap));
      direction[k] = 1 / length * offset;
    }
  }
};

// One axis of a grid. Its ends are in tenths, as not every compiler takes real numbers as template arguments.
template <int Variable, int FromTenths, int ToTenths, int Count>
struct Bins {
  static constexpr int count = Count;

  // Appends this axis to the row-major number of a cell, and returns whether the state lies in a bin.
  template <class State>
  static PLAIN bool locate(const State& x, int& cell) {
    const Real place = (x[Variable] - Real(FromTenths / 10.0)) * Real(Count * 10.0 / (ToTenths - FromTenths));
    if (!(place >= 0 && place < Count)) return false;
    cell = cell * Count + static_cast<int>(place);
    return true;
  }
};

template <class... Axes, class System, class Visit>
PLAIN bool visit_cells(const System& system, Visit visit) {
  auto x = system.start();
  return skip(system, x, transient) && iterate(system, x, steps - transient, [&] {
           int cell = 0;
           if ((Axes::locate(x, cell) && ...)) visit(cell);
         });
}

template <class System, class... Axes>
struct Density : Scan<unsigned, (Axes::count * ...)> {
  static PLAIN void orbit(System system, unsigned* result, unsigned*) {
    visit_cells<Axes...>(system, [&](int cell) {
#ifdef __CUDA_ARCH__
      atomicAdd(result + cell, 1U);
#else
      ++result[cell];
#endif
    });
  }
};

template <class System, class Axis>
struct Bandcount : Scan<int, 1, (Axis::count + 31) / 32> {
  static PLAIN void orbit(System system, int* result, unsigned* bits) {
    const bool bounded = visit_cells<Axis>(system, [&](int cell) {
#ifdef __CUDA_ARCH__
      atomicOr(bits + cell / 32, 1U << cell % 32);
#else
      bits[cell / 32] |= 1U << cell % 32;
#endif
    });
    const auto visited = [&](int cell) { return cell >= 0 && (bits[cell / 32] >> cell % 32 & 1) != 0; };
    int bands = 0;
    for (int cell = 0; cell < Axis::count; ++cell) bands += visited(cell) && !visited(cell - 1);
    *result = bounded ? bands : -1;
  }
};
