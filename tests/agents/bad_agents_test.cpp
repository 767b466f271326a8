#include "config/config.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

const std::string colony = R"(
system:
  type: lattice
  shape: [4, 6]
  parameters: {ants: 5}
  state: {c: {scatter: {1: 3}}}
  agents: {count: ants, state: {load: 0}, rules: [{move: random}]}
orbit: {steps: 10}
analysis: {clusters: {}}
)";

class AgentInput : public ProgramTest {
 protected:
  // Empty if the config is accepted.
  std::string refusal(const Names& changes, const std::string& config = colony) const {
    write("scan.yaml", config);
    try {
      load_config(path("scan.yaml"), changes);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }
};

TEST_F(AgentInput, ThatIsWrongIsRefusedWithItsCause) {
  const std::string rules = "system.agents.rules=";
  for (const auto& [changes, cause] : std::vector<std::pair<Names, std::string>>{
           {{"system.agents.count=25"}, "is 25, but the lattice has 24 sites"},
           {{"scan.ants=[1, 30, 2]"}, "is 30 at ants = 30"},
           {{"system.agents.count=0"}, "1 to 2^24 agents"},
           {{"system.agents.count=1e30"}, "1 to 2^24 agents"},
           {{"system.agents.count=-1"}, "must be 0 or more"},
           {{"system.agents.count=9*uniform()"}, "is random"},
           {{"system.agents.count=c"}, "parameters only"},
           {{"scan.ants={from: 1, to: 3, points: 3, carry: true}"}, "changes along a carried axis"},
           {{"system.agents.start=agents == 0"}, "the empty lattice"},
           {{"system.agents.state={a: 1, b: a}"}, "cannot use an agent's values"},
           {{"system.agents.state={c: 1}"}, "declared twice"},
           {{"system.agents.state={j: 1}"}, "place along an axis"},
           {{"system.agents.take=[d]"}, "cannot be 'd'"},
           {{"system.agents.take=[c]", "system.agents.exclusive=false"}, "make them exclusive"},
           {{"system.cells=bit", "system.agents.exclusive=false"}, "use cells: int"},
           {{rules + "[{when: c}]"}, "does nothing"},
           {{rules + "[{set: {lode: 1}}]"}, "did you mean 'load'"},
           {{rules + "[{set: {agents: 1}}]"}, "cannot change 'agents'"},
           {{rules + "[{set: {load: di}}]"}, "the step of a move"},
           {{rules + "[{set: {load: 1}, then: {load: 2}}]"}, "follows a move"},
           {{rules + "[{move: random, then: {c: 2}}]"}, "cannot change 'c'"},
           {{rules + "[{move: randomly}]"}, "random"},
           {{rules + "[{move: {by: [1]}}]"}, "lists 1, but the lattice has 2 dimensions"},
           {{rules + "[{move: {by: [1, 0], where: c}}]"}, "states the whole move"},
           {{rules + "[{move: {best: c, weight: c}}]"}, "remove one"},
           {{rules + "[{move: {best: c + uniform()}}]"}, "a neighbour's random number"},
           {{rules + "[{when: mean(load), move: random}]"}, "an agent's 'load' is used for a site"},
           {{"system.equations={c: load}"}, "an agent's 'load' is used for a site"},
           {{"analysis.clusters.of=here(c)"}, "an agent's 'here' is used for a site"},
           {{"system.record=[agents]"}, "is always recorded"},
           {{"analysis.lyapunov={}"}, "no Lyapunov exponents"},
           {{"system.agents=null", "system.equations={c: c}", "analysis.last_agents={}"},
            "with system.agents"},
           {{"system.state.c={scatter: {1: 20, 2: ants}}"}, "needs 25 sites, but the field has 24"},
           {{"system.state.c={scatter: {}}"}, "each with its number of sites"},
           {{"system.state.c={scatter: {one: 3}}"}, "unknown name 'one'"},
       }) {
    EXPECT_TRUE(contains(refusal(changes), cause)) << changes.front();
  }
  EXPECT_TRUE(contains(refusal({}, R"(
system: {type: pde, domain: {x: {to: 1, sites: 8}}, state: {u: 0}, equations: {u: u_xx}}
orbit: {time: 1, dt: 0.001}
analysis: {clusters: {}})"),
                       "clusters is for lattices"));
}

TEST_F(AgentInput, MayUseTheNewNamesForItsOwnThings) {
  EXPECT_EQ(refusal({"system.define={agents: 3, agent: 2, di: 1, here(x): x}", "system.agents.count=agents",
                     "system.equations={c: here(c) + agent + di}"}),
            "");
}

}  // namespace
}  // namespace dynscan::test
