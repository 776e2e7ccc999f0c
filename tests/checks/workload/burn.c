/* `gpuvet burn` and its checks: what they report, the faults that they find, and when they stop. */
#include "support/running.h"
#include "telemetry/stand_in.h"

#define AS_A_GPU "disguise,class=discrete,vendor=0x10de,pci=0x18"

TEST(the_command_runs_the_burn_alone_and_the_pulses_too_in_full)
{
    outcome ran = run_gpuvet(NULL, "burn --allow-software --duration 200ms");
    assert_int_equal(ran.status, 0);
    assert_contains(ran.out, "workload.burn");
    assert_lacks(ran.out, "workload.pulses");
    assert_lacks(ran.out, "pass  device");

    ran = run_gpuvet(NULL, "burn --allow-software --duration 200ms --preset full");
    assert_int_equal(ran.status, 0);
    assert_contains(ran.out, "workload.pulses");
}

TEST(the_command_refuses_to_do_nothing)
{
    assert_int_equal(run_gpuvet(NULL, "burn --allow-software --skip workload").status, 2);
    assert_int_equal(run_gpuvet(NULL, "burn --allow-software --duration soon").status, 2);
}

TEST(a_device_with_only_fp32_and_integers_burns_those)
{
    outcome ran = run_checks(with_drivers("SWIFTSHADER"), "--only workload.burn --duration 200ms");
    assert_verdict(ran, GV_VERDICT_PASS);
    const gv_result *result = result_of(ran, "workload.burn");
    assert_true(gv_result_metric(result, "rate.fp32") > 0 && gv_result_metric(result, "bandwidth.memory") > 0);
    assert_true(isnan(gv_result_metric(result, "rate.fp64")) && isnan(gv_result_metric(result, "units_seen")));
    assert_true(gv_result_metric(result, "mixed_rate") > 0);
    assert_true(gv_result_metric(result, "pulses") >= 3 && gv_result_metric(result, "operand_sets") > 0);
    assert_true(gv_result_metric(result, "operand_sets.fp32") > 0);
}

TEST(one_low_bit_flipped_once_is_caught_in_fp32_and_fp64)
{
    static const char *const cases[][2] = {{"Fma,type=f32", "fp32"}, {"Fma,type=f64", "fp64"}};
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        const char *fault = with_fault("wrong-op,once,invocation=200,nth=5,op=%s", cases[i][0]);
        outcome ran = run_checks(fault, "--only workload.burn");
        assert_contains(assert_finding(ran, "varying_wrong_result")->message, cases[i][1]);
    }
}

TEST(a_low_bit_that_every_unit_gets_wrong_is_caught_by_the_host)
{
    outcome ran = run_checks(with_fault("wrong-op,op=Fma,type=f32,nth=3"), "--only workload.burn");
    assert_contains(assert_finding(ran, "repeatable_wrong_result")->message, "fp32");
}

TEST(an_error_that_no_vote_shows_is_not_blamed_on_the_driver_unless_it_repeats)
{
    const char *fault = with_fault("wrong-op,op=Fma,type=f32,nth=3,times=1");
    outcome ran = run_checks(fault, "--only workload.burn");
    assert_contains(assert_finding(ran, "varying_wrong_result")->message, "fp32");
    assert_null(finding_of(ran, "repeatable_wrong_result"));
}

TEST(corrupted_traffic_is_blamed_on_memory)
{
    outcome ran =
        run_checks(with_fault("wrong-op,op=BufferLoad,type=i32,invocation=200,site=11"), "--only workload.burn");
    assert_finding(ran, "load_memory_corrupted");
}

TEST(a_damaged_upload_of_operands_is_not_blamed_on_arithmetic)
{
    outcome ran = run_checks(with_fault("bad-copy,times=1,direction=upload"), "--only workload.burn");
    assert_contains(assert_finding(ran, "transfer_corrupt")->message, "operands");
    assert_null(finding_of(ran, "repeatable_wrong_result"));
}

/* With no time to spare, the sweep has one slice among the pulses, and one after the full-power phase. */
TEST(the_burn_sweeps_operands_among_its_pulses_and_when_it_is_hot)
{
    for (int slice = 1; slice <= 2; slice++) {
        const char *fault = with_fault("wrong-op,op=Exp2,type=f32,workgroup=1,rare=4,at=%d", slice);
        outcome ran = run_checks(fault, "--only workload.burn --duration 0.001ms");
        assert_contains(assert_finding(ran, "varying_wrong_result")->message, "exp2");
        assert_int_equal(gv_result_metric(result_of(ran, "workload.burn"), "mixed_rate") > 0, slice == 2);
    }
}

TEST(pulses_are_checked_too)
{
    outcome ran = run_checks(with_fault("wrong-op,op=Fma,type=f32,nth=3,at=4"), "--only workload.pulses");
    assert_verdict(ran, GV_VERDICT_FAIL);
    assert_true(gv_result_metric(result_of(ran, "workload.pulses"), "pulses") < 6);
}

TEST(the_burn_stops_at_the_critical_temperature)
{
    use_nvml("temperature 95\n");
    outcome ran = run_checks(with_fault(AS_A_GPU), "--only workload.burn --duration 10m --timeout 5m");
    use_nvml("");
    assert_verdict(ran, GV_VERDICT_INCOMPLETE);
    assert_true(evidence_number(assert_finding(ran, "load_stopped_by_heat"), "temperature") == 95);
}

TEST(an_impossible_temperature_does_not_stop_the_burn)
{
    use_nvml("temperature 60\nafter 0.5 temperature 345\nafter 0.7 temperature 4278190080\nafter 0.9 temperature 60\n");
    outcome ran = run_checks(with_fault(AS_A_GPU), "--only workload.burn --duration 1500ms");
    use_nvml("");
    assert_null(finding_of(ran, "load_stopped_by_heat"));
    assert_null(finding_of(ran, "temperature_critical"));
    assert_false(gv_result_metric(result_of(ran, "workload.burn"), "temperature_peak") > 60);
}

TEST(a_burn_far_below_the_power_limit_says_so)
{
    for (int watts = 280; watts <= 560; watts += 280) {
        use_nvml(format_text("power %d000\n", watts));
        outcome ran = run_checks(with_fault(AS_A_GPU), "--only workload.burn --duration 5s");
        use_nvml("");
        assert_true(fabs(gv_result_metric(result_of(ran, "workload.burn"), "power_share") - watts / 700.0) < 0.01);
        assert_int_equal(gv_fields_find(&ran.report->devices[0]->notes, "power_limit_not_reached") != NULL,
                         watts < 490);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_command_runs_the_burn_alone_and_the_pulses_too_in_full),
        cmocka_unit_test(the_command_refuses_to_do_nothing),
        cmocka_unit_test(a_device_with_only_fp32_and_integers_burns_those),
        cmocka_unit_test(one_low_bit_flipped_once_is_caught_in_fp32_and_fp64),
        cmocka_unit_test(a_low_bit_that_every_unit_gets_wrong_is_caught_by_the_host),
        cmocka_unit_test(an_error_that_no_vote_shows_is_not_blamed_on_the_driver_unless_it_repeats),
        cmocka_unit_test(corrupted_traffic_is_blamed_on_memory),
        cmocka_unit_test(a_damaged_upload_of_operands_is_not_blamed_on_arithmetic),
        cmocka_unit_test(the_burn_sweeps_operands_among_its_pulses_and_when_it_is_hot),
        cmocka_unit_test(pulses_are_checked_too),
        cmocka_unit_test(the_burn_stops_at_the_critical_temperature),
        cmocka_unit_test(an_impossible_temperature_does_not_stop_the_burn),
        cmocka_unit_test(a_burn_far_below_the_power_limit_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
