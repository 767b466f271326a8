// How AnT's files are read, and refused.
#include "config/ant_files.hpp"
#include "config/config.hpp"

namespace dynscan::test {
namespace {

class AntReading : public ProgramTest {
 protected:
  const std::string ant = R"(dynamical_system = {
  type = map, initial_state = (0.25), number_of_iterations = 200, parameter_space_dimension = 2,
  parameters = {parameter[0] = {name = "r", value = 3.2}, parameter[1] = {name = "period", value = 0}}
},
scan = {mode = 1, item[0] = {object = "r", min = 3, max = 4, points = 5}},
investigation_methods = {period_analysis = {is_active = true, period = true}})";
  const std::string cpp = ant_system("RHS[0] = p[0] * x[0] * (1 - x[0]);");

  Config load(const std::string& text, const std::string& code, const Names& changes = {}) const {
    write("scan.ant", text);
    write("my: model.cpp", code);
    return load_config(path("scan.ant"),
                       Names{system_override(path("scan.ant"), path("my: model.cpp"))} + changes);
  }
  std::string refusal(const std::string& text, const std::string& code, const Names& changes = {}) const try {
    load(text, code, changes);
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }
  Axis axis_for(const std::string& item) const {
    return load(ant, cpp, {"scan.item[0]={" + item + "}"}).scan.axes.at(0);
  }
};

TEST_F(AntReading, NamesThatCannotBeKeptAreNumbered) {
  EXPECT_EQ(load(ant, cpp).scan.system.parameters, (Names{"r", "param1"}));
  EXPECT_EQ(load(with_change(ant, "\"period\"", "\"m_{L}\""), cpp).scan.system.parameters,
            (Names{"r", "param1"}));
  EXPECT_EQ(axis_for("object = period, min = 0, max = 1").name, "param1");
  EXPECT_EQ(axis_for("object = parameter[0], min = 0, max = 1").points, 600U);
}

TEST_F(AntReading, LayoutDoesNotCount) {
  const Scan scan = load(ant, cpp).scan;
  std::string saved = "\xef\xbb\xbf# r\xc3\xa9sum\xc3\xa9\n" +
                      with_change(ant, "period = true", "period = \"Yes\", # on\n") + "; end";
  for (std::size_t at = 0; (at = saved.find('\n', at)) != std::string::npos; at += 2) saved.insert(at, "\r");
  EXPECT_EQ(differences(scan, load(saved, "/* A note. */\n" + cpp).scan), Names{});
  EXPECT_EQ(differences(scan, load(ant, with_change(cpp, "1 -", "2 -")).scan).size(), 1U);
}

TEST_F(AntReading, ItemsWithSeveralObjectsBecomeTables) {
  const Axis line = axis_for(
      "type = real_linear_2d, points = 3, first_object = r, first_min = 1, first_max = 2, "
      "second_object = initial_state[0][0], second_min = 1, second_max = 0");
  EXPECT_EQ(line.targets, (Names{"r", "state0"}));
  EXPECT_EQ(Values(line.table.begin(), line.table.end()), (Values{1, 1, 1.5, 0.5, 2, 0}));
  const Axis ellipse = axis_for(
      "type = real_elliptic_2d, points = 2, first_object = r, first_center = 3, first_axis = 0.5, "
      "second_object = period, second_center = 1, second_axis = 2, min_angle = 0, max_angle = 90");
  EXPECT_TRUE(agree(Values(ellipse.table.begin(), ellipse.table.end()), {3.5, 1, 0, 3, 3, 90}, 1e-15));
  write("points.dat", "1 2 3\n4 5 6\n");
  const Axis file = axis_for(
      "type = from_file, external_data_filename = points.dat, subitem[0] = {object = r, column = 3}, "
      "subitem[1] = {object = period}");
  EXPECT_EQ(Values(file.table.begin(), file.table.end()), (Values{3, 1, 6, 4}));
}

TEST_F(AntReading, WhatIsLeftOutIsNamed) {
  const std::string methods = "investigation_methods.";
  for (const auto& [change, warning] : std::vector<std::pair<std::string, std::string>>{
           {"band_counter.is_active=true", "band_counter is left out"},
           {"regions_analysis.is_active=true", "a scan of mode 2"},
           {"symbolic_analysis={is_active = on, symbolic_function = using_<+/->_symbolic_dynamics}",
            "symbolic_analysis is left out"},
           {"period_analysis.period_file=data/p.tna", "the folder is ignored"}})
    EXPECT_TRUE(contains(join(load(ant, cpp, {methods + change}).warnings), warning));
  EXPECT_TRUE(contains(join(load(with_change(ant, "period = true", "perod = true"), cpp).warnings),
                       "the unknown key 'perod' is ignored; did you mean 'period'?"));
  EXPECT_EQ(load(ant, cpp).warnings, Names{});
}

TEST_F(AntReading, MistakesInAConfigAreNamed) {
  for (const Names& each : std::vector<Names>{
           {"type = map,", "type = map", "scan.ant:2:14: a ',' or '}' is missing"},
           {"3.2}", "3,2}", "write numbers with a decimal point"},
           {"true}}", "true}", "scan.ant:6:25: this bracket is not closed"},
           {"\"r\", min", "\"r, min", "this quote is not closed"},
           {"mode = 1", "mode = 1, mode = 1", "'mode' is given twice"},
           {"mode = 1", "mode = 2", "mode is 2, but there is no item[1]"},
           {"mode = 1", "mode = 1, type = nested_items_cas", "coexisting attractors is not supported"},
           {"type = map", "type = dde", "the type 'dde' is not supported"},
           {"type = map", "type = ode", "no method that dynscan has is active"},
           {"(0.25)", "(0,25)", "initial_state has 2 values, but state_space_dimension is 1"},
           {"(0.25)", "0.25", "must be written as in initial_state = (1, 2)"},
           {"(0.25)", std::string(40, '('), "32 levels of brackets"},
           {"dimension = 2", "dimension = 3", "there is no parameter[2]"},
           {"\"period\"", "\"r\"", "two parameters are called 'r'"},
           {"object = \"r\"", "object = \"rr\"", "cannot be scanned; did you mean 'r'?"},
           {"min = 3, ", "", "item[0] has no min"},
           {"points = 5", "points = 2.5", "must be a whole number"},
           {"= 200", "= 100", "max_period is 128, but number_of_iterations is only 100"},
           {"period = true",
            "period = true, period_file = a, acyclic_last_states = true, acyclic_bif_dia_file = a",
            "two text files have this name"}})
    EXPECT_TRUE(contains(refusal(with_change(ant, each[0], each[1]), cpp), each[2]));
  for (const Names& each :
       std::vector<Names>{{"scan.item[0].point=3", "unknown key 'point' in item[0]; did you mean 'points'?"},
                          {"scan.item[0]={type = real_linear_2d, points = 1e9, first_object = r, first_min = "
                           "0, first_max = 1}",
                           "400,000 values in all"},
                          {"gnuplot.regions=r.tna", "needs a scan with two axes"},
                          {"gnuplot.periodic_states=r.tna", "needs the analysis last_states"},
                          {"analysis.period.tolerance=auto", "compare: last needs a number"}})
    EXPECT_TRUE(contains(refusal(ant, cpp, {each[0]}), each[1]));
}

TEST_F(AntReading, MistakesInASystemFileAreNamed) {
  const std::string shared = "' would last from call to call";
  for (const auto& [code, message] : std::vector<std::pair<std::string, std::string>>{
           {ant_system("RHS[0] = c;", "#define c (2 * d)\n#define d p[2]"),
            "model.cpp:3:11: there is no p[2]"},
           {ant_system("RHS[1] = 0;"), "there is no RHS[1]: the config has 1 variable"},
           {ant_system("", "#define unused p[2]"), "accepted"},
           {ant_system("static long n = 0; ++n;"), "'n" + shared},
           {ant_system("sum += x[0];", "real_t sum = 0;"), "'sum" + shared},
           {ant_system("", "real_t scratch[3];"), "'scratch" + shared},
           {ant_system("", "struct { int n; } counter;"), "'counter" + shared},
           {ant_system("", "#include \"mine.hpp\""), "must stand alone"},
           {ant_system("", "", "ODE_Proxy"), "this file is an ODE, but the config's type is map"},
           {ant_system("", "", "DDE_Proxy"), "DDE_Proxy is not supported"},
           {ant_system("{"), "is not closed"},
           {with_change(cpp, "connectSystem", "connect"), "the file connects no system"}})
    EXPECT_TRUE(contains(refusal(ant, code), message));
  const Names symbols{
      "investigation_methods.symbolic_analysis={is_active = true, symbolic_function = "
      "using_user_defined_symbolic_dynamics}"};
  EXPECT_TRUE(contains(refusal(ant, cpp, symbols), "a symbolicFunction"));
  const std::string example = read_file(source_path("configs/ant/two_slopes.cpp"));
  EXPECT_TRUE(
      contains(refusal(ant, with_change(example, "\"R\"", "\"right\""), symbols), "stored as one character"));
}

TEST_F(AntReading, TheCommandsAskForTheSystemAndPointAtItsLines) {
  write("scan.ant", ant);
  for (const std::string command : {"run", "check", "convert"})
    EXPECT_TRUE(contains(dynscan({{command, "scan.ant"}}).err, "as in --system model.cpp"));
  EXPECT_TRUE(contains(dynscan({{"run", "scan.ant", "--system", "none.cpp"}}).err, "cannot open none.cpp"));
  // A change that only the compiler sees.
  write("model.cpp", ant_system("COUNT(calls);", "#define COUNT(n) ++n\nint calls = 0;"));
  const Outcome outcome = dynscan({{"run", "scan.ant", "--system", "model.cpp", "--backend", "cpu"}});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_TRUE(contains(outcome.err, "model.cpp:"));
  EXPECT_TRUE(contains(outcome.err, "calls"));
  EXPECT_TRUE(contains(
      dynscan({{"convert", "scan.ant", "--system", "model.cpp", "-o", "model.cpp", "--overwrite"}}).err,
      "would replace"));
}

}  // namespace
}  // namespace dynscan::test
