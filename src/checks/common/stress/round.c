/*
 * Launches a round, and judges its parts: the sampled workgroup against the host, and every workgroup against the
 * others.
 */
#include "checks/common/stress/round.h"

#include "base/memory.h"
#include "checks/common/copies.h"
#include "checks/common/matrix/sums.h"
#include "os/clock.h"

#include <string.h>

static uint32_t first_group(const gv_round *round, gv_part part)
{
    return part ? round->arguments.slot_ends[part - 1] * round->rows : 0;
}

uint32_t gv_round_groups(const gv_round *round, gv_part part)
{
    return round->arguments.slot_ends[part] * round->rows - first_group(round, part);
}

static gv_view operands_in(gv_view all, const gv_round *round, gv_part part)
{
    return gv_view_part(all, (uint64_t)part * GV_ITERATION_OPERAND_WORDS, round->iterations[part].operand_words);
}

bool gv_submit_round(gv_check_context *ctx, gv_round *round)
{
    gv_launch launch = {
        .kernel = round->kernel,
        .views = {round->operands, round->answers, round->traffic.buffer ? round->traffic : round->operands},
        .groups = {round->rows * round->arguments.slot_ends[GV_PART_COUNT - 1]},
        .arguments = &round->arguments,
        .argument_bytes = sizeof round->arguments,
    };
    for (gv_part part = 0; part < GV_PART_COUNT; part++) {
        if (!gv_round_groups(round, part))
            continue;
        const gv_iteration *iteration = &round->iterations[part];
        gv_view staged = operands_in(round->staging, round, part);
        memcpy(gv_view_data(staged), iteration->operands, iteration->operand_words * sizeof *iteration->operands);
        gv_batch_copy(round->batch, operands_in(round->operands, round, part), staged);
        launch.work += (uint64_t)gv_round_groups(round, part) * round->arguments.iterations[part] * GV_ITERATION_LANES;
    }
    gv_batch_barrier(round->batch);
    gv_batch_launch(round->batch, &launch);
    /* All workgroups would agree on damaged operands, and the host checks only some. */
    for (gv_part part = 0; part < GV_PART_COUNT; part++)
        if (gv_round_groups(round, part))
            gv_batch_copy(round->batch, operands_in(round->staging, round, part),
                          operands_in(round->operands, round, part));
    round->submitted = gv_now();
    return gv_submit(ctx, round->batch, NULL);
}

const uint32_t *gv_round_results(const gv_round *round, gv_part part)
{
    return (const uint32_t *)gv_view_data(round->answers) + (size_t)part * GV_ITERATION_RESULT_WORDS;
}

static gv_vote *votes_of(const gv_round *round, gv_part part)
{
    void *votes = (uint32_t *)gv_view_data(round->answers) + (size_t)GV_PART_COUNT * GV_ITERATION_RESULT_WORDS;
    return (gv_vote *)votes + first_group(round, part);
}

static uint32_t count_cohorts(const gv_round *round, gv_part part)
{
    return (uint32_t)gv_max(gv_round_groups(round, part) / round->arguments.cohort_groups, 1);
}

bool gv_await_round(gv_check_context *ctx, gv_round *round)
{
    if (!gv_await(ctx, round->batch))
        return false;
    for (gv_part part = 0; part < GV_PART_COUNT; part++) {
        if (!gv_round_groups(round, part))
            continue;
        if (!gv_check_round_trip(ctx, operands_in(round->operands, round, part), round->iterations[part].operands,
                                 gv_view_data(operands_in(round->staging, round, part)),
                                 "operands to the GPU and back"))
            return false;
        if (part != GV_PART_MEMORY)
            gv_align_cohorts(votes_of(round, part), gv_round_groups(round, part), round->arguments.cohort_groups);
    }
    return true;
}

uint32_t gv_checked_iterations(const gv_round *round, gv_part part)
{
    uint32_t all = round->arguments.iterations[part];
    return part == GV_PART_MEMORY ? all : (uint32_t)gv_min(all, 2);
}

double gv_round_operand_sets(const gv_round *round, gv_part part)
{
    const gv_iteration *iteration = &round->iterations[part];
    double fresh = round->arguments.iterations[part] - gv_checked_iterations(round, part);
    return gv_expected_distinct(iteration->sets * (1 + fresh * count_cohorts(round, part)), iteration->possible_sets);
}

uint32_t gv_round_copies(const gv_round *round, gv_part part)
{
    return (uint32_t)gv_max(votes_of(round, part)[round->arguments.sampled_group].detail, 1);
}

uint32_t gv_sampled_digest(const gv_round *round, gv_part part)
{
    return (uint32_t)votes_of(round, part)[round->arguments.sampled_group].digest;
}

bool gv_is_unanimous(const gv_round *round, gv_part part)
{
    const gv_vote *votes = votes_of(round, part);
    size_t count = gv_round_groups(round, part);
    return gv_count_votes(votes, count, votes[0].digest) == count;
}

bool gv_expect_agreement(gv_check_context *ctx, gv_units *units, const gv_round *round, gv_part part, const char *work)
{
    const gv_vote *votes = votes_of(round, part);
    size_t count = gv_round_groups(round, part);
    return gv_expect_votes(ctx, units, votes, count, gv_majority(votes, count), work);
}

/* Here a wrong digest says where in memory the fault lies, and little about the unit that met it. */
static bool expect_traffic(gv_check_context *ctx, gv_units *units, const gv_round *round)
{
    const gv_iteration *iteration = &round->iterations[GV_PART_MEMORY];
    const gv_vote *votes = votes_of(round, GV_PART_MEMORY);
    size_t count = gv_round_groups(round, GV_PART_MEMORY), wrong = 0, first = 0;
    uint32_t sum = gv_iteration_digest(iteration, iteration->expected, round->arguments.iterations[GV_PART_MEMORY]);
    uint64_t majority = gv_majority(votes, count);
    for (size_t i = 0; i < count; i++) {
        bool right = (uint32_t)votes[i].digest == sum && ((uint32_t)majority != sum || votes[i].digest == majority);
        first = !right && wrong++ == 0 ? i : first;
    }
    if (!wrong)
        return gv_expect_votes(ctx, units, votes, count, majority, "memory traffic");

    double slice_bytes = (double)round->arguments.memory_tiles * GV_ITERATION_TILE_BYTES;
    gv_finding *finding = gv_find(ctx, &gv_code_load_memory_corrupted,
                                  "%zu of %zu slices of memory did not give back what was written.", wrong, count);
    gv_fields *evidence = gv_blame_device(ctx, finding);
    gv_set_number(evidence, "errors", (double)wrong);
    gv_set_number(evidence, "first_offset", (double)first * slice_bytes);
    gv_set_number(evidence, "slice_bytes", slice_bytes);
    if (units->total)
        gv_set_number(evidence, "first_read_by_unit", votes[first].unit);
    gv_count_errors(ctx, wrong);
    return false;
}

/* The round keeps its first answers, since its other parts may not have been judged yet. */
static bool differs_when_repeated(gv_check_context *ctx, gv_round *round, gv_part part)
{
    size_t bytes = gv_view_size(round->answers) * sizeof(uint32_t);
    uint32_t *first = gv_allocate(gv_allocator_of(ctx), 1, bytes), digest = gv_sampled_digest(round, part);
    if (!first)
        return false;
    memcpy(first, gv_view_data(round->answers), bytes);
    bool differs = gv_run_round(ctx, round) &&
                   (gv_sampled_digest(round, part) != digest ||
                    memcmp(gv_round_results(round, part), first + (size_t)part * GV_ITERATION_RESULT_WORDS,
                           gv_iteration_result_bytes(&round->iterations[part])) != 0);
    memcpy(gv_view_data(round->answers), first, bytes);
    gv_release(gv_allocator_of(ctx), first);
    return differs;
}

void gv_report_agreed_error(gv_check_context *ctx, gv_round *round, gv_part part, const char *work)
{
    const gv_iteration *iteration = &round->iterations[part];
    const uint32_t *results = gv_round_results(round, part);
    gv_iteration_errors errors = gv_compare_iteration(iteration, results, iteration->tolerance);
    gv_count_errors(ctx, gv_max(errors.count, 1));
    const gv_code *code = &gv_code_repeatable_wrong_result;
    gv_finding *finding;
    if (differs_when_repeated(ctx, round, part))
        finding = gv_find(ctx, &gv_code_varying_wrong_result,
                          "In %s, the same operands gave a wrong answer, and then another answer.", work);
    else if (errors.count)
        finding = gv_find(ctx, code, "In %s, every workgroup got %zu of %zu results wrong in the same way.", work,
                          errors.count, iteration->rows * iteration->columns);
    else
        finding = gv_find(ctx, code, "In %s, every workgroup gave the same wrong digest.", work);
    gv_fields *evidence = gv_blame_device(ctx, finding);
    if (!errors.count)
        return;
    int digits = iteration->format->bits / 4;
    gv_set_text(evidence, "work", "%s", work);
    gv_set_number(evidence, "errors", (double)errors.count);
    gv_set_number(evidence, "index", (double)errors.first);
    gv_set_text(evidence, "expected", "0x%0*llx", digits,
                (unsigned long long)gv_get_bits(iteration->format, iteration->expected, errors.first));
    gv_set_text(evidence, "found", "0x%0*llx", digits,
                (unsigned long long)gv_get_bits(iteration->format, results, errors.first));
    gv_set_number(evidence, "tolerance_ulps", (double)iteration->tolerance);
}

bool gv_expect_part(gv_check_context *ctx, gv_units *units, gv_round *round, gv_part part, const char *work)
{
    if (part == GV_PART_MEMORY)
        return expect_traffic(ctx, units, round);

    const gv_iteration *iteration = &round->iterations[part];
    const uint32_t *results = gv_round_results(round, part);
    const gv_vote *votes = votes_of(round, part);
    size_t count = gv_round_groups(round, part);
    uint64_t sampled_group = votes[round->arguments.sampled_group].digest, majority = gv_majority(votes, count);

    /* The sampled workgroup shows only its last iteration. Its digest proves that the first gave the same. */
    uint32_t holders = part == GV_PART_MATRIX ? round->holders : 1;
    uint32_t sum = gv_iteration_digest(iteration, results, gv_checked_iterations(round, part)) *
                   gv_round_copies(round, part) * holders;
    bool steady = holders && (uint32_t)sampled_group == sum, exact = !gv_compare_iteration(iteration, results, 0).count;
    /* A sampled workgroup that has the host's very bits is right, however many disagree. */
    bool overrules = steady && exact && (uint32_t)majority != sum;
    if (!gv_expect_votes(ctx, units, votes, count, overrules ? sampled_group : majority, work))
        return false;

    if ((holders && !steady) || (!exact && gv_compare_iteration(iteration, results, iteration->tolerance).count)) {
        gv_report_agreed_error(ctx, round, part, work);
        return false;
    }
    return true;
}
