#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/xpp/draft.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

// XPPAUT's defaults.
constexpr double default_total = 20;
constexpr double default_dt = 0.05;
constexpr double default_range_steps = 20;

constexpr double states_kept = 100;
constexpr long largest_implicit_state = 100;

class RunWriter : Job {
 public:
  explicit RunWriter(const Job& job) : Job(job) {}

  void write() {
    write_range();
    draft.add(0, "orbit:");
    const double samples = options.discrete() ? write_steps() : write_times();
    if (options.find("bound") != nullptr) add_number(1, "bound", options.number("bound", 0), "bound");
    if (model.keeps_past) add_number(1, "max_delay", options.number("delay", 0), "delay");
    if (has_section()) {
      write_section();
    } else {
      leave_out(
          {"poimap", "poivar", "poipln", "poisgn"},
          options.discrete() ? "a map has no section" : "a section needs poimap=section, maxmin or period");
    }
    if (options.folds().empty()) leave_out({"tor_per"}, "there is no fold");
    draft.add(0, "analysis:");
    draft.add(1, "statistics: {}");
    draft.add(1,
              fmt::format("last_states: {{count: {}}}", std::clamp(std::floor(samples), 1.0, states_kept)));
    if (options.find("seed") != nullptr) add_number(0, "seed", options.number("seed", 0), "seed");
  }

 private:
  bool has_section() const {
    const char kind = options.letter("poimap", 'n');
    return !options.discrete() && (kind == 's' || kind == 'm' || kind == 'p');
  }

  void add_number(int depth, const std::string& key, double value, const std::string& option) {
    draft.add_entry(depth, key, fmt::format("{}", value), options.statement(option));
  }

  void leave_out(const Names& names, const std::string& reason) {
    for (const std::string& name : names) {
      if (const Option* option = options.find(name))
        report.warn(*option->statement, fmt::format("{} is left out: {}", option->name, reason));
    }
  }

  const Definition& named_by(const Option& option) const {
    const Definition* definition = model.find(lower_case(option.value));
    if (definition == nullptr || (definition->kind != Kind::variable && definition->kind != Kind::parameter))
      option.statement->fail(fmt::format("{}={} names no variable or parameter", option.name, option.value));
    return *definition;
  }

  const Definition& column_named_by(const Option& option) const {
    for (const Definition& each : model.definitions) {
      if (each.kind != Kind::variable && each.kind != Kind::aux) continue;
      if (lower_case(each.name) != lower_case(option.value) && each.key != lower_case(option.value)) continue;
      if (left_out.contains(&each))
        option.statement->fail("the section needs " + each.name + ", which is left out");
      return each;
    }
    option.statement->fail(fmt::format("{}={} names no variable or aux quantity", option.name, option.value));
  }

  void write_range() {
    const Option* over = options.find("rangeover");
    if (over == nullptr || options.number("range", 0) == 0) {
      return leave_out({"range", "rangeover", "rangelow", "rangehigh", "rangestep", "rangeoldic"},
                       "a scan needs range=1 and rangeover");
    }
    const Definition& target = named_by(*over);
    const bool carry = options.letter("rangeoldic", 'y') == 'n';
    draft.add(0, "scan:");
    draft.add(1,
              fmt::format("{}: {{from: {}, to: {}, points: {}{}}}", scalar(target.name),
                          options.number("rangelow", 0), options.number("rangehigh", 1),
                          options.number("rangestep", default_range_steps) + 1, carry ? ", carry: true" : ""),
              over->statement);
  }

  double total() {
    const double value = options.number("total", default_total);
    if (value < 0)
      report.warn(*options.statement("total"), "a negative total means no end; its size is used");
    return std::abs(value);
  }

  // XPPAUT's trans is the value of |t| at which output begins, and not a length of time.
  double transient(double length, double direction) {
    const double trans = std::abs(options.number("trans", 0));
    const double skipped = trans == 0 ? 0 : std::max(trans - direction * options.number("t0", 0), 0.0);
    if (skipped < length) return skipped;
    leave_out({"trans"}, "it leaves nothing of the orbit");
    return 0;
  }

  // These two return the number of measured states.
  double write_steps() {
    const double steps = std::floor(total() + 0.1);
    const double skipped = std::floor(transient(steps, 1));
    add_number(1, "steps", steps, "total");
    if (skipped > 0) add_number(1, "transient", skipped, "trans");
    leave_out({"dt", "dtmax", "tol", "atol"}, "a map takes whole steps");
    leave_out({"nout"}, "analyses see every step of a map");
    if (options.letter("meth", 'd') != 'd') leave_out({"meth"}, "x(t+1) makes the model a map");
    return steps - skipped;
  }

  double write_times() {
    const double dt = options.number("dt", default_dt);
    const double direction = dt < 0 ? -1 : 1;
    const double length = total();
    const double skipped = transient(length, direction);
    add_number(1, "time", direction * length, "total");
    if (skipped > 0) add_number(1, "transient", skipped, "trans");
    if (options.number("t0", 0) != 0) add_number(1, "start", options.number("t0", 0), "t0");
    write_method(std::abs(dt));
    const double every = options.number("nout", 1);
    if (has_section()) {
      leave_out({"nout"}, "analyses see the section's points");
      return states_kept;
    }
    const double sample = every * std::abs(dt);
    if (every != 1 || options.find("dtmax") != nullptr)
      draft.add_entry(1, "sample", fmt::format("{:.15g}", sample), options.statement("nout"));
    return sample > 0 ? (length - skipped) / sample + 1e-6 : 1;
  }

  // XPPAUT holds a noise over each step. With Euler's method that is Itô's calculus, and with the others
  // Stratonovich's.
  void write_noisy_method(char letter, double dt) {
    const std::string method = letter == 'e' ? "euler" : letter == 'm' ? "heun" : "rk4";
    if (const Option* given = options.find("meth"); letter != 'e' && letter != 'm' && letter != 'r')
      report.warn(*given->statement, fmt::format("with noise, the method {} becomes rk4", given->value));
    draft.add_entry(1, "method", method, options.statement("meth"));
    draft.add_entry(1, "calculus", letter == 'e' ? "ito" : "stratonovich", options.statement("meth"));
    leave_out({"tol", "atol", "dtmax"}, "noise needs fixed steps");
    add_number(1, "dt", dt, "dt");
  }

  void write_method(double dt) {
    const char letter = options.letter("meth", 'r');
    if (std::any_of(model.definitions.begin(), model.definitions.end(), [&](const Definition& each) {
          return each.kind == Kind::noise && !left_out.contains(&each);
        })) {
      return write_noisy_method(letter, dt);
    }
    const auto among = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    const bool stiff = among("gbsc2");
    const bool adaptive = stiff || among("q58");
    const auto variables = std::count_if(model.definitions.begin(), model.definitions.end(),
                                         [](const Definition& each) { return each.is_state(); });
    const std::string method = !adaptive                                      ? "rk4"
                               : stiff && variables <= largest_implicit_state ? "rosenbrock"
                                                                              : "tsit5";
    if (const Option* given = options.find("meth"); letter != 'r') {
      const char* const known = adaptive || among("emavy") ? "" : "unknown ";
      report.warn(*given->statement, fmt::format("the {}method {} becomes {}", known, given->value, method));
    }
    draft.add_entry(1, "method", method, options.statement("meth"));
    if (!adaptive) {
      leave_out({"tol", "atol", "dtmax"}, "the steps are fixed");
      return add_number(1, "dt", dt, "dt");
    }
    // XPPAUT's adaptive methods stop at every output time, and so cannot miss a pulse longer than dt.
    add_number(1, "dt", std::min(dt, options.number("dtmax", dt)), "dt");
    add_number(1, "rtol", options.number("tol", 1e-8), "tol");
    if (options.find("atol") != nullptr) add_number(1, "atol", options.number("atol", 0), "atol");
  }

  void write_section() {
    const Statement& statement = *options.statement("poimap");
    const char kind = options.letter("poimap", 's');
    if (kind == 'p') report.warn(statement, "poimap=period becomes a section; its times are in last_times");
    const auto first = std::find_if(model.definitions.begin(), model.definitions.end(),
                                    [](const Definition& each) { return each.kind == Kind::variable; });
    const Option by_default{"poivar", first->key, &statement};
    const Option* variable = options.find("poivar") != nullptr ? options.find("poivar") : &by_default;
    const double sign = options.number("poisgn", 1);
    const double level = options.number("poipln", 0);
    const auto add = [&](const std::string& key, const std::string& value) {
      draft.add_entry(1, key, value, variable->statement);
    };
    draft.add(0, "section:", &statement);
    if (lower_case(variable->value) == "t") {
      if (std::fmod(options.number("t0", 0), level) != 0 && level != 0)
        report.warn(statement, "the section's times count from t0, where XPPAUT counts from 0");
      return add("every", fmt::format("{}", level));
    }
    const Definition& target = column_named_by(*variable);
    const bool aux = target.kind == Kind::aux;
    if (kind == 'm' && aux)
      variable->statement->fail("poimap=maxmin is supported for variables, not for aux");
    if (kind == 'm' && sign > 0) return add("maxima", target.name);
    const Expression term = aux || kind == 'm' ? translator.of(target).expression : Expression{target.name};
    add("zero", level == 0 || kind == 'm'
                    ? term.text
                    : infix(term, level < 0 ? "+" : "-", {fmt::format("{}", std::abs(level))}).text);
    add("direction", sign == 0 ? "both" : sign > 0 || kind == 'm' ? "up" : "down");
  }
};

}  // namespace

void write_run(const Job& job) { RunWriter(job).write(); }

}  // namespace dynscan::xpp
