#include <fmt/core.h>

#include <numeric>

#include "kernels/analyses/symbols.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

struct Partition {
  Integers letters;  // of the regions
  Node region = no_node;
  std::int64_t first = 0;  // the region whose share is the rotation number
};

// A region is a character's code.
Partition partition_of_source(System& system) {
  Partition partition{Integers(256), system.graph.leaf(Op::source_symbol),
                      static_cast<unsigned char>(system.source->first_symbol)};
  std::iota(partition.letters.begin(), partition.letters.end(), 0);
  return partition;
}

Partition read_partition(Setting& options, Planner& planner) {
  const std::string example = "{L: x < 0, R: otherwise}";
  Graph& graph = planner.scan.system.graph;
  Setting& partition = options.require("partition", example).as_open_map(example, true);
  if (partition.items.empty())
    partition.fail("the partition is empty; give each symbol a condition, as in " + example);

  Integers letters;
  Nodes conditions;
  for (Setting& entry : partition.items) {
    const std::string& letter = entry.key.value;
    if (letter.size() != 1 || letter[0] <= ' ' || letter[0] > '~' || letter[0] == '?') {
      entry.fail_at_key(
          fmt::format("'{}' cannot be a symbol; use one ASCII letter, digit or sign other than '?'", letter));
    }
    const bool otherwise = trim(entry.expression().value) == "otherwise";
    if (otherwise && &entry != &partition.items.back()) {
      entry.fail("symbols after `otherwise` could never come up; move it to the end");
    }
    letters.push_back(letter[0]);
    conditions.push_back(otherwise
                             ? graph.truth(true)
                             : planner.scope.condition(entry.text, "the condition for symbol " + letter));
  }
  letters.push_back('?');
  Node region = graph.number(static_cast<double>(conditions.size()));
  for (std::size_t i = conditions.size(); i-- > 0;) {
    region = graph.select(conditions[i], graph.number(static_cast<double>(i)), region);
  }
  return {letters, region};
}

}  // namespace

void plan_symbols(Setting& options, Planner& planner) {
  System& system = planner.scan.system;
  options.as_map({"partition", "count", "sort", "transient"});
  const bool own = options.find("partition") != nullptr;
  if (!own && system.source && !system.source->has_symbol)
    options.fail("symbols need a partition, or a #symbol section in " + system.source->file->name +
                 "; in AnT's C++, a symbolicFunction");
  if (!own && system.source && system.source->long_symbol)
    throw InputError(*system.source->long_symbol, "a symbol is stored as one character; shorten this one");
  const Partition partition =
      own || !system.source ? read_partition(options, planner) : partition_of_source(system);

  // By default there is room for the longest period that can be found.
  const Setting* period = planner.analyses.find("period");
  const u64 count = options.get("count", period != nullptr ? period->find("max")->text.value : "64")
                        .count(1, longest_sequence);

  KernelPart part{.type = "Symbols", .header = "symbols.hpp"};
  part.settings.set(dyn::SymbolKeys::count, count);
  part.settings.set(dyn::SymbolKeys::ring_size, static_cast<double>(count));
  planner.set_begin(part, options, count);
  planner.needs_points();
  part.settings.set(dyn::SymbolKeys::sort, options.get("sort", "false").flag());
  part.settings.set(dyn::SymbolKeys::letter, partition.letters);
  part.settings.set(dyn::SymbolKeys::first_region, partition.first);
  part.settings.set(dyn::SymbolKeys::region, {partition.region});
  part.settings.set(dyn::SymbolKeys::symbols_result,
                    planner.add_result({.name = "symbols",
                                        .description = "the last symbols of the orbit",
                                        .meaning = {"symbols"},
                                        .type = ValueType::text,
                                        .text_length = count}));
  part.settings.set(dyn::SymbolKeys::rotation_number_result,
                    planner.add_result({"rotation_number",
                                        "the share of the first symbol",
                                        {"rotation number"},
                                        planner.scan.real_type()}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
