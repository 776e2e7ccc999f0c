/*
 * The one order of work: the host's checks and each device's, then those of the devices together, then the verdict.
 * Workers go through their queues side by side. Without them, this process takes one queue after another.
 */
#include "runner/supervisor/queue.h"

#include "base/error.h"
#include "base/memory.h"
#include "discovery/holders.h"
#include "os/clock.h"
#include "report/model/causes.h"
#include "report/policy/apply.h"
#include "runner/session.h"
#include "runner/supervisor/in_process.h"

#include <math.h>

/* The host's checks take a millisecond. If they are stuck, the first device must not wait for their worker. */
static const double host_checks_seconds = 0.5;

/* What the loop needs room for, one item for each queue. */
typedef struct loop {
    gv_supervisor *supervisor;
    gv_child **children;
    gv_worker_state *states;
    size_t queues_with_errors;
    gv_error error;
} loop;

static void add_queue(gv_supervisor *self, gv_scope scope, gv_device *device)
{
    gv_check_queue *queue = &self->queues[self->queue_count++];
    *queue = (gv_check_queue){.supervisor = self, .scope = scope, .device = device, .progress.rate = NAN};
    queue->tries.may_fail = device && !self->options.share && !gv_fields_find(&device->facts, "held_by");
    if (self->jobs.ids) {
        queue->ids = self->jobs.ids;
        queue->count = device ? self->jobs.count : 0;
        return;
    }
    const char **ids = gv_arena_allocate(&self->launcher.arena, GV_MAX_CHECKS + GV_MAX_USER_CHECKS, sizeof *ids);
    queue->ids = ids;
    queue->count = ids ? gv_choose_checks(&self->options, scope, self->lent, ids) : 0;
}

/* Returns how many queues come before the group's. */
static size_t add_queues(gv_supervisor *self)
{
    size_t device_count = self->report->device_count;
    add_queue(self, GV_SCOPE_HOST, NULL);
    gv_check_queue *host = self->queues;
    host->worker = self->planner;
    self->planner = (gv_worker){0};
    for (size_t i = 0; i < device_count && !(i && self->jobs.first_device_only); i++)
        add_queue(self, GV_SCOPE_DEVICE, self->report->devices[i]);
    if (device_count && host->worker.child) {
        host->successor = host + 1;
        host->successor->awaits_worker_until = gv_now() + host_checks_seconds;
    }
    size_t before_group = self->queue_count;
    if (device_count && !self->jobs.ids)
        add_queue(self, GV_SCOPE_GROUP, NULL);
    return before_group;
}

/* A worker would take a quarter of a second to load the drivers, only to find that the group's checks do not apply. */
static bool lacks_group(const gv_supervisor *self)
{
    const gv_report *report = self->report;
    return self->options.isolate && !self->jobs.ids && report->device_count == 1 && report->devices[0]->backend &&
           !gv_held_by(report->devices[0]);
}

/* The observer may save a failure at once, and a device's results before it is closed. */
static void update_and_release(loop *run)
{
    gv_supervisor *self = run->supervisor;
    size_t queues_with_errors = 0, count = 0;
    for (gv_check_queue *queue = self->queues; queue < self->queues + self->queue_count; queue++) {
        queues_with_errors += queue->progress.errors > 0;
        self->save_now |= gv_queue_is_done(queue) && !queue->released && queue->scope != GV_SCOPE_HOST &&
                          !gv_child_has_ended(queue->worker.child);
        if (queue->started && self->observer.update)
            run->states[count++] = gv_queue_state(queue);
    }
    self->save_now |= queues_with_errors > run->queues_with_errors;
    run->queues_with_errors = queues_with_errors;
    if (self->observer.update)
        self->observer.update(self->observer.user, run->states, count, self->save_now);
    self->save_now = false;
    for (size_t i = 0; i < self->queue_count; i++)
        if (gv_queue_is_done(&self->queues[i]))
            gv_queue_release(&self->queues[i]);
}

static bool is_stopping(gv_supervisor *self)
{
    if (self->options.isolate && isinf(self->stop_deadline) &&
        (gv_is_cancelled(&self->launcher) || (self->failed && self->options.fail_fast))) {
        self->stop_deadline = gv_now() + GV_STOP_SECONDS;
        for (size_t i = 0; i < self->queue_count; i++)
            gv_queue_stop(&self->queues[i]);
    }
    return isfinite(self->stop_deadline);
}

/* Runs the first queues until they have their results or, if `to_their_end`, until their workers have gone too. */
static void run_queues(loop *run, size_t count, bool to_their_end)
{
    gv_supervisor *self = run->supervisor;
    /* A job does not watch the time, so it has nothing to wind up. */
    double deadline = self->deadline + (self->jobs.ids ? 0 : GV_OVERRUN_SECONDS);
    for (;;) {
        bool stopping = is_stopping(self), busy = false;
        for (size_t i = 0; i < count; i++) {
            gv_check_queue *queue = &self->queues[i];
            if (self->options.isolate)
                gv_queue_advance(queue);
            else if (!gv_queue_is_done(queue) && !run->error.status)
                gv_run_in_process(queue, &run->error);
            bool running = !gv_child_has_ended(queue->worker.child);
            busy |= gv_queue_is_done(queue) ? to_their_end && !queue->closed && queue->worker.child
                                            : !stopping || running || !queue->seen_to_end;
        }
        update_and_release(run);
        if (self->launcher.refusal.status)
            run->error = self->launcher.refusal;
        if (!busy || run->error.status || gv_now() >= fmin(self->stop_deadline, deadline))
            return;
        for (size_t i = 0; i < count; i++)
            run->children[i] = self->queues[i].worker.child;
        gv_children_wait(run->children, count, INFINITY);
    }
}

static void end_queues(gv_supervisor *self)
{
    for (gv_check_queue *queue = self->queues; queue < self->queues + self->queue_count; queue++) {
        if (self->launcher.cancelled)
            gv_queue_abandon(queue, "interrupted", "The check could not finish: the run was interrupted.");
        else if (isfinite(self->stop_deadline))
            gv_queue_abandon(queue, "not_run", "The check was not run, because an earlier one had failed.");
        else
            gv_queue_abandon(queue, "time_ran_out", "The check could not finish: the run reached its timeout.");
        gv_queue_close(queue);
    }
}

static gv_status run_all(gv_supervisor *self, gv_report *report, gv_error *error)
{
    if (self->queues)
        return GV_FAIL(error, GV_ERROR_ARGUMENT, "a supervisor makes only one run");
    gv_arena *arena = &self->launcher.arena;
    size_t most = report->device_count + 2;
    loop run = {.supervisor = self};
    run.children = gv_arena_allocate(arena, most, sizeof(gv_child *));
    run.states = gv_arena_allocate(arena, most, sizeof *run.states);
    self->queues = gv_arena_allocate(arena, most, sizeof *self->queues);
    self->report = report;
    self->options.seed = report->seed;
    self->save_now = report->result_count && report->results[0]->verdict == GV_VERDICT_FAIL;
    size_t count = arena->exhausted ? 0 : add_queues(self);
    if (arena->exhausted)
        return GV_FAIL_MEMORY(error);

    /* The checks of several GPUs should find them free. */
    run_queues(&run, count, report->device_count > 1);
    if (!self->options.isolate || (!is_stopping(self) && gv_now() < self->deadline))
        count = self->queue_count;
    if (count == self->queue_count && lacks_group(self))
        gv_queue_skip(&self->queues[count - 1], "the run has one device");
    if (!run.error.status)
        run_queues(&run, count, true);
    if (run.error.status) {
        self->stop_deadline = 0;
        for (size_t i = 0; i < self->queue_count; i++)
            gv_queue_abandon(&self->queues[i], "not_run", "The check was not run, because the run could not go on.");
        gv_judge_report(self->options.policy, report, self->policy_counts, NULL);
        return GV_FAIL(error, run.error.status, "%s", run.error.message);
    }
    end_queues(self);
    gv_trace_faults_to_drivers(report);
    report->seconds = gv_now() - self->started;
    return gv_judge_report(self->options.policy, report, self->policy_counts, error);
}

gv_status gv_supervisor_run(gv_supervisor *supervisor, gv_report *report, const gv_observer *observer, gv_error *error)
{
    gv_status status = gv_copy_sized(&supervisor->observer, sizeof(gv_observer), observer, "gv_observer", error);
    return status ? status : run_all(supervisor, report, error);
}

gv_status gv_supervisor_run_jobs(gv_supervisor *supervisor, gv_report *report, const gv_jobs *jobs, gv_error *error)
{
    gv_status status = gv_copy_sized(&supervisor->jobs, sizeof(gv_jobs), jobs, "gv_jobs", error);
    if (status)
        return status;
    if (!supervisor->jobs.ids || !supervisor->jobs.count)
        return GV_FAIL(error, GV_ERROR_ARGUMENT, "gv_jobs lists no job");
    report->preset = NULL;
    return run_all(supervisor, report, error);
}

gv_report *gv_supervisor_snapshot(const gv_supervisor *supervisor)
{
    const gv_report *report = supervisor->report;
    gv_report *copy = report ? gv_report_create(&supervisor->launcher.arena.allocator) : NULL;
    if (!copy)
        return NULL;
    copy->host = report->host;
    copy->boot_id = report->boot_id;
    copy->booted = report->booted;
    copy->preset = report->preset;
    copy->started = report->started;
    copy->seed = report->seed;
    copy->command_line = report->command_line;
    copy->seconds = gv_now() - supervisor->started;
    gv_report_merge(copy, report);
    for (size_t i = 0; i < supervisor->queue_count; i++)
        gv_queue_mark_unfinished(&supervisor->queues[i], copy, "interrupted",
                                 "The check had not finished when this partial report was written.");
    gv_trace_faults_to_drivers(copy);
    gv_judge_report_so_far(supervisor->options.policy, copy, supervisor->policy_counts);
    return copy;
}
