/* Takes the types of the operand sweep in turn, sizes their submissions, and counts the sets that each unit has had. */
#include "checks/common/operands/sweep.h"

#include "checks/common/operands/mismatch.h"
#include "checks/common/operands/sample.h"
#include "checks/common/stress/pipelines.h"
#include "os/clock.h"
#include "report/baseline/digests.h"

#include <math.h>
#include <string.h>

enum {
    PERIOD_SETS = (GV_ROW_PERIOD - 1) * GV_ROW_SETS, /* of raw bits; edges may repeat, and are not counted */
    FIRST_ROWS = 176,
    FIRST_BRIEF_ROWS = 8, /* where submissions must be brief */
    MOST_GROWTH = 16,
    MOST_CPU_ROWS = 8192, /* Debian's lavapipe ends a kernel's loops after 65,535 steps */
    MOST_SAMPLE_ROWS = 8, /* in one record */
    FIXED_SEED = 0x5eed,
};

static const uint64_t all_sets = UINT64_C(1) << 32;

typedef struct type_state {
    gv_sweep_range next; /* its `rows` are those of the last submission */
    uint32_t end_row, part_end_rows[GV_SWEEP_PART_COUNT];
    double row_seconds; /* 0 before the first submission */
    bool failed;
    uint64_t rows_done;
    struct unit_rows {
        uint64_t all, with_long;
    } * by_voter;
} type_state;

struct gv_operand_sweep {
    gv_sweeper sweeper;
    type_state types[GV_SWEPT_TYPE_COUNT];
    size_t type_count;
    bool has_goal;
    bool suspects_int32; /* a mismatch was laid on no instruction, so int32 goes first from then on */
};

static uint32_t rows_for(uint64_t sets)
{
    return (uint32_t)gv_divide_up(sets, PERIOD_SETS) * GV_ROW_PERIOD;
}

static uint64_t sets_in(uint64_t rows)
{
    return rows / GV_ROW_PERIOD * PERIOD_SETS;
}

static const gv_operand_kernel *choose_kernel(gv_check_context *ctx, unsigned types, size_t type)
{
    const gv_gpu *gpu = gv_gpu_of(ctx);
    return gpu && types >> type & 1 ? gv_choose_operand_kernel(&gv_sweep_types[type], gpu->enabled) : NULL;
}

void gv_compile_operand_kernels_ahead(gv_check_context *ctx, unsigned types)
{
    for (size_t i = 0; i < GV_SWEPT_TYPE_COUNT; i++) {
        const gv_operand_kernel *operations = choose_kernel(ctx, types, i);
        if (operations)
            gv_compile_ahead(ctx, gv_describe_operand_kernel(operations), NULL);
    }
}

gv_operand_sweep *gv_open_operand_sweep(gv_check_context *ctx, gv_units *units, unsigned types)
{
    gv_operand_sweep *sweep = gv_scratch(ctx, 1, sizeof *sweep);
    if (!sweep || !gv_start_sweeper(&sweep->sweeper, ctx, units))
        return NULL;
    for (size_t i = 0; i < GV_SWEPT_TYPE_COUNT; i++) {
        uint32_t seed = gv_random(ctx);
        const gv_operand_kernel *operations = choose_kernel(ctx, types, i);
        if (operations)
            sweep->types[sweep->type_count++] = (type_state){
                .next = {.type = &gv_sweep_types[i], .operations = operations, .seed = seed},
                .end_row = rows_for(all_sets),
                .part_end_rows = {rows_for(all_sets), rows_for(all_sets), rows_for(all_sets)},
                .by_voter = gv_scratch(ctx, sweep->sweeper.voter_limit, sizeof(struct unit_rows)),
            };
    }
    return gv_ok(ctx) ? sweep : NULL;
}

static bool load_kernel(gv_check_context *ctx, type_state *type)
{
    if (!type->next.kernel)
        type->next.kernel = gv_load_voting_kernel(ctx, gv_describe_operand_kernel(type->next.operations), NULL);
    return gv_ok(ctx);
}

void gv_load_operand_kernels(gv_operand_sweep *sweep)
{
    for (size_t i = 0; sweep && i < sweep->type_count; i++)
        load_kernel(sweep->sweeper.ctx, &sweep->types[i]);
}

void gv_set_sweep_goal(gv_operand_sweep *sweep, gv_sweep_goal goal)
{
    if (!sweep)
        return;
    sweep->has_goal = true;
    for (type_state *type = sweep->types; type < sweep->types + sweep->type_count; type++) {
        uint32_t *ends = type->part_end_rows;
        ends[GV_SWEEP_NARROW] = rows_for(goal.narrow_sets ? goal.narrow_sets : goal.short_sets);
        ends[GV_SWEEP_LONG] = rows_for(type->next.type->bits == 64 ? goal.wide_sets : goal.long_sets);
        ends[GV_SWEEP_EDGES] = rows_for(goal.edge_sets ? goal.edge_sets : goal.short_sets);
        type->end_row =
            type->next.type == &gv_sweep_types[GV_SWEPT_DOT] ? ends[GV_SWEEP_LONG] : rows_for(goal.short_sets);
    }
}

/* The position of the type that has had the fewest sets, among those whose sweep goes on; else the count of types. */
static size_t next_type(const gv_operand_sweep *sweep)
{
    size_t least = sweep->type_count;
    for (size_t i = 0; i < sweep->type_count; i++) {
        const type_state *type = &sweep->types[i];
        if (type->failed || type->next.first_row >= type->end_row)
            continue;
        if (sweep->suspects_int32 && type->next.type == &gv_sweep_types[GV_SWEPT_INT32])
            return i;
        if (least == sweep->type_count || type->rows_done < sweep->types[least].rows_done)
            least = i;
    }
    return least;
}

uint64_t gv_least_operand_sets(const gv_operand_sweep *sweep)
{
    return sweep && next_type(sweep) < sweep->type_count ? sets_in(sweep->types[next_type(sweep)].rows_done)
                                                         : UINT64_MAX;
}

/* As many rows as take this long, going by the type's last submission. */
static uint32_t rows_within(const gv_sweeper *sweeper, const type_state *type, double seconds)
{
    gv_check_context *ctx = sweeper->ctx;
    seconds = fmin(seconds, gv_submission_seconds(ctx) / 2);
    double rows = gv_gpu_of(ctx)->borrowed ? FIRST_BRIEF_ROWS : FIRST_ROWS;
    if (type->row_seconds > 0)
        rows = fmin(seconds / type->row_seconds, (double)MOST_GROWTH * type->next.rows);
    rows = fmin(rows, gv_runs_on_cpu(ctx) ? MOST_CPU_ROWS : UINT32_MAX / GV_ROW_SETS);
    return (uint32_t)gv_max(gv_round_down((uint64_t)rows, GV_ROW_PERIOD), FIRST_BRIEF_ROWS);
}

/* Does the first rows of the range, and sets its `rows` to their number. */
static bool vote(gv_sweeper *sweeper, type_state *type, gv_sweep_range *range, uint32_t end_row, double seconds)
{
    gv_check_context *ctx = sweeper->ctx;
    if (!load_kernel(ctx, type))
        return false;
    bool is_first = !(type->row_seconds > 0);
    double began = gv_now();
    range->kernel = type->next.kernel;
    range->rows = type->next.rows = (uint32_t)gv_min(rows_within(sweeper, type, seconds), end_row - range->first_row);
    type->failed = !gv_vote_on_range(sweeper, range);
    /* Some drivers finish compiling a kernel only when it is first launched. */
    if (is_first)
        gv_exclude_from_budget(ctx, began);
    if (!type->failed)
        type->row_seconds = fmax(gv_batch_seconds(gv_batch_of(ctx)), 1e-6) / range->rows;
    return !type->failed;
}

static void count_rows(const gv_sweeper *sweeper, type_state *type)
{
    for (const gv_vote *cast = sweeper->votes; cast < sweeper->votes + sweeper->vote_count; cast++) {
        type->by_voter[cast->unit].all += type->next.rows;
        type->by_voter[cast->unit].with_long += type->next.parts >> GV_SWEEP_LONG & 1 ? type->next.rows : 0;
    }
}

bool gv_names_instruction(const gv_result *result)
{
    for (size_t i = 0; i < result->finding_count; i++)
        if (result->findings[i]->verdict == GV_VERDICT_FAIL &&
            gv_fields_find(&result->findings[i]->evidence, "instruction"))
            return true;
    return false;
}

/* Sets the parts that go on at the type's next row, and returns the row at which the first of them ends. */
static uint32_t choose_parts(type_state *type)
{
    uint32_t end_row = type->end_row;
    type->next.parts = 0;
    for (uint32_t part = 0; part < GV_SWEEP_PART_COUNT; part++) {
        if (type->next.first_row < type->part_end_rows[part]) {
            type->next.parts |= 1U << part;
            end_row = (uint32_t)gv_min(end_row, type->part_end_rows[part]);
        }
    }
    return end_row;
}

bool gv_sweep_operands(gv_operand_sweep *sweep, double seconds)
{
    if (gv_least_operand_sets(sweep) == UINT64_MAX)
        return false;
    type_state *type = &sweep->types[next_type(sweep)];
    gv_sweep_range *range = &type->next;
    if (!vote(&sweep->sweeper, type, range, choose_parts(type), seconds))
        return false;
    count_rows(&sweep->sweeper, type);
    type->failed = !gv_expect_equal_digests(&sweep->sweeper, range, type->part_end_rows[GV_SWEEP_LONG]);
    sweep->suspects_int32 |= type->failed && !gv_names_instruction(gv_result_of(sweep->sweeper.ctx));
    type->rows_done += range->rows;
    range->first_row += range->rows;
    if (range->first_row == type->end_row && !sweep->has_goal) {
        range->seed = gv_random(sweep->sweeper.ctx);
        range->first_row = 0;
    }
    return !type->failed;
}

uint64_t gv_sample_operands(gv_operand_sweep *sweep, uint32_t rows)
{
    uint64_t checked = 0;
    if (!sweep)
        return 0;
    for (type_state *type = sweep->types; type < sweep->types + sweep->type_count; type++) {
        /* Even the smallest sample has a row of raw bits and one of edges. */
        for (uint32_t done = 0; done < rows && !type->failed && load_kernel(sweep->sweeper.ctx, type);
             done += MOST_SAMPLE_ROWS) {
            gv_sweep_range range = type->next;
            range.first_row = GV_ROW_PERIOD - 1 + done;
            range.rows = (uint32_t)gv_min(rows - done, MOST_SAMPLE_ROWS);
            range.parts = GV_SWEEP_ALL_PARTS;
            type->failed = !gv_expect_sample(&sweep->sweeper, &range, &checked);
        }
    }
    return checked;
}

static void digest_type(gv_sweeper *sweeper, type_state *type, uint32_t end_row)
{
    gv_sweep_range range = type->next;
    range.seed = FIXED_SEED;
    range.parts = GV_SWEEP_ALL_PARTS;
    uint32_t sums[GV_SWEEP_COLUMNS] = {0};
    for (range.first_row = 0; range.first_row < end_row; range.first_row += range.rows) {
        if (type->failed || !vote(sweeper, type, &range, end_row, INFINITY))
            return;
        const uint32_t *digests = gv_digests_of(sweeper, sweeper->votes->unit);
        for (size_t i = 0; i < GV_SWEEP_COLUMNS; i++)
            sums[i] += digests[i];
        type->failed = !gv_expect_equal_digests(sweeper, &range, end_row);
    }
    gv_result *result = gv_result_of(sweeper->ctx);
    const char *name =
        gv_report_text(result->report, GV_DIGEST_PREFIX "%.*s", (int)strcspn(range.type->name, " "), range.type->name);
    if (!type->failed)
        gv_set_text(&result->parameters, name, "%016llx",
                    (unsigned long long)gv_combine_digests(sums, range.operations->column_count));
}

void gv_digest_fixed_operands(gv_operand_sweep *sweep, uint64_t sets)
{
    if (!sweep)
        return;
    /* The version stands for what a back end adds to a kernel. */
    uint64_t work = gv_derive_seed(sets, gv_version());
    for (type_state *type = sweep->types; type < sweep->types + sweep->type_count; type++) {
        const gv_spirv *spirv = type->next.operations->spirv;
        work = 3 * work + gv_combine_digests(spirv->words, spirv->word_count);
        digest_type(&sweep->sweeper, type, rows_for(sets));
    }
    gv_set_text(&gv_result_of(sweep->sweeper.ctx)->parameters, GV_DIGESTED_WORK, "%016llx", (unsigned long long)work);
}

/* Of the voters that took part at all. The metric units_seen says how many those were. */
static struct unit_rows least_rows(const gv_sweeper *sweeper, const type_state *type)
{
    struct unit_rows least = {type->rows_done, type->rows_done};
    for (uint32_t voter = 0; voter < sweeper->voter_limit; voter++) {
        if (!sweeper->voters_are_units || sweeper->units->tally.units[voter].cast) {
            least.all = gv_min(least.all, type->by_voter[voter].all);
            least.with_long = gv_min(least.with_long, type->by_voter[voter].with_long);
        }
    }
    return least;
}

static void lower_metric(gv_check_context *ctx, const char *stem, const char *type, uint64_t rows)
{
    const char *name = gv_report_text(gv_result_of(ctx)->report, "%s.%s", stem, type);
    gv_measure(ctx, fmin((double)gv_min(sets_in(rows), all_sets), gv_result_metric(gv_result_of(ctx), name)), "", "%s",
               name);
}

void gv_report_swept_sets(const gv_operand_sweep *sweep)
{
    for (size_t i = 0; sweep && i < sweep->type_count; i++) {
        const type_state *type = &sweep->types[i];
        const gv_sweep_type *swept = type->next.type;
        struct unit_rows least = least_rows(&sweep->sweeper, type);
        /* No operation on bytes has more than 32 bits of operands. */
        lower_metric(sweep->sweeper.ctx, "operand_sets", swept->operand_type,
                     swept->bits == 8 ? least.all : least.with_long);
        if (type->end_row > type->part_end_rows[GV_SWEEP_LONG])
            lower_metric(sweep->sweeper.ctx, "short_operand_sets", swept->operand_type, least.all);
    }
}

const char *gv_list_swept_types(const gv_operand_sweep *sweep)
{
    const char *list = "";
    for (size_t i = 0; sweep && i < sweep->type_count; i++)
        list = gv_report_text(gv_result_of(sweep->sweeper.ctx)->report, "%s%s%s", list, i ? ", " : "",
                              sweep->types[i].next.type->name);
    return list;
}
