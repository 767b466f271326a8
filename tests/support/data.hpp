// An output's datasets, as any user of HDF5 would read them.
#pragma once

#include <map>

#include "base/files.hpp"
#include "base/text.hpp"

namespace dynscan::test {

using Values = std::vector<double>;

class Data {
 public:
  explicit Data(const Path& path);

  // Row-major.
  const Values& operator[](const std::string& name) const { return datasets_.at(name).values; }
  const Names& strings(const std::string& name) const { return datasets_.at(name).strings; }
  const std::vector<u64>& shape(const std::string& name) const { return datasets_.at(name).shape; }
  const Bytes& bits(const std::string& name) const { return datasets_.at(name).bits; }
  bool has(const std::string& name) const { return datasets_.contains(name); }

  // The datasets whose bits differ from the other file's; all of them unless some are named.
  Names differing(const Data& other, Names names = {}) const;

 private:
  struct Dataset {
    std::vector<u64> shape;
    Bytes bits;
    Values values;
    Names strings;
  };
  std::map<std::string, Dataset> datasets_;
};

// The numbers in a text file of tests/data, without its comment lines.
Values reference_values(const std::string& name);

}  // namespace dynscan::test
