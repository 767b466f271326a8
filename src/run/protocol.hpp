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
  interrupt,  // why the run should stop
  failure,    // the cause
  drained,    // the rank's workers have ended, and all that they made is on the disk
  // From rank 0.
  grant,   // the worker's number, Job, the seed
  hurry,   // a worker has nothing to do, perhaps until results that wait for the disk are reported
  reduce,  // a list of Reduction: every rank joins in, in this order
  stop,
  leave,
  // Both ways.
  heartbeat,
};

struct Request {
  u64 worker = 0;
  Appetite appetite;
};

struct Reduction {
  u64 bundle = 0;
  Pass pass = Pass::main;
};

inline Message make_message(int peer, Topic topic, Bytes body = {}) {
  return {peer, static_cast<int>(topic), std::move(body)};
}

template <class T>
Message to_root(Topic topic, const T& value) {
  return make_message(0, topic, Packer().put(value).take());
}

}  // namespace dynscan
