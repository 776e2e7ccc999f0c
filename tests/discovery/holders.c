/* Other people's jobs on a GPU. */
#include "discovery/site.h"

#include "discovery/holders.h"
#include "telemetry/stand_in.h"

#include <unistd.h>

#define PLAN_DEFAULT(...) plan_with((gv_options){.preset = GV_PRESET_DEFAULT, __VA_ARGS__})

static void add_two_gpus(void)
{
    install(1, NVIDIA, H100);
    install(2, NVIDIA, H100);
    put("/proc/4000001/comm", "python\n");
    put("/proc/4000002/comm", "gnome-remote-de\n");
    put("/proc/4000003/comm", "gpuvet\n");
}

TEST(a_held_gpu_is_incomplete_and_names_the_process)
{
    add_two_gpus();
    use_nvml("0000:02:00.0/compute 4000001\n");
    const gv_finding *finding = finding_in(PLAN_DEFAULT(.expect_gpus = 2), "gpu_busy");
    assert_string_equal(codes_of(site.report), "gpu_busy");
    assert_contains(finding->message, "python (pid 4000001, 1");
    assert_int_equal(finding->device_index, 1);
    assert_null(gv_held_by(site.report->devices[0]));

    assert_string_equal(codes_of(plan_with((gv_options){.preset = GV_PRESET_FULL})), "gpu_busy");
    assert_string_equal(codes_of(PLAN_DEFAULT(.share = true)), "");
    assert_string_equal(codes_of(PLAN_DEFAULT(.devices = "0")), "");
}

TEST(quick_does_not_start_the_drivers_library_to_look)
{
    add_two_gpus();
    use_nvml("compute 4000001\n");
    int starts = nvml_starts();
    assert_string_equal(codes_of(PLAN()), "");
    assert_int_equal(nvml_starts(), starts);
}

TEST(a_desktop_is_no_job_but_a_renderer_without_a_display_is)
{
    add_two_gpus();
    use_nvml("0000:01:00.0/compute 4000002\n0000:02:00.0/compute 4000001\ngraphics 4000001\n");
    assert_string_equal(codes_of(PLAN_DEFAULT()), "gpu_busy");
    put_attribute(2, "drm/card1/card1-DP-1/status", "connected\n");
    assert_string_equal(codes_of(PLAN_DEFAULT()), "");
}

TEST(a_process_outside_the_container_counts_though_it_has_no_name)
{
    enter_container();
    install(1, NVIDIA, H100);
    install(2, NVIDIA, H100);
    install(3, NVIDIA, H100);
    install(4, NVIDIA, H100);
    use_nvml("memory_used 9000000\n0000:01:00.0/compute 4000009\n0000:02:00.0/busy 97\n"
             "0000:02:00.0/memory_used 90000000\n"
             "0000:04:00.0/memory_used 543162368\n");
    gv_report *report = PLAN_DEFAULT();
    assert_contains(gv_held_by(report->devices[0]), "not visible from here (pid 4000009");
    assert_contains(gv_held_by(report->devices[1]), "not visible from here");
    assert_null(gv_held_by(report->devices[2]));
    assert_contains(gv_held_by(report->devices[3]), "no pid, 518 MiB");
}

TEST(an_idle_gpu_in_a_container_is_not_taken_for_a_held_one)
{
    const char *const cases[][2] = {
        {"the driver is open", "memory_used 9000000\n"},
        {"the driver clears the memory as it starts", "memory_used 9000000\nbusy 100\n"},
        {"the host has a desktop", "display 1\nmemory_used 9e8\nbusy 60\n"},
        {"the host caches files there", "numa_node 1\nmemory_used 4e10\n"},
        {"a process only draws", "graphics 4000002\nmemory_used 11e8\n"},
        {"the caller has a context", format_text("compute %d\nmemory_used 11e8\n", getpid())},
        {"the driver counts nothing", "nvmlDevice* 3\n"},
    };
    enter_container();
    install(1, NVIDIA, H100);
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        use_nvml(cases[i][1]);
        if (gv_held_by(PLAN_DEFAULT()->devices[0]))
            fail_msg("it counts as held when %s", cases[i][0]);
    }
}

TEST(what_excuses_some_memory_does_not_hide_a_job)
{
    enter_container();
    install(1, NVIDIA, H100);
    install(2, NVIDIA, H100);
    use_nvml(format_text("compute %d\ngraphics %d\n0000:01:00.0/memory_used 2147483648\n"
                         "0000:02:00.0/numa_node 1\n0000:02:00.0/busy 97\n",
                         getpid(), getpid()));
    gv_report *report = PLAN_DEFAULT();
    assert_contains(gv_held_by(report->devices[0]), "no pid, 1");
    assert_non_null(gv_held_by(report->devices[1]));
}

TEST(outside_a_container_only_the_drivers_list_counts)
{
    install(1, NVIDIA, H100);
    use_nvml("memory_used 4e10\nbusy 100\n");
    assert_string_equal(codes_of(PLAN_DEFAULT()), "");
}

static uint64_t budget_bytes;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses this name. */
uint64_t __wrap_gv_vk_free_bytes(const gv_physical *physical)
{
    return budget_bytes ? budget_bytes : physical->memory.bytes;
}

TEST(where_the_driver_counts_no_memory_a_hidden_job_shows_in_vulkans_budget)
{
    enter_container();
    install(1, AMD, 0x744c);
    budget_bytes = 70 * GV_GIB;
    assert_string_equal(codes_of(PLAN_DEFAULT()), "");
    budget_bytes = 20 * GV_GIB;
    assert_contains(finding_in(PLAN_DEFAULT(), "gpu_busy")->message, "60");
    budget_bytes = 0;
}

TEST(a_user_who_cannot_see_other_users_processes_still_spares_their_job)
{
    install(1, AMD, 0x744c);
    put_attribute(1, "gpu_busy_percent", "0\n");
    assert_string_equal(codes_of(PLAN_DEFAULT()), "");
    put_attribute(1, "gpu_busy_percent", "97\n");
    assert_string_equal(codes_of(PLAN_DEFAULT()), "gpu_busy");
    put("/proc/1/fd/0", "");
    assert_string_equal(codes_of(PLAN_DEFAULT()), "");
}

static _Thread_local const char *idle_script;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void __real_gv_sleep(double seconds);

/* The process ends while this thread waits for it. */
void __wrap_gv_sleep(double seconds)
{
    if (idle_script)
        rename(idle_script, getenv("STAND_IN_NVML_SCRIPT"));
    else
        __real_gv_sleep(seconds);
    idle_script = NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

TEST(the_worker_of_an_earlier_run_is_given_time_to_end)
{
    add_two_gpus();
    use_nvml("compute 4000003\n");
    idle_script = write_scratch("idle", "");
    assert_string_equal(codes_of(PLAN_DEFAULT()), "");
    assert_null(idle_script);
}

TEST(a_rocm_job_holds_an_amd_gpu)
{
    install(3, AMD, 0x744c);
    put("/proc/4000001/comm", "python\n");
    put("/sys/class/kfd/kfd/topology/nodes/1/properties", "simd_count 192\nlocation_id 768\ndomain 0\n");
    put("/sys/class/kfd/kfd/topology/nodes/1/gpu_id", "77\n");
    put("/sys/class/kfd/kfd/proc/4000001/vram_77", "4096\n");
    assert_contains(finding_in(PLAN_DEFAULT(), "gpu_busy")->message, "python (pid 4000001");
}

TEST(many_holders_are_counted)
{
    gv_processes processes = {.count = 40};
    for (size_t i = 0; i < processes.count; i++)
        processes.items[i] = (gv_process){.pid = 100 + i, .name = "worker", .bytes = NAN};
    assert_string_equal(gv_find_holders(&processes, false).text,
                        "worker (pid 100), worker (pid 101), worker (pid 102) and 37 more");
}

TEST(quick_leaves_a_held_gpu_alone_when_it_is_told_to)
{
    add_two_gpus();
    use_nvml("0000:02:00.0/compute 4000001\n");
    assert_int_equal(finding_in(PLAN(.spare_busy = true), "gpu_busy")->device_index, 1);
    assert_string_equal(codes_of(PLAN(.spare_busy = true, .devices = "0")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(a_held_gpu_is_incomplete_and_names_the_process),
        SITE_TEST(quick_does_not_start_the_drivers_library_to_look),
        SITE_TEST(a_desktop_is_no_job_but_a_renderer_without_a_display_is),
        SITE_TEST(a_process_outside_the_container_counts_though_it_has_no_name),
        SITE_TEST(an_idle_gpu_in_a_container_is_not_taken_for_a_held_one),
        SITE_TEST(what_excuses_some_memory_does_not_hide_a_job),
        SITE_TEST(outside_a_container_only_the_drivers_list_counts),
        SITE_TEST(where_the_driver_counts_no_memory_a_hidden_job_shows_in_vulkans_budget),
        SITE_TEST(the_worker_of_an_earlier_run_is_given_time_to_end),
        SITE_TEST(a_user_who_cannot_see_other_users_processes_still_spares_their_job),
        SITE_TEST(a_rocm_job_holds_an_amd_gpu),
        SITE_TEST(many_holders_are_counted),
        SITE_TEST(quick_leaves_a_held_gpu_alone_when_it_is_told_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
