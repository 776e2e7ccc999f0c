/* Putting work on a device, and refusing to believe that it ran until its receipts say so. */
#include "checks/common/context.h"
#include "checks/common/context_fields.h"

#include "os/clock.h"

#include <math.h>
#include <string.h>

static const uint64_t most_staging_bytes = 4 * GV_MIB;

uint32_t gv_dispatch(gv_check_context *ctx, const gv_launch *launch)
{
    gv_batch *batch = gv_batch_of(ctx);
    uint32_t number = gv_batch_launch(batch, launch);
    gv_batch_barrier(batch);
    return number;
}

void gv_copy(gv_check_context *ctx, gv_view to, gv_view from)
{
    gv_batch *batch = gv_batch_of(ctx);
    gv_batch_copy(batch, to, from);
    gv_batch_barrier(batch);
}

void gv_clear(gv_check_context *ctx, gv_view view, uint32_t word)
{
    gv_batch *batch = gv_batch_of(ctx);
    gv_batch_fill(batch, view, word);
    gv_batch_barrier(batch);
}

/* Work on several queues overlaps, and must not count twice. */
static void add_busy_time(gv_check_context *ctx, double submitted_at, double seconds)
{
    double began = fmax(submitted_at, ctx->busy_until);
    ctx->busy_until = fmin(began + seconds, gv_now());
    ctx->busy_seconds += ctx->busy_until - began;
}

void gv_note_gpu_work(gv_check_context *ctx, double submitted_at, double seconds)
{
    add_busy_time(ctx, submitted_at, seconds);
    if (ctx->device_count)
        gv_device_state_of(ctx)->worked = true;
}

size_t gv_device_state_of_batch(const gv_check_context *ctx, const gv_batch *batch)
{
    for (size_t i = 0; i < ctx->device_count; i++)
        if (ctx->device_states[i].physical == gv_batch_gpu(batch)->physical)
            return i;
    return ctx->current;
}

bool gv_submit(gv_check_context *ctx, gv_batch *batch, const gv_batch_sync *sync)
{
    if (gv_tick(ctx) && gv_batch_submit(batch, sync, &ctx->error))
        ctx->error_device = gv_device_state_of_batch(ctx, batch);
    return gv_ok(ctx);
}

static void blame(gv_check_context *ctx, gv_finding *finding, const gv_batch *batch)
{
    if (finding && ctx->check->info.scope == GV_SCOPE_GROUP)
        finding->device_index = ctx->device_states[gv_device_state_of_batch(ctx, batch)].device->index;
}

bool gv_await_to_inspect(gv_check_context *ctx, gv_batch *batch)
{
    if (!gv_wait_for_batch(ctx, batch))
        return false;
    for (uint32_t launch = 0; launch < gv_batch_launch_count(batch); launch++) {
        gv_error shortfall;
        if (gv_batch_proves(batch, launch, &shortfall))
            continue;
        gv_finding *finding =
            gv_find(ctx, &gv_code_work_not_done, "The GPU did not do its work: %s.", shortfall.message);
        blame(ctx, finding, batch);
        /* Whatever is read from here on would be blamed on memory or arithmetic, which it says nothing of. */
        ctx->stopped = true;
        return false;
    }
    add_busy_time(ctx, gv_batch_submitted_at(batch), gv_batch_seconds(batch));
    ctx->device_states[gv_device_state_of_batch(ctx, batch)].worked = true;
    return true;
}

bool gv_await(gv_check_context *ctx, gv_batch *batch)
{
    if (!gv_await_to_inspect(ctx, batch))
        return false;
    bool clean = true;
    for (uint32_t launch = 0; launch < gv_batch_launch_count(batch); launch++) {
        const gv_receipt *receipt = gv_batch_receipt(batch, launch);
        /* The count may have wrapped to zero. */
        if (!receipt->errors && !receipt->samples_taken)
            continue;
        gv_finding *finding =
            gv_find(ctx, gv_mismatch_code(ctx), "A kernel found %u wrong value%s, the first at index %u.",
                    receipt->errors, receipt->errors == 1 ? "" : "s", ~receipt->first_index_inverted);
        gv_describe_mismatches(finding, receipt);
        blame(ctx, finding, batch);
        gv_count_errors(ctx, receipt->errors);
        clean = false;
    }
    return clean;
}

/* A batch with nothing new in it would run its last commands again. */
static gv_batch *submit_main_batch(gv_check_context *ctx)
{
    gv_batch *batch = gv_batch_of(ctx);
    gv_batch_begin(batch);
    gv_submit(ctx, batch, NULL);
    return batch;
}

bool gv_finish(gv_check_context *ctx)
{
    return gv_await(ctx, submit_main_batch(ctx));
}

bool gv_finish_to_inspect(gv_check_context *ctx)
{
    return gv_await_to_inspect(ctx, submit_main_batch(ctx));
}

/* A staging buffer for the current device, for as much of `bytes` as is worth moving at once. */
static gv_view staging_for(gv_check_context *ctx, uint64_t bytes)
{
    if (!ctx->staging)
        ctx->staging = gv_scratch(ctx, ctx->device_count, sizeof *ctx->staging);
    if (!gv_ok(ctx))
        return (gv_view){0};
    gv_view *staging = &ctx->staging[ctx->current];
    if (gv_view_size(*staging) < gv_min(bytes, most_staging_bytes))
        *staging = gv_host_array(ctx, GV_U8, gv_min(2 * bytes, most_staging_bytes));
    return *staging;
}

bool gv_upload(gv_check_context *ctx, gv_view to, const void *from)
{
    to = gv_view_as(to, GV_U8);
    gv_view staging = staging_for(ctx, gv_view_size(to));
    for (uint64_t done = 0; gv_ok(ctx) && done < gv_view_size(to); done += gv_view_size(staging)) {
        gv_view part = gv_view_part(to, done, gv_view_size(staging));
        memcpy(gv_view_data(staging), (const char *)from + done, gv_view_size(part));
        gv_copy(ctx, part, gv_view_part(staging, 0, gv_view_size(part)));
        gv_finish(ctx);
    }
    return gv_ok(ctx);
}

bool gv_download(gv_check_context *ctx, void *to, gv_view from)
{
    from = gv_view_as(from, GV_U8);
    gv_view staging = staging_for(ctx, gv_view_size(from));
    for (uint64_t done = 0; gv_ok(ctx) && done < gv_view_size(from); done += gv_view_size(staging)) {
        gv_view part = gv_view_part(from, done, gv_view_size(staging));
        /* If the copy does not happen, what an earlier transfer left here must not stand in for it. */
        memset(gv_view_data(staging), 0xa5, gv_view_size(part));
        gv_copy(ctx, gv_view_part(staging, 0, gv_view_size(part)), part);
        gv_finish(ctx);
        if (gv_ok(ctx))
            memcpy((char *)to + done, gv_view_data(staging), gv_view_size(part));
    }
    return gv_ok(ctx);
}
