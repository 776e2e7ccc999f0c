/* Expectations, and the metrics and findings that a check adds to its result. */
#include "checks/common/context.h"
#include "checks/common/context_fields.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_FINDINGS_OF_A_CODE = 3
};

gv_result *gv_result_of(gv_check_context *ctx)
{
    return ctx->result;
}

const gv_code *gv_mismatch_code(const gv_check_context *ctx)
{
    return ctx->check->mismatch_code ? ctx->check->mismatch_code : &gv_code_wrong_result;
}

void gv_measure(gv_check_context *ctx, double value, const char *unit, const char *name_format, ...)
{
    char name[128];
    va_list arguments;
    va_start(arguments, name_format);
    vsnprintf(name, sizeof name, name_format, arguments);
    va_end(arguments);
    gv_result_set_metric(ctx->result, name, value, unit);
}

GV_PRINTF(3, 0)
static gv_finding *find(gv_check_context *ctx, const gv_code *code, const char *format, va_list arguments)
{
    gv_result *result = ctx->result;
    gv_finding *last = NULL;
    size_t count = 0;
    for (size_t i = 0; i < result->finding_count; i++) {
        if (strcmp(result->findings[i]->code, code->name) == 0) {
            last = result->findings[i];
            count++;
        }
    }
    /* Among several devices, a further finding may be the only one that names its device. */
    size_t most = MOST_FINDINGS_OF_A_CODE * gv_max(ctx->device_count, 1);
    if (!last || count < most)
        return gv_result_vadd_finding(result, code, format, arguments);
    const gv_field *more = gv_fields_find(&last->evidence, "more_like_it");
    gv_set_number(&last->evidence, "more_like_it", more ? more->number + 1 : 1);
    return NULL;
}

gv_finding *gv_find(gv_check_context *ctx, const gv_code *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gv_finding *finding = find(ctx, code, format, arguments);
    va_end(arguments);
    return finding;
}

gv_finding *gv_expect(gv_check_context *ctx, bool holds, const gv_code *code, const char *format, ...)
{
    if (!gv_ok(ctx))
        return NULL;
    ctx->verified = true;
    if (holds)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    gv_finding *finding = find(ctx, code, format, arguments);
    va_end(arguments);
    return finding;
}

/* The 32-bit word at this offset, cut short at the end of the data. */
static uint32_t word_at(const void *data, size_t offset, size_t bytes)
{
    uint32_t word = 0;
    memcpy(&word, (const char *)data + offset, gv_min(sizeof word, bytes - offset));
    return word;
}

static void report_difference(gv_check_context *ctx, const void *expected, const void *found, size_t bytes,
                              const char *what)
{
    uint64_t words = 0, first = 0, last = 0;
    uint32_t bits = 0;
    for (size_t offset = 0; offset < bytes; offset += sizeof bits) {
        uint32_t difference = word_at(expected, offset, bytes) ^ word_at(found, offset, bytes);
        if (!difference)
            continue;
        first = words++ ? first : offset;
        last = offset;
        bits |= difference;
    }
    gv_count_errors(ctx, words);
    gv_finding *finding =
        gv_find(ctx, gv_mismatch_code(ctx), "%llu of %llu words were wrong in %s.", (unsigned long long)words,
                (unsigned long long)gv_divide_up(bytes, sizeof bits), what);
    if (finding && ctx->check->info.scope == GV_SCOPE_GROUP && ctx->device_count)
        finding->device_index = gv_device_of(ctx)->index;
    gv_fields *evidence = gv_evidence(finding);
    gv_set_number(evidence, "errors", (double)words);
    gv_set_number(evidence, "first_offset", (double)first);
    gv_set_number(evidence, "last_offset", (double)last);
    gv_set_text(evidence, "expected", "0x%08x", word_at(expected, first, bytes));
    gv_set_text(evidence, "found", "0x%08x", word_at(found, first, bytes));
    gv_set_text(evidence, "bits", "0x%08x", bits);
}

bool gv_expect_equal(gv_check_context *ctx, const void *expected, const void *found, size_t bytes,
                     const char *what_format, ...)
{
    if (!gv_ok(ctx) || !bytes)
        return false;
    ctx->verified = true;
    if (memcmp(expected, found, bytes) == 0)
        return true;
    char what[256];
    va_list arguments;
    va_start(arguments, what_format);
    vsnprintf(what, sizeof what, what_format, arguments);
    va_end(arguments);
    report_difference(ctx, expected, found, bytes, what);
    return false;
}

bool gv_expect_planted(gv_check_context *ctx, const gv_receipt *receipt, uint32_t index)
{
    /* Real errors may surround the planted one. */
    bool reported = receipt->errors && ~receipt->first_index_inverted <= index && index <= receipt->last_index;
    gv_expect(ctx, reported, &gv_code_planted_error_missed,
              "A kernel did not report the error that was planted at index %u.", index);
    return reported && gv_ok(ctx);
}

void gv_describe_mismatches(gv_finding *finding, const gv_receipt *receipt)
{
    gv_fields *evidence = gv_evidence(finding);
    gv_set_number(evidence, "errors", receipt->errors);
    gv_set_number(evidence, "first_index", ~receipt->first_index_inverted);
    gv_set_number(evidence, "last_index", receipt->last_index);
    gv_set_text(evidence, "bits", "0x%08x", receipt->bits_gained | receipt->bits_lost);
    if (!gv_sample_count(receipt))
        return;
    const gv_mismatch *sample = receipt->samples;
    for (uint32_t i = 1; i < gv_sample_count(receipt); i++)
        sample = receipt->samples[i].index < sample->index ? &receipt->samples[i] : sample;
    gv_set_number(evidence, "index", sample->index);
    gv_set_text(evidence, "expected", "0x%08x", sample->expected);
    gv_set_text(evidence, "found", "0x%08x", sample->found);
}

void gv_note_coverage(gv_check_context *ctx, const char *name, const char *sentence)
{
    gv_device *device = gv_report_device(ctx->result->report, gv_device_of(ctx)->index);
    if (device)
        gv_set_text(&device->notes, name, "%s", sentence);
}

gv_fields *gv_blame_device(gv_check_context *ctx, gv_finding *finding)
{
    if (finding && gv_device_count(ctx) > 1)
        finding->device_index = gv_device_of(ctx)->index;
    return gv_evidence(finding);
}
