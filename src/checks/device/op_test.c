/* Runs an op test's kernels on fresh operands, counts the votes, and has the sampled workgroup's results verified. */
#include "checks/device/op_test.h"

#include "checks/common/copies.h"
#include "checks/common/features.h"
#include "checks/common/stress/growth.h"
#include "checks/device/op_pipelines.h"
#include "checks/device/vulkan/indirect.h"
#include "os/clock.h"

#include <math.h>

enum {
    GROUPS_PER_UNIT = 8,
    MOST_GROUPS = 2048,
    GROUPS_IF_UNITS_UNKNOWN = 1024,
    FIRST_GROUPS = 64, /* unless the GPU is a discrete one */
    SOFTWARE_GROUPS = 4,
    SOFTWARE_TURNS = 3072, /* it may have time for only one round */
    LEAST_QUICK_ROUNDS = 2,
    LEAST_ROUNDS = 16,
    LEAST_FULL_ROUNDS = 64,
    VOTE_WORDS = sizeof(gv_vote) / sizeof(uint32_t),
};

/* One buffer on each side, since an allocation costs more than a round. */
typedef struct desk {
    gv_view staged_operands, returned_operands, cells_read, answers; /* on the host */
    gv_view operands, cells;
    uint64_t cells_address;
    gv_growth groups;
} desk;

static desk set_desk(gv_check_context *ctx, const gv_units *units, const gv_op_test *test)
{
    uint64_t groups = units->total ? (uint64_t)units->total * GROUPS_PER_UNIT : GROUPS_IF_UNITS_UNKNOWN;
    groups = gv_runs_on_cpu(ctx) ? SOFTWARE_GROUPS : gv_min(groups, MOST_GROUPS);
    uint64_t group_bytes = sizeof(uint32_t) * GV_OP_TEST_CASES * test->own_cells;
    if (group_bytes)
        groups = gv_min(groups, gv_allowance_bytes(ctx) / group_bytes);
    uint64_t first_groups = gv_device_of(ctx)->type == GV_DEVICE_DISCRETE ? groups : gv_min(groups, FIRST_GROUPS);
    uint64_t operands = test->part_count * GV_OP_TEST_FIELDS * GV_OP_TEST_CASES;
    uint64_t cells = GV_OP_TEST_COMMON_CELLS + groups * GV_OP_TEST_CASES * test->own_cells;
    uint64_t answers = GV_OP_TEST_RESULT_WORDS + groups * VOTE_WORDS;
    gv_view host = gv_host_array(ctx, GV_U32, 2 * operands + GV_OP_TEST_COMMON_CELLS + answers);
    gv_view device = test->reaches_indirectly ? gv_indirect_array(ctx, operands + cells)
                                              : gv_device_array(ctx, GV_U32, operands + cells);
    gv_view cell_view = gv_view_part(device, operands, cells);
    return (desk){
        .staged_operands = gv_view_part(host, 0, operands),
        .cells_read = gv_view_part(host, operands, GV_OP_TEST_COMMON_CELLS),
        .answers = gv_view_part(host, operands + GV_OP_TEST_COMMON_CELLS, answers),
        .returned_operands = gv_view_part(host, operands + GV_OP_TEST_COMMON_CELLS + answers, operands),
        .operands = gv_view_part(device, 0, operands),
        .cells = cell_view,
        .cells_address = test->reaches_indirectly ? gv_device_address_of(ctx, cell_view) : 0,
        .groups = {.size = (uint32_t)first_groups, .most = (uint32_t)groups},
    };
}

static const gv_op_test_part *turn_to(gv_op_results *ops, const gv_op_test *test, uint32_t part)
{
    ops->part = part;
    ops->part_name = test->parts[part].name;
    ops->subject = test->parts[part].subject;
    return &test->parts[part];
}

static void draw(gv_op_results *ops, const gv_op_test *test, unsigned parts, gv_rng *rng)
{
    gv_rng_fill(rng, ops->operands, test->part_count * GV_OP_TEST_FIELDS * GV_OP_TEST_CASES * sizeof *ops->operands);
    for (uint32_t index = 0; index < test->part_count; index++) {
        const gv_op_test_part *part = turn_to(ops, test, index);
        for (ops->lane = 0; parts >> index & 1 && part->draw && ops->lane < GV_OP_TEST_CASES; ops->lane++)
            part->draw(ops, rng);
    }
}

static void verify_results(gv_op_results *ops, const gv_op_test *test, unsigned parts)
{
    for (ops->lane = 0; ops->lane < ops->lanes; ops->lane++) {
        ops->next_result = 0;
        for (uint32_t index = 0; index < test->part_count; index++)
            if (parts >> index & 1)
                turn_to(ops, test, index)->verify(ops);
    }
}

static void verify_cells(gv_op_results *ops, const gv_op_test *test, unsigned parts)
{
    ops->lane = 0;
    for (uint32_t index = 0; index < test->part_count; index++)
        if (parts >> index & 1 && test->parts[index].verify_cells)
            turn_to(ops, test, index)->verify_cells(ops);
}

static void blame_features(gv_check_context *ctx, const gv_op_test *test, unsigned wrong_parts, const gv_code *code)
{
    for (size_t i = 0; i < test->part_count; i++) {
        gv_capabilities needs = test->parts[i].needs | test->check->needs;
        if (wrong_parts >> i & 1)
            gv_blame_feature(gv_result_of(ctx), code, needs ? gv_feature_for(needs) : test->feature);
    }
}

static void report_errors(gv_check_context *ctx, const gv_op_results *ops, const gv_code *code)
{
    const gv_op_error *first = ops->errors;
    gv_finding *finding = gv_find(ctx, code, "The %s operation '%s' gave %s where %s was due.", first->part,
                                  first->operation, first->found, first->expected);
    const char *list = "";
    for (size_t i = 0; i < ops->error_count; i++)
        list = gv_report_text(gv_result_of(ctx)->report, "%s%s%s %s", list, i ? ", " : "", ops->errors[i].part,
                              ops->errors[i].operation);
    gv_fields *evidence = gv_evidence(finding);
    gv_set_text(evidence, "operations", "%s", list);
    gv_set_number(evidence, "errors", (double)ops->wrong);
    gv_set_number(evidence, "invocation", first->lane);
    gv_set_text(evidence, "expected", "%s", first->expected);
    gv_set_text(evidence, "found", "%s", first->found);
    gv_count_errors(ctx, ops->wrong);
}

static void add_to_metric(gv_check_context *ctx, const char *name, double amount)
{
    double before = gv_result_metric(gv_result_of(ctx), name);
    gv_measure(ctx, amount + (isnan(before) ? 0 : before), "", "%s", name);
}

/* Runs the kernel on the staged operands. False if it gave no results to verify. */
static bool run_kernel(gv_check_context *ctx, const gv_op_test *test, const desk *at, const gv_kernel *kernel,
                       const gv_op_results *ops, uint32_t sampled_group)
{
    const uint32_t arguments[] = {sampled_group, ops->salt, (uint32_t)at->cells_address,
                                  (uint32_t)(at->cells_address >> 32)};
    /* A uniform buffer may be limited to 16 KiB. */
    gv_view first_part = gv_view_part(at->operands, 0, (uint64_t)GV_OP_TEST_FIELDS * GV_OP_TEST_CASES);
    gv_launch launch = {
        .kernel = kernel,
        .views = {test->reaches_indirectly ? first_part : at->operands, at->answers, at->cells},
        .groups = {ops->groups},
        .arguments = arguments,
        .argument_bytes = sizeof arguments,
        .work = (uint64_t)ops->groups * ops->lanes,
    };
    gv_batch_fill(gv_batch_of(ctx), at->cells, 0);
    gv_copy(ctx, at->operands, at->staged_operands);
    gv_dispatch(ctx, &launch);
    /* All workgroups would agree on damaged operands, and the driver would be blamed. */
    gv_batch_copy(gv_batch_of(ctx), at->returned_operands, at->operands);
    gv_copy(ctx, at->cells_read, gv_view_part(at->cells, 0, GV_OP_TEST_COMMON_CELLS));
    return gv_finish(ctx) && gv_check_round_trip(ctx, at->operands, gv_view_data(at->staged_operands),
                                                 gv_view_data(at->returned_operands), "operands to the GPU and back");
}

/* A driver's bug, or a broken feature, is wrong again on the same operands. `ops` has not been verified yet. */
static bool is_right_when_repeated(gv_check_context *ctx, const gv_op_test *test, const desk *at,
                                   const gv_op_pipeline *pipeline, gv_op_results ops, uint32_t sampled_group)
{
    if (!run_kernel(ctx, test, at, pipeline->kernel, &ops, sampled_group))
        return false;
    verify_results(&ops, test, pipeline->variant->parts);
    verify_cells(&ops, test, pipeline->variant->parts);
    return !ops.wrong;
}

static void run_round(gv_check_context *ctx, gv_units *units, const gv_op_test *test, const desk *at,
                      const gv_op_pipeline *pipeline)
{
    const gv_kernel *kernel = pipeline->kernel;
    unsigned parts = pipeline->variant->parts;
    gv_op_results drawn = {
        .operands = gv_view_data(at->staged_operands),
        .results = gv_view_data(at->answers),
        .cells = gv_view_data(at->cells_read),
        .lanes = kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2],
        .groups = at->groups.size,
        .salt = gv_random(ctx),
        .constant = pipeline->config.constant,
        .subgroup_size = pipeline->config.subgroup_size,
    };
    draw(&drawn, test, parts, gv_rng_of(ctx));
    uint32_t sampled_group = gv_random(ctx) % drawn.groups;
    if (!run_kernel(ctx, test, at, kernel, &drawn, sampled_group))
        return;

    gv_op_results ops = drawn;
    const gv_vote *votes = (const gv_vote *)(const void *)(ops.results + GV_OP_TEST_RESULT_WORDS);
    bool agreed = gv_expect_votes(ctx, units, votes, ops.groups, gv_majority(votes, ops.groups), test->work);
    verify_results(&ops, test, parts);
    /* The cells are the work of all units together, so they do not show that all of them erred alike. */
    bool alike = agreed && ops.wrong;
    verify_cells(&ops, test, parts);
    add_to_metric(ctx, "results_checked", (double)ops.verified);
    if (ops.wrong && agreed && is_right_when_repeated(ctx, test, at, pipeline, drawn, sampled_group)) {
        report_errors(ctx, &ops, &gv_code_varying_wrong_result);
    } else if (ops.wrong) {
        const gv_code *code = alike ? &gv_code_repeatable_wrong_result : &gv_code_wrong_result;
        report_errors(ctx, &ops, code);
        blame_features(ctx, test, ops.wrong_parts, code);
    } else if (agreed && votes->detail != ops.next_result) {
        gv_give_up(ctx, GV_ERROR_ARGUMENT, "%s gave %u results, of which %u were marked", kernel->name, votes->detail,
                   ops.next_result);
    }
}

static void report_parts(gv_check_context *ctx, const gv_op_test *test, unsigned parts)
{
    const char *list = "";
    for (size_t i = 0; i < test->part_count; i++)
        if (parts >> i & 1)
            list = gv_report_text(gv_result_of(ctx)->report, "%s%s%s", list, *list ? ", " : "", test->parts[i].name);
    gv_set_text(&gv_result_of(ctx)->parameters, "parts", "%s", list);
}

uint32_t gv_op_test_turns(gv_check_context *ctx, uint32_t on_gpu)
{
    const gv_options *options = gv_options_of(ctx);
    if (options->preset == GV_PRESET_QUICK || options->budget_seconds > 0 || gv_gpu_of(ctx)->borrowed)
        return 1;
    return !gv_runs_on_cpu(ctx) ? on_gpu : gv_on_software(ctx) ? SOFTWARE_TURNS : 1;
}

/* A busy host must not thin the test out. A caller who set a budget, or lent the device, has asked for brevity. */
static uint64_t least_rounds(gv_check_context *ctx)
{
    if (gv_on_software(ctx) || gv_gpu_of(ctx)->borrowed || gv_options_of(ctx)->budget_seconds > 0)
        return 1;
    return gv_by_preset(ctx, LEAST_QUICK_ROUNDS, LEAST_ROUNDS, LEAST_FULL_ROUNDS);
}

void gv_run_op_test(gv_check_context *ctx, const gv_op_test *test)
{
    gv_op_pipeline pipelines[GV_MOST_OP_PIPELINES];
    size_t count = gv_load_op_pipelines(ctx, test, pipelines);
    gv_units *units = gv_new_units(ctx);
    if (!gv_ok(ctx))
        return;
    desk at = set_desk(ctx, units, test);
    unsigned parts = 0;
    for (size_t i = 0; i < count; i++)
        parts |= pipelines[i].variant->parts;
    report_parts(ctx, test, parts);
    uint64_t least = least_rounds(ctx);
    for (uint64_t round = 0; count; round++) {
        bool due = round < least && gv_result_of(ctx)->verdict != GV_VERDICT_FAIL;
        if (!gv_next_growing_round(ctx, &at.groups) && !(due && gv_tick(ctx)))
            break;
        double began = gv_now(), longest = 0;
        for (size_t i = 0; i < count && gv_ok(ctx); i++) {
            run_round(ctx, units, test, &at, &pipelines[i]);
            longest = fmax(longest, gv_batch_seconds(gv_batch_of(ctx)));
        }
        gv_grow(ctx, &at.groups, longest);
        add_to_metric(ctx, "rounds", gv_ok(ctx));
        /* Some drivers finish compiling a kernel only when it is first launched. */
        if (round == 0 && least > 1)
            gv_exclude_from_budget(ctx, began);
    }
    gv_report_units(ctx, units);
}
