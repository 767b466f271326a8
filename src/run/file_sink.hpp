// Results in the output file, and saved orbits in its restart folder. One thread for each rank writes. Data
// reach the disk first, then the markers that say they are there, and only then is a batch reported. Many
// batches share one sync.
#pragma once

#include <thread>

#include "run/sink.hpp"
#include "run/switchboard.hpp"
#include "store/restart_folder.hpp"

namespace dynscan {

class FileSink final : public Sink {
 public:
  // `offsets` are where the results lie in the file. A batch waits at most `delay_seconds` for its sync. A
  // failure goes to the switchboard.
  FileSink(const Scan& scan, std::unique_ptr<File> output, std::vector<u64> offsets, double delay_seconds,
           Switchboard& switchboard);
  FileSink(const FileSink&) = delete;
  FileSink& operator=(const FileSink&) = delete;
  ~FileSink() override;

  std::span<char> room(Delivery& delivery, std::size_t result) override;
  void submit(Delivery delivery) override;
  void set_hurry(bool hurry) override;
  bool idle() override;
  double busy_seconds() const override { return busy_seconds_; }

  bool resumable() const override { return true; }
  RestartFile set_aside(Bytes batch) override { return folder_.write(batch); }
  std::shared_ptr<const Bytes> take_up(RestartFile file) override;
  void forget_taken_up() override;
  std::string name_of(RestartFile file) const override { return folder_.path_of(file.id).string(); }

 private:
  void run();
  void write(Delivery& delivery, Result::Role role);
  void flush();

  const Scan& scan_;
  const std::unique_ptr<File> file_;
  const RestartFolder folder_;
  const std::vector<u64> offsets_;
  const double delay_seconds_;
  Switchboard& switchboard_;

  // Many small jobs can come from one large file, so the last one is kept.
  std::mutex taken_mutex_;
  RestartFile taken_file_;
  std::shared_ptr<const Bytes> taken_;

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
