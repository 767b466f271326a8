#include "run/ledger.hpp"

#include <algorithm>

namespace dynscan {
namespace {

// Rank 0 holds a grid for each shared bundle, and so may any rank.
u64 most_shared_bundles(const Scan& scan) {
  constexpr u64 budget_words = u64{32} << 20;
  return std::clamp<u64>(budget_words / std::max<u64>(scan.accumulator_words, 1), 2, 1024);
}

// Sharing keeps all workers busy to the end. Within a rank that is cheap. Between ranks, it is done for the
// bundles that do not make a whole round of the workers, and for enough to even out unequal ones.
u64 bundles_to_share(u64 bundles, u64 workers, int ranks) {
  return ranks == 1 ? 2 * workers - 1 : std::max(bundles % workers, workers / 4);
}

}  // namespace

Ledger::Ledger(const Scan& scan, const Record& record, const std::vector<Grid>& grids, u64 workers, int ranks)
    : scan_(scan),
      bundle_units_(scan.layout.bundle_points),
      workers_(workers),
      most_shared_(most_shared_bundles(scan)),
      tally_(record.tally) {
  for (std::size_t i = 0; i < record.shared.size(); ++i) {
    const Record::SharedBundle& open = record.shared[i];
    shared_[open.bundle] = {.pass = open.pass, .grid = grids[i], .file = open.grid, .tally = open.tally};
    for (const Record::Unfinished& entry : open.held)
      shared_[open.bundle].held.push_back({entry.units, entry.orbits});
  }
  // No stretch reaches both into and out of a shared bundle.
  for (const Record::Unfinished& entry : record.unfinished) {
    for (u64 begin = entry.units.begin, end = 0; begin < entry.units.end; begin = end) {
      const auto next = shared_.lower_bound(begin / bundle_units_);
      const bool inside = next != shared_.end() && next->first == begin / bundle_units_;
      end = entry.units.end;
      if (next != shared_.end())
        end = std::min(end, inside ? units_of(next->first).end : units_of(next->first).begin);
      if (inside) next->second.unmerged += end - begin;
      free_.add({{begin, end}, entry.orbits});
      left_units_ += end - begin;
    }
  }
  for (auto& [bundle, open] : shared_) {
    if (open.unmerged == 0) bundle_merged(bundle, open);
  }
  even_share_ = std::max<u64>(1, divide_up(left_units_, workers_));
  last_bundles_ = bundles_to_share(left_units_ / bundle_units_, workers_, ranks);
}

// Batches shrink towards the end of the scan, so that all workers finish together.
u64 Ledger::fair_size(const Appetite& appetite) const {
  const u64 least = std::min(appetite.least, even_share_);
  const u64 size = std::min(appetite.wanted, std::max(free_.units() / (2 * workers_), least));
  return size > appetite.least ? size - size % std::min<u64>(appetite.least, dyn::block_threads) : size;
}

// Nothing if its bundle would have to be shared, and too many are.
std::optional<Job::Kind> Ledger::kind_of_job(const FreeWork::Stretch& stretch, const Appetite& appetite,
                                             u64 size) const {
  if (shared_.contains(stretch.units.begin / bundle_units_)) return Job::Kind::piece;
  const bool fits = bundle_units_ <= appetite.capacity;
  const bool may_share = shared_.size() < most_shared_;
  const bool enough_for_all = free_.units() / bundle_units_ > last_bundles_;
  // A bundle that was saved whole can be dealt out, unless only its file knows which pass it is in.
  const bool saved_in_some_pass = stretch.orbits && scan_.first_pass() != Pass::main;
  if (saved_in_some_pass || (fits && (bundle_units_ <= size || enough_for_all || !may_share)))
    return Job::Kind::whole;
  return may_share ? std::optional(Job::Kind::piece) : std::nullopt;
}

std::optional<Job> Ledger::grant(const Appetite& appetite, int rank) {
  if (!unfinished_.empty()) {
    const u64 bundle = unfinished_.extract(unfinished_.begin()).value();
    const u64 first = units_of(bundle).begin;
    return Job{++last_job_, Job::Kind::finish, {first, first + 1}};
  }
  const u64 size = fair_size(appetite);
  const u64 in_whole_bundles = std::max(size - size % bundle_units_, bundle_units_);
  const auto stretch = free_.next_for(rank, [&](const FreeWork::Stretch& each) -> u64 {
    const auto open = shared_.find(each.units.begin / bundle_units_);
    if (open != shared_.end()) return open->second.pass == Pass::label ? appetite.capacity : size;
    return kind_of_job(each, appetite, size) ? in_whole_bundles : 0;
  });
  if (!stretch) return std::nullopt;
  Job job{++last_job_, *kind_of_job(*stretch, appetite, size), {}, scan_.first_pass(), stretch->orbits};
  u64 count = in_whole_bundles;
  if (job.kind == Job::Kind::piece) {
    const u64 bundle = stretch->units.begin / bundle_units_;
    free_.cut_at(units_of(bundle).end);
    job.pass =
        shared_.try_emplace(bundle, Shared{.pass = job.pass, .unmerged = bundle_units_}).first->second.pass;
    count = job.pass == Pass::label ? appetite.capacity : size;
  }
  job.units = free_.take(stretch->units.begin, count);
  jobs_[job.units.begin] = {job, rank};
  return job;
}

Words Ledger::seed_for(const Job& job) const {
  if (job.kind == Job::Kind::whole) return {};
  const Grid& grid = shared_.at(job.units.begin / bundle_units_).grid;
  if (!grid) return {};
  if (job.kind == Job::Kind::finish) return *grid;
  Words seed;
  for (const Accumulator& accumulator : scan_.accumulators) {
    if (accumulator.pass >= job.pass) continue;
    seed.resize(accumulator.offset);
    const auto first = grid->begin() + static_cast<std::ptrdiff_t>(accumulator.offset);
    seed.insert(seed.end(), first, first + static_cast<std::ptrdiff_t>(accumulator.words));
  }
  return seed;
}

// A piece can be merged before the messages about it arrive; those then find nothing.
Ledger::Jobs::iterator Ledger::find(const Job& job) {
  const auto found = jobs_.find(job.units.begin);
  return found != jobs_.end() && found->second.job.id == job.id ? found : jobs_.end();
}

void Ledger::shrink(const Job& job) {
  const auto found = find(job);
  if (found == jobs_.end() || found->second.job.units == job.units) return;
  const Range rest{job.units.end, std::exchange(found->second.job.units.end, job.units.end)};
  const u64 bundle = rest.begin / bundle_units_;
  const bool at_shared_border = rest.end % bundle_units_ == 0 &&
                                (shared_.contains(rest.end / bundle_units_) || shared_.contains(bundle));
  free_.add({rest, {}, found->second.rank}, !at_shared_border);
}

void Ledger::saved(const Job& job) {
  const auto found = find(job);
  if (found != jobs_.end()) found->second.job.orbits = job.orbits;
}

void Ledger::computed(const Job& job) {
  const auto found = find(job);
  const bool counts = job.kind == Job::Kind::whole || job.pass == Pass::main;
  if (found != jobs_.end() && counts && !std::exchange(found->second.computed, true))
    computed_units_ += found->second.job.units.size();
}

void Ledger::forget(Jobs::iterator granted) {
  const u64 size = granted->second.job.units.size();
  left_units_ -= size;
  if (granted->second.computed) computed_units_ -= size;
  jobs_.erase(granted);
}

void Ledger::completed(const Completion& completion) {
  const Job& job = completion.job;
  const u64 bundle = job.units.begin / bundle_units_;
  if (job.kind == Job::Kind::finish) {
    add_tally(shared_.at(bundle).tally, tally_);
    add_tally(completion.tally, tally_);
    shared_.erase(bundle);
    return;
  }
  const auto found = find(job);
  if (found == jobs_.end()) return;
  if (job.kind == Job::Kind::whole) {
    add_tally(completion.tally, tally_);
    return forget(found);
  }
  computed(job);
  found->second.pooled = true;
  found->second.held = completion.held;
  ++pooled_pieces_;
  Shared& open = shared_.at(bundle);
  open.pooled += job.units.size();
  if (open.pooled == open.unmerged) ready_.insert(bundle);
}

std::vector<Ledger::Due> Ledger::due_reductions(bool all) const {
  constexpr u64 most_pooled_pieces = u64{1} << 18;
  std::vector<Due> due;
  const auto add = [&](u64 bundle) {
    due.push_back({bundle, shared_.at(bundle).pass, {}});
    const auto end = jobs_.lower_bound(units_of(bundle).end);
    for (auto each = jobs_.lower_bound(units_of(bundle).begin); each != end; ++each) {
      if (each->second.pooled) due.back().ranks.insert(each->second.rank);
    }
  };
  if (all || pooled_pieces_ > most_pooled_pieces) {
    for (const auto& [bundle, open] : shared_) {
      if (open.pooled != 0) add(bundle);
    }
  } else {
    std::for_each(ready_.begin(), ready_.end(), add);
  }
  return due;
}

void Ledger::merge(u64 bundle, const Words& sum, const std::vector<Completion>& pieces) {
  Shared& open = shared_.at(bundle);
  // A commit under way may still be writing the old grid.
  auto grid = open.grid ? std::make_shared<Words>(*open.grid) : std::make_shared<Words>(sum.size());
  merge_accumulators(scan_.accumulators, open.pass, sum, *grid);
  open.grid = std::move(grid);
  open.file = {};
  for (const Completion& piece : pieces) {
    shrink(piece.job);
    const auto found = find(piece.job);
    if (found == jobs_.end()) throw std::logic_error("a piece of a bundle was merged twice");
    const u64 size = piece.job.units.size();
    if (found->second.pooled) {
      open.pooled -= size;
      --pooled_pieces_;
    }
    open.unmerged -= size;
    add_tally(piece.tally, open.tally);
    if (piece.held) open.held.push_back({piece.job.units, piece.held, found->second.rank, true});
    forget(found);
  }
  // Pieces that were reported during the merge may be all that is left.
  ready_.erase(bundle);
  if (open.pooled != 0 && open.pooled == open.unmerged) ready_.insert(bundle);
  if (open.unmerged == 0) bundle_merged(bundle, open);
}

void Ledger::bundle_merged(u64 bundle, Shared& open) {
  if (open.pass == scan_.last_pass) {
    unfinished_.insert(bundle);
    return;
  }
  open.pass = open.pass == Pass::survey ? Pass::main : Pass::label;
  open.unmerged = bundle_units_;
  left_units_ += bundle_units_;
  if (open.pass == Pass::main) free_.add({units_of(bundle)});
  for (const FreeWork::Stretch& rows : std::exchange(open.held, {})) free_.add(rows);
}

u64 Ledger::points_done() const {
  u64 left = left_units_ - computed_units_;
  for (const auto& [bundle, open] : shared_) {
    if (open.pass == Pass::survey) left += bundle_units_ - open.unmerged;
    // Labelling is next to no work.
    if (open.pass == Pass::label) left -= open.unmerged;
  }
  return scan_.layout.points - left * scan_.layout.line_points;
}

std::set<u64> Ledger::files_in_use() const {
  std::set<u64> files;
  for (const RestartEntry& entry : draft().record.entries()) files.insert(entry.id);
  for (const auto& [begin, granted] : jobs_) files.insert(granted.held.id);
  return files;
}

Ledger::Draft Ledger::draft() const {
  Draft draft;
  draft.record.tally = tally_;
  std::vector<Record::Unfinished>& unfinished = draft.record.unfinished;
  const auto add = [&](Range units, RestartEntry orbits) {
    if (!unfinished.empty() && unfinished.back().units.end == units.begin &&
        unfinished.back().orbits == orbits) {
      unfinished.back().units.end = units.end;
    } else {
      unfinished.push_back({units, orbits});
    }
  };
  auto granted = jobs_.begin();
  const auto add_jobs_before = [&](u64 unit) {
    for (; granted != jobs_.end() && granted->first < unit; ++granted)
      add(granted->second.job.units, granted->second.job.orbits);
  };
  for (const auto& [begin, stretch] : free_.stretches()) {
    add_jobs_before(begin);
    add(stretch.units, stretch.orbits);
  }
  add_jobs_before(scan_.layout.units());
  for (const auto& [bundle, open] : shared_) {
    draft.record.shared.push_back({bundle, open.pass, open.file, open.tally});
    std::vector<Record::Unfinished>& held = draft.record.shared.back().held;
    for (const FreeWork::Stretch& rows : open.held) held.push_back({rows.units, rows.orbits});
    std::sort(held.begin(), held.end(),
              [](const auto& a, const auto& b) { return a.units.begin < b.units.begin; });
    draft.grids.push_back(open.file ? nullptr : open.grid);
  }
  return draft;
}

void Ledger::note_written(const Draft& draft) {
  for (std::size_t i = 0; i < draft.grids.size(); ++i) {
    const Record::SharedBundle& written = draft.record.shared[i];
    const auto open = shared_.find(written.bundle);
    if (draft.grids[i] && open != shared_.end() && open->second.grid == draft.grids[i])
      open->second.file = written.grid;
  }
}

}  // namespace dynscan
