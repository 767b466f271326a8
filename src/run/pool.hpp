// Finished pieces of shared bundles, merged, until the next reduction takes them.
#pragma once

#include <map>
#include <mutex>

#include "run/ledger.hpp"

namespace dynscan {

class Pool {
 public:
  struct Content {
    Words words;
    std::vector<Completion> pieces;  // of one bundle, in one pass
  };

  explicit Pool(const Scan& scan) : scan_(scan) {}

  void add(Content added) {
    if (added.pieces.empty()) return;
    const Job& job = added.pieces[0].job;
    const std::lock_guard lock(mutex_);
    Content& content = bundles_[job.units.begin / scan_.layout.bundle_points];
    if (content.pieces.empty()) {
      content = std::move(added);
      return;
    }
    merge_accumulators(scan_.accumulators, job.pass, added.words, content.words);
    content.pieces.insert(content.pieces.end(), added.pieces.begin(), added.pieces.end());
  }

  void pour_into(Pool& other) {
    const std::lock_guard lock(mutex_);
    for (auto& [bundle, content] : std::exchange(bundles_, {})) other.add(std::move(content));
  }

  Content take(u64 bundle) {
    const std::lock_guard lock(mutex_);
    auto entry = bundles_.extract(bundle);
    return entry ? std::move(entry.mapped()) : nothing();
  }
  Content nothing() const { return {Words(scan_.accumulator_words), {}}; }

 private:
  const Scan& scan_;
  std::mutex mutex_;
  std::map<u64, Content> bundles_;
};

}  // namespace dynscan
