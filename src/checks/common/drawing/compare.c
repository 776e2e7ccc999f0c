/* Compares pictures, and keeps a part of the first wrong one in the report. */
#include "checks/common/drawing/compare.h"

#include "checks/common/features.h"
#include "checks/common/stress/units.h"
#include "report/model/picture.h"

#include <math.h>
#include <string.h>

const gv_code gv_code_wrong_texel = {"wrong_texel", GV_VERDICT_FAIL, GV_ACTION_RETEST,
                                     "A texel that was sampled, stored or copied lies outside what Vulkan allows. If "
                                     "another version of the driver gives "
                                     "it too, replace the GPU."};
const gv_code gv_code_wrong_pixel = {"wrong_pixel", GV_VERDICT_FAIL, GV_ACTION_RETEST,
                                     "A pixel that was drawn lies outside what Vulkan allows. If another version of "
                                     "the driver gives it too, replace the "
                                     "GPU."};
const gv_code gv_code_wrong_sample_count = {
    "wrong_sample_count", GV_VERDICT_FAIL, GV_ACTION_RETEST,
    "An occlusion query counted more or fewer samples than its draw covers, although the picture was right."};

static const gv_code *const codes[] = {&gv_code_wrong_texel, &gv_code_wrong_pixel, &gv_code_wrong_sample_count, NULL};
const gv_check_list gv_checks_drawing = {.codes = codes};

typedef struct picture_comparison {
    const gv_found_picture *found;
    const gv_texel_format *format;
    gv_expected_picture expected;
    const uint8_t *first; /* in place of the expected texels */
} picture_comparison;

typedef struct texel_pair {
    gv_bounded expected;
    double found[4];
    unsigned wrong_channels;
} texel_pair;

typedef struct wrong_pixels {
    uint64_t wrong;
    uint32_t x, y; /* of the first */
    uint32_t left, right, bottom;
    unsigned channels;
    double worst;
} wrong_pixels;

static texel_pair pair_at(const picture_comparison *both, uint32_t x, uint32_t y)
{
    size_t offset = ((size_t)y * both->found->width + x) * both->format->bytes;
    texel_pair pair = {0};
    gv_decode_texel(both->format, both->found->texels + offset, pair.found);
    if (both->first)
        gv_decode_texel(both->format, both->first + offset, pair.expected.value);
    if (both->expected.texels)
        pair.expected =
            both->expected.texels[y % both->expected.height * both->expected.width + x % both->expected.width];
    for (int c = 0; c < 4; c++)
        if (both->format->bits[c] && !isinf(pair.expected.error[c]) &&
            !(fabs(pair.found[c] - pair.expected.value[c]) <= pair.expected.error[c]))
            pair.wrong_channels |= 1U << c;
    return pair;
}

static void compare_span(const picture_comparison *both, uint32_t left, uint32_t width, uint32_t y, wrong_pixels *sum)
{
    for (uint32_t x = left; x < left + width; x++) {
        texel_pair pair = pair_at(both, x, y);
        if (!pair.wrong_channels)
            continue;
        if (!sum->wrong++)
            *sum = (wrong_pixels){.wrong = 1, .x = x, .y = y, .left = x};
        sum->left = (uint32_t)gv_min(sum->left, x);
        sum->right = (uint32_t)gv_max(sum->right, x);
        sum->bottom = y;
        sum->channels |= pair.wrong_channels;
        for (int c = 0; c < 4; c++)
            if (pair.wrong_channels >> c & 1)
                sum->worst = fmax(sum->worst, fabs(pair.found[c] - pair.expected.value[c]));
    }
}

/* Bytes that equal those of a right span need no decoding. Once one is wrong, all the rest are decoded. */
static wrong_pixels compare_all(const picture_comparison *both)
{
    const gv_found_picture *found = both->found;
    size_t bytes = both->format->bytes, row_bytes = bytes * found->width;
    uint32_t span = both->expected.width;
    wrong_pixels sum = {0};
    for (uint32_t y = 0; y < found->height; y++) {
        const uint8_t *right =
            both->first ? both->first + y * row_bytes : found->texels + y % both->expected.height * row_bytes;
        for (uint32_t x = 0; x < found->width; x += span) {
            const uint8_t *own = found->texels + y * row_bytes + x * bytes;
            if (own == right || (sum.wrong && !both->first) || memcmp(own, right, span * bytes) != 0)
                compare_span(both, x, span, y, &sum);
        }
    }
    return sum;
}

static uint8_t shade(double value, double least, double most)
{
    return (uint8_t)lround(255 * fmin(fmax((value - least) / (most - least), 0), 1));
}

/* The corner of a window that has `at` near its middle. */
static uint32_t window_start(uint32_t at, uint32_t window, uint32_t whole)
{
    return (uint32_t)gv_min(at - gv_min(at, window / 2), whole - window);
}

static void keep_picture(gv_check_context *ctx, const picture_comparison *both, const wrong_pixels *sum)
{
    const gv_found_picture *found = both->found;
    gv_result *result = gv_result_of(ctx);
    uint32_t width = (uint32_t)gv_min(found->width, GV_MAX_PICTURE_SIDE);
    uint32_t height = (uint32_t)gv_min(found->height, GV_MAX_PICTURE_SIDE);
    gv_picture *picture = result->picture ? NULL : gv_result_set_picture(result, found->what, width, height);
    if (!picture)
        return;
    picture->left = window_start(sum->x, width, found->width);
    picture->top = window_start(sum->y, height, found->height);

    /* Integers and wide floats are scaled to what was expected. A single channel is shown grey. */
    double least = 0, most = 1;
    bool grey = !both->format->bits[1];
    for (uint32_t i = 0; i < width * height; i++) {
        texel_pair pair = pair_at(both, picture->left + i % width, picture->top + i / width);
        for (int c = 0; c < 3; c++) {
            least = fmin(least, pair.expected.value[c]);
            most = fmax(most, pair.expected.value[c]);
        }
    }
    for (uint32_t i = 0; i < width * height; i++) {
        texel_pair pair = pair_at(both, picture->left + i % width, picture->top + i / width);
        for (uint32_t c = 0; c < 3; c++) {
            uint32_t from = grey ? 0 : c;
            double expected = isinf(pair.expected.error[from]) ? pair.found[from] : pair.expected.value[from];
            picture->expected[3 * i + c] = shade(expected, least, most);
            picture->found[3 * i + c] = shade(pair.found[from], least, most);
        }
        for (int c = 0; c < 4; c++) {
            uint8_t off = shade(fabs(pair.found[c] - pair.expected.value[c]), 0, most - least);
            if (pair.wrong_channels >> c & 1)
                picture->difference[i] = (uint8_t)gv_max(picture->difference[i], gv_max(off, 1));
        }
    }
}

static void set_channels(gv_fields *evidence, const char *name, const double value[4])
{
    gv_set_text(evidence, name, "%.10g, %.10g, %.10g, %.10g", value[0], value[1], value[2], value[3]);
}

static bool blames_format(const gv_result *result, gv_format_id format)
{
    return gv_blames_feature(result, gv_texel_format_of(format)->name);
}

/*
 * No engine can do without 8-bit colour, or without a depth buffer. Those cases also stand for the many formats that
 * are not tested, since a fault that is in every format shows in them.
 */
static bool blames_essential_formats(const gv_result *result)
{
    return blames_format(result, GV_R8G8B8A8_UNORM) || blames_format(result, GV_R8G8B8A8_SRGB) ||
           blames_format(result, GV_B8G8R8A8_UNORM) || blames_format(result, GV_B8G8R8A8_SRGB) ||
           (blames_format(result, GV_D16_UNORM) && blames_format(result, GV_D32_SFLOAT));
}

/* A picture that changes from one time to the next is not its format's fault. */
static void blame(gv_result *result, const picture_comparison *both)
{
    if (both->first)
        return;
    gv_blame_feature(result, both->found->code, both->found->feature);
    if (blames_essential_formats(result))
        gv_blame_feature(result, both->found->code, NULL);
}

static void report(gv_check_context *ctx, const picture_comparison *both, const wrong_pixels *sum)
{
    const gv_found_picture *found = both->found;
    gv_finding *finding = gv_find(ctx, both->first ? &gv_code_varying_wrong_result : found->code,
                                  "In %s, %llu of %llu %s %s, the first at (%u, %u).", found->what,
                                  (unsigned long long)sum->wrong, (unsigned long long)found->width * found->height,
                                  found->code == &gv_code_wrong_pixel ? "pixels" : "values",
                                  both->first       ? "changed when the work was repeated"
                                  : sum->wrong == 1 ? "was wrong"
                                                    : "were wrong",
                                  sum->x, sum->y);
    texel_pair pair = pair_at(both, sum->x, sum->y);
    gv_fields *evidence = gv_evidence(finding);
    gv_set_number(evidence, "errors", (double)sum->wrong);
    set_channels(evidence, "expected", pair.expected.value);
    set_channels(evidence, "found", pair.found);
    set_channels(evidence, "allowed_error", pair.expected.error);
    gv_set_number(evidence, "worst_error", sum->worst);
    gv_set_text(evidence, "channels", "%s%s%s%s", sum->channels & 1 ? "R" : "", sum->channels & 2 ? "G" : "",
                sum->channels & 4 ? "B" : "", sum->channels & 8 ? "A" : "");
    gv_set_text(evidence, "area", "(%u, %u) to (%u, %u) of %u x %u", sum->left, sum->y, sum->right, sum->bottom,
                found->width, found->height);
    blame(gv_result_of(ctx), both);
    gv_count_errors(ctx, sum->wrong);
    keep_picture(ctx, both, sum);
}

static bool expect(gv_check_context *ctx, picture_comparison both)
{
    if (!gv_ok(ctx))
        return false;
    both.format = gv_texel_format_of(both.found->format);
    wrong_pixels sum = compare_all(&both);
    gv_add_to_count(ctx, "texels_checked", (double)both.found->width * both.found->height);
    if (sum.wrong)
        report(ctx, &both, &sum);
    else
        gv_expect(ctx, true, both.found->code, "The picture was right.");
    return !sum.wrong;
}

bool gv_expect_picture(gv_check_context *ctx, const gv_found_picture *found, gv_expected_picture expected)
{
    return expect(ctx, (picture_comparison){.found = found, .expected = expected});
}

bool gv_expect_repeat(gv_check_context *ctx, const gv_found_picture *found, const uint8_t *first)
{
    return expect(
        ctx, (picture_comparison){.found = found, .expected = {found->width, found->height, NULL}, .first = first});
}

void gv_blame_core_if_changed(gv_check_context *ctx, const gv_found_picture *found, const uint8_t *other)
{
    if (memcmp(found->texels, other, gv_picture_bytes(found)) != 0)
        gv_blame_feature(gv_result_of(ctx), found->code, NULL);
}

void gv_add_to_count(gv_check_context *ctx, const char *name, double amount)
{
    double before = gv_result_metric(gv_result_of(ctx), name);
    gv_measure(ctx, amount + (isnan(before) ? 0 : before), "", "%s", name);
}
