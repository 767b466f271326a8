#include "base/host.hpp"

#include <cstdlib>

#include "base/shelf.hpp"
#include "base/threads.hpp"

namespace dynscan {
namespace {

thread_local const Host* current_host = nullptr;

locale_t c_locale() {
  static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);  // NOLINT(misc-misplaced-const)
  return locale;
}

struct Errand {
  std::atomic<bool> abandoned = false;
  Bytes result;
  std::optional<Threads> thread;  // last, so that it has ended before the rest is destroyed
};

// The errands that nobody waits for any more.
class Stragglers {
 public:
  void add(std::unique_ptr<Errand> errand) {
    const std::lock_guard lock(mutex_);
    std::erase_if(errands_, [](const auto& other) { return other->thread->end_within(0); });
    errands_.push_back(std::move(errand));
    // An errand must not run on while the libraries that it calls are torn down.
    if (!std::exchange(awaited_at_exit_, true))
      static_cast<void>(std::atexit([] { per_process<Stragglers>().await(); }));
  }

 private:
  void await() {
    const std::lock_guard lock(mutex_);
    errands_.clear();
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Errand>> errands_;
  bool awaited_at_exit_ = false;
};

}  // namespace

Hosted::Hosted(Host own)
    : host_(std::move(own)), outer_(std::exchange(current_host, &host_)), locale_(uselocale(c_locale())) {
  std::fegetenv(&rounding_);
  std::fesetenv(FE_DFL_ENV);
}

Hosted::~Hosted() {
  std::fesetenv(&rounding_);
  uselocale(locale_);
  current_host = outer_;
}

const Host& host() {
  static const Host* const nobody = new Host;  // Never destroyed: a thread may ask while the process exits.
  return current_host != nullptr ? *current_host : *nobody;
}

void say(const std::string& text) { host().note(text); }

void warn(const std::string& name, const std::string& text) { host().warning(name, text); }

void run_aside(const std::function<void()>& task) {
  std::atomic<bool> cancelled = false;
  Threads aside(1, [&](std::size_t) {
    const Hosted hosted({.waiting = [&] {
      if (cancelled) throw Cancelled();
    }});
    task();
  });
  try {
    while (!aside.end_within(host_interval_seconds)) host().waiting();
  } catch (const Cancelled&) {
    cancelled = true;
    throw;
  }
  aside.finish();
}

Bytes run_abandonably(std::function<Bytes(const std::atomic<bool>&)> task) {
  constexpr u64 stack_bytes = u64{512} << 20;  // Compilers recurse deeply. Only what is touched takes memory.
  auto errand = std::make_unique<Errand>();
  errand->thread.emplace(
      1, [&own = *errand, task = std::move(task)](std::size_t) { own.result = task(own.abandoned); },
      stack_bytes);
  try {
    while (!errand->thread->end_within(host_interval_seconds)) host().waiting();
  } catch (const Cancelled&) {
    errand->abandoned = true;
    per_process<Stragglers>().add(std::move(errand));
    throw;
  }
  errand->thread->finish();
  return std::move(errand->result);
}

}  // namespace dynscan
