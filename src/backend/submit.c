/* A batch's life: its making, its submission, and what can be read once it has finished. */
#include "backend/batch.h"

#include "backend/batch_state.h"
#include "base/error.h"
#include "base/memory.h"
#include "os/clock.h"

#include <math.h>
#include <string.h>

static void create_receipts(gv_batch *batch)
{
    gv_buffer_desc receipts = {.bytes = GV_BATCH_LAUNCHES * sizeof(gv_receipt)};
    gv_buffer_create(batch->gpu, &receipts, &batch->device_receipts, &batch->error);
    receipts.placement = GV_ON_HOST;
    receipts.bytes += sizeof(uint32_t);
    if (!batch->error.status)
        gv_buffer_create(batch->gpu, &receipts, &batch->host_receipts, &batch->error);
}

gv_status gv_batch_create(gv_gpu *gpu, const gv_queue *queue, uint64_t seed, gv_batch **batch, gv_error *error)
{
    *batch = NULL;
    gv_batch *made = gv_allocate(gpu->allocator, 1, gpu->backend->batch_bytes);
    if (!made)
        return GV_FAIL_MEMORY(error);
    made->gpu = gpu;
    made->queue = *queue;
    made->nonces.state = seed;
    if (gv_batch_note(made, gpu->backend->create_batch(made, &made->error)) && queue->computes)
        create_receipts(made);

    gv_status status = made->error.status;
    if (status) {
        gv_set_error(error, status, "%s", made->error.message);
        gv_batch_destroy(made);
    } else {
        *batch = made;
    }
    return status;
}

void gv_batch_destroy(gv_batch *batch)
{
    if (!batch)
        return;
    gv_gpu *gpu = batch->gpu;
    gv_gpu_destroy_fence(gpu, batch->fence, batch->stage == GV_BATCH_RUNNING);
    gpu->backend->destroy_batch(batch);
    gv_buffer_destroy(batch->device_receipts);
    gv_buffer_destroy(batch->host_receipts);
    gv_release(gpu->allocator, batch);
}

static volatile uint32_t *start_flag(const gv_batch *batch)
{
    return (volatile uint32_t *)batch->host_receipts->mapped + GV_START_FLAG_OFFSET / sizeof(uint32_t);
}

static void send(gv_batch *batch, const gv_batch_sync *sync)
{
    /* An earlier run's receipts must not vouch for this one. */
    if (batch->launch_count)
        memset(batch->host_receipts->mapped, 0, batch->launch_count * sizeof(gv_receipt));
    if (batch->host_receipts)
        *start_flag(batch) = 0;
    batch->submitted_at = gv_now();
    if (gv_batch_note(batch, batch->gpu->backend->submit(batch, sync, &batch->error)))
        batch->stage = GV_BATCH_RUNNING;
}

static gv_status outcome(const gv_batch *batch, gv_error *error)
{
    if (batch->error.status && error)
        *error = batch->error;
    return batch->error.status;
}

gv_status gv_batch_submit(gv_batch *batch, const gv_batch_sync *sync, gv_error *error)
{
    if (sync && sync->wait_count > GV_MAX_WAITS)
        return GV_FAIL(error, GV_ERROR_ARGUMENT, "a batch waits for more than %d semaphores", GV_MAX_WAITS);
    if (sync && sync->signal_count > GV_MAX_SIGNALS)
        return GV_FAIL(error, GV_ERROR_ARGUMENT, "a batch signals more than %d semaphores", GV_MAX_SIGNALS);
    if (batch->stage != GV_BATCH_FINISHED && gv_batch_begin(batch))
        gv_batch_seal(batch);
    if (!batch->error.status)
        send(batch, sync ? sync : &(gv_batch_sync){0});
    return outcome(batch, error);
}

gv_status gv_batch_wait(gv_batch *batch, double timeout_seconds, gv_error *error)
{
    gv_gpu *gpu = batch->gpu;
    if (batch->stage != GV_BATCH_RUNNING)
        return outcome(batch, error);
    gv_status status = gv_gpu_wait(gpu, batch->fence, timeout_seconds, error);
    if (status)
        return status;
    batch->host_seconds = gv_now() - batch->submitted_at;
    batch->stage = GV_BATCH_FINISHED;
    batch->has_ticks = false;
    if (!batch->error.status)
        gv_batch_note(batch, gpu->backend->read_timestamps(batch, &batch->error));
    return outcome(batch, error);
}

bool gv_batch_is_running(const gv_batch *batch)
{
    return batch && batch->stage == GV_BATCH_RUNNING;
}

bool gv_batch_has_started(const gv_batch *batch)
{
    return batch && (!batch->gpu->borrowed || (batch->host_receipts && *start_flag(batch)));
}

bool gv_batch_is_recording(const gv_batch *batch)
{
    return batch && (batch->stage == GV_BATCH_RECORDING || batch->error.status);
}

gv_gpu *gv_batch_gpu(const gv_batch *batch)
{
    return batch->gpu;
}

uint32_t gv_batch_launch_count(const gv_batch *batch)
{
    return batch ? batch->launch_count : 0;
}

const gv_receipt *gv_batch_receipt(const gv_batch *batch, uint32_t launch)
{
    static const gv_receipt blank;
    if (!batch || batch->stage != GV_BATCH_FINISHED || launch >= batch->launch_count)
        return &blank;
    return (const gv_receipt *)batch->host_receipts->mapped + launch;
}

bool gv_batch_proves(const gv_batch *batch, uint32_t launch, gv_error *shortfall)
{
    const gv_receipt *receipt = gv_batch_receipt(batch, launch);
    if (launch >= gv_batch_launch_count(batch)) {
        gv_set_error(shortfall, GV_ERROR_ARGUMENT, "the batch has no launch %u", launch);
        return false;
    }
    const gv_expected_receipt *promise = &batch->expected_receipts[launch];
    if (receipt->work == promise->work && receipt->echo == promise->echo)
        return true;
    if (receipt->work == promise->work)
        gv_set_error(shortfall, GV_ERROR_DRIVER, "the workgroups of the kernel %s did not each sign for their work",
                     promise->kernel);
    else
        gv_set_error(shortfall, GV_ERROR_DRIVER, "the kernel %s counted %u units of work where %u were due",
                     promise->kernel, receipt->work, promise->work);
    return false;
}

double gv_batch_submitted_at(const gv_batch *batch)
{
    return batch->submitted_at;
}

double gv_batch_host_seconds(const gv_batch *batch)
{
    return batch && batch->stage == GV_BATCH_FINISHED ? batch->host_seconds : NAN;
}

double gv_batch_device_seconds(const gv_batch *batch, uint32_t from_mark, uint32_t to_mark)
{
    if (!batch || batch->stage != GV_BATCH_FINISHED || !batch->has_ticks || from_mark >= batch->mark_count)
        return NAN;
    uint64_t ticks =
        batch->ticks[to_mark < batch->mark_count ? to_mark : batch->mark_count - 1] - batch->ticks[from_mark];
    if (batch->queue.timestamp_bits < 64)
        ticks &= (UINT64_C(1) << batch->queue.timestamp_bits) - 1;
    return (double)ticks * batch->gpu->physical->limits.tick_nanoseconds * 1e-9;
}

uint64_t gv_batch_ticks(const gv_batch *batch, uint32_t mark)
{
    return batch && mark < batch->mark_count ? batch->ticks[mark] : 0;
}

double gv_batch_seconds_between(const gv_batch *batch, uint32_t from_mark, uint32_t to_mark)
{
    double host = gv_batch_host_seconds(batch), device = gv_batch_device_seconds(batch, from_mark, to_mark);
    return device > 0 && device <= host ? device : host;
}

double gv_batch_seconds(const gv_batch *batch)
{
    return gv_batch_seconds_between(batch, 0, GV_LAST_MARK);
}
