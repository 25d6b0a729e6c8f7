#!/usr/bin/env bash
# tools/slurm-sweep on a real Slurm, which this test starts on loopback in its own folder.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"
PATH=$PATH:/usr/sbin:$source_dir/tools
for program in munged slurmctld slurmd sbatch; do
    command -v "$program" >/dev/null || skip "$program is not installed"
done
[ "$(id -u)" = 0 ] || skip "Slurm's daemons need root"
# Slurm listens at the address of the machine's name, which must be a loopback one.
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
[[ $address == 127.* ]] || skip "this machine's name does not resolve to a loopback address"
# Inside someone's own job, these would steer the commands below.
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SINFO_@}" "${!SCANCEL_@}"
export SLURM_CONF=$work_dir/slurm.conf
daemons=()

# Below the ports that the system gives to connections, and not in its table of sockets.
free_port() {
    local port
    while port=$((10000 + RANDOM % 20000)); do
        grep -qsi ":$(printf %04x "$port") " /proc/net/tcp /proc/net/tcp6 || break
    done
    echo "$port"
}

write_configuration() {
    local host
    host=$(hostname -s)
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host($address)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$work_dir/munge.socket
SlurmUser=root
StateSaveLocation=$work_dir/state
SlurmdSpoolDir=$work_dir/spool
SlurmctldPidFile=$work_dir/slurmctld.pid
SlurmdPidFile=$work_dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MessageTimeout=30
NodeName=node NodeHostname=$host NodeAddr=$address CPUs=4
PartitionName=test Nodes=node Default=YES State=UP
END
}

start_daemon() {
    "$@" >"$1.log" 2>&1 &
    daemons+=($!)
}

is_idle() {
    [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]
}

queue_is_empty() {
    [ -z "$(squeue --noheader)" ]
}

start_slurm() {
    mkdir state spool
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    write_configuration
    start_daemon munged --foreground --force --key-file="$work_dir/munge.key" \
        --socket="$work_dir/munge.socket" --pid-file="$work_dir/munge.pid" \
        --seed-file="$work_dir/munge.seed"
    eventually test -S munge.socket || return
    start_daemon slurmctld -D
    start_daemon slurmd -D -N node
    eventually is_idle
}

stop_slurm() {
    scancel --partition=test 2>/dev/null && eventually queue_is_empty
    for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
        kill "${daemons[i]}" && wait "${daemons[i]}"
    done
    rm -rf "$work_dir"
}

trap stop_slurm EXIT
if ! start_slurm; then
    echo "FAILED: Slurm did not start"
    tail ./*.log
    exit 1
fi

# The program, but the nodes of slices 2 and 4 are lost while the file `outage` exists: one in the
# middle of a row, one before its last row, which the merge alone could not tell.
cat >unreliable <<END
#!/usr/bin/env bash
echo "\${SLURM_ARRAY_TASK_ID:-}" >>"$work_dir/tasks"
"$build_dir/simshard" "\$@" || exit
[ -e "$work_dir/outage" ] || exit 0
case \${SLURM_ARRAY_TASK_ID:-} in
2) sed -i '\$d' "$work_dir/my study/slice-2-of-4.csv" && kill -9 \$\$ ;;
4) truncate -s -20 "$work_dir/my study/slice-4-of-4.csv" && kill -9 \$\$ ;;
esac
END
chmod +x unreliable
export SIMSHARD=$work_dir/unreliable
sweep=(hsdp --set 'description=spaces, "quotes" and a *')
simshard "${sweep[@]}" --csv whole.csv >/dev/null

# ends STATUS PATTERN ARGUMENT...: how slurm-sweep exits, and what it says.
ends() {
    local status=0
    : >tasks
    timeout 300 slurm-sweep "${@:3}" >said 2>&1 || status=$?
    cat said
    [ "$status" = "$1" ] && grep -Eq -- "$2" said
}

tasks_were() {
    [ "$(grep . tasks | sort | paste -sd' ')" = "$1" ]
}

touch outage
check "lost slices are named" ends 1 'missing slices: 2/4 4/4;' --time=5 "my study" 4 "${sweep[@]}"
check "every slice was a task" tasks_were "1 2 3 4"
check "nothing is merged" test ! -e "my study/results.csv"
rm outage
eventually queue_is_empty
check "a second run completes them" ends 0 'my study/results.csv$' "my study" 4 "${sweep[@]}"
check "and submits only those" tasks_were "2 4"
check "the bytes are the single run's" cmp "my study/results.csv" whole.csv
eventually queue_is_empty
check "a third run only merges" ends 0 results.csv "my study" 4 "${sweep[@]}"
check "and submits nothing" tasks_were ""

check "another sweep's folder" ends 2 'another sweep' "my study" 4 hsdp --set gpus=128
check "other slices" ends 2 'another sweep' "my study" 5 "${sweep[@]}"
check "a slip is refused before the queue" ends 2 'did you mean' other 4 hsdp --set gpsu=8
check "an output that the slices would share" ends 2 'cannot be shared' other 4 hsdp --ranks r.csv
check "no slices" ends 2 'SLICES' other 0 hsdp

ends 1 'missing slices: 1/2 2/2' --partition=none held 2 hsdp >/dev/null
check "a refused submission is a failure" test $? = 0
slurm-sweep --hold held 2 hsdp >/dev/null 2>&1 &
first=$!
eventually eval '! queue_is_empty'
check "two arrays never share a folder" ends 1 'earlier array' held 2 hsdp
scancel --partition=test
wait "$first"
check "a cancelled array is a failure" test $? = 1
finish
