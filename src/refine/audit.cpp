#include "refine/audit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/philox.hpp"

namespace dynscan {

Words draw_audit(const Scan& scan, u64 first, u64 sites, u64 inferred) {
  constexpr int place_of_audit = -1'000'000;  // apart from all that an orbit or a sample draws
  const u64 usual = std::clamp<u64>(sites / 1000, std::min<u64>(1000, divide_up(inferred, 10)), 1'000'000);
  const u64 wanted = scan.refine->audit.value_or(usual);
  if (inferred == 0 || wanted == 0) return {};
  Words drawn;
  if (wanted >= inferred) {
    drawn.resize(sites);
    std::iota(drawn.begin(), drawn.end(), first);
    return drawn;
  }
  // Some draws fall on a site that has been drawn before.
  const double share = static_cast<double>(wanted) / static_cast<double>(inferred);
  drawn.resize(static_cast<u64>(std::ceil(-std::log1p(-share) * static_cast<double>(sites))));
  const u64 key = dyn::random_key(scan.seed, place_of_audit);
  for (u64 i = 0; i < drawn.size(); ++i)
    drawn[i] =
        first + static_cast<u64>(static_cast<__uint128_t>(dyn::philox(key, first, i).first) * sites >> 64);
  std::sort(drawn.begin(), drawn.end());
  drawn.erase(std::unique(drawn.begin(), drawn.end()), drawn.end());
  return drawn;
}

u64 computed_sites(const Scan& scan, const Audit& audit) {
  return scan.layout.points / scan.refine->site_points - audit.inferred;
}

std::pair<double, double> wrong_share_interval(const Audit& audit) {
  if (audit.sampled == 0) return {0, audit.inferred == 0 ? 0 : 1};
  constexpr double z = 1.959963984540054;
  const auto n = static_cast<double>(audit.sampled);
  const auto wrong = static_cast<double>(audit.wrong);
  const double centre = (wrong + z * z / 2) / (n + z * z);
  const double half = z * std::sqrt(wrong * (n - wrong) / n + z * z / 4) / (n + z * z);
  return {audit.wrong == 0 ? 0 : centre - half, std::min(centre + half, 1.0)};
}

std::string describe_audit(const Scan& scan, const Audit& audit) {
  const char* noun = scan.refine->site_points > 1 ? "bundle" : "point";
  const u64 computed = computed_sites(scan, audit);
  if (audit.inferred == 0) return fmt::format("refining computed every {}", noun);
  const std::string text =
      fmt::format("refining computed {} ({:.3g}%)", counted(computed, noun),
                  100 * static_cast<double>(computed) / static_cast<double>(computed + audit.inferred));
  if (audit.sampled == 0) return text + "; the inferred ones were not checked";
  const auto [low, high] = wrong_share_interval(audit);
  return fmt::format(
      "{}. In a sample of {} inferred ones, {} wrong: a share of {:.2g} (95%: {:.2g} to {:.2g})", text,
      grouped(audit.sampled), grouped(audit.wrong) + (audit.wrong == 1 ? " was" : " were"),
      static_cast<double>(audit.wrong) / static_cast<double>(audit.sampled), low, high);
}

Attributes audit_attributes(const Scan& scan, const Audit& audit) {
  if (!scan.refine) return {};
  return {{"audit_inferred", static_cast<std::int64_t>(audit.inferred)},
          {"audit_sampled", static_cast<std::int64_t>(audit.sampled)},
          {"audit_wrong", static_cast<std::int64_t>(audit.wrong)}};
}

}  // namespace dynscan
