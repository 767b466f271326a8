#include <algorithm>
#include <bit>

#include "kernels/field/bits.hpp"
#include "kinds/field_stepper.hpp"

namespace dynscan {
namespace {

constexpr int most_digits = 9;

// A cell, or a count of neighbours, that the rule is given.
struct Group {
  Node node;
  dyn::GroupKind kind;
  Leaf cell;
  unsigned most;
};

std::optional<std::vector<Group>> groups_of(const System& system) {
  const Field& field = system.field();
  const Graph& g = system.graph;
  if (field.cells != Field::Cells::bit || field.block_passes != 0 ||
      (g.depends(system.equations) & (on_time | on_noise)) != 0)
    return std::nullopt;
  if (std::any_of(field.leaves.begin(), field.leaves.end(),
                  [](const Leaf& leaf) { return std::abs(leaf.offset[2]) >= 32; }))
    return std::nullopt;
  std::vector<Group> groups;
  for (const Node node :
       g.needed_by(system.equations, [&](Node each) { return field.counts.contains(each); })) {
    if (field.counts.contains(node)) {
      const auto [kind, variable] = field.counts.at(node);
      const unsigned moore = field.rank == 1 ? 2 : field.rank == 2 ? 8 : 26;
      groups.push_back({node,
                        kind,
                        {.index = variable},
                        kind == dyn::group_moore ? moore : 2U * static_cast<unsigned>(field.rank)});
    } else if (g[node].op == Op::state) {
      const Leaf& leaf = field.leaves[static_cast<std::size_t>(g[node].index)];
      if (leaf.kind != dyn::leaf_value) return std::nullopt;
      groups.push_back({node, dyn::group_cell, leaf, 1});
    }
  }
  if (groups.empty()) groups.push_back({system.observed[0], dyn::group_cell, {}, 1});
  return groups;
}

// The equations, with group i as variable i.
Nodes rule_of(System& system, const std::vector<Group>& groups) {
  Graph& g = system.graph;
  std::map<Node, Node> image{{no_node, no_node}};
  for (std::size_t i = 0; i < groups.size(); ++i)
    image[groups[i].node] = g.leaf(Op::state, static_cast<int>(i));
  for (const Node node : g.needed_by(system.equations, [&](Node each) { return image.contains(each); })) {
    const Term term = g[node];
    if (!image.contains(node))
      image[node] =
          g.with_operands(node, {image[term.operands[0]], image[term.operands[1]], image[term.operands[2]]});
  }
  Nodes rule;
  for (const Node node : system.equations) rule.push_back(image[node]);
  return rule;
}

// A count that cannot occur gets the entry without its highest digit, which then often drops out of the rule.
Integers table_of(const Graph& g, const Nodes& rule, const std::vector<Group>& groups,
                  const Integers& digits) {
  const std::size_t entries = std::size_t{1} << digits.back();
  Integers table(rule.size() * entries);
  for (std::size_t entry = 0; entry < entries; ++entry) {
    const std::vector<double> values = g.values(rule, [&](Node node) -> std::optional<double> {
      if (g[node].op != Op::state) return std::nullopt;
      const auto group = static_cast<std::size_t>(g[node].index);
      const std::size_t count = (entry & ((std::size_t{1} << digits[group + 1]) - 1)) >> digits[group];
      return static_cast<double>(count > groups[group].most ? count - std::bit_floor(count) : count);
    });
    for (std::size_t i = 0; i < rule.size(); ++i) table[i * entries + entry] = values[i] != 0 ? 1 : 0;
  }
  return table;
}

// A table in the kernel's text lets the compiler drop most of it, which is faster. If the rule has
// parameters, that is worth compiling again for only in a long run.
ByTarget<bool> has_fixed_table(const Nodes& rule, const Scan& scan) {
  // Rough updates of a cell in a second, by many cores and by a large GPU.
  constexpr ByTarget<double> speed{.cpu = 3e11, .gpu = 6e12};
  const Graph& g = scan.system.graph;
  if ((g.depends(rule) & on_point) != 0) return {false, false};
  const Nodes terms = g.needed_by(rule);
  const bool literal =
      std::none_of(terms.begin(), terms.end(), [&](Node term) { return g[term].op == Op::parameter; });
  const double updates = static_cast<double>(scan.system.field().sites()) *
                         static_cast<double>(scan.system.steps().count) *
                         static_cast<double>(scan.layout.points);
  return {literal || updates > long_run_seconds * speed.cpu,
          literal || updates > long_run_seconds * speed.gpu};
}

}  // namespace

bool plan_bit_slices(Scan& scan) {
  const auto groups = groups_of(scan.system);
  if (!groups) return false;
  Integers kinds, variables, offsets, digits{0};
  for (const Group& group : *groups) {
    kinds.push_back(group.kind);
    variables.push_back(group.cell.index);
    offsets.insert(offsets.end(), group.cell.offset.begin(), group.cell.offset.end());
    digits.push_back(digits.back() + static_cast<int>(std::bit_width(group.most)));
  }
  if (digits.back() > most_digits) return false;
  const Nodes rule = rule_of(scan.system, *groups);
  const ByTarget<bool> fixed = has_fixed_table(rule, scan);
  KernelSettings& settings = scan.plan.stepper;
  settings.set(dyn::BitKeys::groups, groups->size());
  settings.set(dyn::BitKeys::digits, digits.back());
  settings.set(dyn::BitKeys::group_kind, kinds);
  settings.set(dyn::BitKeys::group_variable, variables);
  settings.set(dyn::BitKeys::group_offset, offsets);
  settings.set(dyn::BitKeys::group_digit, digits);
  settings.set(dyn::BitKeys::rule_is_fixed, fixed);
  const auto table = [&](bool wanted) {
    return wanted ? table_of(scan.system.graph, rule, *groups, digits) : Integers{0};
  };
  settings.set(dyn::BitKeys::rule_table, ByTarget<Integers>{table(fixed.cpu), table(fixed.gpu)});
  settings.set(dyn::BitKeys::rule, rule);
  return true;
}

}  // namespace dynscan
