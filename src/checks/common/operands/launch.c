/* Launches of the operand sweep's kernel, and reading what they leave. */
#include "checks/common/operands/launch.h"

#include <string.h>

enum {
    LEAST_VOTERS = 3,
    VOTERS_IF_UNKNOWN = 8,
    DISCRETE_VOTERS_IF_UNKNOWN = 32,
    GROUPS_PER_VOTER = 16,   /* more than a unit holds at once, so that none stays empty */
    TICKETS_PER_LAUNCH = 64, /* so that a voter's workgroups end at nearly the same time */
    MOST_TICKET_ROWS = 64,
    LEAST_MIX_SHIFT = 16, /* from here on, mixing a word twice gives it back */
    RECORD_ROW_WORDS = GV_SWEEP_COLUMNS * GV_ROW_SETS,
};

/* The kernel's GV_ARGUMENTS. */
typedef struct arguments {
    uint32_t seed, first_row, rows, ticket_rows, voters, voter_limit, parts, low_factor, high_factor, mix_shift;
} arguments;

/* Views must start at multiples of 256 bytes. */
static uint64_t digest_words(uint32_t voters)
{
    return gv_round_up((uint64_t)voters * GV_SWEEP_COLUMNS, 64);
}

bool gv_start_sweeper(gv_sweeper *sweeper, gv_check_context *ctx, gv_units *units)
{
    if (!gv_ok(ctx))
        return false;
    bool on_cpu = gv_runs_on_cpu(ctx), named = units->total >= LEAST_VOTERS;
    uint32_t guess = gv_device_of(ctx)->type == GV_DEVICE_DISCRETE ? DISCRETE_VOTERS_IF_UNKNOWN : VOTERS_IF_UNKNOWN;
    uint64_t voters = named ? units->total : on_cpu ? LEAST_VOTERS : units->present ? units->present : guess;
    voters = gv_min(gv_max(voters, LEAST_VOTERS), GV_MAX_UNITS);
    *sweeper = (gv_sweeper){
        .ctx = ctx,
        .units = units,
        .voters_are_units = named,
        .voters = (uint32_t)voters,
        .voter_limit = named ? GV_MAX_UNITS : (uint32_t)voters,
        .groups = (uint32_t)voters * (on_cpu ? 1 : GROUPS_PER_VOTER),
    };
    uint64_t digests = digest_words(sweeper->voter_limit);
    sweeper->counters = gv_device_array(ctx, GV_U32, digests + (uint64_t)sweeper->voter_limit * GV_ROW_SETS);
    sweeper->digests_read = gv_host_array(ctx, GV_U32, digests);
    sweeper->votes = gv_scratch(ctx, sweeper->voter_limit, sizeof *sweeper->votes);
    return gv_ok(ctx);
}

gv_kernel_desc gv_describe_operand_kernel(const gv_operand_kernel *operations)
{
    return (gv_kernel_desc){.spirv = operations->spirv, .view_count = 3, .group_size = {GV_ROW_SETS}};
}

static gv_view digests_of_all(const gv_sweeper *sweeper)
{
    return gv_view_part(sweeper->counters, 0, gv_view_size(sweeper->digests_read));
}

static void launch(gv_sweeper *sweeper, const gv_sweep_range *range, arguments given, uint32_t groups, gv_view records)
{
    given.seed = range->seed;
    given.first_row = range->first_row;
    given.rows = range->rows;
    given.parts = range->parts;
    gv_view tickets = gv_view_part(sweeper->counters, gv_view_size(sweeper->digests_read),
                                   (uint64_t)sweeper->voter_limit * GV_ROW_SETS);
    gv_clear(sweeper->ctx, sweeper->counters, 0);
    gv_dispatch(sweeper->ctx, &(gv_launch){
                                  .kernel = range->kernel,
                                  .views = {tickets, digests_of_all(sweeper), records},
                                  .groups = {groups},
                                  .arguments = &given,
                                  .argument_bytes = sizeof given,
                                  .work = (uint64_t)groups * GV_ROW_SETS,
                              });
}

const uint32_t *gv_digests_of(const gv_sweeper *sweeper, uint32_t voter)
{
    return (const uint32_t *)gv_view_data(sweeper->digests_read) + (size_t)voter * GV_SWEEP_COLUMNS;
}

uint64_t gv_combine_digests(const uint32_t *digests, size_t count)
{
    uint64_t all = 0;
    for (size_t i = 0; i < count; i++) {
        all = (all ^ digests[i]) * UINT64_C(0x9e3779b97f4a7c15);
        all ^= all >> 32;
    }
    return all;
}

bool gv_vote_on_range(gv_sweeper *sweeper, const gv_sweep_range *range)
{
    gv_check_context *ctx = sweeper->ctx;
    if (!gv_ok(ctx))
        return false;
    const arguments given = {
        .ticket_rows = (uint32_t)gv_min(gv_divide_up(range->rows, TICKETS_PER_LAUNCH), MOST_TICKET_ROWS),
        .voters = sweeper->voters_are_units ? 0 : sweeper->voters,
        .voter_limit = sweeper->voter_limit,
        .mix_shift = LEAST_MIX_SHIFT,
    };
    /* If the copy does not happen, the last vote must not stand in for this one. */
    memset(gv_view_data(sweeper->digests_read), 0, gv_view_size(sweeper->digests_read) * sizeof(uint32_t));
    launch(sweeper, range, given, sweeper->groups, sweeper->digests_read);
    gv_copy(ctx, sweeper->digests_read, digests_of_all(sweeper));
    if (!gv_finish(ctx))
        return false;

    size_t whole = 0;
    sweeper->vote_count = 0;
    for (uint32_t voter = 0; voter < sweeper->voter_limit; voter++) {
        const uint32_t *digests = gv_digests_of(sweeper, voter);
        whole += digests[0] == range->rows * GV_ROW_SETS;
        if (digests[0] || !sweeper->voters_are_units)
            sweeper->votes[sweeper->vote_count++] =
                (gv_vote){gv_combine_digests(digests, range->operations->column_count), voter, 0};
    }
    if (!whole)
        gv_find(ctx, &gv_code_work_not_done,
                "The GPU did not do its work: no part of it counted all the %s operands that it was given.",
                range->type->name);
    return whole != 0;
}

/* Modulo 2^32, by Newton's method, in which each step doubles the bits that are right. */
static uint32_t inverse_of(uint32_t odd)
{
    uint32_t inverse = odd;
    for (int step = 0; step < 4; step++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* One launch records the low words of the numbers, and another the high ones. */
static bool record_range(gv_sweeper *sweeper, const gv_sweep_range *range, arguments given, uint32_t groups,
                         uint32_t encoding, gv_sweep_record *record)
{
    gv_check_context *ctx = sweeper->ctx;
    uint64_t words = (uint64_t)given.voter_limit * range->rows * RECORD_ROW_WORDS;
    if (gv_view_size(sweeper->records) < 2 * words)
        sweeper->records = gv_host_array(ctx, GV_U32, 2 * words);
    if (!gv_ok(ctx))
        return false;
    uint32_t factor = gv_hash32(encoding) | 1;
    given.ticket_rows = 1;
    given.mix_shift = LEAST_MIX_SHIFT + encoding;
    *record = (gv_sweep_record){range, given.voter_limit,
                                memset(gv_view_data(sweeper->records), 0, 2 * words * sizeof(uint32_t)),
                                inverse_of(factor), given.mix_shift};
    for (uint32_t high = 0; high < 2; high++) {
        given.low_factor = high ? 0 : factor;
        given.high_factor = high ? factor : 0;
        launch(sweeper, range, given, groups, gv_view_part(sweeper->records, high * words, words));
    }
    return gv_finish(ctx);
}

bool gv_record_twice(gv_sweeper *sweeper, const gv_sweep_range *range, gv_sweep_record *record)
{
    return record_range(sweeper, range, (arguments){.voters = 2, .voter_limit = 2}, 2 * range->rows, 0, record);
}

bool gv_record_voters(gv_sweeper *sweeper, const gv_sweep_range *row, uint32_t voter_limit, uint32_t encoding,
                      gv_sweep_record *record)
{
    const arguments given = {.voters = sweeper->voters_are_units ? 0 : sweeper->voters, .voter_limit = voter_limit};
    if (!record_range(sweeper, row, given, sweeper->groups, encoding, record))
        return false;
    sweeper->vote_count = 0;
    for (uint32_t voter = 0; voter < voter_limit; voter++) {
        const uint32_t *low = record->words + (size_t)voter * RECORD_ROW_WORDS,
                       *high = low + (size_t)voter_limit * RECORD_ROW_WORDS;
        if (gv_recorded_value(record, (gv_set_place){.voter = voter}, 0))
            sweeper->votes[sweeper->vote_count++] = (gv_vote){
                gv_combine_digests(low, RECORD_ROW_WORDS) + 3 * gv_combine_digests(high, RECORD_ROW_WORDS), voter, 0};
    }
    return true;
}

static uint64_t decode(const gv_sweep_record *record, uint32_t word, bool is_mixed)
{
    word *= record->inverse;
    return is_mixed ? word ^ word >> record->shift : word;
}

uint64_t gv_recorded_value(const gv_sweep_record *record, gv_set_place place, size_t column)
{
    size_t rows = record->range->rows, words = record->voters * rows * RECORD_ROW_WORDS;
    const uint32_t *word =
        record->words + (place.voter * rows + place.row) * RECORD_ROW_WORDS + column * GV_ROW_SETS + place.invocation;
    /* A unit that missed one of the two launches has not done the set. */
    if (!column)
        return *word == 1 && word[words] == 1;
    int bits = record->range->operations->columns[column].format->bits;
    return (decode(record, *word, bits >= 32) | decode(record, word[words], true) << 32) & gv_low_ones(bits);
}

gv_operation_case gv_recorded_case(const gv_sweep_record *record, gv_set_place place, size_t column,
                                   const size_t *operands, size_t operand_count)
{
    const gv_column *columns = record->range->operations->columns;
    gv_operation_case found = {&columns[column], operand_count, .result = gv_recorded_value(record, place, column)};
    for (size_t i = 0; i < operand_count; i++) {
        found.formats[i] = columns[operands[i]].format;
        found.operands[i] = gv_recorded_value(record, place, operands[i]);
    }
    return found;
}

const char *gv_format_operands(gv_check_context *ctx, const gv_operation_case *given)
{
    const char *list = "";
    for (size_t i = 0; i < given->operand_count; i++)
        list = gv_report_text(gv_result_of(ctx)->report, "%s%s%s", list, i ? ", " : "",
                              gv_format_value(given->formats[i], given->operands[i]).text);
    return list;
}
