#include "scan/axis.hpp"

#include <cmath>

#include "base/threads.hpp"
#include "kernels/sample.hpp"

namespace dynscan {
namespace {

// Where the processor has fused multiply-adds, they should not be calls of the C library.
#if defined(__x86_64__)
__attribute__((target_clones("fma", "default")))
#endif
void write_range(const Axis& axis, u64 begin, u64 end, double* values) {
  const double from = axis.from;
  const double to = axis.to;
  for (u64 i = begin; i < end; ++i) {
    values[i] = axis.kind == Axis::Kind::linear
                    ? dyn::linear_value(from, to, axis.intervals, i)
                    : dyn::geometric_value(axis.table.data(), to, axis.intervals, i);
  }
}

}  // namespace

void Axis::write_values(std::size_t column, double* values) const {
  in_parallel(points, [&](u64 begin, u64 end) {
    if (is_range()) return write_range(*this, begin, end, values);
    for (u64 i = begin; i < end; ++i)
      values[i] = is_listed() ? table[i * targets.size() + column] : value(i, column);
  });
}

double Axis::value(u64 index, std::size_t column) const {
  if (kind == Kind::linear) return dyn::linear_value(from, to, intervals, index);
  if (kind == Kind::geometric) return dyn::geometric_value(table.data(), to, intervals, index);
  if (is_listed()) return table[index * targets.size() + column];
  const SampleColumn& range = sample_columns.at(column);
  const u64 place = kind == Kind::sobol ? dyn::sobol_place(&table[range.directions], index)
                                        : dyn::random_place(range.key, index);
  return range.geometric ? dyn::geometric_sample(&table[range.factors], range.to, place)
                         : dyn::linear_sample(range.from, range.to, place);
}

std::string Axis::describe_drawn() const {
  if (kind == Kind::mesh) return counted(points, "point") + " of a mesh";
  if (!is_sample()) return counted(points, "realisation");
  return counted(points, kind == Kind::sobol ? "Sobol point" : "random point") + " over " + join(targets);
}

std::vector<double> geometric_factors(double from, double to, u64 intervals) {
  std::vector<double> factors;
  const auto append = [&](long double value) {
    int exponent = 0;
    const long double fraction = std::frexp(value, &exponent);
    const auto high = static_cast<double>(fraction);
    factors.insert(factors.end(),
                   {high, static_cast<double>(fraction - high), static_cast<double>(exponent)});
  };
  append(from);
  const long double log_ratio = std::log(static_cast<long double>(to) / from);
  for (u64 power = 1; power <= intervals; power *= 2) {
    append(std::exp(log_ratio * static_cast<long double>(power) / static_cast<long double>(intervals)));
  }
  return factors;
}

}  // namespace dynscan
