/* Work on a device whose driver misbehaves: the tests swap entries of the device's function table. */
#include "backend/vulkan/batch.h"
#include "checks/common/harness.h"

extern const gv_spirv gv_shader_test_compare;

enum {
    WORDS = 1024,
    GROUP = 64
};

static struct VolkDeviceTable driver;

/* The table to tamper with. `driver` keeps the real one. */
static struct VolkDeviceTable *table_of(gv_check_context *ctx)
{
    driver = gv_vk_gpu(gv_gpu_of(ctx))->vk;
    return &gv_vk_gpu(gv_gpu_of(ctx))->vk;
}

/* Records the kernel over words that are right but for those listed. */
static uint32_t record_comparison(gv_check_context *ctx, const uint32_t *wrong, size_t wrong_count, uint32_t weight)
{
    gv_kernel_desc desc = {.spirv = &gv_shader_test_compare, .view_count = 1, .group_size = {GROUP}};
    gv_launch launch = {
        .kernel = gv_load_kernel(ctx, &desc),
        .views = {gv_host_array(ctx, GV_U32, WORDS)},
        .groups = {WORDS / GROUP},
        .arguments = &weight,
        .argument_bytes = sizeof weight,
        .work = WORDS,
    };
    uint32_t *words = gv_view_data(launch.views[0]);
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = i;
    for (size_t i = 0; i < wrong_count; i++)
        words[wrong[i]] ^= 0x10000;
    return gv_dispatch(ctx, &launch);
}

static void compare_two_wrong_words(gv_check_context *ctx)
{
    record_comparison(ctx, (uint32_t[]){700, 0}, 2, 1);
    gv_finish(ctx);
}

TEST(a_kernels_mismatches_become_a_finding)
{
    const gv_result *result = run_alone(compare_two_wrong_words);
    assert_outcome(result, GV_VERDICT_FAIL, "wrong_result");
    assert_contains(result->findings[0]->message, "2 wrong values, the first at index 0");
    assert_string_equal(gv_fields_find(&result->findings[0]->evidence, "bits")->text, "0x00010000");
}

static void wrap_the_count_of_errors(gv_check_context *ctx)
{
    known_answer(ctx);
    record_comparison(ctx, (uint32_t[]){5, 700}, 2, UINT32_C(1) << 31);
    gv_finish(ctx);
}

TEST(a_count_of_errors_that_wraps_to_zero_still_fails)
{
    assert_outcome(run_alone(wrap_the_count_of_errors), GV_VERDICT_FAIL, "wrong_result");
}

static void compare_clean_words(gv_check_context *ctx)
{
    record_comparison(ctx, NULL, 0, 1);
    gv_finish(ctx);
}

static void plant_for_a_blind_kernel(gv_check_context *ctx)
{
    uint32_t launch = record_comparison(ctx, (uint32_t[]){9}, 1, 0);
    gv_finish_to_inspect(ctx);
    gv_expect_planted(ctx, gv_batch_receipt(gv_batch_of(ctx), launch), 9);
}

TEST(a_kernels_silence_proves_nothing)
{
    assert_outcome(run_alone(compare_clean_words), GV_VERDICT_INCOMPLETE, "nothing_verified");
    assert_outcome(run_alone(plant_for_a_blind_kernel), GV_VERDICT_FAIL, "planted_error_missed");
}

static void dispatch_one_group_less(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    driver.vkCmdDispatch(commands, x - 1, y, z);
}

static void lose_a_group(gv_check_context *ctx)
{
    table_of(ctx)->vkCmdDispatch = dispatch_one_group_less;
    known_answer(ctx);
}

static VkResult submit_nothing(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    (void)count, (void)submits;
    return driver.vkQueueSubmit(queue, 0, NULL, fence);
}

static void lose_a_replay(gv_check_context *ctx)
{
    known_answer(ctx);
    table_of(ctx)->vkQueueSubmit = submit_nothing;
    gv_submit(ctx, gv_batch_of(ctx), NULL);
    gv_await(ctx, gv_batch_of(ctx));
}

TEST(work_that_is_dropped_is_not_called_a_wrong_answer)
{
    assert_outcome(run_alone(lose_a_group), GV_VERDICT_FAIL, "work_not_done");
    assert_outcome(run_alone(lose_a_replay), GV_VERDICT_FAIL, "work_not_done");
}

static void round_trip(gv_check_context *ctx, size_t bytes, bool drop_download)
{
    unsigned char *sent = gv_scratch(ctx, bytes, 1), *back = gv_scratch(ctx, bytes, 1);
    gv_rng_fill(gv_rng_of(ctx), sent, bytes);
    gv_view array = gv_device_array(ctx, GV_U8, bytes);
    gv_upload(ctx, array, sent);
    if (drop_download)
        table_of(ctx)->vkQueueSubmit = submit_nothing;
    gv_download(ctx, back, array);
    gv_expect_equal(ctx, sent, back, bytes, "%zu bytes", bytes);
}

static void move_odd_sizes(gv_check_context *ctx)
{
    round_trip(ctx, 1, false);
    round_trip(ctx, 3, false);
    round_trip(ctx, 4 * GV_MIB + 1, false);
}

static void lose_a_download(gv_check_context *ctx)
{
    round_trip(ctx, 256, true);
}

TEST(transfers_keep_every_byte_and_stale_bytes_do_not_stand_in_for_them)
{
    assert_outcome(run_alone(move_odd_sizes), GV_VERDICT_PASS, "");
    assert_outcome(run_alone(lose_a_download), GV_VERDICT_FAIL, "wrong_result");
}

static uint64_t most_bytes;

static VkResult allocate_little(VkDevice device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory)
{
    return info->allocationSize > most_bytes ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                             : driver.vkAllocateMemory(device, info, callbacks, memory);
}

static void ask_for_much(gv_check_context *ctx)
{
    known_answer(ctx);
    table_of(ctx)->vkAllocateMemory = allocate_little;
    gv_view array = gv_array_up_to(ctx, GV_U8, (gv_buffer_desc){.bytes = 64 * GV_MIB});
    gv_measure(ctx, (double)gv_view_size(array), "B", "bytes");
}

TEST(a_refused_allocation_is_halved_down_to_one_mebibyte)
{
    most_bytes = 3 * GV_MIB;
    const gv_result *result = run_alone(ask_for_much);
    assert_outcome(result, GV_VERDICT_PASS, "");
    assert_true(gv_result_metric(result, "bytes") == 2 * GV_MIB);
    most_bytes = GV_MIB / 2;
    assert_outcome(run_alone(ask_for_much), GV_VERDICT_INCOMPLETE, "device_memory_unavailable");
}

static void leave_work_recorded(gv_check_context *ctx)
{
    known_answer(ctx);
    record_comparison(ctx, (uint32_t[]){1}, 1, 1);
}

static void break_a_rule(gv_check_context *ctx)
{
    gv_copy(ctx, gv_device_array(ctx, GV_U8, 8), gv_device_array(ctx, GV_U8, 9));
    gv_finish(ctx);
}

TEST(what_one_check_leaves_in_the_batch_does_not_reach_the_next)
{
    const gv_report *report = run_trial(&(trial){
        .checks = {{.run = leave_work_recorded}, {.run = known_answer}, {.run = break_a_rule}, {.run = known_answer}}});
    assert_outcome(result_at(report, 1), GV_VERDICT_PASS, "");
    assert_outcome(result_at(report, 2), GV_VERDICT_INCOMPLETE, "internal_error");
    assert_outcome(result_at(report, 3), GV_VERDICT_PASS, "");
}

static const uint64_t large_words = 100000, smaller_words = 50000;
static const gv_buffer *first_buffer;

static void fill_a_host_array(gv_check_context *ctx)
{
    gv_view array = gv_host_array(ctx, GV_U32, large_words);
    first_buffer = array.buffer;
    gv_clear(ctx, array, UINT32_MAX);
    gv_finish(ctx);
    gv_expect(ctx, ((uint32_t *)gv_view_data(array))[large_words - 1] == UINT32_MAX, &gv_code_wrong_result,
              "Unfilled.");
}

static void take_two_host_arrays(gv_check_context *ctx)
{
    gv_view first = gv_host_array(ctx, GV_U32, smaller_words), second = gv_host_array(ctx, GV_U32, smaller_words);
    gv_expect(ctx, first.buffer == first_buffer && first.buffer->bytes == large_words * sizeof(uint32_t),
              &gv_code_wrong_result, "Not reused.");
    gv_expect(ctx, second.buffer != first.buffer, &gv_code_wrong_result, "Given twice.");
    gv_expect(ctx, gv_view_size(first) == smaller_words, &gv_code_wrong_result, "Of another size.");
    uint32_t left = 0;
    for (uint64_t i = 0; i < smaller_words; i++)
        left |= ((const uint32_t *)gv_view_data(first))[i];
    gv_expect(ctx, !left, &gv_code_wrong_result, "Not wiped.");
}

TEST(a_host_array_serves_the_next_check_once_and_wiped)
{
    const gv_report *report = run_trial(
        &(trial){.checks = {{.run = fill_a_host_array}, {.run = take_two_host_arrays}, {.run = take_two_host_arrays}}});
    for (size_t i = 0; i < 3; i++)
        assert_outcome(result_at(report, i), GV_VERDICT_PASS, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernels_mismatches_become_a_finding),
        cmocka_unit_test(a_count_of_errors_that_wraps_to_zero_still_fails),
        cmocka_unit_test(a_kernels_silence_proves_nothing),
        cmocka_unit_test(work_that_is_dropped_is_not_called_a_wrong_answer),
        cmocka_unit_test(transfers_keep_every_byte_and_stale_bytes_do_not_stand_in_for_them),
        cmocka_unit_test(a_refused_allocation_is_halved_down_to_one_mebibyte),
        cmocka_unit_test(what_one_check_leaves_in_the_batch_does_not_reach_the_next),
        cmocka_unit_test(a_host_array_serves_the_next_check_once_and_wiped),
    };
    return cmocka_run_group_tests(tests, NULL, close_harness);
}
