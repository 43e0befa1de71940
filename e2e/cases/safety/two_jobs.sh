#!/bin/sh
# Runs two_jobs.c twice at once. Each job's sender starts last, so the two receivers look like one deadlocked job.
# usage: two_jobs.sh plain|pals|nameless PROGRAM LAUNCHER...
# With MPICH's launcher, `pals` stands in for Cray's, which sets PMI_RANK, PMI_SIZE and PALS_APID but no PMI_FD,
# PMI_PORT or MPI_LOCALRANKID. `nameless` is the same with nothing that names the job.
style=$1 program=$2
shift 2
for sender in 0 1; do
  "$@" sh -c '
    [ "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" = $1 ] && sleep 0.3
    [ $2 = pals ] && export PALS_APID=job$1
    [ $2 = plain ] || { export KEPT_FD=$PMI_FD; unset PMI_FD MPI_LOCALRANKID; }
    exec "$0" $1' "$program" $sender "$style" &
done
wait
