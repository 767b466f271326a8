#include "run/free_work.hpp"

#include <algorithm>

namespace dynscan {

void FreeWork::add(Stretch stretch, bool may_join) {
  const auto next = stretches_.find(stretch.units.end);
  if (may_join && next != stretches_.end() && !stretch.orbits && !next->second.orbits &&
      next->second.rank == stretch.rank)
    stretch.units.end = remove(next->first).units.end;
  const u64 begin = stretch.units.begin;
  stretches_.emplace(begin, stretch);
  of_rank_[stretch.rank].insert(begin);
  if (!stretch.is_reserved) by_size_.emplace(stretch.units.size(), begin);
  units_ += stretch.units.size();
}

FreeWork::Stretch FreeWork::remove(u64 begin) {
  const Stretch stretch = stretches_.extract(begin).mapped();
  of_rank_[stretch.rank].erase(begin);
  by_size_.erase({stretch.units.size(), begin});
  units_ -= stretch.units.size();
  return stretch;
}

FreeWork::Stretch FreeWork::hand_to(int rank, u64 begin) {
  Stretch stretch = remove(begin);
  stretch.rank = rank;
  add(stretch);
  return stretch;
}

std::optional<FreeWork::Stretch> FreeWork::next_for(int rank, const JobSize& job_size) {
  // What is nobody's comes first: saved orbits, and a bundle whose survey is over.
  for (const int owner : {any_rank, rank}) {
    for (const u64 begin : of_rank_[owner]) {
      if (job_size(stretches_.at(begin)) != 0)
        return owner == rank ? stretches_.at(begin) : hand_to(rank, begin);
    }
  }
  for (auto longest = by_size_.rbegin(); longest != by_size_.rend(); ++longest) {
    const auto [size, begin] = *longest;
    const u64 step = job_size(stretches_.at(begin));
    if (step == 0) continue;
    const u64 middle = begin + divide_up(size, step) / 2 * step;
    cut_at(middle);
    return hand_to(rank, middle);
  }
  return std::nullopt;
}

void FreeWork::cut_at(u64 unit) {
  const auto after = stretches_.lower_bound(unit);
  if (after == stretches_.begin() || std::prev(after)->second.units.end <= unit) return;
  const Stretch whole = remove(std::prev(after)->first);
  add({{whole.units.begin, unit}, whole.orbits, whole.rank, whole.is_reserved});
  add({{unit, whole.units.end}, whole.orbits, whole.rank, whole.is_reserved});
}

Range FreeWork::take(u64 begin, u64 count) {
  Stretch rest = remove(begin);
  rest.units.begin += std::min(count, rest.units.size());
  if (rest.units.size() != 0) add(rest);
  return {begin, rest.units.begin};
}

}  // namespace dynscan
