#!/usr/bin/env bash
# Builds a wheel that holds its libraries: wheel.sh [FOLDER [SOURCE]]. The folder is dist/ by default, and the source
# this checkout, or anything that pip takes. DYNSCAN_PYTHON names the Python that the wheel is for.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_packages libhdf5-dev libnetcdf-dev
install_pinned wheel.txt auditwheel patchelf
PATH=$PATH:$venv/bin
require_programs auditwheel patchelf
python=${DYNSCAN_PYTHON:-$(type -P "$venv/bin/python" || echo python3)}

bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT
CMAKE_BUILD_PARALLEL_LEVEL=$jobs "$python" -m pip wheel --disable-pip-version-check --no-deps --wheel-dir "$bare" \
  --config-settings cmake.define.DYNSCAN_LINK_NETCDF=ON "${2:-$root}"
# The venv's patchelf comes first, as auditwheel refuses older ones such as Debian 12's.
PATH=$venv/bin:$PATH auditwheel repair --wheel-dir "${1:-$root/dist}" "$bare"/*.whl
