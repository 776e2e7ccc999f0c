/* Waiting for a device, and the one rule by which a wait proves a hang. */
#include "checks/common/context.h"
#include "checks/common/context_fields.h"

#include "discovery/holders.h"
#include "os/clock.h"

#include <math.h>

/* Submissions are sized for a tenth of a second. A software device also compiles as it runs, on a busy host. */
static const double hang_seconds = 10, software_hang_seconds = 120;

/* Someone is waiting for `quick`, and a program that runs it in its own process may have set no timeout. */
static const double quick_stall_seconds = 30;

/* After a timeout or a cancellation, running work gets this long in all, so that what it uses can be freed at once. */
static const double wind_up_seconds = 1;

/* If a look takes longer, it was this process that stood still, and perhaps the work with it. */
static const double look_seconds = 0.02, longest_look_seconds = 0.5;

typedef struct wait {
    gv_poll *poll;
    void *user;
    const gv_device_state *device_state; /* may be NULL */
    const gv_batch *batch;               /* if that is what is awaited */
    bool winding_up;                     /* it goes on after the check's error */
} wait;

double gv_longest_stall_seconds(const gv_options *options)
{
    bool hurried = options->preset == GV_PRESET_QUICK && !options->isolate && !(options->timeout_seconds > 0);
    return hurried ? quick_stall_seconds : INFINITY;
}

/* Whether the work may be waiting its turn behind an engine's or another job's, which can take any time. */
static bool may_be_queued(const wait *self)
{
    const gv_device_state *device_state = self->device_state;
    if (!device_state)
        return false;
    if (device_state->gpu && device_state->gpu->borrowed)
        return !device_state->gpu->proven_hung && !gv_batch_has_started(self->batch);
    return gv_held_by(device_state->device) != NULL;
}

/* Another thread of the check may be waiting for an engine that has stopped stepping. */
static bool awaits_step(const wait *self)
{
    return self->device_state && self->device_state->gpu && self->device_state->gpu->undelivered;
}

static void run_out_of_patience(gv_check_context *ctx, const wait *self, bool queued, double waited)
{
    if (!gv_ok(ctx))
        return;
    if (queued) {
        gv_give_up(ctx, GV_ERROR_CANCELLED, "its work was still waiting after %.1f s, on a GPU that others use too",
                   waited);
        ctx->error_code = &gv_code_queue_busy;
        return;
    }
    gv_give_up(ctx, GV_ERROR_TIMEOUT, "work that should take 0.1 s had not finished after %.1f s", waited);
    if (self->batch)
        gv_batch_gpu(self->batch)->proven_hung = true;
}

static bool may_go_on(gv_check_context *ctx, const wait *self)
{
    if (gv_tick(ctx) || !self->winding_up)
        return gv_ok(ctx);
    if (ctx->error.status == GV_ERROR_TIMEOUT)
        return false;
    if (ctx->wind_up_deadline == 0 && gv_is_cut_short(ctx))
        ctx->wind_up_deadline = gv_now() + wind_up_seconds;
    return ctx->wind_up_deadline == 0 || gv_now() < ctx->wind_up_deadline;
}

/* Neither the run's timeout nor a cancellation shortens the patience: they end the wait without proving anything. */
static gv_status wait_for(gv_check_context *ctx, const wait *self)
{
    bool software = self->device_state && self->device_state->device->type == GV_DEVICE_SOFTWARE,
         queued = may_be_queued(self);
    double patience = software ? software_hang_seconds : hang_seconds, looked = gv_now(), waited = 0;
    do {
        /* The time is judged before the look, so that work which ended while this process stood still is seen. */
        bool last_look = waited >= patience, stalled = waited >= gv_longest_stall_seconds(ctx->options);
        gv_error error;
        gv_status status = self->poll(self->user, look_seconds, &error);
        if (status != GV_ERROR_TIMEOUT) {
            if (status)
                *gv_error_of(ctx) = error;
            return status;
        }
        double now = gv_now();
        waited += awaits_step(self) ? 0 : fmin(now - looked, longest_look_seconds);
        looked = now;
        if (queued && !may_be_queued(self)) {
            queued = false;
            waited = 0;
        } else if (last_look) {
            run_out_of_patience(ctx, self, queued, waited);
            break;
        } else if (stalled && gv_ok(ctx)) {
            gv_give_up(ctx, GV_ERROR_CANCELLED, "its work had not finished after %.1f s, and `quick` waits no longer",
                       waited);
            ctx->error_code = &gv_code_time_ran_out;
        }
    } while (may_go_on(ctx, self));
    return GV_ERROR_TIMEOUT;
}

bool gv_wait_until(gv_check_context *ctx, gv_poll *poll, void *user)
{
    if (gv_ok(ctx))
        wait_for(ctx, &(wait){.poll = poll, .user = user, .device_state = gv_device_state_of(ctx)});
    return gv_ok(ctx);
}

static gv_status poll_batch(void *batch, double seconds, gv_error *error)
{
    return gv_batch_wait(batch, seconds, error);
}

static gv_status wait_for_batch(gv_check_context *ctx, gv_batch *batch, bool winding_up)
{
    bool was_ok = gv_ok(ctx);
    size_t device_state = gv_device_state_of_batch(ctx, batch);
    gv_status status = wait_for(ctx, &(wait){poll_batch, batch, &ctx->device_states[device_state], batch, winding_up});
    if (was_ok && !gv_ok(ctx))
        ctx->error_device = device_state;
    return status;
}

bool gv_wait_for_batch(gv_check_context *ctx, gv_batch *batch)
{
    if (gv_ok(ctx))
        wait_for_batch(ctx, batch, false);
    return gv_ok(ctx);
}

void gv_wind_up(gv_check_context *ctx, gv_batch *batch)
{
    if (gv_batch_is_running(batch) && !gv_batch_gpu(batch)->hung &&
        wait_for_batch(ctx, batch, true) == GV_ERROR_TIMEOUT)
        gv_batch_gpu(batch)->hung = true;
}

static gv_status poll_earlier_work(void *gpu, double seconds, gv_error *error)
{
    return gv_gpu_reclaim(gpu, seconds, error);
}

void gv_await_earlier_run(gv_check_context *ctx)
{
    const gv_device_state *device_state = gv_device_state_of(ctx);
    if (device_state && device_state->gpu && device_state->gpu->borrowed && device_state->gpu->hung)
        gv_wait_until(ctx, poll_earlier_work, device_state->gpu);
}
