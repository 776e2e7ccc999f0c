/* The checks or jobs of one device, of the host or of the group, and the worker that is running them. */
#ifndef GV_RUNNER_SUPERVISOR_QUEUE_STATE_H
#define GV_RUNNER_SUPERVISOR_QUEUE_STATE_H

#include "runner/supervisor/second_try.h"
#include "runner/supervisor/state.h"

typedef struct gv_check_queue {
    gv_supervisor *supervisor;
    gv_scope scope;
    gv_device *device; /* for GV_SCOPE_DEVICE */
    const char *const *ids;
    size_t count, next;

    gv_worker worker;
    struct gv_check_queue *successor; /* may be NULL; it gets the worker afterwards, if that is still sound */
    double awaits_worker_until;       /* in that successor, by gv_now; then it starts its own */
    bool started;                     /* a worker has been asked for its checks */
    bool in_check;                    /* that worker has begun the next one */
    bool seen_to_end;                 /* there is no worker, or it has ended and all its answers have been read */
    bool stopping;                    /* no further worker is to be started */
    bool dismissed;                   /* the worker was killed on purpose, so its end says nothing */
    bool released;                    /* the worker has been told to close its devices */
    bool closed;                      /* its end has been judged */
    gv_tries tries;
    unsigned false_starts;
    double check_began, cpu_seconds_before; /* the latter is the worker's, at its last sign of life in a job */
    gv_error error;                         /* the worker's last words */
    gv_progress_answer progress;
} gv_check_queue;

/* Whether every check has its result. */
static inline bool gv_queue_is_done(const gv_check_queue *queue)
{
    return queue->next == queue->count;
}

static inline bool gv_queue_has_jobs(const gv_check_queue *queue)
{
    return queue->supervisor->jobs.ids;
}

#endif
