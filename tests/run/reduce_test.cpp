// Means, deviations and extremes over a scan's last axes.
#include <algorithm>
#include <cmath>

#include "run/long_scan.hpp"

namespace dynscan::test {
namespace {

// Some orbits escape, some settle on a cycle, and the others are chaotic.
const std::string noisy_starts = R"(
system: {type: map, state: {x: 1.1*uniform()}, parameters: {r: 4}, equations: {x: r*x*(1 - x)}}
scan: {r: [3.2, 3.9, 4.5], rep: {realisations: 700}}
orbit: {steps: 600, transient: 100}
analysis: {last_states: {count: 3}, period: {max: 8}, first_time: {when: x > 0.95}}
reduce: {over: rep, with: [mean, std, min, max], keep: true}
)";

// Compares the reductions of a result with plain ones of its kept rows.
void check_against_rows(const Data& data, const std::string& name, std::size_t members,
                        bool has_codes = false) {
  SCOPED_TRACE(name);
  const Values& rows = data[name];
  const std::size_t width = rows.size() / data["status"].size();
  for (std::size_t i = 0; i < rows.size() / members; ++i) {
    Values counted;
    for (std::size_t member = 0; member < members; ++member) {
      const double value = rows[(i / width * members + member) * width + i % width];
      if (!std::isnan(value) && !(has_codes && value < 0)) counted.push_back(value);
    }
    const auto count = static_cast<double>(counted.size());
    long double mean = 0;
    long double squares = 0;
    for (const double value : counted) mean += static_cast<long double>(value) / count;
    for (const double value : counted) squares += (value - mean) * (value - mean);
    const Values expected = counted.empty() ? Values{0, NAN, NAN, NAN, NAN}
                                            : Values{count, static_cast<double>(mean),
                                                     static_cast<double>(std::sqrt(squares / (count - 1))),
                                                     std::ranges::min(counted), std::ranges::max(counted)};
    Values found;
    for (const char* ending : {"_count", "_mean", "_std", "_min", "_max"})
      found.push_back(data[name + ending][i]);
    EXPECT_TRUE(agree(found, expected, 1e-13)) << i;
  }
}

DYNSCAN_ON_BOTH_BACKENDS(Reduce);

TEST_P(Reduce, SummarisesThePointsAtWhichEachResultIsANumber) {
  for (const char* precision : {"precision=double", "precision=single"}) {
    const Data data = scan(noisy_starts, {"--set", precision});
    EXPECT_EQ(data.shape("last_states_std"), (std::vector<u64>{3, 3, 1}));
    EXPECT_NEAR(data["period_count"][0], 700 / 1.1, 30);
    EXPECT_EQ(data["period_mean"][0], 2);
    EXPECT_EQ(data["period_std"][0], 0);
    check_against_rows(data, "period", 700, true);
    for (const char* name : {"last_states", "multiplier", "first_time"}) check_against_rows(data, name, 700);
  }
  check_against_rows(scan(noisy_starts, {"--set", "reduce.over=[rep, r]"}), "last_states", 2100);
  check_against_rows(scan(noisy_starts, {"--set", "scan.rep.realisations=5"}), "last_states", 5);
}

TEST_P(Reduce, StoresNoRowsUnlessAskedAndGivesTheSameBitsInAnyPieces) {
  const Data kept = scan(noisy_starts);
  const Names rows{"first_time", "last_states", "multiplier", "period", "rep", "status"};
  for (const auto& [batch, ranks] : {std::pair{"37", 3}, {"1500", 1}}) {
    const Data data = scan(noisy_starts, {"--set", "reduce.keep=false", "--batch-points", batch}, ranks);
    for (const std::string& name : rows) EXPECT_FALSE(data.has(name)) << name;
    EXPECT_EQ(data.differing(kept), rows);
  }
  EXPECT_EQ(info("scan2.h5", "/status_counts"), info("scan1.h5", "/status_counts"));
  EXPECT_TRUE(contains(dynscan({{"export", "scan2.h5", "period_mean"}}).out, "r,period_mean\n3.2,2\n"));
  ASSERT_EQ(dynscan({{"pack", "scan2.h5", "-o", "packed.h5"}}).code, 0);
  EXPECT_EQ(Data(path("packed.h5")).differing(kept), rows);
}

TEST_P(Reduce, IsExactForValuesOfAnyMagnitude) {
  const std::string yaml = R"(
system:
  type: map
  state: {x: 0}
  parameters: {v: 0}
  define: {y: 'if(v == 7, -1/x, v)'}
  record: [y]
  equations: {x: x}
orbit: {steps: 1}
analysis: {last_states: {}}
reduce: {over: v}
)";
  const auto reduced = [&](const std::string& values) {
    const Data data = scan(yaml + "scan: {v: [" + values + "]}", {"--batch-points", "2"});
    return Values{data["last_states_mean"][1], data["last_states_std"][1]};
  };
  EXPECT_EQ(reduced("1e300, 3e-300, -1e300"), (Values{3e-300 / 3, 1e300}));
  EXPECT_EQ(reduced("1.7e308, 1.7e308, 1.7e308"), (Values{1.7e308, 0}));
  EXPECT_EQ(reduced("-0.1, -0.1, -0.1, -0.1, -0.1, -0.1, -0.1"), (Values{-0.1, 0}));
  EXPECT_EQ(reduced("2^52 + 1, 2^52 + 2, 2^52 + 3"), (Values{0x1p52 + 2, 1}));
  EXPECT_EQ(reduced("0, 2^-1073, 2^-1072"), (Values{0x1p-1073, 0x1p-1073}));
  EXPECT_TRUE(agree(reduced("5"), {5, NAN}));
  EXPECT_TRUE(agree(reduced("1, 7, 2"), {-INFINITY, NAN}));
}

// More terms than the words of a sum have spare bits for.
TEST(ExactSums, AreCarriedWhenTheyAreMerged) {
  const Accumulator digits{Accumulator::Merge::digits, 4};
  Words sum{0x7fffffff, 0, 0, 0};
  for (int doubling = 0; doubling < 62; ++doubling) merge_accumulator(digits, Words(sum).data(), sum.data());
  const std::vector<dyn::i64> found(sum.begin(), sum.end());
  const dyn::Leading leading(found.data(), 4);
  EXPECT_EQ(std::ldexp(leading.divided_by(0x1p62), leading.exponent), 0x7fffffff);
}

TEST_P(Reduce, IntegratesOverASobolSampleOfAFlowBesideADensity) {
  const Data data = scan(R"(
system: {type: ode, state: {x: 1}, parameters: {k: 1, s: 1}, equations: {x: -s*k*x}}
scan: {s: [1, 2], point: {sobol: 4096, ranges: {k: [0, 1], x: [1, 3]}}}
orbit: {time: 1, sample: 0.5}
analysis: {last_states: {}, density: {grid: {x: {from: 0, to: 3, bins: 1}}}}
reduce: {over: point, with: mean})");
  EXPECT_TRUE(agree(data["last_states_mean"], {2 * (1 - std::exp(-1)), 1 - std::exp(-2)}, 1e-3));
  EXPECT_EQ(data["density"], (Values{8192, 8192}));
  EXPECT_FALSE(data.has("k") || data.has("last_states_std"));
}

TEST_P(Reduce, TakesEachSiteOfAFieldWithItsNegativeIntegers) {
  const std::string yaml = R"(
system:
  type: lattice
  shape: [12]
  cells: int
  state: {u: 0}
  parameters: {p: 0.5}
  equations: {u: 'u + if(uniform() < p, 1, -1)'}
scan: {p: [0.1, 0.5, 1], rep: {realisations: 150}}
orbit: {steps: 20}
analysis: {last_states: {}, statistics: [std]}
reduce: {over: rep, with: [mean, std, min, max], keep: true})";
  const Data data = scan(yaml);
  EXPECT_EQ(data["last_states_count"], Values(36, 150));
  EXPECT_NEAR(data["last_states_mean"][0], -16, 1);
  for (const char* name : {"last_states", "std"}) check_against_rows(data, name, 150);
  // Slices this short end before all the fields of a batch have started.
  EXPECT_EQ(scan(yaml, {"--batch-points", "300", "--checkpoint-every", "1ms"}).differing(data), Names{});
  EXPECT_EQ(scan(yaml, {"--batch-points", "7"}, 2).differing(data), Names{});
}

TEST_P(Reduce, CountsNothingTwiceAfterKills) {
  const std::string yaml = R"(
system: {type: map, state: {x: 0}, parameters: {a: 0.5}, equations: {x: a*x + normal()}}
scan: {a: [0.5, 0.9, 1.1], rep: {realisations: 400}}
orbit: {steps: 30000}
analysis: {statistics: [mean, std], frequency: {of: x, samples: 256}}
reduce: {over: rep, with: [mean, std, max]})";
  const Data unbroken = scan(yaml);
  EXPECT_TRUE(agree(unbroken["std_mean"], {1 / std::sqrt(0.75), 1 / std::sqrt(0.19), NAN}, 0.005));
  const auto done = [&] { return exists("scan.h5") ? info("scan.h5", "/points_done") : "0"; };
  int kills = 0;
  for (const auto& [batch, ranks] : {std::pair{"24", 1}, {"50", 2}, {"16", 1}}) {
    const std::string before = done();
    const auto process = start(
        {run() + Names{"--batch-points", batch, "--threads", "1", "--checkpoint-every", "20ms"}, ranks});
    ASSERT_TRUE(eventually([&] { return !process->running() || done() != before; }));
    process->kill_all();
    kills += process->wait().code != 0 ? 1 : 0;
  }
  EXPECT_GT(kills, 0);
  ASSERT_EQ(dynscan({run()}).code, 0);
  EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
  EXPECT_EQ(info("scan.h5", "/status_counts"), info("scan1.h5", "/status_counts"));
}

// The unfinished one has a finished bundle, a partial sum and orbits in flight. Never make these files anew.
TEST_P(Reduce, FilesOfFormat1OpenAndResume) {
  for (const char* name :
       {"reduced.yaml", "reduced.h5", "reduced_unfinished.h5", "reduced_unfinished.h5.restart"})
    std::filesystem::copy(source_path("tests/fixtures/format1") / name, path(name));
  EXPECT_TRUE(contains(dynscan({{"run", "reduced.yaml"}}).err, "reduced.h5 is complete already"));
  EXPECT_EQ(Data(path("reduced_unfinished.h5"))["bundle_status"], (Values{1, 0}));
  const Outcome outcome = dynscan({{"resume", "reduced_unfinished.h5", "--backend", backend()}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.err, "anew"), 0U) << outcome.err;
  EXPECT_EQ(Data(path("reduced_unfinished.h5")).differing(Data(path("reduced.h5"))), Names{});
}

using ReduceInput = ProgramTest;

TEST_F(ReduceInput, IsRefusedWhereItMakesNoSense) {
  write("scan.yaml", noisy_starts);
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"reduce.over=r", "must be the scan's last; order them as rep, r"},
           {"reduce.over=reps", "did you mean 'rep'"},
           {"reduce.with=[median]", "cannot be 'median'"},
           {"reduce.with=[]", "is empty"},
           {"scan={}", "no axis to reduce over"},
           {"analysis={attractors: {}}", "attractors cannot be reduced"},
           {"analysis={bandcount: {}}", "nothing to reduce"},
           {"analysis={last_states: {count: 1e7}}", "exact sums for one bundle would take 16"}}) {
    const Outcome outcome = dynscan({run() + Names{"--set", setting}});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, message));
  }
  const Outcome carried =
      dynscan({run() + Names{"--set", "scan={r: {values: [3, 4], carry: true}}", "--set", "reduce.over=r"}});
  EXPECT_TRUE(contains(carried.err, "carried sweep cannot be reduced"));
}

}  // namespace
}  // namespace dynscan::test
