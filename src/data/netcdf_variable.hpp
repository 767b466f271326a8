// A variable of a netCDF file, read by the CF conventions: unpacked, and with NaN where a value is missing.
#pragma once

#include <cmath>

#include "data/netcdf_file.hpp"

namespace dynscan {

class NetcdfVariable {
 public:
  // Throws an InputError if the file has no such variable of numbers.
  NetcdfVariable(std::shared_ptr<const NetcdfFile> file, const std::string& name);

  std::vector<double> read(const Box& box) const;
  bool fits_floats() const { return fits_floats_; }
  std::string text(const char* attribute) const { return file_->attribute(*variable_, attribute).text; }
  // `named` has, for some dimensions, the variable that holds their coordinates.
  std::vector<SourceAxis> axes(const std::map<std::string, std::string>& named) const;

 private:
  struct Limits {
    double least = -INFINITY;
    double most = INFINITY;
  };

  [[noreturn]] void fail(const std::string& problem) const;
  // Those of an attribute, as they would be if the variable held them.
  std::vector<double> numbers(const char* attribute, std::size_t count = 0) const;
  bool is_of_unpacked_values(const char* attribute) const;
  double as_unsigned(double stored) const { return stored < 0 ? stored + unsigned_span_ : stored; }
  void read_packing();
  void read_limits();
  std::optional<std::string> coordinates_of(const std::string& dimension) const;

  std::shared_ptr<const NetcdfFile> file_;
  const NetcdfFile::Variable* variable_ = nullptr;
  double unsigned_span_ = 0;  // what a negative number gains if a signed type stands in for an unsigned one
  double scale_ = 1;
  double offset_ = 0;
  bool fits_floats_ = false;
  std::vector<double> missing_;
  Limits stored_limits_, unpacked_limits_;
};

}  // namespace dynscan
