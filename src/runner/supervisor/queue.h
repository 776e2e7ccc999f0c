/* The checks or jobs of one device, of the host or of the group, and the worker that is running them. */
#ifndef GV_RUNNER_SUPERVISOR_QUEUE_H
#define GV_RUNNER_SUPERVISOR_QUEUE_H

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
bool gv_queue_is_done(const gv_check_queue *queue);

/* Takes in what the worker has sent, starts one if none is running, and deals with one that is dead or silent. */
void gv_queue_advance(gv_check_queue *queue);

/* Hands on the worker of a queue that is done, or lets it close its devices. gv_queue_advance then judges its end. */
void gv_queue_release(gv_check_queue *queue);

/* Kills a worker that is still there. Unless the run was stopped for a failure, an unseen end is a finding. */
void gv_queue_close(gv_check_queue *queue);

/* Asks the worker to wind up. */
void gv_queue_stop(gv_check_queue *queue);

/* Gives the next check the result that its worker could not. */
void gv_queue_give_up_check(gv_check_queue *queue, const char *code, const char *message);

/* Skips every check, and starts no worker. */
void gv_queue_skip(gv_check_queue *queue, const char *reason);

/* For what goes wrong after the last check, while the device is closed. */
void gv_queue_add_teardown_finding(gv_check_queue *queue, const char *code, const char *message);

/* Kills the worker if it is still at work, and gives each check that is left a finding with this code and message. */
void gv_queue_abandon(gv_check_queue *queue, const char *code, const char *message);

/* Adds those findings to a copy of the report instead, and leaves the worker running. */
void gv_queue_mark_unfinished(const gv_check_queue *queue, gv_report *copy, const char *code, const char *message);

gv_worker_state gv_queue_state(const gv_check_queue *queue);

#endif
