// Runs a failed point again, to see where its orbit was shortly before it failed. Scans keep no such state,
// so that orbits which go well pay nothing for it.
#pragma once

#include "backend/device.hpp"
#include "diagnosis/point_model.hpp"

namespace dynscan {

struct Sighting {
  Place place;  // a field's has no state
  // Whether the orbit failed before it could pause again. If not, the time for looking ran out.
  bool is_last = false;
};

// The device has the scan's kernel. There is none if the point could not be reached in a few seconds.
std::optional<Sighting> last_sighting(PointModel& model, u64 point, Device& device);

}  // namespace dynscan
