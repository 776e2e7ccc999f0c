/* Puts a queue's results into the report, with those that its worker could not give, and announces them. */
#include "runner/supervisor/queue_results.h"

#include <gpuvet/report.h>

#include "base/numbers.h"
#include "os/clock.h"
#include "runner/session.h"

#include <inttypes.h>
#include <math.h>

static void announce(gv_check_queue *queue, gv_result *result)
{
    gv_supervisor *supervisor = queue->supervisor;
    /* The report has run out of memory, and will say so when it is concluded. */
    if (!result)
        return;
    if (!gv_queue_has_jobs(queue))
        gv_result_set_replay(result, &supervisor->options, queue->device);
    supervisor->failed |= result->verdict == GV_VERDICT_FAIL;
    supervisor->save_now |= result->verdict == GV_VERDICT_FAIL;
    if (supervisor->context)
        gv_log_result(supervisor->context, result);
    if (supervisor->observer.result)
        supervisor->observer.result(supervisor->observer.user, queue->scope, queue->device, result);
}

void gv_queue_leave_check(gv_check_queue *queue)
{
    queue->in_check = false;
    queue->progress = (gv_progress_answer){.rate = NAN};
}

void gv_queue_close_check(gv_check_queue *queue, gv_result *result, const gv_worker *dead)
{
    if (result && !gv_queue_has_jobs(queue))
        gv_judge_tries(&queue->tries, result, dead);
    queue->next++;
    gv_queue_leave_check(queue);
    announce(queue, result);
    if (gv_queue_is_done(queue))
        announce(queue, gv_conclude_tries(&queue->tries));
}

gv_result *gv_queue_add_missing_result(const gv_check_queue *queue, gv_report *report, size_t check, const char *code,
                                       const char *message)
{
    gv_device *device = queue->device ? gv_report_device(report, queue->device->index) : NULL;
    gv_result *result = gv_report_add_result(report, device, queue->ids[check]);
    bool running = check == queue->next && queue->in_check;
    uint64_t errors = queue->progress.errors;
    if (running && errors) {
        gv_finding *finding = gv_result_add_finding(result, gv_find_code("wrong_result"),
                                                    "The check had counted %" PRIu64 " error%s before it could report.",
                                                    errors, errors == 1 ? "" : "s");
        gv_set_number(gv_evidence(finding), "errors", (double)errors);
    }
    gv_result_add_finding(result, gv_find_code(code), "%s", message);
    if (result && running)
        result->seconds = gv_now() - queue->check_began;
    return result;
}

void gv_queue_give_up_check(gv_check_queue *queue, const char *code, const char *message)
{
    gv_queue_close_check(
        queue, gv_queue_add_missing_result(queue, queue->supervisor->report, queue->next, code, message), NULL);
}

void gv_queue_skip(gv_check_queue *queue, const char *reason)
{
    while (!gv_queue_is_done(queue)) {
        gv_result *result = gv_report_add_result(queue->supervisor->report, NULL, queue->ids[queue->next]);
        if (result) {
            result->reason = reason;
            result->version = (uint32_t)gv_max(gv_find_check(result->id)->version, 1);
        }
        gv_queue_close_check(queue, result, NULL);
    }
}

gv_result *gv_queue_result(const gv_check_queue *queue, const gv_report *report, const char *id)
{
    const gv_device *device = queue->device ? gv_report_device(report, queue->device->index) : NULL;
    return (gv_result *)(uintptr_t)gv_report_result(report, device, id);
}

/* The last check that did work takes the finding, so that its command repeats the teardown too. */
static gv_result *result_for_teardown(const gv_check_queue *queue)
{
    gv_report *report = queue->supervisor->report;
    for (size_t check = queue->count; check-- > 0;) {
        gv_result *result = gv_queue_result(queue, report, queue->ids[check]);
        if (result && (result->tested_gpu || check == 0))
            return result;
    }
    gv_result *discovery = gv_queue_result(queue, report, "system.discovery");
    return discovery ? discovery : gv_report_add_result(report, NULL, "system.discovery");
}

void gv_queue_add_teardown_finding(gv_check_queue *queue, const char *code, const char *message)
{
    gv_result *result = result_for_teardown(queue);
    if (!result)
        return;
    gv_set_text(gv_evidence(gv_result_add_finding(result, gv_find_code(code), "%s", message)), "stage", "teardown");
    result->reason = NULL;
    announce(queue, result);
}

void gv_queue_mark_unfinished(const gv_check_queue *queue, gv_report *copy, const char *code, const char *message)
{
    for (size_t check = queue->next; check < queue->count; check++) {
        gv_result *result = gv_queue_add_missing_result(queue, copy, check, code, message);
        if (result)
            gv_add_held_findings(&queue->tries, result);
        gv_result_set_replay(result, &queue->supervisor->options, queue->device);
    }
}
