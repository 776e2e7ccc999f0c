/* The thread that reads a GPU. It is holding the lock except while it calls a driver or sleeps. */
#include "telemetry/sampler.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "telemetry/aer.h"
#include "telemetry/sysfs.h"
#include "telemetry/xgmi.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double sample_period_seconds = 0.1;
static const double health_period_seconds = 1;
static const double patience_seconds = 3;
static const double closing_patience_seconds = 0.5;

/* In order of preference. */
static const gv_telemetry_source *const sources[] = {
#ifdef GV_HAVE_NVML
    &gv_source_nvml,
#endif
    &gv_source_sysfs,
    &gv_source_wddm,
};

typedef struct reader {
    gv_sampler *sampler;
    const gv_telemetry_source *source;
    void *state;
    gv_slot slot;
} reader;

static void destroy(gv_sampler *sampler)
{
    gv_lock_destroy(sampler->lock);
    gv_release(NULL, sampler);
}

static void go_out(gv_sampler *sampler)
{
    sampler->calling_since = gv_now();
    gv_lock_release(sampler->lock);
}

static void come_back(gv_sampler *sampler)
{
    gv_lock_acquire(sampler->lock);
    sampler->calling_since = NAN;
    gv_lock_wake_all(sampler->lock);
}

static reader open_reader(gv_sampler *sampler)
{
    reader gpu = {.sampler = sampler};
    gv_gpu_info info = gv_blank_info();
    go_out(sampler);
    if (sampler->target.vendor_id == GV_VENDOR_NVIDIA) {
        info.nvidia_driver = gv_find_nvidia_driver(&sampler->target);
#ifndef GV_HAVE_NVML
        info.nvml = GV_READ_NOT_OFFERED;
        snprintf(info.nvml_trouble, sizeof info.nvml_trouble, "this gpuvet was built without nvml.h");
#endif
    }
    for (size_t i = 0; i < GV_COUNT(sources) && !gpu.state; i++) {
        gpu.source = sources[i];
        gpu.state = gpu.source->open(&sampler->target, &info);
    }
    gpu.slot = gv_find_slot(&sampler->target);
    gv_xgmi_describe(&sampler->target, &info);
    come_back(sampler);
    sampler->totals.info = info;
    return gpu;
}

static void take_sample(const reader *gpu)
{
    gv_sampler *sampler = gpu->sampler;
    gv_sample sample = gv_blank_sample();
    sample.own_load = sampler->loading;
    go_out(sampler);
    gpu->source->read_sample(gpu->state, &sample);
    sample.time = gv_now();
    come_back(sampler);
    gv_totals_add_sample(&sampler->totals, &sample);
    gv_history_add(&sampler->history, &sampler->totals.latest);
}

/* False if a record failed to answer. */
static bool read_health(const reader *gpu, gv_health *health)
{
    memset(health->records, 0, sizeof health->records);
    gpu->source->read_health(gpu->state, health);
    gv_read_aer(&gpu->slot, &health->aer);
    gv_xgmi_read_links(&gpu->sampler->target, &health->links);
    for (size_t i = 0; i < GV_RECORD_COUNT; i++)
        if (health->records[i].outcome == GV_READ_FAILED)
            return false;
    return true;
}

static bool counters_moved(const gv_health *before, const gv_health *now)
{
    return islessgreater(before->corrected, now->corrected) || islessgreater(before->uncorrected, now->uncorrected) ||
           islessgreater(before->link_replays, now->link_replays) || islessgreater(before->links.up, now->links.up) ||
           islessgreater(before->links.errors, now->links.errors);
}

static void take_health(const reader *gpu)
{
    gv_sampler *sampler = gpu->sampler;
    uint64_t ticket = sampler->health_request.asked;
    gv_health before = sampler->totals.health, health = before;
    go_out(sampler);
    /* One failure or one wild figure proves nothing, and asking again loses nothing, since the counters add up. */
    if (!sampler->skips_health && (!read_health(gpu, &health) || counters_moved(&before, &health)))
        read_health(gpu, &health);
    health.time = gv_now();
    come_back(sampler);
    gv_totals_add_health(&sampler->totals, &health);
    sampler->health_request.served = ticket;
}

static void take_processes(const reader *gpu)
{
    gv_sampler *sampler = gpu->sampler;
    uint64_t ticket = sampler->process_request.asked;
    gv_processes processes = {0};
    go_out(sampler);
    bool known = gpu->source->read_processes(gpu->state, &processes);
    come_back(sampler);
    sampler->processes = processes;
    sampler->processes_known = known;
    sampler->process_request.served = ticket;
}

static bool is_waiting(const gv_sampler_request *request)
{
    return request->served < request->asked;
}

/* Periods count from the end of a reading, so that a slow driver is not kept busy without a pause. */
static void read_until_stopped(const reader *gpu)
{
    gv_sampler *sampler = gpu->sampler;
    take_sample(gpu);
    while (!sampler->stopping) {
        double next_sample = sampler->totals.latest.time + sample_period_seconds;
        double next_health = sampler->totals.health.time + health_period_seconds;
        double now = gv_now();
        if (now >= next_sample)
            take_sample(gpu);
        else if (is_waiting(&sampler->health_request) || now >= next_health)
            take_health(gpu);
        else if (is_waiting(&sampler->process_request))
            take_processes(gpu);
        else
            gv_lock_wait(sampler->lock, next_sample);
    }
}

static void run_thread(void *user)
{
    gv_sampler *sampler = user;
    gv_lock_acquire(sampler->lock);
    while (sampler->asleep && !sampler->stopping)
        gv_lock_wait(sampler->lock, INFINITY);
    reader gpu = sampler->stopping ? (reader){0} : open_reader(sampler);
    if (gpu.state) {
        read_until_stopped(&gpu);
        go_out(sampler);
        gpu.source->close(gpu.state);
        come_back(sampler);
    }
    sampler->ended = true;
    bool abandoned = sampler->abandoned;
    gv_lock_release(sampler->lock);
    if (abandoned)
        destroy(sampler);
}

gv_sampler *gv_sampler_start(const gv_telemetry_target *target, gv_sampling sampling)
{
    gv_sampler *sampler = gv_allocate(NULL, 1, sizeof *sampler);
    if (!sampler)
        return NULL;
    sampler->target = *target;
    sampler->asleep = sampling == GV_SAMPLE_WHEN_WOKEN;
    sampler->skips_health = sampling == GV_SAMPLE_WITHOUT_HEALTH;
    sampler->totals = gv_blank_totals();
    sampler->health_request.asked = 1;
    sampler->calling_since = NAN;
    gv_history_start(&sampler->history, gv_now());

    sampler->lock = gv_lock_create(NULL);
    if (sampler->lock)
        sampler->thread = gv_thread_start(NULL, run_thread, sampler);
    if (sampler->thread)
        return sampler;
    destroy(sampler);
    return NULL;
}

void gv_sampler_wake(gv_sampler *sampler)
{
    sampler->asleep = false;
    gv_lock_wake_all(sampler->lock);
}

/* Time that the driver has already kept the thread waiting is not spent again. */
static double deadline_after(const gv_sampler *sampler, double seconds)
{
    return fmin(gv_now() + seconds, sampler->calling_since + patience_seconds);
}

bool gv_sampler_await(gv_sampler *sampler, const gv_sampler_request *request, uint64_t ticket, double deadline)
{
    gv_sampler_wake(sampler);
    deadline = fmin(deadline, deadline_after(sampler, patience_seconds));
    while (request->served < ticket && !sampler->ended && gv_lock_wait(sampler->lock, deadline)) {
    }
    return request->served >= ticket;
}

bool gv_sampler_ask(gv_sampler *sampler, gv_sampler_request *request, double deadline)
{
    return gv_sampler_await(sampler, request, ++request->asked, deadline);
}

void gv_sampler_stop(gv_sampler *sampler)
{
    gv_lock_acquire(sampler->lock);
    sampler->stopping = true;
    gv_lock_wake_all(sampler->lock);
    double deadline = deadline_after(sampler, closing_patience_seconds);
    while (!sampler->ended && gv_lock_wait(sampler->lock, deadline)) {
    }
    gv_thread *thread = sampler->thread;
    bool abandoned = sampler->abandoned = !sampler->ended;
    gv_lock_release(sampler->lock);

    if (abandoned) {
        gv_thread_abandon(thread);
        return;
    }
    gv_thread_join(thread);
    destroy(sampler);
}
