#include "run/warnings.hpp"

#include "run/doubts.hpp"

namespace dynscan {

std::vector<Finding> findings_for(const Scan& scan, const Tally& tally, Device* device) {
  std::vector<Finding> findings = explain_failures(scan, tally, device);
  u64 explained = 0;
  for (dyn::u8 kind = 0; kind < dyn::failure_kinds; ++kind)
    explained += status_of(dyn::Failure{kind}) == dyn::status_gave_up ? tally.failures[kind].count : 0;
  if (tally.status[dyn::status_gave_up] > explained)
    findings.push_back(
        {"orbits gave up (status 3) under a version that kept no causes; run one of them again to learn "
         "why"});
  if (tally.status[dyn::status_unstable_cycle] != 0) {
    findings.push_back(
        {"where orbits ended on an unstable cycle (status 4), it is no attractor: rounding or an exact start "
         "put "
         "them there, or the period's tolerance took a near return for one. Try other starts or parameters"});
  }
  for (std::string& doubt : describe_doubts(scan, tally)) findings.push_back({std::move(doubt)});
  return findings;
}

Names warnings_for(const Scan& scan, const Tally& tally) {
  Names warnings;
  for (Finding& finding : findings_for(scan, tally)) {
    if (finding.is_fault) warnings.push_back(std::move(finding.text));
  }
  return warnings;
}

}  // namespace dynscan
