#include "stages/supply.hpp"

#include <fmt/core.h>

#include "stages/assembly.hpp"

namespace dynscan {

u64 site_points_of(const Scan& scan) {
  return scan.refine ? scan.refine->site_points
                     : std::max(scan.layout.line_points, scan.layout.bundle_points);
}

Supply::Supply(const Scan& scan, StageRunner& runner, const Reuse* reuse, u64 first_point,
               std::function<void(double)> advance)
    : scan_(scan),
      runner_(runner),
      reuse_(reuse),
      first_point_(first_point),
      site_points_(site_points_of(scan)),
      advance_(std::move(advance)) {}

std::string Supply::next_name() { return fmt::format("{}-{}", first_point_, calls_++); }

void Supply::tell_progress(u64 done, u64 total) const {
  advance_(reached_ + (expected_ - reached_) * static_cast<double>(done) / static_cast<double>(total));
}

std::optional<Stage> Supply::take(const std::string& name, const Words& sites) {
  std::optional<Stage> stage = runner_.folder().find(name + "-taken");
  if (stage && std::ranges::includes(sites, stage->sites)) return stage;
  // Once the others are being computed, it is settled which sites they are.
  if (reuse_ == nullptr || runner_.folder().find(name)) return std::nullopt;
  const auto check = [&] { runner_.stop_if_asked(); };
  const Words found = reuse_->available(sites, check);
  if (found.empty()) return std::nullopt;
  StageFolder::Shape shape{found, site_points_, reuse_->lacking(), Words(scan_.results.size() + 1)};
  for (const std::size_t i : reuse_->results())
    shape.site_bytes[i] = scan_.results[i].row_bytes() * (scan_.results[i].per_bundle ? 1 : site_points_);
  return runner_.folder().create(name + "-taken", shape, [&](const File& file, const Words& offsets) {
    reuse_->copy(found, file, offsets, check);
  });
}

void Supply::count_statuses(const Stage& taken, const std::optional<Stage>& added) {
  const int status = scan_.result_index("status");
  if (status < 0) return;
  const char* earlier = taken.rows(static_cast<std::size_t>(status));
  const char* later = added ? added->rows(static_cast<std::size_t>(status)) : nullptr;
  if (earlier == nullptr) earlier = later;
  if (later == nullptr) later = earlier;
  for (u64 i = 0; earlier != nullptr && i < taken.sites.size() * site_points_; ++i)
    ++tally.status[combined_status(earlier[i], later[i]) & dyn::status_bits];
}

std::vector<Stage> Supply::obtain(const Words& sites) {
  const std::string name = next_name();
  std::vector<Stage> stages;
  Words rest;
  if (const std::optional<Stage> taken = sites.empty() ? std::nullopt : take(name, sites)) {
    stages.push_back(*taken);
    std::optional<Stage> added;
    if (!taken->analyses.empty()) {
      Tally own;
      stages.push_back(
          *(added = runner_.compute(name + "-added", taken->sites, site_points_, taken->analyses, own)));
      own.status = {};
      add_tally(own, tally);
    }
    count_statuses(*taken, added);
    reused_points_ += taken->sites.size() * site_points_;
    rest = without(sites, taken->sites);
  }
  if (const Words& wanted = stages.empty() ? sites : rest; !wanted.empty())
    stages.push_back(runner_.compute(name, wanted, site_points_, {}, tally));
  for (const Stage& stage : stages) names_.push_back(stage.name);
  reached_ = expected_;
  return stages;
}

void Supply::add_bundle(u64 bundle, const std::vector<Bytes>& rows) {
  const Words sites{bundle};
  StageFolder::Shape shape{.sites = sites};
  for (const Bytes& row : rows) shape.site_bytes.push_back(row.size());
  names_.push_back(next_name());
  runner_.folder().create(names_.back(), shape, [&](const File& file, const Words& offsets) {
    for (std::size_t i = 0; i < rows.size(); ++i) file.write_at(offsets[i], rows[i]);
  });
}

}  // namespace dynscan
