/* Starts a queue's worker, takes its answers, and judges its death, its silence or its end. */
#ifndef GV_RUNNER_SUPERVISOR_QUEUE_H
#define GV_RUNNER_SUPERVISOR_QUEUE_H

#include "runner/supervisor/queue_results.h"

/* Takes in what the worker has sent, starts one if none is running, and deals with one that is dead or silent. */
void gv_queue_advance(gv_check_queue *queue);

/* Hands on the worker of a queue that is done, or lets it close its devices. gv_queue_advance then judges its end. */
void gv_queue_release(gv_check_queue *queue);

/* Kills a worker that is still there. Unless the run was stopped for a failure, an unseen end is a finding. */
void gv_queue_close(gv_check_queue *queue);

/* Asks the worker to wind up. */
void gv_queue_stop(gv_check_queue *queue);

/* Kills the worker if it is still at work, and gives each check that is left a finding with this code and message. */
void gv_queue_abandon(gv_check_queue *queue, const char *code, const char *message);

gv_worker_state gv_queue_state(const gv_check_queue *queue);

#endif
