#!/usr/bin/env bash
# Campaigns and sweeps on a real Slurm of one node, which listens on the loopback address only.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
PATH=$PATH:/usr/sbin

# The daemons bind to whatever the host's own name stands for.
getent ahostsv4 "$(hostname)" | head -n 1 | grep -q '^127\.' ||
  skip "this host's name is not a loopback address"

# A port below those that the system hands out, on which nothing listens.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)) && grep -q ":$(printf %04X $port) " /proc/net/tcp; do :; done
  echo "$port"
}

start_slurm() {
  home=$(mktemp -d)
  chmod 755 "$home"
  export SLURM_CONF=$home/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$home/munge.socket,cred_expire=5
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=3 RealMemory=16384
PartitionName=main Nodes=node Default=YES State=UP
END
  mungekey --create --keyfile "$home/munge.key"
  munged --foreground --force --socket "$home/munge.socket" --key-file "$home/munge.key" \
    --pid-file "$home/munge.pid" --seed-file "$home/munge.seed" >log 2>&1 &
  daemons=($!)
  trap stop_slurm EXIT
  await test -S "$home/munge.socket"
  slurmctld -D >>log 2>&1 &
  daemons+=($!)
  slurmd -D -N node >>log 2>&1 &
  daemons+=($!)
  await eval 'sinfo -h -o %T | grep -qx idle'
}

stop_slurm() {
  timeout 20 scancel --name lockstep || true
  timeout 20 sh -c 'while squeue -h | grep -q .; do sleep 0.2; done' || true
  kill "${daemons[@]}"
  wait "${daemons[@]}" || true
  rm -rf "$home"
}

submit() {
  await eval '! squeue -h | grep -q .'
  "$oracle" "$@" >said 2>&1 &
  submitter=$!
  await eval 'squeue -h | grep -q .'
  job=$(squeue -h -o %F | head -n 1)
}

a_campaign_survives_a_cancelled_and_a_requeued_task() {
  local dir="a 'b' \$(c)%j"
  submit fuzz --slurm 3 --sbatch=--comment='x y' --out "$dir" --time 1h --seed 5 \
    --backend faulty:tail-13 --target bits --engine libfuzzer
  scontrol show job "${job}_1" >shown
  says 'Comment=x y' shown
  says 'MinMemoryNode=4G' shown
  local task
  for task in 1 2 3; do await test -f "$dir/tasks/$task/findings/neg-unwritten-long/finding.json"; done
  scancel --signal KILL --full "${job}_2"
  scontrol requeue "${job}_3"
  await grep -q resuming "$dir/tasks/3.log"
  scancel "$job"
  exits 1 wait "$submitter"
  says 'FAILED' said
  lacks 'trouble' said
  holds '(.merged_hits | length) == 3 and .hits == (.merged_hits | add)' \
    "$dir/findings/neg-unwritten-long/finding.json"
  holds '.seed == "7"' "$dir/tasks/3/campaign.json"
  says 'Merged from' "$dir/report.html"
  [[ $dir/tasks/1/corpus -ef $dir/tasks/3/corpus ]] || fail 'the tasks do not share a corpus'
}

a_clean_campaign_ends_clean() {
  exits 0 oracle fuzz --slurm 2 --out clean --time 2 --target bits --engine libfuzzer
  holds '[.merged[] | .finished and .cases > 0] == [true, true]' clean/campaign.json
  exits 2 oracle fuzz --slurm 2 --out refused --time 2 --sbatch=--partition=none
  says 'submitted no job'
}

# The folder holds a clean night of each task, which must not stand in for tonight's.
a_campaign_with_a_lost_task_is_not_clean() {
  submit fuzz --slurm 2 --sbatch=--hold --sbatch=--mem-per-cpu=1G --out clean --time 2 --target bits --engine libfuzzer
  scancel "${job}_2"
  scontrol release "$job"
  exits 2 wait "$submitter"
  says 'task 2 did not finish' said

  submit fuzz --slurm 4 --jobs 3 --out lost --time 1h --target bits --engine libfuzzer
  await jq -e '.cases > 0' lost/tasks/1/campaign.json
  scancel --state PENDING "$job"
  scancel --signal KILL --full "${job}_1"
  exits 2 wait "$submitter"
  says 'task 4 never ran' said
  says INCOMPLETE said
}

a_sweep_is_whole_after_a_cancelled_task() {
  local sweep=(sweep sigmoid --backend faulty:sigmoid-clamp --range -18.1:-17.9)
  exits 1 oracle "${sweep[@]}" --out alone
  submit "${sweep[@]}" --slurm 3 --sbatch=--hold --out spread
  scancel "${job}_2"
  scontrol release "$job"
  exits 2 wait "$submitter"
  says 'tasks 2 did not finish' said
  exits 1 oracle "${sweep[@]}" --slurm 3 --out spread
  says 'runs tasks 2,'
  local totals='[.inputs, .differing, .most_ulp, .histogram, .finished]'
  [[ $(jq -c "$totals" spread/*.json) == "$(jq -c "$totals" alone/*.json)" ]] || fail 'other totals'
  exits 1 oracle diff --backend faulty:sigmoid-clamp spread/*.case
}

test_on_one_node() {
  start_slurm
  a_campaign_survives_a_cancelled_and_a_requeued_task
  a_clean_campaign_ends_clean
  a_campaign_with_a_lost_task_is_not_clean
  a_sweep_is_whole_after_a_cancelled_task
}

test_tasks_share_out_all_pairs() {
  start_slurm
  cc -shared -fPIC -I"$root/lib/include" -DFAULT=SATURATES "$root/tests/cli/swept_plugin.c" -o swept.so -lm
  exits 1 oracle sweep add --type i8 --backend ./swept.so --slurm 3
  holds '.inputs == 65536 and .outside == 16384 and .most_ulp == 255 and .finished' sweeps/*.json
  exits 1 oracle diff --backend ./swept.so sweeps/*.case
}

test_without_sbatch() {
  mkdir empty
  PATH=$PWD/empty exits 2 oracle sweep exp --slurm 2
  says 'needs sbatch'
}

run_tests
