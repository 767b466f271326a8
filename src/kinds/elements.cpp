#include "kinds/elements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/field/base.hpp"
#include "kinds/clock.hpp"
#include "model/elements/weak_form.hpp"

namespace dynscan {
namespace {

using ElementKeys = dyn::ElementKeys;

Integers pattern_of(const Nodes& slopes, const Graph& graph) {
  Integers pattern;
  for (const Node slope : slopes) pattern.push_back(graph.number_of(slope) == 0.0 ? 0 : 1);
  return pattern;
}

// What the analyses evaluate; without `all`, only at the nodes.
Nodes analysed_terms(const Scan& scan, bool all) {
  Nodes terms = scan.system.observed;
  for (const KernelPart& part : scan.plan.parts) {
    for (const KernelSettings::Function& function : part.settings.functions) {
      if (all || part.type != "FieldIntegrals")
        terms.insert(terms.end(), function.outputs.begin(), function.outputs.end());
    }
  }
  return terms;
}

void plan_weak_form(const Setting& section, const PointTerms& terms, Scan& scan) {
  const Elements& elements = *scan.system.elements();
  const Graph& g = terms.graph;
  KernelSettings& settings = scan.plan.stepper;
  const WeakForm cells = form_in_cells(terms, elements);
  const WeakForm faces = form_on_faces(terms, elements);
  const unsigned depends = g.depends(cells.factors) | g.depends(faces.factors) |
                           g.depends(elements.held_values) | g.depends(analysed_terms(scan, true)) |
                           g.depends(terms.field.mean_terms);
  if (elements.steady && (depends & on_time) != 0)
    section.fail("a steady state has no time, but the system or an analysis uses t; make it a parameter");
  settings.set(ElementKeys::jet, cells.jet);
  settings.set(ElementKeys::cell_form, cells.factors);
  settings.set(ElementKeys::cell_slopes, cells.slopes);
  settings.set(ElementKeys::cell_pattern, pattern_of(cells.slopes, g));
  settings.set(ElementKeys::has_faces, std::ranges::count(elements.lets_flux_pass, true) != 0);
  settings.set(ElementKeys::face_form, faces.factors);
  settings.set(ElementKeys::face_slopes, faces.slopes);
  settings.set(ElementKeys::face_pattern, pattern_of(faces.slopes, g));
  settings.set(ElementKeys::held_values, elements.held_values);

  Nodes slopes = cells.slopes;
  slopes.insert(slopes.end(), faces.slopes.begin(), faces.slopes.end());
  const bool is_linear = std::ranges::none_of(leaves_of(terms.field, g, slopes), [&](std::size_t index) {
    return moves(terms.field, terms.field.leaves[index]);
  });
  settings.set(ElementKeys::constant_slopes, is_linear && (g.depends(slopes) & on_time) == 0);
}

// What FieldOrbit and the analyses ask of any field.
void plan_as_field(Scan& scan) {
  const System& system = scan.system;
  const Field& field = system.field();
  KernelSettings& settings = scan.plan.stepper;
  Integers mean_leaves;
  for (std::size_t i = 0; i < field.leaves.size(); ++i) {
    if (field.leaves[i].kind == dyn::leaf_mean) mean_leaves.push_back(static_cast<std::int64_t>(i));
  }
  mean_leaves.push_back(-1);  // An array cannot be empty.
  settings.set(ElementKeys::mean_leaf, mean_leaves);
  settings.set(dyn::FieldKeys::leaves, field.leaves.size());
  settings.set(dyn::FieldKeys::means, field.mean_terms.size());
  settings.set(dyn::FieldKeys::mean_terms, field.mean_terms);
  settings.set(dyn::FieldKeys::observe_means, means_of(field, system.graph, system.observed));
  settings.set(dyn::FieldKeys::sliced, false);
  settings.set(dyn::FieldKeys::integer_cells, false);
  const Times& times = system.times();
  settings.set(dyn::FieldKeys::course, {times.start, times.time, times.dt, times.interval});
}

// A block for each point, or the whole device for each of a few or of large ones.
void plan_teams(Scan& scan) {
  const Elements& elements = *scan.system.elements();
  const u64 unknowns = elements.nodes * scan.system.dimension();
  // The growth of the factors, as measured on boxes.
  const auto nodes = static_cast<double>(elements.nodes);
  const double for_each_node = elements.dimension == 2 ? 8 * std::log2(nodes) : 40 * std::cbrt(nodes);
  const double cell_nodes = Mesh{elements.dimension, elements.order == 2}.cell_nodes();
  const double values = nodes * for_each_node + static_cast<double>(elements.cells) * cell_nodes * cell_nodes;
  scan.plan.field_bytes +=
      static_cast<u64>(values) * scan.system.dimension() * scan.system.dimension() * sizeof(double);

  const bool is_large = scan.plan.field_bytes > u64{16} << 20;
  scan.plan.spans_device = is_large;
  const bool fills_gpu = scan.plan.field_bytes > u64{128} << 20 || (is_large && scan.layout.units() <= 4);
  KernelSettings& settings = scan.plan.stepper;
  // On the CPU, one kernel serves teams of any size.
  settings.set(dyn::FieldKeys::spans_device, {.cpu = true, .gpu = fills_gpu});
  settings.set(dyn::FieldKeys::team_threads, {.cpu = 1, .gpu = 256});
  settings.set(dyn::FieldKeys::pause_steps,
               std::bit_floor(std::clamp<u64>((u64{1} << 17) / unknowns, 1, 64)));
}

}  // namespace

bool is_steady(const System& system) { return system.elements() != nullptr && system.elements()->steady; }

bool has_same_mesh(const System& one, const System& other) {
  if (one.elements() == nullptr || other.elements() == nullptr || one.elements()->is_box) return true;
  const auto a = one.elements()->domain(), b = other.elements()->domain();
  const auto is_same = [](const Domain::Region& x, const Domain::Region& y) {
    return x.nodes == y.nodes && x.facets == y.facets;
  };
  return a->mesh.coordinates == b->mesh.coordinates && a->mesh.cells == b->mesh.cells &&
         std::ranges::equal(a->regions, b->regions, is_same);
}

bool read_implicit_orbit(Pde& pde, Setting& orbit, Graph& graph) {
  Elements& elements = *pde.elements;
  orbit.as_map(
      {"steady", "tolerance", "iterations", "time", "transient", "start", "dt", "method", "sample", "bound"});
  elements.steady = orbit.get("steady", "false").flag();
  Setting& tolerance = orbit.get("tolerance", "1e-10");
  elements.tolerance = tolerance.positive_number();
  if (elements.tolerance > 0.01)
    tolerance.fail("orbit.tolerance is a share of the solution, and at most 0.01");
  elements.iterations = orbit.get("iterations", "50").count(1, 10'000);
  if (!elements.steady) return false;
  for (const char* key : {"time", "transient", "start", "dt", "method", "sample"}) {
    if (const Setting* other = orbit.find(key))
      other->fail_at_key(fmt::format("a steady state has no {}; remove it, or orbit.steady", other->title()));
  }
  // Each step takes one Jacobian, and only the last is measured.
  const auto steps = static_cast<double>(elements.iterations);
  pde.times = {graph.number(0), graph.number(steps), graph.number(steps - 1), graph.number(1),
               graph.number(1)};
  return true;
}

void check_analyses_of_elements(const Setting& analyses, const System& system) {
  if (system.elements() == nullptr) return;
  Names offered{"statistics", "last_states", "probes", "integrals"};
  if (!is_steady(system)) offered.insert(offered.end(), {"snapshots", "first_time"});
  for (const Setting& options : analyses.items) {
    if (!index_of(offered, options.key.value)) {
      options.fail_at_key(fmt::format("{} is not for {}finite elements, which have {}", options.key.value,
                                      is_steady(system) ? "steady states of " : "", join(offered)));
    }
    if (!is_steady(system) || options.key.value == "integrals") continue;
    if (const Setting* transient = options.find("transient"))
      transient->fail_at_key("a steady state has no transient; remove it");
    if (const Setting* count = options.find("count"); count != nullptr && Setting(*count).count(1) > 1)
      count->fail("a steady state is one field; remove the count");
  }
}

void plan_elements(const Setting& section, Scan& scan) {
  System& system = scan.system;
  const std::shared_ptr<const Elements> elements = std::get<Pde>(system.kind).elements;
  const PointTerms terms(system.field(), system.graph, system.dimension(), elements->dimension);
  scan.plan.runs_fields = true;
  scan.plan.headers.emplace_back("elements/field.hpp");
  plan_transients(scan.plan);

  KernelSettings& settings = scan.plan.stepper;
  settings.set(ElementKeys::space, elements->dimension);
  settings.set(ElementKeys::element_order, elements->order);
  settings.set(ElementKeys::curved, elements->curved);
  Nodes box;
  for (int axis = 0; axis < elements->dimension; ++axis)
    box.insert(box.end(), {elements->origins[axis], elements->lengths[axis]});
  settings.set(ElementKeys::box, box);
  settings.set(ElementKeys::nodes, elements->nodes);
  settings.set(ElementKeys::mesh_table, {dyn::mesh_tables, [elements, variables = system.dimension()] {
                                           return make_mesh_tables(*elements, variables);
                                         }});
  settings.set(ElementKeys::nodal_gradients, terms.uses_gradients(analysed_terms(scan, false)));
  settings.set(ElementKeys::steady, elements->steady);
  settings.set(ElementKeys::implicit_euler, elements->implicit_euler);
  settings.set(dyn::FieldKeys::has_agents, false);
  settings.set(ElementKeys::tolerance, elements->tolerance);
  settings.set(ElementKeys::iterations, elements->iterations);
  plan_weak_form(section, terms, scan);
  plan_as_field(scan);
  plan_teams(scan);
}

}  // namespace dynscan
