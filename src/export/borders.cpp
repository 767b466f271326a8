#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.hpp"
#include "export/coordinates.hpp"
#include "export/export.hpp"

namespace dynscan {
namespace {

// Where the cell of point `index` begins. The outer cells end with the axis, as nothing is known beyond it.
double edge_of(const Axis& axis, u64 index) {
  if (index == 0 || index == axis.points) return axis.value(std::min(index, axis.points - 1));
  const double before = axis.value(index - 1);
  const double after = axis.value(index);
  if (axis.kind != Axis::Kind::geometric) return std::midpoint(before, after);
  return std::copysign(std::sqrt(std::abs(before)) * std::sqrt(std::abs(after)), before);
}

// The one or two axes along which points are neighbours, slowest first. Their coordinates are taken out of
// `others`. An axis of one point has no extent, and a table's rows have no order in space.
std::vector<const Axis*> take_plane(const Scan& scan, std::vector<Coordinate>& others) {
  std::vector<const Axis*> plane;
  for (std::size_t i = others.size(); i-- > 0 && plane.size() < 2;) {
    const Axis& axis = *std::find_if(scan.axes.begin(), scan.axes.end(),
                                     [&](const Axis& each) { return each.name == others[i].columns[0]; });
    if (axis.points == 1) continue;
    if (axis.is_numbered()) break;
    plane.insert(plane.begin(), &axis);
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return plane;
}

void check_regions(const Result& result, const ResultReader& reader) {
  if (reader.kind() == ValueKind::real) {
    throw InputError(
        fmt::format("--borders needs whole numbers or strings, such as period, but {} holds "
                    "real numbers",
                    result.name));
  }
  if (!result.dimensions.empty()) {
    throw InputError(fmt::format("--borders needs one value for each point, but {} also runs over {}",
                                 result.name, result.dimensions[0].name));
  }
}

Names border_columns(Names columns, const std::vector<const Axis*>& plane, const Result& result) {
  for (const std::string& end : plane.size() == 2 ? Names{"_from", "_to"} : Names{""}) {
    for (const Axis* axis : plane) columns.push_back(axis->name + end);
  }
  columns.insert(columns.end(), {result.name + "_before", result.name + "_after"});
  return columns;
}

}  // namespace

void write_borders(const Export& job, const Result& result) {
  // One reader for each of the three points compared, so that no row has to fit in memory.
  ResultReader here(job.path, job.content, result);
  ResultReader previous_point(job.path, job.content, result);
  ResultReader previous_row(job.path, job.content, result);
  check_regions(result, here);
  std::vector<Coordinate> others = coordinates_of(job.content.scan, result, job.format);
  const std::vector<const Axis*> plane = take_plane(job.content.scan, others);
  if (plane.empty()) {
    throw InputError(
        fmt::format("the points of {} have no neighbours; --borders needs a last axis that is a "
                    "range or a list of several values",
                    result.name));
  }
  if (result.name == "attractor" && !plane[0]->in_bundle) {
    warn("export",
         fmt::format("attractors are numbered anew at each value of {}, so a change of label along it need "
                     "not be a change of attractor",
                     plane[0]->name));
  }
  job.output.write(header_line(border_columns(columns_of(others), plane, result), job.format));

  const Axis& slow = *plane.front();
  const Axis& fast = *plane.back();
  const u64 rows = plane.size() == 2 ? slow.points : 1;
  const char separator = separator_of(job.format);
  Position position(std::move(others), job.format);
  std::string line;
  // The border runs from the first corner of the point's cell, for one cell along one of the axes.
  const auto compare = [&](const StoredValue& before, const StoredValue& after, u64 index, bool along_fast) {
    if (!before.computed || before.bytes == after.bytes) return true;
    const u64 row = index / fast.points % rows;
    const u64 column = index % fast.points;
    line = position.cells(index / fast.points / rows);
    const auto append_edge = [&](const Axis& axis, u64 at) {
      append_number(line, edge_of(axis, at));
      line += separator;
    };
    if (plane.size() == 2) append_edge(slow, row);
    append_edge(fast, column);
    if (plane.size() == 2) {
      append_edge(slow, along_fast ? row : row + 1);
      append_edge(fast, along_fast ? column + 1 : column);
    }
    append_value(line, before, job.format);
    line += separator;
    append_value(line, after, job.format);
    line += '\n';
    return job.output.write(line);
  };
  for (u64 first = 0; first < here.size(); first += fast.points) {
    const bool first_row = first / fast.points % rows == 0;
    for (u64 index = first; index < first + fast.points; ++index) {
      const StoredValue value = here.at(index);
      if (!value.computed) continue;
      if (index != first && !compare(previous_point.at(index - 1), value, index, false)) return;
      if (!first_row && !compare(previous_row.at(index - fast.points), value, index, true)) return;
    }
  }
}

}  // namespace dynscan
