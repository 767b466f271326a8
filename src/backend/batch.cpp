#include "backend/batch.hpp"

#include <algorithm>

namespace dynscan {
namespace {

// A GPU block's 32-bit counts cannot wrap within this many steps.
constexpr u64 most_steps_in_a_launch = (u64{1} << 31) / dyn::block_threads;
constexpr u64 most_units = u64{1} << 26;
constexpr u64 most_result_bytes = u64{64} << 20;

double result_bytes_per_unit(const Scan& scan) {
  double bytes = 0;
  for (const Result& result : scan.results) {
    bytes += static_cast<double>(result.row_bytes()) /
             static_cast<double>(result.per_bundle ? scan.layout.bundle_points : 1);
  }
  return bytes * static_cast<double>(scan.layout.line_points);
}

// The values of one long list then go to the device batch by batch.
bool has_a_row_for_each_point(const Scan& scan) {
  return scan.axes.size() == 1 && scan.axes[0].is_listed() && !scan.system.is_field() &&
         scan.accumulators.empty() && scan.cosines.empty() && scan.choice.sites.empty();
}

// Those of `reduce` are no part of a launch.
std::size_t launched_results(const Scan& scan) {
  if (scan.reductions.empty()) return scan.results.size();
  const Reduction& first = scan.reductions.front();
  return first.counts - std::ranges::count_if(first.summaries, [](const auto& id) { return id.has_value(); });
}

}  // namespace

u64 least_batch_bytes(const Scan& scan) {
  u64 bytes = scan.accumulator_words * sizeof(u64);
  for (const Result& result : scan.results) bytes += result.row_bytes();
  return bytes * scan.layout.line_points + scan.scratch_words * sizeof(dyn::u32) + scan.plan.field_bytes;
}

void Batch::Buffer::reserve(u64 bytes) {
  if (bytes <= size_) return;
  engine_->release(std::exchange(data_, nullptr));
  size_ = 0;
  data_ = engine_->allocate(bytes);
  size_ = bytes;
}

Batch::Batch(const Scan& scan, Device& device, bool shortcuts)
    : scan_(scan),
      device_(device),
      shortcuts_(shortcuts),
      engine_(device.make_engine()),
      tables_(*engine_),
      records_(*engine_),
      alive_(*engine_),
      queue_(*engine_),
      accumulators_(*engine_),
      scratch_(*engine_),
      work_(*engine_),
      chosen_(*engine_) {
  if (launched_results(scan) > dyn::max_results)
    throw std::logic_error("more results than a launch can hold");
  for (std::size_t i = 0; i < scan.results.size(); ++i) results_.emplace_back(*engine_);
  u64 bytes = 0;
  for (const auto table : scan.tables()) bytes += table.size_bytes();
  tables_.reserve(bytes);
  if (has_a_row_for_each_point(scan)) return;
  char* place = tables_.data();
  for (const auto table : scan.tables())
    engine_->upload(std::exchange(place, place + table.size_bytes()), table.data(), table.size_bytes());
}

u64 Batch::capacity() const {
  const Layout& layout = scan_.layout;
  const double orbit =
      static_cast<double>(record_bytes() + work_bytes_for_each() + sizeof(dyn::u8) + sizeof(dyn::u32));
  const double results = result_bytes_per_unit(scan_);
  const double grids = static_cast<double>(scan_.accumulator_words * sizeof(u64)) *
                       static_cast<double>(layout.line_points) / static_cast<double>(layout.bundle_points);
  const auto budget = static_cast<double>(device_.batch_bytes);
  // Results are copied to the host and wait there for the disk, so they get a tighter limit, as long as
  // that leaves the device enough to do.
  const double by_results = std::max(static_cast<double>(most_result_bytes) / results,
                                     static_cast<double>(device_.parallel_orbits) / 4);
  const double fitting =
      std::min({budget / (orbit + results + grids), by_results, static_cast<double>(most_units)});
  // Part of a bundle needs the bundle's grid, however few orbits it has.
  const double in_one_bundle =
      std::min(budget / (orbit + results), static_cast<double>(std::min(layout.bundle_points, most_units)));
  return std::max<u64>(
      1, static_cast<u64>(grids > 0 ? std::max(fitting, std::min(in_one_bundle, by_results)) : fitting));
}

u64 Batch::accumulator_bytes() const {
  return scan_.layout.bundles_of(units_).size() * scan_.accumulator_words * sizeof(u64);
}

void Batch::reserve_rows(bool per_bundle) {
  for (std::size_t i = 0; i < results_.size(); ++i) {
    const Result& result = scan_.results[i];
    if (result.per_bundle == per_bundle)
      results_[i].reserve(scan_.layout.rows_of(result, units_).size() * result.row_bytes());
  }
}

void Batch::start(Range units, Pass pass, const Words& seed) {
  units_ = units;
  pass_ = pass;
  fresh_ = true;
  budget_spent_ = 0;
  if (has_a_row_for_each_point(scan_)) {
    const Range points = scan_.layout.points_of(units);
    const u64 columns = scan_.axes[0].targets.size();
    const auto rows = scan_.tables()[0].subspan(points.begin * columns, points.size() * columns);
    engine_->upload(tables_.data<double>() + points.begin * columns, rows.data(), rows.size_bytes());
  }
  if (!scan_.choice.sites.empty()) {
    const u64 line = scan_.layout.line_points;
    Words chosen(units.size());
    for (u64 i = 0; i < chosen.size(); ++i) chosen[i] = scan_.choice.point((units.begin + i) * line) / line;
    chosen_.reserve(bytes_of(chosen).size());
    engine_->upload(chosen_.data(), chosen.data(), bytes_of(chosen).size());
  }
  records_.reserve(units.size() * record_bytes());
  work_.reserve(std::max<u64>(units.size() * work_bytes_for_each(), device_.traits.work_bytes));
  alive_.reserve(units.size());
  queue_.reserve(units.size() * sizeof(dyn::u32));
  reserve_rows(false);
  accumulators_.reserve(accumulator_bytes());
  engine_->zero(accumulators_.data(), accumulator_bytes());
  engine_->upload(accumulators_.data(), seed.data(), bytes_of(seed).size());
}

void Batch::start_main_pass() {
  pass_ = Pass::main;
  fresh_ = true;
  budget_spent_ = 0;
}

dyn::Launch Batch::launch() const {
  dyn::Launch launch{};
  launch.first_unit = units_.begin;
  launch.units = static_cast<dyn::u32>(units_.size());
  launch.fresh = fresh_ ? 1 : 0;
  launch.shortcuts = shortcuts_ ? 1 : 0;
  launch.tables = tables_.data<double>();
  launch.records = records_.data<double>();
  launch.alive = alive_.data<dyn::u8>();
  launch.queue = queue_.data<dyn::u32>();
  launch.accumulators = accumulators_.data<dyn::u64>();
  launch.work = work_.data<dyn::u8>();
  launch.team_size = 1;
  launch.chosen = chosen_.data<dyn::u64>();
  launch.scratch = scratch_.data<dyn::u32>();
  for (std::size_t i = 0; i < launched_results(scan_); ++i) launch.results[i] = results_[i].data<dyn::u8>();
  return launch;
}

bool Batch::advance(double slice_seconds, u64 granule) {
  dyn::Launch slice = launch();
  // A launch of fields could be cut after any of them, which would tear a bundle apart.
  if (scan_.plan.runs_fields && granule > 1) granule = 0;
  slice.granule = granule < units_.size() ? static_cast<dyn::u32>(granule) : 0;
  slice.nanoseconds = static_cast<u64>(slice_seconds * 1e9);
  // Ragged orbits are regrouped whenever they have run a quarter longer, which bounds the idle share.
  slice.step_budget = device_.traits.ragged != 0
                          ? std::clamp<u64>(budget_spent_ / 4, 128, most_steps_in_a_launch)
                          : most_steps_in_a_launch;
  budget_spent_ += slice.step_budget;
  const dyn::LaunchReport report = engine_->advance(pass_, slice, scan_.layout.bundle_points);
  fresh_ = false;
  units_.end = units_.begin + report.started;
  totals_.busy_steps += report.busy_steps;
  totals_.lane_steps += report.lane_steps;
  return report.live == 0;
}

std::vector<Batch::Section> Batch::saved_sections(Range units, Range of, Pass pass) const {
  std::vector<Section> sections;
  const auto add = [&](const Buffer& buffer, u64 unit_bytes) {
    sections.push_back({&buffer, (units.begin - of.begin) * unit_bytes, units.size() * unit_bytes});
  };
  if (pass != Pass::label) {
    add(alive_, 1);
    add(records_, record_bytes());
  }
  for (std::size_t i = 0; i < results_.size(); ++i) {
    if (!scan_.results[i].per_bundle)
      add(results_[i], scan_.results[i].row_bytes() * scan_.layout.line_points);
  }
  return sections;
}

Bytes Batch::snapshot() {
  std::vector<Section> sections = saved_sections(units_, units_, pass_);
  sections.push_back({&accumulators_, 0, accumulator_bytes()});
  return pack(pass_, sections);
}

Bytes Batch::held_rows() { return pack(Pass::label, saved_sections(units_, units_, Pass::label)); }

// Five integers: the state format, the bytes in one orbit's record, the first unit, the end unit and the
// pass. Then sections, each led by its length: one byte for each unit that tells whether it still runs; the
// orbits' records; the rows so far of each per-point result; the accumulators. The label pass has only the
// rows. Records hold doubles, except for the history of delays at their end, which has the scan's precision.
Bytes Batch::pack(Pass pass, const std::vector<Section>& sections) {
  u64 total = 64;
  for (const Section& section : sections) total += section.bytes + sizeof(u64);
  Packer out;
  out.reserve(total);
  out.put(state_format).put(record_bytes()).put(units_).put(static_cast<u64>(pass));
  for (const Section& section : sections)
    engine_->download(out.put_room(section.bytes), section.buffer->data(), section.bytes);
  return out.take();
}

void Batch::restore(std::string_view snapshot, Range units, const Words& seed) {
  Unpacker in(snapshot);
  const auto require = [](bool holds) {
    if (!holds) throw std::runtime_error("it does not hold these orbits in a form that this version can use");
  };
  require(in.get<u64>() == state_format && in.get<u64>() == record_bytes());
  const auto saved = in.get<Range>();
  require(saved.begin <= units.begin && units.end <= saved.end);
  start(units, static_cast<Pass>(in.get<u64>()), seed);
  fresh_ = false;
  const auto upload = [&](const Section& section) {
    const std::string_view bytes = in.get_bytes();
    require(section.offset + section.bytes <= bytes.size());
    engine_->upload(section.buffer->data(), bytes.data() + section.offset, section.bytes);
  };
  for (const Section& section : saved_sections(units, saved, pass_)) upload(section);
  if (pass_ == Pass::label) return;
  // Where a bundle's saved orbits are dealt out, what they have accumulated goes with the first of them.
  const Layout& layout = scan_.layout;
  if (units.begin == saved.begin || units.begin % layout.bundle_points == 0) {
    const u64 skipped = layout.bundles_of(units).begin - layout.bundles_of(saved).begin;
    upload({&accumulators_, skipped * scan_.accumulator_words * sizeof(u64), accumulator_bytes()});
  }
}

void Batch::finish_bundles() {
  const u64 bundles = scan_.layout.bundles_of(units_).size();
  const u64 team_bytes = scan_.scratch_words * sizeof(dyn::u32);
  const u64 teams = std::clamp<u64>(device_.batch_bytes / std::max<u64>(team_bytes, 1), 1,
                                    std::min(bundles, device_.most_teams));
  scratch_.reserve(teams * team_bytes);
  reserve_rows(true);
  if (scan_.choice.keeps_accumulators) return put_rows(results_.size() - 1, bytes_of(accumulators()));
  for (const Reduction& reduction : scan_.reductions)
    engine_->reduce("dynscan_summarise", job_for(reduction), bundles * reduction.columns.count);
  if (scan_.has_grids) return engine_->finish(launch(), bundles, teams, scan_.accumulator_words);
  const Bytes markers(bundles, dyn::status_ok);
  put_rows(results_.size() - 1, markers);
}

void Batch::label_points() { engine_->label(launch(), scan_.layout.points_of(units_).size()); }

void Batch::copy_rows(std::size_t result, std::span<char> room) {
  engine_->download(room.data(), results_[result].data(), room.size());
}

void Batch::put_rows(std::size_t result, std::string_view rows) {
  engine_->upload(results_[result].data(), rows.data(), rows.size());
}

Words Batch::accumulators() {
  Words words(accumulator_bytes() / sizeof(u64));
  engine_->download(words.data(), accumulators_.data(), accumulator_bytes());
  // NCCL adds the words of many ranks before anything is carried.
  for (const Accumulator& accumulator : scan_.accumulators) {
    if (accumulator.merge == Accumulator::Merge::digits)
      dyn::carry(&words[accumulator.offset], accumulator.words);
  }
  return words;
}

std::vector<double> Batch::first_record() {
  std::vector<double> record(device_.traits.record_values);
  engine_->download(record.data(), records_.data(), record_bytes());
  return record;
}

double Batch::progress() {
  const u64 stride = device_.traits.record_values;
  std::vector<dyn::u8> alive(units_.size());
  std::vector<double> records(units_.size() * stride);
  engine_->download(alive.data(), alive_.data(), alive.size());
  engine_->download(records.data(), records_.data(), bytes_of(records).size());
  // A record begins with the orbit's place in its line, and the share of the orbit that is done.
  double done = 0;
  for (u64 i = 0; i < alive.size(); ++i) {
    done += alive[i] == 0 ? 1
                          : (records[i * stride] + records[i * stride + 1]) /
                                static_cast<double>(scan_.layout.line_points);
  }
  return done / static_cast<double>(alive.size());
}

}  // namespace dynscan
