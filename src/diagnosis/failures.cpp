#include "diagnosis/failures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/plan_data.hpp"
#include "diagnosis/data_failures.hpp"
#include "diagnosis/flow_map_failures.hpp"
#include "diagnosis/last_sighting.hpp"
#include "diagnosis/retrace.hpp"
#include "diagnosis/term_text.hpp"
#include "diagnosis/unsolved.hpp"
#include "kinds/kinds.hpp"
#include "model/small_values.hpp"
#include "model/switches.hpp"

namespace dynscan {
namespace {

const std::string raise_bound = "If states of that size are meant, raise orbit.bound";
const std::string use_rosenbrock = "Use orbit.method: rosenbrock";

class Examination {
 public:
  Examination(const Scan& scan, u64 point, Device* device)
      : scan_(scan), system_(scan.system), model_(scan, point), point_(point), device_(device) {}

  std::string coordinates() const { return model_.coordinates(); }

  Cause cause_of(dyn::Failure failure) {
    if (failure == dyn::failure_times || (system_.is_field() && times_are_bad())) return bad_times();
    if (failure == dyn::failure_derivative) return bad_derivative();
    if (const auto cause = bad_start()) return *cause;
    if (device_ != nullptr) seen_ = last_sighting(model_, point_, *device_);
    if (is_fault(failure)) {
      const auto [what, advice] = explain_fault(failure, model_, starts_afresh(), about_when());
      return {what, advice, failure == dyn::failure_data_ended || failure == dyn::failure_pole};
    }
    if (const auto cause = why_unsolved(failure, model_, about_when(), partial_term())) return *cause;
    if (failure == dyn::failure_delay) {
      return {"a delay is negative, not finite or longer than orbit.max_delay" + about_when(),
              "Keep it in range, as with max(tau, 0), or raise orbit.max_delay"};
    }
    if (failure == dyn::failure_history) {
      return {"the steps within the longest delay did not fit in the history" + about_when(),
              "Give it more room with orbit.history_steps, of up to 1.6e7, or take longer steps"};
    }
    if (failure == dyn::failure_chatter) {
      return {"the orbit slides along, or chatters at, an event or a switch" + about_when(),
              "Such motion is not followed: smooth the switch, as with tanh(x/0.001) for sign(x), or end "
              "orbit.time sooner"};
    }
    if (const auto cause = lost_population()) return *cause;
    if (failure == dyn::failure_out_of_steps) return out_of_steps();
    if (const auto cause =
            seen_ && seen_->is_last && has_terms() ? retraced(failure, seen_->place) : std::nullopt)
      return *cause;
    return unexplained(failure);
  }

 private:
  // The host can retrace neither a system file nor a field, and knows no orbit's past, noise or data.
  bool has_terms() const {
    return !system_.source && !system_.is_field() && !has_past_or_noise() && !has_data();
  }
  bool has_data() const {
    return calls_gridded_data(system_.graph, system_.equations) ||
           calls_gridded_data(system_.graph, system_.initial);
  }
  bool has_past_or_noise() const { return system_.is_delayed() || !system_.noises.empty(); }
  bool starts_afresh() const { return point_ % scan_.layout.line_points == 0; }
  bool could_be_implicit() const {
    return system_.ode().method != Ode::Method::rosenbrock && !system_.source && system_.noises.empty() &&
           system_.dimension() <= largest_implicit_state;
  }

  std::string when(double time) const {
    return system_.has_rates() ? fmt::format("t = {:.6g}", time) : fmt::format("step {:.0f}", time);
  }
  std::string about_when() const {
    return !seen_ ? "" : (seen_->is_last ? " soon after " : " some time after ") + when(seen_->place.time);
  }

  std::size_t largest_of(const State& values) const {
    const auto smaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
    return static_cast<std::size_t>(std::max_element(values.begin(), values.end(), smaller) - values.begin());
  }
  std::string past_bound(const State& x) const {
    const std::size_t i = largest_of(x);
    return fmt::format("{} = {:.6g} is beyond orbit.bound = {:g}", system_.variables[i], x[i], scan_.bound);
  }

  bool times_are_bad() {
    const double time = model_.fixed_value(system_.times().time);
    const double dt = std::abs(model_.fixed_value(system_.times().dt));
    const Node transient = system_.times().transient;
    return !(time > 0 && dt * 0x1p52 > time) ||
           (transient != no_node && !(std::abs(model_.fixed_value(transient)) < time));
  }

  Cause bad_times() {
    const Times& flow = system_.times();
    Names times;
    for (const auto& [name, node] : {std::pair{"time", flow.time},
                                     {"transient", flow.transient},
                                     {"start", flow.start},
                                     {"dt", flow.dt}}) {
      if (node != no_node && (node == flow.time || system_.graph[node].depends != 0))
        times.push_back(fmt::format("orbit.{} = {:.6g}", name, model_.fixed_value(node)));
    }
    return {"the parameters gave times that leave nothing to measure: " + join(times),
            "Times must be finite, steps and intervals longer than 0, and every transient, an analysis's own "
            "too, "
            "shorter than the orbit" +
                std::string(has_past_or_noise() ? ", which must run forward" : "")};
  }

  std::optional<Cause> bad_start() {
    if (system_.is_field() || !starts_afresh() || calls_gridded_data(system_.graph, system_.initial))
      return std::nullopt;
    const Place start = model_.start();
    if (const auto blame = model_.blame(system_.initial, start, "the initial value of"))
      return Cause{"the orbit has no start: " + blame->text, "If such points are not meant, narrow the scan"};
    if (!system_.is<Ode>() || std::abs(start.x[largest_of(start.x)]) <= scan_.bound) return std::nullopt;
    return Cause{"at the start, " + past_bound(start.x), raise_bound};
  }

  Cause bad_derivative() {
    if (system_.is<Lattice>() && system_.field().agents) {
      return {"too few sites meet system.agents.start, or their count is larger than at the scan's corners",
              "Allow more sites, or let agents share them with exclusive: false"};
    }
    const std::string advice =
        "Such a point has no exponents. If the orbit only starts or passes there, move the start, or measure "
        "after a transient";
    const bool has_vectors = std::any_of(scan_.plan.parts.begin(), scan_.plan.parts.end(),
                                         [](const KernelPart& part) { return part.tangent_vectors > 0; });
    if (!has_vectors && scan_.result_index("lyapunov") < 0)
      return {"the orbit could not go on, or an analysis's transient was as long as the orbit",
              "Run this point alone"};
    if (system_.source)
      return {"the nearby orbits could not be followed",
              "Choose an analysis.lyapunov.epsilon that suits the size of the state"};
    std::string found = "a derivative is not finite";
    if (!has_terms() || !starts_afresh()) return {found, advice};
    retrace(model_, model_.start(), INFINITY, scan_.bound, [&](const Place& at) {
      const auto blame = model_.blame_derivative(at);
      if (blame) found = fmt::format("at {}, {}", when(at.time), *blame);
      return blame.has_value();
    });
    return {found, advice};
  }

  // A variable that is a factor of its own rate cannot change its sign, unless errors below atol make it.
  std::optional<Cause> lost_population() {
    if (!seen_ || !has_terms() || !system_.is<Ode>() || !system_.ode().adaptive ||
        !system_.ode().events.empty())
      return std::nullopt;
    const State start = model_.start().x;
    for (std::size_t i = 0; i < start.size(); ++i) {
      if (start[i] * seen_->place.x[i] >= 0 || system_.circumferences[i] != no_node ||
          !vanishes_with(system_.graph, system_.equations[i], {i})) {
        continue;
      }
      return Cause{fmt::format("before {}, the population {} fell below its tolerance and changed its sign",
                               when(seen_->place.time), system_.variables[i]),
                   "Use orbit.atol: auto and double precision, or its logarithm as the variable"};
    }
    return std::nullopt;
  }

  Cause out_of_steps() {
    const std::string what =
        fmt::format("orbit.max_steps = {} ran out{}", grouped(system_.ode().max_steps), about_when());
    if (seen_ && has_terms() && system_.ode().adaptive && could_be_implicit()) {
      int steps = 0;
      const Retraced ending =
          retrace(model_, seen_->place, INFINITY, scan_.bound, [&](const Place&) { return ++steps == 300; });
      if (is_stiff(model_, ending.place, ending.step))
        return {what + ", as the model is stiff", use_rosenbrock};
    }
    if (!seen_ && system_.ode().adaptive && could_be_implicit())
      return {what, "Raise it; if the model is stiff, use orbit.method: rosenbrock"};
    const double share = !seen_ || !seen_->is_last
                             ? 0
                             : (seen_->place.time - model_.fixed_value(system_.times().start)) /
                                   model_.fixed_value(system_.times().time);
    const std::string needed = share > 0 ? fmt::format("; at this pace the orbit takes {:.1e} steps",
                                                       static_cast<double>(system_.ode().max_steps) / share)
                                         : "";
    return {what + needed, "Raise it, or shorten orbit.time"};
  }

  // From shortly before the failure.
  std::optional<Cause> retraced(dyn::Failure failure, const Place& from) {
    const bool fixed_steps = system_.is<Ode>() && !system_.ode().adaptive;
    const double dt = fixed_steps ? std::abs(model_.fixed_value(system_.times().dt)) : 0;
    const Retraced ending = retrace(model_, from, fixed_steps ? 128 * dt : INFINITY, scan_.bound);
    const std::string at = "at " + when(ending.place.time) + ", ";
    using Kind = Retraced::Kind;
    if (ending.kind == Kind::beyond_bound) {
      const Kind beyond = retrace(model_, ending.place, INFINITY, INFINITY).kind;
      const bool runs_away = beyond == Kind::undefined || beyond == Kind::singular;
      return Cause{at + past_bound(ending.place.x),
                   runs_away ? "From there it grows without limit" : raise_bound, false};
    }
    // An overflow just ahead of a state whose own rates are finite only shows how steeply a flow shoots up.
    const bool shoots_up = system_.is<Ode>() && ending.blame && ending.blame->overflow &&
                           !model_.blame(system_.equations, ending.place, "");
    if (ending.blame && !shoots_up &&
        (ending.kind == Kind::undefined || failure == dyn::failure_step_vanished))
      return Cause{at + ending.blame->text, ending.blame->cure};
    if (ending.kind == Kind::singular || ending.kind == Kind::undefined) {
      const State rates = model_.values(system_.equations, ending.place);
      const std::size_t i = largest_of(rates);
      return Cause{
          fmt::format("{}the solution is singular: {} = {:.6g} changes at the rate {:.3g}, and steps shrink "
                      "to nothing",
                      at, system_.variables[i], ending.place.x[i], rates[i]),
          fmt::format("No method can pass that: end orbit.time sooner, or reset the state by an event well "
                      "before {} = {:.3g}",
                      system_.variables[i], ending.place.x[i])};
    }
    if (!system_.is<Ode>()) return std::nullopt;
    const bool stiff = ending.kind == Kind::too_slow && could_be_implicit();
    if (fixed_steps) {
      return Cause{
          fmt::format("steps of orbit.dt = {:g} are too long: they fail{}, where shorter ones do not", dt,
                      about_when()),
          fmt::format("Shorten orbit.dt, or let steps adapt with orbit.method: {} and orbit.rtol: {}",
                      stiff || system_.ode().method == Ode::Method::rosenbrock ? "rosenbrock" : "tsit5",
                      scan_.single_precision ? "1e-5" : "1e-8")};
    }
    if (stiff && is_stiff(model_, ending.place, ending.step))
      return Cause{"steps shrank to nothing" + about_when() + ", as the model is stiff", use_rosenbrock};
    return std::nullopt;
  }

  // The first term of the equations that is not defined for all states; empty if there is none.
  std::string partial_term() const {
    for (const Node node : system_.graph.usually_needed_by(system_.equations)) {
      const Term& term = system_.graph[node];
      if ((term.depends & on_state) != 0 &&
          (has_limited_range(term.op) || (term.calls_grid() && system_.is_field())))
        return term_text(system_, node);
    }
    return "";
  }

  // No more than the kernel could tell.
  Cause unexplained(dyn::Failure failure) const {
    if (failure == dyn::failure_step_vanished) {
      return {"steps shrank to nothing" + about_when(),
              "Look there for a pole or a term that leaves its range, or loosen orbit.rtol and orbit.atol"};
    }
    if (const std::string term = partial_term();
        (system_.is_field() || has_past_or_noise() || has_data()) && !term.empty()) {
      return {fmt::format("the {} is not finite, or beyond orbit.bound,{}; {} may have left its range",
                          system_.is_field() ? "field" : "state", about_when(), term),
              "If so, limit its argument, as with max(..., 0); if not, shorten any orbit.dt or raise "
              "orbit.bound"};
    }
    const std::string what = failure == dyn::failure_not_finite     ? "is not finite"
                             : failure == dyn::failure_beyond_bound ? "is beyond orbit.bound"
                                                                    : "is beyond orbit.bound or not finite";
    std::string advice =
        failure == dyn::failure_not_finite ? "Look there for a term that leaves its range" : raise_bound;
    if (system_.has_rates() && (system_.is_field() || !system_.ode().adaptive))
      advice += "; if not, try a shorter orbit.dt";
    if (system_.is<Lattice>() && system_.field().agents)
      advice += "; if not, look for an agent's value, step, score or weight that is not a number";
    if (system_.is<Map>() && system_.is_delayed())
      advice += "; if not, look for a delay that is negative or longer than orbit.max_delay";
    return {"the state " + what + about_when(), advice, failure == dyn::failure_not_finite};
  }

  const Scan& scan_;
  const System& system_;
  PointModel model_;
  u64 point_;
  Device* device_;
  std::optional<Sighting> seen_;
};

}  // namespace

std::vector<Finding> explain_failures(const Scan& scan, const Tally& tally, Device* device) {
  if (scan.system.is<FlowMap>()) return explain_flow_map_failures(tally);
  std::vector<Finding> findings;
  for (dyn::u8 kind = 0; kind < dyn::failure_kinds; ++kind) {
    const FailedPoints& failed = tally.failures[kind];
    if (failed.count == 0) continue;
    const dyn::Status status = status_of(dyn::Failure{kind});
    const std::string count = fmt::format("{} {} (status {})", counted(failed.count, "orbit"),
                                          status == dyn::status_diverged    ? "diverged"
                                          : status == dyn::status_left_data ? "left the data"
                                                                            : "gave up",
                                          int{status});
    std::string first_advice;
    for (const u64 point : {failed.first, failed.last}) {
      Examination examination(scan, point, device);
      const Cause cause = examination.cause_of(dyn::Failure{kind});
      if (std::exchange(first_advice, cause.advice) == cause.advice) break;
      const std::string where = examination.coordinates();
      const std::string_view which = failed.count == 1       ? ""
                                     : point == failed.first ? ", the first"
                                                             : ", the last";
      findings.push_back({fmt::format("{}{}{}: {}. {}", count, which, where.empty() ? "" : " at " + where,
                                      cause.what, cause.advice),
                          cause.is_fault});
      if (failed.count == 1) break;
    }
  }
  return findings;
}

}  // namespace dynscan
