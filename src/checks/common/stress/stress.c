/* Chooses a load's kernel, and learns what its parts cost on the device. */
#include "checks/common/stress/stress.h"

#include "checks/common/stress/hidden_units.h"
#include "checks/common/stress/kernels.h"
#include "checks/common/stress/pipelines.h"
#include "checks/common/stress/stress_state.h"

#include <math.h>
#include <string.h>

enum {
    MOST_GROUPS = 16384,
    GROUPS_PER_UNIT = 96, /* so many that little is lost while the last ones finish */
    SOFTWARE_GROUPS = 32,
};

static const double trial_seconds = 0.004;
static const uint64_t most_traffic_bytes = 2 * GV_GIB;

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

    if (gv_has_part(parts, GV_PART_MEMORY) && !stress->traffic.buffer) {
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
        right = !gv_has_part(parts, part) || learn_cost(stress, part, gv_count_bits(parts) > 1);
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

uint32_t gv_stress_variants(const gv_stress *stress)
{
    uint32_t of_matrix = gv_has_part(stress->parts, GV_PART_MATRIX) ? stress->matrix.variants : 1;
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
    bool integers = gv_has_part(stress->parts, GV_PART_INT32) ||
                    (gv_has_part(stress->parts, GV_PART_MATRIX) && !stress->matrix.shape.sum->fraction_bits);
    return integers ? "OP/s" : "FLOP/s";
}
