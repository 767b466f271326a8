// Kills runs at random moments, and resumes them in other ways. DYNSCAN_KILLS sets how many times.
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>
#include <random>
#include <thread>

#include "base/clock.hpp"
#include "elements/elements.hpp"
#include "mesh/grids.hpp"
#include "run/long_scan.hpp"

namespace dynscan::test {
namespace {

// Sees files appear soon enough to strike while they are being written.
class Watch {
 public:
  explicit Watch(const Path& folder) : descriptor_(inotify_init1(IN_CLOEXEC)) {
    inotify_add_watch(descriptor_, folder.c_str(), IN_CREATE);
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { close(descriptor_); }

  void wait_for(const std::string& ending, Process& process) const {
    std::array<char, 4096> events{};
    for (pollfd ready{descriptor_, POLLIN, 0}; process.running();) {
      if (poll(&ready, 1, 20) <= 0) continue;
      const ssize_t size = read(descriptor_, events.data(), events.size());
      if (size > 0 && std::string_view(events.data(), static_cast<std::size_t>(size)).find(ending) !=
                          std::string_view::npos)
        return;
    }
  }

 private:
  int descriptor_;
};

// Whatever an unfinished file marks as computed is right.
void check_marked_values(const Data& partial, const Data& whole) {
  for (const auto& [marker, name] :
       std::vector<std::pair<std::string, std::string>>{{"status", "lyapunov"},
                                                        {"status", "last_states"},
                                                        {"bundle_status", "last_states_mean"},
                                                        {"bundle_status", "density"},
                                                        {"bundle_status", "bandcount"}}) {
    if (!whole.has(name)) continue;
    Values expected = whole[name];
    const std::size_t width = expected.size() / whole[marker].size();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (partial[marker][i / width] == 0) expected[i] = partial[name][i];
    }
    EXPECT_TRUE(agree(partial[name], expected)) << name;
  }
}

class KilledRuns : public BackendTest {
 protected:
  // `warning` is the only one that the scan may give.
  void survive(const std::string& yaml, int usual_kills, const std::string& warning = "none");

  Names options;  // of the runs that are killed
};

void KilledRuns::survive(const std::string& yaml, int usual_kills, const std::string& warning) {
  const int kills = std::stoi(environment("DYNSCAN_KILLS").value_or(std::to_string(usual_kills)));
  const Data unbroken = scan(yaml);
  std::mt19937 random(static_cast<unsigned>(kills));
  const auto some_run = [&] {
    const std::string batch = Names{"13", "32", "70", "209", "500"}[random() % 5];
    return Command{run() + options +
                       Names{"--batch-points", batch, "--threads", std::to_string(1 + random() % 2),
                             "--checkpoint-every", "40ms"},
                   static_cast<int>(1 + random() % 3)};
  };
  std::map<std::string, int> seen;
  const auto check_finished = [&](const Outcome& outcome) {
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
    EXPECT_EQ(info("scan.h5", "/status_counts"), info("scan1.h5", "/status_counts"));
    if (unbroken.has("status") && std::ranges::count(unbroken["status"], 7) != 0) {
      EXPECT_EQ(info("scan.h5", "/refine"), info("scan1.h5", "/refine"));
    }
    EXPECT_FALSE(exists("scan.h5.restart") || exists("scan.h5.lock") || exists("scan.h5.creating"));
    std::filesystem::remove(path("scan.h5"));
    ++seen["finished scans"];
  };

  bool spare_creation = false;
  for (int done = 0; done < kills && !HasFatalFailure();) {
    const bool at_creation = !exists("scan.h5") && !spare_creation;
    spare_creation = at_creation;
    const bool at_checkpoint = !at_creation && random() % 3 == 0;
    std::filesystem::remove(path("scan.h5.creating"));
    const Watch folder(path(""));
    const auto process = start(some_run());
    if (at_creation) {
      folder.wait_for(".creating", *process);
    } else {
      ASSERT_TRUE(eventually([&] {
        return !process->running() || process->errors_so_far().find("back end") != std::string::npos;
      }));
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % 300));
      if (at_checkpoint && exists("scan.h5.restart"))
        Watch(path("scan.h5.restart")).wait_for(".state", *process);
    }
    const std::vector<pid_t> ranks = process->running() ? process->ranks() : std::vector<pid_t>{};
    const bool only_one = ranks.size() > 1 && random() % 2 == 0;
    only_one ? static_cast<void>(kill(ranks[random() % ranks.size()], SIGKILL)) : process->kill_all();
    const Outcome outcome = process->wait();
    // Nothing that the record names may be lost, and no run may fail by itself. One that ends before it is
    // killed warns as the unbroken run does.
    ASSERT_EQ(occurrences(outcome.err, "warning:") + occurrences(outcome.err, "error:"),
              occurrences(outcome.err, "warning: " + warning))
        << outcome.err;
    if (outcome.code == 0) {
      check_finished(outcome);
      continue;
    }
    ++done;
    ++seen[only_one ? "kills of one rank" : "kills of all"];
    if (exists("scan.h5.creating")) ++seen["kills during creation"];
    if (at_checkpoint) ++seen["kills as a restart file appeared"];
    if (exists("scan.h5")) check_marked_values(Data(path("scan.h5")), unbroken);
  }
  check_finished(dynscan(some_run()));
  for (const auto& [what, count] : seen) std::cout << count << " " << what << "\n";
}

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(Kills, KilledRuns);

TEST_P(Kills, LeaveTheSameBitsAsAnUnbrokenRun) {
  survive(long_scan, 10, "in 2 of 3 bundles, over 5% of the states lie outside");
}

TEST_P(Kills, LoseNoPointOfAFlowMap) {
  Grid(2, 300, 0.3).save(path(""), twisted);
  survive(flow_map_yaml, 3);
}

TEST_P(Kills, LeaveARefinedAtlasAndItsAuditAsTheyWere) {
  survive(henon + R"(
scan: {b: {from: 0, to: 0.4, points: 150}, a: {from: 0, to: 1.6, points: 200}}
orbit: {steps: 150000}
analysis: {period: {max: 16}, last_states: {}}
refine: {by: period, start: 17})",
          6);
}

TEST_P(Kills, LeaveRefinedBasinsWithTheirFamiliesAsTheyWere) {
  survive(henon + R"(
scan: {a: [1.0, 1.066], x: {from: -2, to: 2, points: 70}, y: {from: -1, to: 1, points: 60}}
orbit: {steps: 30000}
analysis: {attractors: {match: true, entropy: {box: 5}}}
refine: {by: attractor, start: 12})",
          5);
}

TEST_P(Kills, LoseNothingThatIsReused) {
  const std::string yaml = henon + R"(
scan: {b: [0.1, 0.2, 0.3], a: {from: 1, to: 1.25, points: 129}}
orbit: {steps: 300000}
analysis: {statistics: [mean], last_states: {}})";
  write("scan.yaml", yaml);
  ASSERT_EQ(
      dynscan({run("old.h5") + Names{"--set", "scan.a.points=65", "--set", "analysis.last_states=null"}})
          .code,
      0);
  options = {"--reuse", "old.h5"};
  survive(yaml, 4);
}

TEST_P(Kills, LoseNoHistoryOfAFlow) {
  survive(R"(
system:
  type: ode
  state: {x: 0.9}
  parameters: {tau: 17}
  equations: {x: '0.2*delay(x, tau)/(1 + delay(x, tau)^10) - 0.1*x'}
scan: {tau: {from: 20, to: 30, points: 80}}
orbit: {time: 40000, transient: 500, rtol: 1e-5, history_steps: 256}
section: {maxima: x}
analysis: {last_states: {count: 3}, lyapunov: {exponents: 2}})",
          3);
}

TEST_P(Kills, LoseNoHistoryOfAMap) {
  survive(R"(
system:
  type: map
  state: {x: 0.1}
  parameters: {a: 1.76, lag: 2}
  equations: {x: 'a - delay(x, lag - 1)^2 - 0.1*delay(x, lag)'}
scan: {lag: [2, 5, 9], a: {from: 1, to: 1.6, points: 30}}
orbit: {steps: 1500000}
analysis: {last_states: {count: 3}, statistics: [mean]})",
          3);
}

TEST_P(Kills, LeaveTheNoiseAndItsSumsAsTheyWere) {
  survive(R"(
system:
  type: ode
  state: {x: -1}
  parameters: {s: 0.5}
  wiener: [w]
  equations: {x: x - x^3 + s*(1 + x/9)*w}
scan: {s: [0.3, 0.5, 0.7], rep: {realisations: 70}}
orbit: {time: 5000, dt: 0.01}
analysis: {last_states: {}, first_time: {when: x > 1}, statistics: [std]}
reduce: {over: rep})",
          3);
}

TEST_P(Kills, LeaveASymplecticOrbitAndItsDriftAsTheyWere) {
  survive(R"(
system:
  type: ode
  state: {x: 0, y: 0, px: 0.4, py: 0}
  equations: {x: px, y: py, px: -x - 2*x*y, py: -y - x^2 + y^2}
scan: {y: {from: -0.25, to: 0.3, points: 100}}
orbit: {time: 30000, dt: 0.1, method: symplectic, conserved: (px^2 + py^2 + x^2 + y^2)/2 + x^2*y - y^3/3}
analysis: {last_states: {}, megno: {}})",
          3);
}

TEST_P(Kills, LeaveAFlowFromDataAsItWas) {
  survive(R"yaml(
system:
  type: ode
  state: {lon: 0, lat: 0}
  data:
    v:
      values: [[0, 0, 0], [1, -0.5, -0.4], [-1, 2, 0.3], [0.2, 0.2, -1]]
      coordinates: {lat: [-60, -10, 20, 60], lon: [0, 120, 240]}
      interpolation: cubic
  sphere: {longitude: lon, latitude: lat, radius: 1}
  equations: {lon: cos(t), lat: "v(lat, lon)/9"}
scan: {lat: {from: -65, to: 59, points: 10}, lon: {from: 0, to: 330, points: 12}}
orbit: {time: 4000, dt: 0.05}
analysis: {last_states: {}, ftle: {}})yaml",
          3);
}

TEST_P(Kills, LeaveAgentsAsTheyWere) {
  survive(R"(
system:
  type: lattice
  shape: [50, 70]
  cells: int
  parameters: {termites: 100}
  state: {chip: {scatter: {1: 700}}}
  agents:
    count: termites
    state: {load: 0}
    rules:
      - {when: load != chip && uniform() < (1 + moore(chip != load))/9, set: {load: chip, chip: load}}
      - move: random
scan: {termites: {from: 50, to: 200, points: 40}}
orbit: {steps: 8000}
analysis: {last_states: {}, last_agents: {}, clusters: {}})",
          3);
}

TEST_P(Kills, LeaveANetworkAsItWas) {
  survive(R"(
system:
  type: network
  nodes: 24
  parameters: {K: 1}
  state: {theta: 2*pi*uniform()}
  periodic: {theta: 2*pi}
  equations: {theta: 'quenched(normal()) + K/24*sum(j, sin(theta[j] - theta))'}
scan: {K: {from: 0, to: 3, points: 40}}
orbit: {time: 1500, dt: 0.05}
analysis: {last_states: {}})",
          3);
}

TEST_P(Kills, LeaveFiniteElementsAsTheyWere) {
  std::string yaml = driven_strip;
  survive(yaml.replace(yaml.find("dt: 0.05"), 8, backend() == "cuda" ? "dt: 2e-3" : "dt: 5e-4"), 3);
}

}  // namespace
}  // namespace dynscan::test
