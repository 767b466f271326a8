#include "basins/late_results.hpp"

#include <algorithm>
#include <cmath>

#include "base/host.hpp"
#include "basins/entropy.hpp"
#include "basins/families.hpp"
#include "kernels/launch.hpp"

namespace dynscan {
namespace {

// The same starts in each bundle, spread evenly. Their labels show how far two basins overlap.
Words sampled_starts(const Scan& scan) {
  constexpr double golden = 0.6180339887498949;  // Its multiples fall in step with no axis.
  const u64 points = scan.layout.bundle_points;
  const u64 count =
      std::min(points, std::clamp<u64>((u64{1} << 27) / (scan.layout.points / points), 16, 4096));
  Words starts;
  for (u64 i = 0; i < count; ++i) {
    const double place = std::fmod(golden * static_cast<double>(i), 1.0) * static_cast<double>(points);
    starts.push_back(count == points ? i : static_cast<u64>(place));
  }
  std::sort(starts.begin(), starts.end());
  return starts;
}

class LateResults {
 public:
  LateResults(const Scan& scan, const RowStore& store)
      : scan_(scan),
        store_(store),
        bundles_(scan.layout.points / scan.layout.bundle_points),
        labels_(scan.results[index("attractors/kind")].dimensions[0].size) {
    if (is_wanted("attractors/family")) starts_ = sampled_starts(scan);
  }

  bool find() {
    constexpr u64 bundles_at_once = 4096;
    for (u64 first = 0; first < bundles_; first += bundles_at_once) {
      if (!look_at({first, std::min(first + bundles_at_once, bundles_)})) return false;
    }
    if (is_wanted("attractors/family"))
      put("attractors/family", 0, match_attractors(scan_, store_, sampled_));
    return true;
  }

 private:
  int index(const char* name) const { return scan_.result_index(name); }
  bool is_wanted(const char* name) const { return index(name) >= 0 && scan_.results[index(name)].is_late; }

  template <class T>
  void put(const char* name, u64 bundle, const std::vector<T>& values) const {
    if (is_wanted(name)) store_.write(static_cast<std::size_t>(index(name)), bundle, bytes_of(values));
  }

  bool look_at(Range bundles) {
    const u64 points = scan_.layout.bundle_points;
    const auto markers = store_.values<dyn::u8>(index("bundle_status"), bundles);
    std::vector<double> shares(bundles.size() * labels_, NAN);
    std::vector<double> basin(bundles.size(), NAN);
    std::vector<double> boundary(bundles.size(), NAN);
    for (u64 i = 0; i < bundles.size(); ++i) {
      BoxEntropy entropy(scan_);
      Words counts(labels_);
      auto start = starts_.begin();
      const u64 first = (bundles.begin + i) * points;
      for (u64 done = 0; done < points; done += entropy.slab_points()) {
        if (host().stop_reason()) return false;
        const u64 end = std::min(done + entropy.slab_points(), points);
        const auto labels = store_.values<dyn::i32>(index("attractor"), {first + done, first + end});
        for (const dyn::i32 label : labels) {
          if (label >= 0) ++counts.at(static_cast<std::size_t>(label));
        }
        for (; start != starts_.end() && *start < end; ++start)
          sampled_.push_back(static_cast<std::int16_t>(labels[*start - done]));
        entropy.add(labels);
      }
      if (markers[i] != dyn::status_ok) continue;
      for (u64 label = 0; label < labels_; ++label)
        shares[i * labels_ + label] = static_cast<double>(counts[label]) / static_cast<double>(points);
      basin[i] = entropy.of_basins();
      boundary[i] = entropy.of_boundaries();
    }
    put("attractors/share", bundles.begin, shares);
    put("basin_entropy", bundles.begin, basin);
    put("boundary_entropy", bundles.begin, boundary);
    return true;
  }

  const Scan& scan_;
  const RowStore& store_;
  const u64 bundles_;
  const u64 labels_;
  Words starts_;
  std::vector<std::int16_t> sampled_;
};

}  // namespace

bool find_late_results(const Scan& scan, const RowStore& store) { return LateResults(scan, store).find(); }

}  // namespace dynscan
