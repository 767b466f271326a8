// Where a rank's workers put what they compute: the output file, or memory. All its workers use it at once.
#pragma once

#include <functional>

#include "store/record.hpp"

namespace dynscan {

// The results of one batch.
struct Delivery {
  Range units;
  std::vector<Bytes> rows;  // for each of the scan's results, if the sink has them wait here
  u64 other_bytes = 0;      // that `when_stored` holds
  std::function<void()> when_stored;

  u64 bytes() const {
    u64 total = other_bytes;
    for (const Bytes& result : rows) total += result.size();
    return total;
  }
};

class Sink {
 public:
  virtual ~Sink() = default;

  // Where the worker is to put the delivery's rows of one of the scan's results.
  virtual std::span<char> room(Delivery& delivery, std::size_t result) = 0;
  // Calls the delivery's `when_stored`, perhaps later and on another thread. Waits while too much is queued.
  virtual void submit(Delivery delivery) = 0;
  // In a hurry, deliveries do not wait for others to be stored with them.
  virtual void set_hurry(bool /*hurry*/) {}
  // Whether all that was submitted is stored, or lost to a failure.
  virtual bool idle() { return true; }
  virtual double busy_seconds() const { return 0; }

  // Whether a later run can go on from what this one leaves, so that unfinished orbits are worth saving.
  virtual bool resumable() const = 0;
  // Keeps a batch's orbits, or its rows that wait for labels, for a later job.
  virtual RestartFile set_aside(Bytes batch) = 0;
  // Throws DamagedBatch.
  virtual std::shared_ptr<const Bytes> take_up(RestartFile file) = 0;
  // Frees what was kept only to make take_up() fast.
  virtual void forget_taken_up() {}
  virtual std::string name_of(RestartFile /*file*/) const { return "memory"; }
};

struct DamagedBatch : std::exception {};

}  // namespace dynscan
