#include "diagnosis/last_sighting.hpp"

#include <algorithm>

#include "backend/batch.hpp"
#include "base/clock.hpp"
#include "base/host.hpp"

namespace dynscan {
namespace {

constexpr double looking_seconds = 2;
constexpr double shortest_slice = 1e-4;
constexpr u64 most_bytes_to_look = u64{64} << 20;

// A record begins with the orbit's place in its line and the share of it that is done. That of a map or a
// flow goes on with the elapsed time and the state.
Place place_in(const std::vector<double>& record, PointModel& model) {
  const Scan& scan = model.scan;
  if (scan.system.is_field())
    return {model.fixed_value(scan.system.times().start) +
                record[1] * model.fixed_value(scan.system.times().time),
            {}};
  Place place{record[2], State(&record[3], &record[3] + scan.system.dimension())};
  if (scan.system.is<Ode>())
    place.time = model.fixed_value(scan.system.times().start) +
                 (model.fixed_value(scan.system.times().time) < 0 ? -place.time : place.time);
  return place;
}

}  // namespace

std::optional<Sighting> last_sighting(PointModel& model, u64 point, Device& device) {
  const Scan& scan = model.scan;
  if (least_batch_bytes(scan) > most_bytes_to_look) return std::nullopt;
  const Range unit{point / scan.layout.line_points, point / scan.layout.line_points + 1};
  const auto place_in_line = static_cast<double>(point % scan.layout.line_points);
  Batch batch(scan, device, true);
  std::optional<Place> seen;
  if (place_in_line == 0)
    seen = scan.system.is_field() ? Place{model.fixed_value(scan.system.times().start), {}} : model.start();

  // Slices grow until one holds the failure. That one is then taken again, in ever shorter slices, down to
  // the fewest steps that a kernel takes at a time.
  Bytes saved;
  bool closing_in = false;
  double slice = 0;
  batch.start(unit, Pass::main, {});
  for (const double started = now(); now() - started < looking_seconds; host().waiting()) {
    const bool ended = batch.advance(slice, 0);
    const std::vector<double> record = ended ? std::vector<double>{} : batch.first_record();
    if (!ended && record[0] <= place_in_line) {
      saved = batch.snapshot();
      if (record[0] == place_in_line) seen = place_in(record, model);
      if (!closing_in) slice = std::clamp(4 * slice, shortest_slice, looking_seconds / 8);
    } else if (slice == 0) {
      return seen ? std::optional(Sighting{*seen, true}) : std::nullopt;
    } else {
      batch.restore(saved, unit, {});
      closing_in = true;
      slice = slice > shortest_slice ? slice / 4 : 0;
    }
  }
  return seen ? std::optional(Sighting{*seen, false}) : std::nullopt;
}

}  // namespace dynscan
