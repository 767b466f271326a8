// When an output holds a config's scan, and how it is said that it does not.
#include "scan/former_defaults.hpp"
#include "store/output.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

const std::string small_map =
    henon + "scan: {a: [1, 1.4], b: [0.3]}\norbit: {steps: 1000}\nanalysis: {period: {}}\n";
const std::string small_flow = R"(
system: {type: ode, state: {x: 1, y: 0}, equations: {x: y, y: -x}}
orbit: {time: 100}
section: {maxima: x}
analysis: {period: {}}
)";

class SameScan : public ProgramTest {
 protected:
  Scan read(const std::string& yaml, const Names& changes = {}) const {
    write("scan.yaml", yaml);
    return load_config(path("scan.yaml"), changes).scan;
  }
};

TEST_F(SameScan, DifferencesAreToldInPlainWords) {
  const Scan stored = read(small_map, {"seed=7"});
  for (const auto& [change, sentence] : std::map<std::string, std::string>{
           {"analysis.statistics={}", "the config has the analysis statistics, but the output does not"},
           {"scan.b=null", "the output has an axis b, but the config does not"},
           {"system.define.u=2*x", "the config has system.define.u = 2*x, but the output does not"},
           {"scan={b: [0.3], a: [1, 1.4]}",
            "the order of scan is a, b in the output, but b, a in the config"},
           {"scan.a=[1, 1.5]", "item 2 of scan.a is 1.4 in the output, but 1.5 in the config"},
           {"scan.a=[1]", "scan.a is [1, 1.4] in the output, but [1] in the config"},
           {"seed=null", "seed is 7 in the output, but 0 in the config, which leaves it to the default"}}) {
    EXPECT_EQ(differences(stored, read(small_map, {"seed=7", change})), Names{sentence});
  }
  const auto with_table = [&](const std::string& table) {
    write("p.csv", table);
    return read(small_map, {"scan={point: {file: p.csv}}"});
  };
  const Scan table = with_table("a,b\n1,2\n3,4\n");
  for (const auto& [text, words] : std::map<std::string, std::string>{
           {"a,b\n1,2\n3,5\n", "in row 2 of its numbers, b is 4 in the output, but 5 in the config"},
           {"a,b\n1,2\n", "it has 2 rows in the output, but 1 in the config"},
           {"a\n1\n", "its columns are a, b in the output, but a in the config"}}) {
    EXPECT_TRUE(contains(join(differences(table, with_table(text))), words));
  }
}

TEST_F(SameScan, AStoredValueStandsInForADefaultOnlyIfItWasTheDefault) {
  struct Case {
    std::string yaml;
    Names changes;
    std::string setting, former, other;
  };
  const std::string single = "precision=single";
  const std::string attractors = "analysis={attractors: {}}";
  for (const Case& each :
       std::vector<Case>{{small_map, {}, "analysis.period.tolerance", "1e-9", "1e-6"},
                         {small_map, {single}, "analysis.period.tolerance", "1e-4", "1e-9"},
                         {small_flow, {}, "analysis.period.tolerance", "1e-6", "1e-9"},
                         {small_flow, {}, "orbit.atol", "1e-10", "1e-7"},
                         {small_flow, {single}, "orbit.atol", "1e-7", "1e-10"},
                         {small_map, {attractors}, "analysis.attractors.tolerance", "1e-6", "1e-4"},
                         {small_map, {attractors, single}, "analysis.attractors.tolerance", "1e-4", "1e-3"},
                         {small_flow, {attractors}, "analysis.attractors.tolerance", "1e-4", "1e-6"},
                         {small_flow, {attractors, single}, "analysis.attractors.tolerance", "1e-3", "1e-4"},
                         {small_map,
                          {"analysis={bandcount: {grid: {x: {}}}}"},
                          "analysis.bandcount.grid.x.bins",
                          "1000",
                          "256"},
                         {small_map,
                          {"analysis={bandcount: {grid: {x: {}, y: {}}}}"},
                          "analysis.bandcount.grid.y.bins",
                          "256",
                          "1000"}}) {
    for (const std::string& value : {each.former, each.other}) {
      const Scan stored = read(each.yaml, each.changes + Names{each.setting + "=" + value});
      for (const bool left_out : {true, false}) {
        Setting wanted = stored.resolved;
        Setting* setting = &wanted;
        for (std::string_view rest = each.setting; setting->path != each.setting;
             rest.remove_prefix(rest.find('.') + 1))
          setting = setting->find(rest.substr(0, rest.find('.')));
        setting->text.value = "auto";
        setting->is_default = left_out;
        const bool same = left_out && value == each.former;
        EXPECT_EQ(adopt_former_defaults(stored, wanted).size(), same ? 1U : 0U)
            << each.setting << " " << value;
        EXPECT_EQ(differences(stored.resolved, wanted).empty(), same) << each.setting << " " << value;
      }
    }
  }
}

TEST_F(SameScan, OnlyAnOutputOfTheFirstRevisionHasFormerDefaults) {
  const Scan unrefined = read(small_map, {"analysis.period.refine=false"});
  create_output(path("new.h5"), unrefined, {.backend = "cpu"});
  EXPECT_TRUE(
      contains(dynscan({run("new.h5")}).err, "analysis.period.refine is false in the output, but true"));

  create_output(path("old.h5"), unrefined, {.backend = "cpu", .revision = first_revision});
  for (const Names& arguments : {run("old.h5"), Names{"resume", "old.h5"}}) {
    const Outcome outcome = dynscan({arguments});
    EXPECT_EQ(outcome.code, 0);
    EXPECT_TRUE(contains(outcome.err,
                         "keeps its stored analysis.period.refine = false in place of today's defaults"));
  }
  EXPECT_FALSE(Data(path("old.h5")).has("multiplier"));
}

TEST_F(SameScan, AResumeAcrossARevisionOfTheArithmeticWarnsOnceAndIsRecorded) {
  std::filesystem::copy(source_path("tests/fixtures/format1"), path(""),
                        std::filesystem::copy_options::recursive);
  const std::string revision = std::to_string(arithmetic_revision);
  const std::string warning =
      "ran with revision 1 of dynscan's arithmetic and goes on with revision " + revision;
  const Names resume{"resume", "steady_unfinished.h5", "--backend", "cpu"};
  std::string messages = dynscan({resume + Names{"--time-limit", "1ms"}}).err;
  messages += dynscan({resume}).err;
  EXPECT_EQ(occurrences(messages, warning), 1U) << messages;
  EXPECT_EQ(info("steady_unfinished.h5", "/provenance/0/arithmetic_revision"), "1");
  EXPECT_EQ(info("steady_unfinished.h5", "/provenance/1/arithmetic_revision"), revision);
  EXPECT_TRUE(contains(dynscan({{"info", "steady_unfinished.h5"}}).out, "arithmetic revision " + revision));
}

}  // namespace
}  // namespace dynscan::test
