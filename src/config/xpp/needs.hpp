// What depends on what among a model's definitions.
#pragma once

#include "config/xpp/options.hpp"
#include "config/xpp/translator.hpp"

namespace dynscan::xpp {

using DefinitionSet = std::set<const Definition*>;

// All that the equations, the initial values and the globals use, directly or not.
DefinitionSet needed_by_orbit(const Model& model, Translator& translator, Report& report);

// Refuses the obstacles in what is needed. The other definitions with obstacles are returned, together with
// all that use them, and a warning names each.
DefinitionSet leave_out_obstacles(const Model& model, const Options& options, const DefinitionSet& needed,
                                  Translator& translator, Report& report);

// For a map: adds a variable for each fixed quantity whose value XPPAUT takes from the step before. The
// translator is of no use afterwards.
void remember_earlier_values(Model& model, Translator& translator, Report& report);

// Says where it matters that a fixed quantity is used above its definition.
void check_order(const Model& model, const Options& options, const DefinitionSet& needed,
                 const DefinitionSet& left_out, Translator& translator, Report& report);

}  // namespace dynscan::xpp
