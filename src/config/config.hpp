// From a config to a checked Scan. Every mistake is an InputError.
#pragma once

#include "base/files.hpp"
#include "scan/scan.hpp"

namespace dynscan {

struct Config {
  Scan scan;
  Path output;
  bool names_output = false;  // `output` is the config's own choice, and not made from its name
  std::vector<Path> inputs;   // the files that were read, which no output may replace
  Names warnings;
};

// YAML, or AnTGPU's .cfg or AnT's .ant. Each override is KEY.PATH=VALUE. `given` has files that are not on
// the disk.
Config load_config(const Path& path, const Names& overrides, const InputFiles& given = {});
Config parse_config(const ConfigText& text, const Names& overrides);

// The override that gives the config at `path` this system file.
std::string system_override(const Path& path, const Path& system);

// The YAML for a config of AnTGPU or AnT, to be saved in `folder`.
std::string convert_config(const Path& path, const Names& overrides, const Path& folder, Names& warnings);

// A scan in the form in which outputs store it and ranks pass it on.
struct StoredScan {
  std::string yaml;
  InputFiles files;
};

StoredScan to_stored(const Scan& scan);
// `name` is what errors call the text.
Scan from_stored(const StoredScan& stored, const std::string& name, const Names& overrides = {});
// A scan with overrides, which can name only the files that it holds.
Config changed_config(const Scan& scan, const Names& overrides);

}  // namespace dynscan
