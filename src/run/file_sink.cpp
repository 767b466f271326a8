#include "run/file_sink.hpp"

#include "base/clock.hpp"

namespace dynscan {
namespace {

constexpr u64 most_queued_bytes = u64{192} << 20;
constexpr u64 most_held_bytes = u64{64} << 20;
// A stop must be able to sync this much within seconds.
constexpr u64 most_unsynced_bytes = u64{512} << 20;
constexpr std::size_t most_batches = 1024;

}  // namespace

FileSink::FileSink(const Scan& scan, std::unique_ptr<File> output, std::vector<u64> offsets,
                   double delay_seconds, Switchboard& switchboard)
    : scan_(scan),
      file_(std::move(output)),
      folder_(file_->path()),
      offsets_(std::move(offsets)),
      delay_seconds_(delay_seconds),
      switchboard_(switchboard),
      thread_([this] { run(); }) {}

FileSink::~FileSink() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::shared_ptr<const Bytes> FileSink::take_up(RestartFile file) {
  {
    const std::lock_guard lock(taken_mutex_);
    if (taken_ && taken_file_ == file) return taken_;
  }
  std::optional<Bytes> bytes = folder_.read(file);
  if (!bytes) {
    // Without the file, the next run starts its orbits anew, and knows what else must start anew with them.
    folder_.remove(file.id);
    throw DamagedBatch();
  }
  const std::lock_guard lock(taken_mutex_);
  taken_file_ = file;
  return taken_ = std::make_shared<const Bytes>(std::move(*bytes));
}

void FileSink::forget_taken_up() {
  const std::lock_guard lock(taken_mutex_);
  taken_.reset();
}

std::span<char> FileSink::room(Delivery& delivery, std::size_t result) {
  const Result& shape = scan_.results[result];
  delivery.rows.resize(scan_.results.size());
  delivery.rows[result].resize(scan_.layout.rows_of(shape, delivery.units).size() * shape.row_bytes());
  return delivery.rows[result];
}

void FileSink::submit(Delivery delivery) {
  if (delivery.rows.empty()) return delivery.when_stored();
  const u64 bytes = delivery.bytes();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return failed_ || queued_bytes_ == 0 ||
           (queued_bytes_ + bytes <= most_queued_bytes && queue_.size() < most_batches);
  });
  if (failed_) return;
  queued_bytes_ += bytes;
  ++unreported_;
  queue_.push_back(std::move(delivery));
  changed_.notify_all();
}

void FileSink::set_hurry(bool hurry) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(hurry_, hurry) != hurry) changed_.notify_all();
}

bool FileSink::idle() {
  const std::lock_guard lock(mutex_);
  return failed_ || unreported_ == 0;
}

void FileSink::write(Delivery& delivery, Result::Role role) {
  for (std::size_t i = 0; i < delivery.rows.size(); ++i) {
    const Result& result = scan_.results[i];
    if (result.role != role || delivery.rows[i].empty()) continue;
    file_->write_at(offsets_[i] + scan_.layout.rows_of(result, delivery.units).begin * result.row_bytes(),
                    delivery.rows[i]);
    unsynced_bytes_ += delivery.rows[i].size();
    Bytes().swap(delivery.rows[i]);
  }
}

void FileSink::flush() {
  if (unsynced_bytes_ != 0) {
    file_->sync();
    for (Delivery& delivery : written_) write(delivery, Result::Role::marker);
    file_->sync();
  }
  for (const Delivery& delivery : written_) delivery.when_stored();
  written_.clear();
  held_bytes_ = unsynced_bytes_ = 0;
}

void FileSink::run() {
  std::unique_lock lock(mutex_);
  try {
    while (!closing_) {
      const double patience = written_.empty() ? 1 : first_written_at_ + delay_seconds_ - now();
      const bool sync_now = !written_.empty() &&
                            ((hurry_ && queue_.empty()) || patience <= 0 || held_bytes_ > most_held_bytes ||
                             unsynced_bytes_ > most_unsynced_bytes || written_.size() >= most_batches);
      if (!sync_now && queue_.empty()) {
        changed_.wait_for(lock, seconds(patience));
        continue;
      }
      const double started = now();
      if (sync_now) {
        const std::size_t count = written_.size();
        lock.unlock();
        flush();
        lock.lock();
        unreported_ -= count;
      } else {
        if (written_.empty()) first_written_at_ = started;
        Delivery& delivery = written_.emplace_back(std::move(queue_.front()));
        queue_.pop_front();
        const u64 bytes = delivery.bytes();
        lock.unlock();
        write(delivery, Result::Role::data);
        held_bytes_ += delivery.bytes();
        lock.lock();
        queued_bytes_ -= bytes;
        changed_.notify_all();
      }
      busy_seconds_ = busy_seconds_ + now() - started;
    }
  } catch (const std::exception& error) {
    switchboard_.fail(error.what());
    if (!lock.owns_lock()) lock.lock();
    failed_ = true;
    changed_.notify_all();
  }
}

}  // namespace dynscan
