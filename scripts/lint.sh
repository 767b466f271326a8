#!/usr/bin/env bash
# Runs the formatters in check mode, the linters and the type checker. Warnings are errors.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_python_packages
# This folder is only configured: it gives clang-tidy the compiler's options and the groups of sources.
groups=$build/lint
build=$groups configure -DDYNSCAN_TESTS=ON -DDYNSCAN_UNITY=ON --log-level=WARNING
# Other versions of clang-format lay code out differently.
install_packages git clang-format-14 clang-tidy-14 shellcheck eslint node-js-yaml node-chalk node-strip-ansi node-text-table
PATH=$venv/bin:$PATH
require_programs git clang-format-14 clang-tidy-14 shellcheck eslint ruff mypy
cd "$root"
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format-14 --dry-run --Werror
files '*.sh' '*.sbatch' .ci/run slurm/dynscan-job tools/dynscan-plot.in | xargs -0 shellcheck --external-sources
# A Node.js that is not Debian's does not look for Debian's modules.
files '*.js' | NODE_PATH=/usr/share/nodejs xargs -0 eslint --max-warnings 0
ruff format --check --quiet
ruff check --quiet
mypy --strict python tools scripts

# Only what this build compiles: without CUDA, its back end cannot be parsed.
python3 scripts/tidy.py "$groups" "$jobs"
echo "lint: clean"
