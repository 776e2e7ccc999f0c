/* The bookkeeping between readings and findings, on made-up readings. */
#include "telemetry/monitoring.h"

#include "base/random.h"
#include "telemetry/gaps.h"
#include "telemetry/history.h"
#include "telemetry/judge.h"

static gv_sample sample_at(double time, double busy)
{
    gv_sample sample = gv_blank_sample();
    sample.time = time;
    sample.busy = busy;
    return sample;
}

static const char *judgement(const gv_totals *totals)
{
    gv_report *report = gv_report_create(NULL);
    gv_result *result = gv_report_add_result(report, NULL, "device.any");
    gv_judge_totals(&(gv_judge){0}, totals, result);
    const char *codes = codes_of(result);
    gv_report_destroy(report);
    return codes;
}

TEST(mean_power_survives_wrapping_and_missing_counters_and_a_long_run)
{
    static gv_history history;
    gv_rng rng = {1};
    for (int round = 0; round < 20; round++) {
        gv_totals totals = gv_blank_totals();
        gv_history_start(&history, 0);
        double watts = 50 + 700 * gv_rng_unit(&rng), time = 0;
        for (uint64_t left = 10 + gv_rng_below(&rng, 9000); left; left--) {
            gv_sample sample = sample_at(time += 0.05 + gv_rng_unit(&rng), 1);
            sample.power = round % 2 && gv_rng_below(&rng, 2) ? NAN : watts;
            sample.energy = round % 3 || isnan(sample.power) ? fmod(watts * time, 1e5) : NAN;
            sample.power = isnan(totals.latest.power) ? watts : sample.power;
            gv_totals_add_sample(&totals, &sample);
            gv_history_add(&history, &totals.latest);
        }
        assert_true(history.point_count <= GV_HISTORY_POINTS);
        assert_true(fabs(gv_history_mean_power(&history, 0, time) / watts - 1) < 0.01);
        assert_true(isnan(gv_history_mean_power(&history, time, time + 1)));
    }
}

/* Over two seconds, samples drift or jitter across the counter's step at some of these phases. */
TEST(mean_power_is_right_when_the_counter_advances_in_steps)
{
    static gv_history history;
    const double watts = 690, step_seconds = 0.1;
    gv_rng rng = {2};
    for (int phase = 0; phase < 200; phase++) {
        gv_totals totals = gv_blank_totals();
        gv_history_start(&history, 0);
        double period = phase % 2 ? 0.1003 : 0.0997;
        for (int i = 0; i < 20; i++) {
            gv_sample sample = sample_at(1 + phase * 0.0005 + i * period, 1);
            sample.power = watts;
            sample.energy = watts * step_seconds * floor((sample.time + 0.003 * gv_rng_unit(&rng)) / step_seconds);
            gv_totals_add_sample(&totals, &sample);
            gv_history_add(&history, &totals.latest);
        }
        assert_true(fabs(gv_history_mean_power(&history, 0, INFINITY) / watts - 1) < 0.005);
    }
}

TEST(errors_are_counted_across_gaps_and_clearings)
{
    gv_rng rng = {2};
    gv_totals totals = gv_blank_totals();
    gv_health health = gv_blank_health();
    health.corrected = 0x1p40;
    gv_totals_add_health(&totals, &health);
    double total = 0;
    for (int i = 0; i < 1000; i++) {
        double errors = (double)gv_rng_below(&rng, 100);
        bool cleared = errors < health.corrected && gv_rng_below(&rng, 50) == 0;
        health.corrected = errors + (cleared ? 0 : health.corrected);
        total += errors;
        gv_totals_add_health(&totals, &health);
    }
    assert_true(totals.corrected == total);
}

TEST(a_link_that_saves_power_and_a_slowdown_of_an_instant_are_no_findings)
{
    gv_totals totals = gv_blank_totals();
    totals.info.max_link = (gv_pcie_link){5, 16};
    for (int i = 0; i < 200; i++) {
        gv_sample sample = sample_at(i, i >= 100);
        sample.link = i < 105 ? (gv_pcie_link){1, 8} : totals.info.max_link;
        sample.throttle = i % 2 ? GV_THROTTLE_HARDWARE | GV_THROTTLE_THERMAL : GV_THROTTLE_POWER;
        gv_totals_add_sample(&totals, &sample);
        assert_string_equal(judgement(&totals), "");
    }
}

TEST(a_check_keeps_its_own_metrics)
{
    static gv_history history;
    gv_history_start(&history, 0);
    for (int i = 0; i < 10; i++) {
        gv_sample sample = sample_at(i, 1);
        sample.energy = 100 * i;
        sample.power = 100;
        gv_history_add(&history, &sample);
    }
    gv_report *report = gv_report_create(NULL);
    gv_result *result = gv_report_add_result(report, NULL, "workload.any");
    gv_result_set_metric(result, "power_mean", 690, "W");
    gv_history_report(&history, result);
    assert_near(gv_result_metric(result, "power_mean"), 690);
    assert_near(gv_result_metric(result, "power_peak"), 100);
    assert_true(isnan(gv_result_metric(result, "temperature_peak")));
    gv_report_destroy(report);
}

static void add_temperature(gv_totals *totals, double celsius)
{
    gv_sample sample = sample_at(0, 1);
    sample.temperatures[GV_SENSOR_CORE] = (gv_temperature){"core", celsius, 89, 89};
    gv_totals_add_sample(totals, &sample);
}

TEST(one_wild_temperature_is_ignored_and_real_heat_is_not)
{
    static const double wild[] = {345, 4278190080, 127, 0, -40};
    gv_rng rng = {3};
    gv_totals totals = gv_blank_totals();
    for (int i = 0; i < 500; i++) {
        add_temperature(&totals, wild[gv_rng_below(&rng, GV_COUNT(wild))]);
        assert_true(isnan(totals.latest.temperatures[GV_SENSOR_CORE].now));
        add_temperature(&totals, 55 + 10 * gv_rng_unit(&rng));
        assert_null(gv_sensor_at_stop(&totals.latest));
    }
    assert_string_equal(judgement(&totals), "");

    gv_totals sudden = totals;
    add_temperature(&sudden, 100);
    add_temperature(&sudden, 100);
    assert_non_null(gv_sensor_at_stop(&sudden.latest));
    add_temperature(&totals, 88);
    add_temperature(&totals, 89);
    assert_non_null(gv_sensor_at_stop(&totals.latest));
    assert_string_equal(judgement(&totals), "temperature_critical");
}

TEST(a_low_clock_counts_only_while_the_gpu_stays_fully_busy)
{
    static const struct {
        double megahertz, busy;
        bool own_load;
        int samples;
        const char *codes;
    } cases[] = {
        {210, 1, false, 10, "clock_low_under_load"},
        {210, NAN, true, 10, "clock_low_under_load"},
        {210, 1, false, 9, ""},
        {210, 0.6, true, 50, ""},
        {210, NAN, false, 50, ""},
        {0, 1, true, 50, ""},
        {800, 1, true, 50, ""},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        gv_totals totals = gv_blank_totals();
        totals.info.max_core_clock = 3105e6;
        /* The clock is sound before and after. */
        for (int at = -20; at < cases[i].samples + 20; at++) {
            gv_sample sample = sample_at(at, cases[i].busy);
            sample.own_load = cases[i].own_load;
            sample.core_clock = at >= 0 && at < cases[i].samples ? cases[i].megahertz * 1e6 : 2500e6;
            gv_totals_add_sample(&totals, &sample);
        }
        assert_string_equal(judgement(&totals), cases[i].codes);
    }
}

TEST(the_limit_of_replays_follows_the_links_bit_rate)
{
    static const struct {
        gv_pcie_link link;
        double a_minute;
        const char *codes;
    } cases[] = {
        {{5, 16}, 30, ""},
        {{5, 16}, 32, "pcie_replays"},
        {{3, 16}, 7, ""},
        {{3, 16}, 30, "pcie_replays"},
        {{5, 4}, 9, "pcie_replays"},
        {{6, 16}, 60, ""},
        {{NAN, NAN}, 30, "pcie_replays"},
    };
    for (size_t i = 0; i < GV_COUNT(cases); i++) {
        gv_totals totals = gv_blank_totals();
        gv_sample sample = sample_at(0, 0);
        sample.link = cases[i].link;
        gv_totals_add_sample(&totals, &sample);
        gv_health health = gv_blank_health();
        for (int minute = 0; minute <= 600; minute++) {
            health.time = 60 * minute;
            health.link_replays = cases[i].a_minute * minute;
            gv_totals_add_health(&totals, &health);
        }
        assert_string_equal(judgement(&totals), cases[i].codes);
    }
}

TEST(a_missing_nvml_warns_only_under_nvidias_driver_and_outside_an_engine)
{
    for (int i = 0; i < 6; i++) {
        gv_totals totals = gv_blank_totals();
        totals.info.nvidia_driver = (gv_nvidia_driver)(i / 2);
        totals.info.nvml = GV_READ_NOT_OFFERED;
        strcpy(totals.info.nvml_trouble, "NVML did not load");
        bool lent = i % 2, warns = totals.info.nvidia_driver == GV_NVIDIA_DRIVER_OWN && !lent;
        gv_report *report = gv_report_create(NULL);
        gv_result *result = gv_report_add_result(report, NULL, "device.any");
        gv_report_gaps(&totals, lent, result, &report->notes);
        assert_string_equal(codes_of(result), warns ? "telemetry_missing" : "");
        assert_int_equal(report->notes.count, !warns);
        gv_report_destroy(report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mean_power_survives_wrapping_and_missing_counters_and_a_long_run),
        cmocka_unit_test(mean_power_is_right_when_the_counter_advances_in_steps),
        cmocka_unit_test(errors_are_counted_across_gaps_and_clearings),
        cmocka_unit_test(a_link_that_saves_power_and_a_slowdown_of_an_instant_are_no_findings),
        cmocka_unit_test(a_check_keeps_its_own_metrics),
        cmocka_unit_test(one_wild_temperature_is_ignored_and_real_heat_is_not),
        cmocka_unit_test(a_low_clock_counts_only_while_the_gpu_stays_fully_busy),
        cmocka_unit_test(the_limit_of_replays_follows_the_links_bit_rate),
        cmocka_unit_test(a_missing_nvml_warns_only_under_nvidias_driver_and_outside_an_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
