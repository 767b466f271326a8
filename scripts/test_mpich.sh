#!/usr/bin/env bash
# Builds against Debian's MPICH, from which Cray's MPI derives, and runs the tests that start several ranks.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_packages libmpich-dev mpich libhdf5-mpich-dev libgtest-dev
require_programs cmake mpirun.mpich mpicxx.mpich h5pcc.mpich
build=$build/mpich
launcher=()
! command -v ccache >/dev/null || launcher=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
cmake -S "$root" -B "$build" -DDYNSCAN_UNITY=ON -DMPI_EXECUTABLE_SUFFIX=.mpich "${launcher[@]}" \
  -DHDF5_NO_FIND_PACKAGE_CONFIG_FILE=ON "-DHDF5_C_COMPILER_EXECUTABLE=$(type -P h5pcc.mpich)"
cmake --build "$build" --parallel "$jobs" --target dynscan_tests

# The tests start the mpirun that they find.
mkdir -p "$build/launcher"
printf '#!/bin/sh\nexec mpirun.mpich "$@"\n' >"$build/launcher/mpirun"
chmod +x "$build/launcher/mpirun"
PATH=$build/launcher:$PATH ctest --test-dir "$build" --parallel "$jobs" --output-on-failure \
  -R '^(Failure|Kills|Pack|SameBits|Scale|Stops|Tasks)\.|Ranks|DealtOut' "$@"
