/* An OpenCL context on one device, with its queues, and the objects that are destroyed through it. */
#ifndef GV_BACKEND_OPENCL_GPU_H
#define GV_BACKEND_OPENCL_GPU_H

#include "backend/gpu.h"
#include "backend/opencl/physical.h"

/* The kinds of object for gv_gpu_dispose. */
enum {
    GV_CL_STORAGE = 1,
    GV_CL_KERNEL,
};

/* A fence or a semaphore: the last event of the submission that signalled it. */
typedef struct gv_cl_signal {
    cl_event event; /* NULL if there is none */
    double submitted_at;
} gv_cl_signal;

/* What lies behind a buffer, and may outlive it. */
typedef struct gv_cl_storage {
    uint64_t bytes;
    cl_mem on_device; /* a mapped buffer has one only once a kernel or a fill has needed it */
    cl_mem pinned;    /* a mapped buffer's; no command names it */
    void *mapped;
} gv_cl_storage;

/* A built program, kept until the device closes: many checks use one kernel, and a build takes tenths of a second. */
typedef struct gv_cl_program {
    cl_program handle;
    struct gv_cl_program *next;
    char text[];
} gv_cl_program;

typedef struct gv_cl_gpu {
    gv_gpu base;
    const cl_icd_dispatch *cl;
    cl_context context;
    /* Allocating has queues of its own, so that it waits for no check's work, and mapping for none at all. */
    cl_command_queue filling, mapping;
    struct gv_cl_notice *notice;
    gv_mutex mutex;     /* guards what follows, and the making of a mapped buffer's `on_device` */
    cl_event last_fill; /* of a new buffer, if that had not ended when the buffer was handed out; else NULL */
    gv_cl_program *programs;
} gv_cl_gpu;

static inline gv_cl_gpu *gv_cl_gpu_of(gv_gpu *gpu)
{
    return (gv_cl_gpu *)gpu;
}

/* The object behind one of this back end's handles. */
static inline void *gv_cl_object(uint64_t handle)
{
    return (void *)(uintptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* Takes over the event, which may be NULL, and lets go of the one that was there. */
void gv_cl_set_event(const gv_cl_gpu *gpu, cl_event *place, cl_event event);

/* GV_ERROR_TIMEOUT if the event's command, whose queue must have been flushed, has not ended in time. */
gv_status gv_cl_await(const gv_cl_gpu *gpu, gv_cl_signal signal, double timeout_seconds, gv_error *error);

/* The same for the first use of a buffer, which a driver that has no room for it may end with any lack of resources. */
gv_status gv_cl_await_fill(const gv_cl_gpu *gpu, gv_cl_signal fill, double timeout_seconds, gv_error *error);

/* For the back end's table. */
gv_status gv_cl_open(gv_gpu *base, const gv_gpu_desc *desc, gv_error *error);
void gv_cl_close(gv_gpu *base);
bool gv_cl_describe_fault(gv_gpu *base, char *text, size_t capacity);
void gv_cl_destroy_object(const gv_gpu *base, int kind, uint64_t handle);
void gv_cl_abandon(gv_gpu *base);
void gv_cl_abandon_object(const gv_gpu *base, int kind, uint64_t handle);
gv_status gv_cl_create_semaphore(gv_gpu *base, bool timeline, uint64_t first_value, gv_semaphore *semaphore,
                                 gv_error *error);
gv_status gv_cl_wait(gv_gpu *base, gv_fence fence, double timeout_seconds, gv_error *error);

#endif
