#include <random>

#include "config/config.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

const std::string good = R"(system:
  type: map
  state: {x: 0.25, y: 0.25}
  parameters: {a: 1.4, b: 0.3}
  define: {square: x^2}
  equations:
    x: 1 + y - a*square
    y: b*x
scan:
  a: {from: 0, to: 2, points: 10}
  x: {from: 0, to: 1, points: 10}
orbit: {steps: 1000, transient: 100}
analysis:
  period: {max: 64}
  density: {grid: {x: {from: -2, to: 2, bins: 10}}}
)";

std::string changed(const std::string& from, const std::string& to, std::string text = good) {
  return text.replace(text.find(from), from.size(), to);
}

class BadConfig : public ProgramTest {
 protected:
  std::string error_of(const std::string& yaml, const Names& overrides = {}) const {
    write("scan.yaml", yaml);
    try {
      load_config(path("scan.yaml"), overrides);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }
};

TEST_F(BadConfig, IsReportedOnceLikeACompilersErrorAndNothingIsWritten) {
  write("scan.yaml", changed("a*square", "aa*x^2"));
  write("kept.h5", "precious");
  const std::string message =
      "scan.yaml:7:16: unknown name 'aa' in the equation for x; did you mean 'a'?\n"
      "    x: 1 + y - aa*x^2\n"
      "               ^~\n";
  const Outcome alone = dynscan({run()});
  EXPECT_EQ(alone.code, 2);
  EXPECT_EQ(alone.err, message);
  for (const Names& arguments : {run("kept.h5") + Names{"--overwrite"}, Names{"check", "scan.yaml"}}) {
    const Outcome together = dynscan({arguments, 3});
    EXPECT_EQ(together.code, 2);
    EXPECT_EQ(occurrences(together.err, message), 1U) << together.err;
  }
  EXPECT_FALSE(exists("scan.h5") || exists("scan.h5.lock") || exists("kept.h5.lock"));
  EXPECT_EQ(read_file(path("kept.h5")), "precious");
}

TEST_F(BadConfig, NamesThePlaceTheCauseAndTheWayOut) {
  struct Mistake {
    std::string from, to, message;
  };
  for (const Mistake& mistake : std::vector<Mistake>{
           {"steps", "stpes", "12:9: unknown key 'stpes' in orbit; did you mean 'steps'?"},
           {"period:", "periods:", "14:3: unknown key 'periods' in analysis; did you mean 'period'?"},
           {"max: 64", "max:64",
            "14:12: unknown key 'max:64' in analysis.period; YAML needs a space after the colon"},
           {"to: 2,", "to: 2,5,", "10:22: unknown key '5' in scan.a; write numbers without commas"},
           {"period:", "first_time: {when: x > 1, stop: true}\n  period:",
            "first_time.stop ends each orbit early, but period needs the whole orbit"},
           {"b: 0.3", "a: 0.3", "4:24: 'a' is given twice in system.parameters; remove one"},
           {"b: 0.3", "b: 0.3, x: 1", "4:32: 'x' is declared twice"},
           {"    y: b*x\n", "", "6:3: the variable y has no equation; add one"},
           {"    y: b*x\n", "    y: b*x\n    yy: 0\n",
            "9:5: 'yy' in system.equations is not a variable of system.state; did you mean 'y'?"},
           {"x^2}", "u + 1, u: 2*square}", "5:12: cyclic definition: square -> u -> square"},
           {"x^2}", "x^2, f(v): f(v)}", "5:25: cyclic definition: f -> f"},
           {"x^2}", "x^2, unused: q}", "5:33: unknown name 'q' in the definition of unused"},
           {"b: 0.3", "b: x", "4:27: the value of b changes along the orbit"},
           {"b: 0.3", "b: 1/0", "4:27: the value of b is not a finite number"},
           {"y: 0.25", "y: y", "3:23: cyclic initial values: y -> y"},
           {"b*x", "b x", "8:10: unexpected 'x' in the equation for y; write out every operator"},
           {"b*x", "b(x)",
            "8:8: 'b' is used as a function in the equation for y; to multiply, write b*(...)"},
           {"b*x", "\"b*(x\"", "missing ')' in the equation for y"},
           {"b*x", "sine(x)", "8:8: unknown function 'sine' in the equation for y; did you mean 'sin'?"},
           {"b*x", "atan2(x)", "8:8: 'atan2' is given 1 argument in the equation for y; it takes 2"},
           {"b*x", "0 < x < 1", "8:14: a chain of comparisons"},
           {"b*x", "x < 0 ? 1 : 2", "put an expression with ? and : in quotes"},
           {"b*x", "!x", "8:8: YAML takes a leading '!' for a tag"},
           {"b*x", "x); system(\"touch pwned\"); (x", "8:9: unmatched ')' in the equation for y"},
           {"x^2}", "mod(x, 2)}", "5:20: 'mod(x' was cut at a comma"},
           {"b*x", std::string(300, '(') + "x" + std::string(300, ')'), "more than 200 levels of nesting"},
           {"    y: b*x", "\ty: b*x", "8:1: this is not valid YAML"},
           {"transient: 100", "transient: 1e3",
            "12:33: orbit.transient is 1,000, which leaves nothing of an orbit of 1,000 steps"},
           {"max: 64", "max: 1001",
            "14:17: analysis.period.max is 1,001, but the orbit has only 1,000 steps"},
           {"steps: 1000", "steps: 10.5", "12:16: orbit.steps is 10.5; it must be a whole number"},
           {"2, points: 10", "2, points: 0", "10:31: the axis a is empty"},
           {"to: 2, points", "to: 0, points", "10:3: the axis a is empty: it runs from 0 to 0"},
           {"{from: 0, to: 2, points: 10}", "[]", "10:3: the axis a is empty"},
           {"2, points: 10", "2, points: 10, spacing: log", "10:3: the log axis a runs from 0 to 2"},
           {"to: 2, points", "to: 1e308, points", "10:3: the axis a overflows"},
           {"1, points: 10}", "1, points: 1e15}\n  y: {from: 0, to: 1, points: 1e15}",
            "12:3: with the axis y the number of points overflows"},
           {"  a: {from", "  aa: {from",
            "10:3: the axis 'aa' is neither a parameter nor a variable; did you mean 'a'?"},
           {"scan:\n", "scan:\n  y: [0]\n",
            "10:3: with a result for each bundle, axes that name variables must come last; order them as a, "
            "y, x"},
           {"2, points: 10", "2, points: 10, carry: true", "10:42: only the last axis can carry"},
           {"1, points: 10", "1, points: 10, carry: true",
            "11:42: the axis x sets the variable x, which carrying would overwrite"},
           {"{from: 0, to: 2, points: 10}", "{file: p.csv}", "10:3: a table's axis needs a name of its own"},
           {"a: {from: 0, to: 2, points: 10}", "point: {file: p.csv}", "10:17: cannot open"},
           {"bins: 10}", "bins: 1e6}, y: {from: 0, to: 1, bins: 1e6}",
            "15:53: analysis.density.grid cannot fit"},
           {"from: -2", "from: 2", "15:37: analysis.density.grid.x runs from 2 to 2, which is empty"},
           {"period: {max: 64}", "symbols: {partition: {LL: x < 0}}", "14:25: 'LL' cannot be a symbol"},
           {"period: {max: 64}", "lyapunov: {exponents: 3}",
            "14:25: analysis.lyapunov.exponents is 3; it must be a whole number from 1 to 2"},
           {"type: map", "type: mapp", "2:9: system.type cannot be 'mapp'; did you mean 'map'?"},
           {good, "", "the config is empty"},
           {good, "a: &a [*a]", "the config is too large"},
       }) {
    EXPECT_TRUE(contains(error_of(changed(mistake.from, mistake.to)), mistake.message));
  }
  EXPECT_TRUE(
      contains(error_of(changed("  a: {from", "  period: {from", changed("b: 0.3", "b: 0.3, period: 1"))),
               "10:3: 'period' cannot be scanned, because the output has a dataset of that name"));
  EXPECT_TRUE(contains(error_of(good, {"orbit.steps=1e15", "scan.x.points=1e6"}),
                       "would overflow the density's 64-bit counts"));
}

TEST_F(BadConfig, InAnOverrideIsShownThere) {
  EXPECT_TRUE(contains(error_of(good, {"orbit.step=5"}),
                       "--set:1:7: unknown key 'step' in orbit; did you mean 'steps'?"));
  EXPECT_TRUE(contains(error_of(good, {"system.parameters.bb=5"}),
                       "--set:1:19: the system has no parameter 'bb'; did you mean 'b'?"));
  EXPECT_TRUE(contains(error_of(good, {"orbit.steps"}), "no '='"));
  EXPECT_EQ(error_of(good, {"scan.a=[1, 2]", "analysis.density=null", "system.parameters.c=2",
                            "system.equations.y=c*x"}),
            "accepted");
}

// Whatever the mutation, the outcome is an InputError, or a scan that survives being stored.
TEST_F(BadConfig, NeverCrashesTheReader) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, so that failures repeat
  const std::string alphabet = "{}[]():,#&*!|'\"-+.^? \n\t0159exya";
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = good;
    for (auto edits = 1 + random() % 2; edits != 0; --edits) {
      text.replace(random() % text.size(), random() % 2, random() % 3, alphabet[random() % alphabet.size()]);
    }
    if (error_of(text) != "accepted") continue;
    ++accepted;
    const Scan scan = load_config(path("scan.yaml"), {}).scan;
    ASSERT_EQ(differences(from_stored(to_stored(scan), "stored"), scan), Names{}) << text;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace dynscan::test
