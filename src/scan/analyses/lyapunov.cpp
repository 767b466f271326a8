#include <fmt/core.h>

#include <algorithm>

#include "model/derivative.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_lyapunov(Setting& options, Planner& planner) {
  // Tangent vectors line up exponentially fast, so the rest of a long transient runs without them.
  constexpr u64 alignment_steps = 10'000;
  constexpr std::size_t largest_determinant = 3;
  constexpr u64 most_components = 16'384;

  System& system = planner.scan.system;
  const std::size_t dimension = system.dimension();
  options.as_map({"exponents", "every", "transient"});
  Setting& wanted = options.get("exponents", std::to_string(dimension));
  const u64 exponents = wanted.count(1, dimension);
  if (exponents * dimension > most_components) {
    wanted.fail(fmt::format(
        "the tangent vectors of {} exponents do not fit in one orbit's memory; ask for at most {}", exponents,
        most_components / dimension));
  }
  // `every` is the longest interval allowed. A map can lose a direction in one step, so each step it is.
  options.get("every", "1").count(1);
  const u64 begin = planner.transient(options);
  const bool last_from_volume = exponents == dimension && dimension <= largest_determinant;
  const auto vectors = static_cast<int>(exponents) - (last_from_volume ? 1 : 0);

  KernelPart part{.type = "Lyapunov", .header = "lyapunov.hpp"};
  part.settings.set_integer("begin", begin);
  part.settings.set_integer("align_from", vectors == 0 ? begin : begin - std::min(begin, alignment_steps));
  part.settings.set_integer("exponents", exponents);
  part.settings.set("last_from_volume", last_from_volume);

  const Nodes image = tangent_image(system.graph, system.equations, dimension);
  part.settings.functions.push_back({"tangent", image, KernelSettings::Function::Kind::tangent});
  const Node volume_change =
      last_from_volume
          ? determinant(system.graph, jacobian(system.graph, system.equations, dimension), dimension)
          : system.graph.number(0);
  part.settings.functions.push_back({"volume_change", {volume_change}});
  part.settings.set("constant_volume_change", (system.graph[volume_change].depends & on_orbit) == 0);

  part.cost = 8 + vectors * (system.graph.cost(image) + 2 * vectors * static_cast<int>(dimension));
  part.registers = 2 + vectors * static_cast<int>(dimension);
  part.settings.set("lyapunov_result",
                    planner.add_result({"lyapunov",
                                        "Lyapunov exponents, natural logarithm, descending",
                                        planner.scan.real_type(),
                                        {{.name = "exponent", .size = exponents}}}));
  planner.scan.parts.push_back(part);
}

}  // namespace dynscan
