/* Puts a queue's results into the report, with those that its worker could not give, and announces them. */
#ifndef GV_RUNNER_SUPERVISOR_QUEUE_RESULTS_H
#define GV_RUNNER_SUPERVISOR_QUEUE_RESULTS_H

#include "runner/supervisor/queue_state.h"

/* The report's result of this check for the queue's device, or NULL. */
gv_result *gv_queue_result(const gv_check_queue *queue, const gv_report *report, const char *id);

/* A result with this finding, and with the errors that the check had counted if it was running. */
gv_result *gv_queue_add_missing_result(const gv_check_queue *queue, gv_report *report, size_t check, const char *code,
                                       const char *message);

/* Forgets the running check's progress, and keeps it as the next one. */
void gv_queue_leave_check(gv_check_queue *queue);

/* Announces the next check's result, and moves on. `dead` is the worker if it died in that check, or else NULL. */
void gv_queue_close_check(gv_check_queue *queue, gv_result *result, const gv_worker *dead);

/* Gives the next check the result that its worker could not. */
void gv_queue_give_up_check(gv_check_queue *queue, const char *code, const char *message);

/* Skips every check, and starts no worker. */
void gv_queue_skip(gv_check_queue *queue, const char *reason);

/* For what goes wrong after the last check, while the device is closed. */
void gv_queue_add_teardown_finding(gv_check_queue *queue, const char *code, const char *message);

/* Gives each check that is left a finding in a copy of the report, and leaves the worker running. */
void gv_queue_mark_unfinished(const gv_check_queue *queue, gv_report *copy, const char *code, const char *message);

#endif
