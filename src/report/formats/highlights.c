/* Saying in one line what a check, or a category of them, measured. */
#include "report/formats/highlights.h"

#include "base/numbers.h"
#include "base/words.h"
#include "report/baseline/comparable.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MOST_SHOWN = 3,
    MOST_COLUMNS = 64,   /* a further metric is left out if it would pass this */
    MOST_UNBUNDLED = 16, /* passes in a section */
};

/* How much a metric tells, from the least to the most. */
typedef enum interest {
    HIDDEN,
    FILLER, /* shown only where there is nothing better */
    DETAIL, /* of one check, and so not shown for several */
    COVERAGE,
    OTHER_SPEED,
    SPEED,
    MEMORY_TESTED,
} interest;

typedef struct candidate {
    const gv_metric *metric;
    const gv_result *result;
    interest interest;
} candidate;

typedef struct selection {
    candidate chosen[MOST_SHOWN];
    size_t count;
} selection;

static bool has_metric_starting(const gv_result *result, const char *start)
{
    for (size_t i = 0; i < result->metric_count; i++)
        if (gv_starts_with(result->metrics[i]->name, start))
            return true;
    return false;
}

/* Telemetry is told once for the device, and the rest only qualifies another metric. */
static bool is_background(const char *name)
{
    static const char *const starts[] = {"power_",    "temperature_", "clock_mean",
                                         "slowdown_", "spread.",      "seconds_busy"};
    for (size_t i = 0; i < GV_COUNT(starts); i++)
        if (gv_starts_with(name, starts[i]))
            return true;
    return strstr(name, "_total") || strstr(name, "_max");
}

static double most_of(gv_writer *writer, candidate of)
{
    return gv_result_metric(of.result, GV_TEXT(writer, "%s_max", of.metric->name));
}

static interest interest_of(gv_writer *writer, candidate of)
{
    const gv_metric *metric = of.metric;
    /* A plain bandwidth sums up the labelled ones, but a rate means little without its number type. */
    bool summed_up = strstr(metric->name, "bandwidth.") && !isnan(gv_result_metric(of.result, "bandwidth"));
    bool untyped = strcmp(metric->name, "rate") == 0 && has_metric_starting(of.result, "rate.");
    if (isnan(metric->value) || is_background(metric->name) || summed_up || untyped)
        return HIDDEN;
    if (strcmp(metric->name, "bytes_tested") == 0)
        return MEMORY_TESTED;
    if (gv_speed_kind_of(metric->name) == GV_THROUGHPUT)
        return SPEED;
    if (strstr(metric->name, "latency") || strstr(metric->unit, "/s"))
        return OTHER_SPEED;
    if (strcmp(metric->name, "units_seen") == 0 || !isnan(most_of(writer, of)))
        return COVERAGE;
    bool counts = !*metric->unit && metric->value > 1 && metric->value == floor(metric->value);
    bool compares_times = strcmp(metric->unit, "s") == 0 && strchr(metric->name, '.');
    return counts || compares_times ? DETAIL : FILLER;
}

static bool same_kind(const char *unit, const char *other)
{
    return strcmp(unit, other) == 0 || (strstr(unit, "OP/s") && strstr(other, "OP/s"));
}

/* No name is shown twice, and a third speed of one kind gives way to the first of another. */
static interest interest_beside(const selection *shown, candidate next)
{
    size_t alike = 0;
    for (size_t i = 0; i < shown->count; i++) {
        if (strcmp(shown->chosen[i].metric->name, next.metric->name) == 0)
            return HIDDEN;
        alike += same_kind(shown->chosen[i].metric->unit, next.metric->unit);
    }
    if (next.interest == FILLER && shown->count && shown->chosen[0].interest > FILLER)
        return HIDDEN;
    return next.interest == SPEED && alike > 1 ? OTHER_SPEED : next.interest;
}

/* The longest check has the steadiest figures, and the highest speed is the one that a card is sold by. */
static bool tells_more(candidate a, candidate b)
{
    if (a.interest != b.interest)
        return a.interest > b.interest;
    if (a.result != b.result)
        return a.result->seconds > b.result->seconds;
    return a.interest == SPEED && a.metric->value > b.metric->value;
}

static bool is_plain_pass(const gv_result *result)
{
    return result->verdict == GV_VERDICT_PASS && !result->finding_count;
}

static bool told_together(const gv_result *a, const gv_result *b)
{
    return a == b || (is_plain_pass(a) && is_plain_pass(b) && strcmp(a->category, b->category) == 0);
}

static candidate most_telling(gv_writer *writer, const selection *shown, gv_section checks)
{
    candidate best = {.interest = HIDDEN};
    for (size_t i = 0; i < checks.count; i++) {
        const gv_result *result = checks.results[i];
        for (size_t j = 0; told_together(result, checks.results[0]) && j < result->metric_count; j++) {
            candidate next = {result->metrics[j], result, HIDDEN};
            next.interest = interest_of(writer, next);
            next.interest = interest_beside(shown, next);
            if (next.interest != HIDDEN && tells_more(next, best))
                best = next;
        }
    }
    return best;
}

/* Some metrics' names say too little without their check's. */
static const char *plain_name(gv_writer *writer, const char *name)
{
    static const char *const names[][2] = {
        {"cgroup_limit", "memory limit"},   {"link_generation", "PCIe generation"},
        {"link_width", "PCIe lanes"},       {"manifests_broken", "broken manifests"},
        {"ram_available", "RAM available"}, {"units_seen", "compute units"},
    };
    for (size_t i = 0; i < GV_COUNT(names); i++)
        if (strcmp(name, names[i][0]) == 0)
            return names[i][1];
    if (gv_starts_with(name, "level") && isdigit((unsigned char)name[5]) && strcmp(name + 6, "_speed") == 0)
        return GV_TEXT(writer, "level-%c cache", name[5]);
    return gv_name_as_words(writer, name);
}

static const char *metric_text(gv_writer *writer, candidate of)
{
    const gv_metric *metric = of.metric;
    const char *value = gv_quantity_text(writer, metric->value, metric->unit);
    if (of.interest == MEMORY_TESTED)
        return GV_TEXT(writer, "%s tested", value);
    double most = most_of(writer, of);
    if (!isnan(most))
        value = GV_TEXT(writer, "%s of %s", value, gv_quantity_text(writer, most, metric->unit));
    const char *name = metric->name, *label = strchr(name, '.');
    /* The unit already says that "bandwidth.copy" is a bandwidth. */
    if (label && gv_speed_kind_of(name) == GV_THROUGHPUT)
        name = label + 1;
    else if (label)
        name = GV_TEXT(writer, "%s %.*s", label + 1, (int)(label - name), name);
    return GV_TEXT(writer, "%s %s", plain_name(writer, name), value);
}

/* Of the first of these checks, and of those that are told together with it. */
static const char *highlights_from(gv_writer *writer, gv_section checks, interest least)
{
    selection shown = {0};
    const char *list = "";
    while (shown.count < MOST_SHOWN) {
        candidate next = most_telling(writer, &shown, checks);
        if (!next.metric || next.interest < least)
            break;
        const char *longer = gv_join(writer, list, ", ", metric_text(writer, next));
        if (shown.count && strlen(longer) > MOST_COLUMNS)
            break;
        list = longer;
        shown.chosen[shown.count++] = next;
    }
    return list;
}

const char *gv_highlights(gv_writer *writer, const gv_result *result)
{
    gv_result copy = *result, *only = &copy;
    return highlights_from(writer, (gv_section){.results = &only, .count = 1}, FILLER);
}

gv_bundle gv_bundle_at(gv_writer *writer, gv_section section, size_t position)
{
    gv_bundle bundle = {0};
    size_t passes = 0;
    for (size_t i = section.count; i--;) {
        passes += is_plain_pass(section.results[i]);
        if (!told_together(section.results[i], section.results[position]))
            continue;
        bundle.count++;
        bundle.first = i;
        bundle.seconds += section.results[i]->seconds;
    }
    if (passes <= MOST_UNBUNDLED || bundle.count == 1)
        return (gv_bundle){0};
    gv_section rest = {.results = section.results + position, .count = section.count - position};
    if (bundle.first == position)
        bundle.highlights = highlights_from(writer, rest, COVERAGE);
    return bundle;
}
