#include "kernels/analyses/frequency.hpp"

#include <fmt/core.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

constexpr u64 fewest_samples = 16;

// A map with fewer measured steps gets a shorter block.
u64 read_block_size(Setting& options, const KernelPart& part, const System& system) {
  Setting& samples = options.get("samples", "4096");
  const u64 size = samples.count(fewest_samples, u64{1} << 20);
  if (!std::has_single_bit(size)) {
    samples.fail(fmt::format("{} is {}; it must be a power of two, such as {}", samples.title(), size,
                             std::bit_ceil(size)));
  }
  if (system.has_rates()) return size;
  const u64 measured = system.steps().count - part.begin.step;
  if (measured < fewest_samples) {
    options.fail(
        fmt::format("a frequency needs at least {} measured steps, and there are {}; raise orbit.steps",
                    fewest_samples, measured));
  }
  return std::min(size, std::bit_floor(measured));
}

std::vector<double> cosines_of_a_turn(u64 size) {
  std::vector<double> cosines(size);
  for (u64 k = 0; k < size; ++k)
    cosines[k] = static_cast<double>(std::cos(2 * std::numbers::pi_v<long double> * k / size));
  return cosines;
}

}  // namespace

void plan_frequency(Setting& options, Planner& planner) {
  using Keys = dyn::FrequencyKeys;
  Scan& scan = planner.scan;
  System& system = scan.system;
  const bool flow = system.is<Ode>();
  options.as_map({"of", "peaks", "samples", "blocks", "transient"});
  Setting& of = options.require("of", system.variables[0]);
  const Node signal = flow ? read_flow_term(of.expression(), of.title(), system.graph, planner.scope)
                           : planner.scope.real(of.expression(), of.title());
  if ((system.graph[signal].depends & on_orbit) == 0)
    of.fail(of.title() + " never changes; it must use a variable");

  KernelPart part{
      .type = flow ? "FlowFrequency" : "Frequency", .header = "frequency.hpp", .cost = 4, .registers = 4};
  planner.set_begin(part, options);
  const u64 size = read_block_size(options, part, system);
  const u64 peaks = options.get("peaks", "1").count(1, 256);
  u64 cosines = 0;
  for (const Axis& axis : scan.axes) cosines += axis.table.size();
  scan.cosines = cosines_of_a_turn(size);
  // Of the samples, or of their sum.
  const double rounding = scan.single_precision ? 16 * FLT_EPSILON : static_cast<double>(size) * DBL_EPSILON;

  KernelSettings& settings = part.settings;
  settings.set(Keys::signal, {signal});
  settings.set(Keys::block_size, size);
  settings.set(Keys::most_blocks, static_cast<double>(options.get("blocks", "8").count(1)));
  settings.set(Keys::peaks, peaks);
  settings.set(Keys::cosines, cosines);
  settings.set(Keys::noise_share, rounding + (flow && system.ode().adaptive ? 10 * system.ode().rtol : 0));
  settings.set(Keys::block_result, planner.add_result({.type = scan.real_type(),
                                                       .dimensions = {{.size = size + size / 2 + 1}},
                                                       .role = Result::Role::scratch}));
  const Dimension peak{.name = "peak", .size = peaks, .role = "component"};
  settings.set(Keys::peak_frequency_result,
               planner.add_result({"peak_frequency",
                                   "cycles per step or unit time, strongest first",
                                   {.long_name = "frequency", .plot = "jumps", .nan_meaning = "no_peak"},
                                   scan.real_type(),
                                   {peak}}));
  settings.set(Keys::peak_amplitude_result,
               planner.add_result({"peak_amplitude",
                                   "the amplitude of the sine at each peak",
                                   {.long_name = "amplitude", .nan_meaning = "unresolved"},
                                   scan.real_type(),
                                   {peak}}));
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
