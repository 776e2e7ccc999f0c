/*
 * Clears, copies and blits between two images, which the host follows texel by texel. The images can be drawn to, so a
 * driver keeps them compressed, and they hold flat, smooth and noisy parts.
 */
#include "checks/graphics/vulkan/checks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    SIDE = 96,
    TEXELS = SIDE * SIDE,
    STEPS = 8,
};

static const gv_format_id formats[] = {GV_R8G8B8A8_UNORM,      GV_R8_UINT,          GV_R16_UINT, GV_R8G8B8A8_UINT,
                                       GV_R16G16B16A16_SFLOAT, GV_R32G32B32A32_UINT};
static const VkImageSubresourceLayers colour = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

typedef struct tracked_image {
    gv_image image;
    gv_bounded *texels;
} tracked_image;

static int32_t below(gv_workspace *space, int32_t bound)
{
    return (int32_t)gv_rng_below(gv_rng_of(space->ctx), (uint64_t)bound);
}

static void upload(gv_workspace *space, tracked_image *to)
{
    const gv_texel_format *format = gv_texel_format_of(to->image.desc.format);
    uint8_t *data = gv_case_memory(space, TEXELS, format->bytes);
    if (!data)
        return;
    gv_random_texels(format, gv_rng_of(space->ctx), data, TEXELS);
    for (size_t i = 0; i < TEXELS; i++) {
        /* Two of three bands repeat one texel, and the second of them counts up in its lowest bits. */
        size_t band = i / (16 * (size_t)SIDE), start = band * 16 * SIDE;
        if (band % 3 && i > start)
            memcpy(data + i * format->bytes, data + start * format->bytes, format->bytes);
        if (band % 3 == 2)
            gv_write_field(data + i * format->bytes, 0, 4, (uint32_t)i / 2);
        gv_decode_texel(format, data + i * format->bytes, to->texels[i].value);
    }
    gv_upload_image(space, &to->image, data);
}

static void clear(gv_workspace *space, tracked_image *to)
{
    const gv_texel_format *format = gv_texel_format_of(to->image.desc.format);
    uint8_t bits[sizeof(VkClearColorValue)];
    gv_bounded texel = {0};
    gv_random_texels(format, gv_rng_of(space->ctx), bits, 1);
    gv_decode_texel(format, bits, texel.value);
    gv_allow_for_storing(format, &texel);
    for (size_t i = 0; i < TEXELS; i++)
        to->texels[i] = texel;
    VkClearColorValue value = gv_clear_colour(to->image.desc.format, texel.value);
    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    gv_use_image(space, &to->image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    GV_RECORD(space, vkCmdClearColorImage, to->image.handle, to->image.layout, &value, 1, &all);
}

static VkOffset3D place_for(gv_workspace *space, int32_t width, int32_t height)
{
    int32_t x = below(space, SIDE - width + 1);
    return (VkOffset3D){x, below(space, SIDE - height + 1), 0};
}

static gv_bounded *texel_at(const tracked_image *image, VkOffset3D corner, int32_t x, int32_t y)
{
    return &image->texels[(corner.y + y) * SIDE + corner.x + x];
}

static void copy(gv_workspace *space, const tracked_image *from, tracked_image *to, int32_t width, int32_t height)
{
    VkImageCopy region = {
        .srcSubresource = colour, .dstSubresource = colour, .extent = {(uint32_t)width, (uint32_t)height, 1}};
    region.srcOffset = place_for(space, width, height);
    region.dstOffset = place_for(space, width, height);
    for (int32_t i = 0; i < width * height; i++)
        *texel_at(to, region.dstOffset, i % width, i / width) = *texel_at(from, region.srcOffset, i % width, i / width);
    GV_RECORD(space, vkCmdCopyImage, from->image.handle, from->image.layout, to->image.handle, to->image.layout, 1,
              &region);
}

/* The mean of two by two texels, within 4 steps of 8 bits and what the device's subtexels allow. */
static gv_bounded shrink(const gv_gpu *gpu, const tracked_image *from, VkOffset3D corner, int32_t x, int32_t y)
{
    uint32_t bits = gv_vk_physical(gpu->physical)->properties.limits.subTexelPrecisionBits;
    gv_bounded mean = {0};
    for (int i = 0; i < 16; i++) {
        const gv_bounded *texel = texel_at(from, corner, 2 * x + i % 2, 2 * y + i / 2 % 2);
        mean.value[i / 4] += texel->value[i / 4] / 4;
        mean.error[i / 4] += (texel->error[i / 4] + 4 / 255.0 + ldexp(2, -(int)bits)) / 4;
    }
    return mean;
}

/* Upside down, and either doubled with the nearest texel or halved with a linear filter. */
static void blit(gv_workspace *space, const tracked_image *from, tracked_image *to, int32_t width, int32_t height,
                 bool linear)
{
    int32_t wide = linear ? width : 2 * width, high = linear ? height : 2 * height;
    int32_t source_wide = linear ? 2 * width : width, source_high = linear ? 2 * height : height;
    VkOffset3D source = place_for(space, source_wide, source_high), target = place_for(space, wide, high);
    for (int32_t i = 0; i < wide * high; i++) {
        int32_t x = i % wide, y = i / wide;
        gv_bounded *texel = texel_at(to, target, x, high - 1 - y);
        *texel = linear ? shrink(space->gpu, from, source, x, y) : *texel_at(from, source, x / 2, y / 2);
        gv_allow_for_storing(gv_texel_format_of(to->image.desc.format), texel);
    }
    VkImageBlit region = {colour,
                          {source, {source.x + source_wide, source.y + source_high, 1}},
                          colour,
                          {{target.x, target.y + high, 0}, {target.x + wide, target.y, 1}}};
    GV_RECORD(space, vkCmdBlitImage, from->image.handle, from->image.layout, to->image.handle, to->image.layout, 1,
              &region, linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
}

static void take_step(gv_workspace *space, tracked_image *from, tracked_image *to, int step)
{
    gv_format_id format = to->image.desc.format;
    int32_t width = 8 + below(space, SIDE / 2 - 7), height = 8 + below(space, SIDE / 2 - 7);
    gv_use_image(space, &from->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    gv_use_image(space, &to->image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    if (step % 3 == 0 || !space->draws ||
        !gv_format_offers(space->gpu, format, VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT))
        copy(space, from, to, width, height);
    else
        blit(space, from, to, width, height, format == GV_R8G8B8A8_UNORM && step % 3 == 2);
}

static void test_format(gv_workspace *space, gv_format_id format)
{
    gv_image_desc desc = {format, VK_IMAGE_VIEW_TYPE_2D, SIDE, SIDE,
                          .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    if (!gv_image_is_offered(space->gpu, desc))
        desc.usage = VK_IMAGE_USAGE_SAMPLED_BIT;
    tracked_image pair[2];
    for (int i = 0; i < 2; i++)
        pair[i] = (tracked_image){gv_create_image(space, desc), gv_case_memory(space, TEXELS, sizeof(gv_bounded))};
    if (!gv_ok(space->ctx))
        return;
    upload(space, &pair[0]);
    clear(space, &pair[1]);
    for (int step = 0; step < STEPS; step++)
        take_step(space, &pair[step % 2], &pair[1 - step % 2], step);
    const uint8_t *found[] = {gv_download_image(space, &pair[0].image, colour.aspectMask),
                              gv_download_image(space, &pair[1].image, colour.aspectMask)};
    bool right = gv_run_workspace(space);
    for (int i = 0; i < 2 && right; i++) {
        char what[128];
        const char *name = gv_texel_format_of(format)->name;
        snprintf(what, sizeof what, "%s image of %s after copies and blits", i ? "a cleared" : "an uploaded", name);
        right = gv_expect_picture_or_rerun(
            space, &(gv_found_picture){what, name, &gv_code_wrong_texel, format, SIDE, SIDE, found[i]},
            (gv_expected_picture){SIDE, SIDE, pair[i].texels});
    }
    gv_clear_workspace(space);
}

static void run(gv_check_context *ctx)
{
    gv_workspace *space = gv_begin_graphics(ctx);
    while (gv_next_round(ctx))
        for (size_t i = 0; i < GV_COUNT(formats) && gv_may_run_case(ctx); i++)
            test_format(space, formats[i]);
}

const gv_graphics_check gv_graphics_copies = {
    .check.info = {.id = "graphics.copies",
                   .summary = "Clears, copies and blits of images that the driver may compress keep every texel"},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.001, .standard = 0.02, .full = 1},
    .check.run = run,
};
