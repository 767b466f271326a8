// The section `dynamical_system`, and the whole.
#include "config/ant/ant.hpp"

#include <fmt/core.h>

#include "config/ant/syntax.hpp"
#include "config/ant/translation.hpp"
#include "config/tree.hpp"
#include "model/syntax.hpp"

namespace dynscan {
namespace ant {
namespace {

constexpr u64 most_parameters = 1000;
constexpr u64 most_variables = 1000;

void add_variables(const Record& system, Translation& into) {
  const u64 count = system.value("state_space_dimension", "1").count(1, most_variables);
  const std::vector<Text> start = system.numbers("initial_state");
  if (start.size() != count) {
    system.fail("initial_state", fmt::format("initial_state has {}, but state_space_dimension is {}",
                                             counted(start.size(), "value"), count));
  }
  for (u64 i = 0; i < count; ++i) {
    const std::string usual = "state" + std::to_string(i);
    const std::string name =
        free_name(into, system.record(indexed("s", i)).value("name", usual).text.value, usual);
    put(into.state, name, start[i]);
    into.objects[indexed("initial_state[0]", i)] = name;
  }
}

void add_parameters(const Record& system, Translation& into) {
  const u64 count = system.value("parameter_space_dimension", "0").count(0, most_parameters);
  const Record all = system.record("parameters").with_keys("parameter[] array");
  const bool listed = all.has("array") && count != 0;
  const std::vector<Text> values = listed ? all.numbers("array") : std::vector<Text>{};
  if (listed && values.size() != count) {
    all.fail("array", fmt::format("array has {}, but parameter_space_dimension is {}",
                                  counted(values.size(), "value"), count));
  }
  for (u64 i = 0; i < count; ++i) {
    const std::string key = indexed(listed ? "array" : "parameter", i);
    if (!listed && !all.has(key))
      all.fail(key, fmt::format("parameter_space_dimension is {}, but there is no {}", count, key));
    const Record one = all.record(key).with_keys("name value");
    const std::string given = one.value("name", key).text.value;
    const std::string name = free_name(into, given, "param" + std::to_string(i));
    put(into.parameters, name, listed ? values[i] : one.number("value"));
    into.objects[key] = name;
    if (!given.empty() && into.objects.try_emplace(given, name).first->second != name)
      one.fail("name", fmt::format("two parameters are called '{}'; rename one", given));
  }
}

// A system file has no derivatives, so an ODE gets exponents only as the map that takes one of its steps.
void add_integration(const Record& integration, bool as_map, Setting& orbit, Translation& into) {
  integration.value("step_size", "0.0001").positive_number();
  const Text step = integration.number("step_size", "0.0001");
  into.step_size = step.value;
  into.is_flow = !as_map;
  const std::string method = integration.value("method", "rk44").text.value;
  if (method != "rk44") {
    integration.warn("method",
                     fmt::format("dynscan has no {}; it takes {}", method,
                                 as_map ? "rk44's steps" : "adaptive steps, and samples at step_size"));
  }
  if (as_map) {
    put(into.parameters, "step_size", step);
    integration.warn(
        "step_size",
        "for its exponents the ODE runs as a map that takes one step, so the HDF5 file has them for "
        "each step; the text file has them for a unit of time");
    return;
  }
  put(orbit, method == "rk44" ? "dt" : "sample", step);
  constexpr u64 usual_most_steps = 100'000'000;
  if (into.steps >= usual_most_steps / 10) put(orbit, "max_steps", {std::to_string(10 * into.steps)});
}

Setting translate(const Record& config, const FileReader& read) {
  config.with_keys("dynamical_system scan investigation_methods visualization");
  if (!config.has("dynamical_system"))
    config.fail("", "an AnT config begins with dynamical_system = { ... }");
  const Record given = config.record("dynamical_system");
  const Record methods = config.record("investigation_methods");
  const Setting type = given.value("type");
  if (!index_of({"map", "ode"}, type.text.value))
    type.fail(
        fmt::format("the type '{}' is not supported; of AnT's systems, map and ode are", type.text.value));
  given.with_keys(
      "type name parameter_space_dimension parameters state_space_dimension s[] initial_state "
      "reset_initial_states_from_orbit number_of_iterations integration");

  Setting root{.kind = Setting::Kind::map};
  Setting& system = add_map(root, "system");
  Setting& axes = add_map(root, "scan");
  Setting& orbit = add_map(root, "orbit");
  put(system, "type", {"map"});
  Translation into{add_map(system, "state"), add_map(system, "parameters"), axes, add_map(root, "analysis"),
                   add_map(root, "gnuplot")};
  put(into.files, "layout", {"ant"});
  into.carries = given.flag("reset_initial_states_from_orbit");
  into.steps = given.value("number_of_iterations", "10000").count(1);
  add_variables(given, into);
  add_parameters(given, into);
  if (type.text.value == "ode") {
    add_integration(given.record("integration"),
                    methods.record("lyapunov_exponents_analysis").flag("is_active"), orbit, into);
  }
  if (into.is_flow) system.find("type")->text = type.text;
  put(orbit, into.is_flow ? "time" : "steps", into.duration(into.steps, given.span("number_of_iterations")));
  translate_items(config.record("scan"), read, into);
  translate_methods(methods, into);
  // Only AnT's period analysis knows of divergence.
  put(orbit, "bound", {into.analyses.find("period") != nullptr ? "1e10" : "1e300"});
  return root;
}

}  // namespace

std::string free_name(const Translation& into, const std::string& wanted, std::string otherwise) {
  // Those of the output's datasets, and words with a meaning in an axis or a system file.
  static const Names reserved{"checkpoint",      "inputs",       "status",     "period", "symbols",
                              "rotation_number", "last_states",  "last_times", "sample", "variable",
                              "exponent",        "min",          "max",        "mean",   "lyapunov",
                              "wave_number",     "kaplan_yorke", "carry",      "values", "file",
                              "step_size"};
  const auto is_free = [&](const std::string& name) {
    return into.state.find(name) == nullptr && into.parameters.find(name) == nullptr &&
           into.axes.find(name) == nullptr;
  };
  if (is_name(wanted) && !index_of(reserved, wanted) && is_free(wanted)) return wanted;
  while (!is_free(otherwise)) otherwise += '_';
  return otherwise;
}

}  // namespace ant

bool is_ant_config(const Path& path) { return path.extension() == ".ant" || path.extension() == ".ANT"; }

Setting read_ant(const std::shared_ptr<const Source>& file, const FileReader& read, Names& overrides,
                 Names& warnings) {
  Setting config = ant::parse(file);
  std::erase_if(overrides,
                [&](const std::string& assignment) { return ant::override_with(config, assignment); });
  return with_warnings_in_errors(warnings, [&] {
    return ant::translate({&config, {file->name, config.key.span}, warnings}, read);
  });
}

}  // namespace dynscan
