// Whether the results of an earlier scan are, bit for bit, those that a new one would compute at the same
// points. Each function gives the reason why not, or nothing.
#pragma once

#include "store/output.hpp"

namespace dynscan {

// The axes that number a scan's sites. The later ones lie within a bundle or a carried line.
std::size_t axes_of_sites(const Scan& scan);

// All but the analyses.
std::string obstacle_to_reuse(const Output& old, const Scan& scan, const Provenance& run);

struct AnalysisChange {
  Names lacking;       // those of the new scan that must be computed for all its points
  bool drops = false;  // Some of the old scan's are of no use.
  std::string obstacle;
};
AnalysisChange compare_analyses(const Scan& old, const Scan& scan);

}  // namespace dynscan
