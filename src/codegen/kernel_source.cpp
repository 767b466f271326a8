#include "codegen/kernel_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/shelf.hpp"
#include "codegen/emitter.hpp"
#include "codegen/headers.hpp"

namespace dynscan {
namespace {

constexpr std::size_t largest_unrolled_state = 10;

// They would not fit in the registers together.
bool has_many_vectors(const Scan& scan, Target target) {
  const u64 most_components = target == Target::gpu ? 64 : 9;
  return !scan.plan.runs_fields &&
         std::any_of(scan.plan.parts.begin(), scan.plan.parts.end(), [&](const KernelPart& part) {
           return part.tangent_vectors > 1 &&
                  part.tangent_vectors * scan.system.dimension() > most_components;
         });
}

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

// `table` is where the axis's own begins.
std::string sample_value(const Axis& axis, const SampleColumn& column, std::size_t table,
                         ArgumentBlock& arguments) {
  const auto in_table = [&](std::size_t offset) { return "tables + " + arguments.count(table + offset); };
  const std::string place = axis.kind == Axis::Kind::sobol ? "sobol_place(" + in_table(column.directions)
                                                           : "random_place(" + arguments.count(column.key);
  const std::string from = column.geometric ? in_table(column.factors) : arguments.number(column.from);
  return fmt::format("{}_sample({}, {}, {}, index))", column.geometric ? "geometric" : "linear", from,
                     arguments.number(column.to), place);
}

// The last axis varies fastest, so the indices are taken off from there.
std::string locate_function(const Scan& scan, ArgumentBlock& arguments) {
  std::string body;
  std::size_t input = 0;
  std::size_t table = 0;
  for (const Axis& axis : scan.axes) {
    std::string lines = "    index = point;\n";
    if (&axis != &scan.axes.front())
      lines += fmt::format("    point /= {0};\n    index -= point * {0};\n", arguments.count(axis.points));
    const std::string values = "tables + " + arguments.count(table);
    if (axis.is_range()) {
      const bool linear = axis.kind == Axis::Kind::linear;
      const std::string from = linear ? arguments.number(axis.from) : values;
      const std::string to = arguments.number(axis.to);
      lines += fmt::format("    input[{}] = {}_value({}, {}, {}, index);\n", input++,
                           linear ? "linear" : "geometric", from, to, arguments.count(axis.intervals));
    } else if (axis.is_sample()) {
      for (const SampleColumn& column : axis.sample_columns)
        lines += fmt::format("    input[{}] = {};\n", input++, sample_value(axis, column, table, arguments));
    } else {
      for (std::size_t column = 0; column < axis.targets.size(); ++column)
        lines += fmt::format("    input[{}] = ({})[index * {} + {}];\n", input++, values, axis.targets.size(),
                             column);
    }
    body.insert(0, lines);
    table += axis.table.size();
  }
  return fmt::format(
      "  static DYN_INLINE void locate(u64 point, const double* tables, double* input) {{\n    u64 "
      "index;\n{}  }}\n",
      body);
}

std::string system_struct(const Scan& scan, Target target, const std::string& members, Emitter& emitter,
                          ArgumentBlock& arguments) {
  std::string text = members;
  for (const auto& [name, type] : scan.plan.stepper_types)
    text += fmt::format("  using {} = {};\n", name, type);
  if (scan.system.source) {
    text +=
        "  using Memory = SourceMemory<opencl::user::dyn_Model>;\n"
        "  static DYN_INLINE void start_source(const Real* c, Real (&x)[dimension], const Moment& at) {\n"
        "    source_start<ScanSystem>(c, x, at);\n  }\n";
  } else {
    text += "  using Memory = Absent;\n";
  }
  // It could cost a GPU registers. A CPU can have it always, and so need not compile again.
  text += fmt::format("  static constexpr bool chooses_units = {};\n",
                      scan.plan.chooses_units || target == Target::cpu);
  text += locate_function(scan, arguments);
  text += emitter.prepare_function();
  return fmt::format("struct ScanSystem {{\n  static constexpr i64 constants = {};\n{}}};\n",
                     std::max<std::size_t>(emitter.constants(), 1), text);
}

std::string analyses_of(const Plan& plan, Pass pass) {
  Names types;
  for (std::size_t i = 0; i < plan.parts.size(); ++i) {
    if (plan.parts[i].pass == pass) types.push_back(fmt::format("{}<Settings{}>", plan.parts[i].type, i));
  }
  return join(types);
}

// What the kernel exports.
std::string entry_points(const Scan& scan) {
  const Plan& plan = scan.plan;
  if (plan.runs_fields) {
    return fmt::format(
        "namespace dyn {{\nusing ScanProgram = FieldProgram<ScanSystem, "
        "{}>;\n}}\nDYN_FIELD_ENTRIES(dyn::ScanProgram)\n",
        analyses_of(plan, Pass::main));
  }
  const auto orbit = [&](Pass pass) {
    return fmt::format("{}<ScanSystem, AnalysisList<{}>>", plan.orbit_type, analyses_of(plan, pass));
  };
  std::string text = fmt::format(
      "namespace dyn {{\nusing ScanProgram = Program<{}, {}>;\n}}\nDYN_ENTRIES(dyn::ScanProgram)\n",
      orbit(scan.first_pass()), orbit(Pass::main));
  if (scan.first_pass() == Pass::survey) text += "DYN_SURVEY_ENTRY(dyn::ScanProgram)\n";
  if (scan.last_pass == Pass::label) text += "DYN_LABEL_ENTRY(dyn::ScanProgram)\n";
  return text;
}

std::shared_ptr<const Preamble> preamble_for(const Scan& scan, Target target) {
  const Plan& plan = scan.plan;
  std::string text;
  if (scan.single_precision) text += "#define DYN_SINGLE\n";
  if (scan.system.dimension() > largest_unrolled_state) text += "#define DYN_LARGE_STATE\n";
  if (has_many_vectors(scan, target)) text += "#define DYN_MANY_VECTORS\n";
  if (target == Target::gpu) text += fmt::format("#define DYN_CREW {}\n", plan.crew);
  Names paths{"axis.hpp", "random.hpp"};
  for (const std::string& name : plan.runs_fields ? Names{"field.hpp"} : Names{"cpu.hpp", "gpu.hpp"})
    paths.push_back("entry/" + name);
  paths.insert(paths.end(), plan.headers.begin(), plan.headers.end());
  if (std::ranges::any_of(scan.axes, &Axis::is_sample)) paths.emplace_back("sample.hpp");
  if (!scan.reductions.empty()) paths.emplace_back("reduce/reduce.hpp");
  if (scan.system.source) paths.emplace_back("source/model.hpp");
  for (const KernelPart& part : plan.parts) paths.push_back("analyses/" + part.header);
  constexpr u64 most_kept = 16;
  return per_process<Shelf<Preamble>>(most_kept).lend(text + join(paths), [&] {
    Includer headers;
    for (const std::string& path : paths) headers.include("kernels/" + path);
    text += headers.text();
    return std::make_unique<Preamble>(Preamble{text, digest(text)});
  });
}

}  // namespace

KernelSource generate_kernel(const Scan& scan, Target target) {
  const Plan& plan = scan.plan;
  ArgumentBlock arguments(scan.single_precision);
  Emitter emitter(scan, target, arguments);
  const std::string members = emitter.members(plan.stepper);
  std::string parts;
  for (std::size_t i = 0; i < plan.parts.size(); ++i)
    parts += fmt::format("struct Settings{} {{\n  using System = ScanSystem;\n{}}};\n", i,
                         emitter.members(plan.parts[i].settings));
  const std::string system = system_struct(scan, target, members, emitter, arguments);

  KernelSource source;
  source.preamble = preamble_for(scan, target);
  if (scan.system.source) source.own_text = scan.system.source->code;
  source.own_text += fmt::format("namespace dyn {{\n{}{}{}}}\n{}", arguments.definition(), system, parts,
                                 entry_points(scan));
  if (!scan.reductions.empty())
    source.own_text += "DYN_REDUCE_ENTRY(add_rows)\nDYN_REDUCE_ENTRY(summarise)\n";
  source.arguments = arguments.content();
  source.registers = plan.registers;
  source.value_bytes = scan.single_precision ? 4 : 8;
  source.field = plan.runs_fields;
  if (scan.system.source) source.system_file = scan.system.source->file;
  // Lanes without an orbit cost some time, but a kernel for just so many orbits must be compiled.
  constexpr double seconds_for_operation = 1e-9;
  const double unit_steps = plan.orbit_steps * static_cast<double>(scan.layout.line_points);
  if (unit_steps * (plan.step_cost + 4) * seconds_for_operation > long_run_seconds)
    source.most_orbits = scan.layout.units();
  return source;
}

}  // namespace dynscan
