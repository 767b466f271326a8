# All that dynscan needs to be built and tested, from conda-forge and without root; see docs/reference/building.md.
name: dynscan
channels: [conda-forge]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - openmpi
  - hdf5 * mpi_openmpi_*
  - libnetcdf * mpi_openmpi_*
  - libdeflate
  - yaml-cpp
  - fmt
  - cli11
  - nlohmann_json
  - eigen >=3.4
  - xxhash
  - sleef
  - gtest
  # For dynscan plot and the Python module.
  - python >=3.10
  - h5py
  - matplotlib-base
  - nanobind
  - tqdm
  - xarray
