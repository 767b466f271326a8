#include "curves/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "export/cells.hpp"

namespace dynscan {
namespace {

// Of a bundle's points, so many are read.
constexpr u64 starts_read = 4;

std::vector<u64> spread_indices(u64 points, u64 most) {
  std::vector<u64> indices(std::min(points, most));
  for (u64 k = 0; k < indices.size(); ++k) indices[k] = k * (points - 1) / (indices.size() - 1);
  return indices;
}

// The reader fetches a megabyte for each value that is not in the last, so a huge scan gets a coarser grid.
u64 most_points_a_side(const Scan& scan, const Result& result, const std::array<std::size_t, 2>& axes) {
  const u64 rows = scan.layout.points / (result.per_bundle ? scan.layout.bundle_points : 1);
  const double megabytes = static_cast<double>(rows) * static_cast<double>(result.row_bytes()) / (1 << 20);
  const double of_line = megabytes / static_cast<double>(scan.axes[axes[0]].points);
  double side = 1024;
  while (side > 32 && std::min(megabytes, side * std::min(side * starts_read, of_line + 1)) > 2048) side /= 2;
  return static_cast<u64>(side);
}

// The first value of some starts at each cell of the grid. They are read in the file's order.
std::vector<double> read_cells(const Path& path, const Output& content, const Result& result,
                               const LabelGrid& grid, u64 starts) {
  const Scan& scan = content.scan;
  const std::array<std::size_t, 2> axes = parameter_axes(scan);
  const u64 row_values = result.row_bytes() / result.value_bytes();
  std::vector<std::pair<u64, std::size_t>> wanted;
  for (const u64 first : grid.indices[0]) {
    for (const u64 second : grid.indices[1]) {
      for (u64 start = 0; start < starts; ++start) {
        const u64 point = point_at(scan, axes, {first, second}, start);
        wanted.emplace_back(point / (result.per_bundle ? scan.layout.bundle_points : 1) * row_values,
                            wanted.size());
      }
    }
  }
  std::sort(wanted.begin(), wanted.end());
  ResultReader reader(path, content, result);
  std::vector<double> values(wanted.size());
  for (const auto& [index, place] : wanted) values[place] = number_in(reader.at(index));
  return values;
}

const Result* labelling_result(const Scan& scan, std::string_view name) {
  const int index = scan.result_index(name);
  return index >= 0 && scan.results[index].role != Result::Role::scratch ? &scan.results[index] : nullptr;
}

// An exponent is negative, about zero, or positive.
double sign_class(double exponent, const Result& result) {
  const double zero = 5 * result.meaning.resolution.value_or(0);
  return std::isnan(exponent) ? -1 : exponent < -zero ? 0 : exponent <= zero ? 1 : 2;
}

}  // namespace

LabelGrid read_labels(const Path& path, const Output& content, std::string& source) {
  const Scan& scan = content.scan;
  const std::array<std::size_t, 2> axes = parameter_axes(scan);
  const Result* result = nullptr;
  for (const char* name : {"period", "attractors/period", "winding_q", "bandcount", "lyapunov", "status"})
    result = result != nullptr ? result : labelling_result(scan, name);
  LabelGrid grid;
  const u64 most = result != nullptr ? most_points_a_side(scan, *result, axes) : 1024;
  for (const int side : {0, 1}) grid.indices[side] = spread_indices(scan.axes[axes[side]].points, most);
  grid.labels.resize(grid.indices[0].size() * grid.indices[1].size());
  if (result == nullptr) return grid;
  source = result->name;

  const u64 bundle = scan.layout.points / scan.axes[axes[0]].points / scan.axes[axes[1]].points;
  const u64 starts = result->per_bundle ? 1 : std::min(bundle, starts_read);
  const std::vector<double> values = read_cells(path, content, *result, grid, starts);
  // Tongues of one period differ in their turns, and regions with one first attractor in their count.
  const Result* companion = labelling_result(scan, source == "winding_q" ? "winding_p" : "attractor_count");
  const std::vector<double> further =
      companion != nullptr ? read_cells(path, content, *companion, grid, 1) : std::vector<double>{};
  const bool has_periods = source == "period" || source == "attractors/period" || source == "winding_q";
  std::map<std::vector<double>, std::int64_t> numbers;
  for (std::size_t cell = 0; cell < grid.labels.size(); ++cell) {
    std::vector<double> seen(values.begin() + cell * starts, values.begin() + (cell + 1) * starts);
    for (double& each : seen)
      each = source == "lyapunov" ? sign_class(each, *result) : std::isnan(each) ? -1 : each;
    // The status of a point that `refine` inferred says nothing of its orbit.
    if (source == "status") std::replace(seen.begin(), seen.end(), 7.0, 1.0);
    std::sort(seen.begin(), seen.end());
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    const auto shortest = std::upper_bound(seen.begin(), seen.end(), 0.0);
    if (has_periods) grid.periods.push_back(shortest != seen.end() ? static_cast<int>(*shortest) : 0);
    if (!further.empty()) seen.push_back(further[cell]);
    grid.labels[cell] = numbers.try_emplace(std::move(seen), std::ssize(numbers)).first->second;
  }
  return grid;
}

}  // namespace dynscan
