#!/usr/bin/env bash
# Installs what is missing, builds dynscan, and runs a scan of the logistic map into the build folder.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

configure -DCMAKE_BUILD_TYPE=Release
cmake --build "$build" --parallel "$jobs" --target dynscan
"$build/dynscan" run "$root/configs/logistic.yaml" -o "$build/logistic.h5" --overwrite
"$build/dynscan" info "$build/logistic.h5"
