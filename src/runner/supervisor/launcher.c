/* Finding the worker program, starting it with the run's environment, and asking it for one answer. */
#include "runner/supervisor/launcher.h"

#include <gpuvet/report.h>

#include "base/error.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/shortage.h"

#include <string.h>

#define WORKER_NAME "gpuvet-worker" GV_PROGRAM_SUFFIX

enum {
    PATH_BYTES = 4096
};

/* No place depends on the current folder, the environment or the machine that built the library. */
gv_status gv_find_worker_program(gv_launcher *launcher, gv_error *error)
{
    gv_arena *arena = &launcher->arena;
    launcher->program = launcher->options->worker_path;
    if (launcher->program)
        return gv_is_program(launcher->program)
                   ? GV_OK
                   : GV_FAIL(error, GV_ERROR_IO, "worker_path names no program that can be run: %s", launcher->program);

    char own[PATH_BYTES];
    int length = gv_own_file(own, sizeof own) ? (int)(gv_file_name(own) - own) : 0;
    const char *places[] = {
        length ? gv_arena_format(arena, "%.*s" WORKER_NAME, length, own) : "",
        length ? gv_arena_format(arena, "%.*sgpuvet/" WORKER_NAME, length, own) : "",
        "/usr/local/" GV_LIBRARY_FOLDER "/gpuvet/" WORKER_NAME,
        "/usr/" GV_LIBRARY_FOLDER "/gpuvet/" WORKER_NAME,
    };
    for (size_t i = 0; i < GV_COUNT(places) && !launcher->program; i++)
        launcher->program = gv_is_program(places[i]) ? places[i] : NULL;
    if (arena->exhausted)
        return GV_FAIL_MEMORY(error);
    return launcher->program
               ? GV_OK
               : GV_FAIL(error, GV_ERROR_IO, WORKER_NAME " was not found; put it beside %s, or set worker_path",
                         length ? own : "the program");
}

bool gv_is_cancelled(gv_launcher *launcher)
{
    const gv_options *options = launcher->options;
    launcher->cancelled = launcher->cancelled || (options->cancelled && options->cancelled(options->user));
    return launcher->cancelled;
}

void gv_set_worker_variable(gv_launcher *launcher, const char *name, const char *value)
{
    size_t length = strlen(name), kept = 0;
    for (size_t i = 0; i < launcher->setting_count; i++)
        if (strncmp(launcher->settings[i], name, length) != 0 || launcher->settings[i][length] != '=')
            launcher->settings[kept++] = launcher->settings[i];
    if (value && kept < GV_MOST_SETTINGS)
        launcher->settings[kept++] = gv_arena_format(&launcher->arena, "%s=%s", name, value);
    launcher->setting_count = kept;
}

static gv_status start(gv_launcher *launcher, gv_request_kind kind, gv_worker *worker, gv_error *error)
{
    const char *settings[GV_MOST_SETTINGS + 2] = {0};
    memcpy(settings, launcher->settings, launcher->setting_count * sizeof *settings);
    /* NVIDIA's driver gives a cache file to one process at a time, and the warm one must go to the GPU's worker. */
    if (kind == GV_REQUEST_LIST)
        settings[launcher->setting_count] = "__GL_SHADER_DISK_CACHE=0";
    gv_short_text greeting = gv_greeting();
    gv_child_desc desc = {
        .kind = GV_CHILD_WORKER,
        .program = launcher->program,
        .arguments = (const char *const[]){"gpuvet", GV_WORKER_ARGUMENT, greeting.text, NULL},
        .settings = settings,
        /* A kernel may come from a shell's <(...). */
        .inherits_files = kind == GV_REQUEST_COMPILE,
        .allocator = &launcher->arena.allocator,
    };
    *worker = (gv_worker){.last_heard = gv_now()};
    gv_error cause;
    if (launcher->arena.exhausted)
        return GV_FAIL_MEMORY(error);
    gv_status status = gv_child_start(&desc, &worker->child, &cause);
    if (status == GV_ERROR_IO)
        gv_set_error(&launcher->refusal, status, "the worker program %s cannot be run: %s", launcher->program,
                     cause.message);
    return status ? GV_FAIL(error, status, "no worker process could be started: %s", cause.message) : GV_OK;
}

gv_status gv_ask_worker(gv_launcher *launcher, gv_worker *worker, const gv_request *request, gv_error *error)
{
    gv_status status = worker->child ? GV_OK : start(launcher, request->kind, worker, error);
    return status ? status : gv_worker_send(worker, request, error);
}

bool gv_refuse_worker(gv_launcher *launcher, const gv_worker *worker)
{
    if (worker->greeted || !worker->child)
        return false;
    gv_ending ending = gv_child_ending(worker->child);
    if (worker->other_version.text[0])
        gv_set_error(&launcher->refusal, GV_ERROR_UNSUPPORTED,
                     "the worker program %s is of gpuvet %s, but the library is %s", launcher->program,
                     worker->other_version.text, gv_greeting().text);
    /* A signal or a shortage can stop the right program before its first word. */
    else if (ending.kind != GV_ENDING_KILLED && !gv_host_shortage())
        gv_set_error(&launcher->refusal, GV_ERROR_UNSUPPORTED, "%s did not answer as gpuvet's worker does: it %s",
                     launcher->program, ending.text.text);
    return launcher->refusal.status;
}

gv_status gv_await_answer(gv_launcher *launcher, gv_worker *worker, double deadline, double extra_seconds,
                          char **answer, gv_error *error)
{
    for (double began = gv_worker_clock(worker);;) {
        bool ended = gv_child_has_ended(worker->child);
        *answer = gv_worker_answer(worker);
        if (*answer)
            return **answer == GV_ANSWER_ERROR ? gv_read_error_answer(*answer + 1, error) : GV_OK;
        if (gv_is_cancelled(launcher)) {
            gv_child_kill(worker->child);
            return GV_FAIL(error, GV_ERROR_CANCELLED, "the run was interrupted");
        }
        if (ended && gv_refuse_worker(launcher, worker))
            return GV_FAIL(error, launcher->refusal.status, "%s", launcher->refusal.message);
        if (ended)
            return GV_FAIL(error, GV_ERROR_DRIVER, "the worker process %s", gv_child_ending(worker->child).text.text);
        double now = gv_worker_clock(worker);
        if (gv_worker_has_hung(worker, extra_seconds) || now >= deadline) {
            gv_child_kill(worker->child);
            return GV_FAIL(error, GV_ERROR_TIMEOUT, "%s %.1f s",
                           worker->hung ? "the driver gave no answer in" : "the time ran out after", now - began);
        }
        gv_children_wait(&worker->child, 1, deadline - now);
    }
}

gv_status gv_await_report(gv_launcher *launcher, gv_worker *worker, double deadline, gv_report **report,
                          gv_error *error)
{
    char *answer;
    gv_status status = gv_await_answer(launcher, worker, deadline, 0, &answer, error);
    return status ? status : gv_report_read(answer + 1, strlen(answer + 1), &launcher->arena.allocator, report, error);
}
