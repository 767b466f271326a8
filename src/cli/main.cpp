// Parses the command line. It is the only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <csignal>

#include "base/clock.hpp"
#include "cli/commands.hpp"
#include "cli/stop.hpp"
#include "cli/terminal.hpp"
#include "cluster/launcher.hpp"
#include "model/scope.hpp"

namespace dynscan {
namespace {

CLI::App& add_command(CLI::App& app, const char* name, const char* purpose, const char* example) {
  return *app.add_subcommand(name, purpose)->footer(std::string("Example:\n  ") + example);
}

CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& kind,
                      const std::string& help, const std::function<void(const std::string&)>& take) {
  return command.add_option_function<std::string>(name, take, help)->type_name(kind);
}

void add_repeated(CLI::App& command, const std::string& name, const std::string& kind,
                  const std::string& help, Names& all) {
  add_text(command, name, kind, help, [](const std::string&) {
  })->each([&all](const std::string& text) {
      all.push_back(text);
    })->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

CLI::Option* add_path(CLI::App& command, const std::string& name, Path& path, const std::string& help) {
  return add_text(command, name, "FILE", help, [name, &path](const std::string& text) {
    if (text.empty()) throw InputError(name + " is empty; name a file");
    path = text;
  });
}

u64 count_of(const std::string& option, const std::string& text, u64 least, u64 most) {
  return Setting{.kind = Setting::Kind::scalar, .path = option, .text = {text, {}}}.count(least, most);
}

std::size_t choice_of(const std::string& option, const std::string& text, const Names& choices) {
  return Setting{.kind = Setting::Kind::scalar, .path = option, .text = {text, {}}}.choice(choices);
}

double duration_of(const std::string& option, const std::string& text) {
  const auto value = parse_duration(text);
  if (!value || *value <= 0)
    throw InputError(option + " is '" + text + "'; give a time above 0, as in 60s, 5m or 23:50:00");
  return *value;
}

void add_system(CLI::App& command, Path& system) {
  add_path(command, "--system", system, "The C++ system file of an AnT config. A scan runs it as code");
}

void add_config(CLI::App& command, ConfigArguments& config) {
  add_path(command, "CONFIG", config.path,
           "The scan: YAML, AnTGPU's .cfg or AnT's .ant; - for YAML on standard input")
      ->required();
  add_system(command, config.system);
  add_repeated(command, "--set", "KEY.PATH=VALUE", "Change a value of the config; may be repeated",
               config.overrides);
}

void add_threads(CLI::App& command, int& threads) {
  add_text(command, "--threads", "N", "CPU threads for each rank. Default: its share of the cores",
           [&](const std::string& text) {
             threads = static_cast<int>(count_of("--threads", text, 1, most_threads));
           });
}

void add_device_options(CLI::App& command, DeviceOptions& options, bool& shortcuts) {
  add_text(command, "--backend", "auto|cuda|cpu", "Default: the output's own when resuming, else auto",
           [&](const std::string& text) {
             choice_of("--backend", text, {"auto", "cuda", "cpu"});
             options.backend = text;
           });
  add_text(command, "--gpus", "0,1", "The GPUs that a node's ranks share out. Default: all",
           [&](const std::string& text) {
             for (const std::string& number : CLI::detail::split(text, ',')) {
               options.gpus.push_back(static_cast<int>(count_of("--gpus", number, 0, 1023)));
             }
           });
  add_threads(command, options.threads);
  command.add_flag_callback(
      "--no-shortcuts", [&] { shortcuts = false; }, "Take every step, even of an orbit that repeats exactly");
}

void add_run_options(CLI::App& command, RunArguments& arguments) {
  RunOptions& options = arguments.request.options;
  add_device_options(command, options.devices, options.shortcuts);
  add_text(command, "--batch-points", "N", "The most points in a batch. Default: by measured speed",
           [&](const std::string& text) {
             options.batch_points = count_of("--batch-points", text, 1, largest_count);
           });
  add_text(
      command, "--checkpoint-every", "TIME", "The most work that a kill can lose. Default: 60s",
      [&](const std::string& text) { options.checkpoint_seconds = duration_of("--checkpoint-every", text); });
  add_text(command, "--time-limit", "TIME", "Stop with a checkpoint after this long, as in 23:50:00",
           [&](const std::string& text) { arguments.time_limit = duration_of("--time-limit", text); });
  command.add_flag_callback(
      "--pack", [&] { arguments.request.pack = true; }, "Replace the finished output by its compressed form");
  add_path(command, "--report", options.report, "Write this run's figures as JSON");
  command.add_flag_callback(
      "--quiet", [&] { options.quiet = true; }, "Print only warnings and errors");
}

CLI::App& add_export(CLI::App& app, ExportRequest& request) {
  CLI::App& command = add_command(app, "export", "Write a result as CSV, as gnuplot text, or for ParaView",
                                  "dynscan export henon.h5 period --format gnuplot -o period.dat");
  add_path(command, "OUTPUT", request.input, "Finished or not")->required();
  add_text(command, "RESULT", "NAME", "One of those that dynscan info lists, or attractors for their table",
           [&](const std::string& text) { request.result = text; })
      ->required();
  add_text(command, "--format", "csv|gnuplot|vtu", "Default: csv. vtu is for results on a mesh",
           [&](const std::string& text) {
             const std::size_t choice = choice_of("--format", text, {"csv", "gnuplot", "vtu"});
             request.format = choice == 1 ? TextFormat::gnuplot : TextFormat::csv;
             request.vtu = choice == 2;
           });
  add_repeated(command, "--at", "NAME=VALUE",
               "For vtu: only the nearest point of a dimension; may be repeated", request.at);
  command.add_flag_callback(
      "--borders", [&] { request.borders = true; }, "Write the borders between regions of equal value");
  add_path(command, "-o,--output", request.output, "Default: standard output");
  return command;
}

CLI::App& add_curves(CLI::App& app, CurvesRequest& request) {
  CLI::App& command =
      add_command(app, "curves", "Follow the bifurcation curves of a scan over two parameters",
                  "dynscan curves henon.h5 -o curves.csv --max-period 4");
  add_path(command, "OUTPUT", request.input, "A finished scan of a map or an ODE")->required();
  add_path(command, "-o,--output", request.output, "The curves as CSV. Default: standard output");
  const auto add_count = [&](const std::string& name, int& count, u64 most, const std::string& help) {
    add_text(command, name, "N", help, [name, most, &count](const std::string& text) {
      count = static_cast<int>(count_of(name, text, 1, most));
    });
  };
  add_count("--max-period", request.options.max_period, 256,
            "The longest cycle that is sought. Default: 8 for a map, 4 for a flow");
  add_count("--lines", request.options.lines, 1024,
            "The rows, and the columns, that are searched. Default: 128 for a map, 8 for a flow");
  add_count("--threads", request.options.threads, most_threads, "Default: all cores");
  return command;
}

CLI::App& add_ftle(CLI::App& app, FlowMapArguments& given) {
  CLI::App& command =
      add_command(app, "ftle", "Find the finite-time Lyapunov exponents of a flow map on a mesh",
                  "dynscan ftle --coords coords.txt --faces faces.txt --flowmap ends.txt --time 8");
  add_path(command, "--coords", given.coords, "The number of points, then each point")->required();
  add_path(command, "--faces", given.faces, "The number of faces, then each one's 3 or 4 points, from 0")
      ->required();
  add_path(command, "--flowmap", given.flowmap, "Where each point ends")->required();
  add_text(command, "--time", "T", "The time that this took; negative backward",
           [&](const std::string& text) { given.time = text; })
      ->required();
  return command;
}

ExitCode dispatch(int argc, char** argv, bool speaks) {
  // Their arguments, --help too, are another program's to parse.
  const Names in_python{"plot", "orbit", "explore"};
  if (argc > 1 && index_of(in_python, argv[1])) {
    if (speaks) python_command(argv[1], {argv + 2, argv + argc});
    return exit_complete;
  }
  // A limit on file sizes then shows as an error with a cause, and drafts are cleared away.
  std::signal(SIGXFSZ, SIG_IGN);
  const double started = now();
  CLI::App app("Scans dynamical systems over parameters and initial states.", "dynscan");
  app.set_version_flag("--version", "dynscan " DYNSCAN_VERSION);
  app.footer(
      "Example:\n  dynscan run configs/logistic.yaml && dynscan plot logistic.h5\n\n"
      "Exit codes: 0 complete, 1 failure, 2 bad input, 75 stopped and resumable.");

  RunArguments arguments;
  RunRequest& request = arguments.request;
  const auto add_overwrite = [&](CLI::App& command) {
    command.add_flag_callback(
        "--overwrite", [&] { request.overwrite = true; }, "Replace an existing output");
  };
  CLI::App& run = add_command(app, "run", "Run a scan, or go on with it",
                              "dynscan run configs/logistic.yaml -o logistic.h5 --set scan.r.points=5000");
  add_config(run, arguments.config);
  add_path(run, "-o,--output", request.output, "Default: the config's name with .h5, in the current folder");
  add_overwrite(run);
  add_path(run, "--reuse", request.options.reuse, "An earlier output, from which to take what still holds");
  add_run_options(run, arguments);

  CLI::App& resume = add_command(app, "resume", "Go on with an unfinished output",
                                 "dynscan resume henon.h5 --time-limit 2h");
  add_path(resume, "OUTPUT", request.output, "It holds its own config")->required();
  add_run_options(resume, arguments);

  FlowMapArguments flow_map;
  CLI::App& ftle = add_ftle(app, flow_map);
  add_path(ftle, "-o,--output", request.output, "Default: ftle.h5");
  add_overwrite(ftle);
  add_run_options(ftle, arguments);

  CheckRequest checked;
  CLI::App& check =
      add_command(app, "check", "Validate and compile a scan, and print its plan and an estimate",
                  "dynscan check configs/henon_lyapunov.yaml --set scan.a.points=100000");
  add_config(check, checked.config);
  add_device_options(check, checked.devices, checked.shortcuts);
  add_text(check, "--arch", "sm_90", "Only compile, for this kind of GPU; none need be present",
           [&](const std::string& text) { checked.architecture = text; });
  add_path(check, "--save-kernel", checked.kernel, "Save the generated source");

  Path input;
  CLI::App& info = add_command(app, "info", "Show an output's state, results and provenance",
                               "dynscan info henon.h5 --json");
  add_path(info, "OUTPUT", input, "Finished or not")->required();
  bool json = false;
  info.add_flag_callback(
      "--json", [&] { json = true; }, "Print JSON");

  add_command(app, "plot", "Draw a result as a picture", "dynscan plot henon.h5");
  add_command(app, "orbit", "Write or draw the orbit of one point", "dynscan orbit henon.h5 --at a=1.4");
  add_command(app, "explore", "Pan and zoom a scan in the browser", "dynscan explore henon.yaml");
  ExportRequest exported;
  const CLI::App& exporter = add_export(app, exported);
  CurvesRequest followed;
  const CLI::App& curves = add_curves(app, followed);

  CLI::App& convert =
      add_command(app, "convert", "Turn an XPPAUT model, or a scan of AnT or AnTGPU, into YAML",
                  "dynscan convert neuron.ode -o neuron.yaml");
  add_path(convert, "MODEL", input, "XPPAUT's .ode, AnTGPU's .cfg or AnT's .ant")->required();
  add_system(convert, arguments.config.system);
  add_path(convert, "-o,--output", request.output, "Default: standard output");
  add_overwrite(convert);

  CLI::App& pack = add_command(app, "pack", "Make a compressed copy of a finished output",
                               "dynscan pack henon.h5 -o henon-small.h5");
  add_path(pack, "INPUT", input, "A finished output")->required();
  add_path(pack, "-o,--output", request.output, "The copy")->required();
  add_overwrite(pack);
  add_threads(pack, request.options.devices.threads);

  const CLI::App& devices =
      add_command(app, "devices", "List the CPU and GPUs that can be used", "dynscan devices");

  Names commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  if (argc > 1 && argv[1][0] != '-' && !index_of(commands, argv[1])) {
    throw InputError(std::string("unknown command '") + argv[1] + "'; " + suggest(argv[1], commands));
  }
  try {
    app.require_subcommand(1)->parse(argc, argv);
  } catch (const CLI::Success& shown) {
    if (speaks) app.exit(shown);
    return exit_complete;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see dynscan " +
                     (argc > 1 && argv[1][0] != '-' ? std::string(argv[1]) + " " : "") + "--help");
  }
  for (const DeviceOptions& options : {request.options.devices, checked.devices}) {
    if (options.backend == "cpu" && !options.gpus.empty())
      throw InputError("--gpus has no use with --backend cpu; leave one out");
  }

  if (check) return check_command(checked);
  if (ftle) arguments.config = flow_map_config(flow_map);
  if (run || resume || ftle || pack) {
    catch_stop_signals();
    return pack ? pack_command({input, request.output, request.overwrite, request.options.devices.threads})
                : run_command(arguments, started);
  }
  if (!speaks) return exit_complete;
  if (devices) return devices_command();
  for (const std::string& name : in_python) {
    if (app.got_subcommand(name)) throw InputError(name + " must be the first argument; see its --help");
  }
  if (exporter) return export_command(exported);
  if (curves) return curves_command(followed);
  if (convert) return convert_command(input, arguments.config.system, request.output, request.overwrite);
  return info_command(input, json);
}

// Under a launcher, rank 0 speaks for the commands that all ranks run together. Any other is each task's own,
// unless it only repeats rank 0's.
bool speaks_for(const Names& words) {
  const bool alone = words.size() > 1 &&
                     index_of({"export", "curves", "convert", "info", "plot", "orbit", "devices"}, words[1]);
  return alone ? !repeats_rank_0(words) : launcher_rank().value_or(0) == 0;
}

}  // namespace
}  // namespace dynscan

int main(int argc, char** argv) {
  using namespace dynscan;
  // Before MPI has started, ranks cannot wait for rank 0 to speak, and a launcher ends them all when one
  // fails. So only rank 0 fails on bad usage.
  const Hosted hosted(terminal_host());
  const bool speaks = speaks_for({argv, argv + argc});
  skip_store_cleanup();
  bool returned = false;
  const ExitCode code = guarded(speaks, [&] {
    const ExitCode result = dispatch(argc, argv, speaks);
    returned = true;
    return result;
  });
  return speaks || returned || code != exit_bad_input ? code : exit_complete;
}
