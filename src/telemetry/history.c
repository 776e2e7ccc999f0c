/* The samples of one span, and the metrics and series that they make. */
#include "telemetry/history.h"

#include <gpuvet/record.h>

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_FOR_METRICS = 5,
    SAMPLES_FOR_SERIES = 20,
    MAX_SERIES_POINTS = 256,
    LEAST_INTERVALS = 5, /* among which one that is out of step shows */
};

/* Of the mean interval between samples, and of the mean power. */
static const double least_interval_share = 0.8, double_step_share = 1.5;

void gv_history_start(gv_history *history, double now)
{
    history->start = now;
    history->stride = 1;
    history->point_count = 0;
    history->samples = history->clock_samples = history->throttle_samples = history->slowed_samples = 0;
    history->power_limit = history->peak_power = history->peak_temperature = history->peak_memory_temperature = NAN;
    history->clock_sum = 0;
}

static void keep_last(gv_history *history)
{
    if (history->point_count == GV_HISTORY_POINTS) {
        history->point_count /= 2;
        history->stride *= 2;
        for (size_t i = 0; i < history->point_count; i++)
            history->points[i] = history->points[2 * i];
    }
    history->points[history->point_count++] = history->last;
}

void gv_history_add(gv_history *history, const gv_sample *sample)
{
    double temperature = sample->temperatures[GV_SENSOR_CORE].now;
    history->last = (gv_history_point){sample->time, sample->energy, sample->power, temperature, sample->core_clock};
    if (history->samples++ % history->stride == 0)
        keep_last(history);

    history->power_limit = fmax(history->power_limit, sample->power_limit);
    history->peak_power = fmax(history->peak_power, sample->power);
    history->peak_temperature = fmax(history->peak_temperature, temperature);
    history->peak_memory_temperature =
        fmax(history->peak_memory_temperature, sample->temperatures[GV_SENSOR_MEMORY].now);
    if (!isnan(sample->core_clock)) {
        history->clock_sum += sample->core_clock;
        history->clock_samples++;
    }
    history->throttle_samples += sample->throttle_known;
    history->slowed_samples += (sample->throttle & (GV_THROTTLE_THERMAL | GV_THROTTLE_HARDWARE)) != 0;
}

static const gv_history_point *point_within(const gv_history *history, size_t index, double from, double to)
{
    const gv_history_point *point = index < history->point_count ? &history->points[index] : &history->last;
    return point->time < from || point->time > to || isnan(point->energy) ? NULL : point;
}

/*
 * NVML's energy counter advances in steps, about one for each sample. Now and then it takes two steps between samples,
 * or none, which would put a mean over two seconds 5% off. Returns the steps gained, less those missed.
 */
static int count_extra_steps(const gv_history *history, double from, double to, double interval, double watts)
{
    int extra = 0;
    for (size_t i = 1; i <= history->point_count; i++) {
        const gv_history_point *before = point_within(history, i - 1, from, to),
                               *point = point_within(history, i, from, to);
        if (!before || !point || point->time - before->time < least_interval_share * interval)
            continue;
        double found = (point->energy - before->energy) / (point->time - before->time);
        extra += (found > double_step_share * watts && found > history->peak_power) - (found == 0);
    }
    return extra;
}

double gv_history_mean_power(const gv_history *history, double from, double to)
{
    const gv_history_point *first = NULL, *last = NULL;
    size_t intervals = 0;
    for (size_t i = 0; history->samples && i <= history->point_count; i++) {
        const gv_history_point *point = point_within(history, i, from, to);
        if (!point)
            continue;
        intervals += last && point->time > last->time;
        first = first ? first : point;
        last = point;
    }
    if (!intervals)
        return NAN;
    double joules = last->energy - first->energy, seconds = last->time - first->time;
    double interval = seconds / (double)intervals;
    int extra = intervals < LEAST_INTERVALS ? 0 : count_extra_steps(history, from, to, interval, joules / seconds);
    /* A counter that is further out than one step has a period of its own. */
    return joules / (seconds + (abs(extra) == 1 ? extra * interval : 0));
}

static void offer_metric(gv_result *result, const char *name, double value, const char *unit)
{
    for (size_t i = 0; i < result->metric_count; i++)
        if (strcmp(result->metrics[i]->name, name) == 0)
            return;
    gv_result_set_metric(result, name, value, unit);
}

static double share(double part, uint64_t whole)
{
    return whole ? part / (double)whole : NAN;
}

static void offer_series(const gv_history *history, gv_result *result, size_t member, const char *name,
                         const char *title, const char *unit)
{
    for (size_t i = 0; i < result->series_count; i++)
        if (strcmp(result->series[i]->name, name) == 0)
            return;

    gv_series *series = NULL;
    size_t step = gv_divide_up(history->point_count, MAX_SERIES_POINTS);
    for (size_t i = 0; i < history->point_count; i += step) {
        double value;
        memcpy(&value, (const char *)&history->points[i] + member, sizeof value);
        if (isnan(value))
            continue;
        if (!series)
            series = gv_result_add_series(result, name, title, unit);
        gv_series_add(series, history->points[i].time - history->start, value);
    }
}

void gv_history_report(const gv_history *history, gv_result *result)
{
    if (history->samples < SAMPLES_FOR_METRICS)
        return;
    offer_metric(result, "power_mean", gv_history_mean_power(history, -INFINITY, INFINITY), "W");
    offer_metric(result, "power_peak", history->peak_power, "W");
    offer_metric(result, "power_limit", history->power_limit, "W");
    offer_metric(result, "temperature_peak", history->peak_temperature, "C");
    offer_metric(result, "temperature_peak.memory", history->peak_memory_temperature, "C");
    offer_metric(result, "clock_mean", share(history->clock_sum, history->clock_samples), "Hz");
    offer_metric(result, "slowdown_share", share((double)history->slowed_samples, history->throttle_samples), "");

    if (history->samples < SAMPLES_FOR_SERIES)
        return;
    offer_series(history, result, offsetof(gv_history_point, power), "power", "Power", "W");
    offer_series(history, result, offsetof(gv_history_point, temperature), "temperature", "Temperature", "C");
    offer_series(history, result, offsetof(gv_history_point, core_clock), "clock", "Core clock", "Hz");
}
