/* The choice of shapes for the sweeps, on a software device whose speeds the test dictates. */
#include "checks/common/harness.h"

#include "checks/memory/tuning.h"

extern const gv_check gv_check_memory_patterns;

enum {
    PLANTED_WORDS = 14, /* more than a receipt has samples for, each in a workgroup of its own */
    FIRST_PLANTED_WORD = 4099,
    PLANTED_WORD_STEP = 1 << 14,
};

static struct {
    size_t fastest[GV_SWEEP_KIND_COUNT]; /* positions in gv_tried_shapes */
    uint32_t refused_group_size;
    unsigned spoiled_sweep; /* counts those that verify, from 1 */
    unsigned verifying_sweeps, trials;
    gv_sweep_shape used[GV_SWEEP_KIND_COUNT]; /* last, outside the trials */
    uint32_t salts;
    const gv_region *claimed;
} model;

static gv_sweep_kind kind_of(gv_sweep sweep)
{
    if (sweep.order == GV_SWEEP_SWAP)
        return GV_KIND_SWAP;
    return !sweep.verifies ? GV_KIND_FILL : sweep.writes ? GV_KIND_REPLACE : GV_KIND_VERIFY;
}

static bool is_shape(gv_sweep_shape shape, size_t position)
{
    return memcmp(&shape, &gv_tried_shapes[position], sizeof shape) == 0;
}

static void spoil(gv_check_context *ctx, const gv_region *region, gv_pattern held)
{
    gv_view chunk = gv_buffer_view(region->chunks[1], GV_U32);
    for (uint32_t i = 0, word = FIRST_PLANTED_WORD; i < PLANTED_WORDS; i++, word += PLANTED_WORD_STEP) {
        gv_vector due = gv_pattern_at(held, (gv_vector_address){1, word / 4}, GV_MIB / sizeof due);
        gv_clear(ctx, gv_view_part(chunk, word, 1), due.words[word % 4] ^ 1U << i);
    }
    gv_finish(ctx);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
bool __real_gv_is_worth_tuning(gv_check_context *ctx, const gv_region *region);
gv_sweep_result __real_gv_run_sweep(gv_check_context *ctx, gv_region *region, gv_sweep sweep);
gv_status __real_gv_kernel_create(gv_gpu *gpu, const gv_kernel_desc *desc, gv_kernel **kernel, gv_error *error);

bool __wrap_gv_is_worth_tuning(gv_check_context *ctx, const gv_region *region)
{
    (void)ctx;
    model.claimed = region;
    return true;
}

gv_sweep_result __wrap_gv_run_sweep(gv_check_context *ctx, gv_region *region, gv_sweep sweep)
{
    if (sweep.verifies && ++model.verifying_sweeps == model.spoiled_sweep)
        spoil(ctx, region, sweep.held);
    gv_sweep_result result = __real_gv_run_sweep(ctx, region, sweep);
    gv_sweep_kind kind = kind_of(sweep);
    result.seconds = is_shape(region->tuned[kind].shape, model.fastest[kind]) ? 0.0099 : 0.01;
    if (region == model.claimed) {
        model.used[kind] = region->tuned[kind].shape;
        model.salts = gv_hash32(model.salts + sweep.next.salt + sweep.next.word);
    } else {
        model.trials++;
    }
    return result;
}

gv_status __wrap_gv_kernel_create(gv_gpu *gpu, const gv_kernel_desc *desc, gv_kernel **kernel, gv_error *error)
{
    gv_kernel_desc given = *desc;
    if (given.group_size[0] && given.group_size[0] == model.refused_group_size)
        given.group_size[0] = UINT32_MAX;
    return __real_gv_kernel_create(gpu, &given, kernel, error);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* No time is left for more than one round of the patterns. */
static const gv_report *run_patterns(size_t times)
{
    trial plan = {.options = {.memory_bytes = 2 * GV_MIB, .seed = 3}};
    for (size_t i = 0; i < times; i++)
        plan.checks[i] = (gv_check){
            .run = gv_check_memory_patterns.run, .flags = GV_CHECK_CLAIMS_MEMORY, .seconds = {1e-9, 1e-9, 1e-9}};
    return run_trial(&plan);
}

/* Each kind of sweep gets another shape, so each verifies what other shapes wrote. */
static void favour(size_t first)
{
    model = (__typeof__(model)){0};
    for (size_t kind = 0; kind < GV_SWEEP_KIND_COUNT; kind++)
        model.fastest[kind] = (first + 2 * kind) % GV_TRIED_SHAPES;
}

TEST(each_kind_of_sweep_takes_its_fastest_shape_and_a_seed_writes_the_same_in_all)
{
    uint32_t salts[2];
    for (size_t i = 0; i < GV_COUNT(salts); i++) {
        favour(3 * i);
        assert_outcome(result_at(run_patterns(1), 0), GV_VERDICT_PASS, "");
        for (size_t kind = 0; kind < GV_SWEEP_KIND_COUNT; kind++)
            assert_true(is_shape(model.used[kind], model.fastest[kind]));
        salts[i] = model.salts;
    }
    assert_int_equal(salts[0], salts[1]);
}

TEST(a_claim_is_tuned_once_and_without_the_shapes_that_the_driver_refuses)
{
    favour(GV_TRIED_SHAPES - 1);
    model.refused_group_size = gv_tried_shapes[GV_TRIED_SHAPES - 1].group_size;
    assert_outcome(result_at(run_patterns(2), 1), GV_VERDICT_PASS, "");
    assert_true(is_shape(model.used[GV_KIND_FILL], 0));
    assert_true(model.trials && model.trials < GV_SWEEP_KIND_COUNT * GV_TRIED_SHAPES);
}

static void assert_lowest_word_is_named(const gv_result *result)
{
    assert_outcome(result, GV_VERDICT_FAIL, "memory_transient");
    const gv_fields *evidence = &result->findings[0]->evidence;
    assert_true(gv_fields_find(evidence, "offset")->number == GV_MIB + FIRST_PLANTED_WORD * sizeof(uint32_t));
    assert_true(gv_fields_find(evidence, "bit")->number == 0);
    assert_true(gv_fields_find(evidence, "errors")->number == PLANTED_WORDS);
}

TEST(a_word_that_is_wrong_in_a_trial_fails_the_check_which_still_tests_all_memory)
{
    for (unsigned sweep = 1; sweep < GV_SWEEP_KIND_COUNT; sweep++) {
        favour(0);
        model.spoiled_sweep = sweep;
        const gv_report *report = run_patterns(2);
        assert_lowest_word_is_named(result_at(report, 0));
        assert_true(gv_result_metric(result_at(report, 0), "bytes_tested") == 2 * GV_MIB);
        assert_outcome(result_at(report, 1), GV_VERDICT_PASS, "");
        assert_true(is_shape(model.used[GV_KIND_VERIFY], 0));
    }
}

/* Going down, the workgroups that come first fill the samples with the highest words. */
TEST(a_finding_names_the_lowest_wrong_word_in_every_shape)
{
    const unsigned verifying_trials = (GV_SWEEP_KIND_COUNT - 1) * (GV_TRIED_SHAPES + 1), first_sweep_down = 5;
    for (size_t first = 0; first < GV_TRIED_SHAPES; first++) {
        favour(first);
        model.spoiled_sweep = verifying_trials + first_sweep_down;
        const gv_result *result = result_at(run_patterns(1), 0);
        assert_lowest_word_is_named(result);
        assert_string_equal(gv_fields_find(&result->findings[0]->evidence, "pattern")->text, "moving_inversions");
    }
}

static bool small_is_tuned, large_is_tuned;

static void ask(gv_check_context *ctx)
{
    small_is_tuned = __real_gv_is_worth_tuning(ctx, &(gv_region){.bytes = 3 * GV_GIB});
    large_is_tuned = __real_gv_is_worth_tuning(ctx, &(gv_region){.bytes = 7 * GV_GIB});
}

static bool is_tuned(trial plan)
{
    plan.checks[0].run = ask;
    large_is_tuned = small_is_tuned = true;
    run_trial(&plan);
    assert_false(small_is_tuned);
    return large_is_tuned;
}

TEST(small_quick_software_and_engine_runs_are_not_tuned)
{
    assert_true(is_tuned((trial){.as_gpu = true, .options.preset = GV_PRESET_DEFAULT}));
    assert_false(is_tuned((trial){.as_gpu = true, .options.preset = GV_PRESET_QUICK}));
    assert_false(is_tuned((trial){.as_gpu = true, .borrowed = true, .options.preset = GV_PRESET_DEFAULT}));
    assert_false(is_tuned((trial){.options.preset = GV_PRESET_DEFAULT}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_sweep_takes_its_fastest_shape_and_a_seed_writes_the_same_in_all),
        cmocka_unit_test(a_claim_is_tuned_once_and_without_the_shapes_that_the_driver_refuses),
        cmocka_unit_test(a_word_that_is_wrong_in_a_trial_fails_the_check_which_still_tests_all_memory),
        cmocka_unit_test(a_finding_names_the_lowest_wrong_word_in_every_shape),
        cmocka_unit_test(small_quick_software_and_engine_runs_are_not_tuned),
    };
    return cmocka_run_group_tests(tests, NULL, close_harness);
}
