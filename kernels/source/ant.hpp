// What a C++ system file expects of AnT.hpp, and the Model that calls its functions.
#pragma once

#include "kernels/source/call.hpp"
#include "kernels/source/opencl.hpp"

// It also stands in for std. Members have a prefix that the file's own names cannot have.
namespace opencl::ant {

using namespace ::opencl;  // for the mathematical functions

using real_t = dyn::Scalar;
using integer_t = long;

// A view of the state, the parameters or the result. An index outside it is noted, and touches no other
// memory.
template <class T>
struct Array {
  DYN_INLINE Array(T* values, long size) : dyn_values(values), dyn_size(size) {}
  Array(const Array&) = delete;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies each value onto itself
  DYN_INLINE Array& operator=(const Array& other) {
    for (long i = 0; i < dyn_size; ++i) dyn_values[i] = other[i];
    return *this;
  }

  DYN_INLINE T& operator[](long index) { return dyn_values[dyn_checked(index)]; }
  DYN_INLINE const T& operator[](long index) const { return dyn_values[dyn_checked(index)]; }
  DYN_INLINE long getTotalSize() const { return dyn_size; }
  DYN_INLINE void setAll(T value) {
    for (long i = 0; i < dyn_size; ++i) dyn_values[i] = value;
  }

  DYN_INLINE long dyn_checked(long index) const {
    const bool inside = index >= 0 && index < dyn_size;
    dyn_overrun = dyn_overrun || !inside;
    return inside ? index : 0;
  }

  T* dyn_values;
  long dyn_size;
  mutable bool dyn_overrun = false;
};

// A symbol is one character, so any longer text becomes '?'.
struct string {
  string() = default;
  DYN_INLINE string(char letter) : dyn_letter(letter) {}
  DYN_INLINE string(const char* text) : dyn_letter(text[0] != 0 && text[1] != 0 ? '?' : text[0]) {}
  DYN_INLINE string& operator+=(const string& more) {
    if (more.dyn_letter != 0) dyn_letter = dyn_letter == 0 ? more.dyn_letter : '?';
    return *this;
  }

  char dyn_letter = 0;
};

// Nothing is printed.
enum dyn_Stream { cout, cerr, endl };
template <class T>
DYN_INLINE dyn_Stream operator<<(dyn_Stream stream, const T&) {
  return stream;
}

template <class T>
DYN_INLINE void swap(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}

using dyn_Values = Array<real_t>;
using dyn_Symbol = string;

}  // namespace opencl::ant

namespace dyn {

// `File` has the functions that connectSystem() names, as system() and symbol(), and the numbers of
// `variables` and `parameters`. If `step_size` is a parameter's index, the file is an ODE that runs as a map.
template <class File>
struct AntModel {
  static constexpr int dimension = File::variables;

  DYN_INLINE void dyn_start(SourceCall&) {}

  DYN_INLINE void dyn_step(SourceCall& call) {
    if constexpr (File::step_size < 0) {
      evaluate(call, call.dyn_state, call.dyn_nstate);
    } else {
      take_rk4_step(call, call.dyn_param[File::step_size]);
    }
  }

  DYN_INLINE void dyn_symbol(SourceCall& call) {
    const Values state(call.dyn_state, dimension);
    const Values parameters(const_cast<Scalar*>(call.dyn_param), File::parameters);
    opencl::ant::string symbol;
    File::symbol(state, parameters, symbol);
    if (symbol.dyn_letter != 0 && !state.dyn_overrun && !parameters.dyn_overrun)
      call.dyn_symbol = symbol.dyn_letter;
  }

  // Nothing lasts between steps.
  template <class F, class... M>
  static DYN_INLINE void dyn_each(F&&, M&...) {}

 private:
  using Values = opencl::ant::dyn_Values;

  // A call that fails gives NaN, which ends the orbit.
  static DYN_INLINE void evaluate(const SourceCall& call, Scalar* x, Scalar* out) {
    const Values state(x, dimension);
    const Values parameters(const_cast<Scalar*>(call.dyn_param), File::parameters);
    Values result(out, dimension);
    const bool succeeded = File::system(state, parameters, result);
    if (!succeeded || state.dyn_overrun || parameters.dyn_overrun || result.dyn_overrun)
      result.setAll(static_cast<Scalar>(not_a_number()));
  }

  static DYN_INLINE void take_rk4_step(SourceCall& call, Scalar h) {
    Scalar x[dimension], slope[dimension], sum[dimension];
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      x[i] = call.dyn_state[i];
      slope[i] = sum[i] = 0;
    }
    DYN_UNROLL_STAGES
    for (int stage = 0; stage < 4; ++stage) {
      evaluate(call, x, slope);
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        sum[i] += stage == 0 || stage == 3 ? slope[i] : 2 * slope[i];
        x[i] = call.dyn_state[i] + (stage < 2 ? h / 2 : h) * slope[i];
      }
    }
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) call.dyn_nstate[i] = call.dyn_state[i] + h / 6 * sum[i];
  }
};

}  // namespace dyn
