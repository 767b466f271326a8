// A kernel's text must depend on a scan's shape alone, so that other numbers compile nothing.
#include <fmt/core.h>

#include <cmath>
#include <regex>

#include "codegen/kernel_source.hpp"
#include "config/config.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

namespace fs = std::filesystem;

// The settings that docs/reference/commands.md names as part of the shape, and those that are expressions of
// the state, whose numbers are literals.
bool is_shape(const Setting& setting) {
  static const std::regex shape(
      R"(system\.(equations|define|record|events|blocks|rule|boundary)\b.*|.*\.(sites|exponents|when)|)"
      R"(system\.(sites|shape|nodes|agents\.rules)\b.*|section\.zero)");
  return std::regex_match(setting.path, shape);
}

std::optional<double> number_in(const Setting& setting) {
  char* end = nullptr;
  const double value = std::strtod(setting.text.value.c_str(), &end);
  const bool whole_text = !setting.text.value.empty() && *end == '\0';
  return setting.kind == Setting::Kind::scalar && whole_text ? std::optional(value) : std::nullopt;
}

void find_numbers(Setting& setting, std::vector<Setting*>& numbers) {
  if (is_shape(setting)) return;
  if (number_in(setting)) numbers.push_back(&setting);
  for (Setting& item : setting.items) find_numbers(item, numbers);
}

// Each number gets a value near its own, and those that a graph would simplify or merge with others.
// Returns how many of the changed scans were valid.
int check_other_numbers(Scan scan, const std::string& name) {
  const std::string text[] = {generate_kernel(scan, Target::cpu).text(),
                              generate_kernel(scan, Target::gpu).text()};
  std::vector<Setting*> numbers;
  find_numbers(scan.resolved, numbers);
  int valid = 0;
  for (Setting* setting : numbers) {
    const std::string before = setting->text.value;
    const double value = number_in(*setting).value_or(0);
    // A flow's last state alone needs no samples.
    if (scan.system.is<Ode>() && setting->path == "analysis.last_states.count" && value == 1) continue;
    std::vector<double> others{value == std::round(value) ? value + 3 : value * 0.93};
    if (setting->path.starts_with("system.") || setting->path.ends_with("transient"))
      others.insert(others.end(), {0, 1, 2});
    for (const double other : others) {
      setting->text.value = fmt::format("{}", other);
      try {
        const Scan changed = from_stored(to_stored(scan), name);
        for (const Target target : {Target::cpu, Target::gpu}) {
          EXPECT_TRUE(generate_kernel(changed, target).text() == text[static_cast<int>(target)])
              << name << ": " << setting->path << " from " << before << " to " << other;
        }
        ++valid;
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): not every number suits every setting
      }
    }
    setting->text.value = before;
  }
  return valid;
}

TEST(Shape, NoNumberOfAnExampleChangesItsKernel) {
  int valid = 0;
  for (const auto& entry : fs::recursive_directory_iterator(source_path("configs"))) {
    if (entry.path().extension() == ".yaml" || entry.path().extension() == ".cfg")
      valid += check_other_numbers(load_config(entry.path(), {}).scan, entry.path().filename());
  }
  EXPECT_GT(valid, 1000);
}

DYNSCAN_ON_BOTH_BACKENDS(Arguments);

TEST_P(Arguments, OtherNumbersUseTheSameKernelAndGiveTheirOwnResults) {
  const Names cache{"DYNSCAN_CACHE=" + path("cache").string()};
  const auto kernels = [&] { return std::distance(fs::directory_iterator(path("cache")), {}); };
  const std::string yaml = R"(
system: {type: map, state: {x: 1}, parameters: {a: 0.5, b: 0}, equations: {x: a*x + b}}
scan: {b: {from: 0, to: 1, points: 2}}
orbit: {steps: 3}
analysis: {last_states: {count: 1}}
)";
  EXPECT_EQ(scan(yaml, {}, 1, cache)["last_states"], (Values{0.125, 1.875}));
  const auto at_first = kernels();
  EXPECT_GT(at_first, 0);
  const Data other =
      scan(yaml,
           {"--set", "system.parameters.a=2", "--set", "system.state.x=0", "--set", "scan.b.to=4", "--set",
            "scan.b.points=3", "--set", "orbit.steps=5", "--set", "analysis.last_states.count=2"},
           1, cache);
  EXPECT_EQ(other["last_states"], (Values{0, 0, 30, 62, 60, 124}));
  EXPECT_EQ(kernels(), at_first);
}

}  // namespace
}  // namespace dynscan::test
