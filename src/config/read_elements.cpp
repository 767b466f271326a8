#include "config/read_elements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "config/mesh/gmsh.hpp"
#include "config/read_boundary.hpp"
#include "config/read_coordinate.hpp"
#include "model/elements/weak_form.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_element_variables = dyn::panel_width;
constexpr std::size_t most_conditions = 64;

// Beyond these, the factors of a direct solver outgrow any one device.
void refuse_large(const Setting& domain, double nodes, const System& system) {
  const int dimension = system.elements()->dimension;
  const u64 most = dimension == 2 ? 5'000'000 : 500'000;
  const double unknowns = nodes * static_cast<double>(system.dimension());
  if (unknowns <= static_cast<double>(most)) return;
  domain.fail(fmt::format(
      "the elements have {:.3g} unknowns, one for each node and variable; in {} dimensions they may have {}",
      unknowns, dimension, grouped(most)));
}

void read_box(Setting& section, Setting& domain, Scan& scan, Scope& scope) {
  Elements& elements = *scan.system.elements();
  Field& field = scan.system.field();
  Graph& g = scan.system.graph;
  elements.is_box = true;
  elements.dimension = field.rank = static_cast<int>(domain.items.size()) - 1;
  if (field.rank < 2 || field.rank > 3)
    domain.fail(
        "finite elements need a mesh, or a box of 2 or 3 coordinates, as in {x: {to: 1, sites: 33}, y: {to: "
        "1, "
        "sites: 33}, elements: p1}");
  std::vector<BoxAxis> axes;
  double nodes = 1, cells = field.rank == 2 ? 2 : 6;
  for (Setting& entry : domain.items) {
    if (entry.key.value == "elements") continue;
    const int index = field.first_axis() + static_cast<int>(axes.size());
    read_coordinate(section, entry, index, 2, scan, scope);
    const Field::Axis& axis = field.axes[index];
    axes.push_back({static_cast<std::uint32_t>(axis.intervals()), axis.edge == dyn::edge_periodic});
    elements.coordinates.push_back(axis.name);
    elements.origins.push_back(axis.from);
    elements.lengths.push_back(g.subtract(axis.to, axis.from));
    nodes *= 1.0 * elements.order * axis.intervals() + 1;
    cells *= axis.intervals();
  }
  refuse_large(domain, nodes, scan.system);
  elements.nodes = static_cast<u64>(nodes);
  elements.cells = static_cast<u64>(cells);
  elements.domain = [axes, order = elements.order] {
    return std::make_shared<const Domain>(box_domain(axes, order));
  };
}

void read_mesh(Setting& domain, const FileReader& read, Scan& scan) {
  Elements& elements = *scan.system.elements();
  const Text& name = domain.as_map({"mesh", "elements"}).find("mesh")->word();
  if (!scan.files.contains(name.value)) scan.files[name.value] = read(name, largest_table);
  Mesh mesh = read_gmsh(name.value, scan.files[name.value].bytes());
  elements.dimension = mesh.dimension;
  if (!mesh.quadratic) refuse_large(domain, static_cast<double>(mesh.node_count()), scan.system);
  mesh = with_order(std::move(mesh), elements.order);
  refuse_large(domain, static_cast<double>(mesh.node_count()), scan.system);
  elements.curved = is_curved(mesh);
  elements.nodes = mesh.node_count();
  elements.cells = mesh.cell_count();
  for (int axis = 0; axis < mesh.dimension; ++axis) elements.coordinates.emplace_back(1, "xyz"[axis]);
  elements.origins.assign(elements.coordinates.size(), scan.system.graph.number(0));
  elements.lengths.assign(elements.coordinates.size(), scan.system.graph.number(1));
  Mesh::Indices originals(mesh.node_count());
  std::iota(originals.begin(), originals.end(), 0);
  elements.domain = [own = std::make_shared<const Domain>(Domain{std::move(mesh), originals})] {
    return own;
  };
}

// A group goes by its name or its number. Groups of different dimensions can share either.
std::vector<const Mesh::Group*> groups_called(const Mesh& mesh, const std::string& word) {
  std::vector<const Mesh::Group*> named, numbered;
  for (const Mesh::Group& group : mesh.groups) {
    if (group.name == word) named.push_back(&group);
    if (std::to_string(group.number) == word) numbered.push_back(&group);
  }
  std::vector<const Mesh::Group*> found = named.empty() ? numbered : named;
  const auto is_side = [&](const Mesh::Group* group) { return group->dimension == mesh.dimension - 1; };
  if (std::ranges::any_of(found, is_side)) std::erase_if(found, std::not_fn(is_side));
  return found;
}

Mesh::Group group_for(const Setting& entry, const Mesh& mesh) {
  const std::string& word = entry.key.value;
  const std::vector<const Mesh::Group*> groups = groups_called(mesh, word);
  if (groups.empty()) {
    Names names;
    for (const Mesh::Group& group : mesh.groups) names.push_back(group.name);
    entry.fail_at_key(fmt::format("the mesh has no physical group '{}'; {}", word,
                                  names.empty()
                                      ? "it has none at all. Name its sides in Gmsh, or give the whole "
                                        "boundary one condition, as in boundary: {fixed: 0}"
                                      : suggest(word, names)));
  }
  Mesh::Group all{.dimension = groups[0]->dimension};
  for (const Mesh::Group* group : groups) {
    if (group->dimension != all.dimension)
      entry.fail_at_key(fmt::format("groups of different dimensions are called '{}'; rename one", word));
    all.corners.insert(all.corners.end(), group->corners.begin(), group->corners.end());
  }
  return all;
}

void read_mesh_boundary(Setting& boundary, System& system, Scope& scope) {
  Elements& elements = *system.elements();
  Domain domain = *elements.domain();
  const RegionFinder finder(domain.mesh);
  if (boundary.kind == Setting::Kind::list || boundary.text.value == "periodic")
    boundary.fail(
        "a mesh has no axes to be periodic or to have conditions of their own; name its physical groups, as "
        "in "
        "{inlet: {fixed: 1}, wall: {derivative: -u}}");
  const auto names_kind = [&](const Setting& entry) {
    return (entry.key.value == "fixed" || entry.key.value == "derivative") &&
           groups_called(domain.mesh, entry.key.value).empty();
  };
  if (boundary.kind == Setting::Kind::scalar || std::ranges::any_of(boundary.items, names_kind)) {
    elements.conditions.push_back(read_condition(boundary, system, scope));
    domain.regions.push_back(finder.whole_boundary());
  } else {
    if (boundary.as_open_map("{wall: {fixed: 0}}", true).items.size() > most_conditions)
      boundary.fail(fmt::format("system.boundary may name {} groups", most_conditions));
    for (Setting& entry : boundary.items) {
      const Mesh::Group group = group_for(entry, domain.mesh);
      const Field::End& condition = elements.conditions.emplace_back(read_condition(entry, system, scope));
      const Domain::Region& region = domain.regions.emplace_back(finder.region_of(group));
      const bool is_side = region.facets.size() * domain.mesh.dimension == group.corners.size();
      // Away from the boundary, a derivative of 0 says that a variable is not held.
      for (std::size_t v = 0; v < system.dimension() && !is_side; ++v) {
        if (condition.held[v] || (system.graph.number_of(condition.values[v]) == 0.0 &&
                                  std::ranges::count(condition.held, true) != 0))
          continue;
        entry.fail_at_key(
            fmt::format("the group '{}' is not all on the mesh's boundary, so it has no outward derivative; "
                        "it can only be "
                        "fixed",
                        entry.key.value));
      }
    }
  }
  elements.domain = [own = std::make_shared<const Domain>(std::move(domain))] { return own; };
}

void read_box_boundary(Setting& section, System& system, Scope& scope) {
  read_boundary_values(section, system, scope);
  const Field& field = system.field();
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    if (field.axes[axis].edge == dyn::edge_periodic) continue;
    for (const Field::End& end : field.axes[axis].ends) system.elements()->conditions.push_back(end);
  }
}

// Calls `act`, and locates its refusal.
template <class F>
void at_setting(const Setting& setting, const std::string& subject, F&& act) {
  try {
    act();
  } catch (const Scope::Extension::Refusal& refusal) {
    setting.fail(fmt::format("{}{}; {}", subject, refusal.problem, refusal.advice));
  }
}

void refuse_means(const System& system, const Nodes& terms) {
  if (means_of(system.field(), system.graph, terms) == 0) return;
  throw Scope::Extension::Refusal{"mean(...) couples all nodes",
                                  "finite elements offer it to analyses and recorded terms only"};
}

void add_balance(std::size_t variable, ElementTerms& terms, System& system, Scope& scope) {
  Elements& elements = *system.elements();
  Graph& g = system.graph;
  auto [source, fluxes] = terms.balance_of(system.equations[variable]);
  refuse_means(system, {source});
  refuse_means(system, fluxes.all);
  for (Nodes* components : {&fluxes.all, &fluxes.past_mirror}) {
    for (Node& component : *components) component = scope.stabilised(component);
  }
  Balance balance{scope.stabilised(source), fluxes.all, g.number(0)};
  Node held_value = g.number(0);
  for (std::size_t i = 0; i < elements.conditions.size(); ++i) {
    const Field::End& condition = elements.conditions[i];
    const Node applies =
        g.compare(Op::equal, terms.leaf(terms.layout.condition()), g.number(static_cast<double>(i + 1)));
    if (condition.held[variable]) {
      // A value of its own keeps the kernel's text the same where two happen to be equal.
      held_value = g.select(applies, g.parameter(condition.values[variable]), held_value);
    } else if (elements.is_box || !condition.reflects) {
      const Node inflow =
          outward_flux(terms, condition.reflects ? fluxes.past_mirror : fluxes.all, condition);
      if (g.number_of(inflow) == 0.0) continue;
      elements.lets_flux_pass[i] = true;
      balance.inflow = g.select(applies, inflow, balance.inflow);
    }
  }
  system.equations[variable] = balance.source;
  elements.balances.push_back(balance);
  elements.held_values.push_back(held_value);
}

// A box whose ends are scanned is stored as the unit box.
std::function<std::shared_ptr<const Mesh>()> stored_mesh(const Elements& elements, const Graph& g) {
  std::vector<std::pair<double, double>> scales;
  for (std::size_t axis = 0; axis < elements.origins.size(); ++axis) {
    const auto origin = g.fixed_value(elements.origins[axis]);
    const auto length = g.fixed_value(elements.lengths[axis]);
    scales.push_back(origin && length ? std::pair(*origin, *length) : std::pair(0.0, 1.0));
  }
  return [scales, domain = elements.domain] {
    Mesh mesh = domain()->mesh;
    for (std::size_t i = 0; i < mesh.coordinates.size(); ++i) {
      const auto [origin, length] = scales[i % scales.size()];
      mesh.coordinates[i] = std::fma(mesh.coordinates[i], length, origin);
    }
    return std::make_shared<const Mesh>(std::move(mesh));
  };
}

}  // namespace

Pde pde_kind(const Setting& section) {
  const Setting* domain = section.find("domain");
  if (domain != nullptr && (domain->find("mesh") != nullptr || domain->find("elements") != nullptr))
    return {.elements = std::make_shared<Elements>()};
  if (const Setting* stabilise = section.find("stabilise"))
    stabilise->fail_at_key("only finite elements are stabilised; add elements: p1 to system.domain");
  return {};
}

ElementTerms& read_elements(Setting& section, const FileReader& read, Scan& scan, Scope& scope) {
  System& system = scan.system;
  Elements& elements = *system.elements();
  Setting& domain = *section.find("domain");
  if (scan.single_precision)
    domain.fail("finite elements need double precision to solve their equations; remove precision: single");
  if (system.dimension() > most_element_variables)
    section.find("state")->fail(fmt::format("finite elements may have {} variables", most_element_variables));
  for (const Setting& start : section.find("state")->items) {
    // c ? a : b looks like a map too.
    if (!start.items.empty() && start.items.front().key.value.find('?') == std::string::npos)
      start.fail("finite elements start from expressions of the coordinates, and not from arrays");
  }
  elements.order = 1 + static_cast<int>(domain.get("elements", "p1").choice({"p1", "p2"}));
  elements.streamline_upwind = section.get("stabilise", "none").choice({"none", "supg"}) == 1;
  if (domain.find("mesh") != nullptr) {
    read_mesh(domain, read, scan);
  } else {
    read_box(section, domain.as_open_map("", true), scan, scope);
  }
  auto terms =
      std::make_unique<ElementTerms>(system.field(), system.graph, system.dimension(), elements.coordinates);
  ElementTerms& kept = *terms;
  scope.extend(std::move(terms));
  return kept;
}

void complete_elements(Setting& section, ElementTerms& terms, Scan& scan, Scope& scope) {
  System& system = scan.system;
  Elements& elements = *system.elements();
  terms.close();
  for (const Node term : system.observed)
    at_setting(section, "system.record has ", [&] { terms.refuse_second_derivatives(term); });
  Setting& boundary = section.get("boundary", elements.is_box ? "periodic" : "reflect");
  elements.is_box ? read_box_boundary(section, system, scope) : read_mesh_boundary(boundary, system, scope);
  for (const Field::End& condition : elements.conditions) {
    at_setting(boundary, "in system.boundary, ", [&] { refuse_means(system, condition.values); });
    if ((system.graph.depends(condition.values) & on_noise) != 0)
      boundary.fail("with finite elements, a boundary cannot draw random numbers; draw them in a parameter");
  }
  elements.lets_flux_pass.resize(elements.conditions.size());
  for (std::size_t v = 0; v < system.dimension(); ++v) {
    at_setting(*section.find("equations")->find(system.variables[v]),
               fmt::format("finite elements cannot solve the equation for {}, as ", system.variables[v]),
               [&] { add_balance(v, terms, system, scope); });
  }
  Field& field = system.field();
  field.rank = 1;
  field.axes = {{{}, {}, {"node", static_cast<int>(elements.nodes), dyn::edge_mirror}}};
  scan.mesh = stored_mesh(elements, system.graph);
}

}  // namespace dynscan
