#include "stages/stage_runner.hpp"

#include "base/host.hpp"
#include "config/config.hpp"
#include "refine/classes.hpp"
#include "run/file_sink.hpp"
#include "run/kernels.hpp"
#include "run/memory_sink.hpp"
#include "run/recovery.hpp"
#include "stages/assembly.hpp"

namespace dynscan {
namespace {

// Any other order is a stage's name.
constexpr const char* order_to_end = "";
constexpr const char* order_to_assemble = "assemble";

// Labels wait until all stages are there, so each keeps its orbits' cells and its catalogue.
void keep_catalogue(Scan& own) {
  for (Result& result : own.results) {
    if (result.per_bundle) result.role = Result::Role::scratch;
  }
  own.results[cell_result(own)].role = Result::Role::data;
  own.results.push_back(
      {.type = ValueType::u64, .dimensions = {{.size = own.accumulator_words}}, .per_bundle = true});
  own.layout.bundle_points = own.layout.points;
  own.last_pass = Pass::main;
  own.choice.keeps_accumulators = true;
}

}  // namespace

Scan with_analyses(const Scan& scan, const Names& analyses) {
  Scan reduced = scan;
  reduced.resolved.erase("refine");
  reduced.resolved.erase("gnuplot");
  reduced.resolved.find("analysis")->items.remove_if([&](const Setting& item) {
    return !index_of(analyses, item.key.value);
  });
  reduced = from_stored(to_stored(reduced), "its config");
  reduced.plan.chooses_units = true;
  return reduced;
}

StageRunner::StageRunner(const World& world, Hardware& hardware, const RankPlan& plan, const Path& output)
    : world_(world), hardware_(hardware), plan_(plan), folder_(output) {}

RankOutcome StageRunner::run(const std::function<void()>& lead) {
  std::exception_ptr fault;
  const auto next_order = [&]() -> Bytes {
    if (fault) std::rethrow_exception(fault);
    return order_to_end;
  };
  try {
    if (world_.is_root()) lead();
  } catch (const StagesStopped&) {  // The outcome says why.
  } catch (const std::exception&) {
    if (is_with_all_ranks_) throw;  // They have thrown too.
    fault = std::current_exception();
  }
  for (Bytes what; (what = world_.from_root(next_order)) != order_to_end;) follow(what, std::nullopt);
  return outcome_;
}

void StageRunner::stop_if_asked() {
  if (const auto reason = host().stop_reason()) {
    outcome_.ending.stop_reason = *reason;
    throw StagesStopped();
  }
}

Ending StageRunner::order(const std::string& what, std::optional<StartingPoint> start) {
  is_with_all_ranks_ = true;
  Ending ending = follow(world_.from_root([&] { return what; }), std::move(start));
  is_with_all_ranks_ = false;
  outcome_.ending.grants += ending.grants;
  outcome_.ending.reductions += ending.reductions;
  outcome_.ending.most_entries = std::max(outcome_.ending.most_entries, ending.most_entries);
  if (ending.has_done_all) return ending;
  outcome_.ending.stop_reason = ending.stop_reason;
  outcome_.ending.failure = ending.failure;
  return ending;
}

Ending StageRunner::follow(const std::string& what, std::optional<StartingPoint> start) {
  std::optional<Stage> stage;
  if (what != order_to_assemble) world_.together([&] { stage = folder_.open(what); });
  load_kernel(stage ? stage->analyses : Names{});
  const RankOutcome done = stage ? run_stage(*stage, std::move(start)) : run_assembly(std::move(start));
  RankFigures& figures = outcome_.figures;
  figures.add_counts(done.figures);
  figures.reductions += done.figures.reductions;
  figures.write_seconds += done.figures.write_seconds;
  figures.kernel_seconds = done.figures.kernel_seconds;  // A device goes on counting.
  figures.workers = done.figures.workers;
  if (!done.reduced_with.empty()) outcome_.reduced_with = done.reduced_with;
  return done.ending;
}

const Scan& StageRunner::scan_with(const Names& analyses) {
  if (analyses.empty()) return plan_.scan;
  if (!partial_scans_.contains(analyses)) partial_scans_[analyses] = with_analyses(plan_.scan, analyses);
  return partial_scans_[analyses];
}

void StageRunner::load_kernel(const Names& analyses) {
  if (std::exchange(loaded_, analyses) != analyses)
    outcome_.figures.compile_seconds +=
        load_kernels(world_, scan_with(analyses), hardware_, plan_.options.quiet);
}

Scan StageRunner::scan_of(std::span<const u64> sites, u64 site_points, const Names& analyses) {
  Scan own = scan_with(analyses);
  own.choice = {sites, site_points};
  own.layout.points = sites.size() * site_points;
  if (own.refine && own.refine->by_labels) keep_catalogue(own);
  return own;
}

// Among the whole scan's.
std::size_t StageRunner::place_of(const Scan& own, std::size_t result) const {
  const std::string& name = own.results[result].name;
  return name.empty() ? result : static_cast<std::size_t>(plan_.scan.result_index(name));
}

std::optional<StartingPoint> StageRunner::take_up(const Stage& stage, const Scan& own) const {
  if (folder_.is_in_memory()) return StartingPoint{.record = {.unfinished = {{{0, own.layout.units()}, {}}}}};
  return recover_stage(stage.path, stage_record_offset, own);
}

Stage StageRunner::compute(const std::string& name, std::span<const u64> sites, u64 site_points,
                           const Names& analyses, Tally& tally) {
  stop_if_asked();
  const Scan own = scan_of(sites, site_points, analyses);
  std::optional<Stage> stage = folder_.find(name);
  std::optional<StartingPoint> start;
  if (stage && std::ranges::equal(stage->sites, sites) && stage->analyses == analyses)
    start = take_up(*stage, own);
  if (!start) {
    StageFolder::Shape shape{sites, site_points, analyses, Words(plan_.scan.results.size() + 1)};
    for (std::size_t i = 0; i < own.results.size(); ++i) {
      const Result& result = own.results[i];
      const u64 rows = own.layout.rows_of(result, {0, own.layout.units()}).size();
      if (result.role != Result::Role::scratch)
        shape.site_bytes[place_of(own, i)] = divide_up(rows * result.row_bytes(), sites.size());
    }
    stage = folder_.create(name, shape, [&](const File& file, const Words&) {
      if (folder_.is_in_memory()) return;
      const Record record{.unfinished = {{{0, own.layout.units()}, {}}}, .history = {{}}};
      file.write_at(stage_record_offset, Checkpoint::fresh_slots(record, own.layout));
    });
    start = take_up(*stage, own);
  }
  Record record = start.value().record;
  if (!record.has_all_points()) {
    // Job scripts tell by the output's own checkpoints whether a run that was killed has got anywhere.
    start->after_commit = [whole = plan_.start->checkpoint]() mutable { whole->commit(whole->load()); };
    const Ending ending = order(name, std::move(start));
    if (!ending.has_done_all) throw StagesStopped();
    record = ending.record;
  }
  for (FailedPoints& failed : record.tally.failures)
    failed = {failed.count, own.choice.point(failed.first), own.choice.point(failed.last)};
  add_tally(record.tally, tally);
  // Only opening it again shows what other nodes have written.
  return folder_.open(name);
}

RankOutcome StageRunner::run_stage(const Stage& stage, std::optional<StartingPoint> start) {
  const Scan own = scan_of(stage.sites, stage.site_points, stage.analyses);
  Words offsets(own.results.size());
  std::vector<char*> rows(own.results.size());
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (own.results[i].role == Result::Role::scratch) continue;
    offsets[i] = stage.offsets[place_of(own, i)];
    rows[i] = stage.rows(place_of(own, i));
  }
  const auto open_sink = [&](Switchboard& switchboard, Pool& pool) -> std::unique_ptr<Sink> {
    if (folder_.is_in_memory()) return make_memory_sink(own, rows, pool);
    return std::make_unique<FileSink>(own, world_.open_output(stage.path), offsets,
                                      plan_.options.checkpoint_seconds, world_.size(), switchboard, pool);
  };
  return run_rank(world_, hardware_, {own, plan_.options, open_sink, std::move(start)});
}

void StageRunner::assemble(StartingPoint start, Record& record) {
  const Ending ending = order(order_to_assemble, std::move(start));
  if (ending.failure.empty()) record = ending.record;
  if (!ending.has_done_all) throw StagesStopped();
}

RankOutcome StageRunner::run_assembly(std::optional<StartingPoint> start) {
  constexpr double batch_bytes = 16 << 20;
  const Scan& scan = plan_.scan;
  std::optional<Assembly> assembly;
  world_.together([&] { assembly.emplace(scan, folder_); });
  const double unit_bytes = scan.output_bytes() / static_cast<double>(scan.layout.units());
  const RowSource source{
      static_cast<u64>(std::clamp(batch_bytes / unit_bytes, 1.0, 0x1p60)),
      [&](Delivery& delivery, Sink& sink) { assembly->fill(delivery, sink, hardware_.backend == "cuda"); }};
  // The ledger has no bundles to keep together.
  const Scan units{.layout = {scan.layout.points, scan.layout.line_points}};
  return run_rank(world_, hardware_,
                  {.scan = units,
                   .options = plan_.options,
                   .open_sink = plan_.open_sink,
                   .start = std::move(start),
                   .source = &source});
}

}  // namespace dynscan
