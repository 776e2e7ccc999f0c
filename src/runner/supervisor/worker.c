/* A worker process as its supervisor sees it: what it says, whether it has hung, and whose fault its end is. */
#include "runner/supervisor/worker.h"

#include "base/error.h"
#include "os/clock.h"
#include "os/parent.h"

#include <math.h>
#include <string.h>

/*
 * A worker reports twenty times a second, except inside a call into the driver. That call may be compiling on a busy
 * host, or waiting for a disk or for another process's turn in the kernel. One in which every thread sleeps is doing
 * none of these, and needs less patience.
 */
static const double silence_seconds = 60, software_silence_seconds = 180, sleep_seconds = 15;

/* Shorter silences are usual, and not worth a look. */
static const double usual_silence_seconds = 0.5;

/* A supervisor that is running looks at its workers twenty times a second. */
static const double least_stall_seconds = 1;

double gv_worker_clock(gv_worker *worker)
{
    double now = gv_now(), away = now - fmax(worker->last_looked, worker->last_heard);
    worker->stalled_seconds += away > least_stall_seconds ? away : 0;
    worker->last_looked = now;
    return now - worker->stalled_seconds;
}

static void restart_silence(gv_worker *worker)
{
    worker->last_heard = gv_worker_clock(worker);
    worker->slept_seconds = 0;
}

gv_status gv_worker_send(gv_worker *worker, const gv_request *request, gv_error *error)
{
    restart_silence(worker);
    return gv_child_send(worker->child, gv_write_request, request) ? GV_OK : GV_FAIL_MEMORY(error);
}

void gv_worker_release(gv_worker *worker)
{
    if (worker->child)
        gv_child_close_input(worker->child);
    restart_silence(worker);
}

char *gv_worker_answer(gv_worker *worker)
{
    for (char *line; worker->child && (line = gv_child_read_line(worker->child));) {
        restart_silence(worker);
        worker->mixes_backends |= *line == GV_ANSWER_MIXED;
        if (worker->greeted && *line != GV_ANSWER_MIXED)
            return line;
        if (*line != GV_ANSWER_GREETING)
            continue;
        worker->greeted = strcmp(line + 1, gv_greeting().text) == 0;
        if (!worker->greeted) {
            snprintf(worker->other_version.text, sizeof worker->other_version.text, "%s", line + 1);
            gv_child_kill(worker->child);
        }
    }
    return NULL;
}

double gv_worker_silence(gv_worker *worker)
{
    return gv_worker_clock(worker) - worker->last_heard;
}

bool gv_worker_has_hung(gv_worker *worker, double extra_seconds)
{
    double silence = gv_worker_silence(worker), now = worker->last_heard + silence;
    double step = now - fmax(worker->last_judged, worker->last_heard);
    worker->last_judged = now;
    gv_activity activity = silence > usual_silence_seconds ? gv_child_activity(worker->child) : GV_ACTIVITY_BUSY;
    if (activity == GV_ACTIVITY_ASLEEP)
        worker->slept_seconds += step;
    /* Someone has stopped the worker alone. */
    if (activity == GV_ACTIVITY_SUSPENDED)
        worker->last_heard += step;
    double patience = worker->has_software_device ? software_silence_seconds : silence_seconds;
    worker->hung |= worker->slept_seconds > sleep_seconds + extra_seconds || silence > patience + extra_seconds;
    return worker->hung;
}

bool gv_worker_blames_driver(const gv_worker *worker)
{
    /* It loads no driver before its greeting. */
    if (!worker->greeted)
        return false;
    if (worker->hung || !gv_child_has_ended(worker->child))
        return worker->hung;
    gv_ending ending = gv_child_ending(worker->child);
    /* gpuvet's own code ends a worker with no other status. */
    if (ending.kind == GV_ENDING_EXITED)
        return ending.status != 0 && ending.status != 2 && ending.status != 3;
    return ending.kind == GV_ENDING_CRASHED && !(ending.crash_note & GV_CRASH_OUTSIDE_DRIVER);
}

void gv_worker_finish(gv_worker *worker, double deadline)
{
    if (worker->child)
        gv_child_close_input(worker->child);
    while (!gv_child_has_ended(worker->child) && gv_now() < deadline) {
        gv_children_wait(&worker->child, 1, deadline - gv_now());
        while (gv_child_read_line(worker->child))
            continue;
    }
    gv_child_destroy(worker->child);
    *worker = (gv_worker){0};
}
