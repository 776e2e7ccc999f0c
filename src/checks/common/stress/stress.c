/* Chooses a load's kernel, sizes its rounds to the device's speed, and keeps them in flight. */
#include "checks/common/stress/stress.h"

#include "checks/common/features.h"
#include "checks/common/stress/calibration.h"
#include "checks/common/stress/hidden_units.h"
#include "checks/common/stress/kernels.h"
#include "checks/common/stress/pipelines.h"
#include "os/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_GROUPS = 16384,
    GROUPS_PER_UNIT = 96, /* so many that little is lost while the last ones finish */
    SOFTWARE_GROUPS = 32,
    MOST_COHORTS = 16, /* each still has several workgroups on every unit */
    LEAST_COHORT_GROUPS = 8,
};

static const double trial_seconds = 0.004;
static const uint64_t most_traffic_bytes = 2 * GV_GIB;

struct gv_stress {
    gv_check_context *ctx;
    gv_rng rng;
    gv_units *units;
    gv_matrix_shapes shapes;
    gv_view traffic;
    gv_round_limits limits;
    gv_scalar_plan scalar;
    gv_matrix_plan_size matrix_size;
    uint32_t matrix_subgroup_size;

    gv_kernel *kernel;
    gv_parts parts;
    gv_matrix_plan matrix;
    double costs[GV_PART_COUNT]; /* the device's seconds for one workgroup's iteration, or its pass over a tile of
                                    memory */
    double rates[GV_PART_COUNT]; /* operations a second, of each part alone */
    gv_matrix_judge matrix_judge;
    gv_calibration *calibrations; /* of each shape */
    gv_calibration *calibration;  /* of the shape that was last selected; NULL before that */
    uint32_t turn;

    gv_round rounds[2];
    uint64_t submitted, collected;
    double last_ended;
    double operand_sets, set_seconds; /* of all rounds with arithmetic */
};

static bool has(gv_parts parts, gv_part part)
{
    return parts >> part & 1;
}

const char *gv_part_name(gv_part part)
{
    static const char *const names[GV_PART_COUNT] = {"matrix", "fp32", "fp64", "fp16", "int32", "memory"};
    return names[part];
}

/*
 * Where ANV or AMDVLK emulates matrices, each product becomes hundreds of instructions, and ANV takes minutes to
 * compile a full plan. Where Intel has matrix units, a full plan's tiles do not fit the registers.
 */
static gv_matrix_plan_size choose_matrix_size(gv_check_context *ctx)
{
    const gv_physical *physical = gv_gpu_of(ctx)->physical;
    bool intel = physical->vendor_id == GV_VENDOR_INTEL;
    bool may_emulate = intel || (physical->vendor_id == GV_VENDOR_AMD && physical->driver.kind != GV_DRIVER_RADV);
    if (!gv_on_vulkan(ctx) || !may_emulate)
        return GV_PLAN_FULL;
    return !gv_is_known_to_have_matrix_units(physical) ? GV_PLAN_SMALL : intel ? GV_PLAN_FEW_REGISTERS : GV_PLAN_FULL;
}

/* Unless told, ANV runs a kernel with matrices 32 lanes wide, and then runs out of registers. 0 is the driver's choice.
 */
static uint32_t choose_subgroup_size(gv_check_context *ctx)
{
    const uint32_t lanes = 16;
    const gv_physical *physical = gv_gpu_of(ctx)->physical;
    bool allowed = gv_can(ctx, GV_CAN_SUBGROUP_SIZE) && physical->subgroups.min_size <= lanes &&
                   lanes <= physical->subgroups.max_size &&
                   physical->subgroups.max_per_group >= GV_ITERATION_LANES / lanes;
    return gv_on_vulkan(ctx) && physical->vendor_id == GV_VENDOR_INTEL && allowed ? lanes : 0;
}

gv_stress *gv_stress_open(gv_check_context *ctx)
{
    gv_stress *stress = gv_scratch(ctx, 1, sizeof *stress);
    gv_units *units = gv_new_units(ctx);
    if (!gv_ok(ctx))
        return NULL;
    bool software = gv_runs_on_cpu(ctx);
    stress->ctx = ctx;
    stress->rng.state = gv_rng_next(gv_rng_of(ctx));
    stress->units = units;
    stress->matrix_size = software ? GV_PLAN_SMALL : choose_matrix_size(ctx);
    stress->matrix_subgroup_size = choose_subgroup_size(ctx);
    stress->shapes = gv_list_matrix_shapes(ctx);
    stress->calibrations = gv_scratch(ctx, stress->shapes.count + 1, sizeof *stress->calibrations);
    stress->matrix_judge = (gv_matrix_judge){.ctx = ctx, .units = units};
    stress->scalar = software ? (gv_scalar_plan){2, 8, 4} : (gv_scalar_plan){16, 128, 16};
    uint64_t groups = units->total ? (uint64_t)units->total * GROUPS_PER_UNIT : MOST_GROUPS;
    stress->limits.groups = software ? SOFTWARE_GROUPS : (uint32_t)gv_min(groups, MOST_GROUPS);
    stress->limits.software = software;

    const uint64_t operand_words = GV_PART_COUNT * GV_ITERATION_OPERAND_WORDS;
    const uint64_t answer_words = GV_PART_COUNT * GV_ITERATION_RESULT_WORDS + MOST_GROUPS * sizeof(gv_vote) / 4;
    gv_view operands = gv_device_array(ctx, GV_U32, operand_words);
    for (gv_round *round = stress->rounds; round < stress->rounds + GV_COUNT(stress->rounds); round++) {
        round->batch = gv_new_batch(ctx, gv_gpu_of(ctx)->queues);
        round->operands = operands;
        round->staging = gv_host_array(ctx, GV_U32, operand_words);
        round->answers = gv_host_array(ctx, GV_U32, answer_words);
    }
    return gv_ok(ctx) ? stress : NULL;
}

void gv_stress_favour_compiling(gv_stress *stress)
{
    stress->matrix_size = GV_PLAN_SMALL;
}

const gv_matrix_shapes *gv_stress_shapes(const gv_stress *stress)
{
    return &stress->shapes;
}

const gv_matrix_shape *gv_stress_shape(const gv_stress *stress)
{
    const gv_matrix_shape *best = NULL;
    for (size_t i = 0; stress && i < stress->shapes.count; i++) {
        const gv_matrix_shape *shape = &stress->shapes.items[i];
        if (shape->a == &gv_fp16 && shape->sum == &gv_fp32)
            return shape;
        if (!best || (shape->sum == &gv_fp32 && best->sum != &gv_fp32))
            best = shape;
    }
    return best;
}

gv_parts gv_stress_offered(const gv_stress *stress)
{
    if (!stress)
        return 0;
    return 1U << GV_PART_FP32 | 1U << GV_PART_INT32 | 1U << GV_PART_MEMORY |
           (stress->shapes.count ? 1U << GV_PART_MATRIX : 0) |
           (gv_can(stress->ctx, GV_CAN_FLOAT64) ? 1U << GV_PART_FP64 : 0) |
           (gv_can(stress->ctx, GV_CAN_FLOAT16) ? 1U << GV_PART_FP16 : 0);
}

gv_parts gv_stress_mix(const gv_stress *stress)
{
    const gv_matrix_shape *shape = gv_stress_shape(stress);
    gv_parts left_out = 1U << GV_PART_FP16 | (shape && shape->sum == &gv_fp32 ? 0 : 1U << GV_PART_MATRIX);
    return gv_stress_offered(stress) & ~left_out;
}

/* On an H100, a longer loop body makes fp32 4% faster, and fp16 and int32 slower. */
static uint32_t unrolled_steps(const gv_stress *stress, gv_parts parts)
{
    return parts == 1U << GV_PART_FP32 ? stress->scalar.steps / 2 : stress->scalar.block;
}

static gv_kernel_desc describe_kernel(const gv_stress *stress, gv_parts parts, const gv_matrix_shape *shape)
{
    gv_kernel_desc desc = {
        .spirv = gv_stress_kernel(parts, shape ? shape->sum : NULL),
        .view_count = 3,
        .group_size = {GV_ITERATION_LANES},
        .constants = {stress->scalar.width, stress->scalar.steps, unrolled_steps(stress, parts)},
    };
    if (shape) {
        gv_matrix_plan plan = gv_plan_matrix(shape, stress->matrix_size);
        const uint32_t constants[] = {
            shape->m,
            shape->n,
            shape->k,
            plan.tiles,
            plan.repeats,
            shape->k * (uint32_t)shape->a->bits / 32,
            shape->k * (uint32_t)shape->b->bits / 32,
        };
        memcpy(desc.constants + 3, constants, sizeof constants);
        desc.full_subgroups = gv_can(stress->ctx, GV_CAN_FULL_SUBGROUPS);
        desc.subgroup_size = stress->matrix_subgroup_size;
    }
    return desc;
}

void gv_stress_compile_ahead(gv_stress *stress, gv_part part, const gv_matrix_shape *shape)
{
    gv_compile_ahead(stress->ctx, describe_kernel(stress, 1U << part, shape), shape);
}

static gv_calibration *calibration_of(const gv_stress *stress, const gv_matrix_shape *shape)
{
    return &stress->calibrations[shape - stress->shapes.items];
}

static void load_kernel(gv_stress *stress, gv_parts parts, const gv_matrix_shape *shape)
{
    if (shape) {
        stress->matrix = gv_plan_matrix(shape, stress->matrix_size);
        stress->calibration = calibration_of(stress, shape);
        /* What it has answered stays known, but operands and their exactness belong to a plan. */
        stress->calibration->probed = false;
        memset(stress->calibration->exactness, 0, sizeof stress->calibration->exactness);
    }
    stress->kernel = gv_load_voting_kernel(stress->ctx, describe_kernel(stress, parts, shape), shape);
}

static void draw_iteration(gv_stress *stress, gv_round *round, gv_part part)
{
    static const gv_number_format *const formats[GV_PART_COUNT] = {
        [GV_PART_FP32] = &gv_fp32, [GV_PART_FP64] = &gv_fp64, [GV_PART_FP16] = &gv_fp16};
    gv_iteration *iteration = &round->iterations[part];
    if (part == GV_PART_MATRIX) {
        round->matrix_variant = stress->turn % stress->matrix.variants;
        round->matrix_rng = stress->rng;
        round->half_products = stress->matrix.half_products;
        gv_draw_matrix_iteration(iteration, &stress->matrix, round->matrix_variant, &stress->rng);
    } else if (part == GV_PART_MEMORY) {
        gv_draw_memory_iteration(iteration, round->arguments.memory_tiles, &stress->rng);
    } else if (part == GV_PART_INT32) {
        gv_draw_integer_iteration(iteration, stress->scalar, &stress->rng);
    } else {
        /* Every cycle of gv_stress_variants rounds is alike, so that their rates can be compared. */
        uint32_t variant = stress->turn % gv_stress_variants(stress) % GV_SCALAR_VARIANTS;
        gv_draw_float_iteration(iteration, formats[part], stress->scalar, variant, &stress->rng);
    }
}

bool gv_stress_submit(gv_stress *stress, double seconds)
{
    if (!stress || !stress->kernel || !gv_ok(stress->ctx) || gv_stress_running(stress) == GV_COUNT(stress->rounds))
        return false;
    gv_round *round = &stress->rounds[stress->submitted % GV_COUNT(stress->rounds)];
    memcpy(round->costs, stress->costs, sizeof round->costs);
    stress->limits.traffic_bytes = gv_view_size(stress->traffic);
    round->kernel = stress->kernel;
    round->traffic = stress->traffic;
    double longest = fmin(GV_LONGEST_ROUND_SECONDS, gv_submission_seconds(stress->ctx));
    gv_size_round(round, stress->parts, stress->limits, fmin(seconds, longest));
    round->arguments.sampled_group = (uint32_t)gv_rng_below(&stress->rng, round->rows);
    round->arguments.cohort_groups = (uint32_t)gv_max(stress->limits.groups / MOST_COHORTS, LEAST_COHORT_GROUPS);
    round->arguments.seed = (uint32_t)gv_rng_next(&stress->rng);
    for (gv_part part = 0; part < GV_PART_COUNT; part++)
        if (has(stress->parts, part))
            draw_iteration(stress, round, part);
    stress->turn++;
    stress->submitted += gv_submit_round(stress->ctx, round);
    return gv_ok(stress->ctx);
}

typedef struct work_name {
    char text[128];
} work_name;

static work_name name_work(const gv_stress *stress, gv_part part)
{
    const gv_matrix_shape *shape = &stress->matrix.shape;
    work_name name;
    if (part == GV_PART_MATRIX)
        snprintf(name.text, sizeof name.text, "%s matrix products of %ux%ux%u", gv_matrix_type_name(shape).text,
                 shape->m, shape->n, shape->k);
    else
        snprintf(name.text, sizeof name.text, "%s arithmetic", gv_part_name(part));
    return name;
}

static bool judge(gv_stress *stress, gv_round *round, gv_part part, gv_stress_round *done)
{
    double iterations =
        (double)gv_round_groups(round, part) * round->arguments.iterations[part] * gv_round_copies(round, part);
    done->operations += iterations * round->iterations[part].operations;
    stress->operand_sets += gv_round_operand_sets(round, part);
    if (part == GV_PART_MEMORY)
        done->bytes += 2 * iterations * round->arguments.memory_tiles * GV_ITERATION_TILE_BYTES;
    work_name work = name_work(stress, part);
    if (part == GV_PART_MATRIX)
        return gv_expect_matrix_part(&stress->matrix_judge, stress->calibration, &stress->matrix, round, work.text);
    return gv_expect_part(stress->ctx, stress->units, round, part, work.text);
}

/* If all units gave the same wrong answer, beyond the `known` times before, it is the part's feature that is broken. */
static void blame_feature(const gv_stress *stress, gv_part part, size_t known)
{
    static const gv_capabilities needs[GV_PART_COUNT] = {
        [GV_PART_MATRIX] = GV_CAN_MATRIX, [GV_PART_FP64] = GV_CAN_FLOAT64, [GV_PART_FP16] = GV_CAN_FLOAT16};
    gv_result *result = gv_result_of(stress->ctx);
    if (gv_count_findings(result, &gv_code_repeatable_wrong_result) > known)
        gv_blame_feature(result, &gv_code_repeatable_wrong_result, gv_feature_for(needs[part]));
}

bool gv_stress_collect(gv_stress *stress, gv_stress_round *done)
{
    if (!gv_stress_running(stress))
        return false;
    gv_round *round = &stress->rounds[stress->collected++ % GV_COUNT(stress->rounds)];
    if (!gv_await_round(stress->ctx, round))
        return false;
    double now = gv_now();
    gv_stress_round figures = {
        .seconds = now - fmax(round->submitted, stress->last_ended),
        .device_seconds = gv_batch_seconds(round->batch),
    };
    /* On an engine's queue, the host's clock also counts the engine's frames. */
    if (gv_batch_gpu(round->batch)->borrowed)
        figures.seconds = figures.device_seconds;

    /* The host's clock counts its own delays too. The device's is under test, so it is believed only within limits. */
    double took = fmin(figures.seconds, fmax(figures.device_seconds, figures.seconds / 2));
    if (round->submitted < stress->last_ended)
        took = fmax(took, round->planned_seconds / 2);
    stress->last_ended = now;

    bool right = true;
    for (unsigned turn = 1; turn <= GV_PART_COUNT; turn++) {
        gv_part part = (GV_PART_MATRIX + turn) % GV_PART_COUNT; /* the matrix part last */
        if (!has(stress->parts, part))
            continue;
        stress->costs[part] = round->costs[part] * took / round->planned_seconds;
        size_t known = gv_count_findings(gv_result_of(stress->ctx), &gv_code_repeatable_wrong_result);
        right &= judge(stress, round, part, &figures);
        blame_feature(stress, part, known);
    }
    stress->set_seconds += figures.operations > 0 ? figures.seconds : 0;
    if (done)
        *done = figures;
    return right;
}

/*
 * A small round overstates the cost, so each round that is sized by the one before it is safe. Later rounds correct the
 * cost of a single part, but not the proportions of a mix, so a mix needs closer trials.
 */
static bool learn_cost(gv_stress *stress, gv_part part, bool for_mix)
{
    int trials = stress->limits.software ? 1 : for_mix ? 6 : 4;
    double enough_seconds = trial_seconds * (for_mix ? 0.75 : 0.25);
    stress->parts = 1U << part;
    stress->costs[part] = trial_seconds;
    stress->rates[part] = 0;
    for (int trial = 0; trial < trials; trial++) {
        gv_stress_round round;
        if (!gv_stress_submit(stress, trial_seconds) || !gv_stress_collect(stress, &round))
            return false;
        stress->rates[part] =
            fmax(stress->rates[part], round.operations / fmax(round.device_seconds, round.seconds / 2));
        if (trial && round.device_seconds > enough_seconds)
            break;
    }
    return true;
}

bool gv_stress_select(gv_stress *stress, gv_parts parts, const gv_matrix_shape *shape)
{
    if (!stress)
        return false;
    gv_check_context *ctx = stress->ctx;
    gv_parts allowed = gv_count_bits(parts) == 1 ? gv_stress_offered(stress) : gv_stress_mix(stress);
    if (gv_ok(ctx) && (!parts || parts & ~allowed || gv_stress_running(stress)))
        gv_give_up(ctx, GV_ERROR_ARGUMENT, "a load cannot begin with the parts %#x", parts);
    if (!gv_ok(ctx))
        return false;

    if (has(parts, GV_PART_MEMORY) && !stress->traffic.buffer) {
        const gv_physical *physical = gv_gpu_of(ctx)->physical;
        /* An engine's budget may be so small that the rounds' other arrays count. */
        uint64_t bytes = gv_max(gv_allowance_bytes(ctx) / (gv_gpu_of(ctx)->borrowed ? 2 : 1), GV_MIB);
        bytes = gv_min(bytes, stress->limits.software ? 2 * GV_MIB : most_traffic_bytes);
        bytes = gv_min(bytes, gv_min(physical->limits.max_view_bytes, physical->limits.max_allocation_bytes));
        stress->traffic = gv_array_up_to(ctx, GV_U8, (gv_buffer_desc){.bytes = gv_round_down(bytes, GV_MIB)});
    }
    const gv_parts others = parts & ~(1U << GV_PART_MATRIX);
    shape = parts == others ? NULL : shape ? shape : gv_stress_shape(stress);
    /* Emulated products reach no further unit, and would crowd the other parts out of the registers. */
    if (shape && others && (calibration_of(stress, shape)->unconfirmed || calibration_of(stress, shape)->emulated)) {
        parts = others;
        shape = NULL;
    }
    load_kernel(stress, parts, shape);
    stress->turn = 0;

    bool right = gv_ok(ctx);
    for (gv_part part = 0; right && part < GV_PART_COUNT; part++) {
        right = !has(parts, part) || learn_cost(stress, part, gv_count_bits(parts) > 1);
        if (!right && part == GV_PART_MATRIX && others && gv_stress_is_unconfirmed(stress)) {
            parts = others;
            right = gv_ok(ctx);
        }
    }
    stress->parts = parts;
    stress->limits.lead = gv_choose_lead(parts, stress->rates);
    return right;
}

bool gv_stress_is_unconfirmed(const gv_stress *stress)
{
    return stress && stress->calibration && stress->calibration->unconfirmed;
}

size_t gv_stress_running(const gv_stress *stress)
{
    return stress ? stress->submitted - stress->collected : 0;
}

uint32_t gv_stress_variants(const gv_stress *stress)
{
    uint32_t of_matrix = has(stress->parts, GV_PART_MATRIX) ? stress->matrix.variants : 1;
    return stress->parts == 1U << GV_PART_MATRIX ? of_matrix : (uint32_t)gv_max(of_matrix, GV_SCALAR_VARIANTS);
}

bool gv_stress_is_exact(const gv_stress *stress)
{
    for (size_t i = 0; stress->calibration && i < GV_MOST_MATRIX_VARIANTS; i++)
        if (stress->calibration->exactness[i].lacking)
            return false;
    return !stress->matrix.half_products;
}

const gv_units *gv_stress_units(const gv_stress *stress)
{
    return stress ? stress->units : NULL;
}

void gv_stress_report(const gv_stress *stress)
{
    if (!stress)
        return;
    gv_report_units(stress->ctx, stress->units);
    gv_report_operand_sets(stress->ctx, stress->operand_sets, stress->set_seconds);
}

const char *gv_stress_unit(const gv_stress *stress)
{
    if (stress->parts == 1U << GV_PART_MEMORY)
        return "B/s";
    bool integers = has(stress->parts, GV_PART_INT32) ||
                    (has(stress->parts, GV_PART_MATRIX) && !stress->matrix.shape.sum->fraction_bits);
    return integers ? "OP/s" : "FLOP/s";
}

gv_batch *gv_stress_oldest_batch(const gv_stress *stress)
{
    return gv_stress_running(stress) ? stress->rounds[stress->collected % GV_COUNT(stress->rounds)].batch : NULL;
}
