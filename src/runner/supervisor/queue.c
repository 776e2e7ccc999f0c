/* Starts a queue's worker, takes its answers, and judges its death, its silence or its end. */
#include "runner/supervisor/queue.h"

#include <gpuvet/report.h>

#include "base/error.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/parent.h"
#include "runner/session.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FALSE_STARTS = 2
};

/*
 * Starting and closing GPUs, and freeing their memory, go through locks that all workers share. An H100 takes up to
 * 0.05 s for each GiB that it frees.
 */
static const double seconds_per_other_device = 2, seconds_per_gib = 0.1;

static bool may_retry(const gv_check_queue *queue)
{
    return queue->device && !gv_queue_has_jobs(queue) && !queue->supervisor->options.single_try;
}

static void dismiss(gv_check_queue *queue)
{
    gv_child_kill(queue->worker.child);
    queue->dismissed = true;
}

static void take_result(gv_check_queue *queue, const char *json)
{
    gv_report *report = queue->supervisor->report, *part;
    if (gv_report_read(json, strlen(json), &queue->supervisor->launcher.arena.allocator, &part, &queue->error)) {
        gv_queue_give_up_check(
            queue, "internal_error",
            gv_report_text(report, "The check's result could not be read: %s.", queue->error.message));
        return;
    }
    const char *id = queue->ids[queue->next];
    const gv_result *sent = gv_queue_result(queue, part, id);
    if (!sent) {
        gv_queue_give_up_check(queue, "internal_error", "The worker sent no result for the check.");
    } else if (may_retry(queue) && !queue->stopping && gv_retry_after_result(&queue->tries, sent, report)) {
        dismiss(queue);
        gv_queue_leave_check(queue);
    } else {
        gv_report_merge(report, part);
        gv_queue_close_check(queue, gv_queue_result(queue, report, id), NULL);
        if (gv_queue_has_jobs(queue) && gv_spoils_device(sent))
            dismiss(queue);
    }
    gv_report_destroy(part);
}

static gv_progress progress_of(const gv_check_queue *queue)
{
    return (gv_progress){
        .size = sizeof(gv_progress),
        .device = queue->device,
        .check = gv_queue_is_done(queue) ? NULL : queue->ids[queue->next],
        .share_done = queue->progress.share_done,
        .rate = queue->progress.rate,
        .rate_unit = queue->progress.rate_unit,
        .errors = queue->progress.errors,
    };
}

static void take_progress(gv_check_queue *queue, char *text)
{
    const gv_options *options = &queue->supervisor->options;
    gv_read_answer(text, &queue->progress, sizeof queue->progress);
    gv_progress progress = progress_of(queue);
    if (options->progress)
        options->progress(options->user, &progress);
}

static void take_answer(gv_check_queue *queue, char *line)
{
    switch (*line) {
    case GV_ANSWER_BEGAN:
        queue->in_check = true;
        queue->check_began = gv_now();
        queue->cpu_seconds_before = gv_queue_has_jobs(queue) ? gv_child_cpu_seconds(queue->worker.child) : 0;
        queue->error.status = GV_OK;
        break;
    case GV_ANSWER_PROGRESS:
        take_progress(queue, line + 1);
        break;
    case GV_ANSWER_REPORT:
        take_result(queue, line + 1);
        break;
    case GV_ANSWER_ERROR:
        gv_read_error_answer(line + 1, &queue->error);
        if (queue->in_check) {
            gv_queue_give_up_check(queue, "host_memory_unavailable",
                                   "The host ran out of memory for the check's result.");
            dismiss(queue);
        }
        break;
    default:
        break;
    }
}

void gv_queue_abandon(gv_check_queue *queue, const char *code, const char *message)
{
    if (!gv_queue_is_done(queue))
        dismiss(queue);
    while (!gv_queue_is_done(queue))
        gv_queue_give_up_check(queue, code, message);
}

static const char *next_cuda_id(const gv_check_queue *queue)
{
    for (size_t check = queue->next; check < queue->count; check++)
        if (gv_uses_cuda(queue->ids[check]))
            return queue->ids[check];
    return NULL;
}

static void note_death(gv_check_queue *queue)
{
    gv_report *report = queue->supervisor->report;
    const gv_worker *worker = &queue->worker;
    gv_ending ending = gv_child_ending(worker->child);
    bool false_start = !queue->in_check, own = ending.crash_note & GV_CRASH_OUTSIDE_DRIVER;
    const char *message =
        false_start && queue->error.status
            ? gv_report_text(report, "The worker process could not begin: %s.", queue->error.message)
            : gv_report_text(report, "The worker process %s %s the check%s.", ending.text.text,
                             false_start ? "before it began" : "during", own ? ", outside the driver" : "");
    /* A second try must not take the place of errors that the first had counted. */
    if (may_retry(queue) && !queue->progress.errors &&
        gv_retry_after_death(&queue->tries, worker, queue->ids[queue->next], false_start ? NULL : next_cuda_id(queue),
                             message, report))
        gv_queue_leave_check(queue);
    else
        gv_queue_close_check(queue, gv_queue_add_missing_result(queue, report, queue->next, "worker_crashed", message),
                             worker);
    queue->dismissed = true;
    if (false_start && ++queue->false_starts >= MOST_FALSE_STARTS)
        gv_queue_abandon(queue, "not_run", "The check was not run, because its worker process kept dying.");
}

/* For how long the other workers went on speaking after this one had fallen silent, and so may have held it up. */
static double seconds_behind_others(gv_check_queue *queue)
{
    gv_supervisor *supervisor = queue->supervisor;
    double silence = gv_worker_silence(&queue->worker), behind = 0;
    for (size_t i = 0; i < supervisor->queue_count; i++)
        if (supervisor->queues[i].worker.child)
            behind = fmax(behind, silence - gv_worker_silence(&supervisor->queues[i].worker));
    return fmin(behind, seconds_per_other_device * fmax((double)supervisor->report->device_count - 1, 0));
}

static double extra_patience(gv_check_queue *queue)
{
    const gv_report *report = queue->supervisor->report;
    double seconds = gv_queue_is_done(queue) ? 0 : queue->supervisor->jobs.job_seconds;
    for (size_t i = 0; i < report->device_count; i++) {
        const gv_device *device = report->devices[i];
        double bytes = 0;
        for (size_t j = 0; j < device->result_count; j++)
            bytes = fmax(bytes, gv_result_metric(device->results[j], "bytes_tested"));
        seconds += seconds_per_gib * bytes / GV_GIB;
    }
    return seconds + seconds_behind_others(queue);
}

/* The host's checks put no work on a device, so their silence says nothing against one. */
static const char *code_for_hang(const gv_check_queue *queue)
{
    return queue->scope != GV_SCOPE_HOST && queue->worker.greeted ? "device_hung" : "time_ran_out";
}

static void note_hang(gv_check_queue *queue)
{
    double silence = gv_worker_silence(&queue->worker);
    /* A driver may need minutes to compile a user's large kernel, which is not the GPU's fault. */
    bool compiling =
        gv_queue_has_jobs(queue) && gv_child_cpu_seconds(queue->worker.child) - queue->cpu_seconds_before > silence / 4;
    dismiss(queue);
    gv_queue_give_up_check(queue, compiling ? "time_ran_out" : code_for_hang(queue),
                           gv_report_text(queue->supervisor->report,
                                          "A call into the driver had not returned after %.1f s%s.", silence,
                                          compiling ? "; it was still working on the host, probably to compile" : ""));
    if (!gv_queue_has_jobs(queue))
        gv_queue_abandon(queue, "not_run", "The check was not run, because the driver had hung.");
}

static bool was_cut_short(const gv_check_queue *queue)
{
    const gv_result *last =
        queue->count ? gv_queue_result(queue, queue->supervisor->report, queue->ids[queue->count - 1]) : NULL;
    return gv_result_finding(last, "time_ran_out") || gv_result_finding(last, "interrupted");
}

/* NULL if the worker ended well, or if nothing can be made of its end. */
static const char *code_for_teardown(const gv_check_queue *queue)
{
    bool cancelled = queue->supervisor->launcher.cancelled;
    if (queue->dismissed || !queue->worker.child)
        return NULL;
    if (queue->worker.hung)
        return code_for_hang(queue);
    if (!queue->seen_to_end)
        return was_cut_short(queue) || (queue->stopping && !cancelled) ? NULL
               : cancelled                                             ? "interrupted"
                                                                       : "time_ran_out";
    gv_ending ending = gv_child_ending(queue->worker.child);
    return ending.kind == GV_ENDING_EXITED && !ending.status ? NULL : "worker_crashed";
}

void gv_queue_close(gv_check_queue *queue)
{
    if (queue->closed)
        return;
    queue->closed = true;
    gv_report *report = queue->supervisor->report;
    const char *code = code_for_teardown(queue);
    if (code && queue->seen_to_end)
        gv_queue_add_teardown_finding(
            queue, code,
            gv_report_text(report, "After the last check, the worker process %s as the driver shut down.",
                           gv_child_ending(queue->worker.child).text.text));
    else if (code)
        gv_queue_add_teardown_finding(queue, code,
                                      gv_report_text(report,
                                                     "After the last check, the driver had not shut down in %.1f s.",
                                                     gv_worker_silence(&queue->worker)));
    dismiss(queue);
}

static void hand_on_worker(gv_check_queue *queue)
{
    gv_check_queue *successor = queue->successor;
    queue->successor = NULL;
    successor->awaits_worker_until = 0;
    if (successor->started || gv_queue_is_done(successor))
        return;
    if (!queue->dismissed && !queue->stopping && !queue->worker.mixes_backends &&
        !gv_child_has_ended(queue->worker.child)) {
        successor->worker = queue->worker;
        queue->worker = (gv_worker){0};
    }
    gv_queue_advance(successor);
}

void gv_queue_release(gv_check_queue *queue)
{
    if (queue->successor)
        hand_on_worker(queue);
    if (!queue->released && queue->worker.child)
        gv_worker_release(&queue->worker);
    queue->released = true;
}

static gv_status send_request(gv_check_queue *queue, gv_error *error)
{
    gv_supervisor *supervisor = queue->supervisor;
    gv_report *devices = gv_report_create(&supervisor->launcher.arena.allocator);
    if (!devices)
        return GV_FAIL_MEMORY(error);
    for (size_t i = 0; i < supervisor->report->device_count; i++)
        if (!queue->device || queue->device == supervisor->report->devices[i])
            gv_report_add_device(devices, supervisor->report->devices[i]);
    gv_request request = {
        .kind = gv_queue_has_jobs(queue) ? GV_REQUEST_JOBS : GV_REQUEST_CHECKS,
        .options = supervisor->options,
        .scope = queue->scope,
        .devices = devices,
        .by_uuid = supervisor->lent,
        .after_trouble = queue->started,
        .check_ids = queue->ids + queue->next,
        .check_count = queue->count - queue->next,
        .jobs = supervisor->jobs,
        .first_job = queue->next,
    };
    if (isfinite(supervisor->deadline))
        request.options.timeout_seconds = fmax(supervisor->deadline - gv_now(), 1e-6);
    gv_status status = gv_report_conclude(devices, error);
    if (!status)
        status = gv_ask_worker(&supervisor->launcher, &queue->worker, &request, error);
    gv_report_destroy(devices);
    return status;
}

static void start_worker(gv_check_queue *queue)
{
    if (queue->seen_to_end)
        gv_worker_finish(&queue->worker, 0);
    queue->dismissed = queue->seen_to_end = false;
    queue->error.status = GV_OK;
    queue->cpu_seconds_before = 0;
    if (send_request(queue, &queue->error))
        gv_queue_abandon(queue, "host_resources_unavailable",
                         gv_report_text(queue->supervisor->report, "The check was not run: %s.", queue->error.message));
    queue->started = true;
    queue->worker.has_software_device = queue->device && queue->device->type == GV_DEVICE_SOFTWARE;
}

void gv_queue_advance(gv_check_queue *queue)
{
    gv_launcher *launcher = &queue->supervisor->launcher;
    bool ended = queue->seen_to_end = gv_child_has_ended(queue->worker.child);
    for (char *line; (line = gv_worker_answer(&queue->worker));)
        if (!gv_queue_is_done(queue) && !queue->dismissed)
            take_answer(queue, line);
    bool done = gv_queue_is_done(queue);
    if (queue->closed || (done && !queue->released) || gv_now() < queue->awaits_worker_until)
        return;

    bool hung = !ended && gv_worker_has_hung(&queue->worker, extra_patience(queue));
    if (done) {
        if (ended || hung || queue->dismissed)
            gv_queue_close(queue);
    } else if (hung && queue->dismissed && gv_queue_has_jobs(queue)) {
        /* A hung worker may be unable to die, and the next job must not wait for that. */
        queue->seen_to_end = true;
        start_worker(queue);
    } else if (hung) {
        note_hang(queue);
    } else if ((ended || !queue->started) && !queue->stopping && !gv_is_cancelled(launcher)) {
        if (queue->started && !queue->dismissed && !gv_refuse_worker(launcher, &queue->worker))
            note_death(queue);
        if (!gv_queue_is_done(queue) && !launcher->refusal.status)
            start_worker(queue);
    }
}

void gv_queue_stop(gv_check_queue *queue)
{
    queue->stopping = true;
    gv_child_ask_to_stop(queue->worker.child);
    /* A job does not wind up, and a worker that is waiting for its request has nothing to. */
    if (!gv_queue_is_done(queue) && (gv_queue_has_jobs(queue) || !queue->started))
        dismiss(queue);
}

gv_worker_state gv_queue_state(const gv_check_queue *queue)
{
    gv_worker_state state = {queue->scope, progress_of(queue), 0};
    for (size_t check = queue->next; check < queue->count; check++)
        state.seconds_left +=
            gv_options_seconds(&queue->supervisor->options, &gv_find_check(queue->ids[check])->info, queue->device) *
            (check == queue->next ? 1 - queue->progress.share_done : 1);
    return state;
}
