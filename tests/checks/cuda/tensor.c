/* The tensor checks through CUDA: which kernels each architecture gets, and how wrong answers are reported. */
#include "checks/cuda/harness.h"

#define OWN_KERNELS "tensor.cuda_?f*,tensor.cuda_fp*,tensor.cuda_int8,tensor.cuda_e*"

static const char *const types[] = {"fp16", "int8", "bf16", "tf32", "fp64", "e4m3", "e5m2"};

static const gv_result *result_for(outcome ran, const char *type)
{
    return result_of(ran, format_text("tensor.cuda_%s", type));
}

static const char *instructions(const gv_result *result)
{
    const gv_field *field = gv_fields_find(&result->parameters, "instructions");
    assert_non_null(field);
    return field->text;
}

TEST(each_architecture_runs_the_types_that_it_has)
{
    static const struct {
        int capability;
        size_t type_count;
    } cases[] = {{61, 0}, {70, 1}, {75, 2}, {80, 5}, {89, 7}, {90, 7}, {100, 7}, {150, 7}};
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        outcome ran = run_scene(OWN_KERNELS, (scene){.settings = format_text("capability=%d", cases[i].capability)});
        assert_int_equal(gv_fields_find(&ran.report->devices[0]->notes, "tcgen05_untested") != NULL,
                         cases[i].capability == 100);
        for (size_t type = 0; type < GV_COUNT(types); type++) {
            const gv_result *result = result_for(ran, types[type]);
            assert_int_equal(result->verdict, type < cases[i].type_count ? GV_VERDICT_PASS : GV_VERDICT_SKIP);
            if (result->verdict == GV_VERDICT_SKIP)
                continue;
            bool wgmma = cases[i].capability == 90 && strcmp(types[type], "fp64") != 0;
            assert_string_equal(instructions(result), wgmma ? "mma, wgmma" : "mma");
            assert_true(gv_result_metric(result, "units_seen") == 4);
            assert_true(gv_result_metric(result, "operand_sets") > 0);
            assert_true(gv_result_metric(result, format_text("rate.%s", types[type])) > 0);
            assert_true(gv_result_metric(result, format_text("exact.%s", types[type])) == 1);
        }
    }
}

TEST(a_kernel_too_new_for_the_driver_is_left_out)
{
    outcome ada = run_scene("tensor.cuda_e4m3", (scene){.settings = "capability=89 version=12020"});
    assert_contains(result_for(ada, "e4m3")->reason, "needs a driver for CUDA 12.4");
    outcome hopper = run_scene("tensor.cuda_e4m3", (scene){.settings = "version=12020"});
    assert_verdict(hopper, GV_VERDICT_PASS);
    assert_string_equal(instructions(result_for(hopper, "e4m3")), "wgmma");
}

static void assert_each_type_finds(const char *fault, const char *code)
{
    outcome ran = run_scene(OWN_KERNELS, (scene){.fault = fault});
    for (size_t type = 0; type < GV_COUNT(types); type++)
        assert_non_null(gv_result_finding(result_for(ran, types[type]), code));
}

TEST(an_answer_that_all_sms_get_wrong_is_found_by_the_host)
{
    assert_each_type_finds("wrong-answer", "repeatable_wrong_result");
}

TEST(results_damaged_in_one_block_are_not_blamed_on_the_driver)
{
    assert_each_type_finds("wrong-results", "varying_wrong_result");
}

TEST(a_dropped_launch_is_not_blamed_on_arithmetic)
{
    assert_each_type_finds("dropped-launch", "work_not_done");
}

TEST(a_wrong_sm_is_named)
{
    assert_each_type_finds("wrong-sm", "unit_wrong_result");
    assert_each_type_finds("wrong-fresh", "unit_wrong_result");
    outcome ran = run_scene("tensor.cuda_bf16", (scene){.fault = "wrong-wgmma"});
    const gv_finding *finding = assert_finding(ran, "unit_wrong_result");
    assert_true(evidence_number(finding, "unit") == 1);
    assert_contains(finding->message, "bf16 products by wgmma, SM 1 ");
}

TEST(an_sm_that_gets_no_work_is_reported)
{
    outcome ran = run_scene("tensor.cuda_fp64", (scene){.settings = "idle_sms=1"});
    assert_contains(assert_finding(ran, "units_not_reached")->message, "3 of 4 SMs");
}

TEST(exact_sums_are_demanded_only_of_a_device_that_first_gave_them)
{
    outcome always = run_scene("tensor.cuda_bf16", (scene){.settings = "capability=80 inexact=1"});
    assert_verdict(always, GV_VERDICT_PASS);
    assert_true(gv_result_metric(result_for(always, "bf16"), "exact.bf16") == 0);
    assert_verdict(run_scene("tensor.cuda_bf16", (scene){.settings = "capability=80 inexact=2"}), GV_VERDICT_FAIL);
}

TEST(the_library_is_checked_in_each_type_that_it_has)
{
    outcome ran = run_scene("tensor.cuda_library", (scene){.settings = "memory_mib=8"});
    assert_verdict(ran, GV_VERDICT_PASS);
    for (size_t type = 0; type < GV_COUNT(types); type++) {
        double rate = gv_result_metric(result_for(ran, "library"), format_text("library_rate.%s", types[type]));
        assert_true(strcmp(types[type], "e5m2") == 0 ? isnan(rate) : rate > 0);
    }
}

TEST(a_wrong_product_or_repeat_from_the_library_fails)
{
    outcome ran = run_scene("tensor.cuda_library", (scene){.settings = "memory_mib=8", .fault = "short-copy"});
    assert_contains(assert_finding(ran, "wrong_result")->message, "wrong checksum");
    ran = run_scene("tensor.cuda_library", (scene){.settings = "memory_mib=8", .fault = "dropped-launch"});
    assert_contains(assert_finding(ran, "wrong_result")->message, "repeated fp16 products");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_architecture_runs_the_types_that_it_has),
        cmocka_unit_test(a_kernel_too_new_for_the_driver_is_left_out),
        cmocka_unit_test(an_answer_that_all_sms_get_wrong_is_found_by_the_host),
        cmocka_unit_test(results_damaged_in_one_block_are_not_blamed_on_the_driver),
        cmocka_unit_test(a_dropped_launch_is_not_blamed_on_arithmetic),
        cmocka_unit_test(a_wrong_sm_is_named),
        cmocka_unit_test(an_sm_that_gets_no_work_is_reported),
        cmocka_unit_test(exact_sums_are_demanded_only_of_a_device_that_first_gave_them),
        cmocka_unit_test(the_library_is_checked_in_each_type_that_it_has),
        cmocka_unit_test(a_wrong_product_or_repeat_from_the_library_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
