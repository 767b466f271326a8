// Where the values of gridded data come from: a list in the config, a NumPy file, or a variable of one or
// more netCDF files. Describing a source reads only its coordinates.
#pragma once

#include <map>

#include "base/file_reference.hpp"
#include "config/arrays/array.hpp"

namespace dynscan {

constexpr u64 most_axis_nodes = 1U << 24;

// A dimension, as the source has it.
struct SourceAxis {
  enum class Role : u64 { other, longitude, latitude };

  std::string name;
  u64 size = 0;
  std::vector<double> coordinates;  // empty if it has none
  std::string units;
  std::string calendar;
  Role role = Role::other;
};

// By its name or its units.
SourceAxis::Role role_of_axis(const std::string& name, const std::string& units);

// A part of an array.
struct Box {
  std::vector<std::size_t> start, count;

  u64 volume() const;
};

// Gives the values in a box, row by row, with NaN for those that are missing.
using BoxReader = std::function<std::vector<double>(const Box&)>;

struct GridSource {
  // Where an index of a series's first dimension lies.
  struct Slice {
    u64 file = 0;
    u64 index = 0;
  };

  std::vector<SourceAxis> axes;
  bool fits_floats = false;  // single precision holds its values as well as the source does
  Names files;
  std::vector<Slice> slices;  // of a series of several files
  NpyLayout npy;              // if it has a shape, the one file is NumPy's
  std::string variable;       // or else they are netCDF files

  // These two are not in the summary.
  Numbers listed;                           // if there is no file
  std::map<u64, FileReference> references;  // to those of `files` that the scan needs

  // What an output stores, so that it can be opened without the files.
  Bytes summary() const;
  // Throws std::runtime_error for bytes that are no summary.
  static GridSource from_summary(std::string_view bytes);

  // The source must outlive the reader, which throws an InputError for a file that is damaged or has changed.
  BoxReader open() const;
};

}  // namespace dynscan
