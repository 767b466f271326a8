#include "export/export.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "store/hdf5.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

namespace fs = std::filesystem;

Names split(const std::string& text, char separator) {
  Names parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Names last_cells(const std::string& csv) {
  Names cells = split(csv, '\n');
  cells.erase(cells.begin());
  for (std::string& line : cells) line.erase(0, line.rfind(',') + 1);
  return cells;
}

Values numbers(const Names& cells) {
  Values values;
  for (const std::string& cell : cells) values.push_back(std::stod(cell));
  return values;
}

std::string fixture(const std::string& name) {
  return source_path("tests/fixtures/format1/" + name).string();
}

class Exports : public ProgramTest {
 protected:
  std::string exported(const Names& arguments) const {
    const Outcome outcome = dynscan({Names{"export"} + arguments});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return outcome.out;
  }
  // The script gets the program's command line as "$@".
  Outcome in_shell(const std::string& script, const Names& arguments) const {
    return dynscan({arguments, 1, {}, {"bash", "-c", "set -o pipefail; " + script, "bash"}});
  }
};

TEST_F(Exports, GiveBackEveryValueOfPlainAndPackedFiles) {
  const Data data(fixture("map.h5"));
  for (const std::string name : {"mean", "last_states", "period", "density", "first_time", "status"}) {
    const std::string text = exported({fixture("map.h5"), name});
    EXPECT_TRUE(agree(numbers(last_cells(text)), data[name])) << name;
    EXPECT_EQ(exported({fixture("map_packed.h5"), name}), text) << name;
  }
  EXPECT_EQ(last_cells(exported({fixture("map.h5"), "symbols"})), data.strings("symbols"));
  EXPECT_TRUE(exported({fixture("map.h5"), "last_states"})
                  .starts_with("point,a,b,x,sample,variable,last_states\n0,1,0.3,-0.3,0,x,"));
  EXPECT_TRUE(contains(exported({fixture("map.h5"), "density"}), "\n1,1.4,0.3,-1.25,"));
}

TEST_F(Exports, NeverPassOffMissingPointsAsZeros) {
  const std::string file = fixture("map_unfinished.h5");
  const Data data(file);
  for (const auto& [name, marker] : {std::pair{"period", "status"}, {"bandcount", "bundle_status"}}) {
    const Outcome outcome = dynscan({{"export", file, name}});
    EXPECT_TRUE(contains(outcome.err, "is unfinished; values that are not computed are left empty"));
    Names expected;
    for (std::size_t i = 0; i < data[name].size(); ++i)
      expected.push_back(data[marker][i] != 0 ? std::to_string(std::lround(data[name][i])) : "");
    EXPECT_EQ(last_cells(outcome.out), expected);
    const auto missing = static_cast<std::size_t>(std::count(expected.begin(), expected.end(), ""));
    EXPECT_GT(missing, 0U);
    EXPECT_EQ(occurrences(exported({file, name, "--format", "gnuplot"}), " NaN\n"), missing);
  }
}

TEST_F(Exports, KeepTextAndSpecialNumbersAndFindBorders) {
  scan(R"(
system:
  type: map
  state: {mar1: 0}
  parameters: {a: 0, b: 1}
  define: {q: 0.1/a, r: sqrt(a)}
  equations: {mar1: 0}
  record: [q, r]
scan: {b: [1, 3], a: [-1, 0, 4]}
orbit: {steps: 2}
precision: single
analysis:
  last_states: {}
  symbols: {partition: {"=": a < 0, "0": b < 2 and a < 1, L: otherwise}, count: 2}
)");
  EXPECT_EQ(exported({"scan1.h5", "symbols"}),
            "b,a,symbols\n1,-1,'==\n1,0,'00\n1,4,LL\n3,-1,'==\n3,0,LL\n3,4,LL\n");
  EXPECT_TRUE(contains(exported({"scan1.h5", "last_states"}), "\n1,0,0,'mar1,0\n1,0,0,q,inf\n"));
  EXPECT_EQ(exported({"scan1.h5", "last_states", "--format", "gnuplot"}),
            "# b a sample last_states_mar1 last_states_q last_states_r\n"
            "1 -1 0 0 -0.1 NaN\n1 0 0 0 inf 0\n1 4 0 0 0.025 2\n\n"
            "3 -1 0 0 -0.1 NaN\n3 0 0 0 inf 0\n3 4 0 0 0.025 2\n");
  EXPECT_EQ(exported({"scan1.h5", "symbols", "--borders"}),
            "b_from,a_from,b_to,a_to,symbols_before,symbols_after\n"
            "1,-0.5,2,-0.5,'==,'00\n1,2,2,2,'00,LL\n2,-0.5,3,-0.5,'==,LL\n2,-0.5,2,2,'00,LL\n");
}

TEST_F(Exports, StreamResultsOfManySlabs) {
  constexpr std::size_t side = 401;
  const Data data = scan(henon + R"(
scan: {y: [0, 0.1], b: {from: 0, to: 0.4, points: 401}, a: {from: 0.1, to: 2, points: 401, spacing: log}}
orbit: {steps: 100}
analysis: {period: {max: 4, tolerance: 1e-3, refine: false}}
)");
  const Values& period = data["period"];
  EXPECT_EQ(dynscan({{"export", "scan1.h5", "period", "-o", "period.csv"}}).code, 0);
  EXPECT_TRUE(agree(numbers(last_cells(read_file(path("period.csv")))), period));
  const std::string plot = exported({"scan1.h5", "period", "--format", "gnuplot"});
  EXPECT_EQ(occurrences(plot, "\n\n\n"), 1U);
  EXPECT_EQ(occurrences(plot, "\n\n"), 2 * side);

  Values after;
  for (std::size_t i = 0; i < period.size(); ++i) {
    if (i % side != 0 && period[i - 1] != period[i]) after.push_back(period[i]);
    if (i / side % side != 0 && period[i - side] != period[i]) after.push_back(period[i]);
  }
  const std::string borders = exported({"scan1.h5", "period", "--borders"});
  EXPECT_TRUE(agree(numbers(last_cells(borders)), after));
  const auto first = std::adjacent_find(period.begin(), period.end(), std::not_equal_to()) - period.begin();
  const double edge = std::sqrt(data["a"][first] * data["a"][first + 1]);
  EXPECT_TRUE(agree(numbers(split(split(borders, '\n')[1], ',')),
                    {0, 0, edge, 0.0005, edge, period[first], period[first + 1]}, 1e-15));

  // A file appears whole or not at all.
  write("kept.csv", "precious");
  const Outcome cut = in_shell(R"(ulimit -f 100; "$@")", {"export", "scan1.h5", "period", "-o", "kept.csv"});
  EXPECT_EQ(cut.code, 1);
  EXPECT_TRUE(contains(cut.err, "cannot write kept.csv: File too large"));
  EXPECT_EQ(read_file(path("kept.csv")), "precious");
  for (const auto& entry : fs::directory_iterator(path(""))) EXPECT_NE(entry.path().extension(), ".tmp");
}

TEST_F(Exports, OfAHugeScanEndWhenThePipeCloses) {
  write("scan.yaml", logistic +
                         "scan: {r: {from: 0, to: 4, points: 1e10, endpoint: false}}\n"
                         "orbit: {steps: 1e6}\nanalysis: {period: {}}\n");
  ASSERT_EQ(dynscan({run() + Names{"--time-limit", "1ms"}}).code, 75);
  const Outcome head = in_shell(R"("$@" | head -n 3)", {"export", "scan.h5", "period"});
  EXPECT_EQ(head.code, 0) << head.err;
  EXPECT_EQ(head.out, "r,period\n0,\n4e-10,\n");
  const Outcome full = in_shell(R"("$@" > /dev/full)", {"export", "scan.h5", "period"});
  EXPECT_EQ(full.code, 1);
  EXPECT_TRUE(contains(full.err, "cannot write standard output: No space left on device"));
}

TEST_F(Exports, NameWhatTheyCannotDo) {
  fs::copy_file(fixture("map.h5"), path("map.h5"));
  for (const auto& [arguments, message] : std::vector<std::pair<Names, std::string>>{
           {{"perod"}, "the scan has no result 'perod'; did you mean 'period'?"},
           {{"period", "--format", "xlsx"}, "--format cannot be 'xlsx'"},
           {{"period", "-o", "map.h5"}, "map.h5 is an HDF5 file, which the text would replace"},
           {{"ftle", "--borders"}, "ftle holds real numbers"},
           {{"density", "--borders"}, "density also runs over x_bin"},
           {{"bandcount", "--borders"}, "the points of bandcount have no neighbours"}}) {
    const Outcome outcome = dynscan({Names{"export", "map.h5"} + arguments});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(contains(outcome.err, message));
  }
  EXPECT_EQ(read_file(path("map.h5")), read_file(fixture("map.h5")));
}

// A file made here can hold values that no short scan gives.
TEST_F(Exports, ListAttractorsAndKeepAll64Bits) {
  Output content;
  content.scan.axes = {{.name = "a",
                        .kind = Axis::Kind::list,
                        .points = 3,
                        .targets = {"a"},
                        .table = std::vector<double>{1, 2, 3}}};
  content.record.unfinished = {{{2, 3}, {}}};
  const Dimension label{"label", 2};
  const Path file_name = path("made.h5");
  h5::write_new_file(file_name, [&](hid_t file) {
    h5::make_group(file, "attractors");
    const auto add = [&](const std::string& name, hid_t type, std::vector<Dimension> dimensions,
                         std::string_view bytes) {
      content.scan.results.push_back({.name = name, .dimensions = std::move(dimensions), .per_bundle = true});
      h5::Shape shape;
      for (const auto& each : dimensions_of(content.scan, content.scan.results.back()))
        shape.push_back(each.second);
      h5::check(H5Dwrite(h5::make_dataset(file, name, type, shape), type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                         bytes.data()));
    };
    add("attractors/kind", H5T_NATIVE_UINT8, {label}, bytes_of<std::uint8_t>({1, 2, 3, 0, 1, 1}));
    add("attractors/period", H5T_NATIVE_INT32, {label}, bytes_of<int>({4, 0, 1, 0, 9, 9}));
    add("attractors/point", H5T_NATIVE_DOUBLE, {label, {.name = "variable", .size = 2, .labels = {"x", "y"}}},
        bytes_of<double>({0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0, 0, 9, 9, 9, 9}));
    add("counts", H5T_NATIVE_UINT64, {}, bytes_of<u64>({~u64{0}, (u64{1} << 53) + 1, 0}));
    add("signed", H5T_NATIVE_INT64, {}, bytes_of<std::int64_t>({INT64_MIN, -1, 0}));
    add("bundle_status", H5T_NATIVE_UINT8, {}, bytes_of<std::uint8_t>({1, 1, 0}));
    content.scan.results.back().role = Result::Role::marker;
  });
  {
    TextOutput output(path("out.csv"));
    const Export job{file_name, content, TextFormat::csv, output};
    write_attractor_table(job);
    write_rows(job, stored_result(content.scan, "counts"));
    write_borders(job, stored_result(content.scan, "signed"));
    write_rows(job, stored_result(content.scan, "attractors/period"));
    output.finish();
  }
  EXPECT_EQ(read_file(path("out.csv")),
            "a,label,kind,period,point_x,point_y\n"
            "1,0,cycle,4,0.1,0.2\n1,1,aperiodic,0,0.3,0.4\n2,0,equilibrium,1,0.5,0.6\n"
            "a,counts\n1,18446744073709551615\n2,9007199254740993\n3,\n"
            "a,signed_before,signed_after\n1.5,-9223372036854775808,-1\n"
            "a,label,attractors/period\n1,0,4\n1,1,0\n2,0,1\n2,1,0\n3,0,\n3,1,\n");
}

using Launcher = ProgramTest;

TEST_F(Launcher, PlotBecomesTheProgramBesideThisOne) {
  fs::copy_file(program_path(), path("dynscan"));
  const Command plot{
      {"plot", "a b.h5", "--help"}, 1, {}, {"sh", "-c", R"(shift; exec ./dynscan "$@")", "sh"}};
  const Outcome missing = dynscan(plot);
  EXPECT_EQ(missing.code, 1);
  EXPECT_TRUE(contains(missing.err, "dynscan-plot, which is missing"));
  write("dynscan-plot", "#!/bin/sh\nprintf '<%s>' \"$@\"\nexit 7\n");
  fs::permissions(path("dynscan-plot"), fs::perms::owner_all);
  const Outcome started = dynscan(plot);
  EXPECT_EQ(started.code, 7);
  EXPECT_EQ(started.out, "<a b.h5><--help>");
}

TEST_F(Launcher, EveryCommandsHelpHasAnExample) {
  const std::string overview = dynscan({{"--help"}}).out;
  EXPECT_TRUE(contains(overview, "Example:\n  dynscan run "));
  for (const std::string name : {"run", "resume", "check", "info", "export", "convert", "pack", "devices"}) {
    EXPECT_TRUE(contains(overview, "\n  " + name + " "));
    EXPECT_TRUE(contains(dynscan({{name, "--help"}}).out, "Example:\n  dynscan " + name));
  }
}

}  // namespace
}  // namespace dynscan::test
