#include "codegen/kernel_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "codegen/emitter.hpp"
#include "codegen/headers.hpp"

namespace dynscan {
namespace {

constexpr std::size_t largest_unrolled_state = 10;

// Writes the headers out in place, each once, so that the text alone decides the compiled kernel.
class Includer {
 public:
  void include(const std::string& path) {
    if (!seen_.insert(path).second) return;
    constexpr std::string_view directive = "#include \"";
    std::string_view rest = kernel_header(path);
    while (!rest.empty()) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.starts_with(directive)) {
        include(std::string(line.substr(directive.size(), line.size() - directive.size() - 1)));
      } else if (line != "#pragma once") {
        text_.append(line).append("\n");
      }
    }
  }
  const std::string& text() const { return text_; }

 private:
  std::set<std::string> seen_;
  std::string text_;
};

std::size_t input_count(const Scan& scan) {
  std::size_t inputs = 0;
  for (const Axis& axis : scan.axes) inputs += axis.targets.size();
  return inputs;
}

std::string locate_function(const Scan& scan) {
  std::string body;
  u64 stride = scan.layout.points;
  std::size_t input = 0;
  std::size_t table = 0;
  for (const Axis& axis : scan.axes) {
    stride /= axis.points;
    const std::string index = fmt::format("point / {}ULL % {}ULL", stride, axis.points);
    for (std::size_t column = 0; column < axis.targets.size(); ++column) {
      std::string value = fmt::format("tables[{}ULL + {} * {}]", table + column, index, axis.targets.size());
      if (axis.kind == Axis::Kind::linear || axis.kind == Axis::Kind::geometric) {
        const std::string start = axis.kind == Axis::Kind::linear
                                      ? "linear_value(" + double_literal(axis.from)
                                      : fmt::format("geometric_value(tables + {}", table);
        value = fmt::format("{}, {}, {}ULL, {})", start, double_literal(axis.to), axis.intervals, index);
      }
      body += fmt::format("    input[{}] = {};\n", input++, value);
    }
    table += axis.table.size();
  }
  return fmt::format(
      "  static DYN_INLINE void locate(u64 point, const double* tables, double* input) {{\n{}  }}\n", body);
}

KernelSettings system_settings(const Scan& scan) {
  const System& system = scan.system;
  int cost = system.graph.cost(system.equations);
  for (const KernelPart& part : scan.plan.parts) cost += part.cost;

  if (system.flow) cost = 8 * (cost + 4 * static_cast<int>(system.dimension()));

  KernelSettings settings = scan.plan.stepper;
  settings.set_integer("dimension", system.dimension());
  settings.set_integer("observables", system.observables.size());
  settings.set_integer("inputs", std::max<std::size_t>(input_count(scan), 1));
  settings.set_integer("line_points", scan.layout.line_points);
  settings.set_integer("bundle_points", scan.layout.bundle_points);
  settings.set_integer("accumulator_words", scan.accumulator_words);
  settings.set_integer("scratch_words", scan.scratch_words);
  settings.set("status_result", std::int64_t{scan.result_index("status")});
  settings.set("bundle_status_result", std::int64_t{scan.result_index("bundle_status")});
  settings.set("bound", scan.bound);
  settings.set_integer("steps", scan.steps);
  settings.set("step_cost", std::int64_t{cost});
  // A lap of a cycle cannot pause, so it must stay short in time.
  settings.set("longest_cycle", std::int64_t{std::clamp((1 << 24) / (cost + 1), 512, 1 << 20)});
  const unsigned depends = system.graph.depends(system.equations) | system.graph.depends(system.observed);
  const bool remembers = system.source && (system.source->has_memory || system.source->uses_time);
  settings.set("autonomous", (depends & (on_time | on_noise)) == 0 && !remembers);
  settings.set("has_source", system.source.has_value());
  if (system.source) {
    settings.set("source_gives_rates", system.flow);
    // An array cannot be empty.
    const Nodes parameters = system.parameters.empty() ? Nodes{system.observed[0]} : system.parameter_values;
    settings.set_integer("source_parameter_count", parameters.size());
    settings.functions.push_back({"source_parameters", parameters});
  }

  KernelSettings::Integers angles;
  Nodes circumferences;
  for (std::size_t i = 0; i < system.dimension(); ++i) {
    const bool angle = system.circumferences[i] != no_node;
    angles.push_back(angle ? 1 : 0);
    // The others are not used, and a field gives no state to read them from.
    const Node unused = system.field ? system.field->beyond_edge[i] : system.observed[i];
    circumferences.push_back(angle ? system.circumferences[i] : unused);
  }
  settings.set("is_angle", angles);
  settings.functions.insert(settings.functions.end(), {{"initial", system.initial},
                                                       {"step", system.equations},
                                                       {"observe", system.observed},
                                                       {"circumferences", circumferences}});
  return settings;
}

// The threads that a GPU should give each orbit.
u64 crew_size(const Scan& scan) {
  constexpr u64 idle_threads = 16'384;  // About a warp for each scheduler of a large GPU.
  // All threads of a crew store results, which suits only an analysis that stores nothing else.
  if (!scan.steady() || scan.flow.section_zero != no_node || scan.plan.parts.size() != 1) return 1;
  const u64 crew = std::bit_ceil(scan.plan.parts[0].tangent_vectors);
  return crew <= 32 && scan.layout.units() <= idle_threads / crew ? crew : 1;
}

}  // namespace

KernelSource generate_kernel(const Scan& scan) {
  Includer headers;
  const bool field = scan.system.field.has_value();
  for (const char* name : {"axis", "random"}) headers.include(fmt::format("kernels/{}.hpp", name));
  for (const std::string& name :
       field ? Names{"entry/field"}
             : Names{"entry/cpu", "entry/gpu", scan.system.flow ? "orbit/flow" : "orbit/map"})
    headers.include(fmt::format("kernels/{}.hpp", name));
  Emitter emitter(scan);
  KernelSource source;
  source.value_bytes = scan.single_precision ? 4 : 8;
  source.registers = static_cast<int>(2 * scan.system.dimension() + input_count(scan));
  std::string system = emitter.members(system_settings(scan));
  if (scan.system.source) {
    headers.include("kernels/source/model.hpp");
    source.system_file = scan.system.source->file;
    system +=
        "  using Memory = SourceMemory<opencl::user::dyn_Model>;\n"
        "  static DYN_INLINE void start_source(const Real* c, Real (&x)[dimension], const Moment& at) {\n"
        "    source_start<ScanSystem>(c, x, at);\n  }\n";
  } else {
    system += "  using Memory = Absent;\n";
  }
  if (scan.system.flow) {
    const bool zeros = scan.flow.section == Flow::Section::zero || scan.flow.section == Flow::Section::maxima;
    system += fmt::format("  using Method = {};\n  using Section = {}Section<ScanSystem>;\n",
                          Names{"Rk4", "Tsit5", "Rosenbrock"}[static_cast<std::size_t>(scan.flow.method)],
                          zeros ? "Zero" : "Timed");
  }

  std::string parts;
  Names survey;
  Names main;
  for (std::size_t i = 0; i < scan.plan.parts.size(); ++i) {
    const KernelPart& part = scan.plan.parts[i];
    headers.include("kernels/analyses/" + part.header);
    parts += fmt::format("struct Settings{} {{\n  using System = ScanSystem;\n{}}};\n", i,
                         emitter.members(part.settings));
    (part.pass == Pass::survey ? survey : main).push_back(fmt::format("{}<Settings{}>", part.type, i));
    source.registers += part.registers;
  }
  if (scan.system.flow) source.registers *= 2;
  source.field = field;
  const auto orbit = [&](const Names& analyses) {
    return fmt::format("{}Orbit<ScanSystem, AnalysisList<{}>>", scan.system.flow ? "Flow" : "Map",
                       join(analyses));
  };

  if (scan.single_precision) source.text += "#define DYN_SINGLE\n";
  if (scan.system.dimension() > largest_unrolled_state) source.text += "#define DYN_LARGE_STATE\n";
  source.crew = crew_size(scan);
  source.most_orbits = scan.layout.units();
  source.text += headers.text();
  if (scan.system.source) source.text += scan.system.source->code;
  source.text += fmt::format(
      "namespace dyn {{\n"
      "struct ScanSystem {{\n  static constexpr i64 constants = {};\n{}{}{}}};\n"
      "{}"
      "using ScanProgram = {};\n"
      "}}  // namespace dyn\n"
      "DYN_{}ENTRIES(dyn::ScanProgram)\n",
      std::max<std::size_t>(emitter.constants(), 1), system, locate_function(scan),
      emitter.prepare_function(), parts,
      field ? fmt::format("FieldProgram<ScanSystem, {}>", join(main))
            : fmt::format("Program<{}, {}>", orbit(survey.empty() ? main : survey), orbit(main)),
      field ? "FIELD_" : "");
  if (!survey.empty()) source.text += "DYN_SURVEY_ENTRY(dyn::ScanProgram)\n";
  if (scan.last_pass == Pass::label) source.text += "DYN_LABEL_ENTRY(dyn::ScanProgram)\n";
  return source;
}

}  // namespace dynscan
