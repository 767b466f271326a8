// What the host does for finite elements: refusals, kernels' texts, rules of quadrature and dissection.
#include <cmath>
#include <set>

#include "codegen/kernel_source.hpp"
#include "config/config.hpp"
#include "model/elements/dissection.hpp"
#include "model/elements/quadrature.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

void expect_refusals(const std::string& example, const std::vector<std::pair<Names, std::string>>& cases) {
  for (const auto& [changes, message] : cases) {
    try {
      load_config(source_path("configs/" + example + ".yaml"), changes);
      ADD_FAILURE() << "accepted: " << join(changes);
    } catch (const InputError& error) {
      EXPECT_TRUE(contains(error.what(), message));
    }
  }
}

TEST(ElementConfigs, RefuseWhatHasNoWeakForm) {
  const std::string rate = "system.equations.u=";
  expect_refusals("bratu",
                  {{{rate + "u_xxxx"}, "beyond the second"},
                   {{rate + "laplace(laplace(u))"}, "beyond the second"},
                   {{rate + "u_xx*u_yy - 1"}, "not linear in its second derivatives"},
                   {{rate + "u_xx > 0"}, "not linear in its second derivatives"},
                   {{rate + "u_x*u_yy"}, "a factor with first derivatives"},
                   {{rate + "if(x < 0.5, 1, 2)*laplace(u)"}, "a factor that jumps"},
                   {{rate + "laplace(floor(x)*u)"}, "the gradient of a term that jumps"},
                   {{rate + "laplace(u) - mean(u)"}, "couples all nodes"},
                   {{rate + "laplace(u) + normal()"}, "draws random numbers"},
                   {{rate + "u[1,0]"}, "a neighbour"},
                   {{rate + "grad(u)"}, "a vector where a number is needed"},
                   {{rate + "laplace(u) + t"}, "a steady state has no time"},
                   {{"system.boundary={derivative: u_y}"}, "but not their differences"},
                   {{"analysis.integrals.heat=u_xx"}, "only the equations can have them"},
                   {{"system.define={c: u_xx}", "system.record=[c]"}, "only the equations can have them"}});
}

TEST(ElementConfigs, RefuseWhatTheyCannotDo) {
  expect_refusals("bratu",
                  {{{"precision=single"}, "need double precision"},
                   {{"system.domain.y=null"}, "a box of 2 or 3 coordinates"},
                   {{"system.domain.elements=p3"}, "p1"},
                   {{"system.domain.x.sites=1e6"}, "they may have 5,000,000"},
                   {{"system.state.u=[[0, 1]]"}, "not from arrays"},
                   {{"orbit.dt=0.1"}, "a steady state has no orbit.dt"},
                   {{"orbit={time: 1, dt: 0.1, method: rk4}"}, "sdirk3"},
                   {{"analysis.lyapunov={}"}, "lyapunov is not for steady states of finite elements"},
                   {{"analysis.last_states={count: 2}"}, "is one field"},
                   {{"analysis.probes.at=[[0.5, 1.01]]"}, "outside the domain"},
                   {{"analysis.probes.at=[0.5, 0.5]"}, "each probe needs 2 coordinates"}});
  expect_refusals("cylinder", {{{"system.boundary.inlte={fixed: 0}"}, "did you mean 'inlet'"},
                               {{"system.boundary.fluid={derivative: 1}"}, "not all on the mesh's boundary"},
                               {{"system.boundary=periodic"}, "a mesh has no axes"},
                               {{"system.domain.mesh=none.msh"}, "none.msh"},
                               {{"analysis.probes.at=[[0.5, 0.5, 0.5]]"}, "outside the mesh"}});
  expect_refusals("heated_wall", {{{"orbit={steady: true}"}, "only finite elements solve for a steady state"},
                                  {{"system.stabilise=supg"}, "only finite elements are stabilised"}});
  expect_refusals("kuramoto", {{{"analysis={integrals: {a: 1}}"}, "only for PDEs"}});
}

TEST(ElementConfigs, HaveOneKernelForMeshesOfAnySize) {
  const auto text = [](const Names& changes, Target target) {
    return generate_kernel(load_config(source_path("configs/bratu.yaml"), changes).scan, target).text();
  };
  EXPECT_TRUE(text({"system.domain.x.sites=7"}, Target::gpu) == text({}, Target::gpu));
  EXPECT_TRUE(text({"system.domain.x.sites=2000"}, Target::cpu) == text({}, Target::cpu));
}

// Over the unit simplex, the integral of a^p b^q for two barycentric coordinates is p! q!/(p + q +
// dimension)!.
TEST(Quadrature, IsExactUpToItsDegree) {
  for (const auto& [purpose, dimension, order, degree] :
       std::vector<std::array<int, 4>>{{dyn::rule_of_cells, 2, 1, 2},
                                       {dyn::rule_of_cells, 2, 2, 4},
                                       {dyn::rule_of_cells, 3, 1, 2},
                                       {dyn::rule_of_cells, 3, 2, 5},
                                       {dyn::rule_of_faces, 2, 2, 5},
                                       {dyn::rule_of_faces, 3, 2, 4},
                                       {dyn::rule_of_integrals, 2, 1, 6},
                                       {dyn::rule_of_integrals, 3, 2, 7}}) {
    const std::vector<double> rule = quadrature_rule(dyn::QuadratureRule(purpose), dimension, order);
    const int own_dimension = purpose == dyn::rule_of_faces ? dimension - 1 : dimension;
    for (int p = 0; p <= degree; ++p) {
      double sum = 0;
      for (std::size_t i = 0; i < rule.size(); i += dimension + 2)
        sum += rule[i + dimension + 1] * std::pow(rule[i], p) * std::pow(rule[i + 1], degree - p);
      EXPECT_NEAR(
          sum * std::tgamma(degree + own_dimension + 1) / std::tgamma(p + 1) / std::tgamma(degree - p + 1), 1,
          1e-13);
    }
  }
}

TEST(Dissection, EliminatesEachNodeOnceAndCutsABoxAlongItsShortestPlane) {
  const std::array<BoxAxis, 3> axes{{{4, false}, {16, false}, {6, true}}};
  const Dissection dissection = dissect(box_domain(axes, 2), 1);
  std::set<std::uint32_t> seen;
  for (const Dissection::Piece& piece : dissection.pieces) {
    for (const std::uint32_t node : piece.pivots) EXPECT_TRUE(seen.insert(node).second);
  }
  EXPECT_EQ(seen.size(), 9U * 33 * 12);
  EXPECT_EQ(dissection.pieces.back().pivots.size(), 9U * 12);
}

}  // namespace
}  // namespace dynscan::test
