/* Storage images: a kernel loads each texel and stores another in its place, and many invocations apply atomics. */
#include "checks/graphics/vulkan/lookups.h"

#include <stdio.h>
#include <string.h>

extern const gv_spirv gv_shader_storage_r32ui, gv_shader_storage_rgba8, gv_shader_storage_rgba16f,
    gv_shader_storage_rgba32ui;

/* The last two are as in shaders/graphics/storage.comp. */
enum {
    WIDTH = 160,
    HEIGHT = 96,
    TEXELS = WIDTH * HEIGHT,
    ATOMICS_PER_TEXEL = 32,
    EXCHANGE_TEXELS = 0,
    ATOMIC_ROWS = 8,
};

static const struct storage_case {
    gv_format_id format;
    const gv_spirv *shader;
} cases[] = {
    {GV_R32_UINT, &gv_shader_storage_r32ui},
    {GV_R8G8B8A8_UNORM, &gv_shader_storage_rgba8},
    {GV_R16G16B16A16_SFLOAT, &gv_shader_storage_rgba16f},
    {GV_R32G32B32A32_UINT, &gv_shader_storage_rgba32ui},
};

static gv_image_desc describe(gv_format_id format, uint32_t height)
{
    return (gv_image_desc){format, VK_IMAGE_VIEW_TYPE_2D, WIDTH, height, .usage = VK_IMAGE_USAGE_STORAGE_BIT};
}

/* Uploads the texels, launches, and returns where the image will lie afterwards. */
static const uint8_t *record(gv_workspace *space, const struct storage_case *test, uint32_t height,
                             const uint8_t *texels, gv_launch launch)
{
    gv_image image = gv_create_image(space, describe(test->format, height));
    gv_upload_image(space, &image, texels);
    gv_use_image(space, &image, VK_IMAGE_LAYOUT_GENERAL);
    VkDescriptorImageInfo info = {.imageView = image.view, .imageLayout = image.layout};
    launch.groups[0] = (uint32_t)(launch.work / GV_IMAGE_GROUP_SIZE);
    gv_launch_with_image(
        space, test->shader,
        (VkWriteDescriptorSet){.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .pImageInfo = &info}, launch);
    return gv_download_image(space, &image, VK_IMAGE_ASPECT_COLOR_BIT);
}

static bool expect(gv_workspace *space, const char *work, gv_format_id format, gv_found_picture found,
                   const gv_bounded *expected)
{
    char what[128];
    snprintf(what, sizeof what, "the %s a storage image of %s", work, gv_texel_format_of(format)->name);
    found.what = what;
    found.feature = gv_texel_format_of(format)->name;
    found.code = &gv_code_wrong_texel;
    found.width = WIDTH;
    return gv_expect_picture_or_rerun(space, &found, (gv_expected_picture){WIDTH, found.height, expected});
}

static void exchange_texels(gv_workspace *space, const struct storage_case *test)
{
    const gv_texel_format *format = gv_texel_format_of(test->format);
    uint8_t *texels = gv_case_memory(space, 2 * (size_t)TEXELS, format->bytes);
    gv_bounded *expected = gv_case_memory(space, 2 * (size_t)TEXELS, sizeof *expected);
    gv_view stored = gv_stage(space, TEXELS * sizeof(VkClearColorValue)),
            loaded = gv_stage(space, gv_view_size(stored));
    if (!gv_ok(space->ctx))
        return;
    gv_random_texels(format, gv_rng_of(space->ctx), texels, 2 * (size_t)TEXELS);
    VkClearColorValue *words = gv_view_data(stored);
    for (size_t i = 0; i < TEXELS; i++) {
        gv_bounded *after = &expected[TEXELS + i];
        expected[i] = gv_read_texel(format, texels + i * format->bytes);
        gv_decode_texel(format, texels + (TEXELS + i) * format->bytes, after->value);
        gv_allow_for_storing(format, after);
        words[i] = gv_clear_colour(test->format, after->value);
    }
    const uint32_t arguments[] = {WIDTH, EXCHANGE_TEXELS, 0};
    const uint8_t *left = record(
        space, test, HEIGHT, texels,
        (gv_launch){
            .views = {stored, loaded}, .arguments = arguments, .argument_bytes = sizeof arguments, .work = TEXELS});
    if (gv_run_workspace(space) &&
        expect(space, "loads from", test->format,
               (gv_found_picture){
                   .format = gv_widest_format(test->format), .height = HEIGHT, .texels = gv_view_data(loaded)},
               expected))
        expect(space, "stores to", test->format,
               (gv_found_picture){.format = test->format, .height = HEIGHT, .texels = left}, expected + TEXELS);
}

static uint32_t apply_atomic(uint32_t texel, uint32_t index, uint32_t salt)
{
    uint32_t word = gv_hash32(index + salt), bit = 1U << (word & 31), x = index % WIDTH, own = gv_hash32(x + salt);
    const uint32_t results[ATOMIC_ROWS] = {
        texel + word,
        (uint32_t)gv_min(texel, word),
        (uint32_t)gv_max(texel, word),
        texel & ~bit,
        texel | bit,
        texel ^ word,
        own,
        texel == (x & ~1U) ? own | 1 : texel,
    };
    return results[index / WIDTH % ATOMIC_ROWS];
}

static void apply_atomics(gv_workspace *space)
{
    const uint32_t count = WIDTH * ATOMIC_ROWS, salt = gv_random(space->ctx),
                   arguments[] = {WIDTH, !EXCHANGE_TEXELS, salt};
    uint32_t texels[WIDTH * ATOMIC_ROWS];
    gv_rng_fill(gv_rng_of(space->ctx), texels, sizeof texels);
    /* The compare-and-swap finds its value in every other texel. */
    for (uint32_t x = 0; x < WIDTH; x++)
        texels[count - WIDTH + x] = x;
    gv_bounded *expected = gv_case_memory(space, count, sizeof *expected);
    gv_launch launch = {
        .views = {gv_stage(space, sizeof(VkClearColorValue)), gv_stage(space, sizeof(VkClearColorValue))},
        .arguments = arguments,
        .argument_bytes = sizeof arguments,
        .work = (uint64_t)count * ATOMICS_PER_TEXEL};
    const uint8_t *left = record(space, cases, ATOMIC_ROWS, (const uint8_t *)texels, launch);
    if (!gv_run_workspace(space))
        return;
    for (uint32_t index = 0; index < launch.work; index++)
        expected[index % count].value[0] = texels[index % count] = apply_atomic(texels[index % count], index, salt);
    expect(space, "atomic operations on", GV_R32_UINT,
           (gv_found_picture){.format = GV_R32_UINT, .height = ATOMIC_ROWS, .texels = left}, expected);
}

static void order(gv_check_context *ctx, const gv_graphics_check *check)
{
    (void)check;
    for (size_t i = 0; i < GV_COUNT(cases); i++)
        gv_order_pipeline(ctx, &(gv_pipeline_desc){.shader = cases[i].shader, .use = GV_USES_STORAGE});
}

/* Vulkan requires all of these formats. */
static void run(gv_check_context *ctx)
{
    gv_workspace *space = gv_begin_graphics(ctx);
    while (gv_next_round(ctx)) {
        for (size_t i = 0; i <= GV_COUNT(cases) && gv_may_run_case(ctx); i++) {
            if (i < GV_COUNT(cases))
                exchange_texels(space, &cases[i]);
            else
                apply_atomics(space);
            gv_clear_workspace(space);
        }
    }
}

const gv_graphics_check gv_graphics_storage = {
    .check.info = {.id = "graphics.storage",
                   .summary = "Loads, stores and atomic operations on storage images are right"},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.001, .standard = 0.02, .full = 1},
    .check.run = run,
    .order = order,
};
