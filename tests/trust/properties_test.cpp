// What must hold in any system, tried on seeded random ones. Each system's coefficients are a table of
// points, so that one kernel serves many.
#include <numeric>
#include <random>

#include "trust/slopes.hpp"

namespace dynscan::test {
namespace {

// NOLINTBEGIN(cert-msc32-c,cert-msc51-cpp): seeded, so that failures repeat

using Long = long double;

double uniform(std::mt19937& random, double from, double to) {
  return from + (to - from) * static_cast<double>(random() % 4096) / 4096;
}

// A smooth term of x, and the same as a function. Arguments are kept within each function's range.
Sampled random_term(std::mt19937& random, int depth) {
  if (depth == 0) {
    const double a = uniform(random, -1, 1);
    const double b = uniform(random, 0.5, 1.5);
    return {fmt::format("({} + {}*x)", a, b), [=](Long x) { return a + b * x; }, {}};
  }
  using Rule = std::pair<std::string_view, Long (*)(Long, Long)>;
  static const std::vector<Rule> rules{
      {"({} - {})", [](Long a, Long b) { return a - b; }},
      {"({}*{})", [](Long a, Long b) { return a * b; }},
      {"({}/(1 + {}^2))", [](Long a, Long b) { return a / (1 + b * b); }},
      {"({0}^2/(2 + cos({1}) + {0}^2))", [](Long a, Long b) { return a * a / (2 + std::cos(b) + a * a); }},
      {"({1}*exp({0})/(exp({0}) + 1))", [](Long a, Long b) { return b / (1 + std::exp(-a)); }},
      {"({}*sqrt(1 + sin({})/2))", [](Long a, Long b) { return a * std::sqrt(1 + std::sin(b) / 2); }},
      {"sqrt({}^2 + exp({})^2)", [](Long a, Long b) { return std::hypot(a, std::exp(b)); }},
      {"((2 + tanh({}))^atan({}))", [](Long a, Long b) { return std::pow(2 + std::tanh(a), std::atan(b)); }},
      {"log(exp({}) + cosh({}))", [](Long a, Long b) { return std::log(std::exp(a) + std::cosh(b)); }},
      {"atan2({}, 2 + erf({}))", [](Long a, Long b) { return std::atan2(a, 2 + std::erf(b)); }},
      {"({1} + {0}/(exp({0}) - 1))", [](Long a, Long b) { return b + a / std::expm1(a); }},
      {"(cbrt(2 + sin({}))*asin(cos({})/2))",
       [](Long a, Long b) { return std::cbrt(2 + std::sin(a)) * std::asin(std::cos(b) / 2); }}};
  const Rule& rule = rules[random() % rules.size()];
  const Sampled a = random_term(random, depth - 1);
  const Sampled b = random_term(random, depth - 1);
  return {fmt::format(fmt::runtime(rule.first), a.term, b.term),
          [f = rule.second, a = a.exact, b = b.exact](Long x) { return f(a(x), b(x)); },
          {}};
}

// A damped flow of three variables with forcing, a sigmoid and a removable singularity. In `names`, `order`
// and `unit` it can be spelt in many ways.
struct Spelling {
  Names names{"x", "y", "z"};
  std::vector<std::size_t> order{0, 1, 2};
  Values unit{1, 1, 1};
  double time_unit = 1;

  std::string config(const std::string& orbit, const std::string& analysis) const {
    const Names starts{"c0", "0", "c1"};
    const Names rates{"c0*Y - X + c1*Y*Z + cos(c2*T)", "c3*X - Y - c1*X*Z + c4/(1 + exp(-8*Z))",
                      "c5*X/(1 - exp(-X)) - Z - Z^3/4"};
    std::string state;
    std::string equations;
    std::string plain = fmt::format("T: t/{}, divergence: -3 - 3*Z^2/4", time_unit);
    for (const std::size_t i : order) {
      state += fmt::format("{}: {}*{}, ", names[i], unit[i], starts[i]);
      equations += fmt::format("{}: {}*({}), ", names[i], unit[i] / time_unit, rates[i]);
      plain += fmt::format(", {}: {}/{}", "XYZ"[i], names[i], unit[i]);
    }
    return fmt::format(
        "system:\n  type: ode\n  state: {{{}}}\n  parameters: {{c0: 1, c1: 1, c2: 1, c3: 1, c4: 1, c5: 1}}\n"
        "  define: {{{}}}\n  equations: {{{}}}\n  record: [X, Y, Z, divergence]\n"
        "scan: {{point: {{file: points.csv}}}}\norbit: {{time: {}, {}}}\nanalysis: {{{}}}\n",
        state, plain, equations, 6 * time_unit, orbit, analysis);
  }
};

class Properties : public SlopeTest {
 protected:
  static constexpr std::size_t systems = 24;
  static constexpr std::size_t observables = 7;

  void write_coefficients() const {
    std::mt19937 random(12);
    std::string table = "c0,c1,c2,c3,c4,c5\n";
    for (std::size_t i = 0; i < 6 * systems; ++i)
      table += fmt::format("{}{}", uniform(random, -2, 2), i % 6 == 5 ? '\n' : ',');
    write("points.csv", table);
  }

  // The recorded terms, which are in the plain units and order.
  static Values recorded(const Values& all) {
    Values kept;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i % observables >= 3) kept.push_back(all[i]);
    }
    return kept;
  }
};
INSTANTIATE_TEST_SUITE_P(, Properties, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return each.param; });

TEST_P(Properties, DerivativesAgreeWithDifferencesInHigherPrecision) {
  std::mt19937 random(7);
  std::vector<Sampled> terms;
  for (int i = 0; i < 10; ++i) {
    terms.push_back(random_term(random, 2));
    for (int k = 0; k < 20; ++k) terms.back().places.push_back(uniform(random, -1.5, 1.5));
  }
  for (const auto& [precision, error] : {std::pair{"double", 1e-10}, {"single", 1e-4}}) {
    for_each_row(terms, one_step(terms, precision),
                 [error = error](const Sampled& sampled, double x, double value, double slope) {
                   EXPECT_NEAR(value, static_cast<double>(sampled.exact(x)), error * (1 + std::abs(value)));
                   EXPECT_NEAR(slope, std::abs(slope_by_differences(sampled, x)), error * (1 + slope));
                 });
  }
}

TEST_P(Properties, UnitsNamesAndOrderChangeNothing) {
  write_coefficients();
  const std::string analysis = "last_states: {}, statistics: [min, max, mean]";
  const Data plain = scan(Spelling{}.config("", analysis));
  const Data renamed = scan(Spelling{.names = {"n", "π", "exp2"}, .order = {2, 0, 1}}.config("", analysis));
  const Data rescaled = scan(Spelling{.unit = {1e-13, 3e7, 1e-6}, .time_unit = 1e-9}.config("", analysis));
  for (const std::string name : {"last_states", "min", "max", "mean"}) {
    EXPECT_EQ(recorded(renamed[name]), recorded(plain[name])) << name;
    EXPECT_TRUE(agree(recorded(rescaled[name]), recorded(plain[name]), 1e-6)) << name;
  }
}

TEST_P(Properties, MethodsAgreeAndExponentsSumToTheMeanDivergence) {
  write_coefficients();
  // An angle makes the flow carry all its vectors; a smooth one would take the last exponent from the
  // divergence.
  const Names with_an_angle{"--set", "system.state.phase=0",     "--set", "system.equations.phase=1",
                            "--set", "system.periodic.phase=2.5"};
  std::optional<Data> first;
  for (const std::string method : {"method: tsit5", "method: rosenbrock", "dt: 0.002"}) {
    const Data data =
        scan(Spelling{}.config(method, "last_states: {}, statistics: [mean], lyapunov: {}"), with_an_angle);
    if (!first) first = data;
    for (const std::string name : {"last_states", "mean", "lyapunov"})
      EXPECT_TRUE(agree(data[name], (*first)[name], 1e-6)) << method << ": " << name;
    for (std::size_t point = 0; point < systems; ++point) {
      const auto exponents = data["lyapunov"].begin() + static_cast<std::ptrdiff_t>(4 * point);
      EXPECT_NEAR(std::accumulate(exponents, exponents + 4, 0.0), data["mean"][8 * point + 7], 1e-6)
          << method;
    }
  }
}

TEST_P(Properties, AFixedParameterGivesTheBitsOfAScannedOne) {
  std::mt19937 random(3);
  Names fixed{"--set", "scan={}"};
  std::string row;
  for (int i = 0; i < 6; ++i) {
    const double value = uniform(random, -2, 2) / 3;
    fixed = fixed + Names{"--set", fmt::format("system.parameters.c{}={}", i, value)};
    row += fmt::format("{}{}", value, i == 5 ? '\n' : ',');
  }
  write("points.csv", "c0,c1,c2,c3,c4,c5\n" + row);
  for (const std::string precision : {"double", "single"}) {
    const std::string config =
        Spelling{}.config("", "last_states: {}, lyapunov: {exponents: 1}") + "precision: " + precision;
    const Data scanned = scan(config);
    const Data single = scan(config, fixed);
    for (const std::string name : {"last_states", "lyapunov"})
      EXPECT_EQ(single[name], scanned[name]) << precision << name;
  }
}

// NOLINTEND(cert-msc32-c,cert-msc51-cpp)

}  // namespace
}  // namespace dynscan::test
