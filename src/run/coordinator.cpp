#include "run/coordinator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/host.hpp"
#include "run/merger.hpp"

namespace dynscan {

// Within one checkpoint interval, orbits are saved after half, and committed after another quarter. A slice
// and the wait for a sync take an eighth each.
Coordinator::Coordinator(const Scan& scan, StartingPoint start, const RunOptions& options, Mailbox& mailbox,
                         int ranks, u64 workers)
    : start_(std::move(start)),
      commit_seconds_(options.checkpoint_seconds / 4),
      mailbox_(mailbox),
      ranks_(ranks),
      ledger_(scan, start_.record, start_.grids, workers, ranks),
      points_(scan.layout.points),
      last_commit_(now()),
      ending_{.record = start_.record} {
  start_.grids.clear();
  for (const RestartEntry& entry : start_.record.entries()) closed_files_[entry.id] = 0;
}

void Coordinator::announce(Topic topic, const Bytes& body) {
  for (int rank = 0; rank < ranks_; ++rank) mailbox_.send(make_message(rank, topic, body));
}

void Coordinator::handle(const Message& message) {
  Unpacker body(message.body);
  switch (static_cast<Topic>(message.kind)) {
    case Topic::request: {
      const Waiting asking{message.peer, body.get<Request>()};
      ledger_.computed(asking.request.last);
      if (stage_ != Stage::running || grant(asking)) break;
      waiting_.push_back(asking);
      mailbox_.send(make_message(asking.rank, Topic::hurry, Packer().put(asking.request.worker).take()));
      break;
    }
    case Topic::shrunk: ledger_.shrink(body.get<Job>()); break;
    case Topic::saved:
      ledger_.saved(body.get<Job>());
      changed_ = true;
      break;
    case Topic::damaged: damaged_.push_back(body.get<RestartEntry>()); break;
    case Topic::closed: closed_files_[body.get<u64>()] = message.peer; break;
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

bool Coordinator::grant(const Waiting& asking) {
  const std::optional<Job> job = ledger_.grant(asking.request.appetite, asking.rank);
  if (!job) return false;
  mailbox_.send(
      make_message(asking.rank, Topic::grant,
                   Packer().put(asking.request.worker).put(*job).put_list(ledger_.seed_for(*job)).take()));
  ++ending_.grants;
  ending_.most_entries = std::max<u64>(ending_.most_entries, ledger_.entries());
  return true;
}

void Coordinator::serve_waiting() {
  for (auto next = waiting_.begin(); next != waiting_.end() && ledger_.has_free_work();)
    next = grant(*next) ? waiting_.erase(next) : std::next(next);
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
  ending_.has_done_all = ledger_.complete() && ending_.failure.empty();
  tell_progress();
  announce(Topic::leave);
  stage_ = Stage::over;
}

// Returns whether any are under way.
bool Coordinator::call_reductions(bool all) {
  if (reducing_ != 0) return true;
  for (const Ledger::Due& due : ledger_.due_reductions(all)) {
    ++reducing_;
    for (const auto& [rank, order] : plan_merge(++last_merge_, due, ranks_, may_use_gpus_))
      mailbox_.send(make_message(rank, Topic::merge, Packer().put(order).take()));
  }
  return reducing_ != 0;
}

void Coordinator::reduced(u64 bundle, const Words& sum, const std::vector<Completion>& pieces) {
  ledger_.merge(bundle, sum, pieces);
  --reducing_;
  ++ending_.reductions;
  changed_ = true;
}

Ledger::Draft Coordinator::whole_draft() const {
  Ledger::Draft draft = ledger_.draft();
  draft.record.history = start_.record.history;
  draft.record.staging = start_.record.staging;
  draft.record.lacks_late_results = start_.record.lacks_late_results;
  if (start_.later.size() != 0) draft.record.unfinished.push_back({start_.later, {}});
  return draft;
}

void Coordinator::start_commit(bool last) {
  Ledger::Draft draft = whole_draft();
  // No file is this long, so the next run starts those orbits anew, and knows what must start anew with them.
  for (Record::Unfinished& entry : draft.record.unfinished) {
    if (std::find(damaged_.begin(), damaged_.end(), entry.orbits) != damaged_.end())
      entry.orbits.bytes = ~u64{0};
  }
  changed_ = reduced_for_commit_ = false;
  last_commit_ = now();
  commit_ = std::async(std::launch::async, [this, last, draft = std::move(draft)]() mutable {
    std::optional<RestartFile> grids;
    for (std::size_t i = 0; i < draft.grids.size(); ++i) {
      if (!draft.grids[i]) continue;
      if (!grids) grids.emplace(start_.checkpoint->folder());
      draft.record.shared[i].grid = grids->add(bytes_of(*draft.grids[i]));
    }
    if (grids) grids->sync();
    start_.checkpoint->commit(draft.record);
    if (last) {
      // With both slots alike, only the files that this record names need to stay.
      start_.checkpoint->commit(draft.record);
      start_.checkpoint->sweep();
    }
    start_.after_commit();
    return std::move(draft);
  });
}

// Each rank removes its own.
void Coordinator::discard_unused_files() {
  std::set<u64> needed = ledger_.files_in_use();
  needed.merge(start_.checkpoint->named_files());
  std::map<int, std::vector<u64>> unused;
  std::erase_if(closed_files_, [&](const auto& file) {
    if (!needed.contains(file.first)) unused[file.second].push_back(file.first);
    return !needed.contains(file.first);
  });
  for (const auto& [rank, files] : unused)
    mailbox_.send(make_message(rank, Topic::discard, Packer().put_list(files).take()));
}

bool Coordinator::commit_under_way() {
  if (!commit_.valid()) return false;
  if (commit_.wait_for(seconds(0)) != std::future_status::ready) return true;
  try {
    const Ledger::Draft written = commit_.get();
    ledger_.note_written(written);
    ending_.record = written.record;
    for (std::size_t i = 0; i < written.grids.size(); ++i) {
      if (written.grids[i]) closed_files_[written.record.shared[i].grid.id] = 0;
    }
    if (stage_ == Stage::running) discard_unused_files();
  } catch (const std::exception& error) {
    if (ending_.failure.empty()) ending_.failure = error.what();
    stop();
  }
  return false;
}

void Coordinator::tick(bool may_use_gpus) {
  may_use_gpus_ = may_use_gpus;
  const bool committing = commit_under_way();
  switch (stage_) {
    case Stage::running:
      if (ledger_.complete()) return stop();
      serve_waiting();
      if (now() >= next_progress_) tell_progress();
      if (!start_.checkpoint || committing || !changed_ || now() - last_commit_ < commit_seconds_) {
        call_reductions(false);
        break;
      }
      if (reducing_ != 0) break;
      // A piece counts only once it is in the grid.
      if (!std::exchange(reduced_for_commit_, true) && call_reductions(true)) break;
      start_commit(false);
      break;
    case Stage::draining:
      if (drained_ < ranks_ || call_reductions(true) || committing) break;
      if (!start_.checkpoint) {
        ending_.record = whole_draft().record;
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
