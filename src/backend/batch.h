/*
 * Work for one queue: record it, submit it, wait, and read each launch's receipt. Recording again starts afresh.
 *
 * Nothing in a batch is ordered without gv_batch_barrier. A batch does begin and end with a full barrier, so it sees
 * what earlier batches on its queue and the host wrote, and the host sees what it wrote. The first error sticks: later
 * calls do nothing, and submitting returns it. Every recording function accepts a NULL batch.
 */
#ifndef GV_BACKEND_BATCH_H
#define GV_BACKEND_BATCH_H

#include "backend/buffer.h"
#include "backend/kernel.h"
#include "backend/receipt.h"

typedef struct gv_launch {
    const gv_kernel *kernel;
    gv_view views[GV_MAX_KERNEL_VIEWS]; /* each must start at the device's storage alignment; 256 bytes always does */
    uint32_t groups[3];                 /* 0 is 1; more than the device allows at once is fine */
    const void *arguments;              /* the kernel's GV_ARGUMENTS */
    size_t argument_bytes;
    uint64_t work;    /* the sum of what the invocations must hand to gv_end */
    gv_view indirect; /* if it has a buffer, the group counts are read from there, and `groups` is what they must be */
} gv_launch;

/* Semaphores to wait for and to signal. A signal is submitted before its wait, unless it is on a timeline. The values
 * are for timeline semaphores, and may be NULL. */
typedef struct gv_batch_sync {
    uint32_t wait_count, signal_count;
    const gv_semaphore *waits, *signals;
    const uint64_t *wait_values, *signal_values;
    const void *native; /* may be NULL; for Vulkan, more structs for VkSubmitInfo */
} gv_batch_sync;

typedef struct gv_batch gv_batch;

gv_status gv_batch_create(gv_gpu *gpu, const gv_queue *queue, uint64_t seed, gv_batch **batch, gv_error *error);

/* Accepts NULL. A batch that is still running is waited for briefly; after that, gpu->hung is set. */
void gv_batch_destroy(gv_batch *batch);

/* Returns the launch's number in this batch, by which its receipt is found. */
uint32_t gv_batch_launch(gv_batch *batch, const gv_launch *launch);

/* Copies the bytes of one contiguous view to another of the same size. */
void gv_batch_copy(gv_batch *batch, gv_view to, gv_view from);

/* The view's offset and size must be multiples of 4 bytes. */
void gv_batch_fill(gv_batch *batch, gv_view view, uint32_t word);

/* What is recorded after this sees all that was recorded before. */
void gv_batch_barrier(gv_batch *batch);

/* Notes the time at which all earlier work has finished, and returns the mark's number. Mark 0 is the batch's start. */
uint32_t gv_batch_mark(gv_batch *batch);

/* Starts a recording unless one is under way; the functions above do that themselves. False after an error. */
bool gv_batch_begin(gv_batch *batch);

/* `sync` may be NULL. With nothing recorded since the last wait, this submits the same commands again. */
gv_status gv_batch_submit(gv_batch *batch, const gv_batch_sync *sync, gv_error *error);

/* GV_ERROR_TIMEOUT leaves the batch running, to be waited for again. */
gv_status gv_batch_wait(gv_batch *batch, double timeout_seconds, gv_error *error);

/* Accepts NULL. False while a submitted batch may still be behind an engine's own work on its queue. */
bool gv_batch_has_started(const gv_batch *batch);

bool gv_batch_is_running(const gv_batch *batch);
bool gv_batch_is_recording(const gv_batch *batch);
gv_gpu *gv_batch_gpu(const gv_batch *batch);
uint32_t gv_batch_launch_count(const gv_batch *batch);

/* These are valid from a wait until the next recording or submission. */

/* A blank receipt if there is no such launch. */
const gv_receipt *gv_batch_receipt(const gv_batch *batch, uint32_t launch);

/* Whether the launch did all its work and echoed its nonce. If not, the error describes the shortfall. */
bool gv_batch_proves(const gv_batch *batch, uint32_t launch, gv_error *shortfall);

/* When the driver got the last submission, by gv_now. */
double gv_batch_submitted_at(const gv_batch *batch);

/* From the driver's getting the submission to the end of the wait, by the host's clock. */
double gv_batch_host_seconds(const gv_batch *batch);

/* Between two marks, by the device's clock; NaN if the queue has none. GV_LAST_MARK is the end of the work. */
#define GV_LAST_MARK UINT32_MAX
double gv_batch_device_seconds(const gv_batch *batch, uint32_t from_mark, uint32_t to_mark);

/* The device's clock at a mark, in ticks of tick_nanoseconds. Meaningless unless gv_batch_device_seconds is known. */
uint64_t gv_batch_ticks(const gv_batch *batch, uint32_t mark);

/* How long the work took: by the device's clock, unless there is none or it contradicts the host's. */
double gv_batch_seconds(const gv_batch *batch);
double gv_batch_seconds_between(const gv_batch *batch, uint32_t from_mark, uint32_t to_mark);

#endif
