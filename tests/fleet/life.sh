#!/usr/bin/env bash
# life.sh BUILD_FOLDER: one fleet on a real Slurm, from acceptance through a failure, a drain, a repair and a retest to
# its history. Its GPUs are software devices under the fault layer. Status 77 means skipped.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
gpuvet=$1/bin/gpuvet
# The namespaces keep the cluster off the machine's network, and end its processes with this one.
isolated=(unshare --net --uts --pid --fork --kill-child --mount-proc)
PATH+=:/usr/sbin

if [ $$ != 1 ]; then
    for program in slurmctld slurmd srun munged mungekey ip jq unshare; do
        command -v $program >/dev/null || { echo "skipped: $program is not installed" && exit 77; }
    done
    { [ "$(id -u)" = 0 ] && "${isolated[@]}" true; } ||
        { echo "skipped: a Slurm of its own takes root, and leave to make namespaces" && exit 77; }
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    "${isolated[@]}" "$0" "$1" "$folder" && exit
    tail -n 30 "$folder"/*.out
    exit 1
fi
cd "$2"
# shellcheck source=tests/fleet/cluster.sh
. "$here/cluster.sh"

# expect WHAT ACTUAL WANTED
expect() {
    [ "$2" = "$3" ] || { printf 'FAILED: %s\n  found:  %s\n  wanted: %s\n' "$@" && exit 1; }
    echo "ok: $1"
}

# Slurm gives its own programs no environment, so this holds one. Each node has its own name, and the cards and
# faults in the file NODE.gpus. CLOCK_WORK is so long that a second round of memory.address never fits into its time:
# the check's bandwidth depends on the number of rounds, which real time must not decide.
write_node_gpuvet() {
    local name clock=$1/tests/clock
    {
        echo '#!/bin/bash'
        for name in VK_DRIVER_FILES VK_LAYER_PATH VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING LD_LIBRARY_PATH \
            LSAN_OPTIONS HOME; do
            [ -z "${!name:-}" ] || printf 'export %s=%q\n' $name "${!name}"
        done
        cat <<END
export MESA_SHADER_CACHE_DIR=$PWD/shader-cache LP_NUM_THREADS=0 VK_LAYER_PATH+=:$clock
export ASAN_OPTIONS=verify_asan_link_order=0 CLOCK_WORK=0.2 VK_INSTANCE_LAYERS=VK_LAYER_GPUVET_fault:VK_LAYER_GPUVET_steady
export GPUVET_FAULT=\$(<"$PWD/\$SLURMD_NODENAME.gpus")
exec unshare --uts sh -c 'hostname "\$SLURMD_NODENAME" && LD_PRELOAD=$clock/clock.so exec "\$0" "\$@"' "$gpuvet" "\$@"
END
    } >node-gpuvet
    chmod +x node-gpuvet
}

# fit NODE COUNT [FAULT]
fit() {
    echo "gpus,count=$2;disguise,label=Example X100,class=discrete,pci=24,uuid=${1#n}${3:+;$3}" >"$1.gpus"
}

findings() {
    jq -r '[.findings[] | [.host, .gpu, .code] | map(values) | join(" ")] | join("; ")'
}

drained() {
    sinfo --noheader --Node --states=drain --format='%N %E'
}

# A report clears only what ended before it began, and starts are known to the second.
await_end_of_reports() {
    local end
    end=$(jq -s 'map((.started | fromdate) + (.seconds // 0)) | max | floor' reports/*.json)
    until [ "$EPOCHSECONDS" -gt "$end" ]; do sleep 0.1; done
}

# job_on NODE: a job, and the epilog after it.
job_on() {
    await_end_of_reports
    touch epilog.due
    srun --nodelist="$1" --gres=gpu:2 true
    wait_until test ! -e epilog.due
    wait_until queue_is_empty
}

write_node_gpuvet "$1"
checks=(--only memory.address --memory 2M)
cat >epilog <<END
#!/bin/bash
[ -e "$PWD/epilog.due" ] || exit 0
SLURM_CONF=$PWD/slurm.conf GPUVET_SETTINGS=$PWD/settings "$here/../../tools/recipes/slurm/epilog" >>"$PWD/epilog.out" 2>&1
/bin/rm "$PWD/epilog.due"
END
chmod +x epilog
# By that clock, finding the kind of a fault takes longer than the epilog's own timeout.
printf 'GPUVET=%q\nGPUVET_OPTIONS=%q\n' "$PWD/node-gpuvet" \
    "${checks[*]} --timeout 10h --policy $PWD/site.yaml --output $PWD/reports/{host}-{time}.json" >settings
echo "GPUVET_STATE=$PWD/kept/\$SLURMD_NODENAME" >>settings
start_cluster "$PWD" Epilog="$PWD/epilog"

# ---- Acceptance: n3 came with one card of the two that were bought ----
accept() {
    "$gpuvet" fleet run "${checks[@]}" --program "$PWD/node-gpuvet" --policy order.yaml --save reports --format json \
        -- --nodelist="$1" 2>>accept.out || true
}
printf '\xef\xbb\xbfexpect:\r\n  model: X100\r\n  slots: ["18:00.0", "19:00.0"]\r\n' >order.yaml
fit n1 2
fit n2 2
fit n3 1
accept 'n[1-3]' >accepted.json
expect "acceptance finds the short node" "$(findings <accepted.json)" "n3 gpu_missing"
expect "and says which slot is empty" "$(grep -o 'Missing: [0-9a-f:]*.0' accepted.json)" "Missing: 0000:19:00.0"
fit n3 2
await_end_of_reports
expect "the node passes with its second card" "$(accept n3 | jq -r .verdict)" pass
"$gpuvet" fleet baseline reports --output site.yaml
expect "the good fleet gives the site's policy" "$(grep -c -e 'gpus: 2' -e ' bandwidth:' site.yaml)" 2

# ---- A failure, and a drain ----
fit n2 2 stuck-bit,seed=3,device=1
job_on n2
expect "the epilog drains n2" "$(drained)" "n2 gpuvet fail: GPU 1 0000:19:00.0 memory_stuck_bit (replace)"
expect "the fleet shows why" "$("$gpuvet" fleet compare reports --policy site.yaml --format json | findings)" \
    "n2 1 memory_stuck_bit"

# ---- A repair, and a retest ----
retest() {
    await_end_of_reports
    SLURMD_NODENAME=n2 ./node-gpuvet "${checks[@]}" "$@" --policy site.yaml --output 'reports/{host}-{time}.json' >>retest.out 2>&1
    "$gpuvet" fleet compare reports --policy site.yaml --format json | findings
}
fit n2 2
expect "a lighter test does not clear the failure" "$(retest --memory 1M)" "n2 1 memory_stuck_bit"
expect "the same test does" "$(retest)" ""
scontrol update NodeName=n2 State=RESUME
wait_until nodes_are idle
expect "its history has nothing to flag yet" "$("$gpuvet" fleet history reports --format json | findings)" ""

# ---- The fault comes back ----
fit n2 2 stuck-bit,seed=3,device=1
job_on n2
expect "n2 is drained again" "$(drained | cut -d ' ' -f 1-3)" "n2 gpuvet fail:"
"$gpuvet" fleet history reports --output history.json --output history.html >history.out || true
expect "the history flags the return" "$(findings <history.json)" "n2 1 fault_returned; n2 1 memory_stuck_bit"
expect "it has each run of that GPU once" "$(jq -r '.history[0].runs.verdict | join(" ")' history.json)" \
    "pass fail pass pass fail"
expect "and every GPU" "$(jq '.history | length' history.json)" 6
fit n2 2
retest >/dev/null
expect "a pass no longer clears it" "$("$gpuvet" fleet history reports --format json | findings)" "n2 1 fault_returned"
"$gpuvet" clear reports/n2-*Z.json >/dev/null
expect "the operator does" "$("$gpuvet" fleet history reports --format json | findings)" ""
