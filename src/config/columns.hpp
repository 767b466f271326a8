// Numbers that a config lists, or names a NumPy file for: an axis's values, and a table's columns.
#pragma once

#include "config/read_axes.hpp"
#include "config/table.hpp"

namespace dynscan {

// Whether `setting` is a map whose `file` is a .npy file.
bool names_npy(const Setting& setting);

// From the file that `name` names, which joins `files`.
Numbers read_npy_column(const Setting& name, const FileReader& read, InputFiles& files);
// From [0.5, 1] or {file: NAME.npy}.
Numbers read_column(Setting& column, const FileReader& read, InputFiles& files);

// Whether an axis with a name of its own is written as {a: COLUMN, b: COLUMN}, rather than being a misspelt
// range or list.
bool has_columns(const Setting& axis);
// `known` are the names that a column may have. The key `carry` is left to the caller.
Table read_columns(Setting& axis, const Names& known, const FileReader& read, InputFiles& files);

}  // namespace dynscan
