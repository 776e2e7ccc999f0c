/* Other people's jobs on a GPU: those that its driver lists, and those that a container hides. */
#include "discovery/holders.h"

#include "base/numbers.h"
#include "os/clock.h"
#include "os/folders.h"
#include "report/model/storage.h"
#include "telemetry/monitor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    NAMED_HOLDERS = 3
};

/* Giving back 80 GiB takes a process nearly two seconds after its report is out. */
static const double grace_seconds = 2.5, poll_seconds = 0.1;

/* A driver that is merely open takes less memory than any job does, and an empty CUDA context on a large GPU more. */
static const double least_job_bytes = 32 * GV_MIB, idle_job_bytes = 256 * GV_MIB;

static bool is_desktop(const gv_process *process, bool has_display)
{
    /* The kernel cuts a name to 15 characters. */
    static const char *const servers[] = {"Xorg",   "Xwayland",        "gnome-shell", "gnome-remote-de",
                                          "kwin_*", "snapd-desktop-i", "sway",        "Hyprland"};
    for (size_t i = 0; i < GV_COUNT(servers); i++)
        if (gv_matches_glob(servers[i], process->name))
            return true;
    /* Without a display, what both draws and computes is a renderer or a simulation. */
    return process->graphics && has_display;
}

GV_PRINTF(2, 3) static void append(gv_holders *holders, const char *format, ...)
{
    size_t length = strlen(holders->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(holders->text + length, sizeof holders->text - length, format, arguments);
    va_end(arguments);
}

gv_holders gv_find_holders(const gv_processes *processes, bool has_display)
{
    gv_holders holders = {.passing = true};
    for (size_t i = 0; i < processes->count; i++) {
        const gv_process *process = &processes->items[i];
        if (is_desktop(process, has_display))
            continue;
        holders.passing &= !process->name[0] || strcmp(process->name, "gpuvet") == 0;
        if (holders.count++ >= NAMED_HOLDERS)
            continue;
        append(&holders, "%s%s (", holders.count > 1 ? ", " : "",
               process->name[0] ? process->name : "a process that is not visible from here");
        if (process->pid)
            append(&holders, "pid %" PRIu64, process->pid);
        else
            append(&holders, "no pid");
        if (process->bytes > 0)
            append(&holders, ", %s", gv_format_bytes((uint64_t)process->bytes).text);
        append(&holders, ")");
    }
    if (holders.count > NAMED_HOLDERS)
        append(&holders, " and %zu more", holders.count - NAMED_HOLDERS);
    return holders;
}

/* The memory that the driver's budget shows others to have taken from a card, if that is beyond doubt; else 0. */
static double missing_from_budget(const gv_physical *physical)
{
    if (!physical)
        return 0;
    uint64_t size = physical->memory.bytes, taken = size - gv_physical_free_bytes(physical);
    /* A budget also leaves out the firmware's memory and, under several of Mesa's drivers, a tenth of the heap. */
    return taken > gv_max(2 * GV_GIB, size / 5) ? (double)taken : 0;
}

/* A driver may leave the processes of other containers out of its list. Their memory and their work still show. */
static void add_hidden_job(gv_processes *processes, gv_monitor *monitor, const gv_entry *entry, bool even_unread)
{
    gv_gpu_info info;
    gv_sample sample;
    if (!gv_monitor_info(monitor, &info) && !even_unread)
        return;
    gv_monitor_latest(monitor, &sample);
    bool found = sample.busy >= 0.5;
    double bytes = sample.memory_used - processes->bystander_bytes;
    if (info.memory_is_hosts || entry->device->type != GV_DEVICE_DISCRETE) {
        bytes = 0;
    } else if (isnan(bytes)) {
        bytes = missing_from_budget(entry->physical);
        found |= bytes > 0;
    } else {
        /* Work without memory is the driver's own, such as clearing ECC memory as it starts, or a GPU that is stuck. */
        found = bytes > (found ? least_job_bytes : idle_job_bytes);
    }
    if (found)
        processes->items[processes->count++] = (gv_process){.bytes = bytes};
}

/* Only NVIDIA's driver lists processes itself. Others' are found by their open files, which only root may read. */
static bool may_hide_jobs(const gv_inventory *inventory, const gv_entry *entry)
{
    return inventory->machine.container ||
           (entry->device->vendor_id != GV_VENDOR_NVIDIA && !gv_path_exists("%s/proc/1/fd/.", inventory->root));
}

/* Without NVML's list a job could be anywhere, and the run is incomplete already. */
static bool has_broken_list(gv_monitor *monitor)
{
    gv_gpu_info info;
    gv_monitor_info(monitor, &info);
    return info.nvml == GV_READ_FAILED && info.nvidia_driver != GV_NVIDIA_DRIVER_OTHER;
}

static gv_holders look(const gv_inventory *inventory, const gv_entry *entry, gv_monitor *monitor, bool scheduled)
{
    bool has_display = gv_monitor_has_display(monitor);
    gv_processes processes;
    bool unlisted = !gv_monitor_processes(monitor, &processes) && scheduled;
    if (unlisted && has_broken_list(monitor))
        return (gv_holders){.count = 1, .text = "a job, for all that can be told while NVML does not work"};
    /* A display takes memory and time too, and so do a MIG instance's neighbours. */
    if (!processes.count && (unlisted || may_hide_jobs(inventory, entry)) && !has_display && !entry->mig)
        add_hidden_job(&processes, monitor, entry, unlisted);
    return gv_find_holders(&processes, has_display);
}

void gv_note_holders(const gv_inventory *inventory, const gv_options *options, gv_report *report)
{
    gv_arena *arena = gv_report_arena(report);
    gv_monitor **monitors = gv_arena_allocate(arena, report->device_count, sizeof *monitors);
    if (!monitors)
        return;
    for (size_t i = 0; i < report->device_count; i++)
        if (report->devices[i]->type != GV_DEVICE_SOFTWARE)
            monitors[i] = gv_monitor_open_for_jobs(&arena->allocator, report->devices[i], inventory->root);

    double deadline = gv_now() + grace_seconds;
    for (size_t i = 0; i < report->device_count; i++) {
        gv_device *device = report->devices[i];
        const gv_entry *entry = &inventory->entries[device->index];
        gv_holders holders = look(inventory, entry, monitors[i], options->spare_busy);
        while (holders.count && holders.passing && gv_now() < deadline) {
            gv_sleep(poll_seconds);
            holders = look(inventory, entry, monitors[i], options->spare_busy);
        }
        if (holders.count)
            gv_set_text(&device->facts, "held_by", "%s", holders.text);
        gv_monitor_close(monitors[i]);
    }
}

const char *gv_held_by(const gv_device *device)
{
    const gv_field *fact = gv_fields_find(&device->facts, "held_by");
    return fact ? fact->text : NULL;
}

gv_finding *gv_report_holders(gv_result *result, const gv_device *device)
{
    gv_finding *finding = gv_result_add_finding(result, &gv_code_gpu_busy, "GPU %u was left alone: it is held by %s.",
                                                device->index, gv_held_by(device));
    gv_set_text(gv_evidence(finding), "remedy", "Wait for the job to end, or give --share to test beside it.");
    return finding;
}
