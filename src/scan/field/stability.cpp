// Von Neumann's analysis, with the coefficients frozen at some sites and times, and the field at its start.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <set>

#include "model/derivative.hpp"
#include "scan/field/corners.hpp"

namespace dynscan {
namespace {

constexpr double rk4_limit = 2.785;  // along the real axis; 2.828 along the imaginary one

// Of a matrix without negative entries.
double spectral_radius(const std::vector<double>& matrix, std::size_t size) {
  constexpr int rounds = 24;
  std::vector<double> vector(size, 1);
  double logarithm = 0;
  for (int round = 0; round < 2 * rounds; ++round) {
    std::vector<double> image(size);
    for (std::size_t i = 0; i < matrix.size(); ++i) image[i / size] += matrix[i] * vector[i % size];
    const double norm = *std::max_element(image.begin(), image.end());
    if (!(norm > 0) || !std::isfinite(norm)) return 0;
    for (std::size_t i = 0; i < size; ++i) vector[i] = image[i] / norm;
    if (round >= rounds) logarithm += std::log(norm);
  }
  return std::exp(logarithm / rounds);
}

class Analysis {
 public:
  explicit Analysis(const Scan& scan) : system_(scan.system), field_(system_.field()), g_(system_.graph) {
    slopes_ = jacobian(g_, system_.equations, field_.leaves.size());
  }

  const Corner* corner = nullptr;
  double time = 0;

  // 0 if it cannot be above `known`.
  double fastest_rate(const Offset& site, double known) {
    std::vector<double> leaves;
    for (const Leaf& leaf : field_.leaves) leaves.push_back(initial_value(leaf, site));
    const std::vector<double> slopes = evaluate(slopes_, site, leaves);
    const std::size_t size = system_.dimension();
    // No wave is faster than all of an equation's slopes together, and equal slopes have been tried.
    std::vector<double> sums(size);
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      if (field_.leaves[i % leaves.size()].kind == dyn::leaf_value)
        sums[i / leaves.size()] += std::abs(slopes[i]);
    }
    if (*std::max_element(sums.begin(), sums.end()) <= known) return 0;
    if (slopes == last_slopes_) return last_rate_;
    const int waves = field_.rank == 1 ? 17 : 17 * 17;
    double fastest = 0;
    for (int wave = 0; wave < waves; ++wave) {
      std::vector<std::complex<double>> symbol(size * size);
      for (std::size_t i = 0; i < slopes.size(); ++i) {
        const Leaf& leaf = field_.leaves[i % leaves.size()];
        const int phase = leaf.offset[2] * (wave % 17) + leaf.offset[1] * (wave / 17);
        if (leaf.kind == dyn::leaf_value)
          symbol[i / leaves.size() * size + leaf.index] +=
              slopes[i] * std::polar(1.0, std::numbers::pi * phase / 16);
      }
      std::vector<double> sizes(symbol.size());
      std::transform(symbol.begin(), symbol.end(), sizes.begin(), [](auto entry) { return std::abs(entry); });
      fastest = std::max(fastest, spectral_radius(sizes, size));
    }
    last_slopes_ = slopes;
    return last_rate_ = fastest;
  }

 private:
  std::vector<double> evaluate(const Nodes& nodes, const Offset& site,
                               const std::vector<double>& leaves) const {
    return values_at(field_, g_, nodes, {corner->inputs, time, site, leaves});
  }

  // A mean is taken to be its term at this site, in a flat field.
  double initial_value(const Leaf& leaf, Offset site) const {
    if (leaf.kind == dyn::leaf_mean) {
      std::vector<double> flat;
      for (const Leaf& other : field_.leaves)
        flat.push_back(other.kind == dyn::leaf_value ? initial_value({other.kind, other.index}, site) : 0);
      return evaluate({field_.mean_terms[leaf.index]}, site, flat)[0];
    }
    if (leaf.kind != dyn::leaf_value) return 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const int sites = field_.axes[axis].sites;
      const int index = site[axis] + leaf.offset[axis];
      site[axis] = field_.axes[axis].edge == dyn::edge_periodic
                       ? (index + sites) % sites
                       : sites - 1 - std::abs(sites - 1 - std::abs(index));
    }
    return evaluate({system_.initial[leaf.index]}, site, {})[0];
  }

  const System& system_;
  const Field& field_;
  Graph g_;
  Nodes slopes_;
  std::vector<double> last_slopes_;
  double last_rate_ = 0;
};

// About `count` sites: the ends of each axis, where a boundary's own terms act, and between them one in each
// of equal stretches. Its place within the stretch varies, so that no regular pattern hides between them.
std::vector<Offset> sites_to_try(const Field& field, u64 count) {
  const int stretches =
      std::max(static_cast<int>(std::pow(count, 1.0 / field.rank)), field.rank == 1 ? 7 : 3);
  std::vector<Offset> sites(1);
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    const int last = field.axes[axis].sites - 1;
    std::set<int> indices{0, last};
    for (int i = 0; i < stretches; ++i)
      indices.insert(static_cast<int>((i + std::fmod(0.618034 * (i + 1), 1.0)) * last / stretches));
    for (Offset site : std::exchange(sites, {})) {
      for (const int index : indices) {
        site[axis] = index;
        sites.push_back(site);
      }
    }
  }
  return sites;
}

}  // namespace

std::optional<std::string> step_warning(const Scan& scan, const std::vector<Corner>& corners) {
  Analysis analysis(scan);
  constexpr u64 most_trials = 512;
  const int times = (scan.system.graph.depends(scan.system.equations) & on_time) != 0 ? 4 : 1;
  const std::vector<Offset> sites = sites_to_try(scan.system.field(), most_trials / corners.size() / times);
  double worst = rk4_limit;
  std::optional<std::string> warning;
  for (const Corner& corner : corners) {
    analysis.corner = &corner;
    const std::vector<double> course = values_at(
        scan.system.field(), scan.system.graph,
        {scan.system.times().start, scan.system.times().time, scan.system.times().dt}, {corner.inputs});
    const double dt = course[2];
    for (int moment = 0; moment < times; ++moment) {
      analysis.time = course[0] + course[1] * std::array{0.0, 0.382, 0.618, 1.0}[moment];
      for (const Offset& site : sites) {
        const double rate = analysis.fastest_rate(site, worst / dt);
        if (!(rate * dt > worst)) continue;
        worst = rate * dt;
        warning = fmt::format(
            "orbit.dt is {:g}, past the stability limit of about {:.3g}{}, so the field is likely to blow "
            "up. "
            "Shorten dt, or use fewer sites",
            dt, rk4_limit / rate, corner.place);
      }
    }
  }
  return warning;
}

}  // namespace dynscan
