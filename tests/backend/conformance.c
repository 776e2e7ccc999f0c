/* What the device interface promises, on the first device of every back end. */
#include "support/support.h"

#include "backend/batch.h"
#include "base/random.h"
#include "base/view/span.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern const gv_spirv gv_shader_known_answer;

static const gv_backend *const backends[] = {&gv_backend_vulkan, &gv_backend_opencl};

enum {
    WORDS = 4096
};

static const double patience_seconds = 300;

static const gv_backend *backend;
static counting_allocator counting;
static gv_instance instance;
static gv_gpu *gpu;
static gv_kernel *kernel;
static gv_batch *first, *last; /* on the first queue and on the last */
static gv_view device, host;
static uint32_t *words; /* the host's */

static gv_view new_array(gv_placement placement)
{
    gv_buffer *buffer;
    gv_buffer_desc desc = {.bytes = WORDS * sizeof(uint32_t), .placement = placement, .concurrent = true};
    assert_int_equal(gv_buffer_create(gpu, &desc, &buffer, NULL), GV_OK);
    assert_int_equal(buffer->mapped != NULL, placement == GV_ON_HOST);
    return gv_buffer_view(buffer, GV_U32);
}

static void open_device(void **state)
{
    (void)state;
    start_counting(&counting, 0);
    instance = (gv_instance){.arena.allocator = counting.allocator};
    if (gv_instance_load(&instance, backend, NULL) || !instance.physical_count) {
        print_message("skipped: there is no %s device\n", backend->name);
        skip();
    }
    assert_int_equal(gv_gpu_open(instance.physicals[0], &(gv_gpu_desc){.all_queues = true}, &gpu, NULL), GV_OK);
    gv_kernel_desc desc = {.spirv = &gv_shader_known_answer, .view_count = 1};
    assert_int_equal(gv_kernel_create(gpu, &desc, &kernel, NULL), GV_OK);
    assert_int_equal(gv_batch_create(gpu, &gpu->queues[0], 1, &first, NULL), GV_OK);
    assert_int_equal(gv_batch_create(gpu, &gpu->queues[gpu->queue_count - 1], 2, &last, NULL), GV_OK);
    device = new_array(GV_ON_DEVICE);
    host = new_array(GV_ON_HOST);
    words = memset(gv_view_data(host), 0, WORDS * sizeof *words);
}

static int close_device(void **state)
{
    (void)state;
    gv_batch_destroy(first);
    gv_batch_destroy(last);
    gv_kernel_destroy(kernel);
    gv_buffer_destroy(device.buffer);
    gv_buffer_destroy(host.buffer);
    gv_gpu_close(gpu);
    gv_instance_close(&instance);
    first = last = NULL;
    kernel = NULL;
    gpu = NULL;
    device = host = (gv_view){0};
    return counting.live != 0;
}

static void launch(gv_batch *batch, gv_view to, uint32_t salt, uint64_t work)
{
    gv_batch_launch(batch, &(gv_launch){kernel, {to}, {WORDS / kernel->group_size[0]}, &salt, sizeof salt, work});
}

static void run(gv_batch *batch, const gv_batch_sync *sync)
{
    assert_int_equal(gv_batch_submit(batch, sync, NULL), GV_OK);
    assert_int_equal(gv_batch_wait(batch, patience_seconds, NULL), GV_OK);
}

static void expect_hashes(uint32_t salt)
{
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(words[i], gv_hash32(i + salt));
}

TEST(the_facts_are_enough_to_plan_work)
{
    open_device(state);
    const gv_physical *physical = gpu->physical;
    assert_true(physical->name[0] && physical->memory.bytes && gpu->queue_count && gpu->queues[0].computes);
    assert_true(gv_physical_free_bytes(physical) <= physical->memory.bytes);
    assert_true(physical->limits.max_view_bytes >= GV_MIB && physical->limits.max_allocation_bytes >= GV_MIB);
    assert_int_equal(sizeof(gv_receipt) % physical->limits.view_alignment_bytes, 0);
    assert_true(!(gpu->enabled & ~physical->offered));
}

TEST(fills_and_copies_touch_their_ranges_and_no_more)
{
    open_device(state);
    gv_batch_fill(first, device, 1);
    gv_batch_barrier(first);
    gv_batch_fill(first, gv_view_part(device, 3, 5), 2);
    gv_batch_barrier(first);
    gv_batch_copy(first, gv_view_part(host, 10, 20), gv_view_part(device, 1, 20));
    run(first, NULL);
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(words[i], i < 10 || i >= 30 ? 0 : i >= 12 && i < 17 ? 2 : 1);
}

TEST(mapped_memory_carries_data_from_one_command_to_the_next)
{
    open_device(state);
    gv_batch_fill(first, host, 3);
    gv_batch_barrier(first);
    gv_batch_copy(first, device, host);
    gv_batch_barrier(first);
    launch(first, host, 4, WORDS);
    gv_batch_barrier(first);
    gv_batch_copy(first, gv_view_part(host, 0, 1), gv_view_part(host, 9, 1));
    gv_batch_copy(first, gv_view_part(host, 1, 1), gv_view_part(device, 9, 1));
    run(first, NULL);
    assert_int_equal(words[0], gv_hash32(9 + 4));
    assert_int_equal(words[1], 3);
    assert_int_equal(words[2], gv_hash32(2 + 4));
}

TEST(a_launch_proves_exactly_the_work_that_it_did)
{
    open_device(state);
    launch(first, host, 5, WORDS);
    launch(first, device, 5, WORDS + 1);
    run(first, NULL);
    expect_hashes(5);
    assert_true(gv_batch_proves(first, 0, NULL));
    assert_false(gv_batch_proves(first, 1, NULL));
}

TEST(a_launch_beyond_the_limit_on_groups_is_cut_into_dispatches)
{
    open_device(state);
    instance.physicals[0]->limits.max_groups[0] = 3;
    launch(first, host, 6, WORDS);
    run(first, NULL);
    expect_hashes(6);
    assert_true(gv_batch_proves(first, 0, NULL));
}

TEST(a_recording_runs_only_when_submitted_and_can_run_again)
{
    open_device(state);
    launch(first, host, 7, WORDS);
    assert_int_equal(words[1], 0);
    for (int round = 0; round < 3; round++) {
        memset(words, 0, WORDS * sizeof *words);
        run(first, NULL);
        expect_hashes(7);
        assert_true(gv_batch_proves(first, 0, NULL));
    }
}

TEST(a_semaphore_orders_two_queues_again_and_again)
{
    open_device(state);
    gv_semaphore done;
    assert_int_equal(gv_semaphore_create(gpu, false, 0, &done, NULL), GV_OK);
    for (uint32_t salt = 0; salt < 3; salt++) {
        launch(first, device, salt, WORDS);
        gv_batch_copy(last, host, device);
        assert_int_equal(gv_batch_submit(first, &(gv_batch_sync){.signal_count = 1, .signals = &done}, NULL), GV_OK);
        run(last, &(gv_batch_sync){.wait_count = 1, .waits = &done});
        expect_hashes(salt);
        assert_int_equal(gv_batch_wait(first, patience_seconds, NULL), GV_OK);
    }
    gv_gpu_dispose(gpu, GV_OBJECT_SEMAPHORE, done);
}

TEST(a_queue_with_a_clock_gives_its_marks_in_order)
{
    open_device(state);
    launch(first, host, 8, WORDS);
    uint32_t mark = gv_batch_mark(first);
    run(first, NULL);
    double part = gv_batch_device_seconds(first, 0, mark), whole = gv_batch_device_seconds(first, 0, GV_LAST_MARK);
    assert_true(gpu->queues[0].timestamp_bits ? part <= whole : isnan(whole));
}

TEST(what_cannot_be_done_is_refused_and_a_batch_keeps_its_error)
{
    open_device(state);
    gv_buffer *huge;
    assert_int_equal(gv_buffer_create(gpu, &(gv_buffer_desc){UINT64_C(1) << 60}, &huge, NULL), GV_ERROR_DEVICE_MEMORY);
    gv_kernel *unbuilt;
    gv_kernel_desc desc = {.spirv = &(gv_spirv){.name = "unbuilt"}};
    assert_int_equal(gv_kernel_create(gpu, &desc, &unbuilt, NULL), GV_ERROR_UNSUPPORTED);
    gv_batch_copy(first, host, gv_view_part(device, 0, 1));
    gv_batch_fill(first, host, 1);
    assert_int_equal(gv_batch_submit(first, NULL, NULL), GV_ERROR_ARGUMENT);
    assert_int_equal(words[0], 0);
}

TEST(what_unfinished_work_uses_is_kept_until_it_ends)
{
    open_device(state);
    launch(first, device, 9, WORDS);
    assert_int_equal(gv_batch_submit(first, NULL, NULL), GV_OK);
    gpu->hung = true;
    gv_batch_destroy(first);
    first = NULL;
    assert_non_null(gpu->kept);
    assert_int_equal(gv_gpu_reclaim(gpu, patience_seconds, NULL), GV_OK);
    assert_true(!gpu->kept && !gpu->hung);
    gv_batch_copy(last, host, device);
    run(last, NULL);
    expect_hashes(9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_facts_are_enough_to_plan_work, close_device),
        cmocka_unit_test_teardown(fills_and_copies_touch_their_ranges_and_no_more, close_device),
        cmocka_unit_test_teardown(mapped_memory_carries_data_from_one_command_to_the_next, close_device),
        cmocka_unit_test_teardown(a_launch_proves_exactly_the_work_that_it_did, close_device),
        cmocka_unit_test_teardown(a_launch_beyond_the_limit_on_groups_is_cut_into_dispatches, close_device),
        cmocka_unit_test_teardown(a_recording_runs_only_when_submitted_and_can_run_again, close_device),
        cmocka_unit_test_teardown(a_semaphore_orders_two_queues_again_and_again, close_device),
        cmocka_unit_test_teardown(a_queue_with_a_clock_gives_its_marks_in_order, close_device),
        cmocka_unit_test_teardown(what_cannot_be_done_is_refused_and_a_batch_keeps_its_error, close_device),
        cmocka_unit_test_teardown(what_unfinished_work_uses_is_kept_until_it_ends, close_device),
    };
    /* A process for each back end: the software drivers bring two versions of LLVM, which cannot share one. */
    int outcome = EXIT_SUCCESS;
    for (size_t i = 0; i < GV_COUNT(backends); i++) {
        backend = backends[i];
        pid_t child = fork();
        if (child == 0)
            exit(cmocka_run_group_tests_name(backend->name, tests, NULL, NULL));
        int status;
        bool exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
        if (!exited || (WEXITSTATUS(status) != EXIT_SUCCESS && WEXITSTATUS(status) != EXIT_SKIPPED))
            outcome = EXIT_FAILURE;
        else if (outcome == EXIT_SUCCESS)
            outcome = WEXITSTATUS(status);
    }
    return outcome;
}
