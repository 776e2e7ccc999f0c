/* Every arithmetic instruction, on as many operands as the preset asks for and the device's speed allows. */
#include "checks/common/operands/sweep.h"
#include "checks/device/op_pipelines.h"
#include "os/clock.h"

#define SETS(power) (UINT64_C(1) << (power))

typedef struct depth {
    gv_sweep_goal goal;
    uint64_t least_sets; /* whatever time they take */
    uint64_t fixed_sets;
    uint32_t sample_rows;
} depth;

/* A caller who set a budget, or lent the device, has asked for brevity. */
static bool is_cut_down(gv_check_context *ctx)
{
    return gv_gpu_of(ctx)->borrowed || gv_options_of(ctx)->budget_seconds > 0;
}

static depth choose_depth(gv_check_context *ctx)
{
    static const depth quick = {{SETS(17), SETS(17), SETS(16), 0, 0}, SETS(14), 0, 2},
                       standard = {{SETS(26), SETS(26), SETS(24), 0, 0}, SETS(20), SETS(18), 8},
                       full = {{SETS(32), SETS(30), SETS(30), SETS(26), SETS(28)}, SETS(20), SETS(18), 256},
                       quick_on_cpu = {{SETS(9), SETS(9), SETS(9), 0, 0}, SETS(9), 0, 2},
                       on_cpu = {{SETS(19), SETS(19), SETS(19), 0, 0}, SETS(19), SETS(12), 2};
    gv_preset preset = gv_options_of(ctx)->preset;
    depth chosen = preset == GV_PRESET_QUICK ? quick : preset == GV_PRESET_FULL ? full : standard;
    if (gv_runs_on_cpu(ctx)) {
        chosen = preset == GV_PRESET_QUICK ? quick_on_cpu : on_cpu;
        chosen.sample_rows *= preset == GV_PRESET_FULL ? 8 : 1;
    }
    /* Otherwise a busy host must not thin the test out. */
    if (is_cut_down(ctx)) {
        chosen.least_sets = 1;
        chosen.fixed_sets = 0;
        chosen.sample_rows = quick.sample_rows;
    }
    return chosen;
}

static void run_sweep(gv_check_context *ctx, unsigned types)
{
    gv_compile_device_kernels_ahead(ctx);
    gv_units *units = gv_new_units(ctx);
    gv_operand_sweep *sweep = gv_open_operand_sweep(ctx, units, types);
    if (!sweep)
        return;
    depth chosen = choose_depth(ctx);
    gv_result *result = gv_result_of(ctx);
    gv_set_text(&result->parameters, "parts", "%s", gv_list_swept_types(sweep));
    gv_set_sweep_goal(sweep, chosen.goal);
    gv_load_operand_kernels(sweep);

    /* The vote comes before the sample, since only it can name a unit. Once a fault is named, each type still gets a
     * turn. */
    uint64_t rounds = 0;
    for (; gv_ok(ctx) && gv_least_operand_sets(sweep) < (gv_names_instruction(result) ? 1 : chosen.least_sets);
         rounds++)
        gv_sweep_operands(sweep, gv_submission_seconds(ctx));
    double sample_began = gv_now();
    gv_measure(ctx, (double)gv_sample_operands(sweep, chosen.sample_rows), "", "results_checked");
    gv_exclude_from_budget(ctx, sample_began);
    if (chosen.fixed_sets && result->verdict != GV_VERDICT_FAIL)
        gv_digest_fixed_operands(sweep, chosen.fixed_sets);
    for (; !gv_names_instruction(result) && gv_seconds_left(ctx) > 0 &&
           gv_sweep_operands(sweep, gv_seconds_left(ctx) / 4);
         rounds++)
        continue;
    gv_measure(ctx, (double)rounds, "", "rounds");
    gv_report_swept_sets(sweep);
    gv_report_units(ctx, units);
    /* A few milliseconds of work may end before a healthy GPU has woken all its units. */
    if (gv_ok(ctx) && gv_options_of(ctx)->preset != GV_PRESET_QUICK && !is_cut_down(ctx))
        gv_expect_all_units(ctx, units);
}

static void run_integers(gv_check_context *ctx)
{
    run_sweep(ctx, GV_SWEEP_INTEGERS);
}

static void run_floats(gv_check_context *ctx)
{
    run_sweep(ctx, GV_SWEEP_FLOATS);
}

const gv_check gv_check_device_integers = {
    .info =
        {.id = "device.integers",
         .summary =
             "Integers of 8 to 64 bits, and bit operations, are exact on every compute unit, for millions of operands",
         .preset = GV_PRESET_QUICK},
    .version = 2,
    .seconds = {.quick = 0.005, .standard = 1.1, .full = 28},
    .run = run_integers,
};

const gv_check gv_check_device_floats = {
    .info = {.id = "device.floats",
             .summary = "fp16, fp32 and fp64 arithmetic, conversions and functions are as precise as Vulkan demands, "
                        "and the same on every compute unit, for millions of operands",
             .preset = GV_PRESET_QUICK},
    .version = 2,
    .seconds = {.quick = 0.005, .standard = 1.5, .full = 36},
    .run = run_floats,
};
