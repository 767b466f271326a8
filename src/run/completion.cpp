#include "run/completion.hpp"

#include <fcntl.h>

#include "base/host.hpp"

namespace dynscan {
namespace {

// Rank 0's. A failure becomes the ending's, like any other of the run.
void add_late_results(const Scan& scan, const Means& means, std::optional<Checkpoint> checkpoint,
                      Ending& ending) try {
  if (!find_late_results(scan, means.rows)) {
    ending.stop_reason = host().stop_reason().value_or("a request");
    return;
  }
  Record record = ending.record;
  record.lacks_late_results = false;
  if (checkpoint) {
    File(means.output, O_WRONLY).sync();
    checkpoint->load();
    // With both slots alike, the loss of one loses nothing.
    checkpoint->commit(record);
    checkpoint->commit(record);
  }
  ending.record = record;
} catch (const std::exception& error) {
  ending.failure = error.what();
}

}  // namespace

std::unique_ptr<Reuse> open_reuse(const Scan& scan, const RunOptions& options, const Record* resumed,
                                  const Provenance& run) {
  if (resumed != nullptr && resumed->staging.reuses.empty()) {
    if (!options.reuse.empty())
      warn("reuse", "the output was begun without reusing anything, and goes on so");
    return nullptr;
  }
  const Path path =
      options.reuse.empty() && resumed != nullptr ? Path(resumed->staging.reuses) : options.reuse;
  if (path.empty()) return nullptr;
  try {
    return Reuse::of(path, read_output(path), scan, run);
  } catch (const InputError& error) {
    if (resumed == nullptr) throw;
    warn("reuse", std::string("what has not been reused yet is computed: ") + error.what());
    return nullptr;
  }
}

RankOutcome complete_scan(const World& world, Hardware& hardware, RankPlan plan, const Means& means) {
  const Scan& scan = plan.scan;
  const std::optional<Checkpoint> checkpoint = plan.start ? plan.start->checkpoint : std::nullopt;
  RankOutcome outcome = means.is_staged ? run_in_stages(world, hardware, plan, means.output, means.reuse)
                                        : run_rank(world, hardware, std::move(plan));
  Ending& ending = outcome.ending;
  if (world.is_root() && ending.failure.empty() && ending.record.has_all_points() &&
      !ending.record.complete())
    add_late_results(scan, means, checkpoint, ending);
  return outcome;
}

RowStore rows_in_file(const Scan& scan, const Path& path, const Words& offsets) {
  // Only a file that is opened after other nodes have written shows their rows.
  const auto file = [path, opened = std::make_shared<std::optional<File>>()]() -> const File& {
    return opened->has_value() ? **opened : opened->emplace(path, O_RDWR);
  };
  return {[&scan, file, offsets](std::size_t result, Range rows) {
            const u64 bytes = scan.results[result].row_bytes();
            return file().read_at(offsets[result] + rows.begin * bytes, rows.size() * bytes);
          },
          [&scan, file, offsets](std::size_t result, u64 first_row, std::string_view rows) {
            file().write_at(offsets[result] + first_row * scan.results[result].row_bytes(), rows);
          }};
}

RowStore rows_in_memory(const Scan& scan, const std::vector<char*>& rows) {
  return {[&scan, rows](std::size_t result, Range part) {
            const u64 bytes = scan.results[result].row_bytes();
            return Bytes(rows[result] + part.begin * bytes, part.size() * bytes);
          },
          [&scan, rows](std::size_t result, u64 first_row, std::string_view part) {
            std::ranges::copy(part, rows[result] + first_row * scan.results[result].row_bytes());
          }};
}

}  // namespace dynscan
