// A rank's finished pieces of shared bundles, merged, until the next reduction takes them.
#pragma once

#include <map>
#include <mutex>

#include "run/ledger.hpp"

namespace dynscan {

class Pool {
 public:
  struct Content {
    Words words;
    std::vector<Completion> pieces;
  };

  explicit Pool(const Scan& scan) : scan_(scan) {}

  void add(const Completion& piece, Words words) {
    const std::lock_guard lock(mutex_);
    Content& content = bundles_[piece.job.units.begin / scan_.layout.bundle_points];
    if (content.pieces.empty()) {
      content.words = std::move(words);
    } else {
      merge_accumulators(scan_.accumulators, piece.job.pass, words, content.words);
    }
    content.pieces.push_back(piece);
  }

  // Zeros if the rank has nothing for the bundle.
  Content take(u64 bundle) {
    const std::lock_guard lock(mutex_);
    auto entry = bundles_.extract(bundle);
    return entry ? std::move(entry.mapped()) : Content{Words(scan_.accumulator_words), {}};
  }

 private:
  const Scan& scan_;
  std::mutex mutex_;
  std::map<u64, Content> bundles_;
};

}  // namespace dynscan
