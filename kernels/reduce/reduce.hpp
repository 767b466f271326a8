// Adds rows to their bundles' accumulators, and turns those into means, deviations and extremes.
#pragma once

#include "kernels/launch.hpp"
#include "kernels/merges.hpp"
#include "kernels/reduce/job.hpp"

namespace dyn {

constexpr u32 most_sum_digits = digits_for(highest_position + mantissa_bits);
constexpr u32 most_square_digits = digits_for(2 * (highest_position + mantissa_bits));

// NaN for a value that does not count.
DYN_INLINE double counted_value(const ReduceJob& job, u64 row, u64 column) {
  const RowType type = job.columns.type;
  const u64 index = row * job.columns.count + column;
  if (type == RowType::of_double) return reinterpret_cast<const double*>(job.rows)[index];
  if (type == RowType::of_float) return reinterpret_cast<const float*>(job.rows)[index];
  // An integer cannot be NaN, so it is the marker that tells of a failed orbit.
  const u8 status = job.markers[row] & status_bits;
  const i32 value = type == RowType::of_u8 ? job.rows[index] : reinterpret_cast<const i32*>(job.rows)[index];
  const bool failed = status == status_not_computed || status == status_diverged ||
                      status == status_gave_up || status == status_left_data;
  return failed || (job.columns.skips_negative != 0 && value < 0) ? not_a_number() : value;
}

// What one thread has gathered of one column.
struct ColumnSums {
  u64 count = 0;
  u64 extremes[2] = {};
  i64 digits[most_sum_digits + most_square_digits];

  DYN_INLINE void add(double value, const ReducedColumns& columns) {
    ++count;
    extremes[0] = larger(extremes[0], ordered_key(value));
    extremes[1] = larger(extremes[1], ~ordered_key(value));
    // The extremes tell of infinite values.
    if (columns.sum_digits == 0 || value == 0 || !(scalar::abs(value) < infinity())) return;
    constexpr u64 leading_bit = 1ULL << (mantissa_bits - 1);
    const auto bits = bit_cast<u64>(scalar::abs(value));
    const auto field = static_cast<u32>(bits / leading_bit);
    const u64 mantissa = bits % leading_bit + (field != 0 ? leading_bit : 0);
    const u32 position = larger(field, 1U) - 1 - columns.lowest_position;
    deposit(digits, mantissa, position, value < 0 ? -1 : 1);
    if (columns.square_digits == 0) return;
#if DYN_GPU
    const u64 upper = __umul64hi(mantissa, mantissa);
#else
    const auto upper = static_cast<u64>(static_cast<__uint128_t>(mantissa) * mantissa >> 64);
#endif
    deposit(digits + columns.sum_digits, mantissa * mantissa, 2 * position, 1);
    deposit(digits + columns.sum_digits, upper, 2 * position + 64, 1);
  }
};

// Merges a thread's value into a bundle's word. Where a whole warp has the same word, one thread does that
// for all: thousands of rows then cost one atomic operation, however few words they all go to.
template <bool Sum>
DYN_INLINE void hand_in(u64* word, u64 value, [[maybe_unused]] bool as_warp) {
#if DYN_GPU
  if (as_warp) {
    if (__any_sync(~0U, value != 0) == 0) return;
    value = in_warp<Sum>(value);
    if (threadIdx.x % 32 != 0) return;
  }
#endif
  if (value == 0) return;
  if constexpr (Sum) {
    merge_sum(word, value);
  } else {
    merge_max(word, value);
  }
}

// A task is one share of one column of one bundle. A batch has too few rows to overflow a digit.
DYN_INLINE void add_rows(const ReduceJob& job, u64 task) {
  const ReducedColumns& columns = job.columns;
  const u64 column = task / job.shares % columns.count;
  const u64 bundle = task / job.shares / columns.count;
  const u32 digits = columns.sum_digits + columns.square_digits;
  ColumnSums own;
  for (u32 k = 0; k < digits; ++k) own.digits[k] = 0;
  for (u64 member = task % job.shares; member < job.bundle_rows; member += job.shares) {
    const double value = counted_value(job, bundle * job.bundle_rows + member, column);
    if (value == value) own.add(value, columns);  // NOLINT(misc-redundant-expression)
  }

  u64* words = job.accumulators + bundle * job.bundle_words;
  const bool as_warp = job.shares > 1;
  hand_in<true>(words + columns.counts + column, own.count, as_warp);
  for (int end = 0; end < 2; ++end)
    hand_in<false>(words + columns.extremes + 2 * column + end, own.extremes[end], as_warp);
  for (u32 k = 0; k < digits; ++k)
    hand_in<true>(words + columns.digits + column * digits + k, static_cast<u64>(own.digits[k]), as_warp);
}

// The sample's deviation, from N * (sum of squares) - sum^2. That difference is exact, so nothing is lost if
// the values vary little beside their mean.
DYN_INLINE double sample_deviation(const i64* sums, const ReducedColumns& columns, u64 count, int unit) {
  constexpr u32 count_digits = 3;
  i64 factor[count_digits] = {static_cast<i64>(count), 0, 0};
  carry(factor, count_digits);
  i64 difference[most_square_digits + count_digits];
  const u32 digits = columns.square_digits + count_digits;
  for (u32 k = 0; k < digits; ++k) difference[k] = 0;
  add_product(difference, sums + columns.sum_digits, columns.square_digits, factor, count_digits, 1);
  add_product(difference, sums, columns.sum_digits, sums, columns.sum_digits, -1);
  carry(difference, digits);
  const Leading leading(difference, digits);
  const double pairs = static_cast<double>(count) * static_cast<double>(count - 1);
  return scalar::ldexp(scalar::sqrt(leading.divided_by(pairs)), leading.exponent / 2 + unit);
}

// A task is one column of one bundle.
DYN_INLINE void summarise(const ReduceJob& job, u64 task) {
  const ReducedColumns& columns = job.columns;
  const u64 column = task % columns.count;
  u64* words = job.accumulators + task / columns.count * job.bundle_words;
  const u64 count = words[columns.counts + column];
  const u32 digits = columns.sum_digits + columns.square_digits;
  i64* sums = reinterpret_cast<i64*>(words + columns.digits + column * digits);
  carry(sums, digits);

  double found[summary_kinds] = {not_a_number(), not_a_number(), not_a_number(), not_a_number()};
  if (count != 0) {
    const double most = found[summary_max] = from_ordered_key(words[columns.extremes + 2 * column]);
    const double least = found[summary_min] = from_ordered_key(~words[columns.extremes + 2 * column + 1]);
    const int unit = static_cast<int>(columns.lowest_position) + lowest_exponent;
    if (most == infinity() || least == -infinity()) {
      if (least != -most) found[summary_mean] = most == infinity() ? most : least;
    } else if (columns.sum_digits != 0) {
      const Leading sum(sums, columns.sum_digits);
      found[summary_mean] = scalar::ldexp(sum.divided_by(static_cast<double>(count)), sum.exponent + unit);
      if (columns.square_digits != 0 && count > 1)
        found[summary_std] = sample_deviation(sums, columns, count, unit);
    }
  }
  job.counts[task] = count;
  DYN_UNROLL_STAGES
  for (int kind = 0; kind < summary_kinds; ++kind) {
    if (job.summaries[kind] != nullptr) job.summaries[kind][task] = found[kind];
  }
}

}  // namespace dyn

#if DYN_GPU
#define DYN_REDUCE_ENTRY(name)                                                          \
  extern "C" __global__ void dynscan_##name(const dyn::ReduceJob job, dyn::u64 tasks) { \
    const dyn::u64 task = dyn::u64{blockIdx.x} * blockDim.x + threadIdx.x;              \
    if (task < tasks) dyn::name(job, task);                                             \
  }
#else
#define DYN_REDUCE_ENTRY(name)                                                \
  DYN_EXPORT void dynscan_##name(const dyn::ReduceJob* job, dyn::u64 tasks) { \
    const dyn::ReduceJob own = *job;                                          \
    for (dyn::u64 task = 0; task < tasks; ++task) dyn::name(own, task);       \
  }
#endif
