// The commands, after their arguments have been parsed. Results go to standard output, messages to
// standard error.
#pragma once

#include <functional>

#include "cluster/world.hpp"
#include "curves/curves.hpp"
#include "export/cells.hpp"
#include "run/destination.hpp"

namespace dynscan {

enum ExitCode { exit_complete = 0, exit_failure = 1, exit_bad_input = 2, exit_stopped = 75 };

// A config as the command line gives it.
struct ConfigArguments {
  Path path;
  Path system;  // empty unless --system names a system file
  Names overrides;
  std::string text;  // if the command has written the config itself
};

struct RunArguments {
  ConfigArguments config;  // without a path to resume
  std::optional<double> time_limit;
  RunRequest request;  // without its config
};

struct CheckRequest {
  ConfigArguments config;
  DeviceOptions devices;
  bool shortcuts = true;
  std::string architecture;  // compile for this GPU, without needing one
  Path kernel;               // where to save the generated source
};

struct ExportRequest {
  Path input;
  std::string result;
  TextFormat format = TextFormat::csv;
  bool vtu = false;  // in place of `format`
  Names at;
  bool borders = false;
  Path output;  // empty for standard output
};

struct CurvesRequest {
  Path input;
  Path output;  // empty for standard output
  CurveOptions options;
};

// What `dynscan ftle` is given.
struct FlowMapArguments {
  Path coords;
  Path faces;
  Path flowmap;
  std::string time;
};

struct PackRequest {
  Path input;
  Path output;
  bool overwrite = false;
  int threads = 0;  // 0 for the rank's share of the cores
};

ExitCode run_command(const RunArguments& arguments, double started);
ExitCode check_command(const CheckRequest& request);
ExitCode info_command(const Path& path, bool json);
ExitCode pack_command(const PackRequest& request);
ExitCode export_command(const ExportRequest& request);
ExitCode curves_command(const CurvesRequest& request);
ExitCode convert_command(const Path& from, const Path& system, const Path& to, bool overwrite);
ExitCode devices_command();
// Replaces this process with dynscan-plot, which starts the commands that are written in Python.
[[noreturn]] void python_command(const std::string& command, Names arguments);

// Turns an exception into its exit code, and prints it if this process speaks for the run.
ExitCode guarded(bool speaks, const std::function<ExitCode()>& command);
// The same for a command that all ranks run together.
ExitCode on_all_ranks(const std::function<ExitCode(const World&)>& command);

// The config that `dynscan ftle` stands for.
ConfigArguments flow_map_config(const FlowMapArguments& given);

// The overrides, after the one for --system.
Names with_system(const ConfigArguments& given);

// Collective. Rank 0 reads the file, or for "-" standard input, and prints its warnings. The others get an
// empty one.
Config read_config_on_root(const World& world, const ConfigArguments& given);

}  // namespace dynscan
