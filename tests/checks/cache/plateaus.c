/* Finding cache levels in rates. */
#include "support/support.h"

#include "base/random.h"
#include "checks/cache/plateaus.h"

TEST(levels_are_found_through_slopes_and_disturbances)
{
    static const double clean[] = {20, 20, 20, 20, 19, 18.5, 12, 9, 7, 5.5, 5.4, 5.3, 5.3, 5.2, 5.2, 4, 3, 3, 3, 2.9};
    gv_rng rng = {1};
    for (int trial = 0; trial < 100; trial++) {
        double rates[GV_COUNT(clean)];
        memcpy(rates, clean, sizeof rates);
        /* Another program had the GPU during one measurement, inside a plateau. */
        rates[(trial % 2 ? 0 : 9) + gv_rng_below(&rng, 4)] *= gv_rng_unit(&rng);
        size_t largest[GV_MOST_CACHE_LEVELS];
        assert_int_equal(gv_find_cache_levels(rates, GV_COUNT(rates), largest), 2);
        assert_int_equal(largest[0], 5);
        assert_int_equal(largest[1], 14);
    }
}

/* TB/s on an H200, whose L1 has 256 KiB and whose L2 has two halves of 25 MiB. */
TEST(the_long_slopes_of_a_real_gpu_are_no_levels)
{
    static const double rates[] = {16.51, 16.53, 16.51, 16.52, 16.52, 16.51, 16.51, 16.51, 15.66, 15.28, 14.98,
                                   14.76, 14.22, 13.84, 12.61, 12.13, 10.85, 10.68, 9.56,  10.07, 9.03,  9.13,
                                   9.14,  8.82,  8.29,  6.25,  5.88,  5.18,  5.01,  4.68,  4.61,  4.51};
    size_t largest[GV_MOST_CACHE_LEVELS];
    assert_int_equal(gv_find_cache_levels(rates, GV_COUNT(rates), largest), 2);
    assert_int_equal(largest[0], 10); /* 384 KiB */
    assert_int_equal(largest[1], 22); /* 24 MiB */
}

TEST(a_short_plateau_before_a_steep_fall_is_a_level)
{
    static const double rates[] = {16.5, 16.5, 16.5, 16.5, 16.5, 16.5, 16.5, 16.5, 15.8, 15.2, 15.0,
                                   14.8, 14.1, 13.8, 12.5, 12.2, 11.0, 10.5, 9.6,  10.1, 9.1,  9.2,
                                   9.0,  8.9,  8.2,  6.4,  5.9,  5.1,  5.0,  4.8,  4.6,  4.5};
    size_t largest[GV_MOST_CACHE_LEVELS];
    assert_int_equal(gv_find_cache_levels(rates, GV_COUNT(rates), largest), 2);
    assert_int_equal(largest[1], 23); /* 32 MiB */
}

TEST(any_rates_give_levels_in_order_with_a_larger_set_after_each)
{
    gv_rng rng = {2};
    for (int trial = 0; trial < 2000; trial++) {
        double rates[32], rate = 1;
        size_t count = gv_rng_below(&rng, GV_COUNT(rates) + 1), largest[GV_MOST_CACHE_LEVELS];
        for (size_t i = 0; i < count; i++)
            rates[i] = rate *= gv_rng_below(&rng, 4) ? 1 : gv_rng_unit(&rng);
        for (size_t level = gv_find_cache_levels(rates, count, largest), end = count - 1; level-- > 0;
             end = largest[level])
            assert_true(largest[level] < end);
    }
    assert_int_equal(gv_find_cache_levels((double[]){3, 3, 3, 3}, 4, (size_t[GV_MOST_CACHE_LEVELS]){0}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_are_found_through_slopes_and_disturbances),
        cmocka_unit_test(the_long_slopes_of_a_real_gpu_are_no_levels),
        cmocka_unit_test(a_short_plateau_before_a_steep_fall_is_a_level),
        cmocka_unit_test(any_rates_give_levels_in_order_with_a_larger_set_after_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
