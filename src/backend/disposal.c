/* Destroying a device's objects: at once, or later if work that gpuvet stopped waiting for may still use them. */
#include "backend/gpu.h"

#include "base/error.h"
#include "base/memory.h"
#include "os/clock.h"

#include <stdatomic.h>

static const double last_wait_seconds = 1;

typedef struct gv_kept_object {
    int kind;
    uint64_t handle;
    bool pending; /* a fence whose work had not ended */
    struct gv_kept_object *next;
} gv_kept_object;

static void dispose(gv_gpu *gpu, gv_kept_object object)
{
    if (!object.handle)
        return;
    if (!gpu->hung) {
        gpu->backend->destroy_object(gpu, object.kind, object.handle);
        return;
    }
    gv_kept_object *kept = gv_allocate(gpu->allocator, 1, sizeof *kept);
    if (!kept) {
        gpu->untracked_work |= object.pending;
        return;
    }
    *kept = object;
    /* The threads that compile may destroy objects too. */
    kept->next = atomic_exchange(&gpu->kept, kept);
}

void gv_gpu_dispose(gv_gpu *gpu, int kind, uint64_t handle)
{
    dispose(gpu, (gv_kept_object){.kind = kind, .handle = handle});
}

void gv_gpu_destroy_fence(gv_gpu *gpu, gv_fence fence, bool pending)
{
    if (pending && !gpu->hung && gv_gpu_wait(gpu, fence, last_wait_seconds, NULL) && !gpu->lost)
        gpu->hung = true;
    dispose(gpu, (gv_kept_object){.kind = GV_OBJECT_FENCE, .handle = fence, .pending = pending});
}

/* Takes the list off the device, in the order in which its objects were given up. */
static gv_kept_object *take_kept(gv_gpu *gpu)
{
    gv_kept_object *first = NULL;
    for (gv_kept_object *kept = atomic_exchange(&gpu->kept, NULL), *next; kept; kept = next) {
        next = kept->next;
        kept->next = first;
        first = kept;
    }
    return first;
}

static void release_kept(gv_gpu *gpu, bool destroy)
{
    for (gv_kept_object *kept = take_kept(gpu), *next; kept; kept = next) {
        next = kept->next;
        if (destroy)
            gpu->backend->destroy_object(gpu, kept->kind, kept->handle);
        else if (gpu->backend->abandon_object)
            gpu->backend->abandon_object(gpu, kept->kind, kept->handle);
        gv_release(gpu->allocator, kept);
    }
}

gv_status gv_gpu_reclaim(gv_gpu *gpu, double timeout_seconds, gv_error *error)
{
    if (gpu->untracked_work)
        return GV_FAIL(error, GV_ERROR_HOST_MEMORY, "the host had no memory for keeping track of unfinished work");
    double end = gv_now() + timeout_seconds;
    for (const gv_kept_object *kept = gpu->kept; kept; kept = kept->next) {
        gv_status status = kept->pending ? gv_gpu_wait(gpu, kept->handle, end - gv_now(), error) : GV_OK;
        if (status && !gpu->lost)
            return status;
    }
    release_kept(gpu, true);
    gpu->hung = gpu->proven_hung = false;
    return GV_OK;
}

void gv_gpu_forget_kept(gv_gpu *gpu)
{
    release_kept(gpu, false);
}
