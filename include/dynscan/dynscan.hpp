// dynscan as a library: plan a scan, and run it on this machine's GPUs or cores. See
// docs/reference/library.md.
//
// The library does not print, exit, start MPI or change the process's settings. Everything here may be
// called from several threads at once, and again after an error or a cancelled run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace dynscan {

// Bad input, with the message that the command prints. Other exceptions are failures of the machine.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// ---- What a scan gives

enum class DataType { u8, i32, i64, u64, f32, f64, text, label };

using Attribute =
    std::variant<std::string, std::int64_t, double, std::vector<std::int64_t>, std::vector<double>>;
using Attributes = std::vector<std::pair<std::string, Attribute>>;

// A coordinate or a result, named as in an output file.
struct Variable {
  std::string name;  // such as "period" or "attractors/kind"
  std::vector<std::string> dimensions;
  std::vector<std::uint64_t> shape;
  DataType type = DataType::f64;
  std::size_t value_bytes = 8;  // a text fills this many bytes, padded with zeros
  Attributes attributes;

  // The values in row-major order. They are the caller's, to keep or to change, and outlive the run. Null for
  // labels, for a result that is only described, and for a range of over 10 million points, which its
  // attributes give as a formula.
  std::shared_ptr<void> data;
  std::vector<std::string> labels;  // the values of DataType::label

  template <class T>
  T* values() const {
    return static_cast<T*>(data.get());
  }
};

// What an output file holds, apart from its checkpoints and inputs.
struct Dataset {
  Attributes attributes;
  // The axes, a table's columns, the results' own dimensions, and a mesh. All but a mesh's cells have one
  // dimension, whose name is their own except for a table's columns and a mesh's coordinates.
  std::vector<Variable> coordinates;
  std::vector<Variable> results;

  // A result or a coordinate. Throws std::out_of_range if there is none of that name.
  const Variable& at(const std::string& name) const;
};

// A reason to doubt the results, or something amiss with the machine.
struct Warning {
  std::string name;  // stays the same in later releases; docs/reference/warnings.md lists them
  std::string text;
};

// ---- How a scan is run. None of this changes its results.

// All are optional, and are called on the thread that called `run`. If one throws, the run is cancelled and
// the exception is thrown again from `run`.
struct Callbacks {
  // Once in a run into memory, while the first points are computed: the dataset that `run` will return. Only
  // its coordinates may be read before then. This is the time to wrap it in the program's own types. A scan
  // that is refined or reuses gives it only at its end.
  std::function<void(const Dataset& dataset)> begun;
  // Points, about ten times a second once computing has begun, and at its end.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
  std::function<void(const std::string& text)> note;
  std::function<void(const Warning& warning)> warning;
  // Asked about every 10 ms, also while a kernel compiles. True cancels the run.
  std::function<bool()> cancelled;
};

struct RunSettings {
  // "auto", "cpu" or "cuda". Empty is "auto", but a resumed output keeps the back end that began it.
  std::string backend;
  std::vector<int> gpus;  // empty for all
  int threads = 0;        // on the CPU; 0 for all cores that the process may use

  // Empty to compute into memory, whatever the config's `output` says. An unfinished file of the same scan is
  // resumed, and a finished one is left as it is.
  std::filesystem::path output;
  bool overwrite = false;
  double checkpoint_seconds = 60;

  // Folders in which to look for NVRTC before the usual places: its own folder, or one that holds NVIDIA's
  // wheels, such as site-packages.
  std::vector<std::filesystem::path> nvrtc_folders;
  Callbacks callbacks;
};

struct RunResult {
  bool complete = false;  // false if the run was cancelled
  Dataset dataset;        // with the results' values; empty unless the run was complete and into memory
};

// ---- Planning and running

// The bytes of a table, an array or a system file. Its copies share them.
class FileContent {
 public:
  FileContent() = default;
  FileContent(std::string bytes);                                    // NOLINT(google-explicit-constructor)
  FileContent(const char* text) : FileContent(std::string(text)) {}  // NOLINT(google-explicit-constructor)
  // The parts one after another, such as a .npy header and its values. For megabytes it is the fastest way.
  static FileContent copy_of(const std::vector<std::string_view>& parts);

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
};

// By the name that the config gives them.
using InputFiles = std::map<std::string, FileContent>;

// A config that is no file.
struct ConfigText {
  std::string yaml;
  std::string name = "config";         // what error messages call it
  std::filesystem::path folder = ".";  // where the files that it names are, unless `files` has them
  InputFiles files;
};

// A checked scan. It cannot be changed, and is cheap to copy.
class PlannedScan {
 public:
  // Each override is KEY.PATH=VALUE, as for the command's --set. `files` are as in ConfigText.
  static PlannedScan from_file(const std::filesystem::path& config,
                               const std::vector<std::string>& overrides = {}, const InputFiles& files = {});
  static PlannedScan from_text(const ConfigText& config, const std::vector<std::string>& overrides = {});
  // The scan that an output stores. If that has a `system.source`, running it runs the output's code.
  static PlannedScan from_output(const std::filesystem::path& output);
  // This scan with overrides. It takes the files that this one has read, and none from the disk.
  PlannedScan changed(const std::vector<std::string>& overrides) const;

  // As YAML, with the defaults filled in.
  std::string config() const;
  // The files that it has read, by the names that the config gives them.
  std::vector<std::string> file_names() const;
  std::uint64_t points() const;
  // The coordinates with their values, and the results without.
  Dataset describe() const;
  RunResult run(const RunSettings& settings = {}) const;
  // The same scan, whose runs take from an earlier output what still holds.
  PlannedScan reusing(const std::filesystem::path& output) const;

 private:
  struct Content;
  explicit PlannedScan(std::shared_ptr<const Content> content) : content_(std::move(content)) {}
  std::shared_ptr<const Content> content_;
};

// Frees the kernels, and the memory on GPUs and on the host, that the library keeps between runs.
void release_caches();

std::string version();

}  // namespace dynscan
