#include "export/export.hpp"

#include <fmt/core.h>

#include "base/host.hpp"
#include "cli/commands.hpp"

namespace dynscan {

ExitCode export_command(const ExportRequest& request) {
  if (request.vtu && (request.borders || request.result == "attractors"))
    throw InputError("--format vtu is for values on a mesh, and not for borders or tables; use --format csv");
  if (!request.vtu && !request.at.empty()) throw InputError("--at is only for --format vtu");
  const Output content = read_output(request.input);
  const bool table = request.result == "attractors" && has_attractor_table(content.scan);
  if (table && request.borders)
    throw InputError("attractors is a table; for the borders of their basins, export attractor");
  const Result* result = table ? nullptr : &stored_result(content.scan, request.result);
  if (TextOutput::replaces_file(request.output) && is_hdf5_file(request.output)) {
    throw InputError(fmt::format("{} is an HDF5 file, which the text would replace; name another with -o",
                                 request.output.string()));
  }
  if (!content.record.complete() && (table || result->role != Result::Role::marker)) {
    warn("export",
         fmt::format("{} is unfinished; values that are not computed are {}", request.input.string(),
                     table || request.borders                            ? "left out"
                     : request.format == TextFormat::csv && !request.vtu ? "left empty"
                                                                         : "written as NaN"));
  }
  TextOutput output(request.output);
  const Export job{request.input, content, request.format, output};
  if (table) {
    write_attractor_table(job);
  } else if (request.vtu) {
    write_vtu(job, *result, request.at);
  } else if (request.borders) {
    write_borders(job, *result);
  } else {
    write_rows(job, *result);
  }
  output.finish();
  return exit_complete;
}

}  // namespace dynscan
