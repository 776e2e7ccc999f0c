/*
 * Runs one tensor kernel on every compute unit, round after round, and judges each round while the GPU works on the
 * next.
 *
 * All blocks do the same work. The host checks every element of one that is in the majority, and works out from those
 * half of the digest that each block must have. The other half covers the fresh operands, and is voted on.
 */
#include "checks/common/matrix/rounds.h"

#include "base/statistics.h"
#include "os/clock.h"

#include <math.h>
#include <stdio.h>

enum {
    FIRST_ITERATIONS = 16,
    MOST_ITERATIONS = 1 << 15,
    LEAST_WHOLE_ROUNDS = 2, /* one shows whether sums are exact, and the next is held to it */
    LEAST_NORMAL_ROUNDS = 2,
    LEAST_LAUNCHES_IN_TIME = 8,
    KEPT_RATES = 256,
};

static const double whole_share = 0.3;

/* About three times what the host needs for a column's reference, so that the GPU never waits. */
static const double launch_seconds_per_column = 80e-6;

typedef struct run {
    gv_check_context *ctx;
    const gv_mma_launcher *launcher;
    const gv_mma_shape *shape;
    char work[48];
    gv_units *units;
    uint32_t blocks, iterations;
    double launch_seconds;
    gv_rng rng;
    gv_mma_launch launches[GV_MMA_SLOTS];

    gv_vote *votes;
    gv_mma_reference reference;
    size_t judged;
    double timed_operations, timed_seconds;
    double latest_rates[KEPT_RATES];
    size_t timed_launches;
    gv_tensor_figures figures;
} run;

static void issue(run *r, size_t slot, gv_mma_data data, bool first_timed)
{
    gv_mma_operands *operands = r->launcher->operands[slot];
    gv_mma_draw(r->shape, data, &r->rng, operands);
    r->launches[slot] = (gv_mma_launch){slot, operands, r->iterations, (uint32_t)gv_rng_next(&r->rng), first_timed};
    r->launcher->issue(r->launcher->user, &r->launches[slot]);
}

/* Waits for the launch. False if a warp cannot prove that it ran. */
static bool collect_votes(run *r, const gv_mma_launch *ended)
{
    const gv_warp_record *all = r->launcher->await_records(r->launcher->user, ended->slot);
    if (!all)
        return false;
    uint32_t warps = r->shape->layout->warps;
    size_t unsigned_warps = gv_collect_block_votes(all, r->blocks, warps, ended->nonce + ended->iterations, r->votes);
    gv_expect(r->ctx, !unsigned_warps, &gv_code_work_not_done,
              "The GPU did not do its work: in %s, %zu of %u warps did not sign for it.", r->work, unsigned_warps,
              r->blocks * warps);
    return !unsigned_warps;
}

/* How many blocks share this one's wrong results. Those can be damaged after the vote, so a second block is read. */
static uint32_t count_alike(run *r, const gv_mma_launch *ended, size_t sampled)
{
    uint64_t digest = r->votes[sampled].digest;
    size_t second = gv_find_block_vote(r->votes, r->blocks, sampled + 1, digest);
    const uint32_t *results = r->launcher->fetch_results(r->launcher->user, ended->slot, second);
    if (results && !gv_mma_compare(r->shape, &r->reference, results, r->figures.exact).wrong)
        return 1;
    return (uint32_t)gv_count_votes(r->votes, r->blocks, digest);
}

static void report_sampled_group(run *r, const gv_mma_comparison *comparison, uint32_t alike)
{
    gv_finding *finding =
        gv_find(r->ctx, alike == r->blocks ? &gv_code_repeatable_wrong_result : &gv_code_varying_wrong_result,
                "In %s, %u of %u blocks gave an answer in which %llu elements differ from the host's.", r->work, alike,
                r->blocks, (unsigned long long)comparison->wrong);
    gv_fields *evidence = gv_evidence(finding);
    gv_set_text(evidence, "work", "%s", r->work);
    gv_set_number(evidence, "errors", (double)comparison->wrong);
    gv_set_number(evidence, "row", (double)comparison->row);
    gv_set_number(evidence, "column", (double)comparison->column);
    gv_set_text(evidence, "expected", "%.17g", comparison->expected);
    gv_set_text(evidence, "found", "%.17g", comparison->found);
    gv_count_errors(r->ctx, comparison->wrong);
}

static bool judge(run *r, const gv_mma_launch *ended)
{
    gv_mma_compute(r->shape, ended->operands, &r->reference);
    if (!collect_votes(r, ended))
        return false;
    uint64_t majority = gv_majority(r->votes, r->blocks);
    size_t block = gv_find_block_vote(r->votes, r->blocks, r->judged, majority);
    const uint32_t *sampled_group = r->launcher->fetch_results(r->launcher->user, ended->slot, block);
    if (!sampled_group)
        return false;

    /* No specification promises exact sums of floats, so they are demanded only of a device that first gave them. */
    gv_mma_comparison comparison = gv_mma_compare(r->shape, &r->reference, sampled_group, r->figures.exact);
    if (r->judged++ == 0)
        r->figures.exact = !comparison.inexact;
    r->figures.worst_error = fmax(r->figures.worst_error, comparison.worst);
    if (comparison.wrong) {
        report_sampled_group(r, &comparison, count_alike(r, ended, block));
        return false;
    }
    uint32_t checked = 0;
    for (size_t warp = 0; warp < r->shape->layout->warps; warp++)
        checked += gv_mma_digest(r->shape, sampled_group, warp, ended->iterations);
    return gv_expect_votes(r->ctx, r->units, r->votes, r->blocks, gv_right_block_vote(majority, checked), r->work);
}

/* Sizes later launches by this one. Whole numbers draw less power than real data, so they are left out of the rate. */
static void note_time(run *r, const gv_mma_launch *ended)
{
    double seconds = r->launcher->seconds(r->launcher->user, ended->slot);
    if (seconds > 0)
        r->iterations = (uint32_t)fmax(fmin(ended->iterations * r->launch_seconds / seconds, MOST_ITERATIONS), 1);
    r->figures.operand_sets += gv_mma_operand_sets(r->shape, ended->iterations);
    r->figures.seconds += seconds;
    if (ended->operands->data != GV_MMA_NORMAL)
        return;
    double operations = gv_mma_operations(r->shape) * ended->iterations * r->blocks;
    if (seconds > 0)
        r->latest_rates[r->timed_launches++ % KEPT_RATES] = operations / seconds;
    r->timed_operations += operations;
    r->timed_seconds += seconds;
    r->figures.rate = r->timed_operations / r->timed_seconds;
    r->figures.duty = r->timed_seconds / r->launcher->seconds_since_first_timed(r->launcher->user, ended->slot);
    gv_show_rate(r->ctx, r->figures.rate, gv_tensor_rate_unit(r->shape->format));
}

static bool run_rounds(run *r, double seconds)
{
    double began = gv_now();
    size_t normal_rounds = 0;
    issue(r, 0, GV_MMA_WHOLE, false);
    for (size_t issued = 1;; issued++) {
        double spent = gv_now() - began;
        bool whole = issued < LEAST_WHOLE_ROUNDS || spent < whole_share * seconds;
        bool more = normal_rounds < LEAST_NORMAL_ROUNDS || spent + 2 * r->launch_seconds < seconds;
        if (more)
            issue(r, issued % GV_MMA_SLOTS, whole ? GV_MMA_WHOLE : GV_MMA_NORMAL, !whole && normal_rounds++ == 0);
        const gv_mma_launch *ended = &r->launches[(issued - 1) % GV_MMA_SLOTS];
        if (!judge(r, ended))
            return false;
        note_time(r, ended);
        if (!more)
            return gv_ok(r->ctx);
    }
}

bool gv_mma_run(gv_check_context *ctx, const gv_mma_launcher *launcher, double seconds, gv_units *units,
                gv_tensor_figures *figures)
{
    run *r = gv_scratch(ctx, 1, sizeof *r);
    gv_vote *votes = gv_scratch(ctx, launcher->blocks, sizeof *votes);
    if (!r || !votes)
        return false;
    r->ctx = ctx;
    r->launcher = launcher;
    r->shape = launcher->shape;
    r->blocks = launcher->blocks;
    r->units = units;
    r->votes = votes;
    r->iterations = FIRST_ITERATIONS;
    r->launch_seconds = fmin(launch_seconds_per_column * (double)r->shape->columns, seconds / LEAST_LAUNCHES_IN_TIME);
    r->launch_seconds = fmin(r->launch_seconds, gv_submission_seconds(ctx));
    /* Its own numbers, so that a seed repeats its operands however many rounds the kernel before it had time for. */
    r->rng.state = gv_rng_next(gv_rng_of(ctx));
    snprintf(r->work, sizeof r->work, "%s products by %s", r->shape->format->element->name, launcher->instruction);

    if (!run_rounds(r, seconds))
        return false;
    *figures = r->figures;
    figures->spread = gv_summarize(r->latest_rates, gv_min(r->timed_launches, KEPT_RATES)).spread;
    return true;
}

void gv_mma_report(gv_check_context *ctx, const gv_tensor_format *format, const char *label,
                   const gv_tensor_figures *figures)
{
    gv_measure(ctx, figures->rate, gv_tensor_rate_unit(format), "rate.%s", label);
    gv_measure(ctx, figures->spread, "", "spread.rate.%s", label);
    gv_measure(ctx, figures->duty, "", "duty.%s", label);
    gv_measure(ctx, figures->worst_error, "", "error_share.%s", label);
    gv_measure(ctx, figures->exact, "", "exact.%s", label);
}
