/* A check's account of a device's compute units: which of them worked, and which were wrong. */
#ifndef GV_CHECKS_COMMON_STRESS_UNITS_H
#define GV_CHECKS_COMMON_STRESS_UNITS_H

#include "checks/common/context.h"
#include "checks/common/stress/vote.h"

extern const gv_code gv_code_unit_wrong_result, gv_code_varying_wrong_result, gv_code_repeatable_wrong_result,
    gv_code_units_not_reached, gv_code_load_memory_corrupted, gv_code_slowed_under_load, gv_code_load_stopped_by_heat,
    gv_code_matrix_units_untested, gv_code_matrix_layout_unconfirmed;

typedef struct gv_units {
    const char *noun; /* "SM", "CU", "Xe-core" or "core" */
    uint32_t total;   /* 0 if a kernel cannot tell which unit runs it */
    uint32_t present; /* as the driver states, even then; 0 if it does not */
    gv_vote_counts tally;
} gv_units;

/* Whether a CPU does the work, whatever type the device claims. It has few units, and is slow to compile. */
bool gv_runs_on_cpu(gv_check_context *ctx);

/* An empty account for the current device, as Vulkan sees it. The check owns it. NULL after an error. */
gv_units *gv_new_units(gv_check_context *ctx);

/*
 * Expects every vote to be `right`, and adds them to the account. The finding names the units at fault, if they are
 * few. `work` is a noun phrase, such as "fp32 arithmetic".
 */
bool gv_expect_votes(gv_check_context *ctx, gv_units *units, const gv_vote *votes, size_t count, uint64_t right,
                     const char *work);

/* Sets units_present, units_seen and units_total, and adds the grids of checked and of wrong answers by unit. Accepts
 * NULL. */
void gv_report_units(gv_check_context *ctx, const gv_units *units);

/* Sets operand_sets and operand_sets_per_second, for a load that had so many different ones in this time. */
void gv_report_operand_sets(gv_check_context *ctx, double sets, double seconds);

/* For work that was large enough to reach every unit: warns if it did not. Accepts NULL. */
void gv_expect_all_units(gv_check_context *ctx, const gv_units *units);

#endif
