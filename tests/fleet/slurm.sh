#!/usr/bin/env bash
# slurm.sh BUILD_FOLDER SCENARIO: `gpuvet fleet run`, or a Slurm recipe, on a real Slurm. Status 77 means skipped.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
gpuvet=$1/bin/gpuvet
clock=$1/tests/clock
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
    "${isolated[@]}" "$0" "$1" "$2" "$folder" && exit
    tail -n 20 "$folder"/*.out "$folder/slurmctld.log"
    exit 1
fi
cd "$3"
# shellcheck source=tests/fleet/cluster.sh
. "$here/cluster.sh"

# expect WHAT ACTUAL WANTED
expect() {
    [ "$2" = "$3" ] || { printf 'FAILED: %s\n  found:  %s\n  wanted: %s\n' "$@" && exit 1; }
    echo "ok: $1"
}

# As gpuvet on devices of an exact speed, with the faults in the file NODE.fault.
# Slurm gives its own programs no environment, so this holds one.
write_faulty_gpuvet() {
    local name
    {
        echo '#!/bin/bash'
        for name in VK_DRIVER_FILES VK_LAYER_PATH VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING LD_LIBRARY_PATH \
            LSAN_OPTIONS HOME; do
            [ -z "${!name:-}" ] || printf 'export %s=%q\n' $name "${!name}"
        done
        cat <<END
node=$PWD/\$SLURMD_NODENAME
export MESA_SHADER_CACHE_DIR=$PWD/shader-cache LP_NUM_THREADS=0
echo \$PPID \$\$ >"\$node.pids"
export LD_PRELOAD=$clock/clock.so ASAN_OPTIONS=verify_asan_link_order=0 CLOCK_WORK=0.01 VK_LAYER_PATH+=:$clock
export VK_INSTANCE_LAYERS=VK_LAYER_GPUVET_fault:VK_LAYER_GPUVET_steady
export GPUVET_FAULT_LOG=\$node.faults GPUVET_FAULT=\$(<"\$node.fault")
exec "$gpuvet" "\$@"
END
    } >faulty-gpuvet
    chmod +x faulty-gpuvet
}

# give_faults FAULT_OF_n1 ... FAULT_OF_n4
give_faults() {
    local number
    for number in 1 2 3 4; do
        echo "${!number}" >n$number.fault
    done
}

# write_recipe NAME: a program for slurm.conf that runs the recipe once on each node that has a file NODE.due.
write_recipe() {
    printf 'GPUVET=%q\nGPUVET_OPTIONS=%q\n' "$PWD/faulty-gpuvet" "${checks[*]}" >settings
    echo "GPUVET_STATE=$PWD/kept/\$SLURMD_NODENAME" >>settings
    cat >recipe <<END
#!/bin/bash
due=$PWD/\$SLURMD_NODENAME.due
/bin/mv "\$due" "\$due.running" 2>/dev/null || exit 0
SLURM_CONF=$PWD/slurm.conf GPUVET_SETTINGS=$PWD/settings "$here/../../tools/recipes/slurm/$1" >>"$PWD/recipe.out" 2>&1
status=\$?
/bin/rm "\$due.running"
exit \$status
END
    chmod +x recipe
}

recipe_has_run() {
    ! compgen -G "n?.due*" >/dev/null && queue_is_empty
}

drained_nodes() {
    sinfo --noheader --Node --states=drain --format='%N %E'
}

findings() {
    jq -r '[.findings[] | [.host, .gpu, .code, .action] | map(values) | join(" ")] | join("; ")' "$1"
}

epilog_drains_the_faulty_node_and_no_other() {
    write_recipe epilog
    start_cluster "$PWD" Epilog="$PWD/recipe"
    give_faults $two "$two;stuck-bit,seed=3,device=0" $two $two
    touch n{1,2,3,4}.due
    srun --nodes=4 true
    wait_until recipe_has_run
    expect "a job that had no GPU drains nothing" "$(drained_nodes)" ""
    touch n{1,2,3,4}.due
    srun --nodes=4 --gres=gpu:1 true
    wait_until recipe_has_run
    expect "n2 alone is drained" "$(drained_nodes)" "n2 gpuvet fail: software device 0 memory_stuck_bit (replace)"
}

# Slurm's GPU 1 is neither /dev/nvidia1 nor the machine's second GPU.
epilog_tests_the_file_that_slurm_gave_the_job() {
    local minor
    mkdir dev
    mount -t tmpfs none dev
    cp -a /dev/{null,zero,random,urandom,fd} dev
    for minor in 4 6; do
        mknod dev/nvidia$minor c 1 3
    done
    mount --bind dev /dev
    write_recipe epilog
    printf '#!/bin/bash\necho "$*" >>%q\necho gpuvet pass: asked\n' "$PWD/asked" >faulty-gpuvet
    gres_conf="Name=gpu Type=model Flags=no_gpu_env File=/dev/nvidia[4,6]" start_cluster "$PWD" Epilog="$PWD/recipe" \
        SelectTypeParameters=CR_CPU
    srun --nodelist=n1 --gres=gpu:1 sh -c 'touch held; until [ -e asked ]; do sleep 1; done' &
    wait_until test -e held
    touch n1.due
    srun --nodelist=n1 --gres=gpu:1 true
    wait_until test -s asked
    expect "the second job's file is tested" "$(grep -o -e '--device=[^ ]*' asked)" --device=/dev/nvidia6
    expect "the whole node is counted" "$(grep -o -e '--expect-gpus [^ ]*' asked)" "--expect-gpus 2"
}

health_check_drains_the_node_that_lacks_a_gpu() {
    write_recipe health-check
    start_cluster "$PWD" HealthCheckProgram="$PWD/recipe" HealthCheckInterval=2 HealthCheckNodeState=IDLE
    give_faults gpus,count=2 "" "" ""
    touch n{1,3}.due
    wait_until recipe_has_run
    expect "n3 alone is drained" "$(drained_nodes)" "n3 gpuvet fail: host gpu_missing (reset)"
}

run_names_the_faulty_the_slow_and_the_killed() {
    local status=0 pids
    start_cluster "$PWD"
    give_faults $two "$two;stuck-bit,seed=3,device=0" "$two;slow,factor=1.25,device=1" "$two;freeze"
    LD_PRELOAD=$clock/clock.so ASAN_OPTIONS=verify_asan_link_order=0 CLOCK_STEP=100 CLOCK_FILE=cue CLOCK_CUE=now \
        "$gpuvet" fleet run "${checks[@]}" --program "$PWD/faulty-gpuvet" --node-timeout 1h \
        --save saved --output fleet.json -- --nodes=4 >fleet.out 2>&1 &
    wait_until grep -qs struck n4.faults
    wait_until grep -qF '[3/4]' fleet.out
    read -ra pids <n4.pids
    kill -KILL "${daemons[n4]}" "${pids[@]}"
    # Only now does the hour begin to pass for which a node may be silent.
    echo now >cue
    wait $! || status=$?
    grep bandwidth fleet.out
    expect "the run fails" $status 1
    expect "each is named rightly" "$(findings fleet.json)" \
        "n2 0 memory_stuck_bit replace; n4 node_missing retest; n3 1 slower_than_group retest"
    expect "the reports are kept" "$(echo saved/n?.json)" "$(echo saved/n{1,2,3,4}.json)"
}

run_outlives_a_node_that_cannot_start() {
    local status=0
    start_cluster "$PWD" MessageTimeout=5
    give_faults "" "" "" ""
    SLURMD_NODENAME=n1 ./faulty-gpuvet "${checks[@]}" --quiet --format json | "$gpuvet" fleet baseline --output baseline.json
    kill -KILL "${daemons[n3]}"
    # The first launch must still be under way when Slurm gives it up.
    cat >late-gpuvet <<END
#!/bin/bash
[ "\$SLURM_NNODES" = 3 ] || exec "$gpuvet" fleet node -- --baseline <(sleep 600)
exec "$PWD/faulty-gpuvet" "\$@"
END
    chmod +x late-gpuvet
    "$gpuvet" fleet run "${checks[@]}" --program "$PWD/late-gpuvet" --baseline baseline.json --save saved \
        --output fleet.json -- --nodes=4 >fleet.out 2>&1 || status=$?
    expect "the run is incomplete" $status 3
    expect "n3 alone is missing" "$(jq -c '[.nodes[] | select(.reported | not).host]' fleet.json)" '["n3"]'
    expect "the baseline reached the others" \
        "$(jq -s '[.[].devices[].checks[].metrics.baseline_ratio | values] | length' saved/*)" 3
}

two=gpus,count=2
checks=(--allow-software --only memory.address --memory 2M)
write_faulty_gpuvet
"$2"
