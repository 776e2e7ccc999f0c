/* What Windows tells of any vendor's GPU: one temperature and the clocks. It keeps no record of errors. */
#include "telemetry/source.h"

#include "base/memory.h"
#include "os/adapters.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double damage_margin_celsius = 5;

typedef struct adapter_search {
    const char *pci;
    uint64_t luid;
} adapter_search;

static void consider(void *user, const gv_adapter *adapter)
{
    adapter_search *search = user;
    if (strcmp(adapter->pci, search->pci) == 0)
        search->luid = adapter->luid;
}

static double known(double value)
{
    return value > 0 ? value : NAN;
}

static void *open_wddm(const gv_telemetry_target *target, gv_gpu_info *info)
{
    adapter_search search = {.pci = target->pci};
    if (*target->pci && !*target->root)
        gv_each_adapter(consider, &search);
    gv_adapter_sensors sensors;
    uint64_t *luid = gv_read_adapter_sensors(search.luid, &sensors) ? gv_allocate(NULL, 1, sizeof *luid) : NULL;
    if (!luid)
        return NULL;
    *luid = search.luid;
    info->source = "wddm";
    info->max_core_clock = known(sensors.max_core_clock);
    snprintf(info->firmware, sizeof info->firmware, "%s", sensors.firmware);
    return luid;
}

static void read_sample(void *luid, gv_sample *sample)
{
    gv_adapter_sensors sensors;
    if (!gv_read_adapter_sensors(*(uint64_t *)luid, &sensors)) {
        sample->temperature_status.outcome = GV_READ_FAILED;
        return;
    }
    sample->temperature_status.outcome = sensors.temperature > 0 ? GV_READ_DONE : GV_READ_NOT_OFFERED;
    gv_temperature *core = &sample->temperatures[GV_SENSOR_CORE];
    core->now = gv_believable_celsius(known(sensors.temperature));
    /* A healthy card may be regulated to the temperature at which throttling begins, so a limit must lie above that. */
    double limit = gv_believable_celsius(known(sensors.damage_temperature));
    if (limit - damage_margin_celsius > sensors.throttle_temperature)
        limit -= damage_margin_celsius;
    core->critical = core->stop = limit > sensors.throttle_temperature ? limit : NAN;
    sample->core_clock = known(sensors.core_clock);
    sample->memory_clock = known(sensors.memory_clock);
}

static void read_health(void *luid, gv_health *health)
{
    (void)luid;
    gv_read_status *records = health->records;
    records[GV_RECORD_ECC].outcome = records[GV_RECORD_REPAIRS].outcome = GV_READ_NOT_OFFERED;
    records[GV_RECORD_REPLAYS].outcome = GV_READ_NOT_OFFERED;
}

static bool read_processes(void *luid, gv_processes *processes)
{
    (void)luid, (void)processes;
    return false;
}

static void close_wddm(void *luid)
{
    gv_release(NULL, luid);
}

const gv_telemetry_source gv_source_wddm = {open_wddm, read_sample, read_health, read_processes, close_wddm};
