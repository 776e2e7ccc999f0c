/* Trains of pulses: the short ones that the burn takes in, and the check that has them all. */
#include "checks/workload/pulses.h"

#include "checks/common/stress/sustain.h"

#include <math.h>

/* From near a regulator's response time to long enough for the clocks to fall to idle and climb again. */
static const struct train {
    double on_seconds, off_seconds;
} trains[] = {{0.001, 0.001}, {0.004, 0.004}, {0.02, 0.02}, {0.1, 0.1}, {0.5, 0.5}, {0.5, 2}};

enum {
    SHORT_TRAINS = 3,
    PULSES_PER_SLICE = 4, /* the others go from idle to full power in one step */
};

static const double longest_train_seconds = 4, longest_slice_seconds = 0.01;

static bool pulse(gv_check_context *ctx, gv_stress *stress, double seconds)
{
    double end = gv_elapsed_seconds(ctx) + seconds;
    bool right = gv_is_cool_enough(ctx) && gv_stress_submit(stress, seconds);
    gv_stress_round round = {0};
    while (right && gv_stress_running(stress)) {
        if (seconds > GV_LONGEST_ROUND_SECONDS && gv_elapsed_seconds(ctx) + GV_LONGEST_ROUND_SECONDS < end)
            gv_stress_submit(stress, seconds);
        right = gv_stress_collect(stress, &round);
    }
    if (right)
        gv_show_rate(ctx, round.operations / round.seconds, gv_stress_unit(stress));
    return right;
}

static bool run_trains(gv_check_context *ctx, gv_stress *stress, gv_operand_sweep *sweep, size_t train_count,
                       double seconds)
{
    double until = gv_elapsed_seconds(ctx) + seconds, each = fmin(seconds / (double)train_count, longest_train_seconds);
    double longest_gap = 0;
    uint64_t pulses = 0;
    bool right = true;
    for (size_t i = 0; right && (i < train_count || gv_elapsed_seconds(ctx) < until); i++) {
        const struct train *train = &trains[i % train_count];
        /* In a short check the pulses shrink, so that every train has its turn. */
        double scale = fmin(1, each / (train->on_seconds + train->off_seconds));
        double on = scale * train->on_seconds, off = scale * train->off_seconds;
        double end = fmin(gv_elapsed_seconds(ctx) + each, until);
        do {
            gv_pause(ctx, off);
            bool with_slice = pulses % PULSES_PER_SLICE == 1;
            right =
                (!with_slice || gv_sweep_operands(sweep, fmin(on, longest_slice_seconds))) && pulse(ctx, stress, on);
            pulses += right;
        } while (right && gv_elapsed_seconds(ctx) + on + off <= end);
        longest_gap = fmax(longest_gap, off);
    }
    gv_measure(ctx, (double)pulses, "", "pulses");
    gv_measure(ctx, longest_gap, "s", "longest_gap");
    return right;
}

bool gv_run_short_pulses(gv_check_context *ctx, gv_stress *stress, gv_operand_sweep *sweep, double seconds)
{
    return run_trains(ctx, stress, sweep, SHORT_TRAINS, seconds);
}

static void run_pulses(gv_check_context *ctx)
{
    gv_stress *stress = gv_stress_open(ctx);
    gv_operand_sweep *sweep = gv_stress_select(stress, gv_stress_mix(stress), NULL) ? gv_open_hot_sweep(ctx) : NULL;
    if (sweep)
        run_trains(ctx, stress, sweep, GV_COUNT(trains), fmax(gv_seconds_left(ctx), 1e-3));
    gv_stress_report(stress);
    gv_report_swept_sets(sweep);
}

const gv_check gv_check_workload_pulses = {
    .info = {.id = "workload.pulses",
             .summary = "Answers stay right when full power comes in pulses, and after idle gaps",
             .preset = GV_PRESET_FULL},
    .flags = GV_CHECK_SUSTAINED,
    .seconds = {.quick = 0.5, .standard = 2, .full = 20},
    .run = run_pulses,
};
