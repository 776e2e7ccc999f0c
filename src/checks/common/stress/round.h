/* One round of a stress: what is launched, and the judging of what comes back. */
#ifndef GV_CHECKS_COMMON_STRESS_ROUND_H
#define GV_CHECKS_COMMON_STRESS_ROUND_H

#include "checks/common/stress/matrix.h"
#include "checks/common/stress/units.h"

/* The GV_ARGUMENTS of shaders/stress/stress.comp. */
typedef struct gv_round_arguments {
    uint32_t slot_ends[GV_PART_COUNT], iterations[GV_PART_COUNT];
    uint32_t sampled_group, memory_tiles;
    uint32_t cohort_groups; /* so many workgroups share their fresh operands; a part's last cohort takes the rest too */
    uint32_t seed;          /* of the fresh operands */
} gv_round_arguments;

typedef struct gv_round {
    gv_batch *batch;
    gv_view staging, answers;  /* on the host; the operands come back to `staging` */
    gv_view operands, traffic; /* on the device, and the same in every round */
    const gv_kernel *kernel;
    gv_round_arguments arguments;
    uint32_t rows; /* workgroups in each slot */
    uint32_t matrix_variant;
    bool half_products; /* of the plan that the matrix iteration was drawn for */
    uint32_t holders;   /* how often each of a matrix's sums enters its subgroup's digest; 0 if not all equally often */
    gv_rng matrix_rng;  /* as it was before it drew the matrix iteration */
    double submitted;
    double costs[GV_PART_COUNT], planned_seconds; /* what it was sized by, and for */
    gv_iteration iterations[GV_PART_COUNT];
} gv_round;

typedef struct gv_round_limits {
    uint32_t groups;
    uint64_t traffic_bytes; /* the memory that GV_PART_MEMORY has; at least 1 MiB if it runs */
    bool software;
    gv_part lead; /* the arithmetic that gets most of a mix */
} gv_round_limits;

/* The part that should lead a mix, from the operations a second that each has reached by itself. */
gv_part gv_choose_lead(gv_parts parts, const double rates[GV_PART_COUNT]);

/* Sets the rows, slots and iterations from the round's costs, so that it takes about this long. */
void gv_size_round(gv_round *round, gv_parts parts, gv_round_limits limits, double seconds);

/* Uploads the iterations of the parts that have slots, and launches them. */
bool gv_submit_round(gv_check_context *ctx, gv_round *round);

/* Waits for the round, and checks that its operands arrived. Then it makes the votes of all cohorts comparable: right
 * ones are equal. */
bool gv_await_round(gv_check_context *ctx, gv_round *round);

static inline bool gv_run_round(gv_check_context *ctx, gv_round *round)
{
    return gv_submit_round(ctx, round) && gv_await_round(ctx, round);
}

/* How many of a workgroup's iterations have the host's operands. */
uint32_t gv_checked_iterations(const gv_round *round, gv_part part);

/* How many different sets of operands the part's workgroups had between them. */
double gv_round_operand_sets(const gv_round *round, gv_part part);

/* Of the sampled workgroup's last iteration. */
const uint32_t *gv_round_results(const gv_round *round, gv_part part);

/* How many workgroups ran the part. */
uint32_t gv_round_groups(const gv_round *round, gv_part part);

/* How many times each of those workgroups ran every iteration: once, or once in each subgroup. */
uint32_t gv_round_copies(const gv_round *round, gv_part part);

/* The sum of the sampled workgroup's digests of those iterations that have the host's operands. */
uint32_t gv_sampled_digest(const gv_round *round, gv_part part);

bool gv_is_unanimous(const gv_round *round, gv_part part);

/* Expects the part's workgroups to agree, whatever their answer. */
bool gv_expect_agreement(gv_check_context *ctx, gv_units *units, const gv_round *round, gv_part part, const char *work);

/* For an answer on which all workgroups agree, and which is wrong. It runs the round again, to see if that repeats. */
void gv_report_agreed_error(gv_check_context *ctx, gv_round *round, gv_part part, const char *work);

/* Expects the part's workgroups to agree, and the host with them. `work` is a noun phrase. */
bool gv_expect_part(gv_check_context *ctx, gv_units *units, gv_round *round, gv_part part, const char *work);

#endif
