#include "run/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "backend/batch.hpp"
#include "base/clock.hpp"

namespace dynscan {

double estimate_seconds(const Scan& scan, Device& device, bool shortcuts) {
  constexpr u64 most_samples = 64;
  constexpr double budget_seconds = 1;
  constexpr double golden = 0.6180339887498949;  // Its multiples fall in step with no axis.

  Batch batch(scan, device, shortcuts);
  const u64 units = scan.layout.units();
  const u64 bundle = scan.layout.bundle_points;
  u64 size = std::min({units, batch.capacity(), device.parallel_orbits});
  if (size > bundle) size -= size % bundle;

  double spent = 0;
  double whole_batches = 0;
  u64 samples = 0;
  for (; samples < std::min(most_samples, divide_up(units, size)) && spent < budget_seconds; ++samples) {
    const double place = std::fmod(0.5 + golden * static_cast<double>(samples), 1.0);
    u64 begin = static_cast<u64>(place * static_cast<double>(units - size));
    begin -= size >= bundle || begin % bundle + size > bundle ? begin % bundle : 0;
    batch.start({begin, begin + size}, Pass::main, {});
    const double started = now();
    const double slice = budget_seconds / 8;
    while (!batch.advance(slice, 0) && now() - started < slice) {
    }
    const double elapsed = now() - started;
    spent += elapsed;
    whole_batches += elapsed / std::max(batch.progress(), 1e-18);
  }
  const double batches = static_cast<double>(units) / static_cast<double>(size);
  // A GPU's workers share it; a CPU's each have a core.
  const double side_by_side =
      device.traits.lanes == 1 ? 1 : std::clamp(batches, 1.0, static_cast<double>(device.workers));
  return whole_batches / static_cast<double>(samples) * batches / side_by_side *
         (scan.first_pass() == Pass::survey ? 2 : 1);
}

}  // namespace dynscan
