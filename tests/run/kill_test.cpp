// Kills runs at random moments, and resumes them in other ways. DYNSCAN_KILLS sets how many times.
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <random>
#include <thread>

#include "base/clock.hpp"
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
                                                        {"bundle_status", "density"},
                                                        {"bundle_status", "bandcount"}}) {
    Values expected = whole[name];
    const std::size_t width = expected.size() / whole[marker].size();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (partial[marker][i / width] == 0) expected[i] = partial[name][i];
    }
    EXPECT_TRUE(agree(partial[name], expected)) << name;
  }
}

DYNSCAN_ON_BOTH_BACKENDS(Kills);

TEST_P(Kills, LeaveTheSameBitsAsAnUnbrokenRun) {
  const int kills = std::stoi(environment("DYNSCAN_KILLS").value_or("10"));
  const Data unbroken = scan(long_scan);
  std::mt19937 random(static_cast<unsigned>(kills));
  const auto some_run = [&] {
    const std::string batch = Names{"13", "32", "70", "209", "500"}[random() % 5];
    return Command{run() + Names{"--batch-points", batch, "--threads", std::to_string(1 + random() % 2),
                                 "--checkpoint-every", "40ms"},
                   static_cast<int>(1 + random() % 3)};
  };
  std::map<std::string, int> seen;
  const auto check_finished = [&](const Outcome& outcome) {
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
    EXPECT_EQ(info("scan.h5", "/status_counts"), info("scan1.h5", "/status_counts"));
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
    // killed warns of the scan's diverged orbits, as the unbroken run does.
    ASSERT_EQ(occurrences(outcome.err, "warning:") + occurrences(outcome.err, "error:"),
              occurrences(outcome.err, "warning: in 2 of 3 bundles, over 5% of the states lie outside"))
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

}  // namespace
}  // namespace dynscan::test
