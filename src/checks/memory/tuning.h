/* Choosing the fastest shape for each kind of sweep, by a short measurement on the device. */
#ifndef GV_MEMORY_TUNING_H
#define GV_MEMORY_TUNING_H

#include "checks/memory/sweep.h"

enum {
    GV_TRIED_SHAPES = 7
};

extern const gv_sweep_shape gv_tried_shapes[GV_TRIED_SHAPES];

bool gv_shape_suits(const gv_physical *physical, gv_sweep_shape shape);

/* Only for a large region on a GPU that is not an engine's, and never in `quick`. */
bool gv_is_worth_tuning(gv_check_context *ctx, const gv_region *region);

/*
 * Sets `tuned` of a claim's region, unless that is done already, and overwrites its first chunks. The time does not
 * count against the check's. A wrong word becomes a finding, and the region keeps the usual shape.
 */
void gv_tune_sweeps(gv_check_context *ctx, gv_region *region);

#endif
