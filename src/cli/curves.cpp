#include "curves/curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/host.hpp"
#include "cli/commands.hpp"
#include "curves/labels.hpp"
#include "export/text_output.hpp"

namespace dynscan {
namespace {

void write_curves(TextOutput& output, const Scan& scan, const std::vector<Curve>& curves) {
  Names columns{"curve", "kind", "period"};
  Names own = scan.system.variables;
  const std::array<std::size_t, 2> axes = parameter_axes(scan);
  own.insert(own.begin(), {scan.axes[axes[0]].name, scan.axes[axes[1]].name});
  // A parameter may well be called `kind`.
  for (std::string name : own) {
    while (index_of(columns, name)) name += '_';
    columns.push_back(name);
  }
  output.write(header_line(columns, TextFormat::csv));
  for (std::size_t number = 0; number < curves.size(); ++number) {
    for (const CurvePoint& point : curves[number].points) {
      std::string line = fmt::format("{},{},{}", number, name_of(curves[number].kind), point.period);
      for (const double value : point.parameters) append_number(line += ',', value);
      for (const double value : point.state) append_number(line += ',', value);
      if (!output.write(line + '\n')) return;
    }
  }
}

void report_curves(const std::vector<Curve>& curves) {
  std::map<Bifurcation, u64> counts;
  Names cut_short;
  for (std::size_t number = 0; number < curves.size(); ++number) {
    ++counts[curves[number].kind];
    if (curves[number].cut_short) cut_short.push_back(std::to_string(number));
  }
  Names kinds;
  for (const auto& [kind, count] : counts)
    kinds.push_back(fmt::format("{} {}", grouped(count), name_of(kind)));
  say(counted(curves.size(), "curve") + (kinds.empty() ? "" : ": " + join(kinds)));
  if (cut_short.empty()) return;
  constexpr std::size_t most_named = 12;
  const std::string all = counted(cut_short.size(), "curve");
  if (cut_short.size() > most_named) {
    cut_short.resize(most_named);
    cut_short.emplace_back("...");
  }
  say(fmt::format("{} could not be followed to the end: {}", all, join(cut_short)));
}

void report_borders(const BorderCount& count, const std::string& source, int max_period) {
  const std::vector<std::pair<u64, std::string>> causes{
      {count.aperiodic, "no stable cycle found on either side, as at a crisis"},
      {count.too_long, fmt::format("cycles longer than {}; raise --max-period", max_period)},
      {count.persisting, "a cycle stays stable across it: another basin, slow convergence or a new crossing"},
      {count.branch_point, "a pitchfork or transcritical bifurcation, which is not followed"},
      {count.lost, "the cycle could not be followed, as near a homoclinic orbit or at sliding"},
      {count.unexamined, "not examined, as the line has too many regions"}};
  u64 unexplained = 0;
  for (const auto& cause : causes) unexplained += cause.first;
  if (count.explained + unexplained == 0) return;
  std::string text = fmt::format("the searched lines cross {} of {}: {} on a curve, {} unexplained",
                                 counted(count.explained + unexplained, "border"), source,
                                 grouped(count.explained), grouped(unexplained));
  for (const auto& [number, cause] : causes) {
    if (number > 0) text += fmt::format("\n  {:>7}  {}", grouped(number), cause);
  }
  say(text);
}

}  // namespace

ExitCode curves_command(const CurvesRequest& request) {
  const Output content = read_output(request.input);
  parameter_axes(content.scan);
  if (!content.record.complete()) {
    throw InputError(
        fmt::format("{0} is unfinished; complete it with dynscan resume {0}", request.input.string()));
  }
  if (TextOutput::replaces_file(request.output) && is_hdf5_file(request.output)) {
    throw InputError(fmt::format("{} is an HDF5 file, which the curves would replace; name another with -o",
                                 request.output.string()));
  }
  TextOutput output(request.output);
  std::string source;
  const Curves found =
      find_curves(content.scan, read_labels(request.input, content, source), request.options);
  write_curves(output, content.scan, found.curves);
  output.finish();
  report_curves(found.curves);
  report_borders(found.borders, source, found.max_period);
  return exit_complete;
}

}  // namespace dynscan
