// The section `investigation_methods`: its analyses, and the files that they write.
#include <fmt/core.h>

#include <algorithm>

#include "config/ant/translation.hpp"
#include "config/delimited.hpp"
#include "config/tree.hpp"

namespace dynscan::ant {
namespace {

class MethodReader {
 public:
  explicit MethodReader(Translation& into) : into_(into) {}

  void read(const Record& methods) {
    methods.with_keys(
        "general_trajectory_evaluations period_analysis regions_analysis symbolic_analysis "
        "lyapunov_exponents_analysis " +
        std::string(other_methods));
    const auto if_active = [&](const std::string& key, void (MethodReader::*add)(const Record&)) {
      if (const Record method = methods.record(key); method.flag("is_active")) (this->*add)(method);
    };
    if_active("general_trajectory_evaluations", &MethodReader::add_general);
    if_active("period_analysis", &MethodReader::add_period);
    if_active("regions_analysis", &MethodReader::add_regions);
    if_active("symbolic_analysis", &MethodReader::add_symbols);
    if_active("lyapunov_exponents_analysis", &MethodReader::add_lyapunov);
    for (const std::string_view key : split_cells(other_methods, ' '))
      skip_if_active(methods, std::string(key));
    if (last_states_ != 0)
      put(add_map(into_.analyses, "last_states"), "count", {std::to_string(last_states_)});
    if (into_.analyses.items.empty())
      methods.fail("", "no method that dynscan has is active, so there is nothing to compute");
  }

 private:
  static constexpr std::string_view other_methods =
      "band_counter spatial_evaluations rim_analysis symbolic_image_analysis dimensions_analysis "
      "frequency_analysis singular_value_analysis check_for_conditions";

  static void skip(const Record& holder, const std::string& key,
                   const std::string& reason = "it is not supported") {
    holder.warn(key, fmt::format("{} is left out: {}", key, reason));
  }
  static void skip_if_active(const Record& holder, const std::string& key) {
    if (holder.record(key).flag("is_active")) skip(holder, key);
  }
  static void skip_flags(const Record& method, const Names& keys) {
    for (const std::string& key : keys) {
      if (method.flag(key)) skip(method, key);
    }
  }

  // `options` has keys and values in turn.
  void add_file(const std::string& rows, const Text& name, const Names& options) {
    if (options.empty()) return put(into_.files, rows, name);
    Setting& file = add_map(into_.files, rows, name.span);
    put(file, "file", name);
    for (std::size_t i = 0; i < options.size(); i += 2) put(file, options[i], {options[i + 1], name.span});
  }

  void name_file(const std::string& rows, const Record& method, const std::string& key,
                 const std::string& usual_name, const Names& options = {}) {
    add_file(rows, without_folder(method.value(key, usual_name).text, method.warnings()), options);
  }

  u64 read_transient(const Record& method) const {
    return method.value("transient", "0").count(0, into_.steps - 1);
  }

  // The options of a file that needs so many last states.
  Names keep_states(u64 count) {
    last_states_ = std::max(last_states_, count);
    return {"last", std::to_string(count)};
  }

  void add_general(const Record& method) {
    method.with_keys("is_active transient saving min_max_values wave_numbers statistics pgm_output");
    const u64 transient = read_transient(method);
    Names wanted;
    const auto want = [&](const std::string& name, const Record& part, const std::string& key,
                          const std::string& usual_name, const Names& options = {}) {
      wanted.push_back(name);
      name_file(name, part, key, usual_name, options);
    };
    if (const Record part = method.record("min_max_values"); part.flag("is_active")) {
      part.with_keys("is_active min_vals_file max_vals_file");
      want("min", part, "min_vals_file", "min.tna");
      want("max", part, "max_vals_file", "max.tna");
    }
    if (const Record part = method.record("statistics"); part.flag("is_active")) {
      if (part.flag("mean_value")) want("mean", part, "mean_value_file", "mean_value.tna");
      skip_flags(part, {"standard_deviation", "average_velocity", "correlation_coefficient"});
    }
    // AnT counts them for each step, also in an ODE.
    if (const Record part = method.record("wave_numbers"); part.flag("is_active")) {
      want("wave_number", part, "wave_numbers_file", "wave_number.tna",
           into_.is_flow ? Names{"scale", into_.step_size} : Names{});
    }
    if (const Record part = method.record("saving"); part.flag("is_active")) add_saving(part, transient);
    skip_if_active(method, "pgm_output");
    if (wanted.empty()) return;
    Setting& options = add_map(into_.analyses, "statistics", method.span());
    Setting& names = add_list(options, "names");
    for (const std::string& name : wanted) put(names, "", {name});
    put(options, "transient", into_.duration(transient));
  }

  void add_saving(const Record& saving, u64 transient) {
    skip_flags(saving, {"cobweb", "velocity", "phase_portrait", "initial_states"});
    if (!saving.flag("trajectory", true)) return;
    if (saving.value("type", "time_oriented").choice({"time_oriented", "space_oriented"}) == 1 ||
        saving.flag("save_only_specific_area"))
      return skip(saving, "trajectory", "only time_oriented saving of the whole state space is supported");
    Names options = keep_states(into_.steps - transient);
    options.insert(options.end(), {"every", std::to_string(saving.value("points_step", "1").count(1))});
    if (!into_.step_size.empty() && !into_.is_flow) options.insert(options.end(), {"scale", into_.step_size});
    name_file("orbit", saving, "trajectory_file", "orbit.tna", options);
  }

  void add_period(const Record& method) {
    if (!into_.step_size.empty())
      return method.warn(
          "", "period_analysis is left out: as in AnT, it is for maps; in YAML, give the ODE a section");
    method.with_keys(
        "is_active max_period compare_precision period period_file cyclic_asymptotic_set cyclic_bif_dia_file "
        "acyclic_last_states acyclic_bif_dia_file cyclic_graphical_iteration cyclic_graph_iter_file "
        "acyclic_graphical_iteration acyclic_graph_iter_file using_last_points period_selections "
        "periods_to_select period_selection_file period_selection_file_extension");
    longest_period_ = at_most_steps(method, "max_period");
    Setting& options = add_map(into_.analyses, "period", method.span());
    put(options, "max", method.number("max_period", "128"));
    put(options, "tolerance", method.number("compare_precision", "1e-8"));
    put(options, "compare", {"last"});
    if (method.flag("period")) name_file("period", method, "period_file", "period.tna");
    for (const Names& row :
         {Names{"periodic_states", "cyclic_asymptotic_set", "cyclic_bif_dia_file", "bif_cyclic.tna"},
          Names{"acyclic_states", "acyclic_last_states", "acyclic_bif_dia_file", "bif_acyclic.tna"},
          Names{"periodic_cobweb", "cyclic_graphical_iteration", "cyclic_graph_iter_file",
                "cyclic_cobweb.tna"},
          Names{"cobweb", "acyclic_graphical_iteration", "acyclic_graph_iter_file", "acyclic_cobweb.tna"}}) {
      if (!method.flag(row[1])) continue;
      const bool cyclic = row[1].starts_with("cyclic");
      const Names last = keep_states(cyclic ? longest_period_ : at_most_steps(method, "using_last_points"));
      name_file(row[0], method, row[2], row[3], cyclic ? Names{} : last);
    }
    if (method.flag("period_selections")) add_selections(method);
  }

  u64 at_most_steps(const Record& method, const std::string& key) const {
    const u64 count = method.value(key, "128").count(1);
    if (count > into_.steps) {
      method.fail(key, fmt::format("{} is {}, but number_of_iterations is only {}", key, grouped(count),
                                   grouped(into_.steps)));
    }
    return count;
  }

  void add_selections(const Record& method) {
    const Text stem =
        without_folder(method.value("period_selection_file", "period_selection").text, method.warnings());
    const std::string extension = method.value("period_selection_file_extension", "tna").text.value;
    constexpr std::size_t most_files = 1000;
    const std::vector<Text> periods = method.numbers("periods_to_select");
    if (periods.size() > most_files)
      method.fail("periods_to_select", fmt::format("{} periods may be selected", grouped(most_files)));
    for (const Text& text : periods) {
      const std::string period =
          std::to_string(Setting{.kind = Setting::Kind::scalar, .path = "a period", .text = text}.count(1));
      if (into_.files.find("period_" + period) != nullptr) continue;
      add_file("period_" + period, {fmt::format("{}{}.{}", stem.value, period, extension), text.span}, {});
    }
  }

  void add_regions(const Record& method) {
    method.with_keys("is_active period_regions_file period_file");
    if (longest_period_ == 0 || into_.axes.items.size() != 2)
      return method.warn(
          "", "regions_analysis is left out: as in AnT, it needs period_analysis and a scan of mode 2");
    name_file("regions", method, "period_regions_file", "regions_period.tna");
  }

  void add_symbols(const Record& method) {
    if (!into_.step_size.empty())
      return method.warn("", "symbolic_analysis is left out: it is supported for maps");
    skip_flags(method, {"symbolic_entropy_approximate", "symbolic_entropy_exact"});
    const std::size_t function =
        method.value("symbolic_function", "using_<L/R>_symbolic_dynamics")
            .choice({"using_user_defined_symbolic_dynamics", "using_<L/R>_symbolic_dynamics",
                     "using_<+/->_symbolic_dynamics", "according_to_hybrid_state"});
    if (function > 1 || (function == 1 && into_.state.items.size() > 1)) {
      return method.warn(
          "symbolic_function",
          "symbolic_analysis is left out: symbols must come from the system file, or be L and R for "
          "a single variable");
    }
    const u64 count = name_symbol_files(method);
    if (count == 0) return;
    Setting& options = add_map(into_.analyses, "symbols", method.span());
    put(options, "count", {std::to_string(count), method.span()});
    if (function == 0) return;
    const std::string key = "critical_points_for_<L/R>_symbolic_dynamics";
    const std::vector<Text> points = method.numbers(key);
    if (points.size() != 1) method.fail(key, "a single variable has one critical point, as in (0.5)");
    Setting& partition = add_map(options, "partition");
    put(partition, "L", {into_.state.items.front().key.value + " < " + points[0].value});
    put(partition, "R", {"otherwise"});
  }

  // Returns how many last symbols the files need.
  u64 name_symbol_files(const Record& method) {
    u64 count = 0;
    if (method.flag("periodic_symbolic_sequence")) {
      count = longest_period_;
      if (count == 0)
        method.fail("periodic_symbolic_sequence", "periodic_symbolic_sequence needs period_analysis");
      name_file("periodic_symbols", method, "periodic_symbolic_sequence_file",
                "periodic_symbolic_sequence.tna");
    }
    if (!method.flag("symbolic_sequence", true)) return count;
    // AnT also leaves out the symbols that fill its first word.
    const u64 level = method.value("symbolic_description_level", "5").count(1);
    const u64 last = into_.steps - std::min(into_.steps, std::max(read_transient(method), level + 1));
    if (last != 0)
      name_file("symbols", method, "symbolic_sequence_file", "symbolic_sequence.tna",
                {"last", std::to_string(last)});
    return std::max(count, last);
  }

  void add_lyapunov(const Record& method) {
    method.with_keys(
        "is_active integration use_linearized_system epsilon initial_deviations transient "
        "number_of_exponents "
        "steps_between_reorthonormalization using_norm p exponents exponents_file dimension dimension_file "
        "status "
        "errors_file");
    Setting& options = add_map(into_.analyses, "lyapunov", method.span());
    put(options, "exponents", method.number("number_of_exponents", "1"));
    put(options, "every", method.number("steps_between_reorthonormalization", "1"));
    put(options, "epsilon", method.number("epsilon", "1e-7"));
    put(options, "transient", into_.duration(read_transient(method)));
    if (method.flag("exponents", true)) {
      name_file("lyapunov", method, "exponents_file", "lyapunov.tna",
                into_.step_size.empty() ? Names{} : Names{"scale", "1/(" + into_.step_size + ")"});
    }
    if (!method.flag("dimension")) return;
    put(options, "kaplan_yorke", {"true", method.span("dimension")});
    name_file("kaplan_yorke", method, "dimension_file", "lyapunov_dimension.tna");
  }

  Translation& into_;
  u64 longest_period_ = 0;  // 0 without a period analysis
  u64 last_states_ = 0;     // the most that a file needs
};

}  // namespace

void translate_methods(const Record& methods, Translation& into) { MethodReader(into).read(methods); }

}  // namespace dynscan::ant
