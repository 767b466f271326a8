#include "config/read_reduce.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/orbit/system.hpp"

namespace dynscan {
namespace {

using WantedSummaries = std::array<bool, dyn::summary_kinds>;

const Names& summary_names() {
  static const Names names{"mean", "std", "min", "max"};
  return names;
}

// Reads one name or a list of them, and leaves a list in the order of `choices`, so that all spellings are
// the same scan.
std::vector<bool> read_choices(Setting& setting, const Names& choices) {
  std::vector<bool> chosen(choices.size());
  if (setting.kind == Setting::Kind::scalar) {
    chosen[setting.choice(choices)] = true;
  } else {
    for (const Setting& item : setting.as_list("[" + choices.back() + "]").items)
      chosen[item.choice(choices)] = true;
    if (setting.items.empty()) setting.fail(setting.title() + " is empty; choose from " + join(choices));
  }
  setting.kind = Setting::Kind::list;
  setting.items.clear();
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (chosen[i]) append_word(setting, choices[i]);
  }
  return chosen;
}

WantedSummaries read_summaries(Setting& reduce) {
  Setting& with = reduce.get("with", "");
  if (with.is_default) {
    with.kind = Setting::Kind::list;
    for (const char* name : {"mean", "std"}) append_word(with, name);
  }
  WantedSummaries wanted{};
  std::ranges::copy(read_choices(with, summary_names()), wanted.begin());
  return wanted;
}

// The narrower a type's range, the fewer digits its sums need.
dyn::ReducedColumns columns_for(const Result& result, const WantedSummaries& wanted, Scan& scan) {
  struct Form {
    dyn::RowType type;
    int least_exponent, greatest_exponent;
  };
  const Form form = result.type == ValueType::f64   ? Form{dyn::RowType::of_double, -1022, 1023}
                    : result.type == ValueType::f32 ? Form{dyn::RowType::of_float, -149, 127}
                    : result.type == ValueType::i32 ? Form{dyn::RowType::of_i32, 0, 31}
                                                    : Form{dyn::RowType::of_u8, 0, 7};
  const dyn::u32 bits = form.greatest_exponent - form.least_exponent + dyn::mantissa_bits;
  const auto& codes = result.meaning.codes;
  dyn::ReducedColumns columns{
      .type = form.type,
      .skips_negative = std::ranges::any_of(codes, [](const auto& code) { return code.first < 0; }),
      .lowest_position = static_cast<dyn::u32>(form.least_exponent + 1022),
      .sum_digits = wanted[dyn::summary_mean] || wanted[dyn::summary_std] ? dyn::digits_for(bits) : 0,
      .square_digits = wanted[dyn::summary_std] ? dyn::digits_for(2 * bits) : 0,
      .count = result.row_bytes() / result.value_bytes()};
  columns.counts = scan.add_accumulator({Accumulator::Merge::sum, columns.count});
  columns.extremes = scan.add_accumulator({Accumulator::Merge::max, 2 * columns.count});
  if (const u64 digits = columns.sum_digits + columns.square_digits; digits != 0)
    columns.digits = scan.add_accumulator({Accumulator::Merge::digits, digits * columns.count});
  return columns;
}

bool is_drawn_as(const Meaning& meaning, const std::string& word) {
  return (" " + meaning.plot + " ").find(" " + word + " ") != std::string::npos;
}

// A summary is drawn as a quantity, on the scale of what it summarises. The deviation is the mean's band.
Meaning meaning_of_summary(const Result& result, int kind, const WantedSummaries& wanted,
                           const std::string& axes) {
  const Meaning& own = result.meaning;
  const std::string& name = summary_names()[kind];
  const bool is_band = kind == dyn::summary_std && wanted[dyn::summary_mean];
  Names plot;
  for (const std::string word : {"signed", "exponents", "logarithmic", "flow", "times"}) {
    if (kind != dyn::summary_std && is_drawn_as(own, word)) plot.push_back(word);
  }
  if (is_band) plot.emplace_back("error");
  if (is_drawn_as(own, "aside") || is_drawn_as(own, "error") || is_drawn_as(own, "times"))
    plot.emplace_back("aside");

  Names ancillaries;
  if (kind == dyn::summary_mean) ancillaries.push_back(result.name + "_std");
  if (own.ancillary == "last_times" || own.ancillary == "snapshot_times") {
    for (const char* summary : {"_mean", "_min", "_max"}) ancillaries.push_back(own.ancillary + summary);
  }
  return {.long_name = fmt::format("{} ({} over {})", own.long_name, name, axes),
          .plot = join(plot, " "),
          .nan_meaning = kind == dyn::summary_std ? "" : own.nan_meaning,
          .ancillary = join(ancillaries, " "),
          .resolution = kind == dyn::summary_std ? std::nullopt : own.resolution};
}

void add_reduction(std::size_t index, const WantedSummaries& wanted, const std::string& axes, Scan& scan) {
  const Names phrases{"mean", "sample standard deviation", "least value", "greatest value"};
  const Result source = scan.results[index];
  Reduction reduction{.rows = index, .columns = columns_for(source, wanted, scan)};
  for (int kind = 0; kind < dyn::summary_kinds; ++kind) {
    if (!wanted[kind]) continue;
    reduction.summaries[kind] = scan.results.size();
    scan.results.push_back({source.name + "_" + summary_names()[kind],
                            fmt::format("{} of {} over {}", phrases[kind], source.name, axes),
                            meaning_of_summary(source, kind, wanted, axes), ValueType::f64, source.dimensions,
                            true});
  }
  reduction.counts = scan.results.size();
  scan.results.push_back({source.name + "_count",
                          fmt::format("the points along {} at which {} is a number", axes, source.name),
                          {fmt::format("{} (count over {})", source.meaning.long_name, axes), "aside"},
                          ValueType::u64,
                          source.dimensions,
                          true});
  scan.reductions.push_back(reduction);
}

}  // namespace

void read_reduced_axes(Setting& reduce, Scan& scan) {
  reduce.as_map({"over", "with", "keep"});
  Names names;
  for (const Axis& axis : scan.axes) names.push_back(axis.name);
  if (names.empty())
    reduce.fail("the scan has no axis to reduce over; add one, as in scan: {rep: {realisations: 100}}");
  Setting& over = reduce.require("over", names.back());
  const std::vector<bool> reduced = read_choices(over, names);
  if (!std::is_sorted(reduced.begin(), reduced.end())) {
    std::stable_partition(names.begin(), names.end(), [&](const std::string& name) {
      return std::ranges::none_of(over.items, [&](const Setting& item) { return item.text.value == name; });
    });
    over.fail("the axes to reduce over must be the scan's last; order them as " + join(names));
  }
  if (scan.layout.line_points > 1)
    over.fail("a carried sweep cannot be reduced, as it runs along the last axis; remove carry");
  const bool keep = reduce.get("keep", "false").flag();
  scan.layout.bundle_points = 1;
  for (std::size_t i = 0; i < scan.axes.size(); ++i) {
    Axis& axis = scan.axes[i];
    axis.in_bundle = reduced[i];
    axis.is_stored = keep || !reduced[i];
    if (reduced[i]) scan.layout.bundle_points *= axis.points;
  }
}

void plan_reductions(Setting& reduce, Scan& scan) {
  constexpr double most_accumulator_bytes = 4e9;
  if (scan.last_pass == Pass::label) {
    reduce.fail(
        "attractors cannot be reduced, as their labels are only names; without `reduce`, their table "
        "gives each one's share of the starts or realisations");
  }
  const WantedSummaries wanted = read_summaries(reduce);
  Names axes;
  for (const Setting& name : reduce.find("over")->items) axes.push_back(name.text.value);

  scan.has_grids = !scan.accumulators.empty();
  const std::size_t planned = scan.results.size();
  for (std::size_t i = 0; i < planned; ++i) {
    const Result& result = scan.results[i];
    if (!result.per_bundle && result.role == Result::Role::data && result.type != ValueType::text)
      add_reduction(i, wanted, join(axes), scan);
  }
  if (scan.reductions.empty())
    reduce.fail("no analysis gives numbers for each point, so there is nothing to reduce; remove `reduce`");
  if (const double bytes = 8 * static_cast<double>(scan.accumulator_words); bytes > most_accumulator_bytes) {
    reduce.fail(fmt::format(
        "the exact sums for one bundle would take {}, and may take {}; ask for fewer values at each point, "
        "leave out std, or use precision: single",
        readable_bytes(bytes), readable_bytes(most_accumulator_bytes)));
  }
  if (!scan.has_grids) scan.results.push_back(bundle_marker());
  for (Result& result : scan.results) {
    if (!result.per_bundle && !scan.axes.back().is_stored) result.role = Result::Role::scratch;
  }
  // The grids' analyses must step over the new words too.
  for (KernelSettings::Argument& argument : scan.plan.stepper.arguments) {
    if (argument.name == dyn::SystemKeys::accumulator_words.name) argument.counts = {scan.accumulator_words};
  }
}

}  // namespace dynscan
