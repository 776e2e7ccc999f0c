/* Turns a diagnosis into a finding: its sentence, its evidence, and a map of the errors. */
#include "checks/memory/codes.h"

#include <gpuvet/text.h>

#include "checks/memory/diagnosis.h"

#include <inttypes.h>
#include <stdio.h>

static unsigned lowest_bit(uint32_t bits)
{
    return gv_count_bits((bits & -bits) - 1);
}

static gv_finding *add_finding(gv_check_context *ctx, const gv_region *region, const gv_diagnosis *diagnosis)
{
    const gv_code *code = diagnosis->code;
    const gv_sweep_result *tally = &diagnosis->tally;
    gv_wrong_word first = tally->samples[0];
    uint64_t offset = gv_region_offset(region, first.chunk, first.word), errors = tally->errors;
    unsigned bit = lowest_bit(first.expected ^ first.found) % 32;
    gv_short_text wrong = gv_format_bytes(errors * sizeof(uint32_t));

    if (code == &gv_code_memory_fake_capacity)
        return gv_find(ctx, code, "%s of the %s tested %s, so the device has less memory than it states.", wrong.text,
                       gv_format_bytes(region->bytes).text,
                       diagnosis->has_twin ? "is other memory over again" : "holds no data");
    if (code == &gv_code_memory_aliased)
        return gv_find(ctx, code,
                       "Offset 0x%" PRIx64 " holds what was written to offset 0x%" PRIx64 ", and %s is wrong in all.",
                       offset, diagnosis->twin_offset, wrong.text);
    if (code == &gv_code_memory_burst || code == &gv_code_memory_error)
        return gv_find(ctx, code, "%" PRIu64 " word%s of memory went wrong, from offset 0x%" PRIx64 " on%s.", errors,
                       errors == 1 ? "" : "s", tally->first_offset,
                       code == &gv_code_memory_error ? ""
                       : diagnosis->repeats          ? ", and did so again when rewritten"
                                                     : ", but not again when rewritten");

    const char *behaviour = code == &gv_code_memory_stuck_bit
                                ? (first.found >> bit & 1 ? "is stuck at 1" : "is stuck at 0")
                            : code == &gv_code_memory_coupling  ? "changes with the data around it"
                            : code == &gv_code_memory_retention ? "loses its value with time"
                            : code == &gv_code_memory_transient ? "flipped once, and held when it was written again"
                                                                : "was read wrongly once, though it was stored rightly";
    char others[64] = "";
    if (errors > 1)
        snprintf(others, sizeof others, "; %" PRIu64 " words were wrong in all", errors);
    return gv_find(ctx, code, "Bit %u of the memory word at offset 0x%" PRIx64 " %s%s.", bit, offset, behaviour,
                   others);
}

static void add_evidence(gv_fields *evidence, const gv_region *region, const gv_diagnosis *diagnosis)
{
    const gv_sweep_result *tally = &diagnosis->tally;
    gv_set_number(evidence, "errors", (double)tally->errors);
    gv_set_number(evidence, "first_offset", (double)tally->first_offset);
    gv_set_number(evidence, "last_offset", (double)tally->last_offset);
    gv_set_text(evidence, "bits", "0x%08x", tally->bits_gained | tally->bits_lost);
    gv_set_text(evidence, "bits_gained", "0x%08x", tally->bits_gained);
    gv_set_text(evidence, "bits_lost", "0x%08x", tally->bits_lost);
    gv_set_text(evidence, "note", "offsets count through the memory tested, and are not physical addresses");
    if (!tally->sample_count)
        return;

    double offsets[GV_SWEEP_SAMPLES];
    for (uint32_t i = 0; i < tally->sample_count; i++)
        offsets[i] = (double)gv_region_offset(region, tally->samples[i].chunk, tally->samples[i].word);
    gv_wrong_word first = tally->samples[0];
    gv_set_numbers(evidence, "offsets", offsets, tally->sample_count);
    gv_set_number(evidence, "offset", offsets[0]);
    gv_set_number(evidence, "bit", lowest_bit(first.expected ^ first.found));
    gv_set_number(evidence, "chunk", first.chunk);
    gv_set_number(evidence, "offset_in_chunk", first.word * 4.0);
    gv_set_text(evidence, "expected", "0x%08x", first.expected);
    gv_set_text(evidence, "found", "0x%08x", first.found);
    if (diagnosis->was_reread) {
        gv_set_text(evidence, "reread", "0x%08x", diagnosis->reread);
        gv_set_flag(evidence, "repeats", diagnosis->repeats);
    }
    if (diagnosis->has_twin)
        gv_set_number(evidence, "alias_offset", (double)diagnosis->twin_offset);
}

static void add_map(gv_result *result, const gv_region *region, const gv_sweep_result *tally)
{
    gv_grid *grid =
        gv_result_add_grid(result, "errors", "Wrong words in each part of memory", "", 1, gv_region_zones(region));
    if (!grid)
        return;
    grid->column_title = "offset";
    for (uint32_t chunk = region->chunk_count; chunk-- > 0;) {
        uint32_t zone = gv_region_zone(region, chunk);
        grid->values[zone] = (double)tally->zone_errors[zone];
        grid->column_labels[zone] =
            gv_report_text(result->report, "%s", gv_format_bytes(gv_region_offset(region, chunk, 0)).text);
    }
}

gv_diagnosis gv_report_wrong_words(gv_check_context *ctx, gv_region *region, const gv_failed_sweep *failure)
{
    gv_count_errors(ctx, failure->tally.errors);
    gv_diagnosis diagnosis = gv_diagnose_memory(ctx, region, failure);
    gv_fields *evidence = gv_evidence(add_finding(ctx, region, &diagnosis));
    add_evidence(evidence, region, &diagnosis);
    gv_set_text(evidence, "pattern", "%s", failure->pattern_name);
    return diagnosis;
}

void gv_report_failed_sweep(gv_check_context *ctx, gv_region *region, const gv_failed_sweep *failure)
{
    gv_diagnosis diagnosis = gv_report_wrong_words(ctx, region, failure);
    add_map(gv_result_of(ctx), region, &diagnosis.tally);
}
