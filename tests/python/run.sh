#!/usr/bin/env bash
# Runs the Python tests against BUILD_FOLDER/dynscan; further arguments go to pytest.
# Exits with 77, for skipped, without their packages.
set -euo pipefail
python=$1/venv/bin/python
[[ -x $python ]] || python=python3
"$python" -c 'import pytest, xarray, h5netcdf, netCDF4, matplotlib' ||
  { echo "skipped: see scripts/requirements.txt" && exit 77; }
here=$(cd "$(dirname "$0")" && pwd)
export DYNSCAN=$1/dynscan DYNSCAN_CACHE=$1/test-cache PYTHONPATH=$here/../../python
[[ ! -d $1/python/dynscan ]] || PYTHONPATH=$1/python
cd "$here"
exec "$python" -m pytest -q -p no:cacheprovider "${@:2}"
