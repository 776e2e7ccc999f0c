/* The texture units of every compute unit: each format, each shape, address modes, filters and compressed blocks. */
#include "checks/common/features.h"
#include "checks/graphics/blocks.h"
#include "checks/graphics/vulkan/lookups.h"

#include <math.h>
#include <stdio.h>

extern const gv_spirv gv_shader_texture_flat, gv_shader_texture_array, gv_shader_texture_volume, gv_shader_texture_cube,
    gv_shader_texture_uint, gv_shader_texture_sint;

enum {
    MOST_TEXTURES = 64,
    RANDOM_ROWS = 12, /* of samples, and of gathers */
};

typedef struct texture_list {
    gv_check_context *ctx;
    const gv_graphics_check *check;
    gv_texture items[MOST_TEXTURES];
    size_t count;
} texture_list;

typedef struct texture_cases {
    void (*list)(texture_list *list);
} texture_cases;

static const gv_spirv *shader_for(const gv_texture *texture)
{
    static const gv_spirv *const by_shape[] = {&gv_shader_texture_flat, &gv_shader_texture_array,
                                               &gv_shader_texture_volume, &gv_shader_texture_cube};
    gv_texel_kind kind = gv_texel_format_of(texture->format)->kind;
    return kind == GV_TEXEL_UINT   ? &gv_shader_texture_uint
           : kind == GV_TEXEL_SINT ? &gv_shader_texture_sint
                                   : by_shape[texture->shape];
}

/* Only a queue that draws can upload depths. */
static void offer(texture_list *list, gv_tier tier, gv_texture texture)
{
    const gv_gpu *gpu = gv_gpu_of(list->ctx);
    const VkPhysicalDeviceLimits *limits = &gv_vk_physical(gpu->physical)->properties.limits;
    texture.subtexel_bits = limits->subTexelPrecisionBits;
    texture.mipmap_bits = limits->mipmapPrecisionBits;
    if (gv_includes_tier(list->ctx, list->check, tier) && gv_image_is_offered(gpu, gv_image_of_texture(&texture)) &&
        (!texture.linear || gv_format_offers(gpu, texture.format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT)) &&
        (!gv_texel_format_of(texture.format)->has_depth || gv_drawing_queue(gpu)))
        list->items[list->count++] = texture;
}

static void list_formats(texture_list *list)
{
    for (gv_format_id id = GV_R8_UNORM; id <= GV_D32_SFLOAT; id++) {
        gv_tier tier = id == GV_R8G8B8A8_SRGB || id == GV_R16G16B16A16_SFLOAT ? GV_TIER_QUICK
                       : id == GV_R8G8B8A8_UINT || id == GV_R16G16_SINT       ? GV_TIER_SOFTWARE
                                                                              : GV_TIER_ALL;
        if (id != GV_R32G32B32_SFLOAT)
            offer(list, tier, (gv_texture){id, GV_TEXTURE_ARRAY, {20, 12, 3}, .levels = 3});
    }
}

static void list_samplers(texture_list *list)
{
    static const gv_format_id filtered[] = {GV_R8G8B8A8_SRGB, GV_R16G16B16A16_SFLOAT, GV_R32G32B32A32_SFLOAT,
                                            GV_B10G11R11_UFLOAT_PACK32};
    for (gv_texture_shape shape = GV_TEXTURE_FLAT; shape <= GV_TEXTURE_CUBE; shape++) {
        static const uint32_t slices[] = {1, 2, 8, 6};
        for (uint32_t kind = 0; kind < 8; kind++) {
            gv_texture texture = {GV_R8G8B8A8_UNORM, shape, {16, 16, slices[shape]}, 3, .address = kind / 2,
                                  .linear = kind % 2};
            if (shape != GV_TEXTURE_CUBE || texture.address == GV_CLAMP)
                offer(list, kind == 2 * shape + 1 || kind == 4 ? GV_TIER_SOFTWARE : GV_TIER_ALL, texture);
        }
    }
    for (size_t i = 0; i < GV_COUNT(filtered); i++)
        offer(list, GV_TIER_ALL, (gv_texture){filtered[i], GV_TEXTURE_FLAT, {32, 16, 1}, 3, .linear = true});
}

static void list_compressed(texture_list *list)
{
    for (gv_format_id id = GV_BC1_RGBA_UNORM_BLOCK; id < GV_FORMAT_COUNT; id++) {
        bool usual = id == GV_BC7_UNORM_BLOCK || id == GV_ETC2_R8G8B8A8_UNORM_BLOCK || id == GV_ASTC_4x4_UNORM_BLOCK;
        offer(list,
              usual                      ? GV_TIER_QUICK
              : id == GV_BC3_UNORM_BLOCK ? GV_TIER_SOFTWARE
                                         : GV_TIER_ALL,
              (gv_texture){id, GV_TEXTURE_ARRAY, {48, 36, 1}, .levels = 1});
    }
}

static void fill_blocks(const gv_texture *texture, gv_rng *rng, uint8_t *block, gv_bounded *texels)
{
    const gv_texel_format *format = gv_texel_format_of(texture->format);
    bool (*make)(gv_format_id, gv_rng *, uint8_t *, gv_bounded *) =
        format->needs == GV_CAN_TEXTURE_BC     ? gv_make_bc_block
        : format->needs == GV_CAN_TEXTURE_ETC2 ? gv_make_etc_block
                                               : gv_make_astc_block;
    for (uint32_t top = 0; top < texture->size[1]; top += format->block_height) {
        for (uint32_t left = 0; left < texture->size[0]; left += format->block_width, block += format->bytes) {
            gv_bounded decoded[GV_MAX_BLOCK_TEXELS];
            gv_rng_fill(rng, block, format->bytes);
            bool known = make(texture->format, rng, block, decoded);
            for (uint32_t i = 0; i < format->block_width * format->block_height; i++) {
                uint32_t x = left + i % format->block_width, y = top + i / format->block_width;
                if (x < texture->size[0] && y < texture->size[1])
                    texels[y * texture->size[0] + x] =
                        known ? decoded[i] : (gv_bounded){.error = {INFINITY, INFINITY, INFINITY, INFINITY}};
            }
        }
    }
}

static void fill_level(const gv_texture *texture, uint32_t count, gv_rng *rng, uint8_t *data, gv_bounded *texels)
{
    const gv_texel_format *format = gv_texel_format_of(texture->format);
    if (format->needs) {
        fill_blocks(texture, rng, data, texels);
        return;
    }
    gv_random_texels(format, rng, data, count);
    for (uint32_t i = 0; i < count; i++) {
        texels[i] = gv_read_texel(format, data + (size_t)i * format->bytes);
        for (int c = 1; format->has_depth && c < 4; c++)
            texels[i].error[c] = INFINITY;
    }
}

/* Gives the texture random texels, and returns their bits. NULL after an error. */
static const uint8_t *fill(gv_workspace *space, gv_texture *texture, uint32_t *texel_count)
{
    gv_image_desc desc = gv_image_of_texture(texture);
    uint8_t *data = gv_case_memory(space, texture->levels, gv_level_bytes(&desc, 0)), *next = data;
    *texel_count = 0;
    for (uint32_t level = 0; level < texture->levels; level++) {
        uint32_t count = gv_level_texels(texture, level);
        gv_bounded *texels = gv_case_memory(space, count, sizeof *texels);
        if (!texels)
            return NULL;
        fill_level(texture, count, gv_rng_of(space->ctx), next, texels);
        texture->texels[level] = texels;
        next += gv_level_bytes(&desc, level);
        *texel_count += count;
    }
    return data;
}

static void verify(gv_check_context *ctx, gv_units *units, const gv_texture *texture, const gv_lookups *lookups)
{
    static const char *const shapes[] = {"2D", "array", "3D", "cube"}, *const modes[] = {"repeated", "mirrored",
                                                                                         "clamped", "bordered"};
    const gv_texel_format *format = gv_texel_format_of(texture->format);
    const char *const kinds[] = {"fetches", texture->linear ? "filtered samples" : "nearest samples", "gathers"};
    const uint32_t ends[] = {0, lookups->fetch_end, lookups->sample_end, lookups->count};
    char source[128], what[160];
    snprintf(source, sizeof source, "a %s %s texture of %s", modes[texture->address], shapes[texture->shape],
             format->name);
    bool right = true;
    for (size_t i = 0; i < GV_COUNT(kinds) && right; i++) {
        snprintf(what, sizeof what, "the %s from %s", kinds[i], source);
        gv_found_picture picture = {what, format->name, &gv_code_wrong_texel, gv_widest_format(texture->format),
                                    .width = texture->size[0]};
        right = gv_expect_lookups(ctx, lookups, ends[i], ends[i + 1], picture);
    }
    if (!right && format->needs)
        gv_blame_feature(gv_result_of(ctx), &gv_code_wrong_texel, gv_capability_name(format->needs));
    snprintf(what, sizeof what, "the lookups from %s", source);
    gv_expect_same_lookups(ctx, units, lookups, what);
}

static void test_texture(gv_workspace *space, gv_units *units, gv_texture texture)
{
    gv_rng *rng = gv_rng_of(space->ctx);
    uint32_t texel_count, row = texture.size[0];
    const uint8_t *data = fill(space, &texture, &texel_count);
    gv_lookups lookups = {.shader = shader_for(&texture)};
    lookups.fetch_end = texture.linear ? 0 : (uint32_t)gv_round_up(texel_count, row);
    lookups.sample_end = lookups.fetch_end + (texture.linear ? 2U : 1U) * RANDOM_ROWS * row;
    lookups.count = lookups.sample_end + (texture.linear || texture.shape == GV_TEXTURE_VOLUME ? 0 : RANDOM_ROWS * row);
    if (!data || !gv_allocate_lookups(space, &lookups))
        return;
    for (uint32_t i = 0; i < lookups.count; i++)
        lookups.expected[i] = i < lookups.fetch_end    ? gv_make_fetch(&texture, i, &lookups.list[i])
                              : i < lookups.sample_end ? gv_make_sample(&texture, rng, &lookups.list[i])
                                                       : gv_make_gather(&texture, rng, &lookups.list[i]);
    gv_record_texture_lookups(space, &lookups, &texture, data);
    if (gv_run_workspace(space))
        verify(space->ctx, units, &texture, &lookups);
    gv_clear_workspace(space);
}

/* NULL after an error. */
static const texture_list *list_textures(gv_check_context *ctx, const gv_graphics_check *check)
{
    texture_list *list = gv_scratch(ctx, 1, sizeof *list);
    if (!list)
        return NULL;
    list->ctx = ctx;
    list->check = check;
    ((const texture_cases *)check->cases)->list(list);
    return list;
}

static void order(gv_check_context *ctx, const gv_graphics_check *check)
{
    const texture_list *list = list_textures(ctx, check);
    for (size_t i = 0; list && i < list->count; i++)
        gv_order_pipeline(ctx, &(gv_pipeline_desc){.shader = shader_for(&list->items[i])});
}

static void run(gv_check_context *ctx, const gv_graphics_check *check)
{
    const texture_list *list = list_textures(ctx, check);
    if (list && !list->count)
        gv_skip(ctx, "the device has no such texture format enabled");
    gv_workspace *space = gv_begin_graphics(ctx);
    gv_units *units = gv_new_units(ctx);
    if (!list || !gv_ok(ctx))
        return;
    gv_measure(ctx, (double)list->count, "", "cases");
    while (gv_next_round(ctx))
        for (size_t i = 0; i < list->count && gv_may_run_case(ctx); i++)
            test_texture(space, units, list->items[i]);
    gv_report_units(ctx, units);
}

static void run_formats(gv_check_context *ctx)
{
    run(ctx, &gv_graphics_textures);
}

static void run_samplers(gv_check_context *ctx)
{
    run(ctx, &gv_graphics_sampling);
}

static void run_compressed(gv_check_context *ctx)
{
    run(ctx, &gv_graphics_compressed);
}

const gv_graphics_check gv_graphics_textures = {
    .check.info = {.id = "graphics.textures",
                   .summary =
                       "Every compute unit fetches, samples and gathers the right texels in each class of format",
                   .preset = GV_PRESET_QUICK},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.001, .standard = 0.04, .full = 2},
    .check.run = run_formats,
    .order = order,
    .cases = &(const texture_cases){list_formats},
};

const gv_graphics_check gv_graphics_sampling = {
    .check.info = {.id = "graphics.sampling",
                   .summary = "Address modes, mip levels and filters are right in 2D, array, 3D and cube textures"},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.001, .standard = 0.03, .full = 2},
    .check.run = run_samplers,
    .order = order,
    .cases = &(const texture_cases){list_samplers},
};

const gv_graphics_check gv_graphics_compressed = {
    .check.info = {.id = "graphics.compressed",
                   .summary = "Every compute unit decodes BC, ETC2 and ASTC blocks rightly, where they are offered",
                   .preset = GV_PRESET_QUICK},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.001, .standard = 0.02, .full = 2},
    .check.run = run_compressed,
    .order = order,
    .cases = &(const texture_cases){list_compressed},
};
