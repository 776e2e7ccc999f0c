/* Keeps a load's rounds in flight, and judges each one as it ends. */
#include "checks/common/stress/stress.h"

#include "checks/common/features.h"
#include "checks/common/stress/stress_state.h"
#include "os/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_COHORTS = 16, /* each still has several workgroups on every unit */
    LEAST_COHORT_GROUPS = 8,
};

static void draw_iteration(gv_stress *stress, gv_round *round, gv_part part)
{
    static const gv_number_format *const formats[GV_PART_COUNT] = {
        [GV_PART_FP32] = &gv_fp32, [GV_PART_FP64] = &gv_fp64, [GV_PART_FP16] = &gv_fp16};
    gv_iteration *iteration = &round->iterations[part];
    if (part == GV_PART_MATRIX) {
        round->matrix_variant = stress->turn % stress->matrix.variants;
        round->matrix_rng = stress->rng;
        round->half_products = stress->matrix.half_products;
        gv_draw_matrix_iteration(iteration, &stress->matrix, round->matrix_variant, &stress->rng);
    } else if (part == GV_PART_MEMORY) {
        gv_draw_memory_iteration(iteration, round->arguments.memory_tiles, &stress->rng);
    } else if (part == GV_PART_INT32) {
        gv_draw_integer_iteration(iteration, stress->scalar, &stress->rng);
    } else {
        /* Every cycle of gv_stress_variants rounds is alike, so that their rates can be compared. */
        uint32_t variant = stress->turn % gv_stress_variants(stress) % GV_SCALAR_VARIANTS;
        gv_draw_float_iteration(iteration, formats[part], stress->scalar, variant, &stress->rng);
    }
}

bool gv_stress_submit(gv_stress *stress, double seconds)
{
    if (!stress || !stress->kernel || !gv_ok(stress->ctx) || gv_stress_running(stress) == GV_COUNT(stress->rounds))
        return false;
    gv_round *round = &stress->rounds[stress->submitted % GV_COUNT(stress->rounds)];
    memcpy(round->costs, stress->costs, sizeof round->costs);
    stress->limits.traffic_bytes = gv_view_size(stress->traffic);
    round->kernel = stress->kernel;
    round->traffic = stress->traffic;
    double longest = fmin(GV_LONGEST_ROUND_SECONDS, gv_submission_seconds(stress->ctx));
    gv_size_round(round, stress->parts, stress->limits, fmin(seconds, longest));
    round->arguments.sampled_group = (uint32_t)gv_rng_below(&stress->rng, round->rows);
    round->arguments.cohort_groups = (uint32_t)gv_max(stress->limits.groups / MOST_COHORTS, LEAST_COHORT_GROUPS);
    round->arguments.seed = (uint32_t)gv_rng_next(&stress->rng);
    for (gv_part part = 0; part < GV_PART_COUNT; part++)
        if (gv_has_part(stress->parts, part))
            draw_iteration(stress, round, part);
    stress->turn++;
    stress->submitted += gv_submit_round(stress->ctx, round);
    return gv_ok(stress->ctx);
}

typedef struct work_name {
    char text[128];
} work_name;

static work_name name_work(const gv_stress *stress, gv_part part)
{
    const gv_matrix_shape *shape = &stress->matrix.shape;
    work_name name;
    if (part == GV_PART_MATRIX)
        snprintf(name.text, sizeof name.text, "%s matrix products of %ux%ux%u", gv_matrix_type_name(shape).text,
                 shape->m, shape->n, shape->k);
    else
        snprintf(name.text, sizeof name.text, "%s arithmetic", gv_part_name(part));
    return name;
}

static bool judge(gv_stress *stress, gv_round *round, gv_part part, gv_stress_round *done)
{
    double iterations =
        (double)gv_round_groups(round, part) * round->arguments.iterations[part] * gv_round_copies(round, part);
    done->operations += iterations * round->iterations[part].operations;
    stress->operand_sets += gv_round_operand_sets(round, part);
    if (part == GV_PART_MEMORY)
        done->bytes += 2 * iterations * round->arguments.memory_tiles * GV_ITERATION_TILE_BYTES;
    work_name work = name_work(stress, part);
    if (part == GV_PART_MATRIX)
        return gv_expect_matrix_part(&stress->matrix_judge, stress->calibration, &stress->matrix, round, work.text);
    return gv_expect_part(stress->ctx, stress->units, round, part, work.text);
}

/* If all units gave the same wrong answer, beyond the `known` times before, it is the part's feature that is broken. */
static void blame_feature(const gv_stress *stress, gv_part part, size_t known)
{
    static const gv_capabilities needs[GV_PART_COUNT] = {
        [GV_PART_MATRIX] = GV_CAN_MATRIX, [GV_PART_FP64] = GV_CAN_FLOAT64, [GV_PART_FP16] = GV_CAN_FLOAT16};
    gv_result *result = gv_result_of(stress->ctx);
    if (gv_count_findings(result, &gv_code_repeatable_wrong_result) > known)
        gv_blame_feature(result, &gv_code_repeatable_wrong_result, gv_feature_for(needs[part]));
}

bool gv_stress_collect(gv_stress *stress, gv_stress_round *done)
{
    if (!gv_stress_running(stress))
        return false;
    gv_round *round = &stress->rounds[stress->collected++ % GV_COUNT(stress->rounds)];
    if (!gv_await_round(stress->ctx, round))
        return false;
    double now = gv_now();
    gv_stress_round figures = {
        .seconds = now - fmax(round->submitted, stress->last_ended),
        .device_seconds = gv_batch_seconds(round->batch),
    };
    /* On an engine's queue, the host's clock also counts the engine's frames. */
    if (gv_batch_gpu(round->batch)->borrowed)
        figures.seconds = figures.device_seconds;

    /* The host's clock counts its own delays too. The device's is under test, so it is believed only within limits. */
    double took = fmin(figures.seconds, fmax(figures.device_seconds, figures.seconds / 2));
    if (round->submitted < stress->last_ended)
        took = fmax(took, round->planned_seconds / 2);
    stress->last_ended = now;

    bool right = true;
    for (unsigned turn = 1; turn <= GV_PART_COUNT; turn++) {
        gv_part part = (GV_PART_MATRIX + turn) % GV_PART_COUNT; /* the matrix part last */
        if (!gv_has_part(stress->parts, part))
            continue;
        stress->costs[part] = round->costs[part] * took / round->planned_seconds;
        size_t known = gv_count_findings(gv_result_of(stress->ctx), &gv_code_repeatable_wrong_result);
        right &= judge(stress, round, part, &figures);
        blame_feature(stress, part, known);
    }
    stress->set_seconds += figures.operations > 0 ? figures.seconds : 0;
    if (done)
        *done = figures;
    return right;
}

size_t gv_stress_running(const gv_stress *stress)
{
    return stress ? stress->submitted - stress->collected : 0;
}

gv_batch *gv_stress_oldest_batch(const gv_stress *stress)
{
    return gv_stress_running(stress) ? stress->rounds[stress->collected % GV_COUNT(stress->rounds)].batch : NULL;
}
