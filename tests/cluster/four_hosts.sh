#!/usr/bin/env bash
# Four hosts, each a network namespace, joined by links with a delay. They compute and pack a scan with shared
# grids. Then one is cut off in the middle of it: the job must end within a minute, and resume to the same bits.
#
#   four_hosts.sh BUILD_FOLDER
#
# Exits with 77, for skipped, without root, Open MPI or Debian's vde-switch and vde-wirefilter.
set -euo pipefail
build=$(cd "$1" && pwd)
export PATH=$build:$PATH:/usr/sbin
# shellcheck source=tests/support/await.sh
source "$(dirname "$0")/../support/await.sh"
patience=60

if [[ ${DYNSCAN_PRIVATE_NETWORK:-} != yes ]]; then
  for tool in wirefilter vde_switch ip nsenter pgrep h5diff ompi_info; do
    command -v "$tool" >/dev/null || { echo "skipped: no $tool" && exit 77; }
  done
  unshare --net ip tuntap add trial mode tap || { echo "skipped: cannot make a private network" && exit 77; }
  # When this script ends, so does all that runs in its namespace of process ids.
  DYNSCAN_PRIVATE_NETWORK=yes exec unshare --net --pid --mount-proc --kill-child bash "$0" "$@"
fi

work=$(mktemp -d)
trap '[[ $? -eq 0 ]] || tail -n 30 "$work"/*.log; rm -rf "$work"' EXIT
cd "$work"

# It stands in for ssh.
cat >on <<EOF
#!/usr/bin/env bash
host=\$1
shift
exec nsenter --target "\$(cat "$work/\$host.pid")" --net --uts sh -c "\$*"
EOF
chmod +x on

vde_switch --sock "$work/switch" --daemon
for i in 1 2 3 4; do
  unshare --net --uts sh -c "hostname host$i && echo \$\$ >10.9.0.$i.pid && exec sleep infinity" &
  await test -s "10.9.0.$i.pid"
  ./on "10.9.0.$i" "vde_switch --sock $work/socket$i --tap wire --daemon &&
    ip link set lo up && ip address add 10.9.0.$i/24 dev wire && ip link set wire up"
  wirefilter --delay 2 --vde-plug "$work/switch:$work/socket$i" --daemon --pidfile "$work/wire$i.pid" 2>/dev/null
done

unset "${!SLURM_@}"
export DYNSCAN_CACHE=$build/test-cache TMPDIR=$work HWLOC_COMPONENTS=-opencl,-gl
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp
export OMPI_MCA_plm_rsh_agent=$work/on OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_mpi_yield_when_idle=1
on_all() { ./on 10.9.0.1 mpirun --bind-to none --host 10.9.0.1,10.9.0.2,10.9.0.3,10.9.0.4 dynscan "$@"; }

cat >scan.yaml <<'EOF'
system:
  type: map
  state: {x: 0.1, y: 0}
  parameters: {a: 1.4}
  equations: {x: 1 + y - a*x^2, y: 0.3*x}
scan: {a: [1.066, 1.3, 1.4], x: {from: 0, to: 0.5, points: 640}}
orbit: {steps: 4e5, transient: 1e5}
analysis:
  lyapunov: {}
  attractors: {}
  density: {grid: {x: {from: -1.5, to: 1.5, bins: 500}, y: {from: -0.5, to: 0.5, bins: 400}}}
  bandcount: {grid: {x: {bins: 200}}}
EOF
options=(--backend cpu --threads 1 --batch-points 32 --checkpoint-every 400ms)
dynscan run scan.yaml -o unbroken.h5 --backend cpu --quiet
equals_unbroken() {
  for result in lyapunov status attractor density bandcount bundle_status; do h5diff unbroken.h5 "$1" "/$result"; done
}

on_all run scan.yaml -o whole.h5 --pack --report report.json "${options[@]}" 2>whole.log
grep -q '"reduced_with": "MPI"' report.json
grep -q "packed whole.h5" whole.log
equals_unbroken whole.h5
echo "four hosts: computed and packed, equal to one process"

on_all run scan.yaml -o cut.h5 "${options[@]}" >cut.log 2>&1 &
job=$!
has_begun() { dynscan info cut.h5 --json 2>/dev/null | grep -q '"checkpoints": \([6-9]\|[0-9][0-9]\)'; }
await has_begun
kill -STOP "$(cat wire3.pid)" # Its packets vanish, and nobody is told.
cut_at=$SECONDS
if wait "$job"; then echo "the job ended well without a host" && exit 1; fi
echo "the job ended $((SECONDS - cut_at)) s after a host was cut off"
grep -q "is taken for dead" cut.log
ranks_gone() { ! pgrep -x dynscan >/dev/null; }
await ranks_gone
[[ $((SECONDS - cut_at)) -lt 60 ]]

kill -CONT "$(cat wire3.pid)"
on_all resume cut.h5 --threads 1 2>resumed.log
grep -q "resuming with" resumed.log
equals_unbroken cut.h5
echo "resumed to the same bits"
