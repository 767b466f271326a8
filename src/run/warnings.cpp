#include "run/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host.hpp"
#include "diagnosis/failures.hpp"

namespace dynscan {
namespace {

constexpr const char* failed_orbits = "failed_orbits";

// All but those that explain_failures() words.
std::vector<Warning> counted_warnings(const Scan& scan, const Tally& tally) {
  std::vector<Warning> warnings;
  u64 explained = 0;
  for (dyn::u8 kind = 0; kind < dyn::failure_kinds; ++kind)
    explained += status_of(dyn::Failure{kind}) == dyn::status_gave_up ? tally.failures[kind].count : 0;
  if (tally.status[dyn::status_gave_up] > explained) {
    warnings.push_back({failed_orbits,
                        "orbits gave up (status 3) under a version that kept no causes, or in an output that "
                        "was reused; run one of them again to learn why"});
  }
  if (tally.status[dyn::status_unstable_cycle] != 0) {
    warnings.push_back({"unstable_cycles",
                        "where orbits ended on an unstable cycle (status 4), it is no attractor: rounding or "
                        "an exact start put them there, or the period's tolerance took a near return for "
                        "one. Try other starts or parameters"});
  }
  for (std::size_t i = 0; i < doubt_kinds.size(); ++i) {
    const DoubtKind& kind = doubt_kinds[i];
    // Any atlas has some points at the edge of chaos, where no orbit is long enough.
    const u64 tolerated = kind.doubt == dyn::doubt_exponents ? tally.status[dyn::status_ok] / 20 : 0;
    if (tally.doubts[i] <= tolerated) continue;
    const bool of_bundles = is_of_bundles(kind.doubt);
    const u64 all = scan.layout.points / (of_bundles ? scan.layout.bundle_points : 1);
    warnings.push_back(
        {kind.name, fmt::format("{} {} of {}, {}", of_bundles ? "in" : "at", grouped(tally.doubts[i]),
                                counted(all, of_bundles ? "bundle" : "point"), kind.text)});
  }
  return warnings;
}

}  // namespace

std::vector<Warning> warnings_for(const Scan& scan, const Tally& tally) {
  std::vector<Warning> warnings;
  for (const Finding& finding : explain_failures(scan, tally, nullptr)) {
    if (finding.is_fault) warnings.push_back({failed_orbits, finding.text});
  }
  for (const Warning& warning : counted_warnings(scan, tally)) warnings.push_back(warning);
  return warnings;
}

void tell_findings(const Scan& scan, const Tally& tally, Device& device, bool quiet) {
  std::vector<Finding> findings;
  if (std::any_of(tally.failures.begin(), tally.failures.end(),
                  [](const auto& each) { return each.count != 0; }))
    run_aside([&] { findings = explain_failures(scan, tally, &device); });
  for (const Finding& finding : findings) {
    if (finding.is_fault) {
      warn(failed_orbits, finding.text);
    } else if (!quiet) {
      say(finding.text);
    }
  }
  for (const Warning& warning : counted_warnings(scan, tally)) warn(warning.name, warning.text);
}

}  // namespace dynscan
