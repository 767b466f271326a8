#!/usr/bin/env bash
# Installs the build, and then builds and runs the program in docs/reference/library.md as its reader would.
#   package.sh BUILD CMAKE
set -euo pipefail
build=$1 cmake=$2
page=$(dirname "$0")/../../docs/reference/library.md
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$page"; }
block cmake >"$work/CMakeLists.txt"
block cpp >"$work/periods.cpp"

"$cmake" --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/moved"
"$cmake" -S "$work" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/moved"
"$cmake" --build "$work/build"
DYNSCAN_CACHE=$build/test-cache "$work/build/periods" >"$work/printed"
diff "$work/printed" <(block text)
