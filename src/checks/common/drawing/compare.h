/* Compares a picture that a GPU made with what it must hold, and reports a wrong one. */
#ifndef GV_CHECKS_COMMON_DRAWING_COMPARE_H
#define GV_CHECKS_COMMON_DRAWING_COMPARE_H

#include "checks/common/context.h"
#include "checks/common/drawing/texel.h"

extern const gv_code gv_code_wrong_texel, gv_code_wrong_pixel, gv_code_wrong_sample_count;

typedef struct gv_found_picture {
    const char *what;    /* a noun phrase, such as "the depth of the depth tests" */
    const char *feature; /* the Vulkan feature or format that a wrong picture blames; NULL is the core */
    const gv_code *code;
    gv_format_id format;
    uint32_t width, height;
    const uint8_t *texels; /* row by row, without gaps */
} gv_found_picture;

/* The expected picture repeats across the found one, whose sides are multiples of its own. */
typedef struct gv_expected_picture {
    uint32_t width, height;
    const gv_bounded *texels;
} gv_expected_picture;

bool gv_expect_picture(gv_check_context *ctx, const gv_found_picture *found, gv_expected_picture expected);

/* Vulkan promises that the same commands give the same bits, even where it does not say which. */
bool gv_expect_repeat(gv_check_context *ctx, const gv_found_picture *found, const uint8_t *first);

/* For a picture that was wrong: its feature is not the cause if the same commands gave `other` another time. */
void gv_blame_core_if_changed(gv_check_context *ctx, const gv_found_picture *found, const uint8_t *other);

static inline size_t gv_picture_bytes(const gv_found_picture *found)
{
    return (size_t)found->width * found->height * gv_texel_format_of(found->format)->bytes;
}

/* Adds to a metric that counts. */
void gv_add_to_count(gv_check_context *ctx, const char *name, double amount);

#endif
