#include "run/worker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/batch.hpp"
#include "base/clock.hpp"

namespace dynscan {
namespace {

// A job that has run for less is dropped at a stop: saving it would cost more than repeating it.
constexpr double young_seconds = 0.25;

// A GPU cannot be interrupted, and its two workers' launches may follow each other before a stop takes
// effect.
constexpr double brief_slice_seconds = 0.04;

class Worker {
 public:
  Worker(Workshop& shop, Device& device, u64 number)
      : shop_(shop),
        number_(number),
        batch_(shop.scan, device, shop.options.shortcuts),
        // With many workers, batches are longer, so that rank 0 gets at most some 20,000 requests a second.
        aim_seconds_(std::clamp(static_cast<double>(shop.workers_in_all) / 20'000, 0.2, 1.0)),
        slice_seconds_(std::min(2 * aim_seconds_, shop.options.checkpoint_seconds / 8)) {
    if (shop.options.stops_at_once && !device.can_be_interrupted)
      slice_seconds_ = std::min(slice_seconds_, brief_slice_seconds);
    appetite_.capacity = batch_.capacity();
    if (shop.options.batch_points != 0) {
      appetite_.capacity =
          std::clamp<u64>(shop.options.batch_points / shop.scan.layout.line_points, 1, appetite_.capacity);
    }
    // Of orbits that stop at a first time, the last run many times as long as most. A GPU is all but idle
    // meanwhile, so it should come to that seldom.
    const u64 rounds = shop.scan.plan.stops_early && !device.can_be_interrupted ? 8 : 1;
    appetite_.least = filling_ = std::min(rounds * device.parallel_orbits, appetite_.capacity);
    appetite_.wanted = shop.options.batch_points != 0 ? appetite_.capacity : appetite_.least;
    // A run into memory hands out no work while its caller wraps the results, which takes a GPU longer than
    // its least batch.
    if (!shop.sink->resumable() && shop.workers_in_all == 2 && !device.can_be_interrupted) {
      appetite_.least = std::min(2 * filling_, appetite_.capacity);
      appetite_.wanted = std::min(4 * filling_, appetite_.capacity);
    }
  }

  void run() {
    Job job;
    while (std::optional<Grant> grant = shop_.switchboard.request({number_, appetite_, job})) {
      job = grant->job;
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
  // Returns false if the job's saved orbits are damaged.
  bool begin(const Job& job, const Words& seed) {
    Sink& sink = *shop_.sink;
    if (!job.orbits) {
      sink.forget_taken_up();
      batch_.start(job.units, job.pass, seed);
      return true;
    }
    const std::string name = sink.name_of(job.orbits);
    try {
      batch_.restore(*sink.take_up(job.orbits), job.units, seed);
    } catch (const DamagedBatch&) {
      shop_.switchboard.post(to_root(Topic::damaged, job.orbits));
      shop_.switchboard.post(
          make_message(0, Topic::interrupt, "damage to " + name + ", whose orbits will start anew,"));
      return false;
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
      if (shop_.sink->resumable() &&
          now() - saved_at >= (stopping ? std::min(young_seconds, interval) : interval)) {
        save(job);
        saved_at = now();
      }
      if (stopping) return false;
    }
  }

  void save(Job& job) {
    Delivery delivery;
    job.orbits = shop_.sink->set_aside(Sink::Aside::orbits, batch_.snapshot(), delivery);
    delivery.when_stored = [&shop = shop_, job] { shop.switchboard.post(to_root(Topic::saved, job)); };
    shop_.sink->submit(std::move(delivery));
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
    if (has_points) batch_.add_rows();
    if (has_bundles || labels) batch_.finish_bundles();
    if (labels) batch_.label_points();
    Delivery delivery{.units = job.units};
    Completion completion{job, copy_rows(delivery, has_points, has_bundles)};
    if (piece && job.pass == Pass::main && !has_points)
      completion.held = shop_.sink->set_aside(Sink::Aside::rows, batch_.held_rows(), delivery);
    const u64 points = has_points ? shop_.scan.layout.points_of(job.units).size() : 0;
    if (piece) delivery.piece = {batch_.accumulators(), {completion}};
    delivery.when_stored = [&shop = shop_, completion, points] {
      shop.points_computed += points;
      shop.switchboard.post(to_root(Topic::completed, completion));
    };
    shop_.sink->submit(std::move(delivery));
  }

  // From the device to the sink, counting the markers on the way.
  Tally copy_rows(Delivery& delivery, bool of_points, bool of_bundles) {
    const Scan& scan = shop_.scan;
    Tally tally{};
    for (std::size_t i = 0; i < scan.results.size(); ++i) {
      const Result& result = scan.results[i];
      if (result.role == Result::Role::scratch || !(result.per_bundle ? of_bundles : of_points)) continue;
      const std::span<char> room = shop_.sink->room(delivery, i);
      result.is_late ? result.blank(room, code_none) : batch_.copy_rows(i, room);
      if (result.role == Result::Role::marker)
        take_markers(room, result.per_bundle, scan.layout.points_of(delivery.units).begin, tally);
    }
    if (of_points && scan.plan.doubts_result) {
      Bytes rows(scan.layout.points_of(delivery.units).size(), '\0');
      batch_.copy_rows(*scan.plan.doubts_result, rows);
      count_further_doubts(rows, tally);
    }
    // Markers that are not stored must still be counted.
    if (of_points && !scan.reductions.empty() && !scan.axes.back().is_stored) {
      markers_.resize(delivery.units.size());
      batch_.copy_rows(static_cast<std::size_t>(scan.result_index("status")), markers_);
      take_markers(markers_, false, delivery.units.begin, tally);
    }
    return tally;
  }

  Workshop& shop_;
  const u64 number_;
  Batch batch_;
  const double aim_seconds_;
  double slice_seconds_;
  Appetite appetite_;
  Bytes markers_;
  u64 filling_ = 1;  // the units that fill the device once
};

void fill_jobs(Workshop& shop, const RowSource& source, u64 number) {
  const u64 size = shop.options.batch_points != 0 ? shop.options.batch_points : source.batch_points;
  Job job;
  while (std::optional<Grant> grant = shop.switchboard.request({number, {size, size, size}, job})) {
    job = grant->job;
    Delivery delivery{.units = job.units};
    source.fill(delivery, *shop.sink);
    if (std::exchange(job.units, delivery.units) != delivery.units)
      shop.switchboard.post(to_root(Topic::shrunk, job));
    delivery.when_stored = [&shop, job] {
      shop.switchboard.post(to_root(Topic::completed, Completion{job}));
    };
    shop.sink->submit(std::move(delivery));
  }
}

}  // namespace

void run_worker(Workshop& workshop, Device& device, const RowSource* source, u64 number) {
  try {
    source != nullptr ? fill_jobs(workshop, *source, number) : Worker(workshop, device, number).run();
  } catch (const std::exception& error) {
    workshop.switchboard.fail(error.what());
  }
  workshop.switchboard.sign_off();
}

}  // namespace dynscan
