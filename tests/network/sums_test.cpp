// Each way of writing a sum gives what a plain loop does, and so do its derivatives.
#include <numbers>

#include "network/networks.hpp"

namespace dynscan::test {
namespace {

constexpr int summed_nodes = 37;

double x_at(int i) { return std::sin(1.7 * i) + 0.1 * i; }
double y_at(int i) { return 1.5 + std::cos(0.9 * i); }
double dense_weight(int i, int j) { return link_weight(i, j) + 0.5; }

double add_up(const std::function<double(int)>& term) {
  double sum = 0;
  for (int j = 0; j < summed_nodes; ++j) sum += term(j);
  return sum;
}

struct WrittenSum {
  std::string text;
  std::function<double(int i, int j)> term;
};

// S is sparse, and D dense.
std::vector<WrittenSum> written_sums() {
  constexpr int n = summed_nodes;
  const auto s = link_weight;
  const auto d = dense_weight;
  const auto x = x_at;
  const auto y = y_at;
  const auto degree = [=](int i) { return add_up([=](int k) { return d(i, k); }); };
  const auto only = [](int j, double value) { return j == 0 ? value : 0; };
  return {
      {"sum(j, sin(x[j] - x - a))", [=](int i, int j) { return std::sin(x(j) - x(i) - 0.3); }},
      {"sum(k, y[k]*cos(2*(x - x[k]) + y))",
       [=](int i, int j) { return y(j) * std::cos(2 * (x(i) - x(j)) + y(i)); }},
      {"sum(j, a*S[i,j]*sin(x[j] - x))", [=](int i, int j) { return 0.3 * s(i, j) * std::sin(x(j) - x(i)); }},
      {"sum(j, S[j,i]*tanh(x[j] - y))", [=](int i, int j) { return s(j, i) * std::tanh(x(j) - y(i)); }},
      {"sum(j, D[j,i]*(x[j] - x))", [=](int i, int j) { return d(j, i) * (x(j) - x(i)); }},
      {"sum(j, if(S[i,j] > 0, j*D[i,j]*y[j], 0))",
       [=](int i, int j) { return s(i, j) > 0 ? j * d(i, j) * y(j) : 0; }},
      {"sum(j, S[i,j]*x[j] - exp(S[j,i])*y[j])",
       [=](int i, int j) { return s(i, j) * x(j) - std::exp(s(j, i)) * y(j); }},
      {"sum(j, D[i,j]*x[j]/degree[j])", [=](int i, int j) { return d(i, j) * x(j) / degree(j); }},
      {"sum(j, G*sin(x - x[j]))",
       [=](int i, int j) { return std::exp(0.3 * (j - i) / n) * std::sin(x(i) - x(j)); }},
      {"sum(j, (1 + a*cos(2*pi*(i - j)/N))*sin(x[j] - x))",
       [=](int i, int j) {
         return (1 + 0.3 * std::cos(2 * std::numbers::pi * (i - j) / n)) * std::sin(x(j) - x(i));
       }},
      {"sum(j, if(j != i, 1/(w[j] - w), 0))",
       [=](int i, int j) { return j != i ? 1.0 / (j * j - i * i) : 0; }},
      {"sum(j, if(j > 0, w[j - 1]*x/N^2, 0))",
       [=](int i, int j) { return j > 0 ? (j - 1) * (j - 1) * x(i) / (n * n) : 0; }},
      {"sum(j, if(j < 9, x[j] - x, 0))", [=](int i, int j) { return j < 9 ? x(j) - x(i) : 0; }},
      {"sum(j, sin(y[j] - y)/(y[j] - y))",
       [=](int i, int j) { return i == j ? 1 : std::sin(y(j) - y(i)) / (y(j) - y(i)); }},
      {"sum(j, (x[j] - mean(x))^2*y[j + 1])",
       [=](int, int j) { return std::pow(x(j) - add_up(x) / n, 2) * y((j + 1) % n); }},
      {"x[i - 1] + x[2]*y[two]", [=](int i, int j) { return only(j, x((i + n - 1) % n) + x(2) * y(2)); }},
  };
}

DYNSCAN_ON_BOTH_BACKENDS(Sums);

TEST_P(Sums, AgreeWithPlainLoopsWhetherFactoredOrWritten) {
  write("S.mtx", links_as_matrix_market(summed_nodes));
  write("D.csv", links_as_text(summed_nodes, 0.5));
  const std::vector<WrittenSum> sums = written_sums();
  Names squares, names;
  for (int i = 0; i < summed_nodes; ++i) squares.push_back(std::to_string(i * i));
  std::string definitions;
  for (const WrittenSum& sum : sums)
    definitions +=
        fmt::format("    {}: '{}'\n", names.emplace_back("s" + std::to_string(names.size())), sum.text);
  const std::string yaml = fmt::format(R"yaml(
system:
  type: network
  nodes: 37
  parameters: {{a: 0.3, two: 2}}
  data: {{S: {{file: S.mtx}}, D: {{file: D.csv}}, w: [{}]}}
  state: {{x: sin(1.7*i) + 0.1*i, y: 1.5 + cos(0.9*i)}}
  equations: {{x: x, y: y}}
  record: [{}]
  define:
    degree: sum(j, D[i,j])
    G: exp(a*(j - i)/N)
{}orbit: {{steps: 1}}
analysis: {{last_states: {{}}}}
)yaml",
                                       join(squares), join(names), definitions);
  for (const std::string change : {"system.sums=factored", "system.sums=written", "precision=single"}) {
    const Values values = scan(yaml, {"--set", change})["last_states"];
    for (std::size_t k = 0; k < sums.size(); ++k) {
      Values found, expected;
      for (int i = 0; i < summed_nodes; ++i) {
        found.push_back(values[i * (sums.size() + 2) + 2 + k]);
        expected.push_back(add_up([&](int j) { return sums[k].term(i, j); }));
      }
      EXPECT_TRUE(agree(found, expected, change == "precision=single" ? 5e-4 : 1e-12))
          << sums[k].text << ", " << change;
    }
  }
}

// The same system is written out node by node as an ordinary map, whose derivatives share no code with a
// sum's.
TEST_P(Sums, HaveTheExponentsOfTheSystemWrittenOut) {
  constexpr int nodes = 7;
  write("S.mtx", links_as_matrix_market(nodes));
  const std::string rest =
      "orbit: {steps: 20000, transient: 1000}\nanalysis: {lyapunov: {exponents: 7}, last_states: {count: "
      "1}}\n";
  const Data network = scan(R"yaml(
system:
  type: network
  nodes: 7
  data: {S: {file: S.mtx}}
  state: {x: 0.1*i}
  define: {input: "sum(j, S[i,j]*tanh(x[j] - 2*x))"}
  equations:
    x: 0.1*i + 0.5*cos(x) + 0.1*input[i + 1] + sum(j, sin(x[j] - x - 1) + x[j]*x/9)/20 + sum(j, sin(x[j] - x)/(9 + i - j))
)yaml" + rest);
  Names state, equations;
  for (int i = 0; i < nodes; ++i) {
    state.push_back(fmt::format("x{0}: 0.1*{0}", i));
    std::string text = fmt::format("x{0}: 0.1*{0} + 0.5*cos(x{0})", i);
    for (int j = 0; j < nodes; ++j) {
      const int next = (i + 1) % nodes;
      if (link_weight(next, j) != 0)
        text += fmt::format(" + 0.1*{}*tanh(x{} - 2*x{})", link_weight(next, j), j, next);
      text +=
          fmt::format(" + (sin(x{1} - x{0} - 1) + x{1}*x{0}/9)/20 + sin(x{1} - x{0})/{2}", i, j, 9 + i - j);
    }
    equations.push_back(text);
  }
  const Data plain = scan(fmt::format("system: {{type: map, state: {{{}}}, equations: {{{}}}}}\n{}",
                                      join(state), join(equations), rest));
  EXPECT_EQ(network["status"], Values{1});
  EXPECT_TRUE(agree(network["last_states"], plain["last_states"], 1e-12));
  EXPECT_TRUE(agree(network["lyapunov"], plain["lyapunov"], 2e-4));
}

TEST_P(Sums, AreTheSameBitsForADenseAndASparseMatrix) {
  const auto with_links = [&](const std::string& file) {
    return scan(R"yaml(
system:
  type: network
  nodes: 12
  state: {x: uniform()}
  define: {f: 4*x*(1 - x)}
  equations: {x: "f + 0.02*sum(j, A[i,j]*(f[j] - f))"}
orbit: {steps: 200}
analysis: {last_states: {}, lyapunov: {}}
)yaml",
                {"--set", "system.data={A: {file: " + file + "}}"});
  };
  write("A.mtx", links_as_matrix_market(12));
  // More than an eighth of it is links, so its rows are stepped through whole.
  write("A.txt", links_as_text(12));
  const Data sparse = with_links("A.mtx");
  EXPECT_GT(sparse["lyapunov"][0], 0.1);
  EXPECT_EQ(with_links("A.txt").differing(sparse, {"last_states", "lyapunov"}), Names{});
}

}  // namespace
}  // namespace dynscan::test
