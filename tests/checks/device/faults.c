/* The device checks pass on the three software devices, and each fails under a fault in what it tests. */
#include "support/running.h"

static const char *const op_tests[] = {"device.integers",  "device.floats",    "device.float_modes",
                                       "device.atomics",   "device.subgroups", "device.shared_memory",
                                       "device.registers", "device.accesses"};

static void assert_all_pass(const char *drivers)
{
    outcome ran = run_checks(with_drivers(drivers), "--only device");
    assert_verdict(ran, GV_VERDICT_PASS);
    for (size_t i = 0; i < GV_COUNT(op_tests); i++)
        assert_true(gv_result_metric(result_of(ran, op_tests[i]), "results_checked") >= 512);
}

TEST(lavapipe_passes)
{
    assert_all_pass("LAVAPIPE");
}

TEST(the_systems_lavapipe_passes)
{
    assert_all_pass("SYSTEM_LAVAPIPE");
}

TEST(swiftshader_passes_without_the_optional_types)
{
    assert_all_pass("SWIFTSHADER");
}

TEST(a_gpu_compiles_its_kernels_side_by_side_and_survives_the_loss_of_some)
{
    const char *fault = with_fault("disguise,class=discrete; fail-call,call=vkCreateComputePipelines,at=2");
    assert_verdict(run_checks(fault, "--only device.shared_memory,device.registers --preset quick"), GV_VERDICT_PASS);
}

static const char *wrong_operations(outcome ran, const char *id)
{
    const gv_finding *finding = gv_result_finding(result_of(ran, id), "repeatable_wrong_result");
    assert_non_null(finding);
    return evidence_text(finding, "operations");
}

TEST(an_operation_that_is_wrong_everywhere_is_named)
{
    const char *fault = "wrong-op,op=SDiv,type=i16; wrong-op,op=FSub,type=f32; wrong-op,op=Sin,type=f16,bit=8;"
                        "wrong-op,op=AtomicOr+GroupNonUniformQuadSwap";
    outcome ran = run_checks(with_fault("%s", fault),
                             "--only device --skip device.shared_memory,device.registers,device.accesses");
    assert_verdict(ran, GV_VERDICT_FAIL);
    assert_string_equal(wrong_operations(ran, "device.floats"), "fp32 subtract");
    assert_contains(wrong_operations(ran, "device.float_modes"), "subtract");
    assert_contains(wrong_operations(ran, "device.atomics"), "shared atomic");
    assert_string_equal(wrong_operations(ran, "device.subgroups"), "quad swap");
    if (strstr(gv_fields_find(&result_of(ran, "device.integers")->parameters, "parts")->text, "int16")) {
        assert_string_equal(wrong_operations(ran, "device.integers"), "int16 signed divide");
        assert_contains(result_of(ran, "device.floats")->findings[1]->message, "the fp16 operation 'sin' gave");
    }
    assert_int_equal(gv_result_finding(result_of(ran, "device.floats"), "repeatable_wrong_result")->action,
                     GV_ACTION_CONFIGURE);
}

/* Sin is within its bound either way, so only the vote can see that one. */
TEST(one_low_bit_flipped_once_in_one_invocation_is_caught)
{
    static const char *const cases[][2] = {
        {"device.floats", "Sin,type=f32"},
        {"device.registers", "IMul,nth=40"},
        {"device.shared_memory", "SharedLoad,nth=3"},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        outcome ran =
            run_checks(with_fault("wrong-op,once,invocation=19,op=%s", cases[i][1]), "--only %s", cases[i][0]);
        assert_true(evidence_number(assert_finding(ran, "varying_wrong_result"), "errors") == 1);
    }
}

TEST(an_error_of_all_workgroups_that_does_not_repeat_is_not_blamed_on_the_driver)
{
    outcome ran = run_checks(with_fault("wrong-op,op=GroupNonUniformQuadSwap,times=1"), "--only device.subgroups");
    assert_string_equal(evidence_text(assert_finding(ran, "varying_wrong_result"), "operations"), "quad swap");
    assert_null(finding_of(ran, "repeatable_wrong_result"));
}

/* Results that are easy to drop: the first of a sequence, or one field of several. */
TEST(no_result_of_an_operation_goes_unchecked)
{
    static const char *const cases[][3] = {
        {"device.atomics", "AtomicSMin,returned", "signed min"},
        {"device.atomics", "AtomicExchange,returned,type=i32,site=1", "buffer atomic exchange"},
        {"device.atomics", "AtomicExchange,returned,type=i32,site=3", "signed exchange"},
        {"device.accesses", "BufferStore,type=i16", "16-bit store and load in a buffer"},
        {"device.accesses", "SharedLoad,type=i8,bit=7", "8-bit store and load in shared memory"},
        {"device.accesses", "UniformLoad,component=3", "uniform buffer load"},
        {"device.accesses", "AddressStore,component=2", "device address store and load"},
        {"device.subgroups", "GroupNonUniformIAdd,site=3,invocation=0", "add"},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        outcome ran = run_checks(with_fault("wrong-op,op=%s", cases[i][1]), "--only %s", cases[i][0]);
        assert_verdict(ran, GV_VERDICT_FAIL);
        if (!strstr(cases[i][1], "invocation"))
            assert_contains(wrong_operations(ran, cases[i][0]), cases[i][2]);
    }
}

TEST(a_wrong_atomic_minimum_of_floats_is_named)
{
    outcome ran = run_checks(with_fault("wrong-op,op=AtomicFMinEXT"), "--only device.atomics --preset quick");
    if (!strstr(gv_fields_find(&result_of(ran, "device.atomics")->parameters, "parts")->text, "minimum")) {
        print_message("skipped: this lavapipe has no such atomics\n");
        skip();
    }
    assert_contains(wrong_operations(ran, "device.atomics"), "fp32 atomic min");
}

TEST(a_missing_barrier_is_caught)
{
    assert_verdict(run_checks(with_fault("no-shader-barrier"), "--only device.shared_memory"), GV_VERDICT_FAIL);
}

TEST(a_limit_below_vulkans_minimum_fails)
{
    const char *path =
        write_scratch("small.jsonl",
                      "{\"limits\": {\"maxComputeSharedMemorySize\": 8192}, \"memoryHeaps\": [{\"size\": 1073741824, "
                      "\"flags\": 1}], \"memoryTypes\": [{\"heapIndex\": 0, \"propertyFlags\": 7}], \"queueFamilies\": "
                      "[{\"queueFlags\": 7, \"queueCount\": 1, \"timestampValidBits\": 64}]}\n");
    outcome ran = run_checks(with_fault("disguise,file=%s,line=1", path), "--only device.limits");
    assert_verdict(ran, GV_VERDICT_FAIL);
    assert_string_equal(evidence_text(assert_finding(ran, "limit_out_of_range"), "limit"),
                        "maxComputeSharedMemorySize");
}

TEST(only_the_full_preset_warns_of_a_flaw_in_rounding_fp64)
{
    const char *fault = with_fault("wrong-op,op=Trunc,type=f64,bit=1");
    outcome ran = run_checks(fault, "--only device.floats --preset full");
    assert_verdict(ran, GV_VERDICT_WARN);
    assert_finding(ran, "imprecise_result");
    assert_verdict(run_checks(fault, "--only device.floats --preset quick"), GV_VERDICT_PASS);
}

static const char *const rare_fault = "wrong-op,op=Exp2,type=f32,workgroup=1,lane=3,above=2,below=4,rare=4,bit=1";

static const gv_finding *assert_narrowed(outcome ran)
{
    const gv_finding *finding = assert_finding(ran, "varying_wrong_result");
    assert_string_equal(evidence_text(finding, "instruction"), "Exp2");
    assert_int_equal((int)evidence_number(finding, "invocation") % 4, 3);
    assert_int_equal(strtoul(evidence_text(finding, "operands"), NULL, 16) >> 23 & 0xff, 128);
    assert_int_equal(
        strtoul(evidence_text(finding, "expected"), NULL, 16) ^ strtoul(evidence_text(finding, "found"), NULL, 16), 2);
    return finding;
}

TEST(a_fault_on_rare_operands_is_narrowed_down_and_replayed)
{
    const char *fault = with_fault("%s", rare_fault);
    const gv_finding *finding = assert_narrowed(run_checks(fault, "--only device.floats"));
    outcome again = with_report(run_gpuvet(fault, "%s --format json", finding->replay + strlen("gpuvet ")));
    assert_string_equal(evidence_text(assert_narrowed(again), "operands"), evidence_text(finding, "operands"));
}

TEST(it_is_narrowed_down_through_opencl_too)
{
    assert_narrowed(run_checks(with_opencl_fault(rare_fault), "--backend opencl --only device.floats"));
}

/* The sine stays within its bound, and every workgroup has the same. Only another GPU can show the fault. */
TEST(a_small_error_of_all_units_differs_from_the_baseline)
{
    const char *saved = write_scratch("baseline.json", ""), *options = "--only device.floats --memory 4M";
    assert_verdict(run_checks(NULL, "%s --seed 1 --output %s", options, saved), GV_VERDICT_PASS);
    outcome ran =
        run_checks(with_fault("wrong-op,op=Sin,type=f32,rare=8"), "%s --seed 2 --baseline %s", options, saved);
    assert_verdict(ran, GV_VERDICT_WARN);
    assert_string_equal(evidence_text(assert_finding(ran, "digest_differs"), "type"), "fp32");
    assert_int_equal(result_of(ran, "device.floats")->finding_count, 1);
}

TEST(a_damaged_upload_of_operands_is_not_blamed_on_the_driver)
{
    outcome ran = run_checks(with_fault("bad-copy,times=1,direction=upload"), "--only device.registers");
    assert_contains(assert_finding(ran, "transfer_corrupt")->message, "operands");
    assert_null(finding_of(ran, "repeatable_wrong_result"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lavapipe_passes),
        cmocka_unit_test(the_systems_lavapipe_passes),
        cmocka_unit_test(swiftshader_passes_without_the_optional_types),
        cmocka_unit_test(a_gpu_compiles_its_kernels_side_by_side_and_survives_the_loss_of_some),
        cmocka_unit_test(an_operation_that_is_wrong_everywhere_is_named),
        cmocka_unit_test(one_low_bit_flipped_once_in_one_invocation_is_caught),
        cmocka_unit_test(an_error_of_all_workgroups_that_does_not_repeat_is_not_blamed_on_the_driver),
        cmocka_unit_test(no_result_of_an_operation_goes_unchecked),
        cmocka_unit_test(a_fault_on_rare_operands_is_narrowed_down_and_replayed),
        cmocka_unit_test(it_is_narrowed_down_through_opencl_too),
        cmocka_unit_test(a_small_error_of_all_units_differs_from_the_baseline),
        cmocka_unit_test(a_wrong_atomic_minimum_of_floats_is_named),
        cmocka_unit_test(a_missing_barrier_is_caught),
        cmocka_unit_test(a_limit_below_vulkans_minimum_fails),
        cmocka_unit_test(only_the_full_preset_warns_of_a_flaw_in_rounding_fp64),
        cmocka_unit_test(a_damaged_upload_of_operands_is_not_blamed_on_the_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
