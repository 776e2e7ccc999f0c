/* A check context's beginning and end, its devices, and its sticky error. */
#include "checks/common/context.h"
#include "checks/common/context_fields.h"

#include "base/error.h"
#include "os/clock.h"
#include "os/host.h"
#include "report/model/storage.h"

#include <math.h>
#include <stdio.h>

void gv_begin_check(gv_check_context *ctx)
{
    ctx->arena.allocator = ctx->instance->arena.allocator;
    ctx->rng.state = gv_derive_seed(ctx->options->seed, ctx->check->info.id);
    ctx->started = gv_now();
    for (size_t i = 0; i < ctx->device_count; i++)
        ctx->device_states[i].worked = false;
    ctx->progress = (gv_progress){
        .size = sizeof(gv_progress),
        .device = ctx->check->info.scope == GV_SCOPE_DEVICE ? gv_device_of(ctx) : NULL,
        .check = ctx->check->info.id,
        .rate = NAN,
        .rate_unit = "",
    };
    gv_tick(ctx);
    gv_await_earlier_run(ctx);
    gv_exclude_from_budget(ctx, ctx->started);
}

static const gv_code *code_for(gv_status status)
{
    switch (status) {
    case GV_ERROR_HOST_MEMORY:
        return &gv_code_host_memory_unavailable;
    case GV_ERROR_DEVICE_MEMORY:
        return &gv_code_device_memory_unavailable;
    case GV_ERROR_UNSUPPORTED:
        return &gv_code_unsupported;
    case GV_ERROR_DEVICE_LOST:
        return &gv_code_device_lost;
    case GV_ERROR_TIMEOUT:
        return &gv_code_device_hung;
    case GV_ERROR_CANCELLED:
        return &gv_code_interrupted;
    case GV_ERROR_ARGUMENT:
        return &gv_code_internal_error;
    default:
        return &gv_code_driver_error;
    }
}

static gv_finding *report_error(gv_check_context *ctx)
{
    const gv_code *code = ctx->error_code ? ctx->error_code : code_for(ctx->error.status);
    const char *lead = code == &gv_code_device_lost   ? "The device was lost"
                       : code == &gv_code_device_hung ? "The device hung"
                                                      : "The check could not finish";
    gv_finding *finding = gv_result_add_finding(ctx->result, code, "%s: %s.", lead, ctx->error.message);
    if (finding && ctx->check->info.scope == GV_SCOPE_GROUP && code->verdict == GV_VERDICT_FAIL && ctx->device_count)
        finding->device_index = ctx->device_states[ctx->error_device].device->index;
    return finding;
}

/* How many devices did work. A check of the group names them, so that its pass counts for no other. */
static size_t count_workers(gv_check_context *ctx)
{
    bool shared = ctx->check->info.scope == GV_SCOPE_GROUP;
    double *indices =
        shared ? gv_arena_allocate(gv_report_arena(ctx->result->report), ctx->device_count, sizeof *indices) : NULL;
    size_t count = 0;
    for (size_t i = 0; i < ctx->device_count; i++) {
        if (indices)
            indices[count] = ctx->device_states[i].device->index;
        count += ctx->device_states[i].worked;
    }
    if (indices && count)
        gv_set_numbers(&ctx->result->parameters, "took_part", indices, count);
    return count;
}

gv_finding *gv_end_check(gv_check_context *ctx)
{
    gv_result *result = ctx->result;
    if (gv_ok(ctx))
        ctx->error_device = ctx->current;
    gv_check_wind_up(ctx);
    gv_finding *finding = ctx->error.status ? report_error(ctx) : NULL;
    gv_release_check_resources(ctx);

    if (result->verdict > GV_VERDICT_SKIP)
        result->reason = NULL;
    if (ctx->verified && !result->reason)
        gv_result_raise(result, GV_VERDICT_PASS);
    else if (!result->reason && result->verdict < GV_VERDICT_INCOMPLETE)
        gv_result_add_finding(result, &gv_code_nothing_verified, "The check ended without having compared anything.");
    result->tested_gpu = count_workers(ctx) && ctx->verified && !result->reason;
    result->seconds = gv_now() - ctx->started;
    if (result->tested_gpu && ctx->check->info.scope == GV_SCOPE_DEVICE)
        gv_measure(ctx, ctx->busy_seconds, "s", "seconds_busy");
    return finding;
}

bool gv_ok(const gv_check_context *ctx)
{
    return !ctx->error.status && !ctx->stopped;
}

const gv_options *gv_options_of(const gv_check_context *ctx)
{
    return ctx->options;
}

const gv_allocator *gv_allocator_of(const gv_check_context *ctx)
{
    return &ctx->instance->arena.allocator;
}

const gv_instance *gv_instance_of(const gv_check_context *ctx)
{
    return ctx->instance;
}

uint64_t gv_by_preset(const gv_check_context *ctx, uint64_t quick, uint64_t standard, uint64_t full)
{
    gv_preset preset = ctx->options->preset;
    return preset == GV_PRESET_QUICK ? quick : preset == GV_PRESET_FULL ? full : standard;
}

gv_rng *gv_rng_of(gv_check_context *ctx)
{
    return &ctx->rng;
}

uint32_t gv_random(gv_check_context *ctx)
{
    return (uint32_t)gv_rng_next(&ctx->rng);
}

size_t gv_device_count(const gv_check_context *ctx)
{
    return ctx->device_count;
}

void gv_use_device(gv_check_context *ctx, size_t position)
{
    if (position >= ctx->device_count)
        gv_give_up(ctx, GV_ERROR_ARGUMENT, "there is no device %zu", position);
    else
        ctx->current = position;
    if (gv_ok(ctx))
        ctx->error_device = ctx->current;
}

gv_device_state *gv_device_state_of(const gv_check_context *ctx)
{
    return ctx->device_count ? &ctx->device_states[ctx->current] : NULL;
}

const gv_device *gv_device_of(const gv_check_context *ctx)
{
    return ctx->device_count ? gv_device_state_of(ctx)->device : NULL;
}

bool gv_on_software(const gv_check_context *ctx)
{
    return ctx->device_count && gv_device_of(ctx)->type == GV_DEVICE_SOFTWARE;
}

gv_gpu *gv_gpu_of(gv_check_context *ctx)
{
    gv_device_state *device_state = gv_device_state_of(ctx);
    if (!device_state || !device_state->physical) {
        gv_give_up(ctx, GV_ERROR_UNSUPPORTED, "no back end offers this device");
        return NULL;
    }
    if (!device_state->gpu && gv_ok(ctx)) {
        double began = gv_now();
        gv_gpu_open(device_state->physical, &device_state->gpu_desc, &device_state->gpu, &ctx->error);
        gv_exclude_from_budget(ctx, began);
    }
    return device_state->gpu;
}

bool gv_on_vulkan(const gv_check_context *ctx)
{
    const gv_device_state *device_state = gv_device_state_of(ctx);
    return device_state && device_state->physical && device_state->physical->backend == &gv_backend_vulkan;
}

bool gv_drives_display(const gv_check_context *ctx, bool ask_driver)
{
    gv_monitor *monitor = gv_device_state_of(ctx)->monitor;
    return ask_driver && monitor ? gv_monitor_has_display(monitor) : gv_may_drive_display("", gv_device_of(ctx)->pci);
}

bool gv_can(gv_check_context *ctx, gv_capabilities capabilities)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    return gpu && (gpu->enabled & capabilities) == capabilities;
}

void **gv_slot(gv_check_context *ctx, const gv_slot_kind *kind)
{
    return gv_device_slot(gv_device_state_of(ctx), kind);
}

gv_error *gv_error_of(gv_check_context *ctx)
{
    return gv_ok(ctx) ? &ctx->error : &ctx->discarded;
}

void gv_give_up(gv_check_context *ctx, gv_status status, const char *format, ...)
{
    gv_error error = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    *gv_error_of(ctx) = error;
}

void gv_skip(gv_check_context *ctx, const char *format, ...)
{
    if (!gv_ok(ctx))
        return;
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    ctx->result->reason = gv_report_text(ctx->result->report, "%s", reason);
    ctx->stopped = true;
}
