// What a scan gives: its coordinates and results, with their names, types and attributes. An output file and
// a run into memory are both made from this, so they cannot differ.
#pragma once

#include "base/pages.hpp"
#include "base/threads.hpp"
#include "dynscan/dynscan.hpp"
#include "store/record.hpp"

namespace dynscan {

// Gives a variable the values that `value_at` has for each place, in row-major order.
template <class F>
Variable with_values(Variable variable, F value_at) {
  using Number = decltype(value_at(0));
  u64 size = 1;
  for (const u64 length : variable.shape) size *= length;
  variable.data = take_block(size * sizeof(Number));
  in_parallel(size, [&, values = variable.values<Number>()](u64 begin, u64 end) {
    for (u64 i = begin; i < end; ++i) values[i] = value_at(i);
  });
  return variable;
}

// A scale that counts from 0.
Variable describe_numbers(const std::string& name, u64 size);

// The coordinates have their values. The results have none, and are the scan's that are not scratch, in
// order.
Dataset describe_scan(const Scan& scan);

// The same in two steps, as a long axis takes as long to write out as a GPU takes to scan it.
Dataset describe_without_axis_values(const Scan& scan);
void add_axis_values(const Scan& scan, Dataset& dataset);

// Adds which dynscan computes it, where and when.
void describe_origin(const Provenance& provenance, Dataset& dataset);

// The names and sizes of a result's dimensions, the scan's axes first.
std::vector<std::pair<std::string, u64>> dimensions_of(const Scan& scan, const Result& result);

}  // namespace dynscan
