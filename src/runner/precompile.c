/* Runs the `prepare` functions of a session's later checks on a thread, while its earlier checks run. */
#include "runner/precompile.h"

#include "base/memory.h"
#include "checks/common/context_fields.h"
#include "os/clock.h"
#include "os/thread.h"
#include "runner/catalog.h"

#include <stdatomic.h>

struct gv_precompiler {
    const gv_instance *instance;
    const gv_check *const *checks;
    size_t count;
    bool cuda;
    double deadline;
    gv_options options;
    gv_device_state device_state; /* its own, so that nothing is shared with the running check */
    gv_report *scratch;
    gv_thread *thread;
    _Atomic bool stopping, ticked, ended;
};

static const double look_seconds = 0.001;

static bool is_stopping(void *user)
{
    gv_precompiler *precompiler = user;
    precompiler->ticked = true;
    return precompiler->stopping;
}

/* False after an error. */
static bool prepare(gv_precompiler *precompiler, const gv_check *check)
{
    gv_check_context ctx = {
        .check = check,
        .options = &precompiler->options,
        .instance = precompiler->instance,
        .device_states = &precompiler->device_state,
        .device_count = 1,
        .result = gv_report_add_result(precompiler->scratch, NULL, check->info.id),
        .deadline = precompiler->deadline,
    };
    if (!ctx.result)
        return false;
    gv_begin_check(&ctx);
    if (gv_ok(&ctx))
        check->prepare(&ctx);
    gv_end_check(&ctx);
    return !ctx.error.status;
}

static bool is_to_prepare(const gv_check *check, bool cuda)
{
    return check->prepare && gv_is_cuda_check(check) == cuda;
}

static void run(void *user)
{
    gv_precompiler *precompiler = user;
    for (size_t i = 0; i < precompiler->count; i++) {
        const gv_check *check = precompiler->checks[i];
        /* The check will meet the same error, and report it. */
        if (is_to_prepare(check, precompiler->cuda) && !prepare(precompiler, check)) {
            gv_close_device_state(&precompiler->device_state);
            break;
        }
    }
    precompiler->ended = true;
}

gv_precompiler *gv_precompiler_start(const gv_check_context *ctx, const gv_check *const *checks, size_t count,
                                     bool cuda)
{
    size_t first = 0;
    while (first < count && !is_to_prepare(checks[first], cuda))
        first++;
    const gv_allocator *allocator = gv_allocator_of(ctx);
    gv_precompiler *precompiler = first < count ? gv_allocate(allocator, 1, sizeof *precompiler) : NULL;
    if (!precompiler)
        return NULL;
    precompiler->instance = ctx->instance;
    precompiler->checks = checks + first;
    precompiler->count = count - first;
    precompiler->cuda = cuda;
    precompiler->deadline = ctx->deadline;
    precompiler->options = *ctx->options;
    precompiler->options.progress = NULL;
    precompiler->options.cancelled = is_stopping;
    precompiler->options.user = precompiler;
    precompiler->device_state =
        (gv_device_state){.device = ctx->device_states->device, .physical = ctx->device_states->physical};
    precompiler->scratch = gv_report_create(allocator);
    precompiler->thread = precompiler->scratch ? gv_thread_start(allocator, run, precompiler) : NULL;
    return precompiler;
}

void gv_precompiler_stop(gv_precompiler *precompiler, gv_device_state *device_state)
{
    if (!precompiler)
        return;
    precompiler->stopping = true;
    gv_thread_join(precompiler->thread);
    gv_take_slots(device_state, &precompiler->device_state);
    gv_report_destroy(precompiler->scratch);
    gv_release(&precompiler->instance->arena.allocator, precompiler);
}

void gv_precompiler_finish(gv_precompiler *precompiler, gv_check_context *ctx)
{
    double began = gv_now();
    /*
     * Only the precompiler's own signs of life are passed on, so that a supervisor still sees a driver that has hung.
     */
    while (precompiler && precompiler->thread && !precompiler->ended && !ctx->error.status) {
        gv_sleep(look_seconds);
        if (atomic_exchange(&precompiler->ticked, false))
            gv_tick(ctx);
    }
    gv_precompiler_stop(precompiler, ctx->device_states);
    gv_exclude_from_budget(ctx, began);
}
