#include "base/host.hpp"

#include <atomic>

#include "base/threads.hpp"

namespace dynscan {
namespace {

thread_local const Host* current_host = nullptr;

locale_t c_locale() {
  static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);  // NOLINT(misc-misplaced-const)
  return locale;
}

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

}  // namespace dynscan
