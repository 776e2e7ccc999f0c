/* Launches of shaders/operands/sweep.comp: votes on many rows of operand sets, and records of a few. */
#ifndef GV_CHECKS_COMMON_OPERANDS_LAUNCH_H
#define GV_CHECKS_COMMON_OPERANDS_LAUNCH_H

#include "checks/common/operands/reference.h"
#include "checks/common/stress/units.h"

enum {
    GV_ROW_SETS = 128, /* one for each invocation of a workgroup */
    GV_ROW_PERIOD = 4, /* the last row of each holds edges, and the others raw bits */
    GV_SWEEP_COLUMNS = 112,
};

/* What the launches on one device share. */
typedef struct gv_sweeper {
    gv_check_context *ctx;
    gv_units *units;
    bool voters_are_units;
    uint32_t voters;      /* how many are expected */
    uint32_t voter_limit; /* their numbers are below it */
    uint32_t groups;
    gv_view counters, digests_read, records;
    gv_vote *votes; /* of the last vote; each has its voter as its unit */
    size_t vote_count;
} gv_sweeper;

/* What a launch may do besides putting raw bits through the operations on exactly 32 bits of operands. */
typedef enum gv_sweep_part {
    GV_SWEEP_NARROW, /* the operations on fewer bits */
    GV_SWEEP_LONG,   /* those on more */
    GV_SWEEP_EDGES,  /* the rows of edges */
    GV_SWEEP_PART_COUNT,
    GV_SWEEP_ALL_PARTS = (1 << GV_SWEEP_PART_COUNT) - 1,
} gv_sweep_part;

/* Rows of operand sets, and the operations to put them through. */
typedef struct gv_sweep_range {
    const gv_sweep_type *type;
    const gv_operand_kernel *operations;
    const gv_kernel *kernel;
    uint32_t seed, first_row, rows;
    uint32_t parts; /* a bit for each gv_sweep_part */
} gv_sweep_range;

/* False after an error. */
bool gv_start_sweeper(gv_sweeper *sweeper, gv_check_context *ctx, gv_units *units);

gv_kernel_desc gv_describe_operand_kernel(const gv_operand_kernel *operations);

/* Has every voter do the range, and sets the votes. False after an error, or if some of the work was not done. */
bool gv_vote_on_range(gv_sweeper *sweeper, const gv_sweep_range *range);

/* A voter's digest of each column, in the last vote. */
const uint32_t *gv_digests_of(const gv_sweeper *sweeper, uint32_t voter);

/* One digest of many. A difference in any one of them changes it. */
uint64_t gv_combine_digests(const uint32_t *digests, size_t count);

/* Every operand and result of a range, as each of several voters had them. Valid until the next launch. */
typedef struct gv_sweep_record {
    const gv_sweep_range *range;
    uint32_t voters;
    const uint32_t *words;
    uint32_t inverse, shift; /* undo what the kernel did to each word */
} gv_sweep_record;

typedef struct gv_set_place {
    uint32_t voter, row, invocation; /* the row counts from the range's first */
} gv_set_place;

/* Has two workgroups, wherever they run, record each row. False after an error. */
bool gv_record_twice(gv_sweeper *sweeper, const gv_sweep_range *range, gv_sweep_record *record);

/*
 * Has the voters below a limit record a range of one row, and sets the votes of those that did. Each `encoding`, from 0
 * to 15, takes the words through other products and shifts on their way. False after an error.
 */
bool gv_record_voters(gv_sweeper *sweeper, const gv_sweep_range *row, uint32_t voter_limit, uint32_t encoding,
                      gv_sweep_record *record);

/* Column 0 is 1 where a set was done, and else 0. */
uint64_t gv_recorded_value(const gv_sweep_record *record, gv_set_place place, size_t column);

/* `operands` are as gv_find_operands gives them for the operation in this column. */
gv_operation_case gv_recorded_case(const gv_sweep_record *record, gv_set_place place, size_t column,
                                   const size_t *operands, size_t operand_count);

/* "0x03, 0x05". The text lives as long as the report. */
const char *gv_format_operands(gv_check_context *ctx, const gv_operation_case *given);

#endif
