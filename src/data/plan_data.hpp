// What a scan's gridded data and its sphere add to the plan.
#pragma once

#include "config/file_reader.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// Once all expressions are read, and before the stepper is planned. `section` is the config's system.
// Chooses the window of each gridded array, and makes the files that hold it part of the scan.
void plan_gridded_data(const Setting& section, const FileReader& read, Scan& scan);

// After that: tells the kernel where the equations have no value, and the sphere's metric.
void plan_faults(Scan& scan);

// Those in the scan's expressions, whose values the host cannot know.
bool calls_gridded_data(const Graph& graph, const Nodes& terms);

}  // namespace dynscan
