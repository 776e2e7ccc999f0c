/* A session: checks of one scope, run one after another on devices that stay open between them. */
#ifndef GV_RUNNER_SESSION_H
#define GV_RUNNER_SESSION_H

#include "checks/common/context.h"
#include "checks/common/context_fields.h"
#include "runner/catalog.h"
#include "runner/context.h"
#include "runner/plan.h"
#include "runner/precompile.h"
#include "runner/replay.h"
#include "runner/user_check.h"

typedef struct gv_session {
    gv_context *context;
    gv_options options;
    gv_scope scope;
    double deadline;
    gv_report *devices; /* holds copies of them */
    gv_device_state *device_states;
    size_t device_count;
    gv_adopted_check adopted[GV_MAX_USER_CHECKS];
    const gv_check *checks[GV_MAX_CHECKS + GV_MAX_USER_CHECKS];
    size_t check_count, next;
    gv_precompiler *precompiler, *cuda_precompiler; /* apart, so that a hang of CUDA's falls on one of its checks */
    unsigned losses;
    bool may_precompile;
    const char *halt; /* why the remaining checks cannot run */
} gv_session;

/* Fills in the ids of the checks of a scope that valid options select, in running order, and returns how many. */
size_t gv_choose_checks(const gv_options *options, gv_scope scope, bool lent,
                        const char *ids[GV_MAX_CHECKS + GV_MAX_USER_CHECKS]);

/*
 * A session for these checks, on devices of a planned report, which may come from another process: one for
 * GV_SCOPE_DEVICE, else all that the run uses. The options must be valid, and have the plan's seed.
 */
gv_status gv_session_open(gv_context *context, const gv_options *options, gv_scope scope,
                          const gv_device *const *devices, size_t device_count, const char *const *ids, size_t id_count,
                          gv_session **session, gv_error *error);

/* Validates the options, chooses the checks and opens a session for them. */
gv_status gv_session_create(gv_context *context, const gv_options *options, gv_scope scope,
                            const gv_device *const *devices, size_t device_count, gv_session **session,
                            gv_error *error);

/* The check that the session will run next, or NULL when none is left. */
const gv_check_info *gv_session_next(const gv_session *session);

/*
 * Runs that check and adds its result, and its device if that is missing, to the report. Returns the result, or NULL if
 * no check was left or the report has run out of memory.
 */
const gv_result *gv_session_run(gv_session *session, gv_report *report);

/* Accepts NULL. What a hung device may still be using is left allocated. */
void gv_session_destroy(gv_session *session);

void gv_log_result(const gv_context *context, const gv_result *result);

/* Runs one check, which need not be of the catalog, into a result. */
void gv_run_check(gv_session *session, const gv_check *check, gv_result *result);

#endif
