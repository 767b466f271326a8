// An earlier output, as far as its rows are those that a new scan would compute. Only rank 0 reads it.
#pragma once

#include <functional>
#include <memory>

#include "reuse/obstacles.hpp"
#include "reuse/site_map.hpp"

namespace dynscan {

class Reuse {
 public:
  // Null if nothing of it holds, with a warning that says why. `run` is how the new scan is computed.
  static std::unique_ptr<Reuse> of(const Path& path, Output old, const Scan& scan, const Provenance& run);

  Reuse(Path path, Output old, const Scan& scan, AnalysisChange change);

  const Path& path() const { return path_; }
  // The analyses that it has no results of, and those of the scan's results that it has.
  const Names& lacking() const { return change_.lacking; }
  const std::vector<std::size_t>& results() const { return results_; }

  // These call `check` now and then, which may throw.
  using Check = std::function<void()>;
  Words available(const Words& sites, const Check& check) const;
  // Each of results() goes to its offset.
  void copy(const Words& sites, const File& to, const Words& offsets, const Check& check) const;

  // Outputs count their warnings, but do not tell the points. So those hold only if all points were reused.
  void pass_on_warnings(u64 reused_points, Tally& tally) const;

 private:
  std::string choose_results();
  std::string compare_values() const;

  const Path path_;
  const Output old_;
  const Scan& scan_;
  const AnalysisChange change_;
  const u64 site_points_;
  const SiteMap to_old_;
  std::vector<std::size_t> results_;
};

}  // namespace dynscan
