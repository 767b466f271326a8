// Follows an orbit on the host for a short way, with care, to see how it ends.
#pragma once

#include "diagnosis/point_model.hpp"

namespace dynscan {

struct Retraced {
  enum class Kind {
    survived,      // it went the whole way
    too_slow,      // the way took more steps than the host has time for
    undefined,     // a term is not finite
    beyond_bound,  // at `place`, or there it left the bound for good
    singular,      // a flow's steps shrink to nothing, though all terms are finite
    watched,       // the watcher stopped it
  };

  Kind kind = Kind::survived;
  Place place;
  double step = 0;                         // a flow's last
  std::optional<PointModel::Blame> blame;  // for the last term that was not finite, even in a rejected step
};

// It is shown each place on the way, and returns true to stop there.
using Watcher = std::function<bool(const Place&)>;

// For `span` steps or time, or up to the orbit's end. A flow is followed accurately, whatever the scan's
// method.
Retraced retrace(PointModel& model, const Place& from, double span, double bound,
                 const Watcher& watcher = {});

// Whether steps of this size are held back by stability, and not by accuracy.
bool is_stiff(PointModel& model, const Place& at, double step);

}  // namespace dynscan
