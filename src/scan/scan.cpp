#include "scan/scan.hpp"

#include <algorithm>

namespace dynscan {

Pass Scan::first_pass() const {
  const bool surveys = std::any_of(plan.parts.begin(), plan.parts.end(),
                                   [](const KernelPart& part) { return part.pass == Pass::survey; });
  return surveys ? Pass::survey : Pass::main;
}

u64 Scan::add_accumulator(Accumulator accumulator) {
  accumulator.offset = accumulator_words;
  accumulator_words += accumulator.words;
  accumulators.push_back(accumulator);
  return accumulator.offset;
}

int Scan::result_index(std::string_view name) const {
  const auto found =
      std::find_if(results.begin(), results.end(), [&](const Result& result) { return result.name == name; });
  return found == results.end() ? -1 : static_cast<int>(found - results.begin());
}

std::size_t Scan::inputs() const {
  std::size_t count = 0;
  for (const Axis& axis : axes) count += axis.targets.size();
  return count;
}

double Scan::output_bytes() const {
  double bytes = 0;
  for (const Result& result : results) {
    if (result.role == Result::Role::scratch) continue;
    const u64 rows = layout.rows_of(result, {0, layout.units()}).size();
    bytes += static_cast<double>(rows) * static_cast<double>(result.row_bytes());
  }
  return bytes;
}

bool Scan::has_late_results() const { return std::ranges::any_of(results, &Result::is_late); }

bool Scan::draws() const {
  for (std::size_t node = 0; node < system.graph.size(); ++node) {
    const Term& term = system.graph[static_cast<Node>(node)];
    if ((term.depends & on_noise) != 0 || term.op == Op::point_uniform || term.op == Op::point_normal ||
        term.op == Op::wiener)
      return true;
  }
  return system.is_field() && system.field().agents;
}

std::vector<std::span<const double>> Scan::tables() const {
  std::vector<std::span<const double>> all;
  for (const Axis& axis : axes) all.emplace_back(axis.table);
  if (!cosines.empty()) all.emplace_back(cosines);
  if (!system.is_field()) return all;
  for (const Pattern& pattern : system.field().patterns) all.emplace_back(pattern.values);
  return all;
}

void append_word(Setting& list, const std::string& word) {
  Setting& item = list.append({});
  item.kind = Setting::Kind::scalar;
  item.text.value = word;
}

}  // namespace dynscan
