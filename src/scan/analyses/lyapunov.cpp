#include <algorithm>
#include <numbers>

#include "kernels/analyses/flow_lyapunov.hpp"
#include "kernels/analyses/nearby.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

// Only such a flow has an exponent that is zero along every orbit that keeps moving.
bool is_unforced_flow(const System& system) {
  unsigned depends = system.graph.depends(system.equations);
  if (system.is<Ode>()) depends |= system.graph.depends(system.ode().modes);
  if (system.is_field()) depends |= system.graph.depends(system.field().mean_terms);
  return system.has_rates() && (depends & on_time) == 0 && system.noises.empty() &&
         !(system.source && system.source->uses_time);
}

KernelPart plan_tangents(Setting& options, u64 exponents, Planner& planner) {
  constexpr std::size_t largest_determinant = 3;
  const System& system = planner.scan.system;
  const std::size_t dimension = system.dimension();
  if (const Setting* distance = options.find("epsilon"))
    distance->fail_at_key(
        "only a system file uses nearby orbits; equations have exact derivatives, so remove it");
  // `every` is the longest interval allowed. Whatever its size, one step is within it.
  Setting* every = options.find("every");
  if (every != nullptr) every->positive_number();
  // At an event or a switch, a flow's volume changes by more than its trace tells.
  // So it does where Euler's method takes white noise.
  const bool trace_tells = system.is<Ode>() && system.ode().smooth() &&
                           (system.noises.empty() || system.ode().method != Ode::Method::euler);
  const bool last_from_volume = exponents == dimension && !system.is_delayed() &&
                                (system.is<Ode>() ? trace_tells : dimension <= largest_determinant);
  const u64 vectors = exponents - (last_from_volume ? 1 : 0);

  KernelPart part{.type = system.is<Ode>() ? "FlowLyapunov" : "Lyapunov",
                  .header = system.is<Ode>() ? "flow_lyapunov.hpp" : "lyapunov.hpp"};
  if (system.is_delayed()) {
    if (every != nullptr)
      every->fail_at_key("with delays, vectors are orthogonalised as often as they need; remove every");
    part.type = system.is<Ode>() ? "DelayFlowLyapunov" : "DelayLyapunov";
    part.header = system.is<Ode>() ? "delay_flow_lyapunov.hpp" : "delay_lyapunov.hpp";
    planner.scan.system.history.tangent_vectors = vectors;
  }
  part.settings.set(dyn::FlowLyapunovKeys::every_step, every != nullptr);
  part.settings.set(dyn::ExponentKeys::last_from_volume, last_from_volume);
  const int vector_cost = planner.add_variational_equations(part, options, vectors, last_from_volume);
  part.cost = 8 + static_cast<int>(vectors) * (vector_cost + 2 * static_cast<int>(vectors * dimension));
  return part;
}

KernelPart plan_nearby_orbits(Setting& options, u64 exponents, Planner& planner) {
  const Scan& scan = planner.scan;
  planner.require_room_for_vectors(options, exponents);
  KernelPart part{.type = "NearbyLyapunov", .header = "nearby.hpp", .tangent_vectors = exponents};
  part.settings.set(dyn::NearbyKeys::every, options.get("every", "1").count(1));
  Setting& distance = options.get("epsilon", scan.single_precision ? "1e-4" : "1e-8");
  if (distance.positive_number() < 1e-30 || distance.number() > 1e30)
    distance.fail(distance.title() + " must lie between 1e-30 and 1e30");
  part.settings.set(dyn::NearbyKeys::distance, distance.number());
  part.settings.set(dyn::ExponentKeys::last_from_volume, false);
  part.registers = static_cast<int>(exponents * scan.system.dimension());
  part.cost = static_cast<int>(exponents) * scan.system.graph.cost(scan.system.equations);
  return part;
}

}  // namespace

void plan_exponents(Setting& options, u64 exponents, KernelPart& part, Planner& planner) {
  const bool bits = options.find("base") != nullptr && options.find("base")->choice({"e", "2"}) == 1;
  if (!bits) options.erase("base");
  part.settings.set(dyn::ExponentKeys::log_of_base, bits ? std::numbers::ln2 : 1.0);
  const bool errors = options.get("error", "false").flag();
  const bool dimension = options.get("kaplan_yorke", errors ? "true" : "false").flag();

  part.settings.set(dyn::ExponentKeys::exponents, exponents);
  const auto add = [&](dyn::key::Result key, bool wanted, Result result) {
    result.type = planner.scan.real_type();
    part.settings.set(key, wanted ? planner.add_result(result) : no_result);
  };
  const Dimension exponent{.name = "exponent", .size = exponents, .role = "component"};
  Meaning meaning{.long_name = "Lyapunov exponent",
                  .plot = is_unforced_flow(planner.scan.system) ? "exponents flow" : "exponents",
                  .ancillary = "lyapunov_error"};
  if (const auto length = planner.measured_length(part))
    meaning.resolution = 1 / *length / (bits ? std::numbers::ln2 : 1);
  add(dyn::ExponentKeys::lyapunov_result, true,
      {.name = "lyapunov",
       .description =
           std::string("Lyapunov exponents, ") + (bits ? "base 2" : "natural") + " logarithm, descending",
       .meaning = meaning,
       .dimensions = {exponent}});
  add(dyn::ExponentKeys::lyapunov_error_result, errors,
      {.name = "lyapunov_error",
       .description = "standard error, from block averages",
       .meaning = {"standard error", "error"},
       .dimensions = {exponent}});
  add(dyn::ExponentKeys::kaplan_yorke_result, dimension,
      {.name = "kaplan_yorke",
       .description = "Kaplan-Yorke dimension",
       .meaning = {"Kaplan–Yorke dimension"}});
}

void plan_lyapunov(Setting& options, Planner& planner) {
  // Tangent vectors line up exponentially fast, so the rest of a map's long transient runs without them.
  constexpr u64 alignment_steps = 10'000;

  const System& system = planner.scan.system;
  options.as_map({"exponents", "every", "epsilon", "base", "error", "kaplan_yorke", "transient"});
  // A delay gives a system as many exponents as its history has values.
  constexpr u64 most_with_delays = 64;
  const u64 most = system.is_delayed() ? most_with_delays : system.dimension();
  const u64 exponents =
      options.get("exponents", std::to_string(std::min<u64>(system.dimension(), most))).count(1, most);

  KernelPart part =
      (system.source && !system.is<Ode>() ? plan_nearby_orbits : plan_tangents)(options, exponents, planner);
  planner.set_begin(part, options);
  if (part.tangent_vectors != 0)
    part.prepare = {part.begin.step - std::min(part.begin.step, alignment_steps),
                    Onset::Tie::before_transient};
  if (system.is_delayed()) part.prepare = {0, Onset::Tie::start};
  part.settings.set(dyn::ExponentKeys::whole_spectrum,
                    exponents == system.dimension() && !system.is_delayed());
  plan_exponents(options, exponents, part, planner);
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
