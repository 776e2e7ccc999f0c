/* Finding the devices, in a worker, and again without any driver or layer that hides some. */
#include "runner/supervisor/state.h"

#include <gpuvet/drivers.h>

#include "base/error.h"
#include "os/clock.h"
#include "os/shortage.h"
#include "runner/session.h"
#include "runner/supervisor/driver_bisect.h"

static const gv_code *code_for_silence(gv_status status)
{
    return gv_find_code(status == GV_ERROR_CANCELLED     ? "interrupted"
                        : status == GV_ERROR_TIMEOUT     ? "time_ran_out"
                        : status == GV_ERROR_HOST_MEMORY ? "host_resources_unavailable"
                                                         : "worker_crashed");
}

static void name_driver(void *finding, const gv_manifest *manifest)
{
    const gv_field *named = gv_fields_find(gv_evidence(finding), "drivers");
    gv_set_text(gv_evidence(finding), "drivers", "%s%s%s", named ? named->text : "", named ? ", " : "", manifest->path);
}

static gv_report *report_without_devices(const gv_allocator *allocator, const gv_options *options,
                                         const gv_error *cause, bool drivers_fault)
{
    gv_report *report = gv_report_create(allocator);
    if (!report)
        return NULL;
    gv_write_heading(report, options ? options : &(gv_options){0});
    report->preset = options ? report->preset : NULL;
    gv_result *result = gv_report_add_result(report, NULL, "system.discovery");
    gv_finding *finding = gv_result_add_finding(result, code_for_silence(cause->status),
                                                "The devices could not be listed: %s.", cause->message);
    if (finding)
        gv_each_manifest(GV_MANIFEST_DRIVER, name_driver, finding);
    if (!options)
        return report;
    if (options->expect_gpus && drivers_fault)
        gv_result_add_finding(result, gv_find_code("gpu_missing"), "0 of the %u expected GPUs answered.",
                              options->expect_gpus);
    gv_result_set_replay(result, options, NULL);
    return report;
}

/* Whether a driver or a layer could be the reason for what the report lacks. */
static bool may_lack_devices(const gv_report *report, bool planned)
{
    const gv_result *trouble = gv_report_result(report, NULL, "system.discovery");
    if (planned)
        return (trouble && trouble->verdict == GV_VERDICT_FAIL) || gv_result_finding(trouble, "no_gpu") ||
               gv_result_finding(trouble, "driver_refuses_gpu") || gv_result_finding(trouble, "driver_broken");
    for (size_t i = 0; i < report->device_count; i++)
        if (!report->devices[i]->backend)
            return true;
    return !report->device_count;
}

static void copy_findings(gv_report *report, const gv_result *from, const gv_options *options)
{
    /* Planning adds no other result. */
    gv_result *result =
        report->result_count ? report->results[0] : gv_report_add_result(report, NULL, "system.discovery");
    for (size_t i = 0; i < from->finding_count; i++) {
        const gv_finding *original = from->findings[i];
        gv_finding *finding = gv_result_add_finding(result, gv_find_code(original->code), "%s", original->message);
        for (size_t j = 0; j < original->evidence.count; j++)
            gv_set_text(gv_evidence(finding), original->evidence.items[j]->name, "%s",
                        original->evidence.items[j]->text);
    }
    if (!options)
        return;
    gv_options seeded = *options;
    seeded.seed = report->seed;
    gv_result_set_replay(result, &seeded, NULL);
}

/* A driver that lacks descriptors, memory or threads offers no device, or crashes. No GPU is missing for that. */
static void excuse(gv_report *report, const char *shortage, const gv_options *options)
{
    const gv_code *code = gv_find_code("host_resources_unavailable");
    gv_result *result =
        report->result_count ? report->results[0] : gv_report_add_result(report, NULL, "system.discovery");
    if (!result)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < result->finding_count; i++)
        if (result->findings[i]->verdict != GV_VERDICT_FAIL)
            result->findings[kept++] = result->findings[i];
    result->finding_count = kept;
    result->verdict = code->verdict;
    gv_result_add_finding(result, code, "The drivers may not have been able to offer every GPU: %s.", shortage);
    if (options)
        gv_result_set_replay(result, options, NULL);
}

static gv_status ask(gv_supervisor *self, const gv_options *options, gv_report **report, gv_error *error)
{
    gv_request request = {.kind = options ? GV_REQUEST_PLAN : GV_REQUEST_LIST, .options = self->options};
    request.options.baseline = NULL;
    *report = NULL;
    gv_worker_finish(&self->planner, 0);
    gv_status status = gv_ask_worker(&self->launcher, &self->planner, &request, error);
    if (status)
        return status;
    return gv_await_report(&self->launcher, &self->planner, self->deadline + GV_OVERRUN_SECONDS, report, error);
}

/* Asks again without any driver or layer that hides devices, and makes findings of all that went wrong. */
static gv_status search_further(gv_supervisor *self, const gv_options *options, gv_status status, gv_report **report,
                                gv_error *error)
{
    const gv_allocator *allocator = &self->launcher.arena.allocator;
    const char *shortage = gv_host_shortage();
    gv_report *notes = gv_report_create(allocator);
    gv_result *left_out = gv_report_add_result(notes, NULL, "system.discovery");
    bool answers = !status || status == GV_ERROR_ARGUMENT;
    if (left_out && !shortage && self->options.backend != GV_BACKEND_OPENCL &&
        gv_bisect_drivers(&self->launcher, answers, self->deadline + GV_OVERRUN_SECONDS, left_out)) {
        gv_report_destroy(*report);
        status = ask(self, options, report, error);
    }
    if (status && status != GV_ERROR_ARGUMENT) {
        *report = report_without_devices(allocator, options, error, gv_worker_blames_driver(&self->planner));
        gv_worker_finish(&self->planner, 0);
        status = *report ? GV_OK : GV_FAIL_MEMORY(error);
    }
    if (!status && shortage)
        excuse(*report, shortage, options);
    if (!status && left_out && left_out->finding_count)
        copy_findings(*report, left_out, options);
    if (!status)
        status = gv_report_conclude(*report, error);
    if (!left_out)
        status = GV_FAIL_MEMORY(error);
    gv_report_destroy(notes);
    return status;
}

/* Plans a run with these options or, if they are NULL, lists every device. */
static gv_status discover(gv_supervisor *self, const gv_options *options, gv_report **report, gv_error *error)
{
    gv_error cause = {0};
    gv_worker_finish(&self->compiler, 0);
    gv_status status = ask(self, options, report, &cause);
    const gv_error *refusal = &self->launcher.refusal;
    if (!refusal->status && !self->has_searched && (status || may_lack_devices(*report, options)))
        status = search_further(self, options, status, report, &cause);
    self->has_searched = true;
    if (!status)
        return GV_OK;
    gv_report_destroy(*report);
    *report = NULL;
    return refusal->status ? GV_FAIL(error, refusal->status, "%s", refusal->message)
                           : GV_FAIL(error, status, "%s", cause.message);
}

gv_status gv_supervisor_plan(gv_supervisor *supervisor, gv_report **report, gv_error *error)
{
    /* The plan for a lent device makes no call into the driver. */
    if (!supervisor->options.isolate || supervisor->lent)
        return gv_plan_run(supervisor->context, &supervisor->options, report, error);
    return discover(supervisor, &supervisor->options, report, error);
}

gv_status gv_supervisor_list_devices(gv_supervisor *supervisor, gv_report **report, gv_error *error)
{
    return discover(supervisor, NULL, report, error);
}
