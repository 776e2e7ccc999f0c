/* The inside of a worker process: it reads requests, and does whatever needs a driver or a compiler. */
#include "runner/supervisor/protocol.h"

#include <gpuvet/fixture.h>
#include <gpuvet/report.h>

#include "base/error.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/parent.h"
#include "os/signals.h"
#include "runner/session.h"

#include <string.h>

/* The supervisor takes any other exit status for a driver's doing. */
enum {
    STATUS_MISUSED = 2,
    STATUS_GAVE_UP = 3,
};

/* Checks ask between timed submissions, where a system call each time would show. */
static const double stop_poll_seconds = 0.005;

typedef struct server {
    gv_parent parent;
    gv_job_function run_job;
    gv_context *context;
    /* These stay until the next request or the channel's end, so that the results are saved before a device closes. */
    gv_request request;
    gv_arena arena;
    gv_session *session;
    gv_work_queue *queue;
    gv_module *module; /* the last one, which keeps the compiler warm */
    double next_stop_poll;
    bool stopping;
} server;

static void answer_text(server *self, char kind, const char *text)
{
    gv_write_answer(self->parent.answers, kind, text, strlen(text));
}

/* Destroys the report. */
static gv_status answer_report(server *self, gv_report *report, gv_error *error)
{
    if (!report)
        return GV_FAIL_MEMORY(error);
    gv_status status = gv_report_conclude(report, error);
    if (!status) {
        putc(GV_ANSWER_REPORT, self->parent.answers);
        status = gv_report_write(report, GV_FORMAT_JSON, GV_WRITE_COMPACT, self->parent.answers, error);
        /* Whatever follows must have a line of its own. */
        if (status)
            putc('\n', self->parent.answers);
    }
    gv_report_destroy(report);
    return status;
}

static void answer_progress(void *user, const gv_progress *progress)
{
    gv_progress_answer answer = {progress->share_done, progress->rate, progress->errors, ""};
    snprintf(answer.rate_unit, sizeof answer.rate_unit, "%s", progress->rate_unit ? progress->rate_unit : "");
    gv_write_answer(((server *)user)->parent.answers, GV_ANSWER_PROGRESS, &answer, sizeof answer);
}

static bool is_stopping(void *user)
{
    server *self = user;
    double now = gv_now();
    if (!self->stopping && now >= self->next_stop_poll) {
        self->stopping = gv_stop_requested();
        self->next_stop_poll = now + stop_poll_seconds;
    }
    return self->stopping;
}

/*
 * Checks whose devices share a back end load no other. That spares them its start, and its compiler: two releases of
 * LLVM in one process can take each other's tables, and crash. A Vulkan device is found again by its address.
 */
static gv_backend_choice choose_backend(const gv_request *request)
{
    bool opencl = request->kind == GV_REQUEST_CHECKS && request->scope != GV_SCOPE_HOST, vulkan = opencl;
    for (size_t i = 0; (opencl || vulkan) && i < request->devices->device_count; i++) {
        const gv_device *device = request->devices->devices[i];
        opencl &= device->backend && !device->api;
        vulkan &= device->api && device->pci;
    }
    return opencl ? GV_BACKEND_OPENCL : vulkan ? GV_BACKEND_VULKAN : request->options.backend;
}

static gv_status load_drivers(server *self, gv_error *error)
{
    gv_context_desc desc = {.size = sizeof desc, .backend = choose_backend(&self->request)};
    gv_status status = self->context ? GV_OK : gv_context_create(&desc, &self->context, error);
    if (!status && self->context->instance.loaders && self->context->instance.loaders->next)
        answer_text(self, GV_ANSWER_MIXED, "");
    return status;
}

static gv_status discover(server *self, gv_error *error)
{
    gv_report *report = NULL;
    if (load_drivers(self, error))
        return error->status;
    if (self->request.kind == GV_REQUEST_LIST) {
        report = gv_report_create(NULL);
        for (size_t i = 0; gv_context_device(self->context, i); i++)
            gv_report_add_device(report, gv_context_device(self->context, i));
    } else if (gv_plan_run(self->context, &self->request.options, &report, error)) {
        return error->status;
    }
    return answer_report(self, report, error);
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Some drivers give all cards of a model one UUID. To test a namesake could pass a bad GPU. */
static gv_status find_by_uuid(const gv_context *context, const gv_device *lent, const gv_device **found,
                              gv_error *error)
{
    size_t count = 0;
    const gv_device *device;
    for (size_t i = 0; lent->uuid && (device = gv_context_device(context, i)); i++) {
        if (is_same_text(device->uuid, lent->uuid) && is_same_text(device->driver, lent->driver) &&
            (!lent->pci || is_same_text(device->pci, lent->pci))) {
            *found = device;
            count++;
        }
    }
    return count == 1
               ? GV_OK
               : GV_FAIL(error, GV_ERROR_UNSUPPORTED, "it finds %s GPU with the lent device's UUID, %s, and driver",
                         count ? "more than one" : "no", lent->uuid ? lent->uuid : "which is unknown");
}

static gv_status run_checks(server *self, gv_error *error)
{
    const gv_request *request = &self->request;
    gv_options options = request->options;
    options.isolate = true;
    options.progress = answer_progress;
    options.cancelled = is_stopping;
    options.user = self;
    const gv_device *own = NULL, *const *devices = (const gv_device *const *)request->devices->devices;
    if (load_drivers(self, error) || (request->by_uuid && find_by_uuid(self->context, devices[0], &own, error)) ||
        gv_session_open(self->context, &options, request->scope, own ? &own : devices, request->devices->device_count,
                        request->check_ids, request->check_count, &self->session, error))
        return error->status;
    self->session->may_precompile &= !request->after_trouble;
    while (gv_session_next(self->session) && !gv_stop_requested()) {
        answer_text(self, GV_ANSWER_BEGAN, gv_session_next(self->session)->id);
        gv_report *report = gv_report_create(NULL);
        if (!report)
            return GV_FAIL_MEMORY(error);
        gv_session_run(self->session, report);
        if (own && report->device_count)
            report->devices[0]->index = devices[0]->index;
        if (answer_report(self, report, error))
            return error->status;
    }
    return GV_OK;
}

static gv_status run_jobs(server *self, gv_error *error)
{
    const gv_jobs *jobs = &self->request.jobs;
    if (!self->run_job)
        return GV_FAIL(error, GV_ERROR_UNSUPPORTED, "this worker program has no function for jobs");
    const gv_device *device = self->request.devices->devices[0];
    gv_work_queue_desc desc = {.size = sizeof desc, .device = device, .unchecked_access = jobs->unchecked_access};
    gv_error obstacle;
    if (!load_drivers(self, &obstacle))
        gv_work_queue_create(self->context, &desc, &self->queue, &obstacle);

    bool spoiled = false;
    for (size_t job = self->request.first_job; job < jobs->count && !spoiled && !gv_stop_requested(); job++) {
        answer_text(self, GV_ANSWER_BEGAN, jobs->ids[job]);
        double began = gv_now();
        gv_report *report = gv_report_create(NULL);
        gv_result *result = gv_report_add_result(report, gv_report_add_device(report, device), jobs->ids[job]);
        if (result && self->queue)
            self->run_job(jobs, job, self->queue, result);
        else if (result)
            gv_result_set_error(result, &obstacle);
        if (result)
            result->seconds = gv_now() - began;
        /* The supervisor kills this worker then: unloading a driver whose work still runs could hang or crash. */
        spoiled = gv_spoils_device(result);
        if (answer_report(self, report, error))
            return error->status;
    }
    return GV_OK;
}

static gv_status compile(server *self, gv_error *error)
{
    gv_module *module;
    double began = gv_now();
    if (gv_compile_file(self->request.path, &self->request.compile, &module, error))
        return error->status;
    double seconds = gv_now() - began;
    gv_module_destroy(self->module);
    self->module = module;
    gv_module_parts parts = gv_split_module(module);
    answer_text(self, GV_ANSWER_WARNINGS, parts.warnings);
    gv_write_answer(self->parent.answers, GV_ANSWER_INTERFACE, parts.interface_words, parts.interface_bytes);
    gv_write_answer(self->parent.answers, GV_ANSWER_WORDS, parts.words, parts.bytes);
    gv_write_answer(self->parent.answers, GV_ANSWER_SECONDS, &seconds, sizeof seconds);
    return GV_OK;
}

static void end_request(server *self)
{
    gv_session_destroy(self->session);
    gv_work_queue_destroy(self->queue);
    self->session = NULL;
    self->queue = NULL;
    gv_clear_request(&self->request);
    gv_arena_clear(&self->arena);
}

/* Returns the exit status. After an error in checks or jobs, a fresh worker takes over. */
static int serve(server *self)
{
    for (int next; !gv_stop_requested() && (next = getc(self->parent.requests)) != EOF;) {
        ungetc(next, self->parent.requests);
        end_request(self);
        gv_error error = {0};
        bool read = !gv_read_request(self->parent.requests, &self->arena, &self->request, &error);
        gv_request_kind kind = self->request.kind;
        bool runs = kind == GV_REQUEST_CHECKS || kind == GV_REQUEST_JOBS;
        gv_status status = !read                        ? error.status
                           : kind == GV_REQUEST_CHECKS  ? run_checks(self, &error)
                           : kind == GV_REQUEST_JOBS    ? run_jobs(self, &error)
                           : kind == GV_REQUEST_COMPILE ? compile(self, &error)
                                                        : discover(self, &error);
        if (status)
            gv_write_answer(self->parent.answers, GV_ANSWER_ERROR, &error, sizeof error);
        if (status && (runs || !read))
            return STATUS_GAVE_UP;
    }
    return 0;
}

int gv_worker_main(int argc, char **argv, gv_job_function run_job)
{
    server self = {.run_job = run_job};
    gv_set_up_signals();
    gv_catch_stop_requests();
    if (argc < 3 || strcmp(argv[1], GV_WORKER_ARGUMENT) != 0 || !gv_connect_to_parent(&self.parent)) {
        fprintf(stderr, "This is the worker of gpuvet %s. Only gpuvet's library starts it.\n", gv_version());
        return STATUS_MISUSED;
    }
    answer_text(&self, GV_ANSWER_GREETING, gv_greeting().text);
    if (strcmp(argv[2], gv_greeting().text) != 0)
        return STATUS_MISUSED;
    if (gv_repeats_another_mask(GV_OPENCL_MASK))
        gv_set_environment(GV_OPENCL_MASK, NULL);
    int status = serve(&self);
    end_request(&self);
    gv_module_destroy(self.module);
    gv_context_destroy(self.context);
    if (!status)
        gv_leave_parent(&self.parent);
    return status;
}
