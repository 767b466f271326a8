// Properties that hold for all inputs, tried on seeded random ones; and the limits on inputs.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "config/table.hpp"
#include "config/text_file.hpp"
#include "config/xpp/convert.hpp"
#include "config/yaml.hpp"
#include "model/scope.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

Setting yaml_of(const std::string& text) { return parse_yaml(decode_text("scan.yaml", text)); }

class Parsers : public ProgramTest {
 protected:
  std::string pick(const Names& choices) { return choices[random() % choices.size()]; }

  std::string mutated(std::string text, const Names& pieces) {
    for (auto edits = 1 + random() % 3; edits != 0; --edits) {
      const std::size_t at = random() % (text.size() + 1);
      text.replace(at, random() % 3, pick(pieces));
    }
    return text;
  }

  struct Sum {
    std::string text;
    double value = 0;
  };

  // Small whole numbers keep the arithmetic exact, whatever is fused.
  Sum arithmetic(int depth) {
    Sum sum;
    for (auto terms = 1 + random() % 3; terms != 0; --terms) {
      const bool minus = random() % 2 == 0;
      sum.text += minus ? pick({"-", " - ", "−"}) : sum.text.empty() ? "" : pick({"+", " + "});
      double product = 1;
      for (auto factors = 1 + random() % 2; factors != 0; --factors) {
        const auto digit = static_cast<double>(random() % 4);
        const bool inner = depth > 0 && random() % 3 == 0;
        const Sum factor =
            inner ? arithmetic(depth - 1) : Sum{fmt::format("{}", digit) + pick({"", ".0", "e0"}), digit};
        const bool squared = !inner && random() % 4 == 0;
        sum.text += inner ? pick({"(", "( "}) + factor.text + ")"
                          : factor.text + (squared ? pick({"^2", "**2"}) : "");
        sum.text += factors > 1 ? "*" : "";
        product *= squared ? factor.value * factor.value : factor.value;
      }
      sum.value += minus ? -product : product;
    }
    return sum;
  }

  std::mt19937_64 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, so that failures repeat
};

TEST_F(Parsers, ArithmeticKeepsItsValueAlsoThroughConversion) {
  for (int round = 0; round < 500; ++round) {
    const Sum sum = arithmetic(2);
    ASSERT_EQ(constant_value({sum.text, {}}, "it"), sum.value) << sum.text;
    Setting config = yaml_of(xpp::convert(decode_text("m.ode", "x'=" + sum.text)).yaml);
    ASSERT_EQ(config.find("system")->find("equations")->find("x")->number(), sum.value) << sum.text;
  }
}

TEST_F(Parsers, TablesKeepEveryBitHoweverTheyAreSaved) {
  for (int round = 0; round < 500; ++round) {
    const std::string separator = pick({",", ";", "\t", " ", " | "});
    const std::string end = pick({"\n", "\r\n", "\r", "\n\n"});
    const bool comma = separator != "," && random() % 2 == 0;
    const std::string minus = pick({"-", "−"});
    std::string text =
        fmt::format("{}a{}b{}", pick({"", "\xef\xbb\xbf", "Points of run 3" + end}), separator, end);
    Values values;
    for (int i = 0; i < 6; ++i) {
      const auto digits = static_cast<double>(random() >> 11);
      const double size = std::ldexp(digits, static_cast<int>(random() % 200) - 150);
      std::string cell = fmt::format("{:.16e}", size);
      if (comma) cell[1] = ',';
      values.push_back(random() % 2 == 0 ? -size : size);
      text += (values.back() < 0 ? minus : "") + cell + (i % 2 == 0 ? separator : end);
    }
    ASSERT_EQ(parse_table(decode_text("p.csv", text), {"a", "b"}).values, values) << text;
  }
}

TEST_F(Parsers, TextSurvivesBeingWrittenAsYaml) {
  const Names pieces{"a", " ", ":", ",", "#",  "?", "-",    "'", "\"", "{",
                     "]", "&", "*", "!", "\n", "α", "null", "~", "%",  "\\"};
  for (int round = 0; round < 2000; ++round) {
    Setting root = yaml_of("a: {b: {c: 1}}");
    std::string text;
    for (auto count = random() % 5; count != 0; --count) text += pick(pieces);
    root.find("a")->find("b")->find("c")->text.value = text;
    const std::string written = to_yaml(root);
    ASSERT_EQ(yaml_of(written).find("a")->find("b")->find("c")->word().value, text) << written;
  }
}

// Any exception but an InputError fails the test.
TEST_F(Parsers, DamagedInputIsReadOrRefused) {
  const Names pieces{"",  "(", ")",  "[", "]", "{", "}", ",", ";", "=", "'", "\"", "..",
                     "j", "%", "\\", "#", "@", "-", "^", "0", "x", "t", " ", "\n", "\xff"};
  const auto exercise = [&](const std::string& sample, const auto& parse) {
    int accepted = 0;
    for (int round = 0; round < 1000; ++round) {
      try {
        parse(decode_text("input", mutated(sample, pieces)));
        ++accepted;
      } catch (const InputError& error) {
        const std::string message = error.what();
        ASSERT_TRUE(message.starts_with("input")) << message;
        ASSERT_FALSE(contains(message, "run this: this is not valid YAML"));
      }
    }
    EXPECT_GT(accepted, 10) << sample;
    EXPECT_LT(accepted, 1000) << sample;
  };
  exercise("if(x < 1/2, -a^2, 3.5e1*(x + 1))", [](const auto& source) {
    parse_expression({source->text, {source}}, "it");
  });
  exercise("a;b\n1,5;-2\n0,25;1/4\n", [](const auto& source) { parse_table(source, {"a", "b"}); });
  exercise(henon, parse_yaml);
  exercise(read_file(source_path("tests/data/neurons.ode")), xpp::convert);
  exercise(read_file(source_path("tests/data/operators.ode")), xpp::convert);
}

TEST_F(Parsers, ExplainTheTrapsOfYaml) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"e: {x: if(x < 1, x, x)}", "1:8: 'if(x < 1' was cut at a comma"},
           {"e: {x: max(x, 1, 2)}", "1:8: 'max(x' was cut at a comma"},
           {"e: {a: 1,5}", "1:10: unknown key '5' in e; write numbers without commas"},
           {"e: {x: x < 1 ? 1 : 2}", "put an expression with ? and : in quotes"},
           {"x: x < 1\n  ? 1\n  : 2", "put an expression with ? and : in quotes"},
           {"e: {x: x[1] - x}", "an expression with an index, such as x[1], needs quotes"},
           {"x: - x", "write a leading minus without a space"},
           {"e:\n\u00a0\u00a0x: 1", "no-break spaces"},
           {"e:\n  x:\u00a01", "no-break spaces"},
           {"e:\n  x:\u00a01\n  y: 2", "no-break spaces"},
           {"```yaml\nx: 1\n```", "remove the lines of backquotes"},
           {"My scan\nsystem: {}", "if the text above is a title"}}) {
    try {
      yaml_of(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const InputError& error) {
      EXPECT_TRUE(contains(error.what(), message));
    }
  }
  EXPECT_EQ(to_yaml(yaml_of("a: 1\r\n\t\r\n\t# a remark\r\nb:\t2\t\r\n\t")), "a: 1\nb: 2\n");
  write("scan.yaml", "scan: {r: [3,2, 3,5], x: [1,2,3]}");
  const std::string said = dynscan({{"check", "scan.yaml"}}).err;
  EXPECT_TRUE(contains(said, "warning: scan.r is read as 4 values"));
  EXPECT_EQ(occurrences(said, "warning"), 1U);
}

std::string repeated(const std::string& text, std::size_t times) { return join(Names(times, text), ""); }

TEST_F(Parsers, RefuseWhatIsPastTheLimitsInLittleMemory) {
  const auto laughs = [](const std::string& first) {
    std::string text = "a0: &a0 " + first + "\n";
    for (int i = 1; i < 12; ++i)
      text += fmt::format("a{0}: &a{0} [{1}]\n", i, join(Names(10, fmt::format("*a{}", i - 1))));
    return text;
  };
  const std::string rest = "orbit: {steps: 1}\nanalysis: {statistics: {}}\n";
  std::string doubling =
      "system:\n  type: map\n  state: {x: 0}\n  equations: {x: f60(x)}\n  define:\n    f0(v): v\n";
  for (int i = 1; i <= 60; ++i) doubling += fmt::format("    f{0}(v): f{1}(v) + f{1}(v + 1)\n", i, i - 1);
  const std::string large = "the config is too large";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {laughs("lol"), large},
           {laughs(std::string(1'000'000, 'x')), large},
           {"a: " + repeated(std::string(1000, '['), 10'000), large},
           {"a: [" + repeated("1,", 5'000'000) + "1]", large},
           {repeated("- ", 1'000'000), large},
           {repeated(std::string(1000, ' '), 16'001), "is larger than the limit of 16 MB"},
           {",", "1:1: this is not valid YAML"},
           {logistic + rest + "seed: " + repeated("1+", 100'000) + "1", "more than 2000 operations in a row"},
           {logistic + rest + "seed: " + repeated("-", 100'000) + "1", "more than 200 levels of nesting"},
           {doubling + rest, "too many operations"}}) {
    write("scan.yaml", text);
    const Outcome outcome =
        dynscan({{"check", "scan.yaml"}, 1, {}, {"sh", "-c", R"(ulimit -d 1000000; exec "$@")", "sh"}});
    EXPECT_EQ(outcome.code, 2) << text.substr(0, 50);
    EXPECT_TRUE(contains(outcome.err, message)) << text.substr(0, 50);
  }
}

}  // namespace
}  // namespace dynscan::test
