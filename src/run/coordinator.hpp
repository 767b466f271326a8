// Rank 0's part of a run: it answers requests from the ledger, calls reductions, commits checkpoints and
// ends the run. Commits have a thread of their own, so it never waits for the disk.
#pragma once

#include <future>
#include <list>

#include "run/options.hpp"
#include "run/protocol.hpp"
#include "store/checkpoint.hpp"

namespace dynscan {

// Where a run starts from.
struct StartingPoint {
  std::optional<Checkpoint> checkpoint;  // none for a run into memory
  Record record;
  std::vector<Ledger::Grid> grids;
  Range later;  // units that are unfinished too, but that this run is to leave alone
  std::function<void()> after_commit = [] {};
};

struct Ending {
  Record record;  // the last one committed
  std::string stop_reason;
  std::string failure;
  u64 grants = 0;
  u64 reductions = 0;
  u64 most_entries = 0;       // of the ledger
  bool has_done_all = false;  // that the run was given
};

class Coordinator {
 public:
  Coordinator(const Scan& scan, StartingPoint start, const RunOptions& options, Mailbox& mailbox, int ranks,
              u64 workers);

  void handle(const Message& message);
  // Does whatever is due.
  void tick(bool may_use_gpus = false);
  // The outcome of one of the reductions that it called.
  void reduced(u64 bundle, const Words& sum, const std::vector<Completion>& pieces);

  const Ending& ending() const { return ending_; }

 private:
  enum class Stage { running, draining, closing, over };
  struct Waiting {
    int rank;
    Request request;
  };

  void announce(Topic topic, const Bytes& body = {});
  bool grant(const Waiting& asking);
  void serve_waiting();
  void stop();
  void tell_progress();
  void dismiss();
  bool call_reductions(bool all);
  Ledger::Draft whole_draft() const;
  void start_commit(bool last);
  bool commit_under_way();
  void discard_unused_files();

  StartingPoint start_;
  const double commit_seconds_;
  Mailbox& mailbox_;
  const int ranks_;
  Ledger ledger_;
  const u64 points_;
  double next_progress_ = 0;

  Stage stage_ = Stage::running;
  std::list<Waiting> waiting_;
  int drained_ = 0;
  std::size_t reducing_ = 0;
  bool changed_ = false;
  bool reduced_for_commit_ = false;
  double last_commit_;
  bool may_use_gpus_ = false;
  u64 last_merge_ = 0;
  // The restart files that get no more entries, each with the rank that is to remove it.
  std::map<u64, int> closed_files_;
  std::vector<RestartEntry> damaged_;
  std::future<Ledger::Draft> commit_;
  Ending ending_;
};

}  // namespace dynscan
