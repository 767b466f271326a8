// Runs a system file, one lane at a time.
//
// Its Model is a struct of the variables that last between steps. It has a method for each section, and
// dyn_each(visit, models...), which shows `visit` each variable in all the models at once.
#pragma once

#include "kernels/orbit/context.hpp"
#include "kernels/source/ant.hpp"

namespace dyn {

template <class F, class T, class... Other>
DYN_INLINE void each_number(F& visit, T& first, Other&... others) {
  visit(first, others...);
}
template <class F, class T, int N, class... Other>
DYN_INLINE void each_number(F& visit, T (&first)[N], Other (&... others)[N]) {
  for (int i = 0; i < N; ++i) each_number(visit, first[i], others[i]...);
}

template <class T>
DYN_INLINE void assign(T& to, const T& from) {
  const auto set = [](auto& number, const auto& value) { number = value; };
  each_number(set, to, from);
}

template <class ModelType>
struct SourceMemory {
  using Model = ModelType;

  Model of[lane_count];

  template <class F, class... M>
  static DYN_INLINE void each(F&& visit, M&... models) {
    Model::dyn_each([&](auto&... variables) { each_number(visit, variables...); }, models...);
  }

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    each([&](auto& first) { transfer(visit, first); }, of[0]);
  }

 private:
  template <class Visitor, class T>
  DYN_INLINE void transfer(Visitor& visit, T& first) {
    const auto in = [&](int index) -> T& {
      return *reinterpret_cast<T*>(reinterpret_cast<char*>(&first) + index * sizeof(Model));
    };
    constexpr bool halves = sizeof(T) == 8 && !is_real<T>;  // A double cannot hold all of those.
    Wide low = 0.0, high = 0.0;
    for (int i = 0; i < lane_count && Visitor::saves; ++i) {
      set_lane(low, i, halves ? static_cast<double>(static_cast<u32>(in(i))) : static_cast<double>(in(i)));
      if constexpr (halves) set_lane(high, i, static_cast<u64>(in(i)) >> 32);
    }
    visit(low);
    if constexpr (halves) visit(high);
    for (int i = 0; i < lane_count && Visitor::loads; ++i) {
      in(i) = halves ? static_cast<T>(static_cast<u64>(lane(high, i)) << 32 | static_cast<u64>(lane(low, i)))
                     : static_cast<T>(lane(low, i));
    }
  }
};

// Calls run(lane, model, call) for each lane whose state is finite: on others, the file's loops might never
// end. Where the moment has no memory, as in a flow, #vardef runs anew each time. `next` starts as `x`.
template <class System, class F>
DYN_INLINE void call_source(const Real* constant, const Real* x, const Moment& at, Real* next, F&& run) {
  using Memory = typename System::Memory;
  constexpr int dimension = System::dimension;
  Real parameters[System::source_parameter_count];
  System::source_parameters(constant, x, at, parameters);
  Mask finite = all_lanes();
  DYN_UNROLL
  for (int k = 0; k < dimension; ++k) finite = both(finite, is_finite(x[k]));
  DYN_UNROLL
  for (int k = 0; k < dimension; ++k) next[k] = x[k];
  for (u64 wanted = lane_bits(finite); wanted != 0; wanted &= wanted - 1) {
    const int i = lane_count == 1 ? 0 : scalar::lowest_bit(wanted);
    Scalar state[dimension], nstate[dimension], param[System::source_parameter_count];
    DYN_UNROLL
    for (int k = 0; k < dimension; ++k) nstate[k] = state[k] = lane(x[k], i);
    DYN_UNROLL
    for (int k = 0; k < System::source_parameter_count; ++k) param[k] = lane(parameters[k], i);
    SourceCall call{state, nstate, param, static_cast<long>(at.step), lane(at.time, i)};
    if (at.memory != nullptr) {
      run(i, static_cast<Memory*>(at.memory)->of[i], call);
    } else {
      typename Memory::Model model{};
      model.dyn_start(call);
      DYN_UNROLL
      for (int k = 0; k < dimension; ++k) nstate[k] = state[k] = lane(x[k], i);
      run(i, model, call);
    }
    DYN_UNROLL
    for (int k = 0; k < dimension; ++k) set_lane(next[k], i, nstate[k]);
  }
}

// #vardef may also change the initial state.
template <class System>
DYN_INLINE void source_start(const Real* constant, Real (&x)[System::dimension], const Moment& at) {
  *static_cast<typename System::Memory*>(at.memory) = {};
  Real started[System::dimension];
  call_source<System>(constant, x, at, started, [](int, auto& model, SourceCall& call) {
    model.dyn_start(call);
    DYN_UNROLL
    for (int k = 0; k < System::dimension; ++k) call.dyn_nstate[k] = call.dyn_state[k];
  });
  copy(started, x);
}

template <class System>
DYN_INLINE void source_step(const Real* constant, const Real* x, const Moment& at, Real* next) {
  call_source<System>(constant, x, at, next, [](int, auto& model, SourceCall& call) {
    DYN_UNROLL
    for (int k = 0; k < System::dimension && System::is_flow; ++k) call.dyn_nstate[k] = 0;
    model.dyn_step(call);
  });
}

// The character's code. #symbol works on a copy of the model, so that asking changes no orbit.
template <class System>
DYN_INLINE Real source_symbol(const Real* constant, const Real* x, const Moment& at) {
  Real unused[System::dimension];
  Real code = Real('?');
  call_source<System>(constant, x, at, unused, [&](int index, auto model, SourceCall& call) {
    model.dyn_symbol(call);
    set_lane(code, index, static_cast<u8>(call.dyn_symbol));
  });
  return code;
}

}  // namespace dyn
