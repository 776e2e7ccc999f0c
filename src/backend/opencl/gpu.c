/* Opening and closing an OpenCL device, and waiting for it. */
#include "backend/opencl/gpu.h"

#include "base/error.h"
#include "base/memory.h"
#include "os/clock.h"
#include "os/folders.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    /* OpenCL makes any number, and spreads them over the hardware's. ROCm uses four of those. */
    QUEUES = 4
};

/* Work this young is polled without a pause, since a sleep would show in its time. */
static const double spin_seconds = 2e-3, pause_seconds = 100e-6, software_pause_seconds = 300e-6;

/* The first thing that the driver said of an error. It stays if the device hangs, as the driver may yet write it. */
typedef struct gv_cl_notice {
    gv_mutex mutex;
    char text[512];
} gv_cl_notice;

static void CL_CALLBACK keep_notice(const char *text, const void *details, size_t detail_bytes, void *user)
{
    (void)details;
    (void)detail_bytes;
    gv_cl_notice *notice = user;
    gv_mutex_lock(&notice->mutex);
    /* A refused allocation is no fault. */
    if (!notice->text[0] && text && !gv_matches_glob("*ALLOCATION*", text))
        snprintf(notice->text, sizeof notice->text, "%.*s", (int)strcspn(text, "\n"), text);
    gv_mutex_unlock(&notice->mutex);
}

bool gv_cl_describe_fault(gv_gpu *base, char *text, size_t capacity)
{
    gv_cl_notice *notice = gv_cl_gpu_of(base)->notice;
    gv_mutex_lock(&notice->mutex);
    snprintf(text, capacity, "%s", notice->text);
    gv_mutex_unlock(&notice->mutex);
    return text[0];
}

static gv_status create_queue(const gv_cl_gpu *gpu, cl_command_queue_properties properties, cl_command_queue *queue,
                              gv_error *error)
{
    cl_int result = CL_SUCCESS;
    cl_device_id device = gv_cl_physical_of(gpu->base.physical)->handle;
    *queue = gpu->cl->clCreateCommandQueue(gpu->context, device, properties, &result);
    return gv_cl_status(result, "clCreateCommandQueue", error);
}

static gv_status create_queues(gv_cl_gpu *gpu, uint32_t count, gv_error *error)
{
    gv_status status = GV_OK;
    for (uint32_t i = 0; !status && i < count; i++) {
        cl_command_queue queue;
        status = create_queue(gpu, CL_QUEUE_PROFILING_ENABLE, &queue, error);
        if (!status)
            gpu->base.queues[gpu->base.queue_count++] =
                (gv_queue){.handle = queue, .index = i, .computes = true, .timestamp_bits = 64};
    }
    if (!status)
        status = create_queue(gpu, 0, &gpu->filling, error);
    return status ? status : create_queue(gpu, 0, &gpu->mapping, error);
}

gv_status gv_cl_open(gv_gpu *base, const gv_gpu_desc *desc, gv_error *error)
{
    gv_cl_gpu *gpu = gv_cl_gpu_of(base);
    const gv_cl_physical *physical = gv_cl_physical_of(base->physical);
    if (desc->robust)
        return GV_FAIL(error, GV_ERROR_UNSUPPORTED, "OpenCL has no robust buffer access");
    gpu->cl = physical->cl;
    gpu->notice = gv_allocate(base->allocator, 1, sizeof *gpu->notice);
    if (!gpu->notice)
        return GV_FAIL_MEMORY(error);
    base->enabled = base->physical->offered;

    cl_int result = CL_SUCCESS;
    gpu->context = gpu->cl->clCreateContext(NULL, 1, &physical->handle, keep_notice, gpu->notice, &result);
    gv_status status = gv_cl_status(result, "clCreateContext", error);
    if (!status)
        status = create_queues(gpu, desc->all_queues ? QUEUES : 1, error);
    if (status)
        gv_cl_close(base);
    return status;
}

/* The notice stays, since the driver may still write to it. */
void gv_cl_abandon(gv_gpu *base)
{
    for (gv_cl_program *program = gv_cl_gpu_of(base)->programs, *next; program; program = next) {
        next = program->next;
        gv_release(base->allocator, program);
    }
}

void gv_cl_close(gv_gpu *base)
{
    gv_cl_gpu *gpu = gv_cl_gpu_of(base);
    const cl_icd_dispatch *cl = gpu->cl;
    for (const gv_cl_program *program = gpu->programs; program; program = program->next)
        cl->clReleaseProgram(program->handle);
    gv_cl_abandon(base);
    gv_cl_set_event(gpu, &gpu->last_fill, NULL);
    for (uint32_t i = 0; i < base->queue_count; i++)
        cl->clReleaseCommandQueue(base->queues[i].handle);
    if (gpu->filling)
        cl->clReleaseCommandQueue(gpu->filling);
    if (gpu->mapping)
        cl->clReleaseCommandQueue(gpu->mapping);
    if (gpu->context)
        cl->clReleaseContext(gpu->context);
    gv_release(base->allocator, gpu->notice);
}

void gv_cl_set_event(const gv_cl_gpu *gpu, cl_event *place, cl_event event)
{
    if (*place)
        gpu->cl->clReleaseEvent(*place);
    *place = event;
}

static void destroy_storage(const gv_cl_gpu *gpu, gv_cl_storage *storage)
{
    const cl_icd_dispatch *cl = gpu->cl;
    if (storage->mapped) {
        cl->clEnqueueUnmapMemObject(gpu->mapping, storage->pinned, storage->mapped, 0, NULL, NULL);
        cl->clFlush(gpu->mapping);
    }
    if (storage->pinned)
        cl->clReleaseMemObject(storage->pinned);
    if (storage->on_device) {
        cl->clReleaseMemObject(storage->on_device);
        gv_cl_physical_of(gpu->base.physical)->use->allocated_bytes -= storage->bytes;
    }
}

void gv_cl_destroy_object(const gv_gpu *base, int kind, uint64_t handle)
{
    const gv_cl_gpu *gpu = (const gv_cl_gpu *)base;
    void *object = gv_cl_object(handle);
    if (kind == GV_CL_KERNEL) {
        gpu->cl->clReleaseKernel(object);
        return;
    }
    if (kind == GV_CL_STORAGE)
        destroy_storage(gpu, object);
    else
        gv_cl_set_event(gpu, &((gv_cl_signal *)object)->event, NULL);
    gv_release(base->allocator, object);
}

void gv_cl_abandon_object(const gv_gpu *base, int kind, uint64_t handle)
{
    if (kind != GV_CL_KERNEL)
        gv_release(base->allocator, gv_cl_object(handle));
}

gv_status gv_cl_create_semaphore(gv_gpu *base, bool timeline, uint64_t first_value, gv_semaphore *semaphore,
                                 gv_error *error)
{
    (void)first_value;
    if (timeline)
        return GV_FAIL(error, GV_ERROR_UNSUPPORTED, "OpenCL has no timeline semaphores");
    *semaphore = (uintptr_t)gv_allocate(base->allocator, 1, sizeof(gv_cl_signal));
    return *semaphore ? GV_OK : GV_FAIL_MEMORY(error);
}

/* clWaitForEvents has no timeout, so it is called only for work that has ended, whose writes it makes visible. */
gv_status gv_cl_await(const gv_cl_gpu *gpu, gv_cl_signal signal, double timeout_seconds, gv_error *error)
{
    bool software = gv_physical_is_software(gpu->base.physical);
    for (double now = gv_now(), end = now + timeout_seconds;; now = gv_now()) {
        cl_int state = CL_QUEUED;
        cl_int result =
            gpu->cl->clGetEventInfo(signal.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (result == CL_SUCCESS && state == CL_COMPLETE)
            result = gpu->cl->clWaitForEvents(1, &signal.event);
        if (result != CL_SUCCESS || state <= CL_COMPLETE)
            return gv_cl_command_status(result == CL_SUCCESS ? state : result, error);
        if (now >= end)
            return GV_FAIL(error, GV_ERROR_TIMEOUT, "the device had not finished its work");
        if (software || now - signal.submitted_at > spin_seconds)
            gv_sleep(fmin(end - now, software ? software_pause_seconds : pause_seconds));
    }
}

static bool was_refused(const gv_cl_gpu *gpu, cl_event fill)
{
    cl_int state = CL_COMPLETE;
    gpu->cl->clGetEventInfo(fill, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state == CL_OUT_OF_RESOURCES || state == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

#define FAIL_REFUSED(error)                                                                                            \
    GV_FAIL(error, GV_ERROR_DEVICE_MEMORY, "the driver had no room for a buffer on its first use")

gv_status gv_cl_await_fill(const gv_cl_gpu *gpu, gv_cl_signal fill, double timeout_seconds, gv_error *error)
{
    gv_status status = gv_cl_await(gpu, fill, timeout_seconds, error);
    return status == GV_ERROR_DEVICE_LOST && was_refused(gpu, fill.event) ? FAIL_REFUSED(error) : status;
}

gv_status gv_cl_wait(gv_gpu *base, gv_fence fence, double timeout_seconds, gv_error *error)
{
    const gv_cl_signal *signal = gv_cl_object(fence);
    if (!signal->event)
        return GV_FAIL(error, GV_ERROR_ARGUMENT, "the work that is awaited was never submitted");
    gv_cl_gpu *gpu = gv_cl_gpu_of(base);
    gv_status status = gv_cl_await(gpu, *signal, timeout_seconds, error);
    if (status != GV_ERROR_DEVICE_LOST)
        return status;
    /* Work that waited for a refused fill ends with an error too, on a device that is well. */
    gv_mutex_lock(&gpu->mutex);
    bool refused = gpu->last_fill && was_refused(gpu, gpu->last_fill);
    gv_mutex_unlock(&gpu->mutex);
    return refused ? FAIL_REFUSED(error) : status;
}
