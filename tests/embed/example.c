/* The example engine, on a bad GPU and a bad driver. */
#include "support/running.h"

#define ENGINE BUILD_DIR "/bin/engine"

TEST(it_stops_at_bad_memory)
{
    outcome ran = run_shell("%s " ENGINE " --in-process", with_fault("stuck-bit"));
    assert_int_equal(ran.status, 1);
    assert_contains(ran.out, "memory_stuck_bit");
    assert_contains(ran.out, "wrong answers from: core (memory.address)");
    assert_contains(ran.out, "undisturbed");
}

TEST(it_switches_off_the_feature_that_the_isolated_check_found_wrong_and_plays_on)
{
    outcome ran = run_shell("%s " ENGINE, with_fault("wrong-op,op=FMul,type=f16,bit=9"));
    assert_contains(ran.out, "subgroups: on, fp16: off, HDR: on");
    assert_contains(ran.out, "longest step");
    assert_contains(ran.out, "undisturbed");
    assert_int_equal(ran.status, 0);
}

TEST(it_refuses_a_gpu_with_a_faulty_texture_unit)
{
    outcome ran = run_shell("%s " ENGINE " --in-process", with_fault("wrong-op,op=ImageFetch,bit=22,workgroup=1"));
    assert_int_equal(ran.status, 1);
    assert_contains(ran.out, "wrong answers from: core (graphics.textures)");
}

TEST(it_outlives_a_driver_that_crashes_in_the_isolated_check)
{
    outcome ran = run_shell("%s " ENGINE, with_fault("crash,call=vkCreateComputePipelines"));
    assert_int_equal(ran.status, 1);
    assert_contains(ran.out, "worker_crashed");
    assert_contains(ran.out, "undisturbed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_stops_at_bad_memory),
        cmocka_unit_test(it_switches_off_the_feature_that_the_isolated_check_found_wrong_and_plays_on),
        cmocka_unit_test(it_refuses_a_gpu_with_a_faulty_texture_unit),
        cmocka_unit_test(it_outlives_a_driver_that_crashes_in_the_isolated_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
