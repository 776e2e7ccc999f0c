/* The inside of a supervisor. */
#ifndef GV_RUNNER_SUPERVISOR_STATE_H
#define GV_RUNNER_SUPERVISOR_STATE_H

#include "runner/supervisor/launcher.h"

/* What workers get to wind up in, after a signal and after the timeout. The report is due within 2 s of either. */
#define GV_STOP_SECONDS 1.2
#define GV_OVERRUN_SECONDS 1.5

struct gv_supervisor {
    struct gv_context *context;     /* the caller's; NULL if it has none */
    struct gv_context *own_context; /* stands in for the caller's, if that was made for another back end */
    bool lent;                      /* that context's only device is an engine's */
    gv_options options;
    bool policy_counts; /* the policy says how many GPUs to expect, since the options do not */
    double started, deadline;
    gv_launcher launcher;
    gv_worker planner; /* it goes on to the host's checks and the first device's, and loads the drivers only once */
    gv_worker compiler;
    bool has_searched; /* for drivers and layers that hide devices */

    gv_report *report; /* of the run; the caller's */
    gv_observer observer;
    gv_jobs jobs; /* zero in a run of checks */
    struct gv_check_queue *queues;
    size_t queue_count;
    double stop_deadline; /* infinite until the run is stopped early */
    bool failed, save_now;
};

#endif
