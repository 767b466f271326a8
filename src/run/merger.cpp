#include "run/merger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/host.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_children = 4;

// Grids are often sparse, and catalogues always, so only runs between longer gaps of zeros are sent.
void put_runs(const Words& words, Range part, Packer& out) {
  constexpr u64 least_gap = 8;
  for (u64 begin = part.begin, end = 0; begin < part.end; begin = end) {
    end = begin + 1;
    if (words[begin] == 0) continue;
    for (u64 i = end; i < std::min(end + least_gap, part.end); ++i) end = words[i] != 0 ? i + 1 : end;
    out.put(begin).put_bytes(bytes_of(words).substr(begin * sizeof(u64), (end - begin) * sizeof(u64)));
  }
}

Bytes encode(u64 id, const Scan& scan, Pass pass, const Pool::Content& content) {
  Packer out;
  out.put(id).put_list(content.pieces);
  for (const Accumulator& each : scan.accumulators) {
    if (each.pass == pass) put_runs(content.words, {each.offset, each.offset + each.words}, out);
  }
  return out.take();
}

void absorb(const Bytes& encoded, const Scan& scan, Pass pass, Pool::Content& content) {
  Unpacker in(encoded);
  in.get<u64>();
  for (const Completion& piece : in.get_list<Completion>()) content.pieces.push_back(piece);
  if (in.empty()) return;
  Words words(scan.accumulator_words);
  while (!in.empty()) {
    const auto begin = in.get<u64>();
    const std::string_view run = in.get_bytes();
    std::memcpy(&words.at(begin), run.data(), run.size());
  }
  merge_accumulators(scan.accumulators, pass, words, content.words);
}

}  // namespace

std::map<int, MergeOrder> plan_merge(u64 id, const Ledger::Due& due, int ranks, bool may_use_gpus) {
  const bool on_gpus = may_use_gpus && ranks > 1 && 2 * due.ranks.size() >= static_cast<std::size_t>(ranks);
  std::map<int, MergeOrder> orders;
  for (int rank = 0; rank < (on_gpus ? ranks : 1); ++rank) orders[rank] = {id, due.bundle, due.pass, on_gpus};
  // Rank 0 has one child only, since it has work to hand out.
  const std::vector<int> others(due.ranks.upper_bound(0), due.ranks.end());
  for (std::size_t i = 0; i < others.size(); ++i) {
    const int parent = i == 0 ? 0 : others[(i - 1) / most_children];
    orders[others[i]] = {id, due.bundle, due.pass, on_gpus, parent};
    ++orders[parent].children;
  }
  return orders;
}

Merger::Merger(const World& world, const Scan& scan, std::optional<int> nccl_gpu, Pool& pool,
               Mailbox& mailbox, std::function<void(u64, const Pool::Content&)> merged)
    : world_(world),
      scan_(scan),
      nccl_gpu_(nccl_gpu),
      pool_(pool),
      mailbox_(mailbox),
      merged_(std::move(merged)) {}

void Merger::begin(const MergeOrder& order) {
  Merge& merge = merges_[order.id];
  merge.order = order;
  // A rank that joins only for NCCL's sake keeps any pieces that rank 0 has yet to hear of.
  merge.content = order.parent || world_.is_root() ? pool_.take(order.bundle) : pool_.nothing();
  if (!merge.content.pieces.empty()) ++reductions_;
  if (library_.empty()) library_ = world_.size() > 1 ? "MPI" : "memory";
  merge.waits_for_gpus = order.on_gpus;
  order.on_gpus ? gpu_queue_.push_back(order.id) : advance(order.id);
}

void Merger::receive(Bytes partial) {
  const auto id = Unpacker(partial).get<u64>();
  merges_[id].arrived.push_back(std::move(partial));
  advance(id);
}

void Merger::advance(u64 id) {
  Merge& merge = merges_.at(id);
  if (!merge.order || merge.waits_for_gpus) return;
  MergeOrder& order = *merge.order;
  for (const Bytes& partial : std::exchange(merge.arrived, {})) {
    absorb(partial, scan_, order.pass, merge.content);
    --order.children;
  }
  if (order.children != 0) return;
  if (order.parent)
    mailbox_.send(make_message(*order.parent, Topic::partial, encode(id, scan_, order.pass, merge.content)));
  if (world_.is_root()) merged_(order.bundle, merge.content);
  merges_.erase(id);
}

// Returns whether anything went through NCCL.
bool Merger::reduce_on_gpus(int gpu, Pass pass, Words& words) {
  bool used = false;
  for (const Accumulator& accumulator : scan_.accumulators) {
    if (accumulator.pass != pass || accumulator.merge == Accumulator::Merge::catalogue) continue;
    if (!reducer_) reducer_ = world_.make_gpu_reducer(gpu);
    if (!reducer_) break;
    // Digits are carried when the sum joins the bundle's words.
    const bool digits = accumulator.merge == Accumulator::Merge::digits;
    reducer_->reduce(digits ? Accumulator::Merge::sum : accumulator.merge,
                     std::span(words).subspan(accumulator.offset, accumulator.words));
    used = true;
  }
  return used;
}

void Merger::end_gpu_turn() {
  const u64 id = gpu_queue_.front();
  gpu_queue_.pop_front();
  merges_.at(id).waits_for_gpus = false;
  advance(id);
}

void Merger::tick() {
  if (on_gpus_.valid()) {
    if (on_gpus_.wait_for(seconds(0)) != std::future_status::ready) return;
    try {
      if (on_gpus_.get()) library_ = "NCCL";
    } catch (const std::runtime_error& error) {
      if (world_.is_root()) {
        warn("nccl_failed", fmt::format("NCCL failed ({}), so grids are merged through MPI, with the same "
                                        "results; DYNSCAN_REDUCE=mpi skips the attempt",
                                        error.what()));
      }
      library_ = "MPI";
      nccl_gpu_.reset();
      reducer_.reset();
    }
    end_gpu_turn();
  }
  while (!gpu_queue_.empty() && !nccl_gpu_) end_gpu_turn();
  if (gpu_queue_.empty()) return;
  Merge& next = merges_.at(gpu_queue_.front());
  on_gpus_ = std::async(std::launch::async, &Merger::reduce_on_gpus, this, *nccl_gpu_, next.order->pass,
                        std::ref(next.content.words));
}

}  // namespace dynscan
