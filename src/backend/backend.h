/*
 * The device interface: the table that a back end fills in. Only src/backend calls through it.
 *
 * The code beside this file checks arguments, allocates each object zeroed, proves work by receipts, notes a lost
 * device, and keeps what unfinished work may use. So a back end only translates. Each of its structs begins with the
 * common one. After a create function fails, the destroy function is still called.
 */
#ifndef GV_BACKEND_BACKEND_H
#define GV_BACKEND_BACKEND_H

#include <gpuvet/status.h>

#include "backend/matrix.h"
#include "base/arena.h"

struct gv_batch;
struct gv_batch_sync;
struct gv_buffer;
struct gv_buffer_desc;
struct gv_gpu;
struct gv_gpu_desc;
struct gv_kernel;
struct gv_kernel_desc;
struct gv_loader;
struct gv_physical;

/* A back end's own handles; 0 is none. A fence tells that a submission has ended; a semaphore orders two queues. */
typedef uint64_t gv_fence, gv_semaphore;

/* The kinds of object for destroy_object. A back end numbers its further kinds from 1. */
enum {
    GV_OBJECT_FENCE = -1,
    GV_OBJECT_SEMAPHORE = -2,
};

/* The most that one batch holds. */
enum {
    GV_BATCH_LAUNCHES = 256,
    GV_BATCH_MARKS = 260,
    GV_MAX_WAITS = 128,
    GV_MAX_SIGNALS = 512,
};

typedef struct gv_buffer_range {
    const struct gv_buffer *buffer;
    uint64_t offset_bytes, bytes;
} gv_buffer_range;

typedef struct gv_backend {
    const char *name; /* as a report gives it */
    size_t loader_bytes, gpu_bytes, buffer_bytes, kernel_bytes, batch_bytes;

    /* Opens the drivers, and gives each device to gv_add_physical. */
    gv_status (*load)(struct gv_loader *loader, gv_error *error);
    void (*unload)(struct gv_loader *loader);

    /* What this process may still allocate of the main memory. */
    uint64_t (*free_bytes)(const struct gv_physical *physical);

    /* Sets `enabled` and the queues. If it fails, `close` is not called. */
    gv_status (*open)(struct gv_gpu *gpu, const struct gv_gpu_desc *desc, gv_error *error);
    void (*close)(struct gv_gpu *gpu);
    gv_status (*list_matrices)(struct gv_gpu *gpu, gv_arena *arena, gv_matrix_offers *offers, gv_error *error);
    bool (*describe_fault)(struct gv_gpu *gpu, char *text, size_t capacity);

    /* The other destroy functions hand their objects to gv_gpu_dispose, which calls this once no work can use them. */
    void (*destroy_object)(const struct gv_gpu *gpu, int kind, uint64_t handle);

    /* These take the places of `close` and `destroy_object` on a hung device, and call no driver. Both may be NULL. */
    void (*abandon)(struct gv_gpu *gpu);
    void (*abandon_object)(const struct gv_gpu *gpu, int kind, uint64_t handle);

    /* The memory must be the buffer's on return, and not just promised. */
    gv_status (*create_buffer)(struct gv_buffer *buffer, const struct gv_buffer_desc *desc, gv_error *error);
    void (*destroy_buffer)(struct gv_buffer *buffer);

    /* Several threads may create kernels at once. GV_ERROR_UNSUPPORTED if the back end has no build of that name. */
    gv_status (*create_kernel)(struct gv_kernel *kernel, const struct gv_kernel_desc *desc, gv_error *error);
    void (*destroy_kernel)(struct gv_kernel *kernel);

    /* A timeline, which needs GV_CAN_TIMELINE, starts at `first_value`. Any other is waited for once per signal. */
    gv_status (*create_semaphore)(struct gv_gpu *gpu, bool timeline, uint64_t first_value, gv_semaphore *semaphore,
                                  gv_error *error);

    /* Sets the batch's fence, which destroy_batch leaves alone. Threads may use different batches at once. */
    gv_status (*create_batch)(struct gv_batch *batch, gv_error *error);
    void (*destroy_batch)(struct gv_batch *batch);

    /* Recording, which `begin` starts afresh. Nothing runs yet. A command that cannot be recorded fails `end`. */
    gv_status (*begin)(struct gv_batch *batch, gv_error *error);
    /* For the dispatches that follow. The first range is the receipt, and the kernel's views come after it. */
    gv_status (*bind)(struct gv_batch *batch, const struct gv_kernel *kernel, const gv_buffer_range *ranges,
                      gv_error *error);
    /* `constants` has GV_PUSH_CONSTANT_BYTES. If `indirect` has a buffer, the group counts are read from there. */
    void (*dispatch)(struct gv_batch *batch, const struct gv_kernel *kernel, const void *constants,
                     const uint32_t groups[3], gv_buffer_range indirect);
    void (*copy)(struct gv_batch *batch, gv_buffer_range to, gv_buffer_range from);
    void (*fill)(struct gv_batch *batch, gv_buffer_range range, uint32_t word);
    /* With `to_host`, mapped buffers show what was written, at the latest when the wait ends. */
    void (*barrier)(struct gv_batch *batch, bool to_host);
    void (*timestamp)(struct gv_batch *batch, uint32_t mark);
    gv_status (*end)(struct gv_batch *batch, gv_error *error);

    /* Runs the recording, perhaps not for the first time, without waiting. It sees what the host wrote before. */
    gv_status (*submit)(struct gv_batch *batch, const struct gv_batch_sync *sync, gv_error *error);
    /* Must return GV_ERROR_TIMEOUT in time, whatever the device does. */
    gv_status (*wait)(struct gv_gpu *gpu, gv_fence fence, double timeout_seconds, gv_error *error);
    /* After a wait: sets the batch's `ticks` and `has_ticks`. It must not block. */
    gv_status (*read_timestamps)(struct gv_batch *batch, gv_error *error);
} gv_backend;

extern const gv_backend gv_backend_vulkan, gv_backend_opencl;

#endif
