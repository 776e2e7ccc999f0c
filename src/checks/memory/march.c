/* A run of sweeps over the claim on memory, each verifying what the one before it wrote. */
#include "checks/memory/march.h"

#include "checks/memory/diagnosis.h"
#include "checks/memory/tuning.h"

#include <math.h>
#include <string.h>

enum {
    SERIES_POINTS = 200
};

void gv_march_begin(gv_march *march, gv_check_context *ctx, const char *name)
{
    *march = (gv_march){.ctx = ctx, .claim = gv_claim_memory(ctx)};
    if (march->claim)
        march->claim->resident_bytes = march->claim->region.bytes;
    if (march->claim && gv_is_worth_tuning(ctx, &march->claim->region))
        gv_tune_sweeps(ctx, &march->claim->region);
    gv_march_name(march, name);
}

void gv_march_name(gv_march *march, const char *name)
{
    march->meter = march->meters;
    while (march->meter < march->meters + GV_MARCH_PATTERNS - 1 && march->meter->name &&
           strcmp(march->meter->name, name) != 0)
        march->meter++;
    march->meter->name = name;
}

/* A link that retries its transfers in silence shows only here, as bandwidth that falls while it heats. */
static void meter_sweep(gv_march *march, gv_sweep sweep, const gv_sweep_result *tally)
{
    gv_check_context *ctx = march->ctx;
    march->meter->bytes += (double)tally->bytes_moved;
    march->meter->seconds += tally->seconds;
    march->meter->scattered |= sweep.order == GV_SWEEP_SCATTERED;
    double bandwidth = (double)tally->bytes_moved / tally->seconds, now = gv_elapsed_seconds(ctx);
    gv_show_rate(ctx, bandwidth, "B/s");
    if (!sweep.verifies || !sweep.writes || now < march->next_point)
        return;
    if (!march->series)
        march->series = gv_result_add_series(gv_result_of(ctx), "bandwidth", "Memory bandwidth", "B/s");
    gv_series_add(march->series, now, bandwidth);
    march->next_point = now + gv_budget_seconds(ctx) / SERIES_POINTS;
}

static void step(gv_march *march, gv_sweep sweep)
{
    gv_check_context *ctx = march->ctx;
    if (!gv_ok(ctx) || march->failed)
        return;
    sweep.held = march->held;
    double began = gv_elapsed_seconds(ctx);
    gv_sweep_result tally = gv_run_sweep(ctx, &march->claim->region, sweep);
    gv_watch_residency(ctx, march->claim);
    if (sweep.verifies && gv_ok(ctx))
        march->orders_verified |= 1U << sweep.order;
    if (tally.errors) {
        march->failed = true;
        gv_failed_sweep failure = {march->meter->name, sweep, march->before,
                                   gv_elapsed_seconds(ctx) - march->written_at, tally};
        gv_report_failed_sweep(ctx, &march->claim->region, &failure);
    } else if (gv_ok(ctx)) {
        meter_sweep(march, sweep, &tally);
    }
    if (sweep.writes) {
        march->before = march->held;
        march->held = sweep.next;
        march->written_at = began;
    }
}

void gv_march_fill(gv_march *march, gv_pattern pattern)
{
    step(march, (gv_sweep){.writes = true, .next = pattern});
}

void gv_march_verify(gv_march *march, gv_sweep_order order)
{
    step(march, (gv_sweep){.verifies = true, .order = order});
}

void gv_march_replace(gv_march *march, gv_pattern pattern, gv_sweep_order order)
{
    step(march, (gv_sweep){.verifies = true, .writes = true, .next = pattern, .order = order});
}

void gv_march_swap_halves(gv_march *march)
{
    gv_pattern swapped = march->held;
    swapped.swapped = !swapped.swapped;
    gv_march_replace(march, swapped, GV_SWEEP_SWAP);
}

void gv_march_end(gv_march *march)
{
    if (!march->claim)
        return;
    for (gv_sweep_order order = GV_SWEEP_UP; order <= GV_SWEEP_SWAP; order++)
        if (march->orders_verified >> order & 1)
            gv_prove_sweep(march->ctx, &march->claim->region, order);
    if (!march->failed && march->orders_verified)
        gv_drop_moved_chunks(march->ctx, march->claim);
    gv_report_coverage(march->ctx, march->claim, march->orders_verified);
}

void gv_march_report_bandwidths(const gv_march *march)
{
    gv_check_context *ctx = march->ctx;
    if (!march->claim)
        return;
    /* Bandwidths are comparable only between claims of a like size. */
    const gv_options *options = gv_options_of(ctx);
    gv_fields *parameters = &gv_result_of(ctx)->parameters;
    gv_set_text(parameters, "preset", "%s", gv_preset_name(options->preset));
    if (options->memory_bytes || options->memory_share > 0)
        gv_set_number(parameters, "memory_bytes", (double)march->claim->plan.aim_bytes);

    double slowest = NAN;
    for (const struct gv_march_meter *meter = march->meters; meter < march->meters + GV_MARCH_PATTERNS; meter++) {
        if (!(meter->seconds > 0))
            continue;
        gv_measure(ctx, meter->bytes / meter->seconds, "B/s", "bandwidth.%s", meter->name);
        if (!meter->scattered)
            slowest = fmin(slowest, meter->bytes / meter->seconds);
    }
    gv_measure(ctx, slowest, "B/s", "bandwidth");
}
