/* The instructions that only CUDA reaches: the host's models on known values, and the checks under faults. */
#include "checks/cuda/harness.h"

#include "checks/common/cuda/instructions.h"

static const char *const ids[] = {"cuda.arithmetic", "cuda.shared_memory", "tensor.cuda_sparse"};
#define ALL "cuda.arithmetic,cuda.shared_memory,tensor.cuda_sparse"

static const gv_instruction *instruction_of(const char *kernel)
{
    const gv_instruction *instruction = gv_instructions;
    while (strcmp(instruction->kernel, kernel) != 0)
        instruction++;
    return instruction;
}

static uint32_t model(const char *kernel, uint32_t operand)
{
    const gv_instruction *instruction = instruction_of(kernel);
    return instruction->model(instruction, &(gv_instruction_sample){&operand, 0}, 0);
}

/* The upper element of an fp32 conversion is that of the operand negated, and halved or doubled. */
TEST(conversions_round_saturate_and_keep_subnormal_numbers)
{
    static const struct {
        const char *kernel;
        uint32_t operand, result;
    } cases[] = {
        {"to_bf16", 0x3f808000, 0xbf003f80}, /* a tie, down to even */
        {"to_bf16", 0x3f818000, 0xbf023f82}, /* and up */
        {"to_bf16_towards_zero", 0x7effffff, 0xfe7f7eff},
        {"to_bf16_towards_zero", 0x3f80ffff, 0xbf003f80},
        {"to_e4m3", 0x43e00000, 0xf67e},      /* 448 and -224 */
        {"to_e4m3", 0x47800000, 0xfe7e},      /* too large */
        {"to_e4m3", 0x3b000000, 0x8201},      /* 2^-9 and -2^-8 */
        {"to_e5m2", 0x7f800000, 0xfb7b},      /* infinity */
        {"fp16_to_e4m3", 0x5c40bc00, 0x78b8}, /* 272 is a tie, and -1 */
        {"from_e4m3", 0x7e01, 0x5f001800},
        {"from_e5m2", 0xfc01, 0xfc000100},
        {"ex2_fp32", 0x40400000, 0x41000000},
        {"ex2_fp16", 0xfc004c00, 0x00007c00},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++)
        assert_int_equal(model(cases[i].kernel, cases[i].operand), cases[i].result);
}

TEST(a_result_may_differ_only_as_the_isa_allows)
{
    assert_true(gv_instruction_allows(instruction_of("to_bf16"), 0x7fc03f80, 0x7fff3f80));
    assert_false(gv_instruction_allows(instruction_of("to_bf16"), 0x7fc03f80, 0x7f803f80));
    assert_false(gv_instruction_allows(instruction_of("to_bf16"), 0x3f803f80, 0x3f803f81));
    assert_false(gv_instruction_allows(instruction_of("to_e4m3"), 0x007e, 0x007f));
    assert_true(gv_instruction_allows(instruction_of("ex2_fp32"), 0x41000000, 0x40fffffe));
    assert_false(gv_instruction_allows(instruction_of("ex2_fp32"), 0x41000000, 0x41000010));
    assert_true(gv_instruction_allows(instruction_of("ex2_fp32"), 0x00400000, 0));
    assert_false(gv_instruction_allows(instruction_of("ex2_fp32"), 0x01000000, 0));
}

TEST(the_table_of_a_conversion_holds_ties_and_special_values)
{
    static uint32_t table[GV_INSTRUCTION_TABLE_WORDS];
    gv_draw_instruction_table(instruction_of("to_bf16"), table, &(gv_rng){1});
    size_t ties = 0, subnormal = 0, infinite = 0;
    for (size_t i = 0; i < GV_COUNT(table); i++) {
        ties += (table[i] & 0xffff) == 0x8000;
        subnormal += (table[i] & 0x7f800000) == 0;
        infinite += (table[i] & 0x7fffffff) == 0x7f800000;
    }
    assert_true(ties > 100 && subnormal > 100 && infinite > 0);
}

TEST(each_architecture_runs_the_instructions_that_it_has)
{
    static const struct {
        int capability;
        size_t count;
    } cases[] = {{61, 2}, {75, 4}, {86, 10}, {89, 16}, {120, 17}};
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        size_t count = 0;
        for (const gv_instruction *instruction = gv_instructions; instruction->kernel; instruction++) {
            bool has = strstr(gv_instructions_ptx(cases[i].capability), format_text(" %s(", instruction->kernel));
            assert_int_equal(has, instruction->since <= cases[i].capability);
            count += has;
        }
        assert_int_equal(count, cases[i].count);
    }
    outcome old = run_scene(ALL, (scene){.settings = "capability=61"});
    assert_int_equal(result_of(old, "cuda.shared_memory")->verdict, GV_VERDICT_PASS);
    assert_int_equal(result_of(old, "tensor.cuda_sparse")->verdict, GV_VERDICT_SKIP);

    outcome ran = run_scene(ALL, (scene){0});
    assert_verdict(ran, GV_VERDICT_PASS);
    assert_true(gv_result_metric(result_of(ran, "cuda.shared_memory"), "shared_bytes") == 99 * 1024);
    assert_true(gv_result_metric(result_of(ran, "cuda.arithmetic"), "operand_sets.to_e4m3") == 1 << 26);
}

TEST(a_wrong_sm_is_named_with_the_instruction)
{
    outcome ran = run_scene(ALL, (scene){.fault = "wrong-fresh"});
    static const char *const instructions[] = {"cvt.rn.bf16x2.f32", "ld.shared", "mma.sp.f16"};
    for (size_t i = 0; i < GV_COUNT(ids); i++) {
        const gv_finding *finding = gv_result_finding(result_of(ran, ids[i]), "unit_wrong_result");
        assert_non_null(finding);
        assert_true(evidence_number(finding, "unit") == 1);
        assert_contains(finding->message, instructions[i]);
    }
}

TEST(an_answer_that_all_sms_get_wrong_is_found_by_the_host)
{
    outcome ran = run_scene(ALL, (scene){.fault = "wrong-answer"});
    for (size_t i = 0; i < GV_COUNT(ids); i++)
        assert_non_null(gv_result_finding(result_of(ran, ids[i]), "repeatable_wrong_result"));
    assert_true(evidence_number(assert_finding(ran, "repeatable_wrong_result"), "lane") == 0);
}

TEST(results_damaged_in_one_block_are_not_blamed_on_the_driver)
{
    outcome ran = run_scene(ALL, (scene){.fault = "wrong-results"});
    assert_contains(assert_finding(ran, "varying_wrong_result")->message, ", 1 of ");
    assert_null(finding_of(ran, "repeatable_wrong_result"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conversions_round_saturate_and_keep_subnormal_numbers),
        cmocka_unit_test(a_result_may_differ_only_as_the_isa_allows),
        cmocka_unit_test(the_table_of_a_conversion_holds_ties_and_special_values),
        cmocka_unit_test(each_architecture_runs_the_instructions_that_it_has),
        cmocka_unit_test(a_wrong_sm_is_named_with_the_instruction),
        cmocka_unit_test(an_answer_that_all_sms_get_wrong_is_found_by_the_host),
        cmocka_unit_test(results_damaged_in_one_block_are_not_blamed_on_the_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
