/* Turns the votes of compute units into findings, metrics and grids. */
#include "checks/common/stress/units.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_NAMED = 8
};

bool gv_runs_on_cpu(gv_check_context *ctx)
{
    const gv_gpu *gpu = gv_gpu_of(ctx);
    return gv_on_software(ctx) || (gpu && gpu->physical->driver.kind == GV_DRIVER_ON_CPU);
}

gv_units *gv_new_units(gv_check_context *ctx)
{
    gv_units *units = gv_scratch(ctx, 1, sizeof *units);
    bool sms = gv_can(ctx, GV_CAN_SM_BUILTINS);
    if (!gv_ok(ctx))
        return NULL;
    const gv_physical *physical = gv_gpu_of(ctx)->physical;
    units->noun = sms                                      ? "SM"
                  : physical->vendor_id == GV_VENDOR_AMD   ? "CU"
                  : physical->vendor_id == GV_VENDOR_INTEL ? "Xe-core"
                                                           : "core";
    units->present = (uint32_t)gv_max(physical->unit_count, physical->unnamed_unit_count);
    if (sms || gv_can(ctx, GV_CAN_CORE_BUILTINS))
        units->total = physical->unit_count;
    return units;
}

static gv_finding *name_units(gv_check_context *ctx, const gv_units *units, const gv_vote_counts *tally,
                              const uint32_t *named, size_t count, const char *work)
{
    char list[MOST_NAMED * sizeof " and 1023"];
    double numbers[MOST_NAMED];
    unsigned long long cast = 0;
    for (size_t i = 0, length = 0; i < count; i++) {
        const char *joint = i == 0 ? "" : i + 1 < count ? ", " : " and ";
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%u", joint, named[i]);
        numbers[i] = named[i];
        cast += tally->units[named[i]].cast;
    }
    gv_finding *finding = gv_find(
        ctx, &gv_code_unit_wrong_result, "In %s, %s%s %s gave a wrong answer %llu of %llu times, and no other %s did.",
        work, units->noun, count == 1 ? "" : "s", list, (unsigned long long)tally->wrong, cast, units->noun);
    gv_set_number(gv_evidence(finding), "unit", named[0]);
    gv_set_numbers(gv_evidence(finding), "units", numbers, count);
    return finding;
}

bool gv_expect_votes(gv_check_context *ctx, gv_units *units, const gv_vote *votes, size_t count, uint64_t right,
                     const char *work)
{
    if (!gv_ok(ctx) || !count)
        return false;
    size_t wrong = gv_tally_votes(&units->tally, votes, count, right);
    if (!wrong)
        return !gv_expect(ctx, true, &gv_code_varying_wrong_result, "The units agreed.");

    gv_vote_counts tally = {0};
    gv_tally_votes(&tally, votes, count, right);
    uint32_t named[MOST_NAMED];
    size_t wrong_units = units->total ? gv_wrong_units(&tally, named, MOST_NAMED) : 0;
    bool few = wrong_units && wrong_units <= MOST_NAMED && 2 * wrong_units <= gv_units_seen(&tally);
    gv_finding *finding =
        few ? name_units(ctx, units, &tally, named, wrong_units, work)
            : gv_find(ctx, &gv_code_varying_wrong_result,
                      "In %s, %zu of %zu runs of the same work gave a wrong answer.", work, wrong, count);

    const gv_vote *first = votes;
    while (first->digest == right)
        first++;
    gv_fields *evidence = gv_blame_device(ctx, finding);
    gv_set_text(evidence, "work", "%s", work);
    gv_set_number(evidence, "errors", (double)wrong);
    gv_set_number(evidence, "first_index", (double)(first - votes));
    gv_set_text(evidence, "expected", "0x%016llx", (unsigned long long)right);
    gv_set_text(evidence, "found", "0x%016llx", (unsigned long long)first->digest);
    if (units->total)
        gv_set_number(evidence, "units_wrong", (double)wrong_units);
    gv_count_errors(ctx, wrong);
    return false;
}

static void add_grid(gv_check_context *ctx, const gv_units *units, bool of_errors)
{
    /* Arm numbers its cores with gaps. */
    size_t columns = GV_MAX_UNITS;
    while (columns > units->total && !units->tally.units[columns - 1].cast)
        columns--;
    gv_grid *grid = gv_result_add_grid(gv_result_of(ctx), of_errors ? "unit_errors" : "unit_answers",
                                       of_errors ? "Wrong answers by compute unit" : "Answers checked by compute unit",
                                       "", 1, columns);
    if (!grid)
        return;
    grid->column_title = units->noun;
    for (size_t unit = 0; unit < columns; unit++) {
        const struct gv_unit_tally *tally = &units->tally.units[unit];
        if (tally->cast)
            grid->values[unit] = (double)(of_errors ? tally->wrong : tally->cast);
    }
}

static void note_unnamed(gv_check_context *ctx, const gv_units *units)
{
    char which[48] = "compute units", sentence[160];
    if (units->present)
        snprintf(which, sizeof which, "the GPU's %u %ss", units->present, units->noun);
    snprintf(sentence, sizeof sentence, "The driver does not name %s, so which of them were tested is not known.",
             which);
    gv_note_coverage(ctx, "units_unnamed", sentence);
}

void gv_report_units(gv_check_context *ctx, const gv_units *units)
{
    if (!units || !units->tally.cast)
        return;
    gv_measure(ctx, units->total ? (double)gv_units_seen(&units->tally) : (double)NAN, "", "units_seen");
    gv_measure(ctx, units->total ? (double)units->total : (double)NAN, "", "units_total");
    if (units->present)
        gv_measure(ctx, units->present, "", "units_present");
    if (units->total)
        add_grid(ctx, units, false);
    else if (!gv_on_software(ctx))
        note_unnamed(ctx, units);
    if (units->total && units->tally.wrong)
        add_grid(ctx, units, true);
}

void gv_report_operand_sets(gv_check_context *ctx, double sets, double seconds)
{
    if (!(seconds > 0))
        return;
    gv_measure(ctx, floor(sets), "", "operand_sets");
    gv_measure(ctx, floor(sets / seconds), "", "operand_sets_per_second");
}

void gv_expect_all_units(gv_check_context *ctx, const gv_units *units)
{
    if (!units || !gv_ok(ctx) || gv_result_of(ctx)->verdict == GV_VERDICT_FAIL)
        return;
    uint32_t seen = gv_units_seen(&units->tally);
    if (seen < units->total)
        gv_blame_device(ctx, gv_find(ctx, &gv_code_units_not_reached, "The work reached only %u of %u %ss.", seen,
                                     units->total, units->noun));
}
