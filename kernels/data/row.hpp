// Two or four doubles side by side: the values that neighbour each other along the last axis of gridded data,
// or the weights along any axis. A CPU holds a row in one vector, and so reads a cell with few loads, where
// lanes side by side would have to gather each value. Both back ends do the same operations.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

#if DYN_GPU
template <int Width>
struct Row {
  double value[Width];

  template <class F>
  static DYN_INLINE Row of(F&& entry) {
    Row row;
    DYN_UNROLL_STAGES
    for (int k = 0; k < Width; ++k) row.value[k] = entry(k);
    return row;
  }
  template <class T>
  static DYN_INLINE Row at(const T* place) {
    return of([&](int k) { return static_cast<double>(__ldg(place + k)); });
  }
  DYN_INLINE Row times(double factor) const {
    return of([&](int k) { return value[k] * factor; });
  }
  DYN_INLINE Row times(const Row& other) const {
    return of([&](int k) { return value[k] * other.value[k]; });
  }
  DYN_INLINE Row times_plus(double factor, const Row& sum) const {
    return of([&](int k) { return scalar::fma(value[k], factor, sum.value[k]); });
  }
};
#else
template <int Width>
struct Row {
  using Vector = typename native::VectorOf<double, Width * sizeof(double)>::Type;
  mutable Vector value;

  template <class T>
  static DYN_INLINE Row at(const T* place) {
    typename native::VectorOf<T, Width * sizeof(T)>::Type read;
    __builtin_memcpy(&read, place, sizeof read);
#if DYN_VECTOR_BYTES > 16  // GCC would convert in two halves.
    if constexpr (Width == 4 && sizeof(T) == 4) return {_mm256_cvtps_pd(read)};
#endif
    return {__builtin_convertvector(read, Vector)};
  }
  DYN_INLINE Row times(double factor) const { return {value * factor}; }
  DYN_INLINE Row times(const Row& other) const { return {value * other.value}; }
  DYN_INLINE Row times_plus(double factor, const Row& sum) const {
#if DYN_VECTOR_BYTES > 16
    if constexpr (Width == 4) {
      return {_mm256_fmadd_pd(value, _mm256_set1_pd(factor), sum.value)};
    } else {
      return {_mm_fmadd_pd(value, _mm_set1_pd(factor), sum.value)};
    }
#else
    Row result = sum;
    for (int k = 0; k < Width; ++k) result.value[k] = scalar::fma(value[k], factor, sum.value[k]);
    return result;
#endif
  }
};
#endif

DYN_INLINE double row_total(const Row<2>& row) { return row.value[0] + row.value[1]; }
DYN_INLINE double row_total(const Row<4>& row) {
  return (row.value[0] + row.value[2]) + (row.value[1] + row.value[3]);
}

}  // namespace dyn
