#!/usr/bin/env bash
# Installs dynscan with pip from a folder, from a repository and from a wheel, and tries each. Its arguments go to
# pytest. This builds the library a second time, so scripts/test.sh leaves it out.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_python_packages
# The build that pip makes has no MPI, and so takes the serial HDF5.
install_packages git libhdf5-dev libnetcdf-dev
# The usual command's results are what the others' are compared with.
configure --log-level=WARNING
cmake --build "$build" --parallel "$jobs" --target dynscan
CMAKE_BUILD_PARALLEL_LEVEL=$jobs bash "$root/tests/python/run.sh" "$build" test_pip.py "$@"
