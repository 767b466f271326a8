// Rank 0's account of the work that is left. It holds only what is unfinished, so its size follows the
// number of workers, not of points. It neither communicates nor touches the disk.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "run/free_work.hpp"

namespace dynscan {

struct Job {
  enum class Kind : u64 {
    whole,   // whole bundles, or points where the scan has no grids
    piece,   // a part of a shared bundle, for one pass
    finish,  // a shared bundle's results, from its merged accumulators
  };

  u64 id = 0;
  Kind kind = Kind::whole;
  Range units;
  Pass pass = Pass::main;
  RestartEntry orbits;
};

// How many units a worker asks for.
struct Appetite {
  u64 wanted = 1;
  u64 least = 1;     // fewer would leave its device idle
  u64 capacity = 1;  // more would not fit
};

struct Completion {
  Job job;
  Tally tally{};
  RestartEntry held;  // the rows of a piece whose points are labelled in a later pass
};

class Ledger {
 public:
  using Grid = std::shared_ptr<const Words>;

  // `grids` has the content of each of the record's shared bundles.
  Ledger(const Scan& scan, const Record& record, const std::vector<Grid>& grids, u64 workers, int ranks = 1);

  bool has_free_work() const { return free_.units() != 0 || !unfinished_.empty(); }
  // Nothing if there is no work for this rank just now.
  std::optional<Job> grant(const Appetite& appetite, int rank = 0);
  // The accumulators that the job starts with; empty for zeros.
  Words seed_for(const Job& job) const;

  // The job keeps only `job.units`; the rest of it is free again.
  void shrink(const Job& job);
  void saved(const Job& job);
  // It counts as progress from here on.
  void computed(const Job& job);
  // Its results are on the disk. A piece then waits in its rank's pool.
  void completed(const Completion& completion);

  struct Due {
    u64 bundle = 0;
    Pass pass = Pass::main;
    std::set<int> ranks;  // that hold its pieces
  };
  // The shared bundles that have pieces waiting. Unless `all`, only if it is time to reduce them.
  std::vector<Due> due_reductions(bool all) const;
  // `sum` holds exactly these pieces.
  void merge(u64 bundle, const Words& sum, const std::vector<Completion>& pieces);

  bool complete() const { return entries() == 0; }
  u64 points_done() const;
  std::size_t entries() const { return jobs_.size() + free_.stretches().size() + shared_.size(); }
  // The restart files that a draft, now or later, may name.
  std::set<u64> files_in_use() const;

  // `grids` has an entry for each shared bundle, which is set where the record's file is still to write.
  struct Draft {
    Record record;
    std::vector<Grid> grids;
  };
  Draft draft() const;
  // Tells where the grids of a draft went, so that unchanged ones are not written again.
  void note_written(const Draft& draft);

 private:
  struct Granted {
    Job job;
    int rank = 0;
    bool computed = false;
    bool pooled = false;
    RestartEntry held;
  };
  struct Shared {
    Pass pass = Pass::main;
    Grid grid;  // null while it is all zeros
    RestartEntry file;
    Tally tally{};
    u64 unmerged = 0;
    u64 pooled = 0;
    std::vector<FreeWork::Stretch> held;  // each for the rank that computed it, whose own rows lie beside it
  };
  using Jobs = std::map<u64, Granted>;

  Range units_of(u64 bundle) const { return {bundle * bundle_units_, (bundle + 1) * bundle_units_}; }
  Jobs::iterator find(const Job& job);
  void forget(Jobs::iterator granted);
  std::optional<Job::Kind> kind_of_job(const FreeWork::Stretch& stretch, const Appetite& appetite,
                                       u64 size) const;
  u64 fair_size(const Appetite& appetite) const;
  void bundle_merged(u64 bundle, Shared& open);

  const Scan& scan_;
  const u64 bundle_units_;
  const u64 workers_;
  const u64 most_shared_;
  u64 even_share_ = 1;
  u64 last_bundles_ = 0;  // So many are shared at the end, although they would fit a worker.

  Jobs jobs_;  // by first unit
  FreeWork free_;
  u64 left_units_ = 0;
  u64 computed_units_ = 0;  // among those that are left
  u64 pooled_pieces_ = 0;
  std::map<u64, Shared> shared_;
  std::set<u64> ready_;       // shared bundles all of whose unmerged units are pooled
  std::set<u64> unfinished_;  // those that are merged, and wait for a worker to finish them
  Tally tally_{};
  u64 last_job_ = 0;
};

}  // namespace dynscan
