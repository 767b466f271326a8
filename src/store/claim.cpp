#include "store/claim.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/text.hpp"

namespace dynscan {
namespace {

constexpr double beat_seconds = 1;
constexpr double lease_seconds = 10;
constexpr double dying_seconds = 1;  // A job that was just killed may still hold its lock.

// The host program may cancel meanwhile.
void pause_for(double pause_seconds) {
  for (const double start = now(); now() - start < pause_seconds; host().waiting())
    std::this_thread::sleep_for(seconds(host_interval_seconds));
}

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
  throw Claimed(fmt::format("another job{} is writing {}; wait for it to end, or choose another output",
                            owner.empty() ? "" : " (" + owner + ")", output.string()));
}

void wait_out_lease(const Path& output, const Path& path, const std::string& content) {
  say(fmt::format("{} was claimed by {}; waiting {} s for a sign of life", output.string(),
                  content.substr(0, content.find('\n')), lease_seconds));
  for (const double start = now(); now() - start < lease_seconds;) {
    pause_for(beat_seconds / 4);
    if (content_of(path) != content) refuse(output, content);
  }
}

// A config can name any output, and so any file beside it: `output: poetry` leads to poetry.lock. Only a file
// that dynscan left is taken over. It begins with `signature`, or with nothing if a crash came first.
void refuse_foreign_file(const Path& path, const Path& output, std::string_view signature) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  if (!exists(status)) return;
  if (is_regular_file(status)) {
    const std::string content = content_of(path);
    if (content.starts_with(signature) || content.find_first_not_of('\0') == std::string::npos) return;
  }
  throw InputError(fmt::format(
      "writing {} needs the name {}, which something else has; move that, or choose another output",
      output.string(), path.string()));
}

struct flock mark(short type) {
  constexpr off_t beyond_any_output = off_t{1} << 62;
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = beyond_any_output, .l_len = 1};
}

// None if there is no such file to read.
std::unique_ptr<File> open_to_mark(const Path& path) {
  if (access(path.c_str(), R_OK) != 0 || !is_regular_file(path)) return nullptr;
  return std::make_unique<File>(path, O_RDONLY);
}

void refuse_if_marked(const File& file) {
  for (const double start = now();; pause_for(0.02)) {
    // This asks what would hinder an exclusive lock. On NFS, that may be a reader's lock on the whole file.
    struct flock other = mark(F_WRLCK);
    if (fcntl(file.descriptor(), F_OFD_GETLK, &other) != 0 || other.l_type == F_UNLCK ||
        other.l_start != mark(F_WRLCK).l_start)
      return;
    if (now() - start > dying_seconds) {
      throw Claimed(fmt::format(
          "another job is writing {}, perhaps under another name; wait for it to end, or choose another file",
          file.path().string()));
    }
  }
}

}  // namespace

void refuse_if_claimed(const Path& path) {
  if (const auto file = open_to_mark(path)) refuse_if_marked(*file);
}

Path clear_draft_of(const Path& output) {
  Path draft = with_suffix(output, ".creating");
  refuse_foreign_file(draft, output, "\x89HDF");
  unlink(draft.c_str());
  return draft;
}

void Claim::mark_output() {
  marked_ = open_to_mark(output_);
  if (!marked_) return;
  // With these settings Open MPI may lock the whole file for each write, and would wait for the mark for
  // ever.
  const bool hinders =
      index_of({"0", "2"}, environment("OMPI_MCA_fs_ufs_lock_algorithm").value_or("")).has_value();
  struct flock own = mark(F_RDLCK);
  // Marking comes before looking, so that two jobs cannot miss each other. Without locks, neither does
  // anything.
  if (!hinders) fcntl(marked_->descriptor(), F_OFD_SETLK, &own);
  refuse_if_marked(*marked_);
}

Claim::Claim(const Path& output) : output_(output) {
  const Path path = with_suffix(output, ".lock");
  refuse_foreign_file(path, output, "host ");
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
    pause_for(0.02);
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
  try {
    mark_output();
  } catch (...) {
    unlink(path.c_str());
    throw;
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
  // Closing would not remove the mark if the host program has forked meanwhile, since its child shares it.
  struct flock none = mark(F_UNLCK);
  if (marked_) fcntl(marked_->descriptor(), F_OFD_SETLK, &none);
  marked_.reset();
  unlink(file_->path().c_str());
}

}  // namespace dynscan
