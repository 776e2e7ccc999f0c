/* A worker process as its supervisor sees it: what it says, whether it has hung, and whose fault its end is. */
#ifndef GV_RUNNER_SUPERVISOR_WORKER_H
#define GV_RUNNER_SUPERVISOR_WORKER_H

#include "os/process.h"
#include "runner/supervisor/protocol.h"

/* Zero is a worker that has not been started. */
typedef struct gv_worker {
    gv_child *child;
    bool greeted;
    gv_short_text other_version; /* what it said instead of the right greeting */
    bool has_software_device;    /* which the caller may set: a call then also does the device's work */
    bool mixes_backends;         /* so it is given no device that needs only one */
    bool hung;
    double last_heard; /* by gv_worker_clock */
    double last_looked, stalled_seconds;
    double last_judged, slept_seconds;
} gv_worker;

/* Its silence counts from now, here and after gv_worker_release. */
gv_status gv_worker_send(gv_worker *worker, const gv_request *request, gv_error *error);

/* Lets it close its devices and exit. */
void gv_worker_release(gv_worker *worker);

/* The next whole answer that has arrived, valid until the next call, or NULL. One of another version is killed. */
char *gv_worker_answer(gv_worker *worker);

/*
 * gv_now, less the time for which this process has stood still since the worker started, as under Ctrl-Z or
 * `scontrol suspend`. The worker stood still too, so its silence then says nothing. Call it several times a second.
 */
double gv_worker_clock(gv_worker *worker);

/* For how long it has sent nothing, by that clock. */
double gv_worker_silence(gv_worker *worker);

/*
 * The one rule for a hang, which no deadline enters: whether it has been silent for too long, given `extra_seconds`
 * more than usual for what it is doing. Call it several times a second.
 */
bool gv_worker_has_hung(gv_worker *worker, double extra_seconds);

/* Whether it hung in a driver or died of one, rather than by gpuvet's own error or by a signal from outside. */
bool gv_worker_blames_driver(const gv_worker *worker);

/* Releases it and waits for its end until the deadline, then kills it. Leaves it zero. */
void gv_worker_finish(gv_worker *worker, double deadline);

#endif
