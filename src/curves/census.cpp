#include "curves/census.hpp"

#include <algorithm>
#include <cmath>

namespace dynscan::curves {
namespace {

// Orbits converge slowly near a bifurcation, so a scan's border lies a little off the curve.
constexpr double nearby_cells = 1.5;
constexpr double nearby_share = 0.004;

// The coordinates at which the curves cross a line.
Vector crossings_of(const Line& line, const std::vector<Track>& tracks) {
  Vector found;
  for (const Track& track : tracks) {
    for (std::size_t k = 1; k < track.points.size(); ++k) {
      const Position a = track.points[k - 1].position();
      const Position b = track.points[k].position();
      const double before = a[1 - line.along] - line.across;
      const double after = b[1 - line.along] - line.across;
      if (std::min(before, after) > 1e-9 || std::max(before, after) < -1e-9) continue;
      const double share = before == after ? 0 : std::clamp(before / (before - after), 0.0, 1.0);
      found.push_back(a[line.along] + share * (b[line.along] - a[line.along]));
    }
  }
  return found;
}

// The count to which the border before a cell belongs.
u64& count_for(BorderCount& count, const Line& line, std::size_t cell, const LineSearch& search,
               const Vector& crossings, int max_period) {
  const Line::Cell& before = line.cells[cell - 1];
  const Line::Cell& after = line.cells[cell];
  const double middle = (before.at + after.at) / 2;
  const auto is_near = [&](double at) {
    return std::abs(at - middle) <= std::max(nearby_cells * (after.at - before.at), nearby_share);
  };
  const auto is_short = [&](const Line::Cell& each) { return each.period > 0 && each.period <= max_period; };
  const bool is_long = std::max(before.period, after.period) > max_period;
  if (is_long && !is_short(before) && !is_short(after)) return count.too_long;
  if (std::any_of(crossings.begin(), crossings.end(), is_near)) return count.explained;
  bool persists = false;
  for (const Stretch& stretch : search.stretches) {
    const std::array<double, 2> ends{stretch.samples.front().at, stretch.samples.back().at};
    for (const int side : {0, 1}) {
      if (stretch.ends[side] == Stretch::End::edge || !is_near(ends[side])) continue;
      return stretch.ends[side] == Stretch::End::branch_point ? count.branch_point : count.lost;
    }
    persists = persists || (ends[0] <= middle && middle <= ends[1]);
  }
  if (persists) return count.persisting;
  if (is_long) return count.too_long;
  if (!search.examined[cell - 1] || !search.examined[cell]) return count.unexamined;
  return is_short(before) || is_short(after) ? count.lost : count.aperiodic;
}

}  // namespace

BorderCount count_borders(const std::vector<Line>& lines, const std::vector<LineSearch>& searches,
                          const std::vector<Track>& tracks, int max_period) {
  BorderCount count;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const Line& line = lines[k];
    const Vector crossings = crossings_of(line, tracks);
    for (std::size_t cell = 1; cell < line.cells.size(); ++cell) {
      if (line.cells[cell].label != line.cells[cell - 1].label)
        ++count_for(count, line, cell, searches[k], crossings, max_period);
    }
  }
  return count;
}

}  // namespace dynscan::curves
