#!/usr/bin/env bash
# Sourced by the other scripts. It installs what is missing where apt and root are to be had; elsewhere it
# installs nothing, and the build names what is missing. DYNSCAN_NO_INSTALL=1 never installs.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${DYNSCAN_BUILD:-$root/build}")
venv=$build/venv

as_root=()
may_install() {
  [[ -z ${DYNSCAN_NO_INSTALL:-} ]] && command -v apt-get >/dev/null || return 1
  [[ $EUID -eq 0 ]] && return
  as_root=(sudo)
  command -v sudo >/dev/null || return 1
  # Asking others for a password would only get them reported to their administrators.
  sudo -n true 2>/dev/null || { [[ -t 0 ]] && id -nG | grep -qwE 'sudo|admin'; }
}

install_packages() {
  may_install || return 0
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  echo "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Its arguments go to pip. The first names a copy of the pins, which tells later calls that nothing has changed.
install_in_venv() {
  local stamp=$venv/$1
  shift
  may_install || return 0
  install_packages python3 python3-dev python3-venv ca-certificates
  cmp -s "$root/scripts/requirements.txt" "$stamp" && return
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
  cp "$root/scripts/requirements.txt" "$stamp"
}

install_pinned() { install_in_venv "$1" --constraint "$root/scripts/requirements.txt" "${@:2}"; }
install_module_packages() { install_pinned module.txt h5py matplotlib nanobind PyYAML tornado tqdm xarray XStatic-Leaflet; }
install_python_packages() { install_in_venv requirements.txt --requirement "$root/scripts/requirements.txt"; }

# The tests compile the examples with it, if there is a toolkit to build the CUDA back end with.
install_oldest_nvrtc() {
  [[ ! -d $build/oldest-nvrtc && -x $venv/bin/pip ]] && may_install || return 0
  ! grep -qs 'CUDAToolkit_BIN_DIR:PATH=/' "$build/CMakeCache.txt" ||
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --target "$build/oldest-nvrtc" \
      nvidia-cuda-nvrtc-cu12==12.4.99
}

# Lets the venv import the package that the build lays out in its folder `python`.
link_module() {
  [[ -x $venv/bin/python ]] || return 0
  echo "$build/python" >"$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/dynscan.pth"
}

require_programs() {
  local missing=() program
  for program in "$@"; do command -v "$program" >/dev/null || missing+=("$program"); done
  [[ ${#missing[@]} -eq 0 ]] && return
  echo "Missing programs: ${missing[*]}. Load their modules; docs/reference/building.md lists what is needed." >&2
  exit 1
}

install_build_packages() {
  install_packages g++ cmake ninja-build ccache libyaml-cpp-dev libfmt-dev libcli11-dev nlohmann-json3-dev \
    libxxhash-dev libsleef-dev libdeflate-dev libeigen3-dev "$@"
}

module_target=()
# Its arguments go to CMake. A folder that exists keeps its generator and its choice of a unity build.
# The Python module is built for the venv, or else for python3, if that has nanobind.
configure() {
  install_build_packages libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libnetcdf-mpi-dev libgtest-dev
  require_programs cmake "${CXX:-c++}"
  local python options=(-DDYNSCAN_PYTHON=OFF)
  python=$(type -P "$venv/bin/python" || type -P python3 || true)
  if [[ -n $python ]] && "$python" -c 'import nanobind' 2>/dev/null; then
    options=(-DDYNSCAN_PYTHON=ON "-DPython_EXECUTABLE=$python")
    # shellcheck disable=SC2034  # demo.sh builds it.
    module_target=(_native)
  else
    echo "No Python with nanobind: building without the Python module"
  fi
  if [[ ! -f $build/CMakeCache.txt ]]; then
    options+=(-DDYNSCAN_UNITY=ON)
    command -v ninja >/dev/null && options+=(-G Ninja)
    command -v ccache >/dev/null && options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S "$root" -B "$build" "${options[@]}" "$@"
}

# A login node's cores are not all ours.
# shellcheck disable=SC2034  # The scripts that source this one use it.
jobs=${DYNSCAN_JOBS:-$(($(nproc) < 8 ? $(nproc) : 8))}
