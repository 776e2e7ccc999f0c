/* A supervisor's life. */
#include "runner/supervisor/supervisor.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/environment.h"
#include "report/policy/rules.h"
#include "runner/catalog.h"
#include "runner/context.h"
#include "runner/supervisor/queue.h"

#include <math.h>
#include <string.h>

/* The kernel takes seconds to free a large GPU's memory. */
static const double dying_seconds = 15, unloading_seconds = 2;

/* A worker does not know that an engine is drawing on the GPU, and would take all the memory that is free. */
static const uint64_t lent_memory_bytes = 256 * GV_MIB;

static gv_status read_options(const gv_context *context, const gv_options *options, gv_options *given, gv_error *error)
{
    gv_status status = gv_options_validate(options, error);
    if (status)
        return status;
    gv_copy_sized(given, sizeof *given, options, "gv_options", NULL);
    if (context && context->borrowed && given->backend == GV_BACKEND_OPENCL)
        return GV_FAIL(error, GV_ERROR_ARGUMENT, "an engine's device is tested through Vulkan, and not through OpenCL");
    if (context && given->backend == GV_BACKEND_AUTO)
        given->backend = context->desc.backend;
    if (!given->isolate)
        return context ? GV_OK : GV_FAIL(error, GV_ERROR_ARGUMENT, "a run without a context needs the option isolate");
    if (given->check_count)
        return GV_FAIL(error, GV_ERROR_ARGUMENT,
                       "your own check %s cannot run in a worker process; run it separately, without isolate",
                       given->checks[0]->id);
    if (context && context->borrowed) {
        /* The engine itself holds the GPU. */
        given->share = true;
        if (!given->memory_bytes && !(given->memory_share > 0))
            given->memory_bytes = lent_memory_bytes;
    }
    return GV_OK;
}

static gv_status suit_context(gv_supervisor *self, gv_error *error)
{
    gv_context_desc desc = self->context->desc;
    if (self->lent || desc.backend == self->options.backend)
        return GV_OK;
    desc.size = sizeof desc;
    desc.allocator = &self->launcher.arena.allocator;
    desc.backend = self->options.backend;
    gv_status status = gv_context_create(&desc, &self->own_context, error);
    self->context = self->own_context;
    return status;
}

/* NVIDIA's OpenCL makes its queues with CUDA's driver. */
static bool needs_cuda_channels(const char *id)
{
    return gv_uses_cuda(id) ? strcmp(id, "cuda.installation") != 0 : gv_find_check(id)->flags & GV_CHECK_ALL_QUEUES;
}

/* CUDA takes 0.09 s less to start and stop with one channel to the GPU. Checks of several streams need all eight. */
static void spare_cuda_channels(gv_supervisor *self)
{
    static const char variable[] = "CUDA_DEVICE_MAX_CONNECTIONS";
    const gv_check_info *check;
    for (size_t i = 0; (check = gv_check_at(i)); i++)
        if (needs_cuda_channels(check->id) && gv_options_select(&self->options, check))
            return;
    if (!gv_environment(variable))
        gv_set_worker_variable(&self->launcher, variable, "1");
}

gv_status gv_supervisor_open(gv_context *context, const gv_options *options, gv_supervisor **supervisor,
                             gv_error *error)
{
    *supervisor = NULL;
    gv_options given;
    gv_status status = read_options(context, options, &given, error);
    if (status)
        return status;
    const gv_allocator *allocator = context ? &context->instance.arena.allocator : NULL;
    gv_supervisor *made = gv_allocate(allocator, 1, sizeof *made);
    if (!made)
        return GV_FAIL_MEMORY(error);
    made->context = context;
    made->lent = context && context->borrowed;
    made->options = given;
    made->policy_counts = !given.expect_gpus && !made->lent;
    /* Only the plan can tell a dead driver from a machine without GPUs, and it does not yet know the model. */
    if (made->policy_counts)
        made->options.expect_gpus = gv_fewest_expected_gpus(given.policy);
    made->started = gv_now();
    made->deadline = given.timeout_seconds > 0 ? made->started + given.timeout_seconds : INFINITY;
    made->stop_deadline = INFINITY;
    made->launcher.options = &made->options;
    made->launcher.arena.allocator = gv_keep_allocator(allocator);
    if (given.isolate)
        spare_cuda_channels(made);
    status = given.isolate ? gv_find_worker_program(&made->launcher, error) : suit_context(made, error);
    if (status)
        gv_supervisor_destroy(made);
    else
        *supervisor = made;
    return status;
}

gv_status gv_supervisor_create(const gv_options *options, gv_supervisor **supervisor, gv_error *error)
{
    *supervisor = NULL;
    gv_options given;
    gv_status status = gv_copy_sized(&given, sizeof given, options, "gv_options", error);
    given.isolate = true;
    return status ? status : gv_supervisor_open(NULL, &given, supervisor, error);
}

void gv_supervisor_destroy(gv_supervisor *supervisor)
{
    if (!supervisor)
        return;
    double now = gv_now(), limit = fmin(supervisor->stop_deadline, supervisor->deadline + GV_OVERRUN_SECONDS);
    gv_worker_finish(&supervisor->compiler, 0);
    for (size_t i = 0; i < supervisor->queue_count; i++)
        gv_worker_finish(&supervisor->queues[i].worker, fmin(now + dying_seconds, limit));
    gv_worker_finish(&supervisor->planner, fmin(now + unloading_seconds, limit));
    gv_context_destroy(supervisor->own_context);
    gv_allocator allocator = supervisor->launcher.arena.allocator;
    gv_arena_clear(&supervisor->launcher.arena);
    gv_release(&allocator, supervisor);
}
