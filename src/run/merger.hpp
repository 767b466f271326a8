// A rank's part in merging the pieces of shared bundles. Only the ranks that hold pieces of a bundle take
// part. Each merges what its children in a tree send with its own, and passes that on towards rank 0, so none
// waits for another and none gets more than a few grids.
//
// Where most ranks hold pieces and each has a GPU, NCCL first moves their grids to rank 0, on another thread.
// The tree then carries what is left: the list of pieces, catalogues, and the grids too if NCCL has failed.
#pragma once

#include <future>

#include "cluster/world.hpp"
#include "run/pool.hpp"
#include "run/protocol.hpp"

namespace dynscan {

// Rank 0's. One order for each rank that takes part.
std::map<int, MergeOrder> plan_merge(u64 id, const Ledger::Due& due, int ranks, bool may_use_gpus);

class Merger {
 public:
  // `merged` is called on rank 0 with a bundle and its pieces.
  Merger(const World& world, const Scan& scan, std::optional<int> nccl_gpu, Pool& pool, Mailbox& mailbox,
         std::function<void(u64 bundle, const Pool::Content&)> merged);

  void begin(const MergeOrder& order);
  void receive(Bytes partial);
  // Does whatever is due.
  void tick();

  bool may_use_gpus() const { return nccl_gpu_.has_value(); }
  // Those to which this rank has added pieces.
  u64 reductions() const { return reductions_; }
  // Empty if there was none.
  const std::string& library() const { return library_; }

 private:
  struct Merge {
    std::optional<MergeOrder> order;  // A child's part may come first.
    Pool::Content content;
    std::vector<Bytes> arrived;
    bool waits_for_gpus = false;
  };

  bool reduce_on_gpus(int gpu, Pass pass, Words& words);
  void end_gpu_turn();
  void advance(u64 id);

  const World& world_;
  const Scan& scan_;
  std::optional<int> nccl_gpu_;
  Pool& pool_;
  Mailbox& mailbox_;
  const std::function<void(u64, const Pool::Content&)> merged_;
  std::map<u64, Merge> merges_;
  u64 reductions_ = 0;
  std::string library_;

  std::deque<u64> gpu_queue_;  // All ranks take these merges in the same order.
  std::unique_ptr<GpuReducer> reducer_;
  std::future<bool> on_gpus_;  // of the first in the queue
};

}  // namespace dynscan
