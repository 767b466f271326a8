#include "store/claim.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace dynscan {
namespace {

constexpr double beat_seconds = 1;
constexpr double lease_seconds = 10;
constexpr double dying_seconds = 1;  // A job that was just killed may still hold its lock.

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// Opens the file anew, since a network file system may otherwise show an old copy.
std::string content_of(const Path& path) {
  try {
    return read_file(path, 1024);
  } catch (const std::system_error&) {
    return "";
  }
}

[[noreturn]] void refuse(const Path& output, const std::string& content) {
  const std::string owner = content.substr(0, content.find('\n'));
  throw InputError(fmt::format("another job{} is writing {}; wait for it to end, or choose another output",
                               owner.empty() ? "" : " (" + owner + ")", output.string()));
}

void wait_out_lease(const Path& output, const Path& path, const std::string& content) {
  say(fmt::format("{} was claimed by {}; waiting {} s for a sign of life", output.string(),
                  content.substr(0, content.find('\n')), lease_seconds));
  for (const double start = now(); now() - start < lease_seconds;) {
    std::this_thread::sleep_for(seconds(beat_seconds / 4));
    if (content_of(path) != content) refuse(output, content);
  }
}

}  // namespace

Claim::Claim(const Path& output) {
  const Path path = with_suffix(output, ".lock");
  bool locked = false;
  for (const double start = now();;) {
    try {
      file_ = std::make_unique<File>(path, O_RDWR | O_CREAT);
    } catch (const std::system_error& error) {
      throw std::system_error(error.code(), "cannot write " + output.string());
    }
    locked = flock(file_->descriptor(), LOCK_EX | LOCK_NB) == 0;
    const bool contested = !locked && errno == EWOULDBLOCK;
    // The last holder removes the file, perhaps after this process opened it.
    if (!contested && file_->still_named()) break;
    if (now() - start > dying_seconds) refuse(output, content_of(path));
    std::this_thread::sleep_for(seconds(0.02));
  }
  const std::string content = file_->read_at(0, 1024);
  const bool same_host = content.starts_with("host " + host_name() + ",");
  if (!content.empty() && !(locked && same_host)) wait_out_lease(output, path, content);

  beat(0);
  if (!locked) {  // Of two jobs that arrive together, the one that wrote last stays.
    const std::string own = content_of(path);
    std::this_thread::sleep_for(seconds(beat_seconds));
    if (content_of(path) != own || own.find(fmt::format("process {}\n", getpid())) == std::string::npos) {
      refuse(output, content_of(path));
    }
  }
  heart_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    for (u64 count = 1; !wake_.wait_for(lock, seconds(beat_seconds), [&] { return released_; }); ++count)
      beat(count);
  });
}

void Claim::beat(u64 count) const {
  try {
    file_->write_at(0, fmt::format("{:<300}\n", fmt::format("host {}, process {}\nbeat {}", host_name(),
                                                            getpid(), count)));
    if (count != 0) file_->sync();
  } catch (const std::system_error&) {  // On a full disk the scan itself reports the cause.
  }
}

Claim::~Claim() {
  {
    const std::lock_guard lock(mutex_);
    released_ = true;
  }
  wake_.notify_all();
  heart_.join();
  unlink(file_->path().c_str());
}

}  // namespace dynscan
