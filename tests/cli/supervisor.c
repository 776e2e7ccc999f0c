/* Signals, timeouts and workers that die. tests/robustness has the devices that hang. */
#include "support/running.h"

#include <gpuvet/report.h>

#include <unistd.h>

#define LONG_RUN                                                                                                       \
    GPUVET " --allow-software --only memory.address,memory.patterns,memory.retention --memory 1M --duration 10m"

/* Prints its status, and how many of its processes live on. One that has been killed may take a moment to go. */
#define AWAIT_ITS_END                                                                                                  \
    "wait $run; echo status $?; for _ in {1..200}; do pgrep -g $run -r R,S,D,T,t >/dev/null || break; sleep 0.05; "    \
    "done\n"                                                                                                           \
    "pgrep -c -g $run -r R,S,D,T,t"

/* Starts a long run as $run, and goes on once its first check has ended. */
static outcome during_a_long_run(const char *environment, const char *then)
{
    return run_shell("cd %s; rm -f log r.json*; set -m; %s " LONG_RUN " --output r.json 2>log & run=$!\n"
                     "until grep -q 'running memory.patterns' log; do kill -0 $run || exit 99; sleep 0.05; done\n%s",
                     scratch_path(""), environment, then);
}

static void check_saved(const char *name, const char *code)
{
    const char *json = read_file(scratch_path(name));
    gv_report *report;
    assert_int_equal(gv_report_read(json, strlen(json), NULL, &report, NULL), GV_OK);
    const gv_device *device = report->devices[0];
    assert_int_equal(report->verdict, GV_VERDICT_INCOMPLETE);
    assert_int_equal(gv_report_result(report, device, "memory.address")->verdict, GV_VERDICT_PASS);
    assert_non_null(gv_result_finding(gv_report_result(report, device, "memory.patterns"), code));
    assert_non_null(gv_result_finding(gv_report_result(report, device, "memory.retention"), code));
    gv_report_destroy(report);
}

TEST(a_signal_gives_a_partial_report_and_leaves_no_worker)
{
    /* A terminal signals the whole group; kill(1) only the parent. */
    const char *kills[] = {"kill -TERM $run", "kill -INT -- -$run", "kill -USR1 -- -$run", "kill -USR2 $run"};
    for (size_t i = 0; i < GV_COUNT(kills); i++) {
        outcome ran = during_a_long_run("", format_text("%s; " AWAIT_ITS_END, kills[i]));
        assert_contains(ran.out, "status 3\n0\n");
        check_saved("r.json", "interrupted");
    }
}

TEST(a_worker_that_ignores_the_signal_is_killed)
{
    outcome ran = during_a_long_run("", "pkill -STOP -P $run; kill $run; " AWAIT_ITS_END);
    assert_contains(ran.out, "status 3\n0\n");
    check_saved("r.json", "interrupted");
}

TEST(results_reach_the_disk_as_they_come_and_workers_die_with_their_parent)
{
    outcome ran =
        during_a_long_run("", "until grep -qs '\"pass\"' r.json.partial; do sleep 0.05; done; kill -KILL $run\n"
                              "while pgrep -g $run -r R,S,D; do sleep 0.05; done");
    assert_int_equal(ran.status, 0);
    check_saved("r.json.partial", "interrupted");
}

TEST(work_that_does_not_fit_the_timeout_is_incomplete)
{
    outcome ran =
        run_checks(with_clock_after("CLOCK_JUMP=4000", "running memory.patterns"),
                   "--only memory.address,memory.patterns,memory.retention --memory 1M --duration 10h --timeout 1h");
    assert_verdict(ran, GV_VERDICT_INCOMPLETE);
    assert_non_null(gv_result_finding(result_of(ran, "memory.patterns"), "time_ran_out"));
    assert_non_null(gv_result_finding(result_of(ran, "memory.retention"), "time_ran_out"));
}

TEST(a_near_timeout_does_not_make_a_hang_of_a_long_call)
{
    outcome ran = run_checks(with_fault("freeze"), "--only memory.address --memory 1M --timeout 4s --expect-gpus 1");
    assert_verdict(ran, GV_VERDICT_INCOMPLETE);
    assert_finding(ran, "time_ran_out");
}

TEST(a_teardown_that_the_timeout_cuts_short_is_no_pass_and_no_hang)
{
    outcome ran =
        run_checks(with_fault("freeze,call=vkDestroyDevice"), "--only memory.address --memory 1M --timeout 3s");
    assert_verdict(ran, GV_VERDICT_INCOMPLETE);
    assert_finding(ran, "time_ran_out");
}

TEST(a_crash_in_any_teardown_is_a_finding)
{
    const char *commands[] = {"--only memory.address --memory 1M", "doctor"};
    for (size_t i = 0; i < GV_COUNT(commands); i++) {
        assert_null(finding_of(run_checks(NULL, "%s", commands[i]), "worker_crashed"));
        outcome ran = run_checks(with_fault("crash,call=vkDestroyDevice"), "%s", commands[i]);
        assert_int_equal(ran.status, 3);
        assert_string_equal(evidence_text(assert_finding(ran, "worker_crashed"), "stage"), "teardown");
    }
}

TEST(the_results_are_on_disk_before_the_teardown)
{
    outcome ran = run_shell("cd %s; rm -f struck; %s GPUVET_FAULT_LOG=struck " GPUVET
                            " --allow-software --only memory.address --memory 1M --output t.json & run=$!\n"
                            "until grep -qs struck struck; do kill -0 $run || exit 99; sleep 0.01; done\n"
                            "kill -KILL $run; wait $run; " GPUVET " report t.json --format junit",
                            scratch_path(""), with_fault("freeze,call=vkDestroyDevice"));
    assert_int_equal(ran.status, 3);
    assert_contains(ran.out, "bytes");
    assert_lacks(ran.out, "interrupted");
}

TEST(gpuvets_own_lack_of_time_descriptors_or_memory_is_no_missing_gpu)
{
    /* The leak checker needs descriptors and a process of its own. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    const char *run = GPUVET " --allow-software --only memory.address --memory 1M --expect-gpus 1 --format json";
    const char *cases[][3] = {
        {"-n 4", "", "Too many open files"},
        {"-n 5", "--expect-gpus 9", "host_resources_unavailable"},
        {"-f 100000", "--expect-gpus 9", "ulimit -f"},
        {"-n 100", "--expect-gpus 9", "ulimit -n"},
#ifndef __SANITIZE_ADDRESS__
        {"-v 100000", "", "ulimit -v"},
#endif
        {"-n 1024", "--timeout 1ms", "time_ran_out"},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        outcome ran = run_shell("exec 3>&- 4>&-; ulimit %s; exec %s %s", cases[i][0], run, cases[i][1]);
        assert_lacks(ran.out, "gpu_missing");
        assert_contains(ran.out, cases[i][2]);
        assert_int_equal(ran.status, 3);
    }
    /* No limit on processes binds root. The other user must still reach a build in a private folder. */
    const char *as_nobody = "setpriv --reuid=65534 --inh-caps=+dac_override --ambient-caps=+dac_override";
    outcome ran = run_shell("cd " BUILD_DIR "/bin; %s prlimit --nproc=1 ./gpuvet --expect-gpus 1 --format json",
                            geteuid() == 0 ? as_nobody : "");
    assert_contains(ran.out, "no worker process could be started");
    assert_lacks(ran.out, "gpu_missing");

    unsetenv("ASAN_OPTIONS");
    assert_int_equal(run_shell("ulimit -n 1024; %s", run).status, 0);
    assert_contains(run_shell("ulimit -n 1024; %s --expect-gpus 9", run).out, "gpu_missing");
}

TEST(fail_fast_stops_the_other_gpus_too)
{
    outcome ran = run_checks(with_fault("gpus,count=2;stuck-bit,device=1"),
                             "--only memory.patterns,memory.retention --memory 1M --duration 10m --fail-fast");
    assert_verdict(ran, GV_VERDICT_FAIL);
    assert_int_equal(ran.report->devices[0]->verdict, GV_VERDICT_INCOMPLETE);
    assert_int_equal(ran.report->devices[1]->verdict, GV_VERDICT_FAIL);
    assert_non_null(gv_result_finding(result_of(ran, "memory.retention"), "not_run"));
}

TEST(a_run_that_is_suspended_past_its_timeout_has_not_hung)
{
    /* The parent wakes first, and finds a worker that has been silent for longer than a hung one. */
    outcome ran = run_shell("cd %s; rm -f log; set -m; " LONG_RUN " --timeout 2s --format json 2>log & run=$!\n"
                            "set +m; until grep -q memory.patterns log || ! kill -0 $run; do sleep 0.05; done\n"
                            "pkill -STOP -P $run; sleep 0.1; kill -STOP $run; sleep 3.5; kill -CONT $run; wait $run",
                            scratch_path(""));
    assert_int_equal(ran.status, 3);
    assert_contains(ran.out, "time_ran_out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_gives_a_partial_report_and_leaves_no_worker),
        cmocka_unit_test(a_worker_that_ignores_the_signal_is_killed),
        cmocka_unit_test(results_reach_the_disk_as_they_come_and_workers_die_with_their_parent),
        cmocka_unit_test(work_that_does_not_fit_the_timeout_is_incomplete),
        cmocka_unit_test(a_near_timeout_does_not_make_a_hang_of_a_long_call),
        cmocka_unit_test(a_teardown_that_the_timeout_cuts_short_is_no_pass_and_no_hang),
        cmocka_unit_test(a_crash_in_any_teardown_is_a_finding),
        cmocka_unit_test(the_results_are_on_disk_before_the_teardown),
        cmocka_unit_test(gpuvets_own_lack_of_time_descriptors_or_memory_is_no_missing_gpu),
        cmocka_unit_test(fail_fast_stops_the_other_gpus_too),
        cmocka_unit_test(a_run_that_is_suspended_past_its_timeout_has_not_hung),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
