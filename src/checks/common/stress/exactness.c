/* Tells a matrix unit that has stopped being exact from one that is exact only on some operands. */
#include "checks/common/stress/exactness.h"

#include <string.h>

static bool expect_same_answer(gv_check_context *ctx, gv_round *round, const char *work)
{
    uint32_t before[GV_ITERATION_RESULT_WORDS];
    size_t bytes = gv_iteration_result_bytes(&round->iterations[GV_PART_MATRIX]);
    memcpy(before, gv_round_results(round, GV_PART_MATRIX), bytes);
    if (!gv_run_round(ctx, round))
        return false;
    bool same = memcmp(before, gv_round_results(round, GV_PART_MATRIX), bytes) == 0;
    gv_blame_device(ctx, gv_expect(ctx, same, &gv_code_varying_wrong_result,
                                   "In %s, the same operands gave an inexact answer, and then another.", work));
    gv_count_errors(ctx, !same);
    return same;
}

static bool expect_exact_again(gv_check_context *ctx, gv_units *units, gv_rng rng, gv_round *round,
                               const gv_matrix_plan *plan, const char *work)
{
    gv_iteration *iteration = &round->iterations[GV_PART_MATRIX];
    gv_draw_matrix_iteration(iteration, plan, round->matrix_variant, &rng);
    iteration->tolerance = 0;
    return gv_run_round(ctx, round) && gv_expect_part(ctx, units, round, GV_PART_MATRIX, work);
}

bool gv_expect_same_exactness(gv_check_context *ctx, gv_units *units, gv_exactness *exactness, gv_round *round,
                              const gv_matrix_plan *plan, const char *work)
{
    const gv_iteration *iteration = &round->iterations[GV_PART_MATRIX];
    if (iteration->rounds || exactness->lacking)
        return true;
    exactness->lacking = gv_compare_iteration(iteration, gv_round_results(round, GV_PART_MATRIX), 0).count;
    if (!exactness->lacking && !exactness->seen)
        *exactness = (gv_exactness){.seen = true, .exact_iteration = round->matrix_rng};
    if (!exactness->lacking || !exactness->seen)
        return true;

    /* A healthy unit's errors may depend on signs and exponents, which differ between rounds, but on nothing else. */
    return expect_same_answer(ctx, round, work) &&
           expect_exact_again(ctx, units, exactness->exact_iteration, round, plan, work);
}
