/* The option `isolate`, as a program that links the library uses it. */
#include "support/running.h"

#include <gpuvet/report.h>

#include "runner/catalog.h"
#include "runner/context.h"

#include <sys/stat.h>

static void assert_caller_gets(const char *fault, const char *argument, gv_verdict verdict, const char *code)
{
    outcome ran = run_shell("ulimit -c 0; %s " CALLER " %s", with_fault("gpus%s", fault), argument);
    assert_int_equal(ran.status, 0);
    const gv_report *report = with_report(ran).report;
    assert_int_equal(report->device_count, 2);
    assert_int_equal(report->devices[0]->verdict, GV_VERDICT_PASS);
    assert_true(report->verdict >= verdict && (code || report->verdict == verdict));
    assert_true(!code || gv_result_finding(report->devices[1]->results[0], code));
}

TEST(a_program_that_links_the_library_passes_without_loading_a_driver)
{
    assert_caller_gets("", "", GV_VERDICT_PASS, NULL);
    assert_caller_gets("", "ignoring-children", GV_VERDICT_PASS, NULL);
}

TEST(it_survives_a_crash_and_the_other_gpu_passes)
{
    assert_caller_gets(";crash,device=1", "", GV_VERDICT_FAIL, "driver_keeps_failing");
    assert_caller_gets(";crash,device=1", "ignoring-children", GV_VERDICT_INCOMPLETE, "worker_crashed");
}

TEST(it_survives_a_freeze_and_the_other_gpu_passes)
{
    assert_caller_gets(";freeze,device=1", "", GV_VERDICT_FAIL, "device_hung");
}

static const gv_options isolated = {
    .size = sizeof isolated,
    .only = "memory.address",
    .memory_bytes = 1 << 20,
    .allow_software = true,
    .worker_path = BUILD_DIR "/lib/gpuvet/gpuvet-worker",
    .isolate = true,
};

TEST(a_worker_opens_a_lent_gpu_by_its_uuid_and_no_other)
{
    gv_context *context;
    gv_report *report;
    assert_int_equal(gv_context_create(NULL, &context, NULL), GV_OK);
    /* An isolated run never touches the engine's own handles. */
    gv_gpu engines = {0};
    context->borrowed = &engines;
    assert_int_equal(gv_run(context, &isolated, &report, NULL), GV_OK);
    assert_int_equal(report->verdict, GV_VERDICT_PASS);
    gv_report_destroy(report);

    context->inventory.found->devices[0]->uuid = "00000000-0000-0000-0000-000000000001";
    assert_int_equal(gv_run(context, &isolated, &report, NULL), GV_OK);
    assert_int_equal(report->verdict, GV_VERDICT_INCOMPLETE);
    assert_contains(report->devices[0]->results[0]->findings[0]->message, "no GPU with the lent device's UUID");
    gv_report_destroy(report);
    context->borrowed = NULL;
    gv_context_destroy(context);
}

/* For each worker that a run starts, a line with what it is told of CUDA's channels. */
static const char *workers_of(gv_options options)
{
    const char *log = write_scratch("workers", "");
    options.worker_path = write_scratch(
        "worker", format_text("#!/bin/sh\necho \"${CUDA_DEVICE_MAX_CONNECTIONS:-8}\" >>%s\nexec %s \"$@\"\n", log,
                              isolated.worker_path));
    assert_int_equal(chmod(options.worker_path, 0755), 0);
    gv_report *report;
    assert_int_equal(gv_run(NULL, &options, &report, NULL), GV_OK);
    assert_int_equal(report->verdict, GV_VERDICT_PASS);
    gv_report_destroy(report);
    return read_file(log);
}

TEST(one_worker_plans_and_tests_a_lone_gpu)
{
    gv_options options = isolated;
    options.only = "memory.address,multi-gpu";
    assert_string_equal(workers_of(options), "1\n");
}

TEST(a_check_of_several_streams_gets_all_of_cudas_channels)
{
    gv_options options = isolated;
    options.only = "streams.order";
    assert_string_equal(workers_of(options), "8\n");
    if (!gv_find_check("cuda.streams"))
        skip();
    options.only = "memory.address,cuda.streams";
    assert_string_equal(workers_of(options), "8\n");
}

static void assert_refused(gv_options options, const char *cause)
{
    gv_error error;
    gv_report *report;
    assert_int_not_equal(gv_run(NULL, &options, &report, &error), GV_OK);
    assert_null(report);
    assert_contains(error.message, cause);
}

static void do_nothing(void *user, gv_context *context, const gv_device *device, gv_result *result)
{
    (void)user, (void)context, (void)device, (void)result;
}

TEST(what_cannot_be_isolated_is_refused_with_its_cause)
{
    assert_refused((gv_options){.size = sizeof(gv_options)}, "needs the option isolate");
    gv_options options = isolated;
    options.worker_path = scratch_path("absent");
    assert_refused(options, "worker_path names no program");
    options.worker_path = "/bin/true";
    assert_refused(options, "did not answer as gpuvet's worker");
    gv_user_check own = {.size = sizeof own, .id = "game.bloom", .summary = "Bloom", .run = do_nothing};
    options.checks = (const gv_user_check *[]){&own};
    options.check_count = 1;
    assert_refused(options, "game.bloom cannot run in a worker");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_that_links_the_library_passes_without_loading_a_driver),
        cmocka_unit_test(it_survives_a_crash_and_the_other_gpu_passes),
        cmocka_unit_test(it_survives_a_freeze_and_the_other_gpu_passes),
        cmocka_unit_test(a_worker_opens_a_lent_gpu_by_its_uuid_and_no_other),
        cmocka_unit_test(one_worker_plans_and_tests_a_lone_gpu),
        cmocka_unit_test(a_check_of_several_streams_gets_all_of_cudas_channels),
        cmocka_unit_test(what_cannot_be_isolated_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
