// The public interface, on top of the engine that the command also uses.
#include <fmt/core.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/host.hpp"
#include "base/shelf.hpp"
#include "config/references.hpp"
#include "dynscan/dynscan.hpp"
#include "run/session.hpp"
#include "store/output.hpp"

namespace dynscan {
namespace {

// The host program's callbacks as a run's host. What a callback throws waits here while the run stops in good
// order.
class Caller {
 public:
  explicit Caller(const Callbacks& callbacks) : callbacks_(callbacks) {}

  Host as_host() {
    return {.note = [this](const std::string& text) { call(callbacks_.note, text); },
            .warning =
                [this](const std::string& name, const std::string& text) {
                  call(callbacks_.warning, Warning{name, text});
                },
            .progress = [this](u64 done, u64 total) { call(callbacks_.progress, done, total); },
            .waiting =
                [this] {
                  if (has_cancelled()) throw Cancelled();
                },
            .stop_reason =
                [this] { return has_cancelled() ? std::optional<std::string>("the caller") : std::nullopt; }};
  }

  void tell_begun(const Dataset& dataset) { call(callbacks_.begun, dataset); }

  void rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  template <class Function, class... Argument>
  void call(const Function& callback, const Argument&... arguments) {
    if (!callback || thrown_) return;
    try {
      callback(arguments...);
    } catch (...) {
      thrown_ = std::current_exception();
      if (!thrown_) throw;  // It is no C++ exception: the thread is being ended, which nothing may hold up.
    }
  }

  bool has_cancelled() {
    if (callbacks_.cancelled && !cancelled_ && now() - asked_at_ >= host_interval_seconds) {
      call(std::function([this] { cancelled_ = callbacks_.cancelled(); }));
      asked_at_ = now();
    }
    return cancelled_ || thrown_;
  }

  const Callbacks& callbacks_;
  std::exception_ptr thrown_;
  bool cancelled_ = false;
  double asked_at_ = 0;
};

RunOptions options_from(const RunSettings& settings) {
  const Names backends{"auto", "cuda", "cpu"};
  if (!settings.backend.empty() && !index_of(backends, settings.backend))
    throw InputError(
        fmt::format("backend cannot be '{}'; {}", settings.backend, suggest(settings.backend, backends)));
  if (settings.backend == "cpu" && !settings.gpus.empty())
    throw InputError("gpus has no use with the backend cpu; leave one out");
  if (settings.threads < 0 || settings.threads > most_threads)
    throw InputError(fmt::format("threads is {}; give a number from 1 to {}, or 0 for all cores",
                                 settings.threads, most_threads));
  if (!(settings.checkpoint_seconds > 0))
    throw InputError(
        fmt::format("checkpoint_seconds is {}; give a time above 0", settings.checkpoint_seconds));
  return {.devices = {settings.backend, settings.gpus, settings.threads, settings.nvrtc_folders},
          .checkpoint_seconds = settings.checkpoint_seconds,
          .stops_at_once = true};
}

// Planning has no callbacks, so the warnings that come up wait in the config for each run.
Config keeping_warnings(const std::function<Config()>& read) {
  Names warnings;
  const Hosted hosted(
      {.warning = [&](const std::string&, const std::string& text) { warnings.push_back(text); }});
  Config config = read();
  config.warnings.insert(config.warnings.begin(), warnings.begin(), warnings.end());
  return config;
}

Scan stored_scan(const Path& output) {
  Scan scan = read_output(output).scan;
  StoredScan stored = to_stored(scan);
  try {
    if (find_references(stored.files, nullptr, {folder_of(output)})) return from_stored(stored, "its config");
  } catch (const InputError&) {  // It can be described without its large inputs. A run names what is missing.
  }
  return scan;
}

}  // namespace

struct PlannedScan::Content {
  Config config;
  Path reuse;
};

PlannedScan PlannedScan::from_file(const Path& config, const Names& overrides, const InputFiles& files) {
  return PlannedScan(std::make_shared<Content>(
      Content{keeping_warnings([&] { return load_config(config, overrides, files); })}));
}

PlannedScan PlannedScan::from_text(const ConfigText& config, const Names& overrides) {
  return PlannedScan(
      std::make_shared<Content>(Content{keeping_warnings([&] { return parse_config(config, overrides); })}));
}

PlannedScan PlannedScan::from_output(const Path& output) {
  return PlannedScan(std::make_shared<Content>(
      Content{keeping_warnings([&] { return Config{.scan = stored_scan(output)}; })}));
}

PlannedScan PlannedScan::changed(const Names& overrides) const {
  return PlannedScan(std::make_shared<Content>(
      Content{keeping_warnings([&] { return changed_config(content_->config.scan, overrides); })}));
}

std::string PlannedScan::config() const { return to_stored(content_->config.scan).yaml; }

Names PlannedScan::file_names() const { return named_files(content_->config.scan.files); }

PlannedScan PlannedScan::reusing(const Path& output) const {
  return PlannedScan(std::make_shared<Content>(Content{content_->config, output}));
}

u64 PlannedScan::points() const { return content_->config.scan.layout.points; }

Dataset PlannedScan::describe() const {
  const Hosted hosted({});
  return describe_scan(content_->config.scan);
}

RunResult PlannedScan::run(const RunSettings& settings) const {
  const Config& config = content_->config;
  RunOptions options = options_from(settings);
  options.reuse = content_->reuse;
  Caller caller(settings.callbacks);
  RunResult result;
  try {
    const Hosted hosted(caller.as_host());
    for (const std::string& warning : config.warnings) warn("config", warning);
    host().waiting();
    if (!settings.output.empty()) {
      result.complete =
          run_into_file(World(), {&config, settings.output, settings.overwrite, options}, now());
    } else if (std::optional<Dataset> dataset =
                   run_into_memory(config.scan, options, std::bind_front(&Caller::tell_begun, &caller))) {
      result = {true, std::move(*dataset)};
    }
  } catch (const Cancelled&) {  // The result says so.
  } catch (const std::exception&) {
    caller.rethrow();
    throw;
  }
  caller.rethrow();
  return result;
}

const Variable& Dataset::at(const std::string& name) const {
  Names known;
  for (const auto* group : {&results, &coordinates}) {
    for (const Variable& variable : *group) {
      if (variable.name == name) return variable;
      known.push_back(variable.name);
    }
  }
  throw std::out_of_range(fmt::format("there is no '{}'; {}", name, suggest(name, known)));
}

void release_caches() { clear_shelves(); }

std::string version() { return DYNSCAN_VERSION; }

}  // namespace dynscan
