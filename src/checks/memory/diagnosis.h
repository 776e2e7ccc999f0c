/* Finding out, by experiment, what kind of fault made a sweep fail. */
#ifndef GV_MEMORY_DIAGNOSIS_H
#define GV_MEMORY_DIAGNOSIS_H

#include "checks/memory/sweep.h"

typedef struct gv_failed_sweep {
    const char *pattern_name;
    gv_sweep sweep;
    gv_pattern before;   /* what the region held before `sweep.held` */
    double held_seconds; /* how long it had held that, at most */
    gv_sweep_result tally;
} gv_failed_sweep;

typedef struct gv_diagnosis {
    const gv_code *code;
    gv_sweep_result tally; /* of the sweep that shows the fault best */
    bool was_reread;
    uint32_t reread; /* the first sample's word, read a second time */
    bool repeats;    /* the error came back when the memory was written again */
    bool has_twin;   /* the first sample held what was written to another address */
    uint64_t twin_offset;
} gv_diagnosis;

/* Overwrites the region. If the experiments cannot be finished, the code is the general one. */
gv_diagnosis gv_diagnose_memory(gv_check_context *ctx, gv_region *region, const gv_failed_sweep *failure);

/* Diagnoses the failure, and adds its finding and a map of its errors to the result. */
void gv_report_failed_sweep(gv_check_context *ctx, gv_region *region, const gv_failed_sweep *failure);

/* The same without the map, for a sweep over only a part of what is tested. */
gv_diagnosis gv_report_wrong_words(gv_check_context *ctx, gv_region *region, const gv_failed_sweep *failure);

#endif
