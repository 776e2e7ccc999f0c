/* A check's time: its rounds, its progress, and the limits on both. */
#include "checks/common/context.h"
#include "checks/common/context_fields.h"

#include "os/clock.h"

#include <math.h>

static const double tick_seconds = 0.05;

double gv_budget_seconds(const gv_check_context *ctx)
{
    return ctx->budget_seconds;
}

double gv_elapsed_seconds(const gv_check_context *ctx)
{
    return gv_now() - ctx->started - ctx->excluded_seconds;
}

double gv_seconds_left(const gv_check_context *ctx)
{
    return gv_budget_seconds(ctx) - gv_elapsed_seconds(ctx);
}

void gv_exclude_from_budget(gv_check_context *ctx, double since)
{
    if (!(ctx->check->flags & GV_CHECK_TESTS_SETUP))
        ctx->excluded_seconds += gv_now() - since;
}

bool gv_is_stepped(const gv_check_context *ctx)
{
    const gv_device_state *device_state = gv_device_state_of(ctx);
    return device_state && device_state->gpu && device_state->gpu->submit_hook.deliver;
}

double gv_submission_seconds(const gv_check_context *ctx)
{
    const gv_device_state *device_state = gv_device_state_of(ctx);
    return device_state && device_state->gpu && device_state->gpu->borrowed ? 0.002 : 0.1;
}

static void report_progress(gv_check_context *ctx)
{
    double now = gv_now();
    if (!ctx->options->progress || now - ctx->last_progress < tick_seconds)
        return;
    ctx->last_progress = now;
    ctx->progress.share_done = ctx->budget_seconds > 0 ? fmin(gv_elapsed_seconds(ctx) / ctx->budget_seconds, 1) : 0;
    ctx->options->progress(ctx->options->user, &ctx->progress);
}

static bool is_cancelled(const gv_check_context *ctx)
{
    return ctx->options->cancelled && ctx->options->cancelled(ctx->options->user);
}

bool gv_is_cut_short(const gv_check_context *ctx)
{
    return ctx->error.status == GV_ERROR_CANCELLED || gv_now() >= ctx->deadline || is_cancelled(ctx);
}

bool gv_tick(gv_check_context *ctx)
{
    report_progress(ctx);
    if (is_cancelled(ctx))
        gv_give_up(ctx, GV_ERROR_CANCELLED, "the run was interrupted");
    if (gv_ok(ctx) && gv_now() >= ctx->deadline) {
        gv_give_up(ctx, GV_ERROR_CANCELLED, "the run reached its timeout");
        ctx->error_code = &gv_code_time_ran_out;
    }
    return gv_ok(ctx);
}

bool gv_next_round(gv_check_context *ctx)
{
    double now = gv_elapsed_seconds(ctx), last_round = now - ctx->round_started;
    ctx->round_started = now;
    bool first = ctx->rounds++ == 0;
    bool fits = now + last_round <= ctx->budget_seconds;
    return (first || (fits && ctx->result->verdict != GV_VERDICT_FAIL)) && gv_tick(ctx);
}

void gv_pause(gv_check_context *ctx, double seconds)
{
    double end = gv_now() + seconds;
    while (gv_now() < end && gv_tick(ctx))
        gv_sleep(fmin(end - gv_now(), tick_seconds));
}

void gv_show_rate(gv_check_context *ctx, double rate, const char *unit)
{
    ctx->progress.rate = rate;
    ctx->progress.rate_unit = unit;
}

void gv_count_errors(gv_check_context *ctx, uint64_t errors)
{
    ctx->progress.errors += errors;
}
