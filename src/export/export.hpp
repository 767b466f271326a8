// The forms in which results are written as text. Each stops early if nobody reads `output` any more.
#pragma once

#include "export/cells.hpp"
#include "export/text_output.hpp"

namespace dynscan {

struct Export {
  const Path& path;
  const Output& content;  // what read_output() gave for `path`
  TextFormat format;
  TextOutput& output;
};

// Every value, with its coordinates.
void write_rows(const Export& job, const Result& result);

// Where neighbouring points differ: segments in the plane of the last two axes, or points along the only one.
void write_borders(const Export& job, const Result& result);

// A result that lies on a mesh, for ParaView. Each request, NAME=VALUE, chooses one point of a dimension.
void write_vtu(const Export& job, const Result& result, const Names& requests);

bool has_attractor_table(const Scan& scan);
// A row for each attractor that was found.
void write_attractor_table(const Export& job);

}  // namespace dynscan
