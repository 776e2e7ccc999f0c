/* A report for a terminal: a line for each check or bundle of them, then the findings, then what it all means. */
#include "report/formats/highlights.h"

#include <gpuvet/text.h>

#include "base/numbers.h"
#include "report/formats/owners.h"
#include "report/formats/replay.h"

#include <math.h>
#include <string.h>

enum {
    WIDEST_ID = 40,
    MOST_CHECKS_ON_SCREEN = 16,
    NAMED_IN_FOLD = 4, /* checks or categories named on a shared line */
};

typedef struct columns {
    int verdict, id;
} columns;

/* A check with nothing to show but why it did not run shares a line with the others that have the same reason. */
static bool is_folded(const gv_result *result)
{
    bool not_run = result->verdict == GV_VERDICT_INCOMPLETE && result->finding_count == 1 && !result->metric_count;
    return not_run || result->verdict == GV_VERDICT_SKIP;
}

static const char *row_name(gv_writer *writer, const gv_result *result, gv_bundle bundle)
{
    return gv_plain_text(writer,
                         bundle.count ? GV_TEXT(writer, "%s, %zu checks", result->category, bundle.count) : result->id);
}

static columns measure(gv_writer *writer, gv_section section, columns widths)
{
    for (size_t i = 0; i < section.count; i++) {
        const gv_result *result = section.results[i];
        size_t name_columns = strlen(row_name(writer, result, gv_bundle_at(writer, section, i)));
        widths.verdict = (int)gv_max((size_t)widths.verdict, strlen(gv_verdict_name(result->verdict)));
        if (!is_folded(result))
            widths.id = (int)gv_max((size_t)widths.id, gv_min(name_columns, WIDEST_ID));
    }
    return widths;
}

static const char *verdict_cell(gv_writer *writer, gv_verdict verdict, columns widths)
{
    const char *name = verdict > GV_VERDICT_PASS ? gv_verdict_heading(verdict) : gv_verdict_name(verdict);
    return gv_coloured(writer, verdict, GV_TEXT(writer, "%-*s", widths.verdict, name));
}

static void write_row(gv_writer *writer, gv_section section, size_t position, columns widths)
{
    const gv_result *result = section.results[position];
    gv_bundle bundle = gv_bundle_at(writer, section, position);
    if (bundle.count && bundle.first != position)
        return;
    double seconds = bundle.count ? bundle.seconds : result->seconds;
    const char *note = bundle.count ? bundle.highlights : gv_highlights(writer, result);
    if (!*note && result->reason)
        note = gv_plain_text(writer, result->reason);
    gv_print(writer, "  %s  %-*s  %7s%s%s\n", verdict_cell(writer, result->verdict, widths), widths.id,
             row_name(writer, result, bundle), isnan(seconds) ? "-" : gv_format_quantity(seconds, "s").text,
             *note ? "  " : "", note);
}

static const char *reason_of(const gv_result *result)
{
    if (result->verdict != GV_VERDICT_SKIP)
        return result->findings[0]->message;
    return result->reason ? result->reason : "does not apply";
}

static bool folded_alike(const gv_result *a, const gv_result *b)
{
    return a->verdict == b->verdict && is_folded(a) && is_folded(b) && strcmp(reason_of(a), reason_of(b)) == 0;
}

/* How many checks make up this one's category, if all of them did not run for the same reason; otherwise 0. */
static size_t count_folded_category(gv_section section, const gv_result *folded)
{
    size_t members = 0;
    for (size_t i = 0; i < section.count; i++) {
        if (strcmp(section.results[i]->category, folded->category) != 0)
            continue;
        if (!folded_alike(section.results[i], folded))
            return 0;
        members++;
    }
    return members;
}

static bool opens_category(gv_section section, size_t position)
{
    for (size_t i = 0; i < position; i++)
        if (strcmp(section.results[i]->category, section.results[position]->category) == 0)
            return false;
    return true;
}

/* One line for all the checks that did not run for the same reason as the one at `first`. */
static void write_folded(gv_writer *writer, gv_section section, size_t first, columns widths)
{
    const gv_result *folded = section.results[first];
    const char *names = "";
    size_t named = 0, covered = 0, all = 0;
    for (size_t i = first; i < section.count; i++) {
        const gv_result *result = section.results[i];
        if (!folded_alike(result, folded))
            continue;
        size_t members = count_folded_category(section, result);
        bool whole = members > 1;
        if (named < NAMED_IN_FOLD && (!whole || opens_category(section, i))) {
            names = gv_join(writer, names, ", ", whole ? GV_TEXT(writer, "%s.*", result->category) : result->id);
            named++;
            covered += whole ? members : 1;
        }
        all++;
    }
    if (covered < all)
        names = GV_TEXT(writer, "%s and %zu more", names, all - covered);
    const char *line = gv_plain_text(writer, GV_TEXT(writer, "%s: %s", names, reason_of(folded)));
    gv_print(writer, "  %s  %s\n", verdict_cell(writer, folded->verdict, widths),
             gv_coloured(writer, GV_VERDICT_SKIP, line));
}

static void write_checks(gv_writer *writer, gv_section section, columns widths)
{
    for (size_t i = 0; i < section.count; i++)
        if (!is_folded(section.results[i]))
            write_row(writer, section, i, widths);
    for (size_t i = 0; i < section.count; i++) {
        bool fresh = is_folded(section.results[i]);
        for (size_t earlier = 0; fresh && earlier < i; earlier++)
            fresh = !folded_alike(section.results[earlier], section.results[i]);
        if (fresh)
            write_folded(writer, section, i, widths);
    }
}

static void write_fact(gv_writer *writer, const char *label, const char *text)
{
    if (*text)
        gv_print(writer, "  %-10s %s\n", label, text);
}

static void write_device(gv_writer *writer, gv_section section, columns widths)
{
    const gv_device *device = section.device;
    const char *details = gv_device_details(writer, device);
    const char *verdict = device->verdict == GV_VERDICT_SKIP ? "not tested" : gv_verdict_heading(device->verdict);
    gv_print(writer, "\n%s: %s: %s\n", gv_device_label(writer, device), gv_plain_text(writer, device->name),
             gv_coloured(writer, device->verdict, verdict));
    if (*details)
        gv_print(writer, "  %s\n", details);
    if (device->type == GV_DEVICE_SOFTWARE)
        gv_print(writer, "  This is a software device, not a GPU: it runs on the CPU.\n");
    write_checks(writer, section, widths);
    write_fact(writer, "Coverage:", gv_coverage_text(writer, device));
    const char *types = gv_number_types(writer, device);
    write_fact(writer, "Timed:", *types ? GV_TEXT(writer, "arithmetic in %s", types) : "");
    write_fact(writer, "Load:", gv_load_text(writer, device));
    for (size_t i = 0; i < device->notes.count; i++)
        write_fact(writer, "Note:", gv_note_text(writer, device->notes.items[i]));
}

static void write_finding(gv_writer *writer, const gv_owner *owner, const gv_listed_finding *listed)
{
    gv_located_finding found = listed->found;
    const gv_finding *finding = found.finding;
    const char *heading = finding->verdict > GV_VERDICT_PASS ? gv_verdict_heading(finding->verdict) : "NOTE";
    gv_print(writer, "\n%s %s: %s\n", gv_coloured(writer, finding->verdict, heading), gv_finding_place(writer, found),
             gv_plain_text(writer, finding->code));
    gv_print(writer, "  %s\n", gv_plain_text(writer, finding->message));
    write_fact(writer, "Advice:", gv_further_advice(writer, owner, listed));
    write_fact(writer, "Evidence:", gv_evidence_text(writer, finding));
    write_fact(writer, "Repeat:", gv_checked_replay(finding->replay) ? gv_plain_text(writer, finding->replay) : "");
}

static void write_summary(gv_writer *writer, const gv_report *report, const gv_owner *owners)
{
    gv_print(writer, "\n%s: %s\n", gv_coloured(writer, report->verdict, gv_verdict_heading(report->verdict)),
             gv_conclusion(writer, report));
    for (const gv_owner *owner = owners; owner; owner = owner->next) {
        const char *instruction = gv_instruction(writer, report, owner);
        if (!*instruction)
            continue;
        gv_print(writer, "%s: %s\n", gv_coloured(writer, owner->verdict, gv_owner_name(writer, owner)),
                 gv_owner_problem(writer, owner));
        write_fact(writer, "To do:", instruction);
    }
    const char *next_step = gv_next_step(report);
    if (*next_step)
        gv_print(writer, "%s\n", next_step);
}

void gv_write_text(gv_writer *writer, const gv_report *report)
{
    columns widths = {0, 0};
    size_t checks = 0;
    for (size_t number = 0; number <= report->device_count; number++) {
        widths = measure(writer, gv_report_section(report, number), widths);
        checks += gv_report_section(report, number).count;
    }
    const gv_owner *owners = gv_list_owners(writer, report);

    gv_print(writer, "gpuvet %s%s: %s\n", gv_plain_text(writer, report->gpuvet_version), gv_on_host(writer, report),
             gv_run_details(writer, report));
    /* A terminal shows the end of a long report, and a file or a ticket its start. */
    if (report->verdict > GV_VERDICT_PASS && checks > MOST_CHECKS_ON_SCREEN)
        write_summary(writer, report, owners);
    if (report->result_count) {
        gv_print(writer, "\nHost\n");
        write_checks(writer, gv_report_section(report, 0), widths);
    }
    for (size_t number = 1; number <= report->device_count; number++)
        write_device(writer, gv_report_section(report, number), widths);
    for (const gv_owner *owner = owners; owner; owner = owner->next)
        for (const gv_listed_finding *listed = owner->findings; listed; listed = listed->next)
            write_finding(writer, owner, listed);
    for (size_t i = 0; i < report->notes.count; i++)
        gv_print(writer, "%sNote: %s\n", i ? "" : "\n", gv_note_text(writer, report->notes.items[i]));
    write_summary(writer, report, owners);
}
