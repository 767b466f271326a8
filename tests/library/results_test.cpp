// What the library gives, and what it says.
#include <cmath>
#include <numeric>

#include "library/fixture.hpp"

namespace dynscan::test {
namespace {

void expect_same_bits(const Dataset& memory, const Data& file) {
  ASSERT_FALSE(memory.results.empty());
  for (const auto* group : {&memory.coordinates, &memory.results}) {
    for (const Variable& variable : *group) {
      EXPECT_EQ(variable.shape, file.shape(variable.name)) << variable.name;
      const Bytes& bits = file.bits(variable.name);
      const Bytes own = variable.type == DataType::label ? join(variable.labels)
                                                         : Bytes(variable.values<char>(), bits.size());
      EXPECT_TRUE(own == bits) << variable.name;
    }
  }
}

std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "";
}

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(Library, LibraryTest);

TEST_P(Library, MemoryHoldsTheBitsOfTheCommandsFile) {
  const std::string basins = read_file(source_path("configs/basins.yaml"));
  // Bundles that workers share, with a survey pass; and rows that wait for their labels.
  for (const auto& [yaml, overrides] : std::vector<std::pair<std::string, Names>>{
           {long_scan, {"orbit.steps=80000"}}, {basins, {"scan.x.points=30", "scan.y.points=20"}}}) {
    Names options;
    for (const std::string& each : overrides) options = options + Names{"--set", each};
    const Data file = scan(yaml, options);
    const PlannedScan planned = PlannedScan::from_file(path("scan.yaml"), overrides);
    for (const int threads : {1, 3}) {
      RunSettings own = settings();
      own.threads = threads;
      const RunResult result = planned.run(own);
      ASSERT_TRUE(result.complete);
      expect_same_bits(result.dataset, file);
    }
  }
}

TEST_P(Library, LargeResultsAreWholeInMemoryThatAnEarlierRunUsed) {
  const auto run_counting = [&](const std::string& last) {
    return PlannedScan::from_text({endless_scan},
                                  {"scan.k={from: 0, to: " + last + ", points: 600001}", "orbit.steps=3"})
        .run(settings())
        .dataset;
  };
  const Dataset kept = run_counting("600000");
  run_counting("-1");
  const Dataset later = run_counting("1200000");
  u64 wrong = 0;
  for (u64 i = 0; i <= 600'000; ++i) {
    wrong += std::abs(kept.at("mean").values<double>()[i] - 2.0 * static_cast<double>(i)) < 1e-6 ? 0 : 1;
    wrong += std::abs(later.at("mean").values<double>()[i] - 4.0 * static_cast<double>(i)) < 1e-6 ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0U);
}

TEST_P(Library, TheDatasetIsShownOnceWithItsCoordinatesAndTheResultsMemory) {
  for (const int threads : {1, 7}) {
    std::vector<const void*> shown;
    RunSettings own = settings();
    own.threads = threads;
    own.callbacks.begun = [&](const Dataset& dataset) {
      EXPECT_EQ(dataset.at("k").values<double>()[0], 3);
      shown.push_back(dataset.at("mean").data.get());
    };
    const Dataset result = counting(3, 9).run(own).dataset;
    EXPECT_EQ(shown, std::vector<const void*>{result.at("mean").data.get()});
  }
}

TEST_P(Library, AnAxisFromAGivenFileOutlivesItAtAnyAlignment) {
  std::vector<double> values(300'001);
  std::iota(values.begin(), values.end(), 1);
  for (const std::size_t padding : {std::size_t{0}, std::size_t{3}}) {
    std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (300001,), }";
    header.resize(118 + padding, ' ');
    header.insert(0,
                  Bytes("\x93NUMPY\1\0", 8) + Packer().put(static_cast<std::uint16_t>(header.size())).take());
    const auto plan = [&](const std::vector<double>& axis) {
      const InputFiles files{{"k.npy", FileContent::copy_of({header, bytes_of(axis)})}};
      return PlannedScan::from_text({.yaml = endless_scan, .files = files},
                                    {"scan.k={file: k.npy}", "orbit.steps=3"});
    };
    const PlannedScan planned = plan(values);
    std::vector<double> spoilt(values.size(), 7);
    spoilt[200'000] = NAN;
    EXPECT_NE(refusal_of([&] { plan(spoilt); }).find("not all its values are finite"), std::string::npos);
    const Dataset result = planned.run(settings()).dataset;
    EXPECT_TRUE(std::equal(values.begin(), values.end(), result.at("k").values<double>()));
    EXPECT_TRUE(std::equal(values.begin(), values.end(), result.at("mean").values<double>(),
                           [](double k, double mean) { return std::abs(mean - 2 * k) < 1e-6; }));
  }
}

TEST_P(Library, OtherNumbersNeedNeitherACompilerNorTheDisk) {
  EXPECT_EQ(mean_of_counting(1, 9), 5);
  {
    const ScopedVariable cache("DYNSCAN_CACHE", path("cache"));
    const ScopedVariable compiler("DYNSCAN_CXX", "/no/such/compiler");
    EXPECT_EQ(mean_of_counting(3, 99), 150);
    EXPECT_FALSE(exists("cache"));
    release_caches();
    if (backend() == "cpu") {
      EXPECT_THROW(mean_of_counting(3, 99), std::runtime_error);
    }
  }
  EXPECT_EQ(mean_of_counting(2, 9), 10);
}

TEST_P(Library, ProgressAndNamedWarningsGoToTheCallerAndNothingIsPrinted) {
  std::vector<u64> done;
  Names warnings;
  RunSettings own = settings();
  own.callbacks.progress = [&](u64 points, u64 total) {
    done.push_back(points);
    EXPECT_EQ(total, 2U);
  };
  own.callbacks.warning = [&](const Warning& warning) {
    warnings.push_back(warning.name + ": " + warning.text);
  };
  testing::internal::CaptureStderr();
  const PlannedScan beyond_the_grid = counting(-1, 9);
  beyond_the_grid.run(own);
  beyond_the_grid.run({.backend = backend(), .output = path("scan.h5")});
  EXPECT_THROW(beyond_the_grid.run({.output = program_path()}), ConfigError);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(done.front(), 0U);
  EXPECT_EQ(done.back(), 2U);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_TRUE(contains(warnings[0], "outside_grid: in 1 of 2 bundles"));
  EXPECT_EQ(info("scan.h5", "/warning_names/0"), "outside_grid");
}

TEST_P(Library, BadInputIsAConfigErrorWithTheCommandsMessage) {
  write("scan.yaml", logistic + "orbit: {stpes: 10}\nanalysis: {period: {}}\n");
  EXPECT_EQ(refusal_of([&] { PlannedScan::from_file(path("scan.yaml")); }) + "\n",
            dynscan({{"run", path("scan.yaml")}}).err);
  const PlannedScan good = counting(1, 9);
  EXPECT_TRUE(contains(refusal_of([&] { good.run({.backend = "gpu"}); }), "backend cannot be 'gpu'"));
  EXPECT_TRUE(contains(refusal_of([&] { good.run({.threads = -1}); }), "threads is -1"));
  EXPECT_TRUE(contains(refusal_of([&] { good.run({.checkpoint_seconds = 0}); }), "checkpoint_seconds is 0"));
  const PlannedScan huge = PlannedScan::from_text({endless_scan}, {"scan.k={from: 0, to: 1, points: 1e13}"});
  EXPECT_TRUE(contains(refusal_of([&] { huge.run(settings()); }), "name an output file"));

  RunSettings own = settings();
  own.output = path("scan.h5");
  ASSERT_TRUE(good.run(own).complete);
  EXPECT_TRUE(contains(refusal_of([&] { counting(2, 9).run(own); }), "holds a different scan"));
  own.overwrite = true;
  ASSERT_TRUE(counting(2, 9).run(own).complete);
  EXPECT_EQ(Data(path("scan.h5"))["mean"], (Values{10, 0}));
  EXPECT_THROW(good.describe().at("maen"), std::out_of_range);
}

}  // namespace
}  // namespace dynscan::test
