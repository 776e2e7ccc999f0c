/*
 * The inside of a check context, for this folder and for the runner that starts and ends one. Checks do not include it.
 */
#ifndef GV_CHECKS_COMMON_CONTEXT_FIELDS_H
#define GV_CHECKS_COMMON_CONTEXT_FIELDS_H

#include <gpuvet/record.h>

#include "base/random.h"
#include "checks/common/check.h"
#include "checks/common/device_state.h"

typedef struct gv_deferred {
    void (*release)(void *thing);
    void *thing;
    struct gv_deferred *next;
} gv_deferred;

struct gv_check_context {
    /* The runner sets these. */
    const gv_check *check;
    const gv_options *options;
    const gv_instance *instance;
    gv_device_state *device_states;
    size_t device_count;
    gv_result *result;
    double budget_seconds;
    double deadline; /* of the whole run, by gv_now */

    gv_arena arena;
    gv_rng rng;
    size_t current;
    gv_error error;
    gv_error discarded;        /* takes the errors that follow the first */
    const gv_code *error_code; /* in place of the one that the error's status implies */
    size_t error_device;
    bool stopped; /* skipped, or work went missing */
    bool verified;
    gv_deferred *batches, *deferred;
    gv_view *staging; /* one for each device */

    double started, last_progress, wind_up_deadline; /* by gv_now; the last is 0 until it is needed */
    double excluded_seconds, round_started;          /* the second is by gv_elapsed_seconds */
    double busy_seconds, busy_until;                 /* of work that proved that it ran; the second is by gv_now */
    uint64_t rounds;
    gv_progress progress;
};

/* Completes a check context whose first fields are set. */
void gv_begin_check(gv_check_context *ctx);

/* Frees what the check made, turns an error into a finding, and settles the verdict. Returns that finding, if any. */
gv_finding *gv_end_check(gv_check_context *ctx);

/* gv_wind_up for each of the check's own batches. */
void gv_check_wind_up(gv_check_context *ctx);

void gv_release_check_resources(gv_check_context *ctx);

/* Whether the check has been cancelled or is out of time, even behind an earlier error. */
bool gv_is_cut_short(const gv_check_context *ctx);

/* How long a run may make no progress before it ends as incomplete. Infinite where only the rules for a hang apply. */
double gv_longest_stall_seconds(const gv_options *options);

/* On an engine's device, waits for the work that an earlier run left in the queue, and frees what that work used. */
void gv_await_earlier_run(gv_check_context *ctx);

/* The device state whose device the batch runs on; the current one if the check opened that device itself. */
size_t gv_device_state_of_batch(const gv_check_context *ctx, const gv_batch *batch);

/* The code for a wrong answer in this check. */
const gv_code *gv_mismatch_code(const gv_check_context *ctx);

#endif
