/*
 * The thread that reads a GPU, and what it shares with its monitor.
 *
 * A thread that is blocked in a driver may outlive the caller's allocator, so all that it touches comes from the
 * default one, and is freed by whichever of the two leaves last.
 */
#ifndef GV_TELEMETRY_SAMPLER_H
#define GV_TELEMETRY_SAMPLER_H

#include "os/thread.h"
#include "telemetry/history.h"
#include "telemetry/source.h"
#include "telemetry/totals.h"

/* A request is served once `served` has reached the value that `asked` was given. */
typedef struct gv_sampler_request {
    uint64_t asked, served;
} gv_sampler_request;

typedef enum gv_sampling {
    GV_SAMPLE_NOW,
    GV_SAMPLE_WHEN_WOKEN,
    GV_SAMPLE_WITHOUT_HEALTH,
} gv_sampling;

typedef struct gv_sampler {
    gv_telemetry_target target;
    gv_thread *thread;
    gv_lock *lock; /* guards all below, and is never held across a call to a driver */
    gv_totals totals;
    gv_history history;
    gv_processes processes;
    bool processes_known;
    gv_sampler_request health_request, process_request;
    double calling_since; /* when the driver was last called; NaN if it has answered */
    bool loading;         /* gpuvet is keeping the GPU fully busy */
    bool asleep, skips_health, stopping, ended, abandoned;
} gv_sampler;

/* The first reading serves health request 1. NULL if there is no memory or no thread. */
gv_sampler *gv_sampler_start(const gv_telemetry_target *target, gv_sampling sampling);

/* With the lock held. Lets a thread that was started asleep begin, as waiting for it does. */
void gv_sampler_wake(gv_sampler *sampler);

/* With the lock held. Waits for a request to be served; false if the thread has ended or is too slow. */
bool gv_sampler_await(gv_sampler *sampler, const gv_sampler_request *request, uint64_t ticket, double deadline);

/* With the lock held. Asks for a fresh reading, and waits likewise. */
bool gv_sampler_ask(gv_sampler *sampler, gv_sampler_request *request, double deadline);

void gv_sampler_stop(gv_sampler *sampler);

#endif
