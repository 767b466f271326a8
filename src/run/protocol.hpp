// What ranks tell rank 0, and what it tells them.
#pragma once

#include "cluster/mailbox.hpp"
#include "run/ledger.hpp"

namespace dynscan {

enum class Topic : int {
  // To rank 0.
  request,    // Request
  shrunk,     // Job
  saved,      // Job
  completed,  // Completion
  closed,     // a restart file's id: all its entries have been reported
  damaged,    // RestartEntry
  interrupt,  // why the run should stop
  failure,    // the cause
  drained,    // the rank's workers have ended, and all that they made is on the disk
  // From rank 0.
  grant,    // the worker's number, Job, the seed
  hurry,    // the number of a worker that has nothing to do, perhaps until results that wait for the disk are
            // reported
  merge,    // MergeOrder
  discard,  // the ids of restart files that nothing names any more
  stop,
  leave,
  // Between any ranks.
  partial,  // what a rank and its children in a merge's tree hold
  heartbeat,
};

struct Request {
  u64 worker = 0;
  Appetite appetite;
  Job last;  // It is computed, though its results may wait for the disk.
};

struct MergeOrder {
  u64 id = 0;
  u64 bundle = 0;
  Pass pass = Pass::main;
  bool on_gpus = false;
  std::optional<int> parent;
  int children = 0;
};

inline Message make_message(int peer, Topic topic, Bytes body = {}) {
  return {peer, static_cast<int>(topic), std::move(body)};
}

template <class T>
Message to_root(Topic topic, const T& value) {
  return make_message(0, topic, Packer().put(value).take());
}

}  // namespace dynscan
