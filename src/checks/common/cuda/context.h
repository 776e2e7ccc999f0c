/*
 * Between a check context and CUDA: starting it once for a device, and making its errors and its waits the check's.
 *
 * CUDA's error sticks to the gv_cuda, and reaches the check context in gv_cuda_going and in the waits. So compare data
 * only after one of those has returned true.
 */
#ifndef GV_CHECKS_COMMON_CUDA_CONTEXT_H
#define GV_CHECKS_COMMON_CUDA_CONTEXT_H

#include "checks/common/context.h"
#include "cuda/objects.h"

/* The flags of a check that needs CUDA alone. */
#define GV_CHECK_CUDA (GV_CHECK_WITHOUT_BACKEND | GV_CHECK_OUTSIDE_ENGINE)

/* What a device keeps between its CUDA checks. */
typedef struct gv_cuda_session {
    gv_cuda cuda;
    gv_error trouble;            /* why CUDA cannot be used on the device */
    const gv_code *trouble_code; /* NULL if that is a reason to skip */
    double start_seconds;
    struct gv_cuda_module {
        const char *ptx;
        CUmodule handle;
    } modules[20];
    size_t module_count;
    const gv_allocator *allocator;
} gv_cuda_session;

/* Starts the driver and finds the current device in it, but makes no context. NULL only after the check's error. */
gv_cuda_session *gv_cuda_session_of(gv_check_context *ctx);

/* Makes the current device's context current. NULL if it cannot, and the check is then skipped or incomplete. */
gv_cuda *gv_cuda_begin(gv_check_context *ctx);

/* Frees all that was created since, and reports any error. Accepts NULL. */
void gv_cuda_end(gv_check_context *ctx, gv_cuda *cuda);

/* Calls `run` between those two. */
void gv_with_cuda(gv_check_context *ctx, void (*run)(gv_check_context *ctx, gv_cuda *cuda));

/* A kernel of static PTX, which is compiled once for all the current device's checks. Its context must be current. */
CUfunction gv_cuda_kernel(gv_check_context *ctx, const char *ptx, const char *name);

/* Whether the check may go on. What is too new for the driver skips it. */
bool gv_cuda_going(gv_check_context *ctx, gv_cuda *cuda);

/* Wait for all the work on the context's stream, or for an event. They return gv_cuda_going. */
bool gv_cuda_finish(gv_check_context *ctx, gv_cuda *cuda);
bool gv_cuda_await(gv_check_context *ctx, gv_cuda *cuda, CUevent event);

/* The same, but the wait does not count as the GPU's work. The caller gives that to gv_note_gpu_work itself. */
bool gv_cuda_await_uncounted(gv_check_context *ctx, gv_cuda *cuda, CUevent event);

/* Copy on the context's stream, from and to pinned memory. Downloading finishes the stream. */
void gv_cuda_upload(gv_cuda *cuda, CUdeviceptr to, const void *pinned, size_t bytes);
bool gv_cuda_download(gv_check_context *ctx, gv_cuda *cuda, void *pinned, CUdeviceptr from, size_t bytes);

/* Limits a size to a small share of the device's memory, in whole KiB. */
size_t gv_cuda_modest_bytes(const gv_cuda *cuda, uint64_t wanted_bytes);

#endif
