// Meshes that Gmsh itself writes, whole and damaged.
#include "config/mesh/gmsh.hpp"

#include <random>

#include "base/error.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

constexpr const char* tall_box = R"(
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 2};
Mesh.MeshSizeMin = 0.7;
Physical Surface("both ends") = {5, 6};
Physical Surface(7) = {6};
Physical Volume("one") = {1};
Physical Volume("again") = {1};
)";

class GmshFiles : public ProgramTest {
 protected:
  void SetUp() override {
    if (std::system("command -v gmsh >/dev/null") != 0) GTEST_SKIP() << "no gmsh";
  }
  Bytes meshed(const std::string& geometry, const std::string& options) const {
    write("a.geo", geometry);
    const std::string command = "cd '" + path("").string() + "' && gmsh -v 1 a.geo -o a.msh " + options;
    if (std::system(command.c_str()) != 0) throw std::runtime_error(command);
    return read_file(path("a.msh"));
  }
};

std::string refusal_of_mesh(std::string_view bytes) try {
  read_gmsh("a.msh", bytes);
  return "";
} catch (const InputError& error) {
  return error.what();
}

TEST_F(GmshFiles, EveryFormGivesTheSameMesh) {
  const Mesh first = read_gmsh("a.msh", meshed(tall_box, "-3 -order 2"));
  ASSERT_TRUE(first.dimension == 3 && first.quadratic);
  for (std::size_t at = 0; at < first.cells.size(); at += 10) {
    for (int edge = 0; edge < 6; ++edge) {
      const auto x = [&](int node) { return first.coordinates[3 * std::size_t{first.cells[at + node]}]; };
      EXPECT_NEAR(x(4 + edge), (x(edge_corners[edge][0]) + x(edge_corners[edge][1])) / 2, 1e-9);
    }
  }
  for (const std::string form : {"-bin", "-format msh22", "-format msh22 -bin -save_parametric", "-part 2"}) {
    const Mesh mesh = read_gmsh("a.msh", meshed(tall_box, "-3 -order 2 " + form));
    EXPECT_TRUE(agree(mesh.coordinates, first.coordinates, 1e-15) || form == "-part 2") << form;
    EXPECT_TRUE(mesh.cells == first.cells || form == "-part 2") << form;
    EXPECT_EQ(mesh.cell_count(), first.cell_count()) << form;
    Names groups;
    for (const Mesh::Group& group : mesh.groups) groups.push_back(group.name);
    ASSERT_EQ(groups, (Names{"both ends", "7", "one", "again"})) << form;
    for (std::size_t i = 0; i < groups.size(); ++i)
      EXPECT_EQ(mesh.groups[i].corners.size(), first.groups[i].corners.size()) << form;
  }
}

TEST_F(GmshFiles, WhatIsNoUsableMeshIsNamed) {
  const std::string disc = "SetFactory(\"OpenCASCADE\"); Disk(1) = {0, 0, 0, 1};\n";
  EXPECT_TRUE(contains(refusal_of_mesh(meshed(disc + "Physical Curve(1) = {1};\n", "-2")),
                       "give the whole domain one too"));
  EXPECT_TRUE(contains(refusal_of_mesh(meshed(disc + "Recombine Surface{1};\n", "-2")), "quadrangles"));
  EXPECT_TRUE(contains(refusal_of_mesh(meshed(disc, "-2 -order 3")), "-order 1 or -order 2"));
  EXPECT_TRUE(contains(refusal_of_mesh(meshed(tall_box, "-2")), "do not lie in a plane"));
  EXPECT_TRUE(
      contains(refusal_of_mesh("$MeshFormat\n4 0 8\n$EndMeshFormat\n"), "a.msh:2:1: only the formats"));
  EXPECT_TRUE(contains(refusal_of_mesh(disc), "this is no Gmsh mesh"));
  const std::string head =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n1 0 0 0\n2 1 1 0\n3 2 2 0\n$EndNodes\n";
  EXPECT_TRUE(contains(refusal_of_mesh(head + "$Elements\n1\n8 2 0 1 2 3\n$EndElements\n"),
                       "the element 8 has no area"));
  EXPECT_TRUE(contains(refusal_of_mesh(head + "$Elements\n1\n8 2 0 1 2 4\n$EndElements\n"), "the node 4"));
}

TEST(DamagedMeshes, AreRefusedWhenCutAnywhereAndNeverCrashTheReader) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): seeded on purpose
  for (const char* name : {"text22", "text41", "binary22", "binary41"}) {
    const Bytes whole = read_file(source_path(std::string("tools/fuzz/seeds/") + name + ".msh"));
    ASSERT_EQ(refusal_of_mesh(whole), "");
    for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
      EXPECT_NE(refusal_of_mesh(whole.substr(0, size)), "") << name << " cut at " << size;
      Bytes changed = whole;
      changed[size] = static_cast<char>(random());
      refusal_of_mesh(changed);
    }
  }
}

}  // namespace
}  // namespace dynscan::test
