#include "run/worker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.hpp"

namespace dynscan {
namespace {

// A job that has run for less is dropped at a stop: saving it would cost more than repeating it.
constexpr double young_seconds = 0.25;

Tally take_tally(const Scan& scan, Range units, Rows& rows) {
  Tally tally{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (scan.results[i].role == Result::Role::marker)
      take_markers(rows[i], scan.results[i].per_bundle, scan.layout.points_of(units).begin, tally);
  }
  return tally;
}

class Worker {
 public:
  Worker(Workshop& shop, Device& device, u64 number)
      : shop_(shop),
        number_(number),
        batch_(shop.scan, device, shop.options.shortcuts),
        // With many workers, batches are longer, so that rank 0 gets at most some 20,000 requests a second.
        aim_seconds_(std::clamp(static_cast<double>(shop.workers_in_all) / 20'000, 0.2, 1.0)),
        slice_seconds_(std::min(2 * aim_seconds_, shop.options.checkpoint_seconds / 8)) {
    appetite_.capacity = batch_.capacity();
    if (shop.options.batch_points != 0) {
      appetite_.capacity =
          std::clamp<u64>(shop.options.batch_points / shop.scan.layout.line_points, 1, appetite_.capacity);
    }
    appetite_.least = filling_ = std::min(device.parallel_orbits, appetite_.capacity);
    appetite_.wanted = shop.options.batch_points != 0 ? appetite_.capacity : appetite_.least;
  }

  void run() {
    while (std::optional<Grant> grant = shop_.switchboard.request({number_, appetite_})) {
      Job& job = grant->job;
      const double started = now();
      const bool fresh = !job.orbits;
      if (!begin(job, grant->seed)) break;
      const bool has_orbits = job.kind != Job::Kind::finish && job.pass != Pass::label;
      if (has_orbits && !compute(job, started)) break;
      if (fresh && has_orbits) adapt(job.units.size(), now() - started);
      deliver(job);
    }
    shop_.busy_steps += batch_.totals().busy_steps;
    shop_.lane_steps += batch_.totals().lane_steps;
  }

 private:
  // Returns false if the job's saved orbits are damaged. Without their file, the next run starts them anew,
  // and knows what else must start anew with them.
  bool begin(const Job& job, const Words& seed) {
    if (!job.orbits) {
      shop_.snapshots.forget();
      batch_.start(job.units, job.pass, seed);
      return true;
    }
    const std::string name = shop_.folder.path_of(job.orbits.id).string();
    const std::shared_ptr<const Bytes> snapshot = shop_.snapshots.read(job.orbits);
    if (!snapshot) {
      shop_.folder.remove(job.orbits.id);
      shop_.switchboard.post(
          make_message(0, Topic::interrupt, "damage to " + name + ", whose orbits will start anew,"));
      return false;
    }
    try {
      batch_.restore(*snapshot, job.units, seed);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("cannot resume from {}: {}", name, error.what()));
    }
    return true;
  }

  // Returns false if the run stopped first.
  bool compute(Job& job, double started) {
    const bool whole = job.kind == Job::Kind::whole;
    u64 granule = whole ? shop_.scan.layout.bundle_points : 1;
    double saved_at = started;
    while (true) {
      const bool ended = batch_.advance(slice_seconds_, std::exchange(granule, 0));
      if (batch_.units() != job.units) {
        job.units = batch_.units();
        shop_.switchboard.post(to_root(Topic::shrunk, job));
      }
      if (ended && (!whole || batch_.pass() == Pass::main)) return true;
      if (ended) {
        batch_.start_main_pass();
        continue;
      }
      const bool stopping = shop_.switchboard.stopping();
      const double interval = shop_.options.checkpoint_seconds / 2;
      if (now() - saved_at >= (stopping ? std::min(young_seconds, interval) : interval)) {
        job.orbits = shop_.folder.write(batch_.snapshot());
        shop_.switchboard.post(to_root(Topic::saved, job));
        saved_at = now();
      }
      if (stopping) return false;
    }
  }

  void adapt(u64 units, double elapsed) {
    if (shop_.options.batch_points != 0) return;
    const double fitting = static_cast<double>(units) * std::min(aim_seconds_ / std::max(elapsed, 1e-6), 8.0);
    appetite_.wanted = std::clamp(static_cast<u64>(fitting), filling_, appetite_.capacity);
    // Shorter batches would be mostly start and end, and would even out nothing worth having.
    constexpr double shortest_seconds = 0.01;
    const double shortest = static_cast<double>(units) * shortest_seconds / std::max(elapsed, 1e-6);
    appetite_.least =
        filling_ * std::clamp<u64>(static_cast<u64>(shortest) / filling_, 1, appetite_.wanted / filling_);
  }

  void deliver(const Job& job) {
    const bool piece = job.kind == Job::Kind::piece;
    const bool has_points = piece ? job.pass == shop_.scan.last_pass : job.kind == Job::Kind::whole;
    const bool labels = has_points && shop_.scan.last_pass == Pass::label;
    const bool has_bundles = !piece && !shop_.scan.accumulators.empty();
    if (has_bundles || labels) batch_.finish_bundles();
    if (labels) batch_.label_points();
    Delivery delivery{.units = job.units, .rows = batch_.rows(has_points, has_bundles)};
    Completion completion{job, take_tally(shop_.scan, job.units, delivery.rows)};
    if (piece && job.pass == Pass::main && !has_points)
      completion.held = shop_.folder.write(batch_.held_rows());
    const u64 points = has_points ? shop_.scan.layout.points_of(job.units).size() : 0;
    const bool writes = delivery.bytes() != 0;
    Words words = piece ? batch_.accumulators() : Words{};
    delivery.other_bytes = bytes_of(words).size();
    delivery.on_disk = [&shop = shop_, completion, points, piece, words = std::move(words)]() mutable {
      if (piece) shop.pool.add(completion, std::move(words));
      shop.points_computed += points;
      shop.switchboard.post(to_root(Topic::completed, completion));
    };
    if (writes) {
      shop_.writer.submit(std::move(delivery));
    } else {
      delivery.on_disk();
    }
  }

  Workshop& shop_;
  const u64 number_;
  Batch batch_;
  const double aim_seconds_;
  const double slice_seconds_;
  Appetite appetite_;
  u64 filling_ = 1;  // the units that fill the device once
};

}  // namespace

std::shared_ptr<const Bytes> SnapshotReader::read(RestartFile file) {
  {
    const std::lock_guard lock(mutex_);
    if (content_ && file_ == file) return content_;
  }
  std::optional<Bytes> bytes = folder_.read(file);
  if (!bytes) return nullptr;
  const std::lock_guard lock(mutex_);
  file_ = file;
  return content_ = std::make_shared<const Bytes>(std::move(*bytes));
}

void SnapshotReader::forget() {
  const std::lock_guard lock(mutex_);
  content_.reset();
}

void run_worker(Workshop& workshop, Device& device, u64 number) {
  try {
    Worker(workshop, device, number).run();
  } catch (const std::exception& error) {
    workshop.switchboard.fail(error.what());
  }
}

}  // namespace dynscan
