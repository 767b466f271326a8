#include "run/file_sink.hpp"

#include <algorithm>

#include "base/clock.hpp"

namespace dynscan {
namespace {

constexpr u64 most_queued_bytes = u64{192} << 20;
constexpr std::size_t most_queued = 1024;
// Rows wait for their neighbours up to this size.
constexpr u64 most_unwritten_bytes = u64{16} << 20;
constexpr u64 most_marker_bytes = u64{64} << 20;
// A stop must be able to sync this much within seconds.
constexpr u64 most_unsynced_bytes = u64{512} << 20;
// Rank 0's ledger has an entry for each batch that waits on any rank.
constexpr std::size_t most_waiting_in_all = std::size_t{1} << 19;

}  // namespace

FileSink::FileSink(const Scan& scan, std::unique_ptr<File> output, std::vector<u64> offsets,
                   double checkpoint_seconds, int ranks, Switchboard& switchboard, Pool& pool)
    : scan_(scan),
      writer_(scan, std::move(output), std::move(offsets)),
      folder_(writer_.file().path()),
      checkpoint_seconds_(checkpoint_seconds),
      most_waiting_(
          std::clamp<std::size_t>(most_waiting_in_all / static_cast<std::size_t>(ranks), 1024, 16384)),
      switchboard_(switchboard),
      pool_(pool),
      thread_([this] { run(); }) {}

FileSink::~FileSink() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

// A file takes entries for as long as a worker goes between two saves. Deliveries keep it alive until they
// are reported, so rank 0 hears of its end after all its entries, and can then tell when it is no longer
// needed.
RestartEntry FileSink::set_aside(Aside kind, Bytes batch, Delivery& delivery) {
  {
    const std::lock_guard lock(aside_mutex_);
    OpenFile& open = open_files_[kind];
    if (!open.file || now() - open.opened_at >= checkpoint_seconds_ / 2) {
      const auto close = [&switchboard = switchboard_](const RestartFile* file) {
        switchboard.post(to_root(Topic::closed, file->id()));
        delete file;
      };
      open = {{new RestartFile(folder_), close}, now()};
      ++restart_files_;
    }
    delivery.aside = open.file;
  }
  return delivery.aside->add(batch);
}

std::shared_ptr<const Bytes> FileSink::take_up(RestartEntry entry) {
  {
    const std::lock_guard lock(aside_mutex_);
    if (taken_ && taken_entry_ == entry) return taken_;
  }
  std::optional<Bytes> bytes = folder_.read(entry);
  if (!bytes) throw DamagedBatch();
  const std::lock_guard lock(aside_mutex_);
  taken_entry_ = entry;
  return taken_ = std::make_shared<const Bytes>(std::move(*bytes));
}

void FileSink::forget_taken_up() {
  const std::lock_guard lock(aside_mutex_);
  taken_.reset();
}

void FileSink::discard(const std::vector<u64>& files) {
  const std::lock_guard lock(mutex_);
  discarded_.insert(discarded_.end(), files.begin(), files.end());
  changed_.notify_all();
}

std::span<char> FileSink::room(Delivery& delivery, std::size_t result) {
  const Result& shape = scan_.results[result];
  delivery.rows.resize(scan_.results.size());
  delivery.rows[result].resize(scan_.layout.rows_of(shape, delivery.units).size() * shape.row_bytes());
  return delivery.rows[result];
}

void FileSink::submit(Delivery delivery) {
  if (delivery.rows.empty() && !delivery.aside) {
    pool_.add(std::move(delivery.piece));
    return delivery.when_stored();
  }
  const u64 bytes = delivery.bytes();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return failed_ || (queue_.size() < most_queued &&
                       (queued_bytes_ == 0 || queued_bytes_ + bytes <= most_queued_bytes));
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

SinkFigures FileSink::figures() {
  const std::lock_guard lock(mutex_);
  return {busy_seconds_, writes_, syncs_, restart_files_};
}

void FileSink::accept(Delivery delivery) {
  if (waiting_.empty()) flush_at_ = now() + checkpoint_seconds_ / 8;
  waiting_pieces_.add(std::exchange(delivery.piece, {}));
  held_bytes_ += delivery.bytes();
  unsynced_bytes_ += delivery.bytes();
  waiting_.push_back(std::move(delivery));
  if (held_bytes_ - marker_bytes_ >= most_unwritten_bytes) write_data();
}

void FileSink::write_data() {
  const std::span<Delivery> fresh = std::span(waiting_).subspan(std::exchange(written_, waiting_.size()));
  writes_ += writer_.write(fresh, Result::Role::data);
  for (const Delivery& delivery : fresh) marker_bytes_ += delivery.bytes();
  held_bytes_ = marker_bytes_;
}

void FileSink::flush() {
  if (unsynced_bytes_ != 0) {
    write_data();
    writer_.file().sync();
    writes_ += writer_.write(waiting_, Result::Role::marker);
    writer_.file().sync();
    syncs_ += 2;
  }
  std::set<RestartFile*> synced;
  for (const Delivery& delivery : waiting_) {
    if (delivery.aside && synced.insert(delivery.aside.get()).second) delivery.aside->sync();
  }
  syncs_ += synced.size();
  waiting_pieces_.pour_into(pool_);
  for (const Delivery& delivery : waiting_) delivery.when_stored();
  waiting_.clear();
  written_ = held_bytes_ = marker_bytes_ = unsynced_bytes_ = 0;
}

bool FileSink::must_flush() const {
  return !waiting_.empty() &&
         ((hurry_ && queue_.empty()) || now() >= flush_at_ || waiting_.size() >= most_waiting_ ||
          marker_bytes_ > most_marker_bytes || unsynced_bytes_ > most_unsynced_bytes);
}

void FileSink::run() {
  std::unique_lock lock(mutex_);
  const auto unlocked = [&](const auto& work) {
    lock.unlock();
    const double started = now();
    work();
    lock.lock();
    busy_seconds_ += now() - started;
  };
  try {
    while (!closing_) {
      if (!discarded_.empty()) {
        const u64 file = discarded_.back();
        discarded_.pop_back();
        unlocked([&] { folder_.remove(file); });
      }
      // All that is queued joins the next sync, however slow the disk is.
      for (std::size_t count = queue_.size(); count > 0 && marker_bytes_ <= most_marker_bytes; --count) {
        Delivery next = std::move(queue_.front());
        queue_.pop_front();
        const u64 bytes = next.bytes();
        unlocked([&] { accept(std::move(next)); });
        queued_bytes_ -= bytes;
        changed_.notify_all();
      }
      if (must_flush()) {
        const std::size_t count = waiting_.size();
        unlocked([&] { flush(); });
        unreported_ -= count;
      } else if (queue_.empty() && discarded_.empty() && !closing_) {
        changed_.wait_for(lock, seconds(waiting_.empty() ? 1 : std::min(flush_at_ - now(), 1.0)));
      }
    }
  } catch (const std::exception& error) {
    switchboard_.fail(error.what());
    if (!lock.owns_lock()) lock.lock();
    failed_ = true;
    changed_.notify_all();
  }
}

}  // namespace dynscan
