// Where a rank's workers put what they compute: the output file, or memory. All its workers use it at once.
#pragma once

#include <functional>

#include "run/pool.hpp"

namespace dynscan {

class RestartFile;

// What one batch leaves: its results, or its orbits as they stand.
struct Delivery {
  Range units;
  std::vector<Bytes> rows;             // for each of the scan's results, if the sink has them wait here
  std::shared_ptr<RestartFile> aside;  // the file in which something of it was set aside
  Pool::Content piece;                 // of a shared bundle; it joins the rank's pool once the rest is stored
  std::function<void()> when_stored;

  u64 bytes() const {
    u64 total = bytes_of(piece.words).size();
    for (const Bytes& result : rows) total += result.size();
    return total;
  }
};

struct SinkFigures {
  double busy_seconds = 0;
  u64 writes = 0;
  u64 syncs = 0;
  u64 restart_files = 0;
};

class Sink {
 public:
  // Orbits are soon replaced by newer ones, while rows wait until their whole bundle has been computed.
  enum class Aside { orbits, rows };

  virtual ~Sink() = default;

  // Where the worker is to put the delivery's rows of one of the scan's results.
  virtual std::span<char> room(Delivery& delivery, std::size_t result) = 0;
  // Calls the delivery's `when_stored`, perhaps later and on another thread. Waits while too much is queued.
  virtual void submit(Delivery delivery) = 0;
  // In a hurry, deliveries do not wait for others to be stored with them.
  virtual void set_hurry(bool /*hurry*/) {}
  // Whether all that was submitted is stored, or lost to a failure.
  virtual bool idle() { return true; }
  virtual SinkFigures figures() { return {}; }

  // Whether a later run can go on from what this one leaves, so that unfinished orbits are worth saving.
  virtual bool resumable() const = 0;
  // Keeps a batch for a later job. That counts once the delivery is stored.
  virtual RestartEntry set_aside(Aside kind, Bytes batch, Delivery& delivery) = 0;
  // Throws DamagedBatch.
  virtual std::shared_ptr<const Bytes> take_up(RestartEntry entry) = 0;
  // Frees what was kept only to make take_up() fast.
  virtual void forget_taken_up() {}
  // Removes restart files, in its own time.
  virtual void discard(const std::vector<u64>& /*files*/) {}
  virtual std::string name_of(RestartEntry /*entry*/) const { return "memory"; }
};

struct DamagedBatch : std::exception {};

}  // namespace dynscan
