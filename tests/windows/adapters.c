/* Runs on a make-believe Windows: which GPUs it has, why one cannot be tested, their budgets and their sensors. */
#include "support/support.h"

#include "backend/vulkan/physical.h"
#include "os/adapters.h"
#include "os/clock.h"
#include "telemetry/monitor.h"
#include "windows/machine.h"

#include <gpuvet/gpuvet.h>

enum {
    AMD = 0x1002,
    NVIDIA = 0x10de,
    INTEL = 0x8086,
};

#define RADEON .vendor = AMD, .device = 0x744c, .service = L"amdwddmg"
#define WORKING_RADEON RADEON, .bus = 3, .luid = 0x100000007, .offered = true

static const fake_card *offered;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names. */
__typeof__(gv_vk_read_physical) __real_gv_vk_read_physical;

gv_status __wrap_gv_vk_read_physical(gv_vulkan_physical *physical, VkPhysicalDevice handle, gv_error *error)
{
    gv_status status = __real_gv_vk_read_physical(physical, handle, error);
    if (!offered)
        return status;
    physical->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    physical->properties.vendorID = offered->vendor;
    physical->properties.deviceID = offered->device;
    physical->driver.driverID = VK_DRIVER_ID_AMD_PROPRIETARY;
    physical->base.luid = offered->luid;
    gv_read_adapter_address(offered->luid, physical->base.pci);
    gv_vk_translate_facts(physical);
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static gv_report *run(const char *only, fake_card *cards)
{
    install_cards(cards);
    offered = cards->offered ? cards : NULL;
    gv_context *context;
    gv_report *report;
    gv_options options = {.size = sizeof options,
                          .preset = strcmp(only, "system.health") ? GV_PRESET_QUICK : GV_PRESET_HEALTH,
                          .only = only,
                          .memory_bytes = 64 * GV_MIB,
                          .seed = 1,
                          .timeout_seconds = 600};
    assert_int_equal(gv_context_create(NULL, &context, NULL), GV_OK);
    assert_int_equal(gv_run(context, &options, &report, NULL), GV_OK);
    gv_context_destroy(context);
    return report;
}

#define RUN(only, ...) run(only, (fake_card[]){__VA_ARGS__, {0}})

static const char *json_of(const gv_report *report)
{
    static char text[1 << 18];
    assert_int_equal(
        gv_report_write_memory(report, GV_FORMAT_JSON, GV_WRITE_COMPACT, text, sizeof text, &(size_t){0}, NULL), GV_OK);
    return text;
}

static double metric_of(const gv_report *report, const char *check, const char *name)
{
    return gv_result_metric(gv_report_result(report, report->devices[0], check), name);
}

TEST(a_card_is_one_device_however_many_adapters_stand_for_it)
{
    gv_report *report = RUN("system.access,memory.address", {WORKING_RADEON}, {RADEON, .luid = 8, .indirect = true},
                            {.vendor = AMD, .device = 0xab30, .bus = 3, .is_audio = true},
                            {.vendor = 0x1414, .device = 0x8c, .luid = 9},
                            {.vendor = 0x1a03, .device = 0x2000, .bus = 5, .service = L"astkmd"});
    assert_int_equal(report->device_count, 1);
    assert_string_equal(report->devices[0]->pci, "0000:03:00.0");
    assert_contains(json_of(report), "\"kernel_driver\":\"amdwddmg\"");
    assert_true(report->verdict <= GV_VERDICT_WARN);
}

TEST(a_card_without_an_address_is_known_by_its_luid)
{
    gv_report *report = RUN("system.access", {RADEON, .luid = 7, .offered = true});
    assert_int_equal(report->device_count, 1);
    assert_lacks(json_of(report), "manifest_missing");
}

TEST(a_card_that_dxgi_lists_and_vulkan_does_not_leaves_the_run_incomplete)
{
    gv_report *report = RUN("system.access,memory.address", {WORKING_RADEON},
                            {.vendor = INTEL, .device = 0xe20b, .bus = 4, .service = L"igfxnd", .luid = 8});
    assert_int_equal(report->verdict, GV_VERDICT_INCOMPLETE);
    assert_contains(json_of(report), "the registry names no manifest of Intel's Vulkan driver");
    assert_contains(json_of(report), "A card\\u2122");
}

TEST(a_card_without_its_driver_or_stopped_by_windows_is_named_with_the_cause)
{
    gv_report *report = RUN("system.access,memory.address", {WORKING_RADEON},
                            {.vendor = NVIDIA, .device = 0x2684, .bus = 4, .service = L"BasicDisplay"},
                            {.vendor = NVIDIA, .device = 0x2684, .bus = 0x105, .service = L"nvlddmkm", .problem = 43});
    assert_int_equal(report->verdict, GV_VERDICT_INCOMPLETE);
    const char *json = json_of(report);
    assert_contains(json, "kernel_driver_missing");
    assert_contains(json, "0001:05:00.0");
    assert_contains(json, "code 43 in the Device Manager");
    assert_lacks(json, "dmesg");
}

TEST(a_card_that_its_owner_has_disabled_is_not_missed)
{
    gv_report *report = RUN("memory.address", {WORKING_RADEON},
                            {.vendor = INTEL, .device = 0xa780, .bus = 1, .service = L"igfxn", .problem = 22});
    assert_int_equal(report->device_count, 1);
    assert_true(report->verdict <= GV_VERDICT_WARN);
}

TEST(no_more_memory_is_taken_than_the_budget)
{
    gv_report *report = RUN("memory.address", {WORKING_RADEON, .budget_bytes = 40 * GV_MIB});
    assert_true(metric_of(report, "memory.address", "bytes_free") == 40 * GV_MIB);
    assert_true(metric_of(report, "memory.address", "bytes_tested") <= 40 * GV_MIB);
    assert_contains(json_of(report), "_tested\"");
    assert_true(report->verdict != GV_VERDICT_PASS);
}

TEST(what_windows_pages_out_does_not_count_as_tested)
{
    gv_report *report = RUN("memory.address", {WORKING_RADEON, .budget_bytes = GV_GIB, .later_budget_bytes = 8 * GV_MIB,
                                               .later_used_bytes = 64 * GV_MIB});
    assert_true(metric_of(report, "memory.address", "bytes_tested") == 8 * GV_MIB);
    assert_contains(json_of(report), "memory_not_local");
    assert_int_equal(report->verdict, GV_VERDICT_INCOMPLETE);
}

TEST(windows_gives_a_temperature_and_the_rest_is_noted_as_unread)
{
    gv_report *report =
        RUN("system.health", {WORKING_RADEON, .tenths_of_degrees = 615, .damage_tenths_of_degrees = 1150});
    gv_monitor *monitor = gv_monitor_open_at(NULL, report->devices[0], "");
    gv_sample sample;
    for (double deadline = gv_now() + 120; !gv_monitor_latest(monitor, &sample); gv_sleep(0.02))
        assert_true(gv_now() < deadline);
    gv_monitor_close(monitor);
    assert_true(sample.temperatures[GV_SENSOR_CORE].now == 61.5 && sample.core_clock == 2.5e9);
    const char *json = json_of(report);
    assert_contains(json, "\"critical_temperature\":110");
    assert_contains(json, "113-D7020100");
    assert_contains(json, "does not offer these on this GPU: ECC counters, memory repairs");
    assert_contains(json_of(RUN("system.health", {WORKING_RADEON})), "health_not_read");
}

TEST(a_card_that_is_regulated_close_to_its_maximum_is_not_too_hot)
{
    gv_report *report = RUN("system.health", {WORKING_RADEON, .tenths_of_degrees = 950, .damage_tenths_of_degrees = 950,
                                              .throttle_tenths_of_degrees = 950});
    assert_lacks(json_of(report), "\"critical_temperature\":90");
    report = RUN("system.health", {WORKING_RADEON, .tenths_of_degrees = 950, .damage_tenths_of_degrees = 950,
                                   .throttle_tenths_of_degrees = 830});
    assert_contains(json_of(report), "\"critical_temperature\":90");
    report = RUN("system.health", {WORKING_RADEON, .tenths_of_degrees = 950, .damage_tenths_of_degrees = 1050,
                                   .throttle_tenths_of_degrees = 1000});
    assert_contains(json_of(report), "\"critical_temperature\":105");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_is_one_device_however_many_adapters_stand_for_it),
        cmocka_unit_test(a_card_without_an_address_is_known_by_its_luid),
        cmocka_unit_test(a_card_that_dxgi_lists_and_vulkan_does_not_leaves_the_run_incomplete),
        cmocka_unit_test(a_card_without_its_driver_or_stopped_by_windows_is_named_with_the_cause),
        cmocka_unit_test(a_card_that_its_owner_has_disabled_is_not_missed),
        cmocka_unit_test(no_more_memory_is_taken_than_the_budget),
        cmocka_unit_test(what_windows_pages_out_does_not_count_as_tested),
        cmocka_unit_test(windows_gives_a_temperature_and_the_rest_is_noted_as_unread),
        cmocka_unit_test(a_card_that_is_regulated_close_to_its_maximum_is_not_too_hot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
