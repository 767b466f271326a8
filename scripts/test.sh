#!/usr/bin/env bash
# Installs what is missing, builds everything and runs all tests. Its arguments go to ctest.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_python_packages
configure -DDYNSCAN_TESTS=ON ${CI:+-DDYNSCAN_WERROR=ON}
install_oldest_nvrtc
# Slurm's daemons and networks of several hosts need root, so only root gets them.
[[ $EUID -ne 0 ]] || install_packages slurm-wlm munge hdf5-tools iproute2 procps strace vde-wirefilter vde-switch
install_packages gmsh
# Ubuntu has Chromium only as a snap; without one, the browser's tests are skipped.
! grep -qs '^ID=debian' /etc/os-release || install_packages chromium chromium-driver
require_programs mpirun
cmake --build "$build" --parallel "$jobs"
link_module
ctest --test-dir "$build" --parallel "$jobs" --output-on-failure "$@"
