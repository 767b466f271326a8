#include "export/text_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

#include "base/replace.hpp"
#include "store/claim.hpp"
#include "store/output.hpp"

namespace dynscan {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> draft_to_remove = nullptr;

void remove_draft_and_end(int signal) {
  if (const char* draft = draft_to_remove) unlink(draft);
  std::signal(signal, SIG_DFL);
  raise(signal);
}

bool is_standard_output(const Path& path) { return path.empty() || path == "-" || path == "/dev/stdout"; }

}  // namespace

TextOutput::TextOutput(const Path& path) {
  std::signal(SIGPIPE, SIG_IGN);  // It becomes an error of write().
  if (is_standard_output(path)) return;
  name_ = path.string();
  if (is_stream(path)) {
    file_.emplace(path, O_WRONLY | O_TRUNC);
    return;
  }
  target_ = output_path(path);
  refuse_if_claimed(target_);
  draft_.emplace(draft_beside(target_));
  draft_to_remove = draft_->path().c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU}) {
    if (std::signal(signal, remove_draft_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);  // as by nohup
  }
  try {
    file_.emplace(draft_->path(), O_WRONLY | O_CREAT | O_EXCL);
  } catch (const std::system_error& error) {
    draft_to_remove = nullptr;
    throw std::system_error(error.code(), "cannot create " + name_);
  }
  if (fs::exists(target_)) fs::permissions(draft_->path(), fs::status(target_).permissions());
}

TextOutput::~TextOutput() { draft_to_remove = nullptr; }

bool TextOutput::replaces_file(const Path& path) {
  return !is_standard_output(path) && fs::is_regular_file(path);
}

bool TextOutput::write(std::string_view text) {
  constexpr std::size_t buffer_bytes = 1U << 16;
  buffer_ += text;
  return buffer_.size() < buffer_bytes || flush();
}

bool TextOutput::flush() {
  for (std::string_view text = buffer_; !text.empty();) {
    const ssize_t written = ::write(file_ ? file_->descriptor() : STDOUT_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      return false;
    } else if (errno != EINTR) {
      fail_with_errno("cannot write " + name_);
    }
  }
  buffer_.clear();
  return true;
}

void TextOutput::finish() {
  flush();
  if (draft_) draft_->publish(target_);
}

}  // namespace dynscan
