// Lays out an output's attributes, coordinates and datasets.
#pragma once

#include <functional>

#include "store/hdf5.hpp"
#include "store/output.hpp"

namespace dynscan {

// Gives the creation options for a result's dataset.
using StorageChoice = std::function<h5::Handle(const Result& result, const h5::Shape& shape)>;

void write_structure(hid_t file, const Scan& scan, const Provenance& provenance,
                     const StorageChoice& storage);

}  // namespace dynscan
