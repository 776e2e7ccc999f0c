/* A session: the selected checks of one scope, run one after another on devices that stay open between them. */
#include "runner/session.h"

#include "base/error.h"
#include "base/memory.h"
#include "os/clock.h"
#include "report/model/storage.h"

#include <math.h>
#include <string.h>

static bool suits_engine(const gv_options *options, const gv_check *check)
{
    bool unasked = check->flags & GV_CHECK_OUTSIDE_ENGINE || check->info.scope != GV_SCOPE_DEVICE;
    return !(check->flags & GV_CHECK_DISRUPTIVE) && (!unasked || gv_options_name(options, &check->info));
}

size_t gv_choose_checks(const gv_options *options, gv_scope scope, bool lent,
                        const char *ids[GV_MAX_CHECKS + GV_MAX_USER_CHECKS])
{
    const gv_check *checks[GV_MAX_CHECKS];
    size_t own_count = gv_list_checks(checks), count = 0;
    for (size_t i = 0; i < own_count + options->check_count; i++) {
        gv_check check = i < own_count ? *checks[i] : gv_adopt_check(options->checks[i - own_count], NULL).check;
        bool replaced = i < own_count && gv_has_user_check(options, check.info.id);
        if (!replaced && check.info.scope == scope && gv_options_select(options, &check.info) &&
            (!lent || suits_engine(options, &check)))
            ids[count++] = check.info.id;
    }
    return count;
}

static gv_status find_checks(gv_session *session, const char *const *ids, size_t count, gv_error *error)
{
    for (size_t i = 0; i < session->options.check_count; i++)
        session->adopted[i] = gv_adopt_check(session->options.checks[i], session->context);
    for (size_t i = 0; i < count; i++) {
        const gv_check *check = gv_has_user_check(&session->options, ids[i]) ? NULL : gv_find_check(ids[i]);
        for (size_t j = 0; !check && j < session->options.check_count; j++)
            check = strcmp(session->adopted[j].check.info.id, ids[i]) == 0 ? &session->adopted[j].check : NULL;
        if (!check)
            return GV_FAIL(error, GV_ERROR_UNSUPPORTED, "this build has no check %s", ids[i]);
        session->checks[session->check_count++] = check;
    }
    return GV_OK;
}

static bool set_up_device_states(gv_session *session, const gv_device *const *devices, size_t count)
{
    gv_context *context = session->context;
    session->devices = gv_report_create(&context->instance.arena.allocator);
    if (!session->devices)
        return false;
    session->device_states =
        gv_arena_allocate(gv_report_arena(session->devices), count, sizeof *session->device_states);
    for (size_t i = 0; session->device_states && i < count; i++) {
        const gv_device *device = gv_report_add_device(session->devices, devices[i]);
        if (!device)
            break;
        session->device_states[session->device_count++] = (gv_device_state){
            .device = device,
            .physical = gv_find_physical(&context->inventory, device),
            .gpu_desc.unclosed = &context->unclosed,
            .gpu = context->borrowed,
        };
    }
    return !gv_report_arena(session->devices)->exhausted;
}

gv_status gv_session_open(gv_context *context, const gv_options *options, gv_scope scope,
                          const gv_device *const *devices, size_t device_count, const char *const *ids, size_t id_count,
                          gv_session **session, gv_error *error)
{
    *session = NULL;
    if (scope == GV_SCOPE_DEVICE && device_count != 1)
        return GV_FAIL(error, GV_ERROR_ARGUMENT, "a session of a device's own checks takes one device");
    gv_session *made = gv_allocate(&context->instance.arena.allocator, 1, sizeof *made);
    if (!made)
        return GV_FAIL_MEMORY(error);
    made->context = context;
    made->scope = scope;
    gv_copy_sized(&made->options, sizeof made->options, options, "gv_options", NULL);
    made->deadline = made->options.timeout_seconds > 0 ? gv_now() + made->options.timeout_seconds : INFINITY;
    made->may_precompile = scope == GV_SCOPE_DEVICE && !context->borrowed;
    gv_status status = find_checks(made, ids, id_count, error);
    if (!status && !set_up_device_states(made, devices, device_count))
        status = GV_FAIL_MEMORY(error);
    if (status)
        gv_session_destroy(made);
    else
        *session = made;
    return status;
}

gv_status gv_session_create(gv_context *context, const gv_options *options, gv_scope scope,
                            const gv_device *const *devices, size_t device_count, gv_session **session, gv_error *error)
{
    *session = NULL;
    gv_status status = gv_options_validate(options, error);
    if (status)
        return status;
    gv_options given;
    gv_copy_sized(&given, sizeof given, options, "gv_options", NULL);
    const char *ids[GV_MAX_CHECKS + GV_MAX_USER_CHECKS];
    size_t count = gv_choose_checks(&given, scope, context->borrowed, ids);
    return gv_session_open(context, &given, scope, devices, device_count, ids, count, session, error);
}

void gv_session_destroy(gv_session *session)
{
    if (!session)
        return;
    gv_precompiler_stop(session->precompiler, session->device_states);
    gv_precompiler_stop(session->cuda_precompiler, session->device_states);
    for (size_t i = 0; i < session->device_count; i++)
        gv_close_device_state(&session->device_states[i]);
    gv_report_destroy(session->devices);
    gv_release(&session->context->instance.arena.allocator, session);
}

const gv_check_info *gv_session_next(const gv_session *session)
{
    return session->next < session->check_count ? &session->checks[session->next]->info : NULL;
}

/* An H100 takes 0.6 s to open with its 26 queues, and 0.1 s with one. */
static void choose_queues(gv_session *session)
{
    unsigned flags = 0;
    for (size_t i = session->next; i < session->check_count; i++)
        flags |= session->checks[i]->flags;
    for (size_t i = 0; i < session->device_count; i++)
        session->device_states[i].gpu_desc.all_queues = flags & GV_CHECK_ALL_QUEUES;
}

static gv_device *place_in(gv_report *report, const gv_device *device)
{
    gv_device *placed = gv_report_device(report, device->index);
    return placed ? placed : gv_report_add_device(report, device);
}

const gv_result *gv_session_run(gv_session *session, gv_report *report)
{
    if (!gv_session_next(session))
        return NULL;
    choose_queues(session);
    const gv_check *check = session->checks[session->next++];
    gv_device *device = NULL;
    for (size_t i = 0; i < session->device_count; i++) {
        device = place_in(report, session->device_states[i].device);
        if (!device)
            return NULL;
    }
    if (session->scope != GV_SCOPE_DEVICE)
        device = NULL;
    gv_result *result = gv_report_add_result(report, device, check->info.id);
    if (!result)
        return NULL;

    result->version = (uint32_t)gv_max(check->version, 1);
    if (session->halt)
        gv_result_add_finding(result, &gv_code_not_run, "The check was not run, because %s.", session->halt);
    else
        gv_run_check(session, check, result);
    if (session->options.fail_fast && result->verdict == GV_VERDICT_FAIL)
        session->halt = "an earlier one had failed";
    /* The command does not know a user's check. */
    if (!gv_is_adopted(check))
        gv_result_set_replay(result, &session->options, device);
    return result;
}

void gv_log_result(const gv_context *context, const gv_result *result)
{
    gv_log(context, result->verdict > GV_VERDICT_PASS ? GV_LOG_WARNING : GV_LOG_INFO, "%s: %s%s%s", result->id,
           gv_verdict_name(result->verdict), result->finding_count ? ": " : "",
           result->finding_count ? result->findings[0]->message : "");
}
