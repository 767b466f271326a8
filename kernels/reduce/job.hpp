// What the host tells the kernels that reduce one result over a batch's bundles. Both sides compile this.
//
// They run after the orbits, and read the rows that those have left in the device's memory. So they serve
// every analysis and every kind of system, and are the same in all scans.
#pragma once

#include "kernels/reduce/digits.hpp"

namespace dyn {

// A double is a whole number of `mantissa_bits`, times 2^(position + lowest_exponent).
constexpr u32 mantissa_bits = 53;
constexpr int lowest_exponent = -1074;
constexpr u32 highest_position = 2045;

enum class RowType : u32 { of_u8, of_i32, of_float, of_double };

// How the values of one result are accumulated. Each of the row's *columns* has words of its own.
struct ReducedColumns {
  RowType type;
  u32 skips_negative;   // negative integers are codes
  u32 lowest_position;  // that a value of this type can have; the sums count from there
  u32 sum_digits;       // 0 if neither the mean nor the deviation is wanted
  u32 square_digits;    // 0 if the deviation is not
  u64 count;
  // Where these lie among a bundle's words.
  u64 counts;    // one for each column
  u64 extremes;  // two: the ordered key of the greatest value, and the complement of that of the least
  u64 digits;    // the sum of the values, and then that of their squares
};

enum Summary { summary_mean, summary_std, summary_min, summary_max, summary_kinds };

struct ReduceJob {
  ReducedColumns columns;
  u64* accumulators;
  u64 bundle_words;
  // For adding rows.
  const u8* rows;
  const u8* markers;
  u64 bundle_rows;  // in this batch, which is whole bundles or a part of one
  u64 shares;       // the threads that share a column of a bundle: 1, or whole warps
  // For the results. Those that are not wanted are null.
  double* summaries[summary_kinds];
  u64* counts;
};

}  // namespace dyn
