/*
 * Monitors one GPU's sensors and error counters while checks run on it. It only reads, and changes no setting.
 *
 * Every call into a driver is made on the monitor's own thread, so a call that blocks cannot stall the caller. The
 * functions that wait do so for 3 s at most, and not at all once a call has been blocked for that long.
 *
 * NULL is a valid monitor that knows nothing. Any thread may call any function but gv_monitor_close.
 */
#ifndef GV_TELEMETRY_MONITOR_H
#define GV_TELEMETRY_MONITOR_H

#include <gpuvet/result.h>

#include "telemetry/reading.h"

typedef struct gv_monitor gv_monitor;

/*
 * Returns at once. The GPU is found by the device's PCI address or UUID; Vulkan need not offer it. NULL if there is
 * nothing by which to find it, as with a software device. `root` is "" for this machine, or a folder that holds a copy
 * of /proc and /sys.
 */
gv_monitor *gv_monitor_open_at(const gv_allocator *allocator, const gv_device *device, const char *root);

/* The same, to learn only who uses the GPU. It reads no health records, which take an H100 a tenth of a second. */
gv_monitor *gv_monitor_open_for_jobs(const gv_allocator *allocator, const gv_device *device, const char *root);

/* The first on this machine, but the driver is left alone until the first span begins or something waits for a reading.
 */
gv_monitor *gv_monitor_open_asleep(const gv_allocator *allocator, const gv_device *device);

/* Adds what is known of the GPU to a device's facts, without waiting. */
void gv_monitor_describe(gv_monitor *monitor, gv_fields *facts);

/* Starts a span. */
void gv_monitor_begin(gv_monitor *monitor);

/* Adds the span's metrics and series, if it was long enough to have any, and leaves alone those that are there. */
void gv_monitor_measure(gv_monitor *monitor, gv_result *result);

/* Waits for a fresh reading of the error counters, at most until gv_now() reaches the deadline. */
void gv_monitor_refresh(gv_monitor *monitor, double deadline);

/* Passes over the events seen so far that a program's own fault raises. It is for a check that commits such faults. */
void gv_monitor_excuse_program_faults(gv_monitor *monitor);

/* Adds findings for whatever has been seen and not yet reported, without waiting. */
void gv_monitor_judge(gv_monitor *monitor, gv_result *result);

/*
 * For the end of a run, after a refresh. Adds a finding for what should have been read and was not, and a note on
 * `device`, the report's copy, for what is never offered here. `lent` is an engine's device. Here a NULL monitor on a
 * GPU that could have had one is a finding too.
 */
void gv_monitor_judge_gaps(gv_monitor *monitor, gv_device *device, bool lent, gv_result *result);

/* Says whether gpuvet is keeping the GPU fully busy, for drivers that do not report it. */
void gv_monitor_set_loading(gv_monitor *monitor, bool loading);

/* The newest sample, without waiting. False, with everything unknown, if there is none or it is stale. */
bool gv_monitor_latest(gv_monitor *monitor, gv_sample *sample);

/*
 * Mean watts between two gv_now() times within the current span. Never waits. NaN if fewer than two samples fall
 * between them.
 */
double gv_monitor_mean_power(gv_monitor *monitor, double from, double to);

/* Waits for the first reading, from which errors are counted. False, with everything unknown, if there is no source. */
bool gv_monitor_info(gv_monitor *monitor, gv_gpu_info *info);

/* The latest reading of the error counters and states, after waiting likewise. False if there is none. */
bool gv_monitor_health(gv_monitor *monitor, gv_health *health);

/* Whether the GPU may drive a display, going by its driver, its connectors and the session. Waits likewise. */
bool gv_monitor_has_display(gv_monitor *monitor);

/*
 * Waits for a fresh list of the other compute processes on the GPU. False, with an empty list, if it cannot be had.
 * Inside a container NVML may give this process a number of the host's, so ask before opening the device.
 */
bool gv_monitor_processes(gv_monitor *monitor, gv_processes *processes);

/* Waits briefly for the thread. One that is blocked in a driver frees itself if it ever returns. */
void gv_monitor_close(gv_monitor *monitor);

#endif
