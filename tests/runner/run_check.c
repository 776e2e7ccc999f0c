/* What surrounds a check: its requirements, the run's limits, and a device that is lost. */
#include "backend/vulkan/gpu.h"
#include "checks/common/harness.h"
#include "os/clock.h"

#include <pthread.h>

static void fail_outright(gv_check_context *ctx)
{
    gv_expect(ctx, false, &gv_code_wrong_result, "Wrong.");
}

TEST(a_missing_capability_is_a_skip_that_names_it)
{
    gv_capabilities needs = GV_CAN_SM_BUILTINS | GV_CAN_CORE_BUILTINS;
    const gv_report *report = run_trial(&(trial){
        .checks = {{.run = fail_outright, .needs = needs}, {.run = fail_outright, .needs = GV_CAN_ROBUST_ACCESS}}});
    assert_outcome(result_at(report, 0), GV_VERDICT_SKIP, "");
    assert_contains(result_at(report, 0)->reason, "does not support shader");
    assert_contains(result_at(report, 1)->reason, "robustBufferAccess, but it is not enabled");
    assert_int_equal(report->verdict, GV_VERDICT_INCOMPLETE);
}

TEST(a_failure_stops_the_rest_only_on_request)
{
    trial plan = {.options.seed = 42, .checks = {{.run = fail_outright}, {.run = known_answer}}};
    const gv_report *report = run_trial(&plan);
    assert_outcome(result_at(report, 1), GV_VERDICT_PASS, "");
    assert_contains(result_at(report, 0)->findings[0]->replay, "--seed 42");
    plan.options.fail_fast = true;
    report = run_trial(&plan);
    assert_outcome(result_at(report, 1), GV_VERDICT_INCOMPLETE, "not_run");
    assert_int_equal(report->verdict, GV_VERDICT_FAIL);
}

static bool is_set(void *flag)
{
    return *(bool *)flag;
}

static void be_cancelled_halfway(gv_check_context *ctx)
{
    known_answer(ctx);
    *(bool *)gv_options_of(ctx)->user = true;
    known_answer(ctx);
}

static void outlast_the_run(gv_check_context *ctx)
{
    gv_expect(ctx, true, &gv_code_wrong_result, "Never.");
    gv_pause(ctx, 10000);
}

TEST(a_check_that_is_cut_short_is_incomplete)
{
    bool cancelled = false;
    const gv_report *report = run_trial(&(trial){.options = {.cancelled = is_set, .user = &cancelled},
                                                 .checks = {{.run = be_cancelled_halfway}, {.run = fail_outright}}});
    assert_outcome(result_at(report, 0), GV_VERDICT_INCOMPLETE, "interrupted");
    assert_outcome(result_at(report, 1), GV_VERDICT_INCOMPLETE, "interrupted");

    report = run_trial(
        &(trial){.options.timeout_seconds = 0.1, .checks = {{.run = outlast_the_run}, {.run = fail_outright}}});
    assert_outcome(result_at(report, 0), GV_VERDICT_INCOMPLETE, "time_ran_out");
    assert_outcome(result_at(report, 1), GV_VERDICT_INCOMPLETE, "time_ran_out");
}

static VkResult refuse_as_lost(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    (void)queue, (void)count, (void)submits, (void)fence;
    return VK_ERROR_DEVICE_LOST;
}

static void lose_the_device(gv_check_context *ctx)
{
    gv_vk_gpu(gv_gpu_of(ctx))->vk.vkQueueSubmit = refuse_as_lost;
    known_answer(ctx);
}

TEST(a_lost_device_fails_and_is_reopened_until_it_keeps_being_lost)
{
    const gv_report *report = run_trial(&(trial){.checks = {{.run = lose_the_device}, {.run = known_answer}}});
    assert_outcome(result_at(report, 0), GV_VERDICT_FAIL, "device_lost");
    assert_contains(result_at(report, 0)->findings[0]->message, "It came back");
    assert_outcome(result_at(report, 1), GV_VERDICT_PASS, "");

    gv_check lose = {.run = lose_the_device};
    report = run_trial(&(trial){.checks = {lose, lose, lose, {.run = known_answer}}});
    assert_outcome(result_at(report, 3), GV_VERDICT_INCOMPLETE, "not_run");

    report = run_trial(&(trial){.borrowed = true, .checks = {lose, {.run = known_answer}}});
    assert_contains(result_at(report, 1)->findings[0]->message, "the engine's device was lost");
}

static void lose_the_second_behind_an_error(gv_check_context *ctx)
{
    gv_use_device(ctx, 1);
    gv_gpu *second = gv_gpu_of(ctx);
    gv_use_device(ctx, 0);
    known_answer(ctx);
    gv_give_up(ctx, GV_ERROR_DRIVER, "refused");
    gv_gpu_status(second, VK_ERROR_DEVICE_LOST, "a call", NULL);
}

TEST(a_loss_behind_another_error_fails_the_device_that_was_lost)
{
    const gv_report *report = run_trial(
        &(trial){.scope = GV_SCOPE_GROUP, .device_count = 2, .checks = {{.run = lose_the_second_behind_an_error}}});
    assert_outcome(result_at(report, 0), GV_VERDICT_FAIL, "driver_error device_lost");
    assert_int_not_equal(report->devices[0]->verdict, GV_VERDICT_FAIL);
    assert_int_equal(report->devices[1]->verdict, GV_VERDICT_FAIL);
}

static int claims;

static void count_release(void *kept)
{
    --*(int *)kept;
}

static const gv_slot_kind claim = {count_release, .holds_memory = true};

static void claim_memory(gv_check_context *ctx)
{
    gv_measure(ctx, claims, "", "claims_found");
    claims += !*gv_slot(ctx, &claim);
    *gv_slot(ctx, &claim) = &claims;
}

TEST(a_claim_on_memory_is_kept_only_for_checks_that_want_it)
{
    gv_check wants = {.run = claim_memory, .flags = GV_CHECK_CLAIMS_MEMORY};
    const gv_report *report = run_trial(&(trial){.checks = {wants, wants, {.run = claim_memory}}});
    assert_true(gv_result_metric(result_at(report, 1), "claims_found") == 1);
    assert_true(gv_result_metric(result_at(report, 2), "claims_found") == 0);
    assert_int_equal(claims, 0);
}

static const gv_slot_kind context = {count_release};
static int contexts;
static pthread_t opener;

static void open_context(gv_check_context *ctx)
{
    if (*gv_slot(ctx, &context))
        return;
    contexts++;
    opener = pthread_self();
    *gv_slot(ctx, &context) = &contexts;
}

static void open_context_and_fail(gv_check_context *ctx)
{
    open_context(ctx);
    gv_give_up(ctx, GV_ERROR_DRIVER, "no luck");
}

static void use_context(gv_check_context *ctx)
{
    gv_measure(ctx, *gv_slot(ctx, &context) != NULL, "", "found");
    open_context(ctx);
    known_answer(ctx);
}

TEST(what_other_checks_keep_makes_way_for_a_claim)
{
    gv_check uses = {.run = use_context}, wants = {.run = use_context, .flags = GV_CHECK_CLAIMS_MEMORY};
    const gv_report *report = run_trial(&(trial){.checks = {uses, uses, wants}});
    assert_true(gv_result_metric(result_at(report, 1), "found") == 1);
    assert_true(gv_result_metric(result_at(report, 2), "found") == 0);
    assert_int_equal(contexts, 0);
}

TEST(a_later_check_is_prepared_on_another_thread_unless_the_device_is_an_engines)
{
    trial plan = {.checks = {{.run = known_answer}, {.run = use_context, .prepare = open_context}}};
    assert_true(gv_result_metric(result_at(run_trial(&plan), 1), "found") == 1);
    assert_false(pthread_equal(opener, pthread_self()));
    plan.borrowed = true;
    assert_true(gv_result_metric(result_at(run_trial(&plan), 1), "found") == 0);
    assert_int_equal(contexts, 0);
}

TEST(a_preparation_that_goes_wrong_or_is_not_needed_leaves_no_trace)
{
    trial plan = {.checks = {{.run = known_answer}, {.run = use_context, .prepare = open_context_and_fail}}};
    const gv_result *result = result_at(run_trial(&plan), 1);
    assert_outcome(result, GV_VERDICT_PASS, "");
    assert_true(gv_result_metric(result, "found") == 0);

    plan.options.fail_fast = true;
    plan.checks[0].run = fail_outright;
    plan.checks[1].prepare = open_context;
    assert_outcome(result_at(run_trial(&plan), 1), GV_VERDICT_INCOMPLETE, "not_run");
    assert_int_equal(contexts, 0);
}

static void work_on_the_second(gv_check_context *ctx)
{
    gv_use_device(ctx, 1);
    known_answer(ctx);
}

TEST(a_check_of_the_group_passes_only_the_devices_that_worked)
{
    const gv_report *report =
        run_trial(&(trial){.scope = GV_SCOPE_GROUP, .device_count = 2, .checks = {{.run = work_on_the_second}}});
    assert_int_equal(report->devices[0]->verdict, GV_VERDICT_SKIP);
    assert_int_equal(report->devices[1]->verdict, GV_VERDICT_PASS);
}

static void prepare_for_ever(gv_check_context *ctx)
{
    gv_pause(ctx, 10000);
}

static void count_second_checks_reports(void *count, const gv_progress *progress)
{
    *(int *)count += strcmp(progress->check, "device.trial1") == 0;
}

static bool has_reported_thrice(void *count)
{
    return *(int *)count >= 3;
}

TEST(the_wait_for_a_preparation_shows_progress_and_can_be_cancelled)
{
    int count = 0;
    trial plan = {
        .options = {.progress = count_second_checks_reports, .cancelled = has_reported_thrice, .user = &count},
        .checks = {{.run = known_answer}, {.run = known_answer, .prepare = prepare_for_ever}}};
    assert_outcome(result_at(run_trial(&plan), 1), GV_VERDICT_INCOMPLETE, "interrupted");
}

static void note_third_check(void *seen, const gv_progress *progress)
{
    *(int *)seen += strcmp(progress->check, "device.trial2") == 0;
}

TEST(only_cudas_checks_wait_for_cuda_to_start)
{
    int count = 0;
    trial plan = {.options = {.progress = note_third_check, .cancelled = has_reported_thrice, .user = &count},
                  .checks = {{.run = known_answer},
                             {.run = use_context, .prepare = open_context},
                             {.run = known_answer, .prepare = prepare_for_ever, .flags = GV_CHECK_WITHOUT_BACKEND}}};
    const gv_report *report = run_trial(&plan);
    assert_outcome(result_at(report, 1), GV_VERDICT_PASS, "");
    assert_true(gv_result_metric(result_at(report, 1), "found") == 1);
    assert_outcome(result_at(report, 2), GV_VERDICT_INCOMPLETE, "interrupted");
}

/* Of the time that the clock has run. */
static double tenth;

static void note_overlapping_work(gv_check_context *ctx)
{
    tenth = gv_now() / 10;
    gv_expect(ctx, true, &gv_code_wrong_result, "Never.");
    gv_note_gpu_work(ctx, 0, tenth);
    gv_note_gpu_work(ctx, 3 * tenth, tenth);
    /* These two ran side by side, and have both ended by now. */
    gv_note_gpu_work(ctx, 6 * tenth, 4 * tenth);
    gv_note_gpu_work(ctx, 6 * tenth, 4 * tenth);
}

TEST(the_busy_time_leaves_out_gaps_and_counts_no_second_twice)
{
    const gv_result *result = result_at(run_trial(&(trial){.checks = {{.run = note_overlapping_work}}}), 0);
    assert_int_equal(lround(gv_result_metric(result, "seconds_busy") / tenth), 6);
}

static PFN_vkAllocateMemory allocate_below;
static bool was_dedicated;

static VKAPI_ATTR VkResult VKAPI_CALL watch_allocation(VkDevice device, const VkMemoryAllocateInfo *info,
                                                       const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory)
{
    const VkBaseInStructure *next = info->pNext;
    was_dedicated = next && next->sType == VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO;
    return allocate_below(device, info, callbacks, memory);
}

static void allocate_two_sizes(gv_check_context *ctx)
{
    struct VolkDeviceTable *vk = &gv_vk_gpu(gv_gpu_of(ctx))->vk;
    allocate_below = vk->vkAllocateMemory;
    vk->vkAllocateMemory = watch_allocation;
    gv_device_array(ctx, GV_U8, 16 * GV_MIB);
    gv_expect(ctx, was_dedicated, &gv_code_wrong_result, "The large one is not.");
    gv_device_array(ctx, GV_U8, GV_MIB);
    gv_expect(ctx, !was_dedicated, &gv_code_wrong_result, "The small one is.");
    vk->vkAllocateMemory = allocate_below;
}

TEST(only_a_large_buffer_gets_a_dedicated_allocation)
{
    assert_outcome(result_at(run_trial(&(trial){.checks = {{.run = allocate_two_sizes}}}), 0), GV_VERDICT_PASS, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_capability_is_a_skip_that_names_it),
        cmocka_unit_test(a_failure_stops_the_rest_only_on_request),
        cmocka_unit_test(a_check_that_is_cut_short_is_incomplete),
        cmocka_unit_test(a_lost_device_fails_and_is_reopened_until_it_keeps_being_lost),
        cmocka_unit_test(a_loss_behind_another_error_fails_the_device_that_was_lost),
        cmocka_unit_test(a_claim_on_memory_is_kept_only_for_checks_that_want_it),
        cmocka_unit_test(what_other_checks_keep_makes_way_for_a_claim),
        cmocka_unit_test(a_later_check_is_prepared_on_another_thread_unless_the_device_is_an_engines),
        cmocka_unit_test(a_preparation_that_goes_wrong_or_is_not_needed_leaves_no_trace),
        cmocka_unit_test(a_check_of_the_group_passes_only_the_devices_that_worked),
        cmocka_unit_test(the_wait_for_a_preparation_shows_progress_and_can_be_cancelled),
        cmocka_unit_test(only_cudas_checks_wait_for_cuda_to_start),
        cmocka_unit_test(the_busy_time_leaves_out_gaps_and_counts_no_second_twice),
        cmocka_unit_test(only_a_large_buffer_gets_a_dedicated_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, close_harness);
}
