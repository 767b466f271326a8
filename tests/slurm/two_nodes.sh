#!/usr/bin/env bash
# Starts a real Slurm with two nodes on loopback, submits the shipped job scripts, has them signalled and
# requeued, and compares their results with an unbroken run. It also tries a job array and interactive steps.
#
#   two_nodes.sh BUILD_FOLDER [--limits]
#
# --limits adds the two ways in which a time limit stops a job, which take some minutes.
# Exits with 77, for skipped, without root or Slurm.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$1" && pwd)
export PATH=$build:$PATH:/usr/sbin
# shellcheck source=tests/support/await.sh
source "$source_dir/tests/support/await.sh"

if [[ ${DYNSCAN_PRIVATE_NETWORK:-} != yes ]]; then
  for tool in slurmctld slurmd munged h5diff ip script; do
    command -v "$tool" >/dev/null || { echo "skipped: no $tool" && exit 77; }
  done
  [[ $EUID -eq 0 ]] || { echo "skipped: Slurm's daemons need root" && exit 77; }
  unshare --net true || { echo "skipped: cannot make a private network" && exit 77; }
  # Slurm and mpirun listen on every interface, so they get a network that has only loopback.
  DYNSCAN_PRIVATE_NETWORK=yes exec unshare --net bash "$0" "$@"
fi
ip link set lo up
# Slurm resolves addresses only if there is one besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

work=$(mktemp -d)
daemons=()
finish() {
  local code=$?
  [[ $code -eq 0 ]] || tail -n 30 "$work"/*.log "$work"/*.out || true
  timeout 10 scancel --full --signal=KILL --user=root 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap finish EXIT
chmod 755 "$work"
cd "$work"
mkdir state spool-n1 spool-n2 tmp-n1 tmp-n2

unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$work/slurm.conf DYNSCAN_CACHE=$build/test-cache
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp
export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_odls_base_sigkill_timeout=0
# The two nodes share /tmp and a host name, so their PMIx servers must not share files.
export PMIX_MCA_gds=hash
cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket,cred_expire=10
StateSaveLocation=$work/state
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd-%n.pid
SlurmdSpoolDir=$work/spool-%n
SlurmdLogFile=$work/steps-%n.log
TmpFS=$work/tmp-%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=n1 NodeHostname=n1 NodeAddr=127.0.0.1 Port=17001 CPUs=1
NodeName=n2 NodeHostname=n2 NodeAddr=127.0.0.1 Port=17002 CPUs=1
PartitionName=all Nodes=n1,n2 Default=YES State=UP
EOF

daemon() {
  "${@:2}" >"$1.log" 2>&1 &
  daemons+=($!)
}
nodes_idle() { [[ $(sinfo --noheader --states=idle --format=%D 2>/dev/null) == 2 ]]; }
job_is() { scontrol show job "$job" | grep -q "$1"; }
has_checkpoint() { compgen -G "$1.restart/*.state" >/dev/null; }
logged() { [[ $(grep -c "$1" "slurm-$job.out" 2>/dev/null) -ge ${2:-1} ]]; }
steps_gone() { ! compgen -G "spool-*/*$job.0" >/dev/null; }
# Slurm holds a requeued job back until its old step has surely ended, which a test can see sooner.
release() {
  await job_is JobState=PENDING
  await steps_gone
  scontrol update JobId="$job" StartTime=now+3  # Within the second of the requeue, its credential counts as revoked.
}

head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
daemon munge munged --foreground --force --socket="$work/munge.socket" --key-file="$work/munge.key" \
  --pid-file="$work/munge.pid" --seed-file="$work/munge.seed"
await test -S munge.socket
daemon controller slurmctld -D
daemon n1 slurmd -D -N n1
daemon n2 slurmd -D -N n2
await nodes_idle

cat >scan.yaml <<'EOF'
system:
  type: map
  state: {x: 0.1, y: 0}
  parameters: {a: 1.4}
  equations: {x: 1 + y - a*x^2, y: 0.3*x}
scan: {a: [1.3, 1.4], x: {from: 0, to: 0.5, points: 320}}
orbit: {steps: 4e6, transient: 1000}
analysis:
  lyapunov: {}
  density: {grid: {x: {from: -1.5, to: 1.5, bins: 100}}}
EOF
options=(--backend cpu --threads 1 --batch-points 64 --checkpoint-every 200ms)
dynscan run scan.yaml -o unbroken.h5 --backend cpu --quiet

for launcher in srun mpirun; do
  job=$(sbatch --parsable "$source_dir/slurm/$launcher.sbatch" scan.yaml "$launcher.h5" "${options[@]}")
  await has_checkpoint "$launcher.h5"
  scancel --batch --signal=USR1 "$job"
  await job_is Restarts=1
  release
  await job_is JobState=COMPLETED
  logged "stopped by SIGUSR1"
  logged "resuming with"
  logged "2 ranks" 2
  for result in lyapunov status density density_outside bundle_status; do h5diff unbroken.h5 "$launcher.h5" "/$result"; done
  echo "$launcher: signalled, requeued once, and equal to the unbroken run"
done

job=$(sbatch --parsable "$source_dir/slurm/srun.sbatch" scan.yaml bad.h5 --set orbit.stpes=1)
await job_is JobState=FAILED
job_is Restarts=0
[[ $(grep -c "unknown key 'stpes'" "slurm-$job.out") -eq 1 ]]
echo "bad input: one message, and no requeue"

# Each task of an array has a scan, and is requeued on its own. The last one's id is also the array's.
cat >array.sbatch <<'EOF'
#!/usr/bin/env bash
exec dynscan-job srun -- scan.yaml "task$SLURM_ARRAY_TASK_ID.h5" "$@"
EOF
array=$(sbatch --parsable --array=1-2 --requeue --open-mode=append array.sbatch "${options[@]}" --pack)
await has_checkpoint task1.h5
await has_checkpoint task2.h5
job=${array}_2
scancel --batch --signal=USR1 "$job"
await job_is Restarts=1
job=$array await steps_gone
await job_is JobState=PENDING
scontrol update JobId="$job" StartTime=now+3
await job_is JobState=COMPLETED
logged "resuming with"
job=${array}_1
await job_is JobState=COMPLETED
job_is Restarts=0
for task in 1 2; do
  h5diff unbroken.h5 "task$task.h5" /density
  dynscan info "task$task.h5" | grep -q packed
done
echo "array: only the task that was signalled is requeued"

# Types its standard input into a shell in an interactive step with these options.
type_into_shell() { timeout 60 script --quiet --return --command "srun $* --pty bash --norc -i" /dev/null >>typed.log; }
short="--backend cpu --set orbit.steps=2000"
for step in "--mpi=none --ntasks=1" "--mpi=none --ntasks=2" "--mpi=pmix --ntasks=2"; do
  rm -f typed?.h5
  type_into_shell "$step" <<<"dynscan run scan.yaml -o typed1.h5 $short && dynscan pack typed1.h5 -o typed2.h5; exit"
  [[ -f typed2.h5 ]]
done
echo "interactive steps: commands run alone, one after another"

# shellcheck disable=SC2086  # $short holds several words.
if srun --mpi=none --ntasks=2 dynscan run scan.yaml -o apart.h5 $short 2>apart.log; then exit 1; fi
grep -q -e "--mpi=pmix" apart.log
srun --ntasks=2 dynscan pack unbroken.h5 -o packed.h5
h5diff unbroken.h5 packed.h5 /lyapunov
srun --ntasks=2 bash -c "dynscan run scan.yaml -o both.h5 $short && dynscan pack both.h5 -o both_packed.h5"
[[ -f both_packed.h5 ]]
dynscan export packed.h5 density >once.csv
srun --ntasks=2 dynscan export packed.h5 density | cmp - once.csv
# shellcheck disable=SC2016  # Each task's shell expands it.
srun --ntasks=2 bash -c 'dynscan export packed.h5 density -o "task$SLURM_PROCID.csv"'
cmp task1.csv once.csv
echo "steps: a missing PMIx is named, pack spans the nodes, and tasks with commands of their own do them"

if [[ ${2:-} == --limits ]]; then
  patience=200
  endless=(--set orbit.steps=1e13 --backend cpu --threads 1)
  job=$(sbatch --parsable --time=3 "$source_dir/slurm/srun.sbatch" scan.yaml warned.h5 "${endless[@]}")
  await job_is Restarts=1
  logged "stopped by SIGUSR1"
  scancel "$job"
  job=$(sbatch --parsable --time=1 --signal=B:CONT@1 "$source_dir/slurm/srun.sbatch" scan.yaml unwarned.h5 "${endless[@]}")
  await job_is Restarts=1
  logged "stopped by the end of the Slurm job"
  release
  await logged "resuming with"
  scancel "$job"
  await nodes_idle
  await job_is JobState=CANCELLED
  echo "time limits: stopped by Slurm's signal, and by the job's end without one; a cancelled job stays cancelled"
fi
