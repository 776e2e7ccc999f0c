/* When a check gets a second try, and when two bad tries are a failure. */
#include "runner/supervisor/second_try.h"

#include <gpuvet/record.h>

#include "os/parent.h"
#include "os/shortage.h"
#include "runner/catalog.h"

#include <string.h>

bool gv_uses_cuda(const char *id)
{
    const gv_check *check = gv_find_check(id);
    return check && gv_is_cuda_check(check);
}

static bool is_for(gv_held_finding held, const char *id)
{
    return held.id && strcmp(held.id, id) == 0;
}

bool gv_retry_after_death(gv_tries *tries, const gv_worker *worker, const char *id, const char *next_cuda_id,
                          const char *message, gv_report *texts)
{
    if (gv_child_ending(worker->child).crash_note & GV_CRASH_UNDER_CUDA && !gv_uses_cuda(id) && next_cuda_id &&
        !tries->background.id) {
        tries->background = (gv_held_finding){
            next_cuda_id, "worker_crashed",
            gv_report_text(texts, "The worker process %s while CUDA was being started in the background.",
                           gv_child_ending(worker->child).text.text)};
        return true;
    }
    if (!gv_worker_blames_driver(worker) || tries->crashed_twice || is_for(tries->first_try, id))
        return false;
    tries->first_try = (gv_held_finding){id, "worker_crashed", message};
    return true;
}

/*
 * A driver that refuses one unusual feature may be fit for work, and the same on a whole cluster. So a refusal counts
 * only if nothing works: no check through Vulkan, or not even CUDA's first. CUDA names a wrong set-up itself.
 */
static const gv_finding *refusal_in(const gv_tries *tries, const gv_result *result)
{
    if (!gv_uses_cuda(result->id))
        return tries->vulkan_worked ? NULL : gv_result_finding(result, "driver_error");
    if (strcmp(result->id, "cuda.installation") != 0 || gv_result_finding(result, "cuda_unusable"))
        return NULL;
    return gv_result_finding(result, "driver_error");
}

bool gv_retry_after_result(gv_tries *tries, const gv_result *result, gv_report *texts)
{
    const gv_finding *refusal = result->verdict == GV_VERDICT_FAIL ? NULL : refusal_in(tries, result);
    /* The fabric manager may have been starting. */
    if (result->finding_count == 1 && strcmp(result->id, "cuda.installation") == 0 && !refusal)
        refusal = gv_result_finding(result, "cuda_fabric_not_ready");
    bool vulkan = !gv_uses_cuda(result->id);
    if (!refusal || is_for(tries->first_try, result->id) || (vulkan && tries->vulkan_retried))
        return false;
    tries->vulkan_retried |= vulkan;
    tries->first_try = (gv_held_finding){gv_report_text(texts, "%s", result->id), "driver_error",
                                         gv_report_text(texts, "%s", refusal->message)};
    return true;
}

static void add_held(gv_held_finding held, gv_result *result, const char *attempt)
{
    if (!is_for(held, result->id) || gv_result_finding(result, held.code) ||
        gv_result_finding(result, "cuda_fabric_not_ready"))
        return;
    gv_finding *finding = gv_result_add_finding(result, gv_find_code(held.code), "%s", held.message);
    gv_set_text(gv_evidence(finding), "stage", "%s", attempt);
    result->reason = NULL;
}

void gv_add_held_findings(const gv_tries *tries, gv_result *result)
{
    add_held(tries->first_try, result, "first try");
    add_held(tries->background, result, "background");
}

/* Fails the result, unless gpuvet's own lack of something may be the cause. `what` the driver did on both tries. */
static void blame_driver(const gv_tries *tries, gv_result *result, const char *what)
{
    const char *shortage = gv_host_shortage();
    if (shortage)
        gv_result_add_finding(result, gv_find_code("host_resources_unavailable"), "The driver %s, but %s.", what,
                              shortage);
    else if (tries->may_fail)
        gv_result_add_finding(result, gv_find_code("driver_keeps_failing"),
                              "The driver offers the GPU, but %s, also on a second try in a new process.", what);
}

void gv_judge_tries(gv_tries *tries, gv_result *result, const gv_worker *dead)
{
    bool vulkan = !gv_uses_cuda(result->id), second = is_for(tries->first_try, result->id);
    if (second && dead && gv_worker_blames_driver(dead)) {
        tries->crashed_twice = true;
        blame_driver(tries, result, "crashed");
    } else if (second && refusal_in(tries, result)) {
        if (vulkan)
            tries->vulkan_refused = result;
        else
            blame_driver(tries, result, "refused CUDA's work");
    }
    tries->vulkan_worked |= vulkan && result->tested_gpu;
    gv_add_held_findings(tries, result);
}

gv_result *gv_conclude_tries(gv_tries *tries)
{
    bool refuses = tries->vulkan_refused && !tries->vulkan_worked;
    if (refuses)
        blame_driver(tries, tries->vulkan_refused, "refused all work");
    return refuses ? tries->vulkan_refused : NULL;
}
