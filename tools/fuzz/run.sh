#!/usr/bin/env bash
# Builds the libFuzzer targets in this folder with ASan and UBSan, and runs each in turn.
#   tools/fuzz/run.sh [SECONDS [TARGET...]]
# A target is NAME.cpp; its line "// Seeds: PATTERN..." names sample inputs. Corpora and findings stay in
# build/fuzz. Needs clang and its runtime (Debian: clang-14, libclang-rt-14-dev). JOBS compiles in parallel.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-40}
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
  for file in tools/fuzz/*.cpp; do targets+=("$(basename "$file" .cpp)"); done
fi
out=build/fuzz
mkdir -p "$out"

sources=$(find src/base src/model src/kinds src/scan src/config src/data src/backend/cpu/machine.cpp -name '*.cpp' | sort)
{
  echo "builddir = $out"
  echo "cxx = ${CXX:-clang++-14} -std=c++20 -O1 -gline-tables-only -ffp-contract=off -D_GLIBCXX_ASSERTIONS" \
    "-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Iinclude -Isrc -I." \
    "-DDYNSCAN_PROCESSOR='\"$(uname -m)\"'"
  cat <<'RULES'
rule compile
  command = $cxx -MD -MF $out.d -c $in -o $out
  description = Compiling $in
  depfile = $out.d
  deps = gcc
rule archive
  command = rm -f $out && ar qcs $out $in
  description = Archiving $out
rule link
  command = $cxx $in -lyaml-cpp -lfmt -lxxhash -o $out
  description = Linking $out
RULES
  objects=()
  for file in $sources; do
    objects+=("$out/$file.o")
    echo "build $out/$file.o: compile $file"
  done
  echo "build $out/parsers.a: archive ${objects[*]}"
  for name in "${targets[@]}"; do
    echo "build $out/$name.o: compile tools/fuzz/$name.cpp"
    echo "build $out/$name: link $out/$name.o $out/parsers.a"
  done
} >"$out/build.ninja"
ninja -f "$out/build.ninja" -j "${JOBS:-$(nproc)}"

failed=0
for name in "${targets[@]}"; do
  mkdir -p "$out/$name.corpus"
  # shellcheck disable=SC2013 # the patterns are meant to be split and expanded
  for seed in $(sed -n 's|^// Seeds: ||p' "tools/fuzz/$name.cpp"); do cp "$seed" "$out/$name.corpus/"; done
  if "$out/$name" -max_total_time="$seconds" -timeout=10 -max_len=4096 -close_fd_mask=2 \
    -artifact_prefix="$out/$name-" "$out/$name.corpus" 2>"$out/$name.log"; then
    echo "$name: $(tail -n 1 "$out/$name.log")"
  else
    echo "$name: FAILED; see $out/$name.log"
    failed=1
  fi
done
exit "$failed"
