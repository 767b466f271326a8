#include "run/coordinator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/host.hpp"

namespace dynscan {

// Within one checkpoint interval, orbits are saved after half, and committed after another quarter.
Coordinator::Coordinator(const Scan& scan, StartingPoint start, const RunOptions& options, Mailbox& mailbox,
                         int ranks, u64 workers)
    : start_(std::move(start)),
      commit_seconds_(options.checkpoint_seconds / 4),
      mailbox_(mailbox),
      ranks_(ranks),
      ledger_(scan, start_.record, start_.grids, workers),
      points_(scan.layout.points),
      last_commit_(now()),
      ending_{.record = start_.record} {
  start_.grids.clear();
}

void Coordinator::announce(Topic topic, const Bytes& body) {
  for (int rank = 0; rank < ranks_; ++rank) mailbox_.send(make_message(rank, topic, body));
}

void Coordinator::handle(const Message& message) {
  Unpacker body(message.body);
  switch (static_cast<Topic>(message.kind)) {
    case Topic::request:
      waiting_.push_back({message.peer, body.get<Request>()});
      serve();
      break;
    case Topic::shrunk: ledger_.shrink(body.get<Job>()); break;
    case Topic::saved: {
      const auto job = body.get<Job>();
      ledger_.saved(job);
      saved_files_.push_back(job.orbits.id);
      changed_ = true;
      break;
    }
    case Topic::completed:
      ledger_.completed(body.get<Completion>());
      changed_ = true;
      break;
    case Topic::interrupt:
      if (stage_ == Stage::running) ending_.stop_reason = message.body;
      stop();
      break;
    case Topic::failure:
      if (ending_.failure.empty())
        ending_.failure = (ranks_ > 1 ? fmt::format("rank {}: ", message.peer) : "") + message.body;
      stop();
      break;
    case Topic::drained: ++drained_; break;
    default: throw std::logic_error("rank 0 got a message that is not for it");
  }
}

void Coordinator::serve() {
  if (stage_ != Stage::running) return;
  while (!waiting_.empty()) {
    const Waiting& first = waiting_.front();
    const std::optional<Job> job = ledger_.grant(first.request.appetite);
    if (!job) break;
    mailbox_.send(
        make_message(first.rank, Topic::grant,
                     Packer().put(first.request.worker).put(*job).put_list(ledger_.seed_for(*job)).take()));
    waiting_.pop_front();
    ++ending_.grants;
  }
  for (auto last = waiting_.rbegin(); last != waiting_.rend() && !last->hurried; ++last) {
    mailbox_.send(make_message(last->rank, Topic::hurry));
    last->hurried = true;
  }
  ending_.most_entries = std::max<u64>(ending_.most_entries, ledger_.entries());
}

void Coordinator::stop() {
  if (stage_ != Stage::running) return;
  stage_ = Stage::draining;
  announce(Topic::stop);
}

void Coordinator::tell_progress() {
  constexpr double interval_seconds = 0.1;
  host().progress(ledger_.points_done(), points_);
  next_progress_ = now() + interval_seconds;
}

void Coordinator::dismiss() {
  tell_progress();
  announce(Topic::leave);
  stage_ = Stage::over;
}

// Returns whether any are under way.
bool Coordinator::call_reductions(bool all) {
  if (reducing_ != 0) return true;
  std::vector<Reduction> due;
  for (const auto& [bundle, pass] : ledger_.due_reductions(all)) due.push_back({bundle, pass});
  reducing_ = due.size();
  if (!due.empty()) announce(Topic::reduce, Packer().put_list(due).take());
  return reducing_ != 0;
}

void Coordinator::reduced(u64 bundle, const Words& sum, const std::vector<Completion>& pieces) {
  ledger_.merge(bundle, sum, pieces);
  --reducing_;
  ++ending_.reductions;
  changed_ = true;
}

void Coordinator::start_commit(bool last) {
  Ledger::Draft draft = ledger_.draft();
  draft.record.history = start_.record.history;
  changed_ = reduced_for_commit_ = false;
  last_commit_ = now();
  commit_ = std::async(std::launch::async, [this, last, draft = std::move(draft),
                                            saved = std::exchange(saved_files_, {})]() mutable {
    for (std::size_t i = 0; i < draft.grids.size(); ++i) {
      if (draft.grids[i])
        draft.record.shared[i].grid = start_.checkpoint->folder().write(bytes_of(*draft.grids[i]));
    }
    start_.checkpoint->commit(draft.record, saved);
    if (last) {
      // With both slots alike, only the files that this record names need to stay.
      start_.checkpoint->commit(draft.record);
      start_.checkpoint->sweep();
    }
    return std::move(draft);
  });
}

bool Coordinator::commit_under_way() {
  if (!commit_.valid()) return false;
  if (commit_.wait_for(seconds(0)) != std::future_status::ready) return true;
  try {
    const Ledger::Draft written = commit_.get();
    ledger_.note_written(written);
    ending_.record = written.record;
  } catch (const std::exception& error) {
    if (ending_.failure.empty()) ending_.failure = error.what();
    stop();
  }
  return false;
}

void Coordinator::tick() {
  const bool committing = commit_under_way();
  switch (stage_) {
    case Stage::running:
      if (ledger_.complete()) return stop();
      serve();
      if (now() >= next_progress_) tell_progress();
      if (call_reductions(false) || !start_.checkpoint || committing || !changed_ ||
          now() - last_commit_ < commit_seconds_)
        break;
      // A piece counts only once it is in the grid.
      if (!std::exchange(reduced_for_commit_, true) && call_reductions(true)) break;
      start_commit(false);
      break;
    case Stage::draining:
      if (drained_ < ranks_ || call_reductions(true) || committing) break;
      if (!start_.checkpoint) {
        ending_.record = ledger_.draft().record;
        return dismiss();
      }
      start_commit(true);
      stage_ = Stage::closing;
      break;
    case Stage::closing:
      if (!committing) dismiss();
      break;
    case Stage::over: break;
  }
}

}  // namespace dynscan
