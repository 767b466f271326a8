// A model file as single statements. Reading it takes three passes: lines, the old style, and arrays.
#pragma once

#include "config/xpp/report.hpp"

namespace dynscan::xpp {

using Statements = std::vector<Statement>;

// Of a model and all that it includes.
constexpr std::size_t largest_file = 4'000'000;

// Joins continued lines, takes off comments and reads included files, up to `done`. The first and the last
// statement have no text, and hold the comments at the model's two ends.
Statements read_lines(const std::shared_ptr<const Source>& source, Report& report);
// A file that begins with the number of its equations has commands of its own. This rewrites them in the
// usual style, and leaves any other file as it is.
void rewrite_old_style(Statements& statements, Report& report);
// Gives each element of an array a statement of its own.
Statements expand_arrays(const Statements& statements, Report& report);

// Stands at the end of a statement in place of a Volterra integral and all that follows it.
constexpr std::string_view integral_mark = "int{";

// The first word in lower case if the statement has the form of a command, such as par a=1; else empty.
std::string command_of(std::string_view text);
// Whether it has a range such as [1..10].
bool has_range(std::string_view text);

std::string lower_case(std::string_view text);
// The length of the name that `text` begins with; 0 if it begins with none.
std::size_t name_length(std::string_view text);

}  // namespace dynscan::xpp
