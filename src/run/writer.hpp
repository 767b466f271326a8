// A rank's one thread that writes results. Data reach the disk first, then the markers that say they are
// there, and only then is a batch reported. Many batches share one sync.
#pragma once

#include <functional>
#include <thread>

#include "backend/batch.hpp"
#include "run/switchboard.hpp"
#include "store/raw_file.hpp"

namespace dynscan {

struct Delivery {
  Range units;
  Rows rows;
  u64 other_bytes = 0;  // that `on_disk` holds
  std::function<void()> on_disk;

  u64 bytes() const;
};

class Writer {
 public:
  // A batch waits at most `delay_seconds` for its sync. A failure goes to the switchboard.
  Writer(const Scan& scan, const Path& output, std::vector<u64> offsets, double delay_seconds,
         Switchboard& switchboard);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  // Waits while too much is queued.
  void submit(Delivery delivery);
  // In a hurry it syncs as soon as nothing is queued.
  void set_hurry(bool hurry);
  // Whether all that was submitted is reported, or lost to a failure.
  bool idle();
  double busy_seconds() const { return busy_seconds_; }

 private:
  void run();
  void write(Delivery& delivery, Result::Role role);
  void flush();

  const Scan& scan_;
  RawFile file_;
  const std::vector<u64> offsets_;
  const double delay_seconds_;
  Switchboard& switchboard_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Delivery> queue_;
  u64 queued_bytes_ = 0;
  u64 unreported_ = 0;
  bool hurry_ = false;
  bool closing_ = false;
  bool failed_ = false;

  // The thread's own.
  std::vector<Delivery> written_;
  u64 held_bytes_ = 0;
  u64 unsynced_bytes_ = 0;
  double first_written_at_ = 0;
  std::atomic<double> busy_seconds_{0};
  std::thread thread_;
};

}  // namespace dynscan
