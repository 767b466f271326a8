#include "config/read_network.hpp"

#include <fmt/core.h>

#include <cmath>

namespace dynscan {
namespace {

constexpr u64 most_network_nodes = 1'000'000;

u64 count_nodes(Setting& nodes, System& system, Scope& scope) {
  if (!index_of(system.parameters, nodes.word().value)) return nodes.count(1, most_network_nodes);
  const auto value = system.graph.fixed_value(scope.parameter(nodes.word().value));
  if (!value) nodes.fail("the number of nodes cannot be scanned or drawn; run one scan for each");
  if (!(*value >= 1 && *value <= most_network_nodes) || *value != std::floor(*value))
    nodes.fail(fmt::format("system.nodes must be a whole number from 1 to {}", grouped(most_network_nodes)));
  return static_cast<u64>(*value);
}

}  // namespace

Kind network_kind(const Setting& section, const Setting* orbit) {
  for (const char* key : {"wiener", "history", "events"}) {
    if (const Setting* other = section.find(key)) {
      const char* able = std::string_view(key) == "history" ? "map or ode" : "ode";
      other->fail_at_key(fmt::format("a network cannot have {}; only type: {} can", other->title(), able));
    }
  }
  const bool takes_steps = orbit != nullptr && orbit->find("steps") != nullptr;
  const Field field{.continuous = !takes_steps, .network = true};
  return takes_steps ? Kind{Lattice{.field = field}} : Kind{Pde{.field = field}};
}

NetworkTerms& read_nodes(Setting& section, Scan& scan, Scope& scope) {
  System& system = scan.system;
  const u64 nodes = count_nodes(section.require("nodes", "100"), system, scope);
  // Nothing reads past an end. On a periodic axis, the lanes past the last node would have other indices.
  system.field().axes[2] = {"node", static_cast<int>(nodes), dyn::edge_mirror};
  const bool factors = section.get("sums", "factored").choice({"factored", "written"}) == 0;
  auto terms =
      std::make_unique<NetworkTerms>(system.field(), system.graph, system.dimension(), scope, factors);
  NetworkTerms& kept = *terms;
  scope.extend(std::move(terms));
  return kept;
}

void complete_network(NetworkTerms& terms, System& system) {
  Field& field = system.field();
  for (Nodes* all : {&system.equations, &system.observed}) {
    for (Node& term : *all) term = terms.with_kept_parts(term);
  }
  field.beyond_edge.assign(system.dimension(), system.graph.number(0));
  field.is_free.assign(system.dimension(), system.graph.number(1));
}

}  // namespace dynscan
