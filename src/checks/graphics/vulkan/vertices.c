/* Vertex formats: each attribute of each vertex becomes a pixel. Vulkan requires all of these formats. */
#include "checks/common/drawing/vulkan/render.h"
#include "checks/graphics/vulkan/checks.h"

#include <stdio.h>

extern const gv_spirv gv_shader_attributes_vertex, gv_shader_attributes_fragment;

/* As in shaders/graphics/attributes.vert, whose inputs are 11 floats, 3 unsigned and 2 signed integers. */
/* clang-format off */
#define ATTRIBUTES(ONE) \
    ONE(0, R8_UNORM) ONE(1, R8G8_SNORM) ONE(2, R8G8B8A8_UNORM) ONE(3, B8G8R8A8_UNORM) ONE(4, A2B10G10R10_UNORM_PACK32) \
    ONE(5, R16G16_UNORM) ONE(6, R16G16_SNORM) ONE(7, R16G16_SFLOAT) ONE(8, R16G16B16A16_SFLOAT) ONE(9, R32_SFLOAT) \
    ONE(10, R32G32B32_SFLOAT) ONE(11, R8G8B8A8_UINT) ONE(12, R16G16B16A16_UINT) ONE(13, R32G32B32A32_UINT) \
    ONE(14, R8G8B8A8_SINT) ONE(15, R16G16_SINT)
#define FORMAT(number, name) GV_##name,
#define DESCRIPTION(number, name) {number, 0, VK_FORMAT_##name, (number) * SLOT_BYTES},
/* clang-format on */

static const gv_format_id formats[] = {ATTRIBUTES(FORMAT)};

enum {
    SLOT_BYTES = 16,
    VERTEX_BYTES = GV_COUNT(formats) * SLOT_BYTES,
    ROWS = 4,
    VERTICES = ROWS * GV_SCENE_SIDE,
};

static const VkVertexInputAttributeDescription attributes[] = {ATTRIBUTES(DESCRIPTION)};
static const VkVertexInputBindingDescription binding = {0, VERTEX_BYTES, VK_VERTEX_INPUT_RATE_VERTEX};
static const VkPipelineVertexInputStateCreateInfo input = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    .vertexBindingDescriptionCount = 1,
    .pVertexBindingDescriptions = &binding,
    .vertexAttributeDescriptionCount = GV_COUNT(attributes),
    .pVertexAttributeDescriptions = attributes,
};
static const gv_pipeline_desc desc = {&gv_shader_attributes_vertex, &gv_shader_attributes_fragment, &input,
                                      .points = true, .targets.colours = {GV_R32G32B32A32_UINT}};

static const uint8_t *record(gv_workspace *space, const uint8_t *vertices)
{
    const gv_pipeline *pipeline = gv_load_pipeline(space->ctx, &desc);
    gv_view buffer =
        gv_case_buffer(space, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, vertices, (uint64_t)VERTICES * VERTEX_BYTES);
    const gv_scene *blank = gv_case_memory(space, 1, sizeof *blank);
    if (!gv_ok(space->ctx))
        return NULL;
    gv_framebuffer framebuffer;
    gv_create_framebuffer(space, pipeline, desc.targets, GV_SCENE_SIDE, &framebuffer);
    gv_begin_pass(space, &framebuffer, blank);
    GV_RECORD(space, vkCmdBindPipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->kernel.pipeline);
    GV_RECORD(space, vkCmdSetViewport, 0, 1, &(VkViewport){0, 0, GV_SCENE_SIDE, GV_SCENE_SIDE, 0, 1});
    GV_RECORD(space, vkCmdSetScissor, 0, 1, &(VkRect2D){.extent = {GV_SCENE_SIDE, GV_SCENE_SIDE}});
    GV_RECORD(space, vkCmdBindVertexBuffers, 0, 1, &gv_vk_buffer(buffer.buffer)->handle, &(VkDeviceSize){0});
    GV_RECORD(space, vkCmdDraw, VERTICES, GV_COUNT(formats), 0, 0);
    gv_end_pass(space);
    return gv_download_image(space, framebuffer.images, VK_IMAGE_ASPECT_COLOR_BIT);
}

/* Every pixel holds fresh random bits, which proves that the draw ran. */
static void run_round(gv_workspace *space)
{
    uint8_t *vertices = gv_case_memory(space, VERTICES, VERTEX_BYTES);
    gv_bounded *expected = gv_case_memory(space, GV_SCENE_PIXELS, sizeof *expected);
    for (size_t i = 0; expected && i < GV_SCENE_PIXELS; i++) {
        const gv_texel_format *format = gv_texel_format_of(formats[i / VERTICES]);
        uint8_t *slot = vertices + i % VERTICES * VERTEX_BYTES + i / VERTICES * SLOT_BYTES;
        gv_random_texels(format, gv_rng_of(space->ctx), slot, 1);
        expected[i] = gv_read_texel(format, slot);
    }
    const uint8_t *found = record(space, vertices);
    if (!gv_run_workspace(space))
        return;
    for (size_t i = 0; i < GV_COUNT(formats); i++) {
        char what[128];
        const char *name = gv_texel_format_of(formats[i])->name;
        snprintf(what, sizeof what, "the vertex attributes of %s", name);
        gv_found_picture picture = {what,
                                    name,
                                    &gv_code_wrong_pixel,
                                    gv_widest_format(formats[i]),
                                    GV_SCENE_SIDE,
                                    ROWS,
                                    found + i * VERTICES * SLOT_BYTES};
        gv_expect_picture_or_rerun(space, &picture,
                                   (gv_expected_picture){GV_SCENE_SIDE, ROWS, expected + i * VERTICES});
    }
}

static void order(gv_check_context *ctx, const gv_graphics_check *check)
{
    (void)check;
    if (gv_drawing_queue(gv_gpu_of(ctx)))
        gv_order_pipeline(ctx, &desc);
}

static void run(gv_check_context *ctx)
{
    gv_workspace *space = gv_begin_drawing(ctx);
    while (gv_next_round(ctx)) {
        run_round(space);
        gv_clear_workspace(space);
    }
}

const gv_graphics_check gv_graphics_vertices = {
    .check.info = {.id = "graphics.vertices", .summary = "Vertex attributes arrive rightly in each class of format"},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.001, .standard = 0.005, .full = 0.5},
    .check.run = run,
    .order = order,
};
