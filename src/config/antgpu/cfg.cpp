#include "config/antgpu/cfg.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/antgpu/pairs.hpp"
#include "config/tree.hpp"

namespace dynscan {
namespace {

using antgpu::Pairs;
using antgpu::tuple_of;

constexpr u64 most_dimensions = 10'000;

// clang-format off
const Names known_keys{
    "num_batches", "type", "name", "path", "state_dim", "initial_state[]", "parameter_dim", "parameter_state[]",
    "scan_iterations", "output_format", "scan_points_file", "precision",
    "calc_last_states", "last_states_num", "save_last_states", "last_states_file",
    "calc_min_values", "calc_max_values", "calc_wave_numbers", "calc_mean_values", "general_transient_iterations",
    "min_value_file", "max_value_file", "mean_value_file", "wavenumber_file",
    "calc_period", "max_period_length", "compare_precision", "divergence_bound", "period_length_file",
    "save_periodic_trajectories", "save_acyclic_trajectories", "period_file", "acyclic_file",
    "calc_density", "density_grid_dimension", "density_grid_slice_dimensions[]", "density_grid_bounds[]",
    "density_grid_resolution[]", "density_file", "density_transient_iterations", "density_overflow_protection",
    "calc_bandcount", "bandcount_grid_dimension", "bandcount_grid_slice_dimensions[]", "bandcount_grid_bounds[]",
    "bandcount_grid_resolution[]", "bandcount_file", "bandcount_transient_iterations",
    "calc_lyapunov_exp", "num_lyapunov_exp", "lyapunov_steps", "lyapunov_eps", "lyapunov_transient_iterations",
    "lyapunov_file",
    "calc_symbolics", "num_last_symbol_states", "sort_symbols", "symbolic_file"};
// clang-format on

class Translator {
 public:
  Translator(const Pairs& pairs, Names& warnings) : pairs_(pairs), warnings_(warnings) {}

  Setting translate(const Path& folder) {
    Setting root{.kind = Setting::Kind::map};
    Setting& system = add_map(root, "system");
    Setting& axes = add_map(root, "scan");
    Setting& orbit = add_map(root, "orbit");
    analyses_ = &add_map(root, "analysis");
    put(root, "precision", pairs_.get("precision", "single"));
    files_ = &add_map(root, "gnuplot");

    check_choices();
    put(system, "type", {"map"});
    put(system, "source", system_file(folder));
    Setting& state = add_map(system, "state");
    // Orbits that share a grid must be neighbours in the scan, so the parameters' axes come first.
    add_values("parameter_dim", "parameter_state", "param", add_map(system, "parameters"), axes);
    add_values("state_dim", "initial_state", "state", state, axes);
    variables_ = state.items.size();
    if (pairs_.find("scan_iterations") == nullptr)
      pairs_.warn({}, "scan_iterations is not given; taking 10000");
    put(orbit, "steps", pairs_.get("scan_iterations", "10000"));

    add_statistics();
    add_last_states();
    const bool periods = add_period();
    put(orbit, "bound", periods ? pairs_.get("divergence_bound", "1e38") : Text{"1e38"});
    add_lyapunov();
    add_grid("density", "densityMatrixList.csv");
    add_grid("bandcount", "bandCounts.csv");
    add_symbols();
    if (analyses_->items.empty())
      throw InputError("the config switches no analysis on; set a key such as calc_period to true");
    return root;
  }

 private:
  void check_choices() const {
    const auto choice = [](const std::string& key, const Text& value, const Names& choices) {
      return Setting{.kind = Setting::Kind::scalar, .path = key, .text = value}.choice(choices);
    };
    const Text& type = pairs_.require("type", "map");
    if (choice("type", type, {"map", "diff"}) == 1) {
      pairs_.warn(
          type.span,
          "AnTGPU has no key for a step size, so type = diff is iterated as a map: nstate is the next "
          "state. If it is a derivative, convert the config to YAML and set type: ode");
    }
    const Text format = pairs_.get("output_format", "gnu");
    if (choice("output_format", format, {"gnu", "antstudio"}) == 1)
      pairs_.warn(format.span, "the antstudio format is not documented; writing gnuplot files in its place");
  }

  Text system_file(const Path& folder) const {
    Text name = pairs_.require("name", "henon");
    if (!name.value.ends_with(".c")) name.value += ".c";
    const Text* path = pairs_.find("path");
    if (path == nullptr) return name;
    std::string place = path->value;
    std::replace(place.begin(), place.end(), '\\', '/');
    const Path there = (Path(place) / name.value).lexically_normal();
    std::error_code ignored;
    if (exists(folder / there, ignored) || !exists(folder / name.value, ignored))
      return {there.string(), path->span};
    pairs_.warn(path->span,
                fmt::format("there is no {}; taking the {} beside the config", there.string(), name.value));
    return name;
  }

  void add_values(const std::string& count_key, const std::string& key, const std::string& stem,
                  Setting& values, Setting& axes) const {
    pairs_.require(count_key, "1");
    const u64 count = pairs_.count(count_key, stem == "state" ? 1 : 0, most_dimensions, 0);
    pairs_.warn_beyond(key, count, count_key);
    for (u64 i = 0; i < count; ++i) {
      const Text& value = pairs_.require(indexed(key, i), "(0.5)");
      const std::vector<Text> items = tuple_of(value);
      const std::string name = stem + std::to_string(i);
      put(values, name, items[0]);
      if (items.size() == 1) continue;
      if (items.size() != 4) {
        throw InputError(value.whole(),
                         fmt::format("{} has {} items; write a value with a decimal point, as in "
                                     "(0.5), or a range, as in (0, 1, 100, lin)",
                                     indexed(key, i), items.size()));
      }
      Setting& axis = add_map(axes, name, value.span);
      put(axis, "from", items[0]);
      put(axis, "to", items[1]);
      put(axis, "points", items[2]);
      put(axis, "endpoint", {"false"});
      if (items[3].value != "lin") put(axis, "spacing", items[3]);
    }
  }

  Setting& add_analysis(const std::string& name, const std::string& switched_by) {
    return add_map(*analyses_, name, pairs_.find(switched_by)->span);
  }

  void copy_if_given(Setting& map, const std::string& key, const std::string& from) const {
    if (const Text* value = pairs_.find(from)) put(map, key, *value);
  }

  void name_file(const std::string& content, const std::string& key, const std::string& default_name) {
    put(*files_, content, without_folder(pairs_.get(key, default_name), warnings_));
  }

  void add_statistics() {
    Setting* names = nullptr;
    for (const Names& row :
         {Names{"min", "calc_min_values", "min_value_file", "minvalues.csv"},
          Names{"max", "calc_max_values", "max_value_file", "maxvalues.csv"},
          Names{"mean", "calc_mean_values", "mean_value_file", "meanvalues.csv"},
          Names{"wave_number", "calc_wave_numbers", "wavenumber_file", "wavenumbers.csv"}}) {
      if (!pairs_.flag(row[1])) continue;
      if (names == nullptr) {
        Setting& options = add_analysis("statistics", row[1]);
        names = &add_list(options, "names");
        copy_if_given(options, "transient", "general_transient_iterations");
      }
      put(*names, "", {row[0]});
      name_file(row[0], row[2], row[3]);
    }
  }

  // AnTGPU switches an analysis off with a size of 0.
  bool is_on(const std::string& key, const std::string& size_key) const {
    return pairs_.flag(key) && pairs_.count(size_key, 0, largest_count, 1) != 0;
  }

  void add_last_states() {
    if (!is_on("calc_last_states", "last_states_num")) return;
    copy_if_given(add_analysis("last_states", "calc_last_states"), "count", "last_states_num");
    if (pairs_.flag("save_last_states")) name_file("last_states", "last_states_file", "lastStates.csv");
  }

  bool add_period() {
    if (!is_on("calc_period", "max_period_length")) return false;
    Setting& options = add_analysis("period", "calc_period");
    copy_if_given(options, "max", "max_period_length");
    copy_if_given(options, "tolerance", "compare_precision");
    name_file("period", "period_length_file", "periodLength.csv");
    for (const Names& row :
         {Names{"periodic_states", "save_periodic_trajectories", "period_file", "periods.csv"},
          Names{"acyclic_states", "save_acyclic_trajectories", "acyclic_file", "acyclic.csv"}}) {
      if (!pairs_.flag(row[1])) continue;
      if (analyses_->find("last_states") != nullptr) {
        name_file(row[0], row[2], row[3]);
      } else {
        pairs_.warn(pairs_.find(row[1])->span,
                    row[1] + " is ignored, because it needs calc_last_states = true");
      }
    }
    return true;
  }

  void add_lyapunov() {
    if (!pairs_.flag("calc_lyapunov_exp")) return;
    Setting& options = add_analysis("lyapunov", "calc_lyapunov_exp");
    copy_if_given(options, "exponents", "num_lyapunov_exp");
    copy_if_given(options, "every", "lyapunov_steps");
    copy_if_given(options, "epsilon", "lyapunov_eps");
    copy_if_given(options, "transient", "lyapunov_transient_iterations");
    put(options, "base", {"2"});
    name_file("lyapunov", "lyapunov_file", "lyapunovExpFile.csv");
  }

  void add_grid(const std::string& name, const std::string& default_file) {
    const std::string prefix = name + "_grid_";
    if (!is_on("calc_" + name, prefix + "dimension")) return;
    Setting& options = add_analysis(name, "calc_" + name);
    Setting& grid = add_map(options, "grid", options.key.span);
    const u64 rank = pairs_.count(prefix + "dimension", 1, variables_, 1);
    pairs_.warn_beyond(prefix + "bounds", rank, prefix + "dimension");
    for (u64 i = 0; i < rank; ++i) {
      const Text& bounds = pairs_.require(indexed(prefix + "bounds", i), "(0, 1)");
      const std::vector<Text> ends = tuple_of(bounds);
      if (ends.size() != 2)
        throw InputError(bounds.whole(), "bounds are two numbers with decimal points, as in (0, 1.5)");
      const std::string slice = indexed(prefix + "slice_dimensions", i);
      const std::string variable = "state" + std::to_string(pairs_.count(slice, 0, variables_ - 1, i));
      if (grid.find(variable) != nullptr)
        throw InputError(pairs_.get(slice, "").span,
                         fmt::format("the {} grid spans {} twice", name, variable));
      Setting& axis = add_map(grid, variable, bounds.span);
      put(axis, "from", ends[0]);
      put(axis, "to", ends[1]);
      copy_if_given(axis, "bins", indexed(prefix + "resolution", i));
    }
    copy_if_given(options, "transient", name + "_transient_iterations");
    name_file(name, name + "_file", default_file);
  }

  void add_symbols() {
    if (!pairs_.flag("calc_symbolics")) return;
    Setting& options = add_analysis("symbols", "calc_symbolics");
    copy_if_given(options, "count", "num_last_symbol_states");
    copy_if_given(options, "sort", "sort_symbols");
    name_file("symbols", "symbolic_file", "symbolFile.csv");
  }

  const Pairs& pairs_;
  Names& warnings_;
  Setting* analyses_ = nullptr;
  Setting* files_ = nullptr;
  u64 variables_ = 0;
};

}  // namespace

bool is_antgpu_config(const Path& path) { return path.extension() == ".cfg" || path.extension() == ".CFG"; }

Setting read_antgpu(const std::shared_ptr<const Source>& file, const Path& folder, Names& overrides,
                    Names& warnings) {
  Pairs pairs(file, known_keys, warnings);
  std::erase_if(overrides, [&](const std::string& assignment) { return pairs.override_with(assignment); });
  return with_warnings_in_errors(warnings, [&] { return Translator(pairs, warnings).translate(folder); });
}

}  // namespace dynscan
