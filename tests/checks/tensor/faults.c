/* The tensor checks, on a software device with cooperative matrices. */
#include "support/running.h"

static outcome run_tensor_with(const char *environment, const char *id, const char *options)
{
    outcome ran = run_checks(environment, "--only %s %s", id, options);
    if (result_of(ran, id)->verdict == GV_VERDICT_SKIP) {
        print_message("%s\n", result_of(ran, id)->reason);
        skip();
    }
    return ran;
}

static outcome run_tensor(const char *environment, const char *id)
{
    return run_tensor_with(environment, id, "");
}

TEST(every_shape_is_tested_and_exact)
{
    outcome ran = run_tensor(NULL, "tensor.shapes");
    assert_verdict(ran, GV_VERDICT_PASS);
    const gv_result *result = result_of(ran, "tensor.shapes");
    assert_true(gv_result_metric(result, "shapes_tested") == gv_result_metric(result, "shapes_total"));
    assert_true(gv_result_metric(result, "exact.fp16") == 1);
}

TEST(a_gpu_compiles_its_shapes_side_by_side_and_each_gets_its_own_kernel)
{
    assert_verdict(run_tensor(with_fault("disguise,class=discrete"), "tensor.shapes"), GV_VERDICT_PASS);
}

TEST(a_sustained_run_gives_rates)
{
    outcome ran = run_tensor(NULL, "tensor.sustained");
    assert_verdict(ran, GV_VERDICT_PASS);
    assert_true(gv_result_metric(result_of(ran, "tensor.sustained"), "rate.fp16") > 0);
    assert_true(gv_result_metric(result_of(ran, "tensor.sustained"), "rate.int8") > 0);
}

/* Healthy units that are inexact look like the fault in fp16, which must therefore pass. Integers have no such excuse.
 */
TEST(a_low_bit_that_is_wrong_everywhere_fails_integers_and_marks_floats_inexact)
{
    outcome ran = run_tensor(with_fault("wrong-op,op=CooperativeMatrixMulAddKHR,site=1,type=i32+f32"), "tensor.shapes");
    const gv_result *result = result_of(ran, "tensor.shapes");
    assert_int_equal(result->finding_count, 2);
    assert_contains(assert_finding(ran, "repeatable_wrong_result")->message, "int8");
    assert_true(gv_result_metric(result, "exact.fp16") == 0);
}

/* With no time to spare, the fifth launch in fp16 is the last, and the first of its kind was exact. Two retrials
 * follow, and a third if the second is wrong. */
static outcome run_inexact_from_the_fifth(int launches)
{
    const char *fault = with_fault("wrong-op,op=CooperativeMatrixMulAddKHR,site=1,type=f32,at=5,times=%d", launches);
    return run_tensor_with(fault, "tensor.sustained", "--duration 0.001ms");
}

TEST(a_unit_that_was_exact_must_stay_so_on_the_same_operands)
{
    outcome ran = run_inexact_from_the_fifth(4);
    assert_true(evidence_number(assert_finding(ran, "repeatable_wrong_result"), "tolerance_ulps") == 0);
    assert_finding(run_inexact_from_the_fifth(3), "varying_wrong_result");
}

TEST(the_command_that_repeats_a_very_short_run_has_a_duration_above_zero)
{
    assert_contains(assert_finding(run_inexact_from_the_fifth(4), "repeatable_wrong_result")->replay,
                    "--duration 0.001s");
}

TEST(a_unit_may_be_inexact_on_other_operands_if_it_repeats_itself)
{
    outcome ran = run_inexact_from_the_fifth(2);
    assert_verdict(ran, GV_VERDICT_PASS);
    assert_true(gv_result_metric(result_of(ran, "tensor.sustained"), "exact.fp16") == 0);
    assert_contains(assert_finding(run_inexact_from_the_fifth(1), "varying_wrong_result")->message, "same operands");
}

TEST(an_error_beyond_the_bound_fails_floats)
{
    outcome ran =
        run_tensor(with_fault("wrong-op,op=CooperativeMatrixMulAddKHR,site=1,type=f32,bit=9"), "tensor.sustained");
    assert_contains(assert_finding(ran, "repeatable_wrong_result")->message, "fp16");
}

TEST(one_low_bit_flipped_once_in_one_invocation_is_caught)
{
    const char *fault = with_fault("wrong-op,op=CooperativeMatrixMulAddKHR,type=f32,once,invocation=200,at=2");
    outcome ran = run_tensor(fault, "tensor.sustained");
    assert_true(evidence_number(assert_finding(ran, "varying_wrong_result"), "errors") == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_is_tested_and_exact),
        cmocka_unit_test(a_gpu_compiles_its_shapes_side_by_side_and_each_gets_its_own_kernel),
        cmocka_unit_test(a_sustained_run_gives_rates),
        cmocka_unit_test(a_low_bit_that_is_wrong_everywhere_fails_integers_and_marks_floats_inexact),
        cmocka_unit_test(a_unit_that_was_exact_must_stay_so_on_the_same_operands),
        cmocka_unit_test(the_command_that_repeats_a_very_short_run_has_a_duration_above_zero),
        cmocka_unit_test(a_unit_may_be_inexact_on_other_operands_if_it_repeats_itself),
        cmocka_unit_test(an_error_beyond_the_bound_fails_floats),
        cmocka_unit_test(one_low_bit_flipped_once_in_one_invocation_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
