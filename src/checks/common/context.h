/*
 * What a running check holds: its devices, resources, seed, deadline and result.
 *
 * The check owns what the check creates through it, and frees that afterwards. Its first error sticks and makes later
 * calls do nothing, so a check needs only to test gv_ok before it follows a pointer. It ends in a pass only if an
 * expectation was really evaluated. One thread uses it.
 */
#ifndef GV_CHECKS_COMMON_CONTEXT_H
#define GV_CHECKS_COMMON_CONTEXT_H

#include <gpuvet/record.h>

#include "base/numbers.h"
#include "base/random.h"
#include "base/view/span.h"
#include "checks/common/check.h"
#include "checks/common/codes.h"
#include "checks/common/device_state.h"

/* ---- The run ---- */

/* Whether the check may go on: there has been no error, skip or cancellation. A wrong answer is none of those. */
bool gv_ok(const gv_check_context *ctx);

const gv_options *gv_options_of(const gv_check_context *ctx);
const gv_allocator *gv_allocator_of(const gv_check_context *ctx);
const gv_instance *gv_instance_of(const gv_check_context *ctx);

/* The value that suits the preset. */
uint64_t gv_by_preset(const gv_check_context *ctx, uint64_t quick, uint64_t standard, uint64_t full);

/* Seeded by the run's seed and the check's id, so every device sees the same numbers, whatever ran before. */
gv_rng *gv_rng_of(gv_check_context *ctx);
uint32_t gv_random(gv_check_context *ctx);

/* ---- Devices. A check of the host or of the group has all the run's devices, and acts on the current one. ---- */

size_t gv_device_count(const gv_check_context *ctx);
void gv_use_device(gv_check_context *ctx, size_t position);
gv_device_state *gv_device_state_of(const gv_check_context *ctx);
const gv_device *gv_device_of(const gv_check_context *ctx);
bool gv_on_software(const gv_check_context *ctx);

/* Opens the device if need be. Never NULL at the start of a check that is not GV_CHECK_WITHOUT_BACKEND. */
gv_gpu *gv_gpu_of(gv_check_context *ctx);

/* Whether the current device is tested through Vulkan, so that its native handles may be asked for. */
bool gv_on_vulkan(const gv_check_context *ctx);

/* Whether it may drive a display. Without `ask_driver`, which can take tenths of a second, some go unnoticed. */
bool gv_drives_display(const gv_check_context *ctx, bool ask_driver);

/* Whether all these capabilities are enabled. */
bool gv_can(gv_check_context *ctx, gv_capabilities capabilities);

/* Where this device keeps a thing of that kind for the rest of the session. It holds NULL until the check sets it. */
void **gv_slot(gv_check_context *ctx, const gv_slot_kind *kind);

/* ---- Time ---- */

/* True at least once, and then while another round fits the check's time and nothing has failed. */
bool gv_next_round(gv_check_context *ctx);

/* The check's time: its `seconds`, its share of --duration, or far less on a software device. */
double gv_budget_seconds(const gv_check_context *ctx);

/* How much of it is spent. Opening the device and compiling do not count, so cold caches do not shorten the test. */
double gv_elapsed_seconds(const gv_check_context *ctx);

/* The rest of it, which is negative once the check has overrun. */
double gv_seconds_left(const gv_check_context *ctx);

/* Leaves the time from `since`, by gv_now, out of that. gv_gpu_of and the functions that give kernels do it themselves.
 */
void gv_exclude_from_budget(gv_check_context *ctx, double since);

/* Whether submissions wait for an engine's frames. The host's clock then says nothing of the GPU's speed. */
bool gv_is_stepped(const gv_check_context *ctx);

/* The longest that one submission should take: a tenth of a second, or far less between an engine's frames. */
double gv_submission_seconds(const gv_check_context *ctx);

/* Reports progress, and notices cancellation and the timeout. Waits call it; so must long work on the host. */
bool gv_tick(gv_check_context *ctx);

/* Sleeps, ticking. */
void gv_pause(gv_check_context *ctx, double seconds);

/* Sets what progress shows. The unit must be static. */
void gv_show_rate(gv_check_context *ctx, double rate, const char *unit);
void gv_count_errors(gv_check_context *ctx, uint64_t errors);

/* ---- Resources. Each is NULL, or the zero view, after an error. ---- */

/* Zeroed host memory. */
void *gv_scratch(gv_check_context *ctx, size_t count, size_t item_bytes);

gv_view gv_device_array(gv_check_context *ctx, gv_type type, uint64_t count);

/* Mapped: gv_view_data gives the pointer. Kernels can use it too, at the speed of the bus. */
gv_view gv_host_array(gv_check_context *ctx, gv_type type, uint64_t count);

/* As large as asked if it can be. If not, it is halved until it fits, down to 1 MiB. Only `bytes` of `desc` changes. */
gv_view gv_array_up_to(gv_check_context *ctx, gv_type type, gv_buffer_desc desc);

/* Exactly as described. */
gv_view gv_array(gv_check_context *ctx, gv_type type, gv_buffer_desc desc);

/* How many bytes a check's working arrays should keep within on this device: little if it is software or borrowed. */
uint64_t gv_allowance_bytes(gv_check_context *ctx);

gv_kernel *gv_load_kernel(gv_check_context *ctx, const gv_kernel_desc *desc);

/* The same, but the caller destroys it, so that a slot can keep it. */
gv_kernel *gv_compile_kernel(gv_check_context *ctx, const gv_kernel_desc *desc);

/* Hands over a kernel that was made in another way. Accepts NULL. */
gv_kernel *gv_keep_kernel(gv_check_context *ctx, gv_kernel *kernel);

/* A further batch, for another queue or to keep one in flight while the next is recorded. */
gv_batch *gv_new_batch(gv_check_context *ctx, const gv_queue *queue);

/*
 * Calls `release(thing)` when the check has ended and its batches are idle, the last deferred first. If that cannot be
 * arranged, it is called at once and the result is false. Destroy a driver's objects through gv_gpu_dispose.
 */
bool gv_defer(gv_check_context *ctx, void (*release)(void *thing), void *thing);

/* The same, but before all of those: for batches that a slot keeps, each of which `release` hands to gv_wind_up. */
bool gv_defer_batches(gv_check_context *ctx, void (*release)(void *thing), void *thing);

/* ---- Work ---- */

/* The device's main batch, on its first queue. */
gv_batch *gv_batch_of(gv_check_context *ctx);

/* Record on the main batch, followed by a barrier. gv_dispatch returns the launch's number. */
uint32_t gv_dispatch(gv_check_context *ctx, const gv_launch *launch);
void gv_copy(gv_check_context *ctx, gv_view to, gv_view from);
void gv_clear(gv_check_context *ctx, gv_view view, uint32_t word);

/*
 * Submits the main batch and waits for it; it should take 100 ms at most. A launch that cannot prove that it ran, or
 * that counted mismatches, becomes a finding. Returns whether all went well and the results may be read.
 */
bool gv_finish(gv_check_context *ctx);

/* The same, but mismatches are left for the check to read from the receipts. */
bool gv_finish_to_inspect(gv_check_context *ctx);

/* The halves of those two, for any batch. `sync` may be NULL. */
bool gv_submit(gv_check_context *ctx, gv_batch *batch, const gv_batch_sync *sync);
bool gv_await(gv_check_context *ctx, gv_batch *batch);
bool gv_await_to_inspect(gv_check_context *ctx, gv_batch *batch);

/* Only waits, and reads no receipt. */
bool gv_wait_for_batch(gv_check_context *ctx, gv_batch *batch);

/*
 * Waits for anything else. `poll` returns GV_ERROR_TIMEOUT until it is done. If that takes 10 s, or 120 s on a software
 * device, the device has hung, unless others' work may be ahead. The run's timeout ends a wait, and proves no hang.
 */
typedef gv_status gv_poll(void *user, double seconds, gv_error *error);
bool gv_wait_until(gv_check_context *ctx, gv_poll *poll, void *user);

/* Accepts NULL. Lets a running batch end, even after an error. If it does not, gpu->hung is set. */
void gv_wind_up(gv_check_context *ctx, gv_batch *batch);

/* Move a contiguous view's bytes through a staging buffer. Both finish the main batch. */
bool gv_upload(gv_check_context *ctx, gv_view to, const void *from);
bool gv_download(gv_check_context *ctx, void *to, gv_view from);

/* Runs a small kernel and checks its answer. */
bool gv_expect_known_answer(gv_check_context *ctx);

/* For ended work that no batch carried, such as CUDA's. It took these seconds at most, from a time by gv_now. */
void gv_note_gpu_work(gv_check_context *ctx, double submitted_at, double seconds);

/* ---- Errors, which are gpuvet's or the driver's trouble, unless the device was lost or has hung ---- */

/* Pass gv_error_of to a call that takes a gv_error, while gv_ok: if the call fails, the error sticks. */
gv_error *gv_error_of(gv_check_context *ctx);

void gv_give_up(gv_check_context *ctx, gv_status status, const char *format, ...) GV_PRINTF(3, 4);

/* Ends the check as not applying here. The reason is a phrase, such as "the device has one queue". */
void gv_skip(gv_check_context *ctx, const char *format, ...) GV_PRINTF(2, 3);

/* ---- The result ---- */

/* For gpuvet/record.h. Never NULL. */
gv_result *gv_result_of(gv_check_context *ctx);

/* Sets a metric, whose name is formatted. */
void gv_measure(gv_check_context *ctx, double value, const char *unit, const char *name_format, ...) GV_PRINTF(4, 5);

/* A coverage note on the current device: a sentence on what cannot be tested here. It changes no verdict. */
void gv_note_coverage(gv_check_context *ctx, const char *name, const char *sentence);

/* A finding. The fourth and later ones with one code are only counted, and give NULL. The message is a sentence. */
gv_finding *gv_find(gv_check_context *ctx, const gv_code *code, const char *format, ...) GV_PRINTF(3, 4);

/* In a check of several devices, lays the finding on the current one. Accepts NULL, and returns the evidence. */
gv_fields *gv_blame_device(gv_check_context *ctx, gv_finding *finding);

/* An expectation. Returns the finding if it does not hold. After an error it evaluates nothing. */
gv_finding *gv_expect(gv_check_context *ctx, bool holds, const gv_code *code, const char *format, ...) GV_PRINTF(4, 5);

/* Compares data, reporting the count, bits and first place of a difference. `what` is a noun phrase. */
bool gv_expect_equal(gv_check_context *ctx, const void *expected, const void *found, size_t bytes,
                     const char *what_format, ...) GV_PRINTF(5, 6);

/* A kernel that verifies must be shown a planted mismatch; this expects it in the receipt, at this index. */
bool gv_expect_planted(gv_check_context *ctx, const gv_receipt *receipt, uint32_t index);

/* Adds the receipt's count, bits and samples to a finding's evidence. */
void gv_describe_mismatches(gv_finding *finding, const gv_receipt *receipt);

#endif
