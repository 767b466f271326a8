#include "basins/families.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace dynscan {
namespace {

// An attractor can go unseen at a few values: its basin misses the starts, or its orbits are slow to settle.
constexpr u64 longest_gap = 4;
// As a share of the space that the two bundles' attractors take up.
constexpr double near = 0.1;
constexpr double much_overlap = 0.5;

struct Attractor {
  u64 row = 0;  // of the table
  bool is_aperiodic = false;
  u64 period = 1;
  std::vector<double>
      extent;  // for each variable that tells attractors apart, the least and the greatest value
};

struct Link {
  u64 gap = 0;
  double cost = 0;
  std::size_t from = 0;
  std::size_t to = 0;

  auto operator<=>(const Link&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// A cycle may double, halve, or become aperiodic, but does not turn into just any other.
bool may_turn_into(const Attractor& a, const Attractor& b) {
  const auto [shorter, longer] = std::minmax(a.period, b.period);
  return a.is_aperiodic || b.is_aperiodic || (longer % shorter == 0 && std::has_single_bit(longer / shorter));
}

class Matching {
 public:
  Matching(const Scan& scan, const RowStore& store, const std::vector<std::int16_t>& sampled)
      : scan_(scan),
        bundles_(scan.layout.points / scan.layout.bundle_points),
        labels_(scan.results[scan.result_index("attractors/kind")].dimensions[0].size),
        sampled_(sampled) {
    constexpr u64 bundles_at_once = 1024;
    for (u64 first = 0; first < bundles_; first += bundles_at_once)
      read(store, {first, std::min(first + bundles_at_once, bundles_)});
  }

  std::vector<dyn::i32> families() {
    std::vector<Link> links;
    u64 stride = bundles_;
    for (const Axis& axis : scan_.axes) {
      if (axis.in_bundle) continue;
      stride /= axis.points;
      for (u64 bundle = 0; bundle < bundles_; ++bundle) {
        for (u64 gap = 0; gap <= longest_gap && bundle / stride % axis.points + gap + 1 < axis.points; ++gap)
          link(bundle, bundle + (gap + 1) * stride, gap, links);
      }
    }
    std::sort(links.begin(), links.end());
    return numbered(joined(links));
  }

 private:
  void read(const RowStore& store, Range bundles) {
    const auto column = [&](const char* name) {
      return scan_.result_index(std::string("attractors/") + name);
    };
    const auto kinds = store.values<dyn::u8>(column("kind"), bundles);
    const auto periods = store.values<dyn::i32>(column("period"), bundles);
    const auto least = store.values<double>(column("min"), bundles);
    const auto most = store.values<double>(column("max"), bundles);
    for (u64 row = 0; row < kinds.size(); ++row) {
      if (kinds[row] != dyn::kind_none) {
        Attractor& found =
            all_.emplace_back(Attractor{bundles.begin * labels_ + row, kinds[row] == dyn::kind_aperiodic,
                                        static_cast<u64>(std::max(periods[row], 1))});
        for (const std::size_t variable : scan_.matched_variables) {
          const u64 place = row * scan_.system.dimension() + variable;
          found.extent.insert(found.extent.end(), {least[place], most[place]});
        }
      }
      if ((row + 1) % labels_ == 0) firsts_.push_back(all_.size());
    }
  }

  std::span<const Attractor> in(u64 bundle) const {
    return {all_.data() + firsts_[bundle], all_.data() + firsts_[bundle + 1]};
  }

  // For each variable, the range that the attractors of both bundles cover.
  std::vector<double> sizes(u64 first, u64 second) const {
    std::vector<double> sizes;
    for (std::size_t i = 0; i < 2 * scan_.matched_variables.size(); i += 2) {
      double low = INFINITY;
      double high = -low;
      for (const u64 bundle : {first, second}) {
        for (const Attractor& each : in(bundle)) {
          low = std::min(low, each.extent[i]);
          high = std::max(high, each.extent[i + 1]);
        }
      }
      sizes.push_back(high - low);
    }
    // A variable that rests at 0 has a range of mere noise.
    const double least = sizes.empty() ? 0 : std::ranges::max(sizes) / 100;
    for (double& size : sizes) size = std::max(size, least);
    return sizes;
  }

  // The root mean square over the variables.
  static double distance(const Attractor& a, const Attractor& b, const std::vector<double>& sizes) {
    double sum = 0;
    for (std::size_t i = 0; i < a.extent.size(); ++i) {
      if (sizes[i / 2] > 0) sum += std::pow((a.extent[i] - b.extent[i]) / sizes[i / 2], 2);
    }
    return a.extent.empty() ? 1 : std::sqrt(sum / static_cast<double>(a.extent.size()));
  }

  // Two attractors can be one if they lie close together, or if much the same starts reach them.
  void link(u64 first, u64 second, u64 gap, std::vector<Link>& links) const {
    const u64 count = sampled_.size() / bundles_;
    std::map<std::pair<int, int>, double> both;
    std::vector<double> here(in(first).size());
    std::vector<double> there(in(second).size());
    for (u64 i = 0; i < count; ++i) {
      const int a = sampled_[first * count + i];
      const int b = sampled_[second * count + i];
      if (a >= 0) ++here.at(static_cast<std::size_t>(a));
      if (b >= 0) ++there.at(static_cast<std::size_t>(b));
      ++both[{a, b}];
    }
    const std::vector<double> size = sizes(first, second);
    const auto between = [&](std::size_t a, std::size_t b) {
      return distance(in(first)[a], in(second)[b], size);
    };
    // No attractor has come or gone, and all others lie at least twice as far.
    const auto is_only_choice = [&](std::size_t a, std::size_t b) {
      if (here.size() != there.size()) return false;
      for (std::size_t other = 0; other < here.size(); ++other) {
        if ((other != a && between(other, b) < 2 * between(a, b)) ||
            (other != b && between(a, other) < 2 * between(a, b)))
          return false;
      }
      return true;
    };
    for (std::size_t a = 0; a < here.size(); ++a) {
      for (std::size_t b = 0; b < there.size(); ++b) {
        const auto found = both.find({a, b});
        const double shared = found == both.end() ? 0 : found->second;
        const double overlap = shared == 0 ? 0 : shared / (here[a] + there[b] - shared);
        const double apart = between(a, b);
        const bool is_akin = may_turn_into(in(first)[a], in(second)[b]);
        if (overlap > much_overlap || (is_akin && (apart < near || (gap == 0 && is_only_choice(a, b)))))
          links.push_back({gap, apart + near * (1 - overlap + (is_akin ? 0 : 1)), firsts_[first] + a,
                           firsts_[second] + b});
      }
    }
  }

  // Takes the best links first, and none that would give a family two attractors of one bundle. Returns for
  // each attractor one that stands for its family.
  std::vector<std::size_t> joined(const std::vector<Link>& links) const {
    std::vector<std::size_t> head(all_.size());
    std::iota(head.begin(), head.end(), 0);
    std::vector<std::map<u64, std::size_t>> members;  // by their bundle
    for (std::size_t i = 0; i < all_.size(); ++i) members.push_back({{all_[i].row / labels_, i}});
    std::set<std::pair<std::size_t, std::size_t>> rivals;
    for (const Link& link : links) {
      std::size_t small = head[link.from];
      std::size_t large = head[link.to];
      if (members[small].size() > members[large].size()) std::swap(small, large);
      if (small == large || rivals.contains({small, large})) continue;
      if (std::ranges::any_of(members[small],
                              [&](const auto& each) { return members[large].contains(each.first); })) {
        rivals.emplace(small, large);
        continue;
      }
      for (const auto& [bundle, member] : members[small]) head[member] = large;
      members[large].merge(members[small]);
    }
    return head;
  }

  std::vector<dyn::i32> numbered(const std::vector<std::size_t>& head) const {
    std::vector<dyn::i32> families(bundles_ * labels_, code_none);
    std::map<std::size_t, dyn::i32> numbers;
    for (std::size_t i = 0; i < all_.size(); ++i)
      families[all_[i].row] =
          numbers.try_emplace(head[i], static_cast<dyn::i32>(numbers.size())).first->second;
    return families;
  }

  const Scan& scan_;
  const u64 bundles_;
  const u64 labels_;
  const std::vector<std::int16_t>& sampled_;
  std::vector<Attractor> all_;
  std::vector<std::size_t> firsts_{0};  // of each bundle among them
};

}  // namespace

std::vector<dyn::i32> match_attractors(const Scan& scan, const RowStore& store,
                                       const std::vector<std::int16_t>& sampled) {
  return Matching(scan, store, sampled).families();
}

}  // namespace dynscan
