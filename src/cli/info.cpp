#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/host.hpp"
#include "cli/commands.hpp"
#include "cli/listing.hpp"
#include "config/references.hpp"
#include "refine/audit.hpp"
#include "run/report.hpp"
#include "run/warnings.hpp"

namespace dynscan {
namespace {

using Json = nlohmann::ordered_json;

const char* state_of(const Output& output) { return output.record.complete() ? "complete" : "unfinished"; }

void print_json(const Output& output) {
  const Scan& scan = output.scan;
  const Record& record = output.record;
  Json info{{"state", state_of(output)},          {"points_done", record.points_done(scan.layout)},
            {"points_total", scan.layout.points}, {"checkpoints", record.sequence},
            {"format_version", output.version},   {"packed", output.packed()},
            {"status_counts", Json::object()}};
  for (std::size_t status = dyn::status_ok;
       scan.result_index("status") >= 0 && status < record.tally.status.size(); ++status) {
    if (status == dyn::status_inferred && !scan.refine) continue;
    info["status_counts"][status_keys()[status]] = record.tally.status[status];
  }
  if (scan.refine) {
    const Audit& audit = record.staging.audit;
    const auto [low, high] = wrong_share_interval(audit);
    info["refine"] = {{"computed", computed_sites(scan, audit)},
                      {"inferred", audit.inferred},
                      {"sampled", audit.sampled},
                      {"wrong", audit.wrong},
                      {"wrong_share_95", {low, high}}};
  }
  if (!record.staging.reuses.empty())
    info["reuse"] = {{"from", record.staging.reuses}, {"points", record.staging.reused}};
  for (const char* list : {"warnings", "warning_names"}) info[list] = Json::array();
  for (const Warning& warning : warnings_for(scan, record.tally)) {
    info["warnings"].push_back(warning.text);
    info["warning_names"].push_back(warning.name);
  }
  for (const Result& result : scan.results) {
    if (result.role == Result::Role::scratch) continue;
    Json& entry = info["results"][result.name] =
        Json{{"type", type_name(result)}, {"dimensions", Json::array()}, {"shape", Json::array()}};
    for (const auto& [name, size] : dimensions_of(scan, result)) {
      entry["dimensions"].push_back(name);
      entry["shape"].push_back(size);
    }
  }
  for (const Provenance& run : record.history) {
    info["provenance"].push_back({{"version", run.version},
                                  {"backend", run.backend},
                                  {"arithmetic", run.arithmetic},
                                  {"arithmetic_revision", run.revision},
                                  {"device", run.device},
                                  {"started", run.started},
                                  {"runs", run.runs}});
  }
  info["text_files"] = Json::array();
  for (const GnuplotFile& file : scan.gnuplot_files) info["text_files"].push_back(file.name);
  if (const auto& source = scan.system.source)
    info["source"] = {{"name", source->file->name}, {"text", source->file->text}};
  info["references"] = Json::array();
  for (const FileReference& file : references_in(scan.files)) {
    info["references"].push_back(
        {{"name", file.name}, {"path", file.path.string()}, {"bytes", file.size}, {"xxh128", file.checksum}});
  }
  info["config"] = to_stored(scan).yaml;
  fmt::print("{}\n", info.dump(2, ' ', false, Json::error_handler_t::replace));
}

// A terminal would obey control characters, with which an output could hide a part of what it holds.
std::string visible(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    shown += (code < ' ' && c != '\t') || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string(1, c);
  }
  return shown;
}

// What `resume` would read, write and run, for a user who is to decide whether to trust the output.
void print_side_effects(const Scan& scan) {
  std::string_view label = "reads";
  for (const FileReference& file : references_in(scan.files))
    print_field(std::exchange(label, ""), fmt::format("{}, {} bytes, XXH128 {}", visible(file.path.string()),
                                                      grouped(file.size), visible(file.checksum)));
  label = "writes";
  for (const GnuplotFile& file : scan.gnuplot_files)
    print_field(std::exchange(label, ""),
                fmt::format("{}, a text file of {}", visible(file.name), file.result));
  if (!scan.system.source) return;
  const Source& file = *scan.system.source->file;
  print_field("source", visible(file.name) + ", code that resume compiles and runs:");
  for (std::string_view rest = file.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    print_field("", "| " + visible(line));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
}

void print_text(const Output& output) {
  const Record& record = output.record;
  const Layout& layout = output.scan.layout;
  print_field("state",
              fmt::format("{}, {} of {} done{}", state_of(output), grouped(record.points_done(layout)),
                          counted(layout.points, "point"), output.packed() ? ", packed" : ""));
  if (const std::string tally = describe_tally(record.tally); !tally.empty()) print_field("status", tally);
  if (output.scan.refine && record.complete())
    print_field("audit", describe_audit(output.scan, record.staging.audit));
  if (!record.staging.reuses.empty())
    print_field("reused", counted(record.staging.reused, "point") + " of " + visible(record.staging.reuses));
  for (const Warning& warning : warnings_for(output.scan, record.tally)) print_field("warning", warning.text);
  print_scan(output.scan);
  std::string_view label = "computed";
  for (const Provenance& run : record.history) {
    print_field(std::exchange(label, ""),
                fmt::format("from {} by dynscan {} in {}; {} back end, {}, {}, arithmetic revision {}",
                            run.started, run.version, counted(run.runs, "run"), run.backend, run.device,
                            run.arithmetic, run.revision));
  }
  print_side_effects(output.scan);
}

}  // namespace

ExitCode info_command(const Path& path, bool json) {
  const Output output = read_output(output_path(path));
  if (output.slot_was_damaged)
    warn("damaged_checkpoint",
         "one of the two checkpoint records is damaged, or being written; this is the other");
  json ? print_json(output) : print_text(output);
  return exit_complete;
}

}  // namespace dynscan
