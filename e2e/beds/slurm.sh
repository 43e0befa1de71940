#!/bin/bash
# Starts Slurm on the cluster of cluster.sh, with a key that lasts as long as it does.
# Usage: slurm.sh NODES CPUS [LINE...], on head. Each LINE is added to slurm.conf.
set -eu
nodes=$1 cpus=$2 bed=/run/bed
shift 2
cat >$SLURM_CONF <<END
ClusterName=bed
SlurmctldHost=head
SlurmUser=root
AuthType=auth/munge
StateSaveLocation=$bed/slurm-state
SlurmdSpoolDir=$bed/spool-%n
SlurmctldPidFile=$bed/slurmctld.pid
SlurmdPidFile=$bed/slurmd-%n.pid
SlurmctldLogFile=$bed/slurmctld.log
SlurmdLogFile=$bed/slurmd-%n.log
TmpFS=$bed/scratch
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
ReturnToService=2
KillWait=5
NodeName=n[1-$nodes] CPUs=$cpus
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=closed Nodes=ALL State=DOWN
END
printf '%s\n' "$@" >>$SLURM_CONF
printf 'AutoBasePath=true\nBasePath=%s\n' $bed/scratch/jobs >$bed/job_container.conf
# No cgroup is used. Naming a version skips the search for one.
echo CgroupPlugin=cgroup/v1 >$bed/cgroup.conf

mkdir -p /run/munge $bed/slurm-state
mungekey --create --keyfile $bed/munge.key
munged --key-file $bed/munge.key --log-file $bed/munged.log --seed-file $bed/munge.seed
slurmctld -c -i
for index in $(seq "$nodes"); do
  mkdir "$bed/spool-n$index"
  nsenter -t "$(<"$bed/n$index.pid")" -n -u -i -m slurmd
done
for _ in $(seq 300); do
  [ "$(sinfo --noheader --partition main --format '%t %D')" != "idle $nodes" ] || exit 0
  sleep 0.1
done
tail $bed/slurm*.log >&2
exit 1
