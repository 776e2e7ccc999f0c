/* Judges the matrix part of a round, and learns by experiment how the driver does such work. */
#include "checks/common/stress/calibration.h"

#include <string.h>

enum {
    LEAST_TRIAL_GROUPS = 3
};

/* A round of one iteration of the matrix part alone, with answers of its own. NULL after an error. */
static gv_round *prepare_trial(gv_matrix_judge *judge, const gv_round *round)
{
    gv_check_context *ctx = judge->ctx;
    if (!judge->trial && (judge->trial = gv_scratch(ctx, 1, sizeof *round)))
        judge->trial->answers = gv_host_array(ctx, GV_U32, gv_view_size(round->answers));
    if (!judge->trial || !gv_ok(ctx))
        return NULL;
    gv_round *trial = judge->trial;
    gv_view answers = trial->answers;
    *trial = *round;
    trial->answers = answers;
    trial->holders = 0;
    trial->rows =
        (uint32_t)gv_max(LEAST_TRIAL_GROUPS, gv_min(gv_round_copies(round, GV_PART_MATRIX), GV_ITERATION_LANES));
    trial->arguments = (gv_round_arguments){.iterations[GV_PART_MATRIX] = 1, .cohort_groups = trial->rows};
    for (gv_part part = 0; part < GV_PART_COUNT; part++)
        trial->arguments.slot_ends[part] = 1;
    return trial;
}

/* Without XMX units, Mesa 24.0 to 25.1 adds up an Intel GPU's products in fp16, and only then adds them to the sum. */
static bool is_emulated(gv_matrix_judge *judge, const gv_matrix_plan *plan, const gv_round *round)
{
    if (plan->shape.a != &gv_fp16 || plan->shape.b != &gv_fp16 || plan->shape.sum != &gv_fp32)
        return false;
    gv_round *trial = prepare_trial(judge, round);
    if (!trial)
        return false;
    gv_iteration *probe = &trial->iterations[GV_PART_MATRIX];
    gv_rng rng = round->matrix_rng;
    gv_draw_emulation_probe(probe, plan, &rng);
    return gv_run_round(judge->ctx, trial) && gv_is_unanimous(trial, GV_PART_MATRIX) &&
           gv_shows_half_products(probe, plan, gv_round_results(trial, GV_PART_MATRIX));
}

/* How many invocations of a subgroup hold each sum, if that is the same for all sums. AMDVLK has two on RDNA1 and 2. */
static uint32_t count_holders(const gv_round *round)
{
    uint32_t once = gv_iteration_digest(&round->iterations[GV_PART_MATRIX], gv_round_results(round, GV_PART_MATRIX),
                                        gv_checked_iterations(round, GV_PART_MATRIX)) *
                    gv_round_copies(round, GV_PART_MATRIX);
    for (uint32_t holders = 1; holders <= GV_ITERATION_LANES; holders++)
        if (once * holders == gv_sampled_digest(round, GV_PART_MATRIX))
            return holders;
    return 0;
}

/*
 * In any other layout the host cannot predict a digest from the results. So each subgroup shows the results of a single
 * iteration, and the round's digest must be what that iteration's digest comes to when it is repeated.
 */
static bool expect_repeated_digest(gv_matrix_judge *judge, gv_round *round, const char *work)
{
    gv_check_context *ctx = judge->ctx;
    gv_round *trial = prepare_trial(judge, round);
    if (!trial)
        return false;
    for (uint32_t subgroup = 0; subgroup < trial->rows; subgroup++) {
        trial->arguments.sampled_group = subgroup;
        if (!gv_run_round(ctx, trial) || !gv_expect_part(ctx, judge->units, trial, GV_PART_MATRIX, work))
            return false;
    }
    uint32_t once = gv_sampled_digest(trial, GV_PART_MATRIX);
    bool steady = once && gv_repeat_digest(once, gv_checked_iterations(round, GV_PART_MATRIX)) ==
                              gv_sampled_digest(round, GV_PART_MATRIX);
    if (!steady)
        gv_report_agreed_error(ctx, round, GV_PART_MATRIX, work);
    return steady;
}

static void report_unconfirmed(gv_check_context *ctx, const char *work)
{
    gv_finding *finding = gv_find(ctx, &gv_code_matrix_layout_unconfirmed,
                                  "In %s, every workgroup gave the same wrong first answer. gpuvet's kernel has never "
                                  "run on such a GPU, and may itself be at fault.",
                                  work);
    gv_set_text(gv_blame_device(ctx, finding), "work", "%s", work);
}

bool gv_expect_matrix_part(gv_matrix_judge *judge, gv_calibration *calibration, gv_matrix_plan *plan, gv_round *round,
                           const char *work)
{
    gv_check_context *ctx = judge->ctx;
    const gv_iteration *iteration = &round->iterations[GV_PART_MATRIX];
    const uint32_t *results = gv_round_results(round, GV_PART_MATRIX);
    bool wrong = gv_compare_iteration(iteration, results, iteration->tolerance).count;
    bool doubtful = wrong || (!calibration->exactness[0].seen && !iteration->rounds &&
                              gv_compare_iteration(iteration, results, 0).count);
    bool agreed = doubtful && gv_is_unanimous(round, GV_PART_MATRIX);
    if (agreed && !calibration->probed) {
        calibration->probed = true;
        if (is_emulated(judge, plan, round)) {
            calibration->emulated = true;
            *plan = gv_plan_half_products(plan);
            memset(calibration->exactness, 0, sizeof calibration->exactness);
            gv_note_coverage(ctx, "matrices_emulated",
                             "The driver emulates matrix products in fp16 on the ordinary units, so they were tested "
                             "with smaller operands, and no matrix unit was.");
        }
    }
    /* Operands that were drawn before that was known can still be voted on. */
    if (plan->half_products && !round->half_products)
        return gv_expect_agreement(ctx, judge->units, round, GV_PART_MATRIX, work);
    if (agreed && wrong && plan->shape.unproven && !calibration->answered) {
        calibration->unconfirmed = true;
        report_unconfirmed(ctx, work);
        return false;
    }

    round->holders = calibration->answered ? calibration->holders : count_holders(round);
    if (!gv_expect_part(ctx, judge->units, round, GV_PART_MATRIX, work) ||
        (!round->holders && !expect_repeated_digest(judge, round, work)))
        return false;
    calibration->answered = true;
    calibration->holders = round->holders;
    return gv_expect_same_exactness(ctx, judge->units, &calibration->exactness[round->matrix_variant], round, plan,
                                    work);
}
