// The ledger, driven by simulated workers that finish, give back and lose work in random order.
#include "run/ledger.hpp"

#include <gtest/gtest.h>

#include <random>

namespace dynscan {
namespace {

Record fresh(const Scan& scan) { return {.unfinished = {{{0, scan.layout.units()}, {}}}}; }

// Each pass's accumulator counts every unit of the bundle in a word of its own.
class Simulation {
 public:
  Simulation(u64 bundles, u64 size, unsigned seed) : size_(size), finished_(bundles), random_(seed) {
    scan_.layout = {.points = bundles * size, .bundle_points = size};
    scan_.plan.parts = {{.pass = Pass::survey}};
    scan_.accumulators = {{Accumulator::Merge::sum, size, Pass::survey, 0},
                          {Accumulator::Merge::sum, size, Pass::main, size}};
    scan_.accumulator_words = 2 * size;
    committed_.record = fresh(scan_);
    crash();
  }

  void run() {
    for (int step = 0; !ledger_->complete(); ++step) {
      ASSERT_LT(step, 200'000) << "it makes no progress";
      const auto dice = random_() % 100;
      if (dice < 45) {
        ask();
      } else if (dice < 90) {
        finish_one();
      } else if (dice < 96) {
        reduce(dice == 95);
      } else if (dice < 99) {
        committed_ = ledger_->draft();
      } else {
        crash();
      }
    }
    EXPECT_EQ(finished_, std::vector<bool>(finished_.size(), true));
  }

 private:
  void crash() {
    running_.clear();
    pooled_.clear();
    ledger_.emplace(scan_, committed_.record, committed_.grids, 1 + random_() % 9,
                    ranks_ = static_cast<int>(1 + random_() % 5));
    EXPECT_LE(committed_.record.points_done(scan_.layout), ledger_->points_done());
  }

  void ask() {
    const u64 wanted = 1 + random_() % (3 * size_);
    const auto rank = static_cast<int>(random_() % ranks_);
    const auto job = ledger_->grant({wanted, 1 + random_() % wanted, wanted + random_() % size_}, rank);
    if (!job) return;
    running_.push_back(*job);
    rank_of_[job->id] = rank;
  }

  void finish_one() {
    if (running_.empty()) return;
    std::swap(running_[random_() % running_.size()], running_.back());
    Job job = running_.back();
    running_.pop_back();
    const u64 granule = job.kind == Job::Kind::whole ? size_ : 1;
    if (job.units.size() > granule && random_() % 3 == 0) {
      job.units.end -= granule;
      ledger_->shrink(job);
    }
    const u64 bundle = job.units.begin / size_;
    if (job.kind == Job::Kind::piece) {
      ASSERT_EQ((job.units.end - 1) / size_, bundle);
      EXPECT_EQ(ledger_->seed_for(job), Words(job.pass == Pass::main ? size_ : 0, 1));
      pooled_[bundle].push_back({job});
    } else if (job.kind == Job::Kind::finish) {
      EXPECT_EQ(ledger_->seed_for(job), Words(2 * size_, 1));
      finished_[bundle] = true;
    } else {
      ASSERT_EQ(job.units.begin % size_ + job.units.end % size_, 0U);
      for (u64 i = bundle; i < job.units.end / size_; ++i) finished_[i] = true;
    }
    ledger_->completed({job});
  }

  void reduce(bool all) {
    for (const auto& [bundle, pass, ranks] : ledger_->due_reductions(all)) {
      Words sum(2 * size_);
      for (const Completion& piece : pooled_[bundle]) {
        EXPECT_TRUE(ranks.contains(rank_of_.at(piece.job.id)));
        for (u64 unit = piece.job.units.begin; unit < piece.job.units.end; ++unit)
          ++sum[unit % size_ + (pass == Pass::main ? size_ : 0)];
      }
      ledger_->merge(bundle, sum, std::exchange(pooled_[bundle], {}));
    }
  }

  const u64 size_;
  Scan scan_;
  std::optional<Ledger> ledger_;
  Ledger::Draft committed_;
  int ranks_ = 1;
  std::map<u64, int> rank_of_;  // each job
  std::vector<Job> running_;
  std::map<u64, std::vector<Completion>> pooled_;
  std::vector<bool> finished_;
  std::mt19937 random_;
};

TEST(Ledger, CountsEveryUnitOnceThroughCrashes) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Simulation(1 + seed % 13, 1 + seed % 29, seed).run();
  }
}

TEST(Ledger, CallsForTheLastPieceWhenTheOneBeforeWasMergedUnreported) {
  Scan scan;
  scan.layout = {.points = 2, .bundle_points = 2};
  scan.accumulators = {{Accumulator::Merge::sum, 1}};
  scan.accumulator_words = 1;
  Ledger ledger(scan, fresh(scan), {}, 2, 2);
  const Job first = ledger.grant({}, 0).value();
  const Job second = ledger.grant({}, 1).value();
  ledger.completed({first});
  ledger.merge(0, {1}, {{second}});
  ledger.completed({second});
  EXPECT_EQ(ledger.due_reductions(false).size(), 1U);
}

TEST(Ledger, GivesEachRankFewStretchesAndNoCrumbs) {
  Scan scan;
  scan.layout.points = 64'000'000;
  constexpr int ranks = 64;
  Ledger ledger(scan, fresh(scan), {}, ranks, ranks);
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, so that failures repeat
  std::vector<u64> ends(ranks);
  int jumps = 0;
  while (!ledger.complete()) {
    const auto rank = std::min(random() % ranks, random() % ranks);  // Some are much faster than others.
    const Job job = ledger.grant({1000, 1000, 1000}, static_cast<int>(rank)).value();
    ASSERT_EQ(job.units.size(), 1000U);
    if (job.units.begin != std::exchange(ends[rank], job.units.end)) ++jumps;
    ledger.completed({job});
  }
  EXPECT_LT(jumps, 12 * ranks);
}

TEST(Ledger, StaysSmallOverATrillionPoints) {
  Scan scan;
  scan.layout.points = 1'000'000'000'000;
  constexpr u64 workers = 200;
  Ledger ledger(scan, fresh(scan), {}, workers);
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, so that failures repeat
  std::vector<Job> running;
  u64 done = 0;
  while (!ledger.complete()) {
    while (running.size() < workers) {
      const auto job = ledger.grant({10'000'000, 100'000, 10'000'000});
      if (!job) break;
      running.push_back(*job);
    }
    // The first worker is stuck until the very end.
    std::swap(running[running.size() == 1 ? 0 : 1 + random() % (running.size() - 1)], running.back());
    done += running.back().units.size();
    ledger.completed({running.back()});
    running.pop_back();
    ASSERT_LE(ledger.entries(), workers + 1);
  }
  EXPECT_EQ(done, scan.layout.points);
}

}  // namespace
}  // namespace dynscan
