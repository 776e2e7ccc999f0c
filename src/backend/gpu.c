/* An open device, gpuvet's own or an engine's. */
#include "backend/gpu.h"

#include "base/error.h"
#include "base/memory.h"
#include "os/clock.h"

#include <stdatomic.h>

gv_gpu *gv_gpu_allocate(const gv_physical *physical)
{
    const gv_allocator *allocator = &physical->loader->instance->arena.allocator;
    gv_gpu *gpu = gv_allocate(allocator, 1, physical->backend->gpu_bytes);
    if (gpu) {
        gpu->backend = physical->backend;
        gpu->allocator = allocator;
        gpu->physical = physical;
    }
    return gpu;
}

gv_status gv_gpu_open(const gv_physical *physical, const gv_gpu_desc *desc, gv_gpu **gpu, gv_error *error)
{
    *gpu = NULL;
    gv_gpu *opened = gv_gpu_allocate(physical);
    if (!opened)
        return GV_FAIL_MEMORY(error);
    opened->unclosed = desc->unclosed;
    gv_status status = opened->backend->open(opened, desc, error);
    if (status)
        gv_release(opened->allocator, opened);
    else
        *gpu = opened;
    return status;
}

void gv_gpu_close(gv_gpu *gpu)
{
    if (!gpu)
        return;
    if (gpu->hung && gv_gpu_reclaim(gpu, 0, NULL) && gpu->unclosed) {
        gpu->next_unclosed = atomic_exchange(gpu->unclosed, gpu);
        return;
    }
    if (gpu->hung) {
        gpu->physical->loader->has_hung_device = true;
        if (gpu->backend->abandon)
            gpu->backend->abandon(gpu);
    } else if (!gpu->borrowed) {
        gpu->backend->close(gpu);
    }
    gv_gpu_forget_kept(gpu);
    gv_release(gpu->allocator, gpu);
}

void gv_gpu_close_all(gv_gpu *unclosed)
{
    for (gv_gpu *gpu = unclosed, *next; gpu; gpu = next) {
        next = gpu->next_unclosed;
        gpu->unclosed = NULL;
        gv_gpu_close(gpu);
    }
}

gv_status gv_gpu_note(gv_gpu *gpu, gv_status status)
{
    if (status == GV_ERROR_DEVICE_LOST)
        gpu->lost = true;
    return status;
}

void gv_deliver(gv_submission *submission)
{
    const gv_gpu *gpu = submission->gpu;
    const gv_queue *queue = submission->queue;
    if (gpu->locks.lock)
        gpu->locks.lock(gpu->locks.user, queue->family, queue->index);
    submission->delivered_at = gv_now();
    submission->send(submission->work);
    if (gpu->locks.unlock)
        gpu->locks.unlock(gpu->locks.user, queue->family, queue->index);
}

void gv_gpu_submit(gv_submission *submission)
{
    gv_gpu *gpu = submission->gpu;
    if (gpu->submit_hook.deliver) {
        gpu->undelivered++;
        gpu->submit_hook.deliver(gpu->submit_hook.user, submission);
        gpu->undelivered--;
    } else {
        gv_deliver(submission);
    }
}

gv_status gv_gpu_wait(gv_gpu *gpu, gv_fence fence, double timeout_seconds, gv_error *error)
{
    return gv_gpu_note(gpu, gpu->backend->wait(gpu, fence, timeout_seconds > 0 ? timeout_seconds : 0, error));
}

bool gv_gpu_describe_fault(gv_gpu *gpu, char *text, size_t capacity)
{
    return gpu->lost && gpu->enabled & GV_CAN_DEVICE_FAULT && gpu->backend->describe_fault(gpu, text, capacity);
}

gv_status gv_gpu_list_matrices(gv_gpu *gpu, gv_arena *arena, gv_matrix_offers *offers, gv_error *error)
{
    *offers = (gv_matrix_offers){0};
    return gv_gpu_note(gpu, gpu->backend->list_matrices(gpu, arena, offers, error));
}

gv_status gv_semaphore_create(gv_gpu *gpu, bool timeline, uint64_t first_value, gv_semaphore *semaphore,
                              gv_error *error)
{
    *semaphore = 0;
    return gv_gpu_note(gpu, gpu->backend->create_semaphore(gpu, timeline, first_value, semaphore, error));
}
