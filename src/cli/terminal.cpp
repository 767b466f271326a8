#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/clock.hpp"
#include "base/text.hpp"

namespace dynscan {
namespace {

void redraw(const std::string& line) {
  static_cast<void>(std::fputs(("\r" + line + "\033[K").c_str(), stderr));
}

}  // namespace

void print_message(const std::string& text) {
  const std::string line = text + "\n";
  // A full or closed log must not end a scan.
  static_cast<void>(std::fwrite(line.data(), 1, line.size(), stderr));
}

Host terminal_host() {
  return {.note = print_message,
          .warning = [](const std::string& /*name*/, const std::string& text) { say("warning: " + text); }};
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) redraw("");
}

void Progress::update(u64 done, u64 total) {
  if (!started_) {
    started_ = now();
    done_before_ = done;
    terminal_ = isatty(STDERR_FILENO) != 0;
    next_ = now() + (terminal_ ? 0.5 : 10);
  }
  if (now() < next_) return;
  const double elapsed = now() - *started_;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  std::string line = fmt::format("{:5.1f}%", 100 * share);
  if (done > done_before_) {
    const double rate = static_cast<double>(done - done_before_) / elapsed;
    line += fmt::format("  {:.3g} points/s  {} left", rate,
                        readable_seconds(static_cast<double>(total - done) / rate));
  } else {
    line += "  after " + readable_seconds(elapsed);
  }
  if (terminal_) {
    constexpr std::size_t width = 30;
    redraw(
        fmt::format("[{:<{}}] {}", std::string(static_cast<std::size_t>(share * width), '#'), width, line));
    drawn_ = true;
  } else {
    say(line);
  }
  next_ = now() + (terminal_ ? 0.2 : std::clamp(elapsed / 2, 10.0, 600.0));
}

}  // namespace dynscan
