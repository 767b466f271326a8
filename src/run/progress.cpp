#include "run/progress.hpp"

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

Progress::Progress(u64 total, u64 done_before, bool quiet)
    : total_(total),
      done_before_(done_before),
      quiet_(quiet),
      terminal_(isatty(STDERR_FILENO) != 0),
      started_(now()),
      next_(started_ + (terminal_ ? 0.5 : 10)) {}

Progress::~Progress() {
  if (drawn_) redraw("");
}

bool Progress::due() const { return !quiet_ && now() >= next_; }

void Progress::show(u64 done) {
  const double elapsed = now() - started_;
  const double share = static_cast<double>(done) / static_cast<double>(total_);
  std::string line = fmt::format("{:5.1f}%", 100 * share);
  if (done > done_before_) {
    const double rate = static_cast<double>(done - done_before_) / elapsed;
    line += fmt::format("  {:.3g} points/s  {} left", rate,
                        readable_seconds(static_cast<double>(total_ - done) / rate));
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
