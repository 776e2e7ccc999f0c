/* Finding the worker program, starting it with the run's environment, and asking it for one answer. */
#ifndef GV_RUNNER_SUPERVISOR_LAUNCHER_H
#define GV_RUNNER_SUPERVISOR_LAUNCHER_H

#include "runner/supervisor/worker.h"

enum {
    GV_MOST_SETTINGS = 80
};

typedef struct gv_launcher {
    const gv_options *options;
    gv_arena arena;
    const char *program;
    const char *settings[GV_MOST_SETTINGS]; /* "NAME=VALUE", for workers only */
    size_t setting_count;
    gv_error refusal; /* set once the program has turned out not to be this version's worker */
    bool cancelled;
} gv_launcher;

/* Sets `program` from the options or the default places. */
gv_status gv_find_worker_program(gv_launcher *launcher, gv_error *error);

/* Asks the options' callback, until that has once said yes. */
bool gv_is_cancelled(gv_launcher *launcher);

/* For every later worker. A NULL value gives back this process's own. */
void gv_set_worker_variable(gv_launcher *launcher, const char *name, const char *value);

/* Sends the request, to a new worker if this one is zero. */
gv_status gv_ask_worker(gv_launcher *launcher, gv_worker *worker, const gv_request *request, gv_error *error);

/* For a worker that has ended and whose answers have been read: whether that has set the launcher's refusal. */
bool gv_refuse_worker(gv_launcher *launcher, const gv_worker *worker);

/*
 * Waits for the next answer, and gives the worker's error if it is one. If the worker dies, the status is
 * GV_ERROR_DRIVER; if it hangs or is not done by the deadline, GV_ERROR_TIMEOUT. `extra_seconds` is as for
 * gv_worker_has_hung.
 */
gv_status gv_await_answer(gv_launcher *launcher, gv_worker *worker, double deadline, double extra_seconds,
                          char **answer, gv_error *error);

/* The same for an answer that is a report, which the caller destroys. */
gv_status gv_await_report(gv_launcher *launcher, gv_worker *worker, double deadline, gv_report **report,
                          gv_error *error);

#endif
