// The program on whose behalf a thread works: the command, or a user of the library. The engine itself
// neither prints nor decides when to stop. It tells and asks the thread's host, so that runs on different
// threads do not meet. A thread that has none, such as a worker, is silent and patient.
#pragma once

#include <atomic>
#include <cfenv>
#include <clocale>
#include <functional>
#include <optional>
#include <string>

#include "base/bytes.hpp"

namespace dynscan {

struct Host {
  std::function<void(const std::string& text)> note = [](const std::string&) {};
  std::function<void(const std::string& name, const std::string& text)> warning = [](const std::string&,
                                                                                     const std::string&) {};
  std::function<void(u64 done, u64 total)> progress = [](u64, u64) {};

  // Called again and again during work that has nothing to save, such as compiling. It may throw Cancelled.
  std::function<void()> waiting = [] {};
  // Called once the set-up is over. From then on, only `stop_reason` may end the run early.
  std::function<void()> set_up = [] {};
  // Why the run should save what it has and stop; nothing while it should go on.
  std::function<std::optional<std::string>()> stop_reason = [] { return std::nullopt; };
};

// It is no std::exception, so that nothing on its way up takes it for a failure.
struct Cancelled {};

// How often those who wait turn to their host.
constexpr double host_interval_seconds = 0.01;

// Gives this thread a host while it lives. The thread also gets C's locale and the usual rounding, whatever
// the host program has chosen, since a config must mean the same everywhere.
class Hosted {
 public:
  explicit Hosted(Host own);
  Hosted(const Hosted&) = delete;
  Hosted& operator=(const Hosted&) = delete;
  ~Hosted();

 private:
  Host host_;
  const Host* outer_;
  std::fenv_t rounding_{};
  locale_t locale_;
};

const Host& host();

void say(const std::string& text);
// Programs pick warnings by their name, so a name never changes. docs/reference/warnings.md lists them.
void warn(const std::string& name, const std::string& text);

// Runs `task` on a thread with room for kernels, while this one waits. If the host cancels, the task's own
// next call of `waiting` throws.
void run_aside(const std::function<void()>& task);
// The same for a task that may be slow to notice. If the host cancels, this sets the task's flag and throws
// at once, so the task must own all that it uses. The process waits for it before it exits.
Bytes run_abandonably(std::function<Bytes(const std::atomic<bool>& abandoned)> task);

}  // namespace dynscan
