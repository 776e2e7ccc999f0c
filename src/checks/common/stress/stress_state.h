/* The inside of a load, for the two files that make it up. */
#ifndef GV_CHECKS_COMMON_STRESS_STRESS_STATE_H
#define GV_CHECKS_COMMON_STRESS_STRESS_STATE_H

#include "checks/common/stress/calibration.h"
#include "checks/common/stress/round.h"
#include "checks/common/stress/shapes.h"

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

static inline bool gv_has_part(gv_parts parts, gv_part part)
{
    return parts >> part & 1;
}

#endif
