#include "run/rank.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host.hpp"
#include "base/threads.hpp"
#include "base/watchdog.hpp"
#include "run/merger.hpp"
#include "run/worker.hpp"

namespace dynscan {
namespace {

constexpr double silence_seconds = 30;

// Notices a rank that has died where the launcher does not. Only time in which this rank was listening
// counts, so a suspended job is not taken for a dead one.
class Pulse {
 public:
  explicit Pulse(const World& world)
      : world_(world), heard_(world.is_root() ? static_cast<std::size_t>(world.size()) : 1) {}

  void heard_from(int rank) {
    if (rank < static_cast<int>(heard_.size())) heard_[static_cast<std::size_t>(rank)] = clock_;
  }

  void tick(Mailbox& mailbox) {
    clock_ += std::min(now() - std::exchange(last_tick_, now()), 0.1);
    if (now() < next_beat_) return;
    next_beat_ = now() + beat_seconds;
    for (int rank = 0; rank < static_cast<int>(heard_.size()); ++rank) {
      if (rank == world_.rank()) continue;
      if (clock_ - heard_[static_cast<std::size_t>(rank)] > silence_seconds) {
        throw std::runtime_error(
            fmt::format("rank {} has been silent for {} s, and is taken for dead", rank, silence_seconds));
      }
      mailbox.send(make_message(rank, Topic::heartbeat));
    }
  }

 private:
  static constexpr double beat_seconds = 3;

  const World& world_;
  std::vector<double> heard_;
  double clock_ = 0;
  double last_tick_ = now();
  double next_beat_ = now() + beat_seconds;
};

class Rank {
 public:
  Rank(const World& world, Hardware& hardware, RankPlan& plan)
      : world_(world),
        hardware_(hardware),
        plan_(plan),
        mailbox_(world.open_mailbox()),
        shop_{plan.scan, plan.options, hardware.workers_in_all, Switchboard(hardware.workers())},
        pulse_(world),
        merger_(world, plan.scan, hardware.nccl_gpu, shop_.pool, *mailbox_,
                [this](u64 bundle, const Pool::Content& all) {
                  coordinator_->reduced(bundle, all.words, all.pieces);
                }) {
    world.together([&] {
      shop_.sink = plan.open_sink(switchboard_, shop_.pool);
      if (!world.is_root()) return;
      coordinator_.emplace(plan.scan, std::move(*plan.start), plan.options, *mailbox_, world.size(),
                           hardware.workers_in_all);
    });
  }

  RankOutcome run() {
    try {
      work();
      const auto watchdog = world_.watch(silence_seconds, "ending the run");
      mailbox_->close();
    } catch (const std::exception& error) {
      world_.abort_if_many(error.what());
      throw;
    }
    const SinkFigures stored = shop_.sink->figures();
    RankOutcome outcome{.figures = {.points_computed = shop_.points_computed,
                                    .write_seconds = stored.busy_seconds,
                                    .workers = hardware_.workers(),
                                    .busy_steps = shop_.busy_steps,
                                    .lane_steps = shop_.lane_steps,
                                    .writes = stored.writes,
                                    .syncs = stored.syncs,
                                    .restart_files = stored.restart_files,
                                    .reductions = merger_.reductions()},
                        .reduced_with = merger_.library()};
    for (const auto& device : hardware_.devices) {
      outcome.figures.kernel_seconds = std::max(outcome.figures.kernel_seconds, device->busy.seconds());
    }
    if (coordinator_) outcome.ending = coordinator_->ending();
    return outcome;
  }

 private:
  void work() {
    std::vector<Device*> devices;  // for each worker
    for (const auto& device : hardware_.devices)
      devices.insert(devices.end(), static_cast<std::size_t>(device->workers), device.get());
    Threads workers(devices.size(),
                    [&](std::size_t number) { run_worker(shop_, *devices[number], plan_.source, number); });
    try {
      carry_messages();
    } catch (...) {
      stop_workers();  // Leaving this function waits for them.
      throw;
    }
    workers.finish();
    if (answers_ < hardware_.workers()) plan_.meanwhile();  // The run ended before all had asked.
    for (const auto& device : hardware_.devices) device->set_interrupted(false);
  }

  void stop_workers() {
    switchboard_.stop();
    shop_.sink->set_hurry(true);
    for (const auto& device : hardware_.devices) device->set_interrupted(plan_.options.stops_at_once);
  }

  void carry_messages() {
    bool interrupted = false;
    bool drained = false;
    double last_message = now();
    while (!left_) {
      if (const auto reason = interrupted ? std::nullopt : host().stop_reason()) {
        mailbox_->send(make_message(0, Topic::interrupt, *reason));
        interrupted = true;
      }
      // Tested before the last messages are collected, which must go out first.
      const bool done = switchboard_.stopping() && switchboard_.all_signed_off() && shop_.sink->idle();
      // MPI cannot wake a thread, so it is polled: often while messages flow, seldom while all compute.
      const double quiet = now() - last_message;
      const bool expecting = world_.is_root() || switchboard_.awaits_grant() || switchboard_.stopping();
      const double longest = mailbox_->is_busy() ? 50e-6 : expecting ? 1e-3 : 5e-3;
      const double pause = quiet < 20e-6 ? 0 : std::clamp(quiet / 4, 20e-6, longest);
      for (Message& message : switchboard_.collect(pause)) {
        mailbox_->send(std::move(message));
        last_message = now();
      }
      if (done && !std::exchange(drained, true)) mailbox_->send(make_message(0, Topic::drained));
      if (coordinator_) coordinator_->tick(merger_.may_use_gpus());
      merger_.tick();
      constexpr int most_between_ticks = 256;
      for (int i = 0; i < most_between_ticks && !left_; ++i) {
        std::optional<Message> message = mailbox_->receive();
        if (!message) break;
        handle(std::move(*message));
        last_message = now();
      }
      pulse_.tick(*mailbox_);
    }
  }

  void handle(Message message) {
    pulse_.heard_from(message.peer);
    Unpacker body(message.body);
    switch (static_cast<Topic>(message.kind)) {
      case Topic::grant: {
        const auto worker = body.get<u64>();
        const auto job = body.get<Job>();
        hungry_.erase(worker);
        if (!switchboard_.stopping()) shop_.sink->set_hurry(false);
        switchboard_.deliver(worker, {job, body.get_list<u64>()});
        count_answer();
        break;
      }
      case Topic::hurry:
        // Only once all have nothing to do, so that their last batches share a sync.
        hungry_.insert(body.get<u64>());
        if (hungry_.size() == hardware_.workers()) shop_.sink->set_hurry(true);
        count_answer();
        break;
      case Topic::merge: merger_.begin(body.get<MergeOrder>()); break;
      case Topic::partial: merger_.receive(std::move(message.body)); break;
      case Topic::discard: shop_.sink->discard(body.get_list<u64>()); break;
      case Topic::stop: stop_workers(); break;
      case Topic::leave: left_ = true; break;
      case Topic::heartbeat: break;
      default: coordinator_->handle(message);
    }
  }

  void count_answer() {
    if (++answers_ == hardware_.workers()) plan_.meanwhile();
  }

  const World& world_;
  Hardware& hardware_;
  RankPlan& plan_;
  const std::unique_ptr<Mailbox> mailbox_;
  Workshop shop_;
  Switchboard& switchboard_ = shop_.switchboard;
  Pulse pulse_;
  std::optional<Coordinator> coordinator_;
  Merger merger_;
  std::set<u64> hungry_;  // workers that rank 0 had nothing for
  u64 answers_ = 0;       // to the requests of workers
  bool left_ = false;
};

}  // namespace

void RankFigures::add_counts(const RankFigures& more) {
  for (const auto count : {&RankFigures::points_computed, &RankFigures::busy_steps, &RankFigures::lane_steps,
                           &RankFigures::writes, &RankFigures::syncs, &RankFigures::restart_files})
    this->*count += more.*count;
}

RankOutcome run_rank(const World& world, Hardware& hardware, RankPlan plan) {
  return Rank(world, hardware, plan).run();
}

}  // namespace dynscan
