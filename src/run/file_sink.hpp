// Results in the output file, and saved orbits in its restart folder. One thread for each rank writes. Data
// reach the disk first, then the markers that say they are there, and only then is a batch reported. All the
// batches of an eighth of the checkpoint interval share those syncs.
#pragma once

#include <thread>

#include "run/row_writer.hpp"
#include "run/switchboard.hpp"
#include "store/restart_folder.hpp"

namespace dynscan {

class FileSink final : public Sink {
 public:
  // A failure goes to the switchboard.
  FileSink(const Scan& scan, std::unique_ptr<File> output, std::vector<u64> offsets,
           double checkpoint_seconds, int ranks, Switchboard& switchboard, Pool& pool);
  FileSink(const FileSink&) = delete;
  FileSink& operator=(const FileSink&) = delete;
  ~FileSink() override;

  std::span<char> room(Delivery& delivery, std::size_t result) override;
  void submit(Delivery delivery) override;
  void set_hurry(bool hurry) override;
  bool idle() override;
  SinkFigures figures() override;

  bool resumable() const override { return true; }
  RestartEntry set_aside(Aside kind, Bytes batch, Delivery& delivery) override;
  std::shared_ptr<const Bytes> take_up(RestartEntry entry) override;
  void forget_taken_up() override;
  void discard(const std::vector<u64>& files) override;
  std::string name_of(RestartEntry entry) const override { return folder_.path_of(entry.id).string(); }

 private:
  void run();
  bool must_flush() const;
  void accept(Delivery delivery);
  void write_data();
  void flush();

  const Scan& scan_;
  const RowWriter writer_;
  const RestartFolder folder_;
  const double checkpoint_seconds_;
  const std::size_t most_waiting_;
  Switchboard& switchboard_;
  Pool& pool_;
  std::atomic<u64> writes_{0}, syncs_{0}, restart_files_{0};

  struct OpenFile {
    std::shared_ptr<RestartFile> file;
    double opened_at = 0;
  };
  std::mutex aside_mutex_;
  std::map<Aside, OpenFile> open_files_;
  // Many small jobs can come from one large entry, so the last one is kept.
  RestartEntry taken_entry_;
  std::shared_ptr<const Bytes> taken_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Delivery> queue_;
  std::vector<u64> discarded_;
  u64 queued_bytes_ = 0;
  u64 unreported_ = 0;
  double busy_seconds_ = 0;
  bool hurry_ = false;
  bool closing_ = false;
  bool failed_ = false;

  // The thread's own.
  std::vector<Delivery> waiting_;  // for the next sync
  std::size_t written_ = 0;        // those of them whose data are written
  Pool waiting_pieces_{scan_};
  u64 held_bytes_ = 0;    // in their rows
  u64 marker_bytes_ = 0;  // those that writing their data left
  u64 unsynced_bytes_ = 0;
  double flush_at_ = 0;
  std::thread thread_;
};

}  // namespace dynscan
