#!/usr/bin/env bash
# Runs small versions of the examples under each of compute-sanitizer's tools, in slices so short that orbits
# are paused, saved and taken up again. It needs a GPU.
#
#   sanitize.sh [PROGRAM]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=${1:-$root/build/dynscan}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A config, then its changes.
scans=(
  "configs/modified_logistic.yaml scan.a.points=7 scan.x.points=43 orbit.steps=20000"
  "configs/gingerbread.yaml scan.x.points=7 scan.y.points=43 orbit.steps=5000"
  "configs/henon_lyapunov.yaml scan.a.points=7 scan.b.points=43 orbit.steps=12000"
  "configs/tent_density.yaml scan.a.points=3 scan.x.points=301"
  "configs/pws_bandcount.yaml scan.a.points=7 scan.u.points=43 orbit.steps=14000"
  "configs/pws_period.yaml scan.a.points=7 scan.u.points=43 scan.u.carry=true orbit.steps=3000"
  "configs/pws_symbols.yaml scan.a.points=7 scan.u.points=43 orbit.steps=5000"
  "configs/rossler.yaml scan.c.points=301 orbit.time=20 orbit.transient=5"
  "configs/henon_density.yaml scan.x.points=7 scan.y.points=43 orbit.steps=2000"
  "configs/henon_atlas.yaml scan.b.points=2 scan.a.points=3 orbit.steps=12000 analysis.period={} analysis.lyapunov.error=true"
  "configs/van_der_pol.yaml scan.mu.points=43 scan.mu.to=5"
  "configs/double_gyre.yaml scan.y.points=7 scan.x.points=43"
  "configs/tidal_bay.yaml scan.y.points=7 scan.x.points=43"
  "configs/antgpu/rossler.cfg scan.param2.points=43 scan_iterations=2000 lyapunov_transient_iterations=500 gnuplot=null"
  "configs/kuramoto_sivashinsky.yaml scan.L.points=3 orbit.time=1 orbit.transient=0.5 analysis.lyapunov.exponents=2"
  "configs/pde/pd8.yaml scan.L.from=90 scan.L.to=99 scan.L.points=513 orbit.time=0.02 analysis=null analysis.lyapunov={}"
  "configs/gray_scott.yaml scan.F.points=1 scan.k.points=2 system.domain.x.sites=71 orbit.time=60 orbit.transient=0"
  "configs/life.yaml scan.p.points=3 system.shape=[37,75] orbit.steps=700 orbit.transient=600"
  "configs/life.yaml scan.p.points=2 system.shape=[531,515] orbit.steps=70 orbit.transient=60"
  "configs/clay.yaml orbit.steps=2"
  "configs/ants_lumer_faieta.yaml scan.colony.realisations=2 orbit.steps=30"
  "configs/ants_a4c.yaml scan.colony.realisations=2 orbit.steps=30"
  "configs/ant_trails.yaml orbit.steps=5"
  "tests/fixtures/format1/map.yaml scan.x.points=301 orbit.steps=3000 analysis.bandcount.grid.y.bins=70"
  "tests/fixtures/format1/flow.yaml orbit.time=60"
  "tests/fixtures/format1/auto_map.yaml orbit.steps=6000 analysis.attractors.window=3000"
  "tests/fixtures/format1/auto_flow.yaml orbit.time=400 analysis.attractors.window=200"
  "tests/fixtures/format1/auto_pde.yaml orbit.time=0.1 orbit.sample=0.001"
)

check() {
  local tool=$1 config change settings=() changes failed=0
  for scan in "${scans[@]}"; do
    read -r config change <<<"$scan"
    read -ra changes <<<"$change"
    settings=()
    for change in "${changes[@]}"; do settings+=(--set "$change"); done
    compute-sanitizer --tool "$tool" --error-exitcode 9 "$program" run "$root/$config" "${settings[@]}" --backend cuda \
      -o "$work/$tool.h5" --overwrite --quiet --checkpoint-every 8ms >"$work/$tool.log" 2>&1 || {
      failed=1
      head -n 30 "$work/$tool.log"
    }
    echo "$tool $config: $(tail -n 1 "$work/$tool.log")"
  done
  return "$failed"
}

children=()
for tool in memcheck racecheck initcheck synccheck; do
  check "$tool" &
  children+=($!)
done
code=0
for child in "${children[@]}"; do wait "$child" || code=1; done
exit "$code"
