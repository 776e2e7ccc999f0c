/* Starts CUDA once for a device, and makes its errors and its waits the check's. */
#include "checks/common/cuda/context.h"

#include "base/error.h"
#include "base/memory.h"
#include "checks/common/cuda/codes.h"
#include "checks/common/stress/units.h"
#include "cuda/release.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/libraries.h"

#include <string.h>

enum {
    MODEST_SHARE = 256
};

static void release_session(void *kept)
{
    gv_cuda_session *session = kept;
    if (session->module_count && gv_cuda_enter(&session->cuda)) {
        for (size_t i = 0; i < session->module_count; i++)
            gv_cuda_own(&session->cuda, GV_CUDA_MODULE, (uintptr_t)session->modules[i].handle);
        gv_cuda_leave(&session->cuda);
    }
    gv_cuda_close(&session->cuda);
    gv_release(session->allocator, session);
}

static const gv_slot_kind session_slot = {.release = release_session};

static void explain_mismatch(gv_cuda_session *session)
{
    gv_cuda_releases releases = gv_cuda_installed_releases((gv_function)session->cuda.driver.Init);
    gv_error cause = session->trouble;
    session->trouble_code = &gv_code_cuda_driver_mismatch;
    if (releases.library[0] && releases.module[0])
        gv_set_error(&session->trouble, cause.status, "its library is release %s and the kernel module is %s, so %s",
                     releases.library, releases.module, cause.message);
}

/* Vulkan and CUDA number devices differently, so only the UUID says which is which. */
static void find_by_uuid(gv_cuda_session *session, const gv_device_state *device_state)
{
    const gv_device *device = device_state->device;
    gv_cuda_devices devices;
    if (gv_cuda_read_devices(&session->cuda.driver, &devices, &session->trouble))
        return;
    bool divided = false;
    for (size_t i = 0; i < devices.count; i++) {
        const gv_cuda_device *candidate = &devices.items[i];
        if (device->uuid && strcmp(candidate->uuid, device->uuid) == 0) {
            session->cuda.device = *candidate;
            return;
        }
        divided |= candidate->mig && device->pci && strcmp(candidate->pci, device->pci) == 0;
    }
    /* gpuvet itself opens no GPU that the mask leaves out, so only an engine's can be hidden by it. */
    bool masked = device_state->gpu && device_state->gpu->borrowed && gv_environment("CUDA_VISIBLE_DEVICES");
    if (divided || masked)
        session->trouble_code = NULL;
    gv_set_error(&session->trouble, GV_ERROR_DRIVER, "%s",
                 divided  ? "CUDA offers only this GPU's MIG instances"
                 : masked ? "CUDA_VISIBLE_DEVICES hides the device from CUDA"
                          : "its driver lists no device with this UUID");
}

static void start(gv_cuda_session *session, const gv_device_state *device_state)
{
    if (device_state->device->vendor_id != GV_VENDOR_NVIDIA) {
        gv_set_error(&session->trouble, GV_ERROR_UNSUPPORTED, "CUDA runs only on NVIDIA's GPUs");
        return;
    }
    gv_status status = gv_cuda_start(&session->cuda.driver, &session->trouble);
    session->trouble_code = status == GV_ERROR_UNSUPPORTED ? NULL : &gv_code_cuda_unusable;
    if (session->cuda.driver.state == GV_CUDA_MISMATCHED)
        explain_mismatch(session);
    if (session->cuda.driver.state == GV_CUDA_NO_FABRIC)
        session->trouble_code = &gv_code_cuda_fabric_not_ready;
    if (status == GV_OK)
        find_by_uuid(session, device_state);

    /* Under nouveau, a libcuda that was left behind is no fault of the machine's. */
    gv_driver_kind driver_kind = device_state->physical ? device_state->physical->driver.kind : GV_DRIVER_UNKNOWN;
    if (session->trouble.status && session->trouble_code && driver_kind && driver_kind != GV_DRIVER_NVIDIA) {
        session->trouble_code = NULL;
        gv_set_error(&session->trouble, GV_ERROR_UNSUPPORTED, "the device does not run on NVIDIA's own driver");
    }
}

gv_cuda_session *gv_cuda_session_of(gv_check_context *ctx)
{
    if (!gv_ok(ctx))
        return NULL;
    void **slot = gv_slot(ctx, &session_slot);
    if (*slot)
        return *slot;
    gv_cuda_session *session = gv_allocate(gv_allocator_of(ctx), 1, sizeof *session);
    if (!session) {
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
        return NULL;
    }
    session->allocator = gv_allocator_of(ctx);
    double began = gv_now();
    start(session, gv_device_state_of(ctx));
    session->start_seconds = gv_now() - began;
    gv_exclude_from_budget(ctx, began);
    return *slot = session;
}

/* A lack of memory, a lost GPU or a bare refusal stays an ordinary error. The rest come from the machine's set-up. */
static void open_context(gv_check_context *ctx, gv_cuda_session *session)
{
    double began = gv_now();
    gv_cuda_open(&session->cuda);
    session->start_seconds += gv_now() - began;
    gv_exclude_from_budget(ctx, began);
    if (gv_cuda_ok(&session->cuda) || session->cuda.cause == GV_CUDA_CAUSE_REFUSAL)
        return;
    if (session->cuda.cause == GV_CUDA_CAUSE_FABRIC)
        session->trouble_code = &gv_code_cuda_fabric_not_ready;
    gv_error cause = session->cuda.error;
    if (gv_cuda_forgive(&session->cuda, GV_ERROR_DRIVER) || gv_cuda_forgive(&session->cuda, GV_ERROR_UNSUPPORTED))
        session->trouble = cause;
}

/* Hands the error over, and leaves the context fit for the next check if it can be. */
static void report_error(gv_check_context *ctx, gv_cuda *cuda, bool died_unreported)
{
    const gv_code *code = cuda->error.status == GV_ERROR_TIMEOUT ? &gv_code_device_hung : &gv_code_device_lost;
    if (died_unreported && !gv_ok(ctx))
        gv_blame_device(ctx, gv_find(ctx, code, "The device stopped working: %s.", cuda->error.message));
    gv_cuda_going(ctx, cuda);
    gv_cuda_forgive(cuda, cuda->error.status);
}

gv_cuda *gv_cuda_begin(gv_check_context *ctx)
{
    gv_cuda_session *session = gv_cuda_session_of(ctx);
    if (!session)
        return NULL;
    gv_cuda *cuda = &session->cuda;
    if (cuda->dead) {
        gv_find(ctx, &gv_code_not_run, "The check was not run, because CUDA had lost the device.");
        return NULL;
    }
    if (!session->trouble.status && !cuda->context)
        open_context(ctx, session);

    if (session->trouble.status && session->trouble_code)
        gv_blame_device(ctx, gv_find(ctx, session->trouble_code, "CUDA cannot be used: %s.", session->trouble.message));
    else if (session->trouble.status)
        gv_skip(ctx, "%s", session->trouble.message);
    else if (gv_cuda_enter(cuda))
        return cuda;
    report_error(ctx, cuda, false);
    return NULL;
}

void gv_cuda_end(gv_check_context *ctx, gv_cuda *cuda)
{
    if (!cuda)
        return;
    bool reported = cuda->dead && !gv_cuda_going(ctx, cuda), cut_short = !gv_ok(ctx);
    gv_cuda_leave(cuda);
    /* A check that was cut short may have left work waiting for a signal that it never gave, which is no hang. */
    reported |= cut_short && cuda->error.status == GV_ERROR_TIMEOUT;
    report_error(ctx, cuda, cuda->dead && !reported);
}

void gv_with_cuda(gv_check_context *ctx, void (*run)(gv_check_context *ctx, gv_cuda *cuda))
{
    gv_cuda *cuda = gv_cuda_begin(ctx);
    if (cuda && gv_cuda_going(ctx, cuda))
        run(ctx, cuda);
    gv_cuda_end(ctx, cuda);
}

static CUmodule kept_module(gv_cuda_session *session, const char *ptx)
{
    for (size_t i = 0; i < session->module_count; i++)
        if (session->modules[i].ptx == ptx)
            return session->modules[i].handle;
    CUmodule module = gv_cuda_load(&session->cuda, ptx);
    if (gv_cuda_ok(&session->cuda) && session->module_count < GV_COUNT(session->modules)) {
        gv_cuda_disown_last(&session->cuda);
        session->modules[session->module_count++] = (struct gv_cuda_module){ptx, module};
    }
    return module;
}

CUfunction gv_cuda_kernel(gv_check_context *ctx, const char *ptx, const char *name)
{
    gv_cuda_session *session = gv_cuda_session_of(ctx);
    if (!session)
        return NULL;
    double began = gv_now();
    CUfunction function = gv_cuda_function(&session->cuda, kept_module(session, ptx), name);
    gv_exclude_from_budget(ctx, began);
    return function;
}

bool gv_cuda_going(gv_check_context *ctx, gv_cuda *cuda)
{
    if (cuda->error.status == GV_ERROR_UNSUPPORTED)
        gv_skip(ctx, "%s", cuda->error.message);
    else if (cuda->error.status)
        gv_give_up(ctx, cuda->error.status, "%s", cuda->error.message);
    return gv_ok(ctx);
}

typedef struct event_wait {
    gv_cuda *cuda;
    CUevent event;
    bool pending;
} event_wait;

static gv_status poll(void *user, double seconds, gv_error *error)
{
    event_wait *waiting = user;
    gv_cuda *cuda = waiting->cuda;
    waiting->pending = !gv_cuda_poll(cuda, cuda->stream, waiting->event, seconds) && gv_cuda_ok(cuda);
    *error = cuda->error;
    return waiting->pending ? GV_ERROR_TIMEOUT : cuda->error.status;
}

bool gv_cuda_await_uncounted(gv_check_context *ctx, gv_cuda *cuda, CUevent event)
{
    const gv_error *error = gv_error_of(ctx);
    event_wait waiting = {cuda, event, false};
    if (gv_cuda_going(ctx, cuda) && gv_tick(ctx) && gv_wait_until(ctx, poll, &waiting))
        return true;
    if (waiting.pending && error->status == GV_ERROR_TIMEOUT)
        gv_cuda_fail(cuda, GV_ERROR_TIMEOUT, "CUDA work did not finish");
    return false;
}

bool gv_cuda_await(gv_check_context *ctx, gv_cuda *cuda, CUevent event)
{
    double began = gv_now();
    if (!gv_cuda_await_uncounted(ctx, cuda, event))
        return false;
    gv_note_gpu_work(ctx, began, gv_now() - began);
    return true;
}

bool gv_cuda_finish(gv_check_context *ctx, gv_cuda *cuda)
{
    return gv_cuda_await(ctx, cuda, NULL);
}

void gv_cuda_upload(gv_cuda *cuda, CUdeviceptr to, const void *pinned, size_t bytes)
{
    GV_CUDA_DO(cuda, MemcpyAsync, to, gv_cuda_address(pinned), bytes, cuda->stream);
}

bool gv_cuda_download(gv_check_context *ctx, gv_cuda *cuda, void *pinned, CUdeviceptr from, size_t bytes)
{
    GV_CUDA_DO(cuda, MemcpyAsync, gv_cuda_address(pinned), from, bytes, cuda->stream);
    return gv_cuda_finish(ctx, cuda);
}

size_t gv_cuda_modest_bytes(const gv_cuda *cuda, uint64_t wanted_bytes)
{
    return gv_round_up(gv_min(wanted_bytes, cuda->device.memory_bytes / MODEST_SHARE), GV_KIB);
}
