#!/usr/bin/env bash
# Run one small sweep through the basic, joblib and Slurm launchers at one thread, and compare the three tables.
#
# Slurm is a real one-node cluster from Debian's packages, in a network namespace that has only loopback. It needs root:
#   apt-get install slurmctld slurmd slurm-client munge iproute2
#   scripts/try_slurm.sh [overrides]          # NLUSIFT names the command; by default .venv/bin/nlusift
set -euo pipefail
[[ ${1:-} == --inside ]] || exec unshare --net "$0" --inside "$@"
shift

nlusift=$(realpath -s "${NLUSIFT:-$(dirname "$0")/../.venv/bin/nlusift}")
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
stop() {
  ((${#daemons[@]} == 0)) || kill "${daemons[@]}" 2>/dev/null || true
  wait
}
trap stop EXIT

ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, glibc resolves no IPv4 address for Slurm

node=$(hostname -s)
export SLURM_CONF=$work/slurm.conf
mkdir "$work/state" "$work/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=nlusift
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES
CONF

mungekey --create --keyfile "$work/munge.key"
munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" --pid-file "$work/munged.pid" \
  --seed-file "$work/munge.seed" &>"$work/munged.log" &
daemons+=($!)
sleep 1
slurmctld -D &>"$work/slurmctld.log" &
daemons+=($!)
slurmd -D &>"$work/slurmd.log" &
daemons+=($!)
for _ in {1..30}; do
  [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]] && ready=yes && break
  sleep 1
done
[[ ${ready:-} ]] || { echo "Slurm did not start; its logs are in $work." >&2; exit 1; }

sweep() {
  local name=$1
  shift
  "$nlusift" run -m dataset=demo model=slot_gated selection=none,diversity seed=0,1 runtime.threads=1 \
    launcher="$name" out="$work/$name" store="$work/store-$name" "$@"
}
sweep basic "$@"
sweep joblib "$@"
sweep slurm launcher.cpus_per_task=1 "$@"

cmp "$work/basic/summary.csv" "$work/joblib/summary.csv"
cmp "$work/basic/summary.csv" "$work/slurm/summary.csv"
echo "The three launchers gave the same table. The runs and logs are in $work."
