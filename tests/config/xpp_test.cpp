#include <algorithm>
#include <cmath>

#include "config/text_file.hpp"
#include "config/xpp/convert.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

// The config with its warnings, or the error.
std::string converted(const std::string& model) {
  try {
    return xpp::convert(decode_text("m.ode", model)).yaml;
  } catch (const InputError& error) {
    return error.what();
  }
}

class Xppaut : public ProgramTest {
 protected:
  // The variables and then the aux quantities.
  Values final_state(const Path& model) {
    const Outcome outcome = dynscan({{"convert", model.string()}});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    warnings = outcome.err;
    return scan(outcome.out, {"--set", "analysis={last_states: {count: 1}}"})["last_states"];
  }
  Values final_state_of_file(const std::string& name) {
    return final_state(source_path("tests/data/" + name));
  }
  Values final_state_of(const std::string& text) {
    write("m.ode", text);
    return final_state("m.ode");
  }

  std::string warnings;
};

// The expected values here and below are the last row of `xppaut MODEL -silent`, version 6.11b, which prints
// in single precision.
TEST_F(Xppaut, FormulasMeanWhatTheyDoThere) {
  const Values expected{64, -4, 1, 0, 6, 4, 2, -388, -1, 5, 90, -0.2809453, 0, 5, -10, 11, 54};
  EXPECT_TRUE(agree(final_state_of_file("operators.ode"), expected, 1e-7));
}

TEST_F(Xppaut, AFlowWithResetsFollowsTheSameOrbit) {
  // XPPAUT does not print the fifth, a parameter that each of four resets raises by 0.1.
  const Values expected{-0.46203181, 0.91837406, 0.8812542, 1.1189344, 0.4, 1.3082151, 0.1067367};
  EXPECT_TRUE(agree(final_state_of_file("neurons.ode"), expected, 1e-7));
}

TEST_F(Xppaut, ReadsModelsAsPeopleWriteThem) {
  EXPECT_TRUE(agree(final_state_of_file("habits.ode"),
                    {2, 4, 6, 0.20818397, 14, 0.43060535, 1.3102539, -0.79181606}, 1e-7));
  for (const char* warning :
       {":4: 4ms is read as 4", ":7: 2;r=7 is read as 2", ":9: as in XPPAUT, this line is part of a comment",
        ":10: 'revised' is no command", ":17: a divisor is 0 at the start",
        ":12: as in XPPAUT, p is 0 before the start", ":22: noisy is left out", ":26: this global acts twice",
        ":28: the model ends here"})
    EXPECT_TRUE(contains(warnings, warning));
}

// XPPAUT's delays are of the first order, so it took steps of 1e-5 for these values.
TEST_F(Xppaut, DelaysAndTablesMeanWhatTheyDoThere) {
  write("measured.tab", "3\n0\n2\n1\n-1\n0.5\n");
  EXPECT_TRUE(agree(final_state_of("par tau=0.75, gain=2\ntable bump % 5 0 2 gain*t^2\n"
                                   "table measured measured.tab\nx'=bump(t)-delay(x,tau)\n"
                                   "y'=measured(t)+delay(y,0.5)\nx(0)=1+t\ninit y=1\naux late=delay(x,0.9)\n"
                                   "aux far=measured(-3)+bump(4)\n@ delay=1, total=2.5, dt=0.01"),
                    {8.539279, 4.5733805, 2.6170602, 29}, 1e-4));
  EXPECT_EQ(final_state_of("x(t+1)=x-delay(x,2)\nx(0)=5+t\n@ delay=3, total=7").at(0), 13);
}

// As in XPPAUT, Euler's method makes it Ito's equation, whose mean stays 1, and the others Stratonovich's.
TEST_F(Xppaut, WhiteNoiseKeepsTheCalculusOfItsMethod) {
  for (const auto& [method, mean] : {std::pair{"euler", 1.0}, {"rk4", std::exp(0.125)}}) {
    const Data data =
        scan(converted(std::string("wiener w\nx'=x*w/2\ninit x=1\n@ total=1, dt=0.02, meth=") + method) +
                 "scan: {rep: {realisations: 20000}}\nreduce: {over: rep, with: mean}",
             {"--set", "analysis={last_states: {}}"});
    EXPECT_NEAR(data["last_states_mean"][0], mean, 0.015) << method;
  }
}

TEST_F(Xppaut, ReadsTheOldStyle) {
  EXPECT_TRUE(agree(final_state_of_file("old_style.ode"), {-0.80427074, 0.027853489, 0.64723933}, 1e-7));
  EXPECT_EQ(warnings, "");
  EXPECT_TRUE(contains(converted("2\nv x=1,y=2\no y\nd"),
                       "m.ode:1:1: a number here begins a model in the old style"));
}

// The neurons rise in straight lines, which gives these fractions. XPPAUT agrees within a step.
TEST_F(Xppaut, AResetFiresTheGlobalsThatItThrowsTheStateAcross) {
  EXPECT_TRUE(agree(final_state_of_file("avalanche.ode"), {0.7, 4.9 / 9, 3.5 / 9, 4, 4, 4}, 1e-9));
  // A flag that rests on its global's zero, and a parameter that follows one which the first reset has set.
  EXPECT_TRUE(agree(final_state_of("x'=1\ns'=0\nc'=0\npar g=1\n!h=2*g\nglobal 1 x-1 {x=0;s=1;g=3}\n"
                                   "global 1 s {s=0;c=c+h}\n@ total=2.5,dt=.0007"),
                    {0.5, 0, 12, 3}, 1e-9));
  EXPECT_TRUE(
      contains(converted("v[1..30]'=1\nsum_v=sum(0,29)of(shift(v1,i'))\nglobal 1 sum_v-[1..30] {v[j]=0}"),
               "Line 3: if this reset throws the state across another global's zero"));
}

// The values are XPPAUT's for the same equations, solved for the accelerations by hand.
TEST_F(Xppaut, SolvesLinearAlgebraicConditions) {
  EXPECT_TRUE(
      agree(final_state_of_file("cart.ode"), {0.387757, 0.011820051, -0.99509257, -0.094081305}, 1e-7));
  // The solution is (1, 2, 3), and the first pivot is 0.
  EXPECT_TRUE(agree(final_state_of("0=b+c-5\n0=2*a-c+1\n0=-(a+b*3)+c/3+6\nsolv a\nsolv b\nsolv c\n"
                                   "x'=a\ny'=b\nz'=c\n@ total=1"),
                    {1, 2, 3}, 1e-12));
}

TEST_F(Xppaut, AMapTakesFromTheStepBeforeWhatItUsesAboveItsDefinition) {
  Values state = final_state_of_file("lagging_map.ode");
  state.resize(2);
  EXPECT_TRUE(agree(state, {20.476562, 34.015625}, 1e-6));
  // Output of an aux quantity makes XPPAUT evaluate b in time.
  EXPECT_EQ(final_state_of("a=b\nb=x+1\nx(t+1)=a+x\naux aa=a\n@ total=4").at(0), 15);
}

TEST_F(Xppaut, AFlowWarnsOfTheOrderOnlyWhereTheOrbitDependsOnIt) {
  const std::string warning = "this uses a quantity that line 3 defines later";
  EXPECT_TRUE(contains(converted("par a=1\nu=v\nv=x\nx'=-u"), "Line 2: " + warning));
  EXPECT_TRUE(contains(converted("f(z)=z*v\nu=f(2)\nv=t\nx'=-u"), "Line 2: " + warning));
  for (const char* harmless : {"par a=1\nu=v\nv=2*a\nx'=-u", "par a=1\nu=v\nv=x\nx'=-v\naux shown=u"}) {
    EXPECT_TRUE(contains(converted(harmless), "# Converted from"));
    EXPECT_FALSE(contains(converted(harmless), warning));
  }
}

TEST_F(Xppaut, StartsFromValuesThatUseOtherVariables) {
  // XPPAUT does not print the first, a derived parameter, which is half of x at the start.
  EXPECT_TRUE(agree(final_state_of("par a=2\n!half=x/2\nx'=half\ny[1..2]'=0\nz'=0\ninit x=3\n"
                                   "y[1..2](0)=a*x+[j]\nglobal 0 t {z=y2+x;x=erf(0.5)+lgamma(4)}\n@ total=1"),
                    {1.1561297, 3.468389, 7, 8, 10.31226}, 1e-6));
}

TEST_F(Xppaut, ReadsIncludedFiles) {
  std::filesystem::create_directory(path("models"));
  write("models/rates.inc", "par a=3\nbdry x\n#done\npar a=4\n");
  write("models/m.ode", "x'=a\n#include rates.inc\n#include absent.inc\ninit x=1\n@ total=1\ndone\n");
  EXPECT_TRUE(agree(final_state("models/m.ode"), {4}, 1e-12));
  EXPECT_TRUE(contains(warnings, "models/rates.inc:2: this boundary condition is left out"));
  EXPECT_TRUE(contains(warnings, "models/m.ode:3: there is no file models/absent.inc"));
  write("models/rates.inc", "#include rates.inc\n");
  EXPECT_TRUE(contains(dynscan({{"convert", "models/m.ode"}}).err, "does a file include itself?"));
}

TEST_F(Xppaut, WritesReadableYamlAndReplacesNothingUnasked) {
  write("m.ode", "# Damped: yes\npar K=.5 # a rate\nx'=-k*X+heav(t-1)\nx(0)=1\n@ total=4, xhi=4\ndone\n");
  const Outcome outcome = dynscan({{"convert", "m.ode", "-o", "m.yaml"}});
  EXPECT_EQ(outcome.err, "warning: m.ode:5: options without a counterpart are left out: xhi\n");
  EXPECT_EQ(read_file(path("m.yaml")), R"yaml(# Damped: yes
system:
  type: ode
  state:
    x: 1
  parameters:
    # a rate
    K: 0.5
  define:
    heav(x): if(x < 0, 0, 1)
  equations:
    x: -K*x + heav(t - 1)
orbit:
  time: 4
  method: rk4
  dt: 0.05
analysis:
  statistics: {}
  last_states: {count: 80}

# Converted from m.ode
# Line 5: options without a counterpart are left out: xhi
)yaml");
  write("bad.ode", "markov z 2\n{0} {1}\n{1} {0}\ny'=z\n");
  for (const auto& [arguments, message] : std::vector<std::pair<Names, std::string>>{
           {{"m.ode", "-o", "m.yaml"}, "m.yaml exists; to replace it, pass --overwrite"},
           {{"m.ode", "-o", "m.ode", "--overwrite"}, "would replace the model"},
           {{"bad.ode", "-o", "m.yaml", "--overwrite"}, "bad.ode:1:1: Markov variables"},
           {{"m.yaml"}, "m.yaml is dynscan's own"},
           {{"absent.ode"}, "cannot open absent.ode"}}) {
    const Outcome refused = dynscan({Names{"convert"} + arguments});
    EXPECT_EQ(refused.code, 2);
    EXPECT_TRUE(contains(refused.err, message));
  }
  EXPECT_TRUE(contains(read_file(path("m.yaml")), "# Converted from m.ode"));
  EXPECT_TRUE(contains(dynscan({{"run", "m.ode"}}).err, "dynscan convert m.ode"));
}

TEST_F(Xppaut, CarriesOverOptionsAndSaysWhatDiffers) {
  for (const auto& [lines, part] : std::vector<std::pair<std::string, std::string>>{
           {"@ meth=discrete, total=50, t0=2, trans=12", "orbit:\n  steps: 50\n  transient: 10\n"},
           {"@ dt=-.1, t0=5, bounds=1e3", "time: -20\n  start: 5\n  method: rk4\n  dt: 0.1\n  bound: 1000\n"},
           {"@ METHOD=cvode, toler=1e-6, atol=1e-7, nout=3",
            "method: rosenbrock\n  dt: 0.05\n  rtol: 1e-06\n  atol: 1e-07\n  sample: 0.15\n"},
           {"@ meth=euler", "Line 3: the method euler becomes rk4"},
           {"@ fold=X, tor_per=3", "periodic:\n    x: 3\n"},
           {"@ poimap=section, poivar=x, poipln=-2, poisgn=-1",
            "section:\n  zero: x + 2\n  direction: down\n"},
           {"@ poimap=maxmin, poivar=x, poisgn=-1", "section:\n  zero: a - x\n  direction: up\n"},
           {"@ poimap=section, poivar=t, poipln=3", "section:\n  every: 3\n"},
           {"@ range=1, rangeover=a, rangehigh=2, rangestep=4, rangeoldic=no",
            "a: {from: 0, to: 2, points: 5, carry: true}"},
           {"x(0)=2*a", "Line 3: the formula 2*a is kept, although XPPAUT reads only the number"},
           {"x(0)=ran(a)+normal(1,2)", "x: a*uniform() + (1 + 2*normal())"},
           {"x(0)=3 # mV", "Line 3: x starts at 3, although XPPAUT cannot read this line and starts it at 0"},
           {"x(0) = -3", "Line 3: x starts at -3, although XPPAUT cannot read"},
           {"variables x=-47", "state:\n    x: -47\n"},
           {"@ total=2;", "time: 2\n"},
           {"@total=2", "Line 3: the first option is used, although XPPAUT skips it"},
           {"option m.opt", "Line 3: this file of options is not read"},
           {"aux e=x^2\n@ poimap=section, poivar=e, poipln=1", "section:\n  zero: x^2 - 1\n"},
           {"@ poimap=section", "section:\n  zero: x\n"},
           {"global 0 t {a=a/4}", "a: 1/4/4\n"},
           {"global 0 t {a=5}\ny(t+1)=a", "parameters:\n    a: 5\n"},
           {"global 1 x {x=0;arret=1}", "Line 3: arret is left out"},
           {"y'=0\nf(u)=u+x\nglobal 1 x {x=1;y=f(2)}", "x: 1\n        y: 2 + 1\n"},
           {"y'=x/(1-exp(-x))", "y: x/(1 - exp(-x))\n"},
           {"%[1..2]\ny[j]'=[j]\n% the end\n% a comment", "y1: 1\n    y2: 2\n"},
           {"[Hodgkin and Huxley] is the source", "Line 3: '[hodgkin' is no command"},
           {"markov z 2\n{0} {1}\n{1} {0}\ninit z=1",
            "Line 3: z is left out, which does not change the orbit"},
           {"aux r=ran(1)\naux memory=int{exp(-t)#x}", "Line 4: memory is left out"},
           {"f(u)=u*f(u-1)", "Line 3: f is left out, which does not change the orbit: cyclic definition"},
           {"u=sum(0,a)of(i')", "Line 3: the end of a sum is written out for the present value of a"},
           {"u=x<-1&not(x>2)", "u: x < -1 and not (x > 2)"},
           {"u=\u22121\t+ x", "u: -1 + x"},
           {"null=1\nor=null", "\"null\": 1\n    or_: \"null\"\n"},
           {"floor(u)=flr(u)\nu=floor(x)", "floor_(u): floor(u)\n    u: floor_(x)\n"},
           {"aux a=2*x", "a_aux: 2*x"},
           {"!b=2*a\nglobal -1 x {a=b}", "define:\n    b: 2*a\n"},
           {"bndry x-x'", "Line 3: this boundary condition is left out"},
           {"# one\u2028seed: 5", "# one   seed: 5\n"}}) {
    const std::string yaml = converted("par a=1\nx'=a-x\n" + lines);
    EXPECT_TRUE(contains(yaml, part));
    EXPECT_TRUE(contains(yaml, "# Converted from"));
  }
}

TEST_F(Xppaut, NamesTheLineOfAllThatItCannotConvert) {
  std::string doubling = "global 1 x {";
  for (int i = 0; i < 60; ++i) doubling += "x=x+x;";
  for (const auto& [lines, message] : std::vector<std::pair<std::string, std::string>>{
           {"y'=delay(a,1)\n@ delay=1", "3:1: delay needs the name of a variable"},
           {"table f f.tab\ny'=f(1)", "3:1: cannot open f.tab"},
           {"wiener w\ny'=w^2", "4:1: dynscan cannot run this"},
           {"markov z 2\n{0} {1}\n{1} {0}\ny'=z", "3:1: Markov variables"},
           {"y(t)=int{exp(-t)#x}", "3:1: Volterra integrals"},
           {"0=x+1", "3:1: algebraic conditions"},
           {"0=u^3-x\nsolv u\ny'=u", "3:1: algebraic conditions are supported only if they are linear"},
           {"0=x\nsolv u\ny'=u", "3:1: these algebraic conditions do not determine"},
           {"u=besselj(0,x)\nglobal 1 u {x=0}", "3:1: the function besselj is not supported"},
           {"table k % 3 0 2 t*x\ny'=k(1)", "3:1: a table that uses variables is not supported"},
           {"special k=conv(even,9,1,w,x)\ny'=k(0)", "3:1: the special array conv is not supported"},
           {"u=0\nexport {x} {u}\ny'=u", "4:1: code in a library"},
           {"u=u+1\ny'=u", "3:1: cyclic definition: u uses itself"},
           {"u=v\nv=x\ny'=u\naux e=x\n@ meth=d,nout=2",
            "3:1: this uses a quantity that line 4 defines later, so"},
           {"y'=x % 2", "3:1: unexpected '%'"},
           {"y'=2x", "3:1: unexpected 'x'; write out every operator"},
           {"y'=1+\\\n2\nz'=yy", "5:1: unknown name 'yy'; did you mean 'y'?"},
           {"par b=1,5", "3:1: expected a name, not '5'"},
           {"par A=2", "3:1: 'A' is declared on line 1 already"},
           {"init y=2", "3:1: 'y' is not a variable"},
           {"aux e=x\ny'=e", "4:1: formulas cannot use the aux quantity 'e'"},
           {"f(u)=f(u)\ny'=f(1)", "3:1: cyclic definition: f uses itself"},
           {"y'=ran(1)", "3:1: dynscan cannot run this"},
           {"@ dt=0", "3:1: dynscan cannot run this"},
           {"global 0 x-1 {x=0}", "3:1: a global with sign 0"},
           {"global 1 x {x=0}\n@ meth=d", "3:1: a map cannot have a global"},
           {"y[1..n]'=0", "3:1: the ends of an array's range must be whole numbers"},
           {"%[1..2]\ny[j]'=0", "3:1: this block has no end"},
           {"y'=shift(x,x)", "3:1: the distance of a shift must be a constant"},
           {"y[1..20000]'=0", "2:1: dynscan cannot run this: system.state may hold 10,000 names"},
           {"y[1..2000000000]'=0", "3:1: the model is too large"},
           {"y[1..9000]'=sum(1,1000)of(x)", "3:1: the model is too large"},
           {doubling + "}", "3:1: the model is too large"},
           {"y'=sum(1,1e8)of(x)", "3:1: a sum may have 1,000 terms"},
           {"y'=" + std::string(100'000, '('), "3:1: the formula has more than 100 levels"},
           {"y'=" + join(Names(100'000, "x"), "+"), "3:1: the formula has more than 1000 operations"}}) {
    EXPECT_TRUE(contains(converted("par a=1\nx'=a-x\n" + lines), "m.ode:" + message));
  }
  EXPECT_TRUE(contains(converted(""), "m.ode has no equation"));
}

}  // namespace
}  // namespace dynscan::test
