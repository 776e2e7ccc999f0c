/* Running one check, with all that surrounds it: its requirements, telemetry, a lost device, and the baseline. */
#include "runner/session.h"

#include "os/clock.h"
#include "runner/device_filter.h"
#include "telemetry/codes.h"
#include "telemetry/gaps.h"

#include <string.h>

enum {
    MOST_LOSSES = 3
};

/* After a check as long as this, a fresh reading of the error counters costs little, and makes its errors its own. */
static const double long_check_seconds = 0.5;

/* Of the time to the run's timeout. A driver that is slow to answer must not take the checks' time. */
static const double first_reading_share = 0.1;

const gv_check_list gv_checks_telemetry = {.codes = gv_telemetry_codes};
const gv_check_list gv_checks_baseline = {.codes = gv_baseline_codes};

static void begin_check(gv_check_context *ctx, gv_session *session, const gv_check *check, gv_result *result)
{
    *ctx = (gv_check_context){
        .check = check,
        .options = &session->options,
        .instance = &session->context->instance,
        .device_states = session->device_states,
        .device_count = session->device_count,
        .result = result,
        .deadline = session->deadline,
    };
    /* Among several devices, one real GPU earns the full time. */
    for (size_t i = 0; i < session->device_count; i++) {
        double seconds = gv_options_seconds(&session->options, &check->info, session->device_states[i].device);
        ctx->budget_seconds = seconds > ctx->budget_seconds ? seconds : ctx->budget_seconds;
    }
    gv_begin_check(ctx);
}

static void meet_requirements(gv_check_context *ctx)
{
    const gv_check *check = ctx->check;
    if (check->info.scope != GV_SCOPE_DEVICE)
        return;
    if (gv_ok(ctx))
        gv_make_room(gv_device_state_of(ctx), check->flags & GV_CHECK_CLAIMS_MEMORY);
    if (check->flags & GV_CHECK_WITHOUT_BACKEND)
        return;
    const gv_physical *physical = gv_device_state_of(ctx)->physical;
    if (check->flags & GV_CHECK_VULKAN_ONLY && physical && !gv_on_vulkan(ctx)) {
        gv_skip(ctx, "it tests Vulkan's own behaviour, and the device is tested through %s", physical->backend->name);
        return;
    }
    const gv_gpu *gpu = gv_gpu_of(ctx);
    gv_capabilities missing = gpu ? check->needs & ~gpu->enabled : 0;
    if (gpu && missing & gpu->physical->unknown)
        gv_skip(ctx, "this build's Vulkan headers are too old for it");
    else if (missing & ~(gpu ? gpu->physical->offered : 0))
        gv_skip(ctx, "the device does not support %s", gv_capability_name(missing & ~gpu->physical->offered));
    else if (missing)
        gv_skip(ctx, "the device supports %s, but it is not enabled", gv_capability_name(missing));
}

/* Whether the device, opened afresh, gives a known answer. */
static bool comes_back(gv_session *session, size_t device_state, const gv_check *check)
{
    gv_report *scratch = gv_report_create(&session->context->instance.arena.allocator);
    gv_result *result = gv_report_add_result(scratch, NULL, check->info.id);
    bool back = false;
    if (result) {
        gv_check_context ctx;
        begin_check(&ctx, session, check, result);
        gv_use_device(&ctx, device_state);
        back = gv_expect_known_answer(&ctx);
        gv_end_check(&ctx);
    }
    gv_report_destroy(scratch);
    return back;
}

static void recover(gv_session *session, size_t position, const gv_check *check, gv_finding *finding)
{
    gv_device_state *device_state = &session->device_states[position];
    char account[512];
    if (gv_gpu_describe_fault(device_state->gpu, account, sizeof account))
        gv_set_text(gv_evidence(finding), "device_fault", "%s", account);
    if (device_state->gpu->borrowed) {
        session->halt = "the engine's device was lost";
        return;
    }
    gv_close_device_gpu(device_state);
    bool back = comes_back(session, position, check);
    gv_set_flag(gv_evidence(finding), "came_back", back);
    if (finding)
        finding->message = gv_report_text(finding->evidence.report, "%s It %s when it was opened again.",
                                          finding->message, back ? "came back" : "did not come back");
    if (!back)
        session->halt = "the device was lost and did not come back";
    else if (++session->losses == MOST_LOSSES)
        session->halt = "the device kept being lost";
}

/* A loss may show only behind another error, or while the check's resources are freed. */
static gv_finding *finding_of_loss(const gv_session *session, const gv_device_state *device_state, gv_result *result)
{
    int64_t index = session->scope == GV_SCOPE_GROUP ? (int64_t)device_state->device->index : -1;
    for (size_t i = 0; i < result->finding_count; i++)
        if (strcmp(result->findings[i]->code, gv_code_device_lost.name) == 0 &&
            result->findings[i]->device_index == index)
            return result->findings[i];
    gv_finding *finding = gv_result_add_finding(result, &gv_code_device_lost, "The device was lost.");
    if (finding)
        finding->device_index = index;
    return finding;
}

/* A check that was cut short may have left work waiting for a signal that it never gave, which is no fault. */
static void note_hang(gv_session *session, const gv_device_state *device_state, gv_result *result)
{
    session->halt = session->halt ? session->halt : "earlier work on the device never finished";
    if (result->verdict >= GV_VERDICT_INCOMPLETE)
        return;
    gv_finding *finding =
        gv_result_add_finding(result, &gv_code_device_hung, "Work that the check left running never finished.");
    if (finding && session->scope == GV_SCOPE_GROUP)
        finding->device_index = device_state->device->index;
}

static void handle_losses(gv_session *session, const gv_check *check, gv_result *result)
{
    for (size_t i = 0; i < session->device_count; i++) {
        const gv_device_state *device_state = &session->device_states[i];
        if (device_state->gpu && device_state->gpu->lost)
            recover(session, i, check, finding_of_loss(session, device_state, result));
        else if (device_state->gpu && device_state->gpu->hung)
            note_hang(session, device_state, result);
    }
}

/* An engine's `quick` has no time to start the driver's library. */
static bool is_unwatched(const gv_session *session)
{
    return session->options.preset == GV_PRESET_QUICK && session->context->borrowed;
}

/* Errors are counted from a first reading, for which `quick` does not wait. */
static void open_monitors(gv_session *session)
{
    bool quick = session->options.preset == GV_PRESET_QUICK, first = false;
    for (size_t i = 0; i < session->device_count; i++) {
        gv_device_state *device_state = &session->device_states[i];
        first |= !device_state->monitor_decided;
        device_state->monitor_decided |= is_unwatched(session);
        gv_device_monitor(device_state, &session->context->instance.arena.allocator);
    }
    if (quick || !first)
        return;
    double deadline = gv_now() + first_reading_share * (session->deadline - gv_now());
    for (size_t i = 0; i < session->device_count; i++)
        gv_monitor_begin(session->device_states[i].monitor);
    for (size_t i = 0; i < session->device_count; i++)
        gv_monitor_refresh(session->device_states[i].monitor, deadline);
}

/*
 * The checks of the system put no work on a device. Giving them no span also keeps NVML from starting, in `quick`,
 * while the device is being opened: the two hold each other up, whereas compiling kernels hides it.
 */
static bool has_span(const gv_check *check)
{
    return !gv_is_in_category(check->info.id, GV_CATEGORY_SYSTEM);
}

/* The precompilers start once the device is open, since they would hold that up. */
static void manage_precompiler(gv_session *session, gv_check_context *ctx)
{
    if (ctx->check->prepare) {
        gv_precompiler **own = gv_is_cuda_check(ctx->check) ? &session->cuda_precompiler : &session->precompiler;
        gv_precompiler_finish(*own, ctx);
        *own = NULL;
        session->may_precompile = false;
    } else if (session->may_precompile && has_span(ctx->check) && gv_ok(ctx)) {
        const gv_check *const *later = session->checks + session->next;
        session->precompiler = gv_precompiler_start(ctx, later, session->check_count - session->next, false);
        session->cuda_precompiler = gv_precompiler_start(ctx, later, session->check_count - session->next, true);
        session->may_precompile = false;
    }
}

static void judge_gaps(const gv_session *session, const gv_device_state *device_state, gv_result *result)
{
    gv_device *device = gv_report_device(result->report, device_state->device->index);
    if (!is_unwatched(session))
        gv_monitor_judge_gaps(device_state->monitor, device, session->context->borrowed, result);
    else if (device && device->type != GV_DEVICE_SOFTWARE)
        gv_note_no_health(&device->notes, "`quick` on an engine's device has no time for them");
}

static void judge_device(gv_session *session, const gv_check_context *ctx, const gv_device_state *device_state)
{
    gv_result *result = ctx->result;
    bool failed = result->verdict == GV_VERDICT_FAIL, disruptive = ctx->check->flags & GV_CHECK_DISRUPTIVE;
    bool last = !gv_session_next(session) || session->halt || (failed && session->options.fail_fast);
    bool cancelled = ctx->error.status == GV_ERROR_CANCELLED;
    if (!cancelled && (last || failed || disruptive || result->seconds >= long_check_seconds))
        gv_monitor_refresh(device_state->monitor, session->deadline);
    if (disruptive)
        gv_monitor_excuse_program_faults(device_state->monitor);
    /* What is seen during a skipped check waits for one that runs. */
    if (result->reason && !last)
        return;

    size_t known = result->finding_count;
    gv_monitor_judge(device_state->monitor, result);
    if (last && !cancelled)
        judge_gaps(session, device_state, result);
    for (size_t i = known; session->scope == GV_SCOPE_GROUP && i < result->finding_count; i++)
        result->findings[i]->device_index = device_state->device->index;
}

static void read_monitors(gv_session *session, const gv_check_context *ctx)
{
    gv_result *result = ctx->result;
    bool alone = session->scope == GV_SCOPE_DEVICE;
    if (alone && has_span(ctx->check) && !result->reason)
        gv_monitor_measure(session->device_states->monitor, result);
    for (size_t i = 0; i < session->device_count; i++)
        judge_device(session, ctx, &session->device_states[i]);
    gv_device *device = alone ? gv_report_device(result->report, session->device_states->device->index) : NULL;
    if (device)
        gv_monitor_describe(session->device_states->monitor, &device->facts);
}

static void compare_speeds(gv_session *session, gv_result *result)
{
    gv_device_state *device_state = session->device_states;
    /* The report's copy of the device has its power limit. */
    const gv_device *described = gv_report_device(result->report, device_state->device->index);
    gv_compare_with_baseline(&device_state->comparison, session->options.baseline,
                             described ? described : device_state->device, result);
    if (!gv_session_next(session))
        gv_conclude_comparison(&device_state->comparison, result);
}

void gv_run_check(gv_session *session, const gv_check *check, gv_result *result)
{
    if (!gv_filter_devices(session, check, result))
        return;
    bool watched = session->scope != GV_SCOPE_HOST;
    if (watched)
        open_monitors(session);
    gv_check_context ctx;
    begin_check(&ctx, session, check, result);
    meet_requirements(&ctx);
    manage_precompiler(session, &ctx);
    for (size_t i = 0; has_span(check) && i < session->device_count; i++)
        gv_monitor_begin(session->device_states[i].monitor);
    if (gv_ok(&ctx))
        check->run(&ctx);
    gv_end_check(&ctx);

    if (ctx.error.status == GV_ERROR_TIMEOUT)
        session->halt = "the device had hung";
    handle_losses(session, check, result);
    if (watched)
        read_monitors(session, &ctx);
    if (session->scope == GV_SCOPE_DEVICE)
        compare_speeds(session, result);
    if (result->finding_count)
        result->reason = NULL;
}
