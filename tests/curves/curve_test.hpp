// Runs a scan and `dynscan curves` on it, and reads the CSV.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <sstream>
#include <stdexcept>

#include "support/fixture.hpp"

namespace dynscan::test {

struct CurveRow {
  double first = 0;  // the two parameters, in the order of their axes
  double second = 0;
  Values state;
};

struct Polyline {
  std::string kind;
  int period = 0;
  std::vector<CurveRow> rows;

  // The largest size of a term that should be 0 all along.
  double error(const std::function<double(const CurveRow&)>& term) const {
    double largest = 0;
    for (const CurveRow& row : rows) {
      const double size = std::abs(term(row));
      largest = std::isnan(size) ? INFINITY : std::max(largest, size);
    }
    return largest;
  }
  // How near one of its ends comes to a point.
  double end_distance(double first, double second) const {
    return std::min(std::hypot(rows.front().first - first, rows.front().second - second),
                    std::hypot(rows.back().first - first, rows.back().second - second));
  }
};

class CurveTest : public ProgramTest {
 protected:
  void follow(const std::string& yaml, const Names& options = {}) {
    write("scan.yaml", yaml);
    const Outcome scanned = dynscan({run() + Names{"--overwrite"}});
    ASSERT_EQ(scanned.code, 0) << scanned.err;
    outcome = dynscan({Names{"curves", "scan.h5"} + options});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    polylines.clear();
    std::istringstream text(outcome.out);
    std::getline(text, header);
    for (std::string line; std::getline(text, line);) {
      std::replace(line.begin(), line.end(), ',', ' ');
      std::istringstream cells(line);
      std::size_t number = 0;
      Polyline curve;
      CurveRow row;
      cells >> number >> curve.kind >> curve.period >> row.first >> row.second;
      for (double value = 0; cells >> value;) row.state.push_back(value);
      if (number == polylines.size()) polylines.push_back(curve);
      ASSERT_EQ(number + 1, polylines.size());
      polylines.back().rows.push_back(row);
    }
  }

  std::vector<Polyline> all(const std::string& kind, int period) const {
    std::vector<Polyline> found = polylines;
    std::erase_if(found, [&](const Polyline& each) { return each.kind != kind || each.period != period; });
    return found;
  }

  Polyline only(const std::string& kind, int period) const {
    const std::vector<Polyline> found = all(kind, period);
    if (found.size() == 1) return found[0];
    throw std::runtime_error(std::to_string(found.size()) + " curves are " + kind + " " +
                             std::to_string(period));
  }

  Outcome outcome;
  std::string header;
  std::vector<Polyline> polylines;
};

}  // namespace dynscan::test
