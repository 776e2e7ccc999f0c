/* What a check creates, which the check context frees when the check has ended. */
#include "checks/common/context.h"
#include "checks/common/context_fields.h"

#include "base/error.h"
#include "os/clock.h"
#include "os/host.h"

#include <string.h>

void *gv_scratch(gv_check_context *ctx, size_t count, size_t item_bytes)
{
    void *memory = gv_ok(ctx) ? gv_arena_allocate(&ctx->arena, count, item_bytes) : NULL;
    if (!memory)
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
    return memory;
}

static bool add_to(gv_check_context *ctx, gv_deferred **list, void (*release)(void *), void *thing)
{
    gv_deferred *entry = gv_arena_allocate(&ctx->arena, 1, sizeof *entry);
    if (!entry) {
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
        release(thing);
        return false;
    }
    *entry = (gv_deferred){release, thing, *list};
    *list = entry;
    return true;
}

bool gv_defer(gv_check_context *ctx, void (*release)(void *thing), void *thing)
{
    return add_to(ctx, &ctx->deferred, release, thing);
}

bool gv_defer_batches(gv_check_context *ctx, void (*release)(void *thing), void *thing)
{
    return add_to(ctx, &ctx->batches, release, thing);
}

static void release_batch(void *batch)
{
    gv_batch_destroy(batch);
}

void gv_check_wind_up(gv_check_context *ctx)
{
    for (size_t i = 0; i < ctx->device_count; i++)
        gv_wind_up(ctx, ctx->device_states[i].batch);
    for (const gv_deferred *entry = ctx->batches; entry; entry = entry->next)
        if (entry->release == release_batch)
            gv_wind_up(ctx, entry->thing);
}

static void release_all(gv_deferred **list)
{
    for (; *list; *list = (*list)->next)
        (*list)->release((*list)->thing);
}

void gv_release_check_resources(gv_check_context *ctx)
{
    /* A main batch that is left recorded or running refers to what is about to go. */
    for (size_t i = 0; i < ctx->device_count; i++) {
        gv_device_state *device_state = &ctx->device_states[i];
        if (gv_batch_is_recording(device_state->batch) || gv_batch_is_running(device_state->batch)) {
            gv_batch_destroy(device_state->batch);
            device_state->batch = NULL;
        }
    }
    release_all(&ctx->batches);
    release_all(&ctx->deferred);
    gv_arena_clear(&ctx->arena);
}

static void release_buffer(void *buffer)
{
    gv_buffer_destroy(buffer);
}

static gv_view keep_buffer(gv_check_context *ctx, gv_buffer *buffer, gv_type type)
{
    return gv_buffer_view(buffer && gv_defer(ctx, release_buffer, buffer) ? buffer : NULL, type);
}

gv_view gv_array(gv_check_context *ctx, gv_type type, gv_buffer_desc desc)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    gv_buffer *buffer = NULL;
    if (gv_ok(ctx))
        gv_buffer_create(gpu, &desc, &buffer, &ctx->error);
    return keep_buffer(ctx, buffer, type);
}

gv_view gv_device_array(gv_check_context *ctx, gv_type type, uint64_t count)
{
    return gv_array(ctx, type, (gv_buffer_desc){.bytes = count * gv_type_bytes(type)});
}

/* NVIDIA's driver takes half a millisecond or more to free one of this size, so each device keeps one as a spare. */
static const uint64_t least_spare_bytes = 64 * GV_KIB, most_spare_bytes = GV_MIB;

static const gv_slot_kind spare_kind = {.release = release_buffer, .needs_gpu = true};

typedef struct reusable_buffer {
    gv_device_state *device_state;
    gv_buffer *buffer;
} reusable_buffer;

/* The larger of the two stays. Work that never finished may still write to the one that it used. */
static void keep_as_spare(void *thing)
{
    const reusable_buffer *used = thing;
    void **slot = gv_device_slot(used->device_state, &spare_kind);
    gv_buffer *spare = *slot;
    bool stays = !used->buffer->gpu->hung && (!spare || spare->bytes < used->buffer->bytes);
    *slot = stays ? used->buffer : spare;
    gv_buffer_destroy(stays ? spare : used->buffer);
}

static gv_buffer *reusable_host_buffer(gv_check_context *ctx, uint64_t bytes)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    reusable_buffer *used = gv_scratch(ctx, 1, sizeof *used);
    if (!used)
        return NULL;
    void **slot = gv_slot(ctx, &spare_kind);
    *used = (reusable_buffer){gv_device_state_of(ctx), *slot};
    if (used->buffer && used->buffer->bytes >= bytes) {
        *slot = NULL;
        /* What an earlier check left must not stand in for an answer. */
        memset(used->buffer->mapped, 0, bytes);
    } else {
        gv_buffer_desc desc = {.bytes = bytes, .placement = GV_ON_HOST, .concurrent = true};
        gv_buffer_create(gpu, &desc, &used->buffer, &ctx->error);
    }
    return used->buffer && gv_defer(ctx, keep_as_spare, used) ? used->buffer : NULL;
}

gv_view gv_host_array(gv_check_context *ctx, gv_type type, uint64_t count)
{
    uint64_t bytes = count * gv_type_bytes(type);
    if (bytes < least_spare_bytes || bytes > most_spare_bytes)
        return gv_array(ctx, type, (gv_buffer_desc){.bytes = bytes, .placement = GV_ON_HOST});
    gv_buffer *buffer = reusable_host_buffer(ctx, bytes);
    return buffer ? gv_view_part(gv_buffer_view(buffer, type), 0, count) : (gv_view){0};
}

gv_view gv_array_up_to(gv_check_context *ctx, gv_type type, gv_buffer_desc desc)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    gv_buffer *buffer = NULL;
    while (gv_ok(ctx) && !buffer) {
        gv_error error;
        gv_status status = gv_buffer_create(gpu, &desc, &buffer, &error);
        bool refused = status == GV_ERROR_DEVICE_MEMORY || status == GV_ERROR_HOST_MEMORY;
        if (refused && desc.bytes > GV_MIB)
            desc.bytes = gv_round_up(desc.bytes / 2, GV_MIB);
        else if (status)
            ctx->error = error;
    }
    return keep_buffer(ctx, buffer, type);
}

uint64_t gv_allowance_bytes(gv_check_context *ctx)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    if (!gpu || !gpu->physical->memory.bytes)
        return GV_MIB;
    uint64_t bytes = gv_physical_free_bytes(gpu->physical) / 2;
    if (gpu->physical->type != GV_DEVICE_DISCRETE)
        bytes = gv_min(bytes, gv_read_host_memory("").available_bytes / 4);
    /* An engine's budget must also hold the batches, and what other checks keep. */
    if (ctx->options->memory_bytes)
        bytes = gv_min(bytes, ctx->options->memory_bytes / (gpu->borrowed ? 2 : 1));
    bytes = gv_min(bytes, gv_on_software(ctx) || gpu->borrowed ? 32 * GV_MIB : 4 * GV_GIB);
    return gv_max(gv_round_down(bytes, GV_MIB), GV_MIB);
}

static void release_kernel(void *kernel)
{
    gv_kernel_destroy(kernel);
}

gv_kernel *gv_keep_kernel(gv_check_context *ctx, gv_kernel *kernel)
{
    return kernel && gv_defer(ctx, release_kernel, kernel) ? kernel : NULL;
}

gv_kernel *gv_compile_kernel(gv_check_context *ctx, const gv_kernel_desc *desc)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    gv_kernel *kernel = NULL;
    double began = gv_now();
    if (gv_tick(ctx))
        gv_kernel_create(gpu, desc, &kernel, &ctx->error);
    gv_exclude_from_budget(ctx, began);
    return kernel;
}

gv_kernel *gv_load_kernel(gv_check_context *ctx, const gv_kernel_desc *desc)
{
    return gv_keep_kernel(ctx, gv_compile_kernel(ctx, desc));
}

gv_batch *gv_new_batch(gv_check_context *ctx, const gv_queue *queue)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    gv_batch *batch = NULL;
    if (gv_ok(ctx))
        gv_batch_create(gpu, queue, gv_rng_next(&ctx->rng), &batch, &ctx->error);
    return batch && gv_defer_batches(ctx, release_batch, batch) ? batch : NULL;
}

gv_batch *gv_batch_of(gv_check_context *ctx)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    gv_device_state *device_state = gv_device_state_of(ctx);
    if (gv_ok(ctx) && !device_state->batch)
        gv_batch_create(gpu, &gpu->queues[0], ~ctx->options->seed, &device_state->batch, &ctx->error);
    return gv_ok(ctx) ? device_state->batch : NULL;
}
