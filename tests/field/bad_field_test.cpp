#include "config/config.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

const std::string lattice = R"(
system: {type: lattice, shape: [4, 6], state: {c: 0}, equations: {c: c}}
orbit: {steps: 10}
analysis: {last_states: {}}
)";

const std::string pde = R"(
system: {type: pde, domain: {x: {to: 1, sites: 8}}, state: {u: 0}, equations: {u: u_xx}}
orbit: {time: 1, dt: 0.001}
analysis: {last_states: {}}
)";

const std::string plane = R"(
system:
  type: pde
  domain: {x: {to: 1, sites: 8}, y: {to: 1, sites: 8}}
  state: {u: 0}
  define: {J: -grad(u)}
  equations: {u: -div(J)}
orbit: {time: 1, dt: 0.001}
analysis: {lyapunov: {}}
)";

using FieldInput = ProgramTest;

TEST_F(FieldInput, ThatIsWrongIsRefusedWithItsCause) {
  write("ragged.txt", "1 2\n3\n");
  write("gap.csv", "1,,2\n3,,4\n");
  write("error.csv", "#N/A,1\n2,3\n");
  write("short.npy", std::string("\x93NUMPY\x01\x00\xff\x00{'descr'", 18));
  struct Case {
    std::string config, change, cause;
  };
  for (const Case& each : std::vector<Case>{
           {lattice, "system.shape=[2, 2, 2, 2]", "1 to 3 dimensions"},
           {lattice, "system.shape=[100000, 100000]", "a field may have"},
           {lattice, "system.boundary=fixed", "needs its value"},
           {lattice, "system.boundary=[reflect]", "lists 1, but the field has 2 dimensions"},
           {lattice, "system.equations.c=c[1]", "a neighbour with 1 offset"},
           {lattice, "system.equations.c=c[0.5,0]", "not a whole number"},
           {lattice, "system.equations.c=block(c)", "outside a block rule"},
           {lattice, "system.equations.c=more(c)", "moore"},
           {lattice, "system.equations.c=moore(uniform())", "a neighbour's random number"},
           {lattice, "system.margolus={equations: {c: 'c[-1,0]'}}", "out of the block"},
           {lattice, "system.state.c={rle: 7o!}", "7 values along j, but the field has only 6"},
           {lattice, "system.state.c={rle: 2z!}", "an RLE pattern has only"},
           {lattice, "system.state.c=[[1, 2], [3]]", "does not fit the rest"},
           {lattice, "system.state.c={file: ragged.txt}", "ragged.txt:2:1: this row has 1 value"},
           {lattice, "system.state.c={file: gap.csv}",
            "gap.csv:1:3: each cell of an array must be a finite number"},
           {lattice, "system.state.c={file: error.csv}", "not '#N/A'"},
           {lattice, "system.state.c={file: short.npy}", "short.npy cannot be used"},
           {lattice, "system.state.c={file: absent.rle}", "absent.rle"},
           {lattice, "analysis={period: {max: 11}}", "fewer samples"},
           {lattice, "analysis={bandcount: {}}", "bandcount"},
           {pde, "system.domain.x.to=0", "`to` must be above `from`"},
           {pde, "system.domain.x.sites=4", "sites"},
           {pde, "system.equations.u=u_xxxxx", "beyond the fourth"},
           {pde, "system.equations.u=u_y", "unknown name 'u_y'"},
           {pde, "system.boundary={fixed: u}", "may use parameters, coordinates and t only"},
           {pde, "system.boundary={fixed: t*uniform()}", "cannot draw random numbers"},
           {pde, "system.boundary={fixed: 1/0}", "not a finite number"},
           {pde, "system.boundary={derivative: u_x}", "not their differences"},
           {pde, "system.boundary={derivative: normal()}", "draws random numbers"},
           {pde, "system.boundary={derivative: {v: 0}}", "unknown key 'v'"},
           {pde, "system.boundary={derivative: {}}", "neither a fixed value nor a derivative"},
           {pde, "system.boundary={fixed: 0, derivative: 1}", "both a fixed value and a derivative"},
           {pde, "system.boundary={low: reflect}", "has no 'high'"},
           {pde, "system.boundary={low: periodic, high: reflect}", "one end alone cannot be periodic"},
           {pde, "system.boundary={low: reflect, high: reflect, fixed: 0}", "unknown key 'fixed'"},
           {pde, "system.boundary=[reflect, {fixed: 0}]", "{low: ..., high: ...}"},
           {pde, "system.boundary=neumann", "{derivative: 0}"},
           {lattice, "system.boundary={derivative: 0}", "only a PDE has"},
           {lattice, "system.equations.c=div(grad(c))", "'grad' on a lattice"},
           {pde, "system.equations.u=grad(u)", "a vector where a number is needed"},
           {pde, "system.equations.u=div(abs(grad(u)))", "a vector where a number is needed"},
           {pde, "system.equations.u=div(grad(grad(u)))", "a vector where a number is needed"},
           {pde, "system.equations.u=div(if(grad(u), u, 0))", "a vector where a number is needed"},
           {pde, "system.equations.u=div(u)", "the divergence of a number"},
           {pde, "system.equations.u=div(grad(u)*grad(u))", "a product of two vectors"},
           {pde, "system.equations.u=div(1/grad(u))", "'/' on a vector"},
           {pde, "system.equations.u=div(grad(u)^2)", "'^' on a vector"},
           {pde, "system.equations.u=div(vector(u, u))", "it takes 1"},
           {plane, "system.equations.u=div(grad(u) - u)", "a number beside a vector"},
           {plane, "system.equations.u=J_x", "a vector where a number is needed"},
           {plane, "system.record=[J]", "a vector where a number is needed"},
           {plane, "system.equations.u=div(if(u > 1, 2, 1)*J)", "may jump with the field"},
           {plane, "system.equations.u=mean(u > 1)", "may jump with the field"},
           {plane, "system.boundary={derivative: sign(u)}", "may jump with the field"},
           {pde, "orbit.method=dopri5", "rk4"},
           {pde, "analysis={lyapunov: {exponents: 9}}", "exponents"}}) {
    write("scan.yaml", each.config);
    std::string message = "accepted";
    try {
      load_config(path("scan.yaml"), {each.change});
    } catch (const InputError& error) {
      message = error.what();
    }
    EXPECT_TRUE(contains(message, each.cause)) << each.change;
  }
}

TEST_F(FieldInput, ComesFromListsTextAndNumPyAlikeAndStaysInTheOutput) {
  std::string header = "{'descr': '|i1', 'fortran_order': False, 'shape': (2, 2), }";
  header.resize(118, ' ');
  write("a.npy", std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\x01\x02\x03\xfc");
  write("a.csv", "# rows\r\n1, 2\r\n3, -4\r\n");
  const Data data = scan(R"(
system:
  type: lattice
  shape: [2, 4]
  cells: int
  state: {a: [[1, 2], [3, -4]], b: {file: a.npy, at: [0, 2]}, c: {file: a.csv, at: [0, 0]}}
  equations: {a: a, b: b, c: c}
orbit: {steps: 1}
analysis: {last_states: {}})");
  EXPECT_EQ(data["last_states"], (Values{0, 0, 1, 1, 0, 2,  2,  1, 0, 0, 2,  0,  //
                                         0, 0, 3, 3, 0, -4, -4, 3, 0, 0, -4, 0}));
  std::filesystem::remove(path("a.npy"));
  const Outcome exported = dynscan({{"export", "scan1.h5", "last_states"}});
  EXPECT_TRUE(contains(exported.out, "0,1,3,b,-4")) << exported.err;
}

}  // namespace
}  // namespace dynscan::test
