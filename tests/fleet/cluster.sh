# shellcheck shell=bash
# A real Slurm of four nodes, n1 to n4, on the loopback of a network namespace. The caller has entered that namespace.

declare -A daemons

# wait_until COMMAND...: gives it two minutes to succeed.
wait_until() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        [ $SECONDS -lt $deadline ] || { echo "gave up waiting for: $*" >&2 && return 1; }
        sleep 0.1
    done
}

nodes_are() {
    [ "$(sinfo --noheader --Node --format=%T 2>/dev/null | sort -u)" = "$1" ]
}

queue_is_empty() {
    [ -z "$(squeue --noheader)" ]
}

start_daemon() {
    "${@:2}" >>"$cluster/$1.log" 2>&1 &
    # shellcheck disable=SC2034 # for the tests that kill a node
    daemons[$1]=$!
    disown
}

start_node() {
    start_daemon "$1" slurmd -D -N "$1"
}

# start_cluster FOLDER [LINE OF slurm.conf]...: `gres_conf` may hold another gres.conf.
start_cluster() {
    cluster=$1
    export SLURM_CONF=$cluster/slurm.conf
    mkdir -p "$cluster"/{run,state,spool}
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$cluster/run/munge.sock
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
ReturnToService=2
SchedulerParameters=sched_interval=1,bf_interval=1
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool/%n
SlurmctldPidFile=$cluster/run/slurmctld.pid
SlurmdPidFile=$cluster/run/%n.pid
NodeName=n[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=2 Gres=gpu:model:2
GresTypes=gpu
PartitionName=all Nodes=ALL Default=YES State=UP
END
    printf '%s\n' "${@:2}" >>"$SLURM_CONF"
    # Slurm hands out a GPU only if it has a character device, but never opens that.
    printf 'Name=gpu Type=model File=%s\n' /dev/null /dev/zero >"$cluster/gres.conf"
    [ -z "${gres_conf:-}" ] || echo "$gres_conf" >"$cluster/gres.conf"

    ip link set lo up
    # Name resolution ignores IPv4 on a machine whose only address is 127.0.0.1.
    ip addr add 127.0.0.2/8 dev lo
    hostname localhost
    mungekey --create --keyfile="$cluster/munge.key"
    start_daemon munge munged --foreground --force --key-file="$cluster/munge.key" \
        --socket="$cluster/run/munge.sock" --pid-file="$cluster/run/munge.pid" --seed-file="$cluster/run/munge.seed"
    wait_until test -S "$cluster/run/munge.sock"
    start_daemon slurmctld slurmctld -D
    local node
    for node in n1 n2 n3 n4; do
        start_node $node
    done
    wait_until nodes_are idle
}
