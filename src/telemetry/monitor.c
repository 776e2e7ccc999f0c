/* Monitors one GPU while checks run on it: the caller's side of the sampler's thread. */
#include "telemetry/monitor.h"

#include <gpuvet/record.h>
#include <gpuvet/text.h>

#include "base/memory.h"
#include "os/clock.h"
#include "os/host.h"
#include "telemetry/codes.h"
#include "telemetry/gaps.h"
#include "telemetry/judge.h"
#include "telemetry/sampler.h"

#include <math.h>
#include <stdio.h>

static const double stale_seconds = 3;

/* A wait that a deadline cut shorter than this says nothing against the driver. */
static const double least_silent_seconds = 1;

struct gv_monitor {
    gv_allocator allocator;
    gv_sampler *sampler;
    /* The sampler's lock guards these too. */
    gv_judge judge;
    double silent_seconds;
};

static bool is_findable(const gv_device *device)
{
    return device && (device->pci || device->vendor_id == GV_VENDOR_NVIDIA);
}

static gv_monitor *create(const gv_allocator *allocator, const gv_device *device, const char *root,
                          gv_sampling sampling)
{
    gv_monitor *monitor = is_findable(device) ? gv_allocate(allocator, 1, sizeof *monitor) : NULL;
    if (!monitor)
        return NULL;
    gv_telemetry_target target = {.vendor_id = device->vendor_id, .integrated = device->type == GV_DEVICE_INTEGRATED};
    snprintf(target.root, sizeof target.root, "%s", root);
    snprintf(target.pci, sizeof target.pci, "%s", device->pci ? device->pci : "");
    snprintf(target.uuid, sizeof target.uuid, "%s", device->uuid ? device->uuid : "");
    snprintf(target.driver, sizeof target.driver, "%s", device->driver ? device->driver : "");

    monitor->allocator = gv_keep_allocator(allocator);
    monitor->sampler = gv_sampler_start(&target, sampling);
    if (monitor->sampler)
        return monitor;
    gv_release(allocator, monitor);
    return NULL;
}

gv_monitor *gv_monitor_open_asleep(const gv_allocator *allocator, const gv_device *device)
{
    return create(allocator, device, "", GV_SAMPLE_WHEN_WOKEN);
}

gv_monitor *gv_monitor_open_at(const gv_allocator *allocator, const gv_device *device, const char *root)
{
    return create(allocator, device, root, GV_SAMPLE_NOW);
}

gv_monitor *gv_monitor_open_for_jobs(const gv_allocator *allocator, const gv_device *device, const char *root)
{
    return create(allocator, device, root, GV_SAMPLE_WITHOUT_HEALTH);
}

static gv_sampler *enter(gv_monitor *monitor)
{
    gv_lock_acquire(monitor->sampler->lock);
    return monitor->sampler;
}

static void leave(gv_monitor *monitor)
{
    gv_lock_release(monitor->sampler->lock);
}

static void describe_setting(gv_fields *facts, const char *name, gv_setting setting)
{
    if (setting == GV_SETTING_UNKNOWN)
        gv_set_number(facts, name, NAN);
    else
        gv_set_flag(facts, name, setting == GV_SETTING_ON);
}

static void describe_links(gv_fields *facts, const gv_health *health)
{
    static const char *const fabric_names[] = {
        [GV_FABRIC_READY] = "ready",       [GV_FABRIC_STARTING] = "starting",   [GV_FABRIC_FAILED] = "failed",
        [GV_FABRIC_DEGRADED] = "degraded", [GV_FABRIC_UNHEALTHY] = "unhealthy",
    };
    gv_set_number(facts, "pcie_aer_corrected", health->aer.corrected);
    gv_set_number(facts, "pcie_aer_nonfatal", health->aer.nonfatal);
    gv_set_number(facts, "pcie_aer_fatal", health->aer.fatal);
    const gv_peer_links *links = &health->links;
    if (!links->kind)
        return;
    gv_set_text(facts, "link_kind", "%s", links->kind);
    gv_set_number(facts, "links_up", links->up);
    gv_set_number(facts, "links_total", links->total);
    gv_set_number(facts, "link_errors", links->errors);
    if (links->fabric != GV_FABRIC_NONE)
        gv_set_text(facts, "fabric", "%s", fabric_names[links->fabric]);
}

void gv_monitor_describe(gv_monitor *monitor, gv_fields *facts)
{
    if (!monitor)
        return;
    gv_totals totals = enter(monitor)->totals;
    leave(monitor);
    const gv_gpu_info *info = &totals.info;
    if (isnan(totals.health.time))
        return;

    gv_set_text(facts, "telemetry", "%s", info->source);
    if (*info->firmware)
        gv_set_text(facts, "firmware", "%s", info->firmware);
    if (*info->serial)
        gv_set_text(facts, "serial", "%s", info->serial);
    if (*info->part_number)
        gv_set_text(facts, "part_number", "%s", info->part_number);
    gv_set_number(facts, "module_id", info->module_id);
    gv_set_number(facts, "power_limit", totals.latest.power_limit);
    gv_set_number(facts, "default_power_limit", info->default_power_limit);
    gv_set_number(facts, "critical_temperature", totals.latest.temperatures[GV_SENSOR_CORE].critical);
    gv_set_number(facts, "max_clock", info->max_core_clock);
    gv_set_number(facts, "pcie_max_generation", info->max_link.generation);
    gv_set_number(facts, "pcie_max_width", info->max_link.width);
    gv_set_number(facts, "pcie_generation", totals.best_link.generation);
    gv_set_number(facts, "pcie_width", totals.best_link.width);
    describe_setting(facts, "ecc", info->ecc);
    gv_set_number(facts, "ecc_corrected_since_reset", totals.health.corrected);
    gv_set_number(facts, "ecc_uncorrected_since_reset", totals.health.uncorrected);
    gv_set_number(facts, "ecc_corrected_lifetime", totals.health.lifetime_corrected);
    gv_set_number(facts, "ecc_uncorrected_lifetime", totals.health.lifetime_uncorrected);
    gv_set_number(facts, "memory_repairs", totals.health.repairs);
    describe_links(facts, &totals.health);
    if (info->mig != GV_SETTING_UNKNOWN)
        describe_setting(facts, "mig", info->mig);
}

void gv_monitor_begin(gv_monitor *monitor)
{
    if (!monitor)
        return;
    gv_sampler *sampler = enter(monitor);
    gv_history_start(&sampler->history, gv_now());
    gv_sampler_wake(sampler);
    leave(monitor);
}

void gv_monitor_measure(gv_monitor *monitor, gv_result *result)
{
    if (!monitor)
        return;
    gv_history_report(&enter(monitor)->history, result);
    leave(monitor);
}

void gv_monitor_refresh(gv_monitor *monitor, double deadline)
{
    if (!monitor)
        return;
    gv_sampler *sampler = enter(monitor);
    double asked = gv_now();
    bool fresh = gv_sampler_ask(sampler, &sampler->health_request, deadline);
    monitor->silent_seconds = fresh || sampler->ended ? 0 : gv_now() - fmin(asked, sampler->calling_since);
    leave(monitor);
}

void gv_monitor_excuse_program_faults(gv_monitor *monitor)
{
    if (!monitor)
        return;
    gv_judge_excuse_program_faults(&monitor->judge, &enter(monitor)->totals.health);
    leave(monitor);
}

void gv_monitor_judge(gv_monitor *monitor, gv_result *result)
{
    if (!monitor)
        return;
    gv_judge_totals(&monitor->judge, &enter(monitor)->totals, result);
    leave(monitor);
}

static void report_stall(double seconds, gv_result *result)
{
    gv_finding *finding = gv_result_add_finding(result, &gv_code_telemetry_stalled,
                                                "The driver has left a telemetry call unanswered for %s.",
                                                gv_format_quantity(seconds, "s").text);
    gv_set_number(gv_evidence(finding), "seconds", seconds);
}

void gv_monitor_judge_gaps(gv_monitor *monitor, gv_device *device, bool lent, gv_result *result)
{
    gv_fields *notes = device ? &device->notes : NULL;
    if (!monitor) {
        if (is_findable(device))
            gv_result_add_finding(result, &gv_code_telemetry_unread,
                                  "The GPU's health went unread, because gpuvet had no memory or thread for it.");
        else if (device && device->type != GV_DEVICE_SOFTWARE)
            gv_note_no_health(notes, "its driver gives no PCI address by which to find them");
        return;
    }
    const gv_sampler *sampler = enter(monitor);
    if (monitor->silent_seconds >= least_silent_seconds)
        report_stall(monitor->silent_seconds, result);
    else if (!sampler->ended && isnan(sampler->totals.health.time))
        gv_result_add_finding(result, &gv_code_telemetry_unread,
                              "The run ended before the first reading of the GPU's health.");
    else
        gv_report_gaps(&sampler->totals, lent, result, notes);
    leave(monitor);
}

void gv_monitor_set_loading(gv_monitor *monitor, bool loading)
{
    if (!monitor)
        return;
    enter(monitor)->loading = loading;
    leave(monitor);
}

bool gv_monitor_latest(gv_monitor *monitor, gv_sample *sample)
{
    if (monitor) {
        *sample = enter(monitor)->totals.latest;
        leave(monitor);
        if (gv_now() - sample->time < stale_seconds)
            return true;
    }
    *sample = gv_blank_sample();
    return false;
}

double gv_monitor_mean_power(gv_monitor *monitor, double from, double to)
{
    if (!monitor)
        return NAN;
    double watts = gv_history_mean_power(&enter(monitor)->history, from, to);
    leave(monitor);
    return watts;
}

bool gv_monitor_info(gv_monitor *monitor, gv_gpu_info *info)
{
    *info = gv_blank_info();
    if (!monitor)
        return false;
    gv_sampler *sampler = enter(monitor);
    gv_sampler_await(sampler, &sampler->health_request, 1, INFINITY);
    *info = sampler->totals.info;
    leave(monitor);
    return info->source != NULL;
}

bool gv_monitor_health(gv_monitor *monitor, gv_health *health)
{
    *health = gv_blank_health();
    if (!monitor)
        return false;
    gv_sampler *sampler = enter(monitor);
    gv_sampler_await(sampler, &sampler->health_request, 1, INFINITY);
    *health = sampler->totals.health;
    leave(monitor);
    return !isnan(health->time);
}

bool gv_monitor_has_display(gv_monitor *monitor)
{
    gv_gpu_info info;
    gv_monitor_info(monitor, &info);
    const gv_telemetry_target *target = monitor ? &monitor->sampler->target : &(gv_telemetry_target){0};
    return info.display || gv_may_drive_display(target->root, *target->pci ? target->pci : NULL);
}

bool gv_monitor_processes(gv_monitor *monitor, gv_processes *processes)
{
    *processes = (gv_processes){0};
    if (!monitor)
        return false;
    gv_sampler *sampler = enter(monitor);
    bool known = gv_sampler_ask(sampler, &sampler->process_request, INFINITY) && sampler->processes_known;
    if (known)
        *processes = sampler->processes;
    leave(monitor);
    return known;
}

void gv_monitor_close(gv_monitor *monitor)
{
    if (!monitor)
        return;
    gv_sampler_stop(monitor->sampler);
    gv_release(&monitor->allocator, monitor);
}
