#!/usr/bin/env bash
# Runs a scan under srun until it is complete. The folder with dynscan and dynscan-job must be on PATH.
#
#   sbatch --nodes=16 --gpus-per-node=4 --cpus-per-task=8 slurm/srun.sbatch scan.yaml scan.h5 [RUN OPTIONS]
#
#SBATCH --job-name=dynscan
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Some versions of srun do not inherit --cpus-per-task. Add --mpi=pmix if that is not the site's default.
exec dynscan-job srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} -- "$@"
