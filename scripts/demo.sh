#!/usr/bin/env bash
# Installs what is missing, builds dynscan and its Python module, scans the logistic map and draws it, all in the
# build folder.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_module_packages
configure -DCMAKE_BUILD_TYPE=Release
cmake --build "$build" --parallel "$jobs" --target dynscan "${module_target[@]}"
link_module
"$build/dynscan" run "$root/configs/logistic.yaml" -o "$build/logistic.h5" --overwrite
"$build/dynscan" info "$build/logistic.h5"
"$build/dynscan" plot "$build/logistic.h5" -o "$build/logistic.png"
