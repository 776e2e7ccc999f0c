/* Whole runs through OpenCL, on PoCL: alone, beside Vulkan, and under a driver that is short of memory or breaks. */
#include "support/running.h"

#include <gpuvet/record.h>
#include <gpuvet/report.h>
#include <gpuvet/run.h>

#include "backend/batch.h"

extern const gv_spirv gv_shader_known_answer;

static outcome under(const char *fault, const char *arguments)
{
    return run_checks(with_opencl_fault(fault), "--backend opencl %s", arguments);
}

static double metric_of(outcome ran, const char *id, const char *name)
{
    return gv_result_metric(result_of(ran, id), name);
}

TEST(the_default_run_passes_and_skips_only_what_is_vulkans_own)
{
    static const char *const passed[] = {
        "device.integers",   "device.subgroups",     "streams.order",   "streams.semaphores", "streams.threads",
        "profiling.rates",   "profiling.timestamps", "workload.burn",   "workload.sort",      "memory.transfers",
        "memory.allocation", "memory.patterns",      "recovery.memory", "recovery.reopen"};
    need_opencl();
    outcome ran = run_checks(NULL, "--backend ' OpenCL ' --memory 4M");
    assert_verdict(ran, GV_VERDICT_PASS);
    assert_string_equal(ran.report->devices[0]->backend, "opencl");
    assert_contains(gv_fields_find(&ran.report->devices[0]->notes, "no_vulkan")->text, "Untested");
    for (size_t i = 0; i < GV_COUNT(passed); i++)
        assert_int_equal(result_of(ran, passed[i])->verdict, GV_VERDICT_PASS);
    assert_contains(result_of(ran, "streams.events")->reason, "Vulkan's own");
}

TEST(one_run_tests_a_device_of_each_back_end_and_compares_them)
{
    need_opencl();
    /* conda-forge's lavapipe and PoCL have different releases of LLVM, which cannot compile in one process. */
    const char *vulkan = with_drivers("SWIFTSHADER");
    outcome ran = run_checks(vulkan, "--backend all --only multi-gpu,memory.address --memory 4M");
    assert_verdict(ran, GV_VERDICT_PASS);
    assert_int_equal(ran.report->device_count, 2);
    assert_string_equal(ran.report->devices[0]->backend, "vulkan");
    assert_string_equal(ran.report->devices[1]->backend, "opencl");
    assert_int_equal(result_of(ran, "multi-gpu.agreement")->verdict, GV_VERDICT_PASS);
    assert_string_equal(gv_fields_find(&result_of(ran, "multi-gpu.transfers")->parameters, "paths")->text, "staged");

    ran = run_checks(format_text("%s %s", vulkan, with_opencl_fault("bad-copy,direction=upload,min=64K")),
                     "--backend all --only multi-gpu.transfers");
    const gv_finding *finding = assert_finding(ran, "peer_transfer_corrupted");
    assert_int_equal(finding->device_index, 1);
    assert_contains(finding->replay, "--backend all");
}

TEST(a_devices_own_checks_load_no_other_back_end)
{
    need_opencl();
    const char *cold = format_text("POCL_CACHE_DIR=%s", scratch_path("cold"));
    assert_verdict(run_checks(cold, "--backend all --device 1 --only recovery.reopen"), GV_VERDICT_PASS);
}

TEST(the_librarys_option_overrides_its_context)
{
    need_opencl();
    gv_context *context;
    gv_report *report;
    assert_int_equal(gv_context_create(NULL, &context, NULL), GV_OK);
    assert_null(gv_context_device(context, 1));
    gv_options options = {.size = sizeof options, .only = "system.access", .allow_software = true};
    for (options.backend = GV_BACKEND_VULKAN; options.backend <= GV_BACKEND_OPENCL; options.backend++) {
        assert_int_equal(gv_run(context, &options, &report, NULL), GV_OK);
        assert_string_equal(report->devices[0]->backend, gv_backend_name(options.backend));
        gv_report_destroy(report);
    }
    options.backend = 9;
    assert_int_equal(gv_run(context, &options, &report, NULL), GV_ERROR_ARGUMENT);
    gv_context_destroy(context);
}

static gv_status launch_once(const gv_physical *physical, bool then_hang)
{
    gv_gpu *gpu;
    gv_kernel *kernel = NULL;
    gv_buffer *buffer = NULL;
    gv_batch *batch = NULL;
    gv_status status = gv_gpu_open(physical, &(gv_gpu_desc){0}, &gpu, NULL);
    gv_kernel_desc desc = {.spirv = &gv_shader_known_answer, .view_count = 1};
    status = status ? status : gv_kernel_create(gpu, &desc, &kernel, NULL);
    status = status ? status : gv_buffer_create(gpu, &(gv_buffer_desc){4 * GV_KIB, GV_ON_HOST}, &buffer, NULL);
    status = status ? status : gv_batch_create(gpu, &gpu->queues[0], 1, &batch, NULL);
    if (!status) {
        gv_batch_launch(batch, &(gv_launch){kernel, {gv_buffer_view(buffer, GV_U32)}, .work = kernel->group_size[0]});
        status = gv_batch_submit(batch, NULL, NULL);
    }
    status = status ? status : gv_batch_wait(batch, 300, NULL);
    assert_true(status || gv_batch_proves(batch, 0, NULL));
    if (then_hang && !status)
        gpu->hung = gpu->untracked_work = true;
    gv_batch_destroy(batch);
    gv_buffer_destroy(buffer);
    gv_kernel_destroy(kernel);
    gv_gpu_close(gpu);
    return status;
}

TEST(every_failed_allocation_is_reported_and_leaks_nothing)
{
    need_opencl();
    gv_status status = GV_ERROR_HOST_MEMORY;
    for (size_t call = 1; status; call++) {
        counting_allocator counting;
        start_counting(&counting, call);
        gv_instance instance = {.arena.allocator = counting.allocator};
        status = gv_instance_load(&instance, &gv_backend_opencl, NULL);
        status = status ? status : launch_once(instance.physicals[0], false);
        gv_instance_close(&instance);
        assert_int_equal(counting.live, 0);
        assert_int_equal(status, counting.calls < call ? GV_OK : GV_ERROR_HOST_MEMORY);
    }
}

TEST(a_device_that_is_left_hung_keeps_only_what_its_driver_writes_to)
{
    need_opencl();
    static counting_allocator counting;
    start_counting(&counting, 0);
    gv_instance instance = {.arena.allocator = counting.allocator};
    assert_int_equal(gv_instance_load(&instance, &gv_backend_opencl, NULL), GV_OK);
    assert_int_equal(launch_once(instance.physicals[0], true), GV_OK);
    gv_instance_close(&instance);
    assert_int_equal(counting.live, 1);
}

TEST(buffers_that_are_capped_still_cover_the_memory)
{
    outcome ran = under("disguise,class=discrete,heap=48M,chunk=3M", "--only memory.address --share");
    assert_verdict(ran, GV_VERDICT_PASS);
    assert_true(metric_of(ran, "memory.address", "bytes_tested") >= 43 * GV_MIB);
}

TEST(gpus_that_share_the_hosts_memory_do_not_each_take_all_of_it)
{
    outcome ran = under("gpus,count=4;disguise,class=integrated,heap=4096G",
                        "--device 0 --only system.host,memory.address --memory 4M");
    assert_true(4 * metric_of(ran, "memory.address", "bytes_free") < metric_of(ran, "system.host", "ram_total"));
}

TEST(memory_that_the_driver_refuses_on_first_use_is_not_counted_as_tested)
{
    /* The first fill commits the receipts, and the next two a chunk of 2 MiB each. */
    outcome ran =
        under("fail-call,call=clEnqueueFillBuffer,error=device,at=4,times=3", "--only memory.address --memory 8M");
    assert_finding(ran, "memory_partly_tested");
    assert_true(metric_of(ran, "memory.address", "bytes_tested") == 4 * GV_MIB);

    ran = under("disguise,class=discrete,heap=64M", "--only recovery.memory");
    assert_verdict(ran, GV_VERDICT_PASS);
    assert_true(metric_of(ran, "recovery.memory", "refusals") == 1);
    assert_true(metric_of(ran, "recovery.memory", "bytes_taken") < 64 * GV_MIB);
}

TEST(a_wait_ends_with_the_runs_timeout_though_opencls_own_never_would)
{
    outcome ran = under("hang", "--only recovery.reopen --timeout 2s");
    assert_verdict(ran, GV_VERDICT_INCOMPLETE);
    assert_finding(ran, "time_ran_out");
    assert_null(finding_of(ran, "worker_crashed"));
}

TEST(a_lost_device_fails_with_the_drivers_account_and_is_opened_again)
{
    const gv_finding *finding = assert_finding(under("lost", "--only recovery.reopen"), "device_lost");
    assert_contains(evidence_text(finding, "device_fault"), "injected");
    assert_contains(finding->message, "It came back");
    assert_contains(assert_finding(under("lost,recover=0", "--only recovery.reopen"), "device_lost")->message,
                    "did not come back");
}

TEST(a_call_that_the_driver_refuses_is_no_loss_and_no_wrong_result)
{
    for (int call = 1; call <= 24; call += 3) {
        outcome ran = under(format_text("fail-call,at=%d,error=%s", call, call % 2 ? "host" : "unknown"),
                            "--only streams.latency");
        /* The second try meets the same refusal, and that alone may fail it. */
        assert_true(ran.report->verdict != GV_VERDICT_FAIL || finding_of(ran, "driver_keeps_failing"));
        assert_null(finding_of(ran, "device_lost"));
        assert_null(finding_of(ran, "work_not_done"));
        assert_null(finding_of(ran, "worker_crashed"));
    }
}

TEST(a_fault_that_does_not_apply_is_refused)
{
    outcome ran = under("no-bounds", "--only device");
    assert_contains(ran.err, "does not apply to OpenCL");
    assert_finding(ran, "driver_broken");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_run_passes_and_skips_only_what_is_vulkans_own),
        cmocka_unit_test(one_run_tests_a_device_of_each_back_end_and_compares_them),
        cmocka_unit_test(a_devices_own_checks_load_no_other_back_end),
        cmocka_unit_test(the_librarys_option_overrides_its_context),
        cmocka_unit_test(every_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(a_device_that_is_left_hung_keeps_only_what_its_driver_writes_to),
        cmocka_unit_test(buffers_that_are_capped_still_cover_the_memory),
        cmocka_unit_test(gpus_that_share_the_hosts_memory_do_not_each_take_all_of_it),
        cmocka_unit_test(memory_that_the_driver_refuses_on_first_use_is_not_counted_as_tested),
        cmocka_unit_test(a_wait_ends_with_the_runs_timeout_though_opencls_own_never_would),
        cmocka_unit_test(a_lost_device_fails_with_the_drivers_account_and_is_opened_again),
        cmocka_unit_test(a_call_that_the_driver_refuses_is_no_loss_and_no_wrong_result),
        cmocka_unit_test(a_fault_that_does_not_apply_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
