#include <cmath>

#include "mesh/grids.hpp"

namespace dynscan::test {
namespace {

class FlowMapTest : public BackendTest {
 protected:
  Outcome ftle(const std::string& time = "1", int ranks = 1) const {
    return dynscan(
        {{"ftle", "--coords", "coords.txt", "--faces", "faces.txt", "--flowmap", "ends.txt", "--time", time,
          "-o", "out.h5", "--overwrite", "--backend", backend(), "--batch-points", "50"},
         ranks});
  }
  Data exponents(const std::string& time = "1", int ranks = 1) const {
    const Outcome outcome = ftle(time, ranks);
    if (outcome.code != 0) throw std::runtime_error(outcome.err);
    return Data(path("out.h5"));
  }
};

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(FlowMaps, FlowMapTest);

// The values are the logarithms of the matrices' largest singular values.
TEST_P(FlowMaps, ALinearMapIsExactAtEveryPointOfAnyMesh) {
  struct Case {
    int dimension;
    std::array<Place, 3> matrix;
    double ftle, tolerance;
  };
  for (const Case& each :
       {Case{2, {{{2, 1}, {1, 1}}}, std::log((3 + std::sqrt(5)) / 2), 1e-12},
        Case{2, {{{1, 0}, {0, 1}}}, 0, 1e-12}, Case{3, {{{1, 2, 0}, {0, 1, 3}, {1, 0, 1}}}, 1.231040, 1e-6},
        Case{3, {{{3, 0, 0}, {0, 0.7, 0}, {0, 0, 0.7}}}, std::log(3), 1e-12},
        Case{3, {{{0, 2, 0}, {-2, 0, 0}, {0, 0, 0.25}}}, std::log(2), 1e-12}}) {
    for (const double jitter : {0.0, 0.3}) {
      const Grid grid(each.dimension, 6, jitter);
      grid.save(path(""), [&](const Place& at) {
        Place end{5, -2, 1};
        for (int i = 0; i < 9; ++i) end[i / 3] += each.matrix[i / 3][i % 3] * at[i % 3];
        return end;
      });
      EXPECT_TRUE(agree(exponents()["ftle"], Values(grid.places().size(), each.ftle), each.tolerance));
    }
  }
}

TEST_P(FlowMaps, AGridGivesSecondOrderInsideAndFirstAtItsBoundary) {
  std::array<std::array<double, 2>, 2> errors{};
  for (const int level : {0, 1}) {
    const Grid grid(2, 1 + (16 << level), 0);
    grid.save(path(""), twisted);
    const Data data = exponents();
    for (std::size_t i = 0; i < grid.places().size(); ++i) {
      const auto [x, y, z] = grid.places()[i];
      double& error = errors[level][x * y * (1 - x) * (1 - y) > 0 ? 0 : 1];
      error = std::max(error, std::abs(data["ftle"][i] - std::asinh(std::abs(std::cos(2 * y)))));
    }
  }
  EXPECT_NEAR(errors[0][0] / errors[1][0], 4, 0.3);
  EXPECT_NEAR(errors[0][1] / errors[1][1], 2, 0.3);
  EXPECT_LT(errors[1][0], 1e-3);
}

TEST_P(FlowMaps, OnlyTheLengthOfTheTimeCountsAndRanksChangeNoBit) {
  Grid(2, 20, 0.3).save(path(""), twisted);
  const Data forward = exponents("4");
  EXPECT_EQ(exponents("-4", 3).differing(forward), Names{});
  Values quarter = scan(flow_map_yaml)["ftle"];
  for (double& value : quarter) value /= 4;
  EXPECT_TRUE(agree(forward["ftle"], quarter));
}

TEST_P(FlowMaps, APointWithoutAnEndOrAFaceGetsAStatusAndItsCause) {
  write("coords.txt", "6\n0 0\n1 0\n0 1\n1 1\n2 1\n9 9\n");
  write("faces.txt", "3\n0 1 2\n1 3 2\n1 4 3\n");
  write("ends.txt", "0 0\n2 0\n0 1\n2 1\nnan nan\n1 1\n");
  const Outcome outcome = ftle();
  EXPECT_TRUE(contains(outcome.err, "at point 4: its end"));
  EXPECT_TRUE(contains(outcome.err, "at point 5: its neighbours do not span"));
  const Data data(path("out.h5"));
  EXPECT_EQ(data["status"], (Values{1, 1, 1, 1, 6, 3}));
  EXPECT_TRUE(agree(data["ftle"], {M_LN2, M_LN2, M_LN2, M_LN2, NAN, NAN}, 1e-14));
}

using FlowMapFiles = ProgramTest;

TEST_F(FlowMapFiles, MistakesAreNamed) {
  for (const auto& [file, text, message] : std::vector<std::array<std::string, 3>>{
           {"coords.txt", "0 0\n1 0\n0 1\n",
            "coords.txt:1:1: the file must begin with a line that has only the number"},
           {"coords.txt", "3 0\n1 0\n0 1\n", "coords.txt:1:1: the file must begin"},
           {"coords.txt", "3\n0 0\n1 0\n0\n", "3 points need 2 or 3 coordinates each, but it has 5"},
           {"coords.txt", "1000000000\n0 0\n", "cut short"},
           {"coords.txt", "3\n0 0\n1,5 0\n0 1\n", "coords.txt:3:1: this is no number"},
           {"coords.txt", "3\n0 0\n1 inf\n0 1\n", "coords.txt:3:3: a coordinate must be a finite number"},
           {"faces.txt", "1\n1 2 3\n",
            "faces.txt:2:5: a face's corner must be a whole number from 0 to 2; points are"},
           {"faces.txt", "1\n0 1 2 2\n", "need 3 corners each, but it has 4"},
           {"faces.txt", "", "the number of faces"},
           {"ends.txt", "0 0\n1 0\n",
            "ends.txt: the ends of 3 points need 2 coordinates each, but it has 4"}}) {
    write("coords.txt", "3\n0 0\n1 0\n0 1\n");
    write("faces.txt", "1\n0 1 2\n");
    write("ends.txt", "0 0\n1 0\n0 1\n");
    write(file, text);
    write("scan.yaml", flow_map_yaml);
    const Outcome outcome = dynscan({run()});
    EXPECT_EQ(outcome.code, 2) << text;
    EXPECT_TRUE(contains(outcome.err, message));
    EXPECT_FALSE(exists("scan.h5"));
  }
  Grid(2, 3, 0).save(path(""), twisted);
  for (const auto& [change, message] :
       std::vector<std::array<std::string, 2>>{{"orbit.time=0", "the time is 0"},
                                               {"analysis.period={}", "a flow map has only ftle"},
                                               {"scan.x=[1]", "a flow map has no scan"}})
    EXPECT_TRUE(contains(dynscan({run() + Names{"--set", change}}).err, message));
}

TEST_F(FlowMapFiles, AnOutputKeepsItsMeshWhenTheFilesAreGone) {
  write("coords.txt", "\xef\xbb\xbf# from a script\r\n3\r\n0\t0\r\n+1.0e0\t0\r\n0\t2");
  write("faces.txt", "1.0e+00\n0.0e+00 1.0e+00 2.0e+00\n");
  write("ends.txt", "3\n0 0\n1 0\n0 2\n");
  const Data data = scan(flow_map_yaml);
  EXPECT_EQ(data["mesh_y"], (Values{0, 0, 2}));
  EXPECT_EQ(data["mesh_cells"], (Values{0, 1, 2}));
  write("ends.txt", "0 0\n2 0\n0 2\n");
  EXPECT_TRUE(contains(dynscan({run("scan1.h5")}).err, "ends.txt"));
  for (const char* name : {"coords.txt", "faces.txt", "ends.txt"}) std::filesystem::remove(path(name));
  ASSERT_EQ(dynscan({{"pack", "scan1.h5", "-o", "packed.h5"}, 2}).code, 0);
  EXPECT_EQ(Data(path("packed.h5")).differing(data), Names{});
  EXPECT_EQ(dynscan({{"export", "packed.h5", "status"}}).out,
            "point,mesh_x,mesh_y,status\n0,0,0,1\n1,1,0,1\n2,0,2,1\n");
}

}  // namespace
}  // namespace dynscan::test
