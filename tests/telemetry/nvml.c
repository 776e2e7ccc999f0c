/* A monitor on an NVIDIA GPU, against the stand-in for its library. */
#include "telemetry/monitoring.h"
#include "telemetry/stand_in.h"

#include "os/clock.h"
#include "telemetry/source.h"

#include <unistd.h>

#include <nvml.h>

/* NVML's numbers, as a script spells them, for its refusals and for the reasons that hold clocks down. */
#define NOT_SUPPORTED "3"
#define NO_PERMISSION "4"
#define NOT_FOUND "6"
#define DRIVER_NOT_LOADED "9"
#define CORRUPTED_INFOROM "14"
#define UNKNOWN "999"
#define GPU_IS_LOST "15"
#define RESET_REQUIRED "16"
#define NO_ROWS "nvmlDeviceGetRemappedRows " NOT_SUPPORTED "\n"
#define POWER_CAP "0x4"
#define HARDWARE_THERMAL "0x48"
#define SOFTWARE_THERMAL "0x20"
#define POWER_BRAKE "0x88"

static watched monitor_nvidia(const char *script)
{
    use_nvml(script);
    return start_monitor(GV_VENDOR_NVIDIA, "empty");
}

TEST(a_healthy_gpu_at_its_power_limit_is_measured_and_raises_nothing)
{
    watched gpu = monitor_nvidia("power 698000\nbusy 100\nreasons " POWER_CAP "\ntemperature 71\nclock 1500\n"
                                 "corrected 12\nremapped 2\nreplays 5000\nmemory_used 7e10\n");
    gv_monitor_begin(gpu.monitor);
    gv_sample sample = await_samples(&gpu, 20);
    assert_null(gv_sensor_at_stop(&sample));
    assert_near(sample.memory_used, 7e10);
    gv_result *result = concluded(&gpu);
    assert_int_equal(gpu.device->notes.count, 0);
    gv_monitor_measure(gpu.monitor, result);
    assert_string_equal(codes_of(result), "");
    assert_near(gv_result_metric(result, "power_mean"), 698);
    assert_near(gv_result_metric(result, "power_peak"), 698);
    assert_near(gv_result_metric(result, "power_limit"), 700);
    assert_near(gv_result_metric(result, "temperature_peak"), 71);
    assert_near(gv_result_metric(result, "temperature_peak.memory"), 40);
    assert_near(gv_result_metric(result, "clock_mean"), 1.5e9);
    assert_int_equal(result->series_count, 3);

    assert_string_equal(fact(&gpu, "telemetry")->text, "nvml");
    assert_string_equal(fact(&gpu, "firmware")->text, "96.00.99.00.01");
    assert_string_equal(fact(&gpu, "serial")->text, "1650000000001");
    assert_near(fact(&gpu, "power_limit")->number, 700);
    assert_near(fact(&gpu, "critical_temperature")->number, 89);
    assert_near(fact(&gpu, "pcie_width")->number, 16);
    assert_near(fact(&gpu, "ecc")->number, 1);
    assert_near(fact(&gpu, "ecc_corrected_since_reset")->number, 12);
    assert_near(fact(&gpu, "memory_repairs")->number, 2);
    end_monitor(&gpu);
}

TEST(each_trouble_gives_its_finding_once)
{
    static const struct {
        const char *before, *after, *codes;
        gv_verdict verdict;
        gv_action action;
    } cases[] = {
        {"corrected 5\n", "corrected 6\n", "ecc_corrected", GV_VERDICT_WARN, GV_ACTION_MONITOR},
        {"corrected 7000\n", "corrected 12000\n", "ecc_error_storm", GV_VERDICT_FAIL, GV_ACTION_REPLACE},
        {"", "uncorrected 1\n", "ecc_uncorrected", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"uncorrected 2\n", "uncorrected 2\n", "ecc_uncorrected_earlier", GV_VERDICT_WARN, GV_ACTION_MONITOR},
        {"uncorrected 1\nremap_pending 1\n", "uncorrected 1\n", "memory_repair_pending ecc_uncorrected_earlier",
         GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"remap_failed 1\n", "", "memory_repair_failed", GV_VERDICT_FAIL, GV_ACTION_REPLACE},
        {"", "remap_pending 1\n", "memory_repair_pending", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"", "nvmlDeviceGetRemappedRows " NOT_SUPPORTED "\nretirement_pending 1\n", "memory_repair_pending",
         GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"", "nvmlDevice* " GPU_IS_LOST "\n", "gpu_off_bus", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"nvmlDevice* " GPU_IS_LOST "\n", "", "gpu_off_bus", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"", "nvmlDevice* " RESET_REQUIRED "\n", "gpu_reset_required", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"", "xids 79 79\n", "xid_fatal", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"", "xids 31\n", "xid_event", GV_VERDICT_WARN, GV_ACTION_MONITOR},
        {"", "xids 999\n", "xid_event", GV_VERDICT_WARN, GV_ACTION_MONITOR},
        {"replays 10\n", "replays 900\n", "pcie_replays", GV_VERDICT_WARN, GV_ACTION_MONITOR},
        {"nvmlDeviceValidateInforom " CORRUPTED_INFOROM "\n", "", "inforom_corrupt", GV_VERDICT_WARN,
         GV_ACTION_CONFIGURE},
        {"unrepairable 1\n", "", "memory_unrepairable", GV_VERDICT_FAIL, GV_ACTION_REPLACE},
        {"", NO_ROWS "field_remap_failed 1\n", "memory_repair_failed", GV_VERDICT_FAIL, GV_ACTION_REPLACE},
#ifdef NVML_FI_DEV_GET_GPU_RECOVERY_ACTION
        {"", "recovery_action 1\n", "gpu_reset_required", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"", "recovery_action 5\n", "imex_recovery_required", GV_VERDICT_WARN, GV_ACTION_CONFIGURE},
        {"", "xids 149\nrecovery_action 1\n", "gpu_reset_required xid_nvlink", GV_VERDICT_FAIL, GV_ACTION_RESET},
        {"", "sram_worn 1\n", "sram_error_limit", GV_VERDICT_FAIL, GV_ACTION_REPLACE},
#endif
#ifdef nvmlRepairStatus_v1
        {"", "unit_repair_pending 1\n", "memory_repair_pending", GV_VERDICT_FAIL, GV_ACTION_RESET},
#endif
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        watched gpu = monitor_nvidia(cases[i].before);
        use_nvml(cases[i].after);
        gv_result *result = judged(&gpu);
        assert_string_equal(codes_of(result), cases[i].codes);
        assert_int_equal(result->verdict, cases[i].verdict);
        assert_int_equal(result->findings[0]->action, cases[i].action);
        assert_string_equal(codes_of(judged(&gpu)), "");
        end_monitor(&gpu);
    }
}

TEST(a_slowdown_under_load_is_told_by_its_cause)
{
    static const char *const cases[][2] = {
        {"busy 100\nreasons " SOFTWARE_THERMAL, "thermal_slowdown"},
        {"busy 100\nreasons " HARDWARE_THERMAL, "thermal_slowdown hardware_slowdown"},
        {"busy 100\nreasons " POWER_BRAKE, "hardware_slowdown"},
        {"busy 0\nreasons " SOFTWARE_THERMAL, ""},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        watched gpu = monitor_nvidia(cases[i][0]);
        await_samples(&gpu, 2);
        assert_string_equal(codes_of(judged(&gpu)), cases[i][1]);
        end_monitor(&gpu);
    }
}

TEST(only_the_faults_of_a_program_are_excused_and_only_those_so_far)
{
    watched gpu = monitor_nvidia("xids 31 43 48\n");
    gv_monitor_excuse_program_faults(gpu.monitor);
    assert_string_equal(codes_of(judged(&gpu)), "xid_fatal");
    use_nvml("xids 31 43 48 31\n");
    assert_contains(judged(&gpu)->findings[0]->message, "Xid 31");
    end_monitor(&gpu);
}

TEST(what_the_driver_withholds_is_unknown_and_no_finding)
{
    watched gpu = monitor_nvidia("nvmlDevice* " NO_PERMISSION
                                 "\nnvmlDeviceGetHandleByPciBusId_v2 0\nnvmlDeviceRegisterEvents 0\n");
    gv_sample sample = await_samples(&gpu, 0);
    assert_true(isnan(sample.power) && isnan(sample.temperatures[GV_SENSOR_CORE].now) && isnan(sample.core_clock));
    assert_null(gv_sensor_at_stop(&sample));
    assert_true(isnan(fact(&gpu, "power_limit")->number) && isnan(fact(&gpu, "ecc")->number));
    assert_false(gv_monitor_processes(gpu.monitor, &(gv_processes){0}));
    assert_string_equal(codes_of(concluded(&gpu)), "");
    assert_contains(note(&gpu, "health_not_permitted"), "ECC counters");
    end_monitor(&gpu);
}

TEST(a_refusal_of_the_gpu_or_of_its_events_is_a_finding)
{
    const char *refused[] = {"nvmlDeviceRegisterEvents", "nvmlDevice*"};
    for (size_t i = 0; i < GV_COUNT(refused); i++) {
        watched gpu = monitor_nvidia(format_text("%s " NO_PERMISSION "\nxids 79\n", refused[i]));
        assert_contains(codes_of(concluded(&gpu)), "telemetry_unread");
        end_monitor(&gpu);
    }
}

TEST(a_gpu_whose_address_is_unknown_is_found_by_its_uuid)
{
    watched gpu = monitor_nvidia("nvmlDeviceGetHandleByPciBusId_v2 " NOT_FOUND "\n"
                                 "00112233-4455-6677-8899-aabbccddeeff/mig 1\n");
    gv_gpu_info info;
    assert_true(gv_monitor_info(gpu.monitor, &info));
    assert_int_equal(info.mig, GV_SETTING_ON);
    end_monitor(&gpu);
}

#ifdef nvmlMarginTemperature_v1
TEST(the_critical_temperature_is_worked_out_from_margins)
{
    watched gpu = monitor_nvidia("nvmlDeviceGetTemperatureThreshold " NOT_SUPPORTED "\nslowdown_margin -3\n");
    assert_near(fact(&gpu, "critical_temperature")->number, 90);
    end_monitor(&gpu);
}
#endif

TEST(a_monitor_that_is_asleep_starts_the_library_only_when_it_is_needed)
{
    use_nvml("");
    int starts = nvml_starts();
    gv_device device = {.pci = GPU_ADDRESS, .vendor_id = GV_VENDOR_NVIDIA};
    gv_monitor *monitor = gv_monitor_open_asleep(NULL, &device);
    gv_sleep(0.05);
    gv_monitor_close(monitor);
    assert_int_equal(nvml_starts(), starts);

    monitor = gv_monitor_open_asleep(NULL, &device);
    assert_true(gv_monitor_info(monitor, &(gv_gpu_info){0}));
    gv_monitor_close(monitor);
}

TEST(a_monitor_for_jobs_lists_them_and_reads_no_health)
{
    use_nvml("compute 4200001\n");
    gv_device device = {.pci = GPU_ADDRESS, .vendor_id = GV_VENDOR_NVIDIA};
    gv_monitor *monitor = gv_monitor_open_for_jobs(NULL, &device, scratch_folder());
    gv_processes processes;
    assert_true(gv_monitor_processes(monitor, &processes));
    assert_int_equal(processes.count, 1);
    gv_health health;
    gv_monitor_health(monitor, &health);
    assert_int_equal(health.records[GV_RECORD_ECC].outcome, GV_READ_NOT_TRIED);
    gv_monitor_close(monitor);
}

TEST(other_processes_are_listed_by_name)
{
    write_scratch("busy/proc/4200001/comm", "python3\n");
    use_nvml(format_text("compute 4200001 %d 4200002\ngraphics 4200002 4200003\n", getpid()));
    watched gpu = start_monitor(GV_VENDOR_NVIDIA, "busy");
    gv_processes processes;
    assert_true(gv_monitor_processes(gpu.monitor, &processes));
    assert_int_equal(processes.count, 2);
    assert_string_equal(processes.items[0].name, "python3");
    assert_near(processes.items[0].bytes, (double)GV_GIB);
    assert_false(processes.items[0].graphics);
    assert_true(processes.items[1].graphics);
    end_monitor(&gpu);
}

/* The call stays blocked until the test lets it go, so getting past each line shows that the line did not wait for it.
 */
TEST(a_blocked_call_stalls_nobody_and_is_reported)
{
    watched gpu = monitor_nvidia("");
    use_nvml("block.nvmlDeviceGetTotalEccErrors 10000\n");
    gv_result *result = concluded(&gpu);
    assert_string_equal(codes_of(result), "telemetry_stalled");
    assert_int_equal(result->verdict, GV_VERDICT_INCOMPLETE);
    assert_false(gv_monitor_processes(gpu.monitor, &(gv_processes){0}));
    end_monitor(&gpu);
    assert_int_not_equal(nvml_users(), 0);

    use_nvml("");
    for (double deadline = gv_now() + 120; nvml_users(); gv_sleep(0.02))
        assert_true(gv_now() < deadline);
}

TEST(what_should_answer_and_does_not_is_incomplete_and_named)
{
    static const char *const cases[][2] = {
        {"nvmlInit_v2 " UNKNOWN "\n", "NVML did not start (error 999"},
        {"nvmlInit_v2 " DRIVER_NOT_LOADED "\n", "NVML did not start (error 9"},
        {"nvmlDevice* " UNKNOWN "\n", "did not give access"},
        {"nvmlDevice* " UNKNOWN "\nnvmlDeviceGetHandleByPciBusId_v2 0\n", "ECC counters, memory repairs"},
        {"nvmlDeviceGetRemappedRows " UNKNOWN "\n", "GPU's memory repairs."},
        {"nvmlDeviceRegisterEvents " UNKNOWN "\nxids 79\n", "GPU's Xid events."},
        {"nvmlEventSetCreate " UNKNOWN "\n", "GPU's Xid events."},
        {"nvmlEventSetWait_v2 " UNKNOWN "\n", "GPU's Xid events."},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        watched gpu = monitor_nvidia(cases[i][0]);
        gv_result *result = concluded(&gpu);
        assert_string_equal(codes_of(result), "telemetry_unread");
        assert_int_equal(result->verdict, GV_VERDICT_INCOMPLETE);
        assert_contains(result->findings[0]->message, cases[i][1]);
        end_monitor(&gpu);
    }
}

TEST(a_query_that_recovers_is_no_finding_and_one_that_stops_is)
{
    watched gpu = monitor_nvidia("nvmlDeviceGetTotalEccErrors " UNKNOWN "\n");
    use_nvml("");
    assert_string_equal(codes_of(concluded(&gpu)), "");
    use_nvml("nvmlDeviceGetTemperature " UNKNOWN "\n");
    await_samples(&gpu, 5);
    assert_contains(concluded(&gpu)->findings[0]->message, "GPU's temperature.");
    use_nvml("nvmlDevice* " GPU_IS_LOST "\n");
    assert_string_equal(codes_of(concluded(&gpu)), "gpu_off_bus");
    end_monitor(&gpu);
}

TEST(one_wild_count_of_errors_is_no_storm)
{
    watched gpu = monitor_nvidia("corrected 5000\n");
    static const char *const scripts[] = {"glitch 4294967295", "glitch -5000", ""};
    for (size_t i = 0; i < GV_COUNT(scripts); i++) {
        use_nvml(format_text("corrected 5000\n%s\n", scripts[i]));
        assert_string_equal(codes_of(judged(&gpu)), "");
    }
    end_monitor(&gpu);
}

TEST(a_consumer_card_passes_with_a_note_of_what_it_lacks)
{
    watched gpu = monitor_nvidia("nvmlDevice* " NOT_SUPPORTED "\nnvmlDeviceGetHandleByPciBusId_v2 0\n"
                                 "nvmlDeviceGetTemperature 0\nnvmlDeviceGetPowerUsage " UNKNOWN "\n");
    assert_string_equal(codes_of(concluded(&gpu)), "");
    assert_contains(note(&gpu, "health_not_offered"), ": ECC counters, memory repairs, Xid events, PCIe replays.");
    end_monitor(&gpu);
}

TEST(nvml_need_not_answer_under_nouveau_wsl_or_tegra)
{
    static const struct {
        const char *driver;
        gv_device_type type;
        const char *codes;
    } cases[] = {
        {"NVK Mesa 25.1", GV_DEVICE_DISCRETE, ""},
        {"Dozen Mesa 25.1", GV_DEVICE_DISCRETE, ""},
        {"NVIDIA 540.4", GV_DEVICE_INTEGRATED, ""},
        {"NVIDIA 580.95", GV_DEVICE_DISCRETE, "telemetry_unread"},
    };
    for (size_t i = 0; i < 2 * GV_COUNT(cases); i++) {
        use_nvml(i % 2 ? "nvmlInit_v2 " DRIVER_NOT_LOADED "\n" : "nvmlDeviceRegisterEvents " UNKNOWN "\n");
        watched gpu = start_monitor_under(GV_VENDOR_NVIDIA, "empty", cases[i / 2].driver, cases[i / 2].type);
        assert_string_equal(codes_of(concluded(&gpu)), cases[i / 2].codes);
        assert_int_equal(gpu.device->notes.count, !*cases[i / 2].codes);
        end_monitor(&gpu);
    }
}

TEST(wear_is_judged_in_each_form_against_its_limit)
{
    static const char *const cases[][2] = {
        {"remapped 8\nremapped_uncorrected 3\ncorrected 40000\n", ""},
        {"remapped 400\n", "memory_worn"},
        {"remapped 600\n", "memory_worn"},
        {"remapped_uncorrected 511\n", "memory_worn"},
        {"remapped_uncorrected 512\n", "memory_worn_out memory_worn"},
        {"remapped 8\nfull_banks 1\n", "memory_worn"},
        {NO_ROWS "retired 10\nretired_uncorrected 4\n", ""},
        {NO_ROWS "retired_uncorrected 15\n", "memory_worn"},
        {NO_ROWS "retired 55\nretired_uncorrected 4\n", "memory_worn"},
        {NO_ROWS "retired 56\nretired_uncorrected 4\n", "memory_worn_out"},
        {"corrected 5000000\n", "memory_worn"},
        {"before_reset 5000000\n", "memory_worn"},
        {"before_reset 5000000\nremapped 1\n", ""},
        {"nvmlDeviceGetSramEccErrorStatus " NOT_SUPPORTED "\nsram_errors 4\n", ""},
        {"nvmlDeviceGetSramEccErrorStatus " NOT_SUPPORTED "\nsram_errors 5\n", "memory_worn"},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        watched gpu = monitor_nvidia(cases[i][0]);
        assert_string_equal(codes_of(concluded(&gpu)), cases[i][1]);
        end_monitor(&gpu);
    }
}

TEST(xids_follow_nvidias_catalogue)
{
    static const struct {
        const char *xids, *code;
        size_t count;
    } cases[] = {
        {"46 109 110 136 151 155 156 158", "xid_fatal", 8},
        {"144 145 146 147 148 149 150", "xid_nvlink", 7},
        {"13 63 92 121 137 154 157", "xid_event", 7},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        watched gpu = monitor_nvidia(format_text("xids %s\n", cases[i].xids));
        gv_result *result = judged(&gpu);
        assert_int_equal(result->finding_count, cases[i].count);
        for (size_t j = 0; j < result->finding_count; j++)
            assert_string_equal(result->findings[j]->code, cases[i].code);
        end_monitor(&gpu);
    }
}

TEST(a_stuck_clock_is_told_by_the_clock_and_not_by_the_power)
{
    static const char *const cases[][2] = {{"210", "clock_low_under_load"}, {"1500", ""}};
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        watched gpu = monitor_nvidia(format_text("busy 100\nclock %s\nmax_clock 3105\npower 588000\npower_limit 35000\n"
                                                 "reasons " POWER_CAP "\n",
                                                 cases[i][0]));
        await_samples(&gpu, 10);
        assert_string_equal(codes_of(concluded(&gpu)), cases[i][1]);
        end_monitor(&gpu);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_call_stalls_nobody_and_is_reported),
        cmocka_unit_test(a_healthy_gpu_at_its_power_limit_is_measured_and_raises_nothing),
        cmocka_unit_test(each_trouble_gives_its_finding_once),
        cmocka_unit_test(a_slowdown_under_load_is_told_by_its_cause),
        cmocka_unit_test(only_the_faults_of_a_program_are_excused_and_only_those_so_far),
        cmocka_unit_test(what_the_driver_withholds_is_unknown_and_no_finding),
        cmocka_unit_test(a_refusal_of_the_gpu_or_of_its_events_is_a_finding),
        cmocka_unit_test(a_gpu_whose_address_is_unknown_is_found_by_its_uuid),
#ifdef nvmlMarginTemperature_v1
        cmocka_unit_test(the_critical_temperature_is_worked_out_from_margins),
#endif
        cmocka_unit_test(a_monitor_that_is_asleep_starts_the_library_only_when_it_is_needed),
        cmocka_unit_test(a_monitor_for_jobs_lists_them_and_reads_no_health),
        cmocka_unit_test(other_processes_are_listed_by_name),
        cmocka_unit_test(what_should_answer_and_does_not_is_incomplete_and_named),
        cmocka_unit_test(a_query_that_recovers_is_no_finding_and_one_that_stops_is),
        cmocka_unit_test(one_wild_count_of_errors_is_no_storm),
        cmocka_unit_test(a_consumer_card_passes_with_a_note_of_what_it_lacks),
        cmocka_unit_test(nvml_need_not_answer_under_nouveau_wsl_or_tegra),
        cmocka_unit_test(wear_is_judged_in_each_form_against_its_limit),
        cmocka_unit_test(xids_follow_nvidias_catalogue),
        cmocka_unit_test(a_stuck_clock_is_told_by_the_clock_and_not_by_the_power),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
