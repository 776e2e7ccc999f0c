/*
 * The operand sweep. The device makes sets of operands, every compute unit puts the same sets through every arithmetic
 * instruction, and the units vote on digests of the results. Every function accepts a NULL sweep.
 */
#ifndef GV_CHECKS_COMMON_OPERANDS_SWEEP_H
#define GV_CHECKS_COMMON_OPERANDS_SWEEP_H

#include "checks/common/operands/types.h"
#include "checks/common/stress/units.h"

/* Sets of types, with a bit for each gv_swept_type. */
enum {
    GV_SWEEP_ALL = (1 << GV_SWEPT_TYPE_COUNT) - 1,
    GV_SWEEP_INTEGERS = (1 << GV_SWEPT_FP32) - 1,
    GV_SWEEP_FLOATS = GV_SWEEP_ALL - GV_SWEEP_INTEGERS,
};

typedef struct gv_operand_sweep gv_operand_sweep;

/* Starts to compile the kernels of these types, as gv_compile_ahead does. */
void gv_compile_operand_kernels_ahead(gv_check_context *ctx, unsigned types);

/* Of those of the types that the device offers. The check owns it, and `units` gets the votes. NULL after an error. */
gv_operand_sweep *gv_open_operand_sweep(gv_check_context *ctx, gv_units *units, unsigned types);

/* Loads every type's kernel now. Otherwise each is loaded when it is first needed. */
void gv_load_operand_kernels(gv_operand_sweep *sweep);

/*
 * One submission on the main batch, of about `seconds` at most: fresh operands for the type that has had the fewest.
 * A mismatch is narrowed down and becomes a finding, which ends that type's sweep. False after a mismatch or an error,
 * or if there is nothing left to do.
 */
bool gv_sweep_operands(gv_operand_sweep *sweep, double seconds);

/* Sets the metrics operand_sets.TYPE. */
void gv_report_swept_sets(const gv_operand_sweep *sweep);

/* ---- For a check that does nothing else ---- */

/* Numbers of distinct sets for each operation, by the bits of its operands. None is above `short_sets`. */
typedef struct gv_sweep_goal {
    uint64_t short_sets; /* up to 32 bits in all */
    uint64_t long_sets;  /* more than that */
    uint64_t wide_sets;  /* the same, in the 64-bit types */
    /* For these two, 0 is as many as `short_sets`. */
    uint64_t narrow_sets; /* fewer than 32 bits, of which 2^24 sets hold every input */
    uint64_t edge_sets;   /* those among which edges are mixed, one to three */
} gv_sweep_goal;

/* Each type's sweep ends there. Without a goal it starts afresh with another seed after 2^32 sets. */
void gv_set_sweep_goal(gv_operand_sweep *sweep, gv_sweep_goal goal);

/* The fewest sets that a type has had whose sweep has not ended; UINT64_MAX if there is none. */
uint64_t gv_least_operand_sets(const gv_operand_sweep *sweep);

/*
 * Whether a failure has been laid on an instruction. A fault in an int32 instruction can show first in the operands and
 * digests of any type, and is named only once the sweep has gone on and met it in int32.
 */
bool gv_names_instruction(const gv_result *result);

/* The host checks this many rows of 128 sets of each type. Returns the number of results that it could judge. */
uint64_t gv_sample_operands(gv_operand_sweep *sweep, uint32_t rows);

/* Votes on this many sets that no seed changes, and sets the parameters digest.TYPE of the types that agree. */
void gv_digest_fixed_operands(gv_operand_sweep *sweep, uint64_t sets);

/* The names of the types that it covers, such as "fp32, fp64". The text lives as long as the report. */
const char *gv_list_swept_types(const gv_operand_sweep *sweep);

#endif
