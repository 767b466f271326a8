// Results in memory. Workers copy their rows from the device straight to their place in the caller's arrays.
#pragma once

#include "dynscan/dynscan.hpp"
#include "run/sink.hpp"

namespace dynscan {

// Gives the results of describe_scan(scan) their memory. Throws an InputError if the machine has too little.
// Returns where each of the scan's results lies.
std::vector<char*> allocate_results(const Scan& scan, Dataset& dataset);

std::unique_ptr<Sink> make_memory_sink(const Scan& scan, const std::vector<char*>& rows, Pool& pool);

}  // namespace dynscan
