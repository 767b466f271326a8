#!/usr/bin/env bash
# Runs a scan under mpirun until it is complete. The folder with dynscan and dynscan-job must be on PATH.
#
#   sbatch --nodes=16 --gpus-per-node=4 --cpus-per-task=8 slurm/mpirun.sbatch scan.yaml scan.h5 [RUN OPTIONS]
#
#SBATCH --job-name=dynscan
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# An OpenCL library that hwloc loads into mpirun can swallow SIGUSR1.
export HWLOC_COMPONENTS=${HWLOC_COMPONENTS:--opencl,-gl}
# Left to itself, mpirun would bind each rank to one core or one socket.
exec dynscan-job mpirun --bind-to none -- "$@"
