// A field's spatial power spectrum.
#include "kernels/analyses/field/spectrum.hpp"

#include <fmt/core.h>

#include "scan/analyses/shared.hpp"

namespace dynscan {

void plan_field_spectrum(Setting& options, Planner& planner) {
  constexpr int largest_factor = 1024;
  Scan& scan = planner.scan;
  const Field& field = scan.system.field();
  Graph& g = scan.system.graph;
  options.as_map({"count", "transient"});
  Nodes lengths(3, g.number(1));
  Node longest = g.number(0);
  u64 shells = 1;
  for (int index = field.first_axis(); index < 3; ++index) {
    const Field::Axis& axis = field.axes[index];
    lengths[index] =
        axis.spacing != no_node ? g.multiply(g.number(axis.sites), axis.spacing) : g.number(axis.sites);
    longest = g.call(Op::max, longest, lengths[index]);
    shells = std::max(shells, static_cast<u64>(axis.sites) / 2 + 1);
    int rest = axis.sites;
    for (int factor = 2; factor <= largest_factor; rest % factor == 0 ? rest /= factor : ++factor) {
    }
    if (rest > 1)
      options.fail(fmt::format("a spectrum needs sizes without a prime factor above {}; {} has one",
                               largest_factor, axis.sites));
  }
  for (Node& length : lengths) length = g.divide(longest, length);

  KernelPart part{.type = "FieldSpectrum", .header = "field/spectrum.hpp"};
  planner.set_begin(part, options);
  part.settings.set(dyn::FieldSpectrumKeys::units, lengths);
  part.settings.set(dyn::FieldSpectrumKeys::count, options.get("count", "64").count(1, longest_sequence));
  part.settings.set(dyn::FieldSpectrumKeys::shells, shells);
  part.settings.set(
      dyn::FieldSpectrumKeys::spectrum_result,
      planner.add_result({"spectrum",
                          "mean power of the modes with each number of waves",
                          {"power", "logarithmic"},
                          ValueType::f64,
                          {{.name = "wavenumber", .size = shells}, planner.variable_dimension()}}));
  scan.plan.field_bytes += 4 * sizeof(double) * field.sites();
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
