#include "curves/trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace dynscan::curves {
namespace {

// A step is searched in this many pieces, in each of which a term is taken to have one extreme at most.
constexpr int pieces_of_step = 4;
constexpr int most_steps_of_leg = 20'000;
// So many steps in a row that get nowhere mean that the orbit slides along a surface, or chatters.
constexpr int most_idle_steps = 20;

// Where `holds` stops being true, between a share at which it is and one at which it is not.
double last_share(double low, double high, const std::function<bool(double)>& holds) {
  for (int k = 0; k < 30; ++k) (holds((low + high) / 2) ? low : high) = (low + high) / 2;
  return (low + high) / 2;
}

}  // namespace

Vector signature(const Model& model, Vector x) {
  for (int i = 0; i < model.n; ++i) {
    const double circumference = model.circumference(i);
    x[i] =
        circumference > 0 ? std::cos(2 * std::numbers::pi * x[i] / circumference + 1) : x[i] / model.sizes[i];
  }
  return x;
}

Trajectory::Trajectory(Model& model, Place start, const Settings& settings)
    : place(std::move(start)),
      slopes(model.n, model.n + 3),
      integral(model.n),
      dips(model.margins()),
      model_(model),
      settings_(settings),
      step_(model, settings.tolerance),
      began_on_(model.margins()) {
  for (std::size_t k = 0; k < model.switches.size(); ++k) {
    if (model.switches[k].is_kink) place.modes[k] = NAN;
  }
  place.modes = model.modes_at(place);
  const Function::Expansion f = model.equations.expand(place);
  double speed = 1e-100;
  for (int i = 0; i < model.n; ++i) {
    slopes(i, i) = 1;
    speed = std::max({speed, std::abs(f.value(i)) / model.sizes[i], std::abs(f.slope(i, i))});
  }
  next_length_ = 0.1 / speed;
}

bool Trajectory::take_step(double until) {
  for (int trial = 0; trial < 60; ++trial) {
    const double longest =
        model_.is_forced ? std::min(next_length_, model_.force_period() / 8) : next_length_;
    const double length = std::clamp(until - place.time, -longest, longest);
    if (!step_.take(place, length)) {
      next_length_ = std::abs(length) / 3;
      continue;
    }
    if (settings_.with_slopes && step_.error() < 2) next_slopes_ = step_.carry(slopes);
    const double factor = 0.85 * std::pow(step_.error() + 1e-9, -1.0 / RadauStep::stages);
    next_length_ = std::abs(length) * std::clamp(factor, 0.2, trial == 0 ? 2.0 : 1.0);
    if (step_.error() < 2) return true;
  }
  return false;
}

Place Trajectory::exactly_at(double share) {
  RadauStep shorter = step_;
  return shorter.take(place, share * step_.length()) ? shorter.at(1) : step_.at(share);
}

std::optional<Trajectory::Meeting> Trajectory::search_surfaces() {
  if (model_.switches.empty()) return std::nullopt;
  std::vector<Model::Margin> before = model_.margins_at(place);
  for (int piece = 0; piece < pieces_of_step; ++piece) {
    const double begin = static_cast<double>(piece) / pieces_of_step;
    const double end = static_cast<double>(piece + 1) / pieces_of_step;
    std::vector<Model::Margin> after = model_.margins_at(step_.at(end));
    std::optional<Meeting> first;
    for (int k = 0; k < model_.margins(); ++k) {
      const auto margin = [&](double share) { return model_.margins_at(step_.at(share))[k]; };
      const bool turns = before[k].rate < 0 && after[k].rate >= 0;
      const double lowest =
          turns ? last_share(begin, end, [&](double s) { return margin(s).rate < 0; }) : end;
      const double value = turns ? margin(lowest).value : after[k].value;
      if (settings_.holds_modes && !model_.switches[k / 2].is_kink) {
        if (!turns || value > dips[k].value) continue;
        dips[k].place = std::abs(value) < 1e-2 ? exactly_at(lowest) : step_.at(lowest);
        dips[k].value = model_.margins_at(dips[k].place)[k].value;
      } else if (value < -1e-12) {
        const double share = last_share(begin, lowest, [&](double s) { return margin(s).value > 0; });
        if (!first || share < first->share) first = {k, share};
      }
    }
    if (first) return first;
    before = std::move(after);
  }
  return std::nullopt;
}

// Takes the step again, so that it ends on the surface.
bool Trajectory::cut_at(const Meeting& meeting) {
  const double whole = step_.length();
  double length = meeting.share * whole;
  for (int iteration = 0; iteration < 4; ++iteration) {
    if (!step_.take(place, length)) return false;
    const Model::Margin margin = model_.margins_at(step_.at(1))[meeting.margin];
    const double shift = -margin.value / margin.rate;
    if (std::abs(margin.value) < 1e-14 || !(std::abs(shift) < 0.01 * std::abs(whole))) break;
    length += shift;
  }
  if (settings_.with_slopes) next_slopes_ = step_.carry(slopes);
  return true;
}

void Trajectory::search_section() {
  Place before = place;
  for (int piece = 0; piece < pieces_of_step; ++piece) {
    const double begin = static_cast<double>(piece) / pieces_of_step;
    const double end = static_cast<double>(piece + 1) / pieces_of_step;
    Place after = step_.at(end);
    // The section is written for wrapped angles. Where one wraps within the piece, both turns are tried.
    const Vector first_turn = moved(model_.wrapped(before.x), -1, before.x);
    const Vector last_turn = moved(model_.wrapped(after.x), -1, after.x);
    for (const Vector* turn : {&first_turn, &last_turn}) {
      const auto height = [&](Place at) {
        at.x = moved(std::move(at.x), 1, *turn);
        return model_.section.run(at)[0];
      };
      const bool rises = height(before) < 0;
      if (rises == (height(after) < 0) || model_.section_direction == (rises ? -1 : 1)) continue;
      const double share =
          last_share(begin, end, [&](double s) { return (height(step_.at(s)) < 0) == rises; });
      Place found = step_.at(share);
      if (settings_.holds_modes) {
        constexpr double nearby = 1e-5;
        const double slope =
            (height(step_.at(share + nearby)) - height(step_.at(share - nearby))) / (2 * nearby);
        const double shift = -height(exactly_at(share)) / slope;
        found = exactly_at(share + (std::abs(shift) < 0.01 ? shift : 0));
      }
      crossings.push_back(std::move(found));
      break;
    }
    before = std::move(after);
  }
}

std::vector<bool> Trajectory::surfaces_here() {
  std::vector<bool> here;
  for (const Model::Margin& margin : model_.margins_at(place)) here.push_back(std::abs(margin.value) < 1e-9);
  return here;
}

void Trajectory::reset(const std::vector<int>& resets) {
  const Place peak = place;
  const Vector before = model_.section.run(peak);
  for (const int k : resets) place.x = model_.resets[k].map.values.run(place);
  if (!settings_.with_section || model_.is_forced) return;
  const Vector& after = model_.section.run(place);
  const bool ends_rise = before[0] > 0 && (after[1] < before[1] - 1e-9 * std::abs(before[1]) || after[0] < 0);
  if (model_.section_has_maxima && ends_rise) crossings.push_back(peak);
}

// Several switches may share a surface, so the new modes are those of a place a little further on.
void Trajectory::pass_surface(int margin) {
  const auto modes_ahead = [&] {
    const double moment = 1e-7 * next_length_;
    Place ahead{moved(place.x, moment, model_.equations.values.run(place)), place.time + moment, place.modes};
    for (std::size_t k = 0; k < ahead.modes.size(); ++k) {
      if (!settings_.holds_modes || model_.switches[k].is_kink) ahead.modes[k] = NAN;
    }
    return model_.modes_at(ahead);
  };
  Leg leg{place.modes, false, margin, model_.margins_at(place)[margin].level, {}, began_on_, surfaces_here()};
  const Vector beyond = modes_ahead();
  bool only_kinks = true;
  for (std::size_t k = 0; k < beyond.size(); ++k)
    only_kinks = only_kinks && (model_.switches[k].is_kink || beyond[k] == place.modes[k]);
  for (int k = 0; k < std::ssize(model_.resets); ++k) {
    const Reset& each = model_.resets[k];
    const double side = beyond[each.surface];
    if (side != place.modes[each.surface] && side != -each.direction) leg.resets.push_back(k);
  }
  place.modes = beyond;
  if (only_kinks) return;
  if (!leg.resets.empty()) {
    reset(leg.resets);
    place.modes = model_.modes_at(model_.free_place(place.x, place.time));
    place.modes = modes_ahead();
  }
  began_on_ = surfaces_here();
  jumps.push_back({std::move(leg), place});
}

bool Trajectory::step(double until) {
  const double left = until - place.time;
  if (!take_step(until)) return false;
  const std::optional<Meeting> meeting = search_surfaces();
  if (meeting && !cut_at(*meeting)) return false;
  idle_steps_ = std::abs(step_.length()) < 1e-6 * next_length_ ? idle_steps_ + 1 : 0;
  if (settings_.with_section) search_section();
  if (settings_.with_slopes) {
    std::swap(slopes, next_slopes_);
    step_.integrate([&](const Vector& x) { return signature(model_, x); }, integral);
  }
  place = step_.at(1);
  if (step_.length() == left) place.time = until;
  if (meeting) pass_surface(meeting->margin);
  const auto is_bounded = [&](double x) { return std::abs(x) <= model_.scan.bound; };
  return idle_steps_ < most_idle_steps && std::all_of(place.x.begin(), place.x.end(), is_bounded);
}

bool Trajectory::run(double until) {
  for (int steps = 0; place.time != until; ++steps) {
    if (steps == most_steps_of_leg || !step(until)) return false;
  }
  return true;
}

}  // namespace dynscan::curves
