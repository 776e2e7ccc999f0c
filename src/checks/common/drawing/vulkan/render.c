/* Records a scene's draws, each inside an occlusion query by which it proves that it ran. */
#include "checks/common/drawing/vulkan/render.h"

#include "checks/common/drawing/compare.h"
#include "checks/common/drawing/vulkan/pipelines.h"
#include "checks/common/features.h"
#include "checks/common/stress/units.h"

#include <stdio.h>
#include <string.h>

extern const gv_spirv gv_shader_draw_vertex, gv_shader_draw_float, gv_shader_draw_integer, gv_shader_draw_several;

/* All that a scene's draws read, as it lies in one buffer. */
typedef struct geometry {
    uint32_t long_indices[GV_MAX_VERTICES];
    uint16_t short_indices[GV_MAX_VERTICES];
    gv_vertex vertices[GV_MAX_VERTICES];
    gv_instance_data instances[GV_MAX_INSTANCES];
    union {
        VkDrawIndirectCommand plain;
        VkDrawIndexedIndirectCommand indexed;
    } commands[GV_MAX_DRAWS];
} geometry;

static const VkVertexInputBindingDescription bindings[] = {
    {0, sizeof(gv_vertex), VK_VERTEX_INPUT_RATE_VERTEX},
    {1, sizeof(gv_instance_data), VK_VERTEX_INPUT_RATE_INSTANCE},
};
static const VkVertexInputAttributeDescription attributes[] = {
    {0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(gv_vertex, position)},
    {1, 0, VK_FORMAT_R32_UINT, offsetof(gv_vertex, colour)},
    {2, 1, VK_FORMAT_R32G32_SFLOAT, offsetof(gv_instance_data, shift)},
    {3, 1, VK_FORMAT_R32_UINT, offsetof(gv_instance_data, colour)},
};
static const VkPipelineVertexInputStateCreateInfo vertex_input = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    .vertexBindingDescriptionCount = GV_COUNT(bindings),
    .pVertexBindingDescriptions = bindings,
    .vertexAttributeDescriptionCount = GV_COUNT(attributes),
    .pVertexAttributeDescriptions = attributes,
};

gv_pipeline_desc gv_scene_pipeline(gv_targets targets, const gv_draw_state *state)
{
    const gv_spirv *fragment = gv_colour_count(&targets) > 1                                  ? &gv_shader_draw_several
                               : gv_is_integer_format(gv_texel_format_of(targets.colours[0])) ? &gv_shader_draw_integer
                                                                                              : &gv_shader_draw_float;
    return (gv_pipeline_desc){&gv_shader_draw_vertex, fragment, &vertex_input, .targets = targets, .state = *state};
}

static gv_image_desc attachment(gv_format_id format, uint32_t side, uint32_t samples)
{
    VkImageUsageFlags usage = gv_texel_format_of(format)->has_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                                    : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return (gv_image_desc){format, VK_IMAGE_VIEW_TYPE_2D, side, side, .samples = samples, .usage = usage};
}

bool gv_can_draw(const gv_gpu *gpu, gv_targets targets, const gv_draw_state *state)
{
    const VkPhysicalDeviceLimits *limits = &gv_vk_physical(gpu->physical)->properties.limits;
    uint32_t samples = gv_samples_of(&targets);
    bool can = gv_drawing_queue(gpu) && limits->framebufferColorSampleCounts & samples;
    for (uint32_t i = 0; can && i < gv_colour_count(&targets); i++)
        can = gv_image_is_offered(gpu, attachment(targets.colours[i], GV_SCENE_SIDE, samples)) &&
              (!(state->blended_targets >> i & 1) ||
               gv_format_offers(gpu, targets.colours[i], VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT));
    return can && (!targets.depth || (limits->framebufferDepthSampleCounts & samples &&
                                      gv_image_is_offered(gpu, attachment(targets.depth, GV_SCENE_SIDE, samples))));
}

uint32_t gv_grid_for(gv_check_context *ctx, uint32_t wanted)
{
    return gv_runs_on_cpu(ctx) || (gv_gpu_of(ctx)->borrowed && gv_allowance_bytes(ctx) < 16 * GV_MIB) ? 2 : wanted;
}

void gv_create_framebuffer(gv_workspace *space, const gv_pipeline *pipeline, gv_targets targets, uint32_t side,
                           gv_framebuffer *framebuffer)
{
    *framebuffer = (gv_framebuffer){.targets = targets, .side = side, .pass = pipeline->pass};
    gv_image *images = framebuffer->images;
    uint32_t count = 0, samples = gv_samples_of(&targets);
    for (; count < gv_colour_count(&targets); count++)
        images[count] = gv_create_image(space, attachment(targets.colours[count], side, samples));
    if (targets.depth) {
        framebuffer->depth = &images[count++];
        *framebuffer->depth = gv_create_image(space, attachment(targets.depth, side, samples));
    }
    if (samples > 1) {
        framebuffer->resolved = &images[count];
        *framebuffer->resolved = gv_create_image(space, attachment(targets.colours[0], side, 1));
    }
    framebuffer->attachment_count = count + targets.resolve_in_pass;
    VkImageView views[GV_COUNT(framebuffer->images)];
    for (size_t i = 0; i < GV_COUNT(views); i++)
        views[i] = images[i].view;
    VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = pipeline->pass,
        .attachmentCount = framebuffer->attachment_count,
        .pAttachments = views,
        .width = side,
        .height = side,
        .layers = 1,
    };
    GV_CREATE(space, FRAMEBUFFER, vkCreateFramebuffer, &info, framebuffer->handle);
}

void gv_begin_pass(gv_workspace *space, gv_framebuffer *framebuffer, const gv_scene *scene)
{
    VkClearValue clears[GV_COUNT(framebuffer->images)] = {0};
    for (uint32_t i = 0; i < framebuffer->attachment_count; i++) {
        gv_image *image = &framebuffer->images[i];
        bool is_depth = image == framebuffer->depth;
        gv_use_image(space, image,
                     is_depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
                              : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
        double value[4];
        gv_fragment_colour(image->desc.format, i, scene->clear_colour, value);
        if (is_depth)
            clears[i].depthStencil = (VkClearDepthStencilValue){scene->clear_depth, scene->clear_stencil};
        else
            clears[i].color = gv_clear_colour(image->desc.format, value);
    }
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = framebuffer->pass,
        .framebuffer = framebuffer->handle,
        .renderArea.extent = {framebuffer->side, framebuffer->side},
        .clearValueCount = framebuffer->attachment_count,
        .pClearValues = clears,
    };
    GV_RECORD(space, vkCmdBeginRenderPass, &info, VK_SUBPASS_CONTENTS_INLINE);
    GV_RECORD(space, vkCmdSetBlendConstants, scene->blend_constants);
}

void gv_end_pass(gv_workspace *space)
{
    VkCommandBuffer commands = gv_ok(space->ctx) ? gv_batch_commands(space->batch) : VK_NULL_HANDLE;
    if (commands)
        gv_vk_gpu(space->gpu)->vk.vkCmdEndRenderPass(commands);
}

/* Indices are bound at the buffer's start, since Mesa 22's lavapipe ignores any other offset in an indirect draw. */
static uint32_t first_of(const gv_draw *draw)
{
    return draw->first + (draw->index_bytes == sizeof(uint16_t)
                              ? (uint32_t)(offsetof(geometry, short_indices) / sizeof(uint16_t))
                              : 0U);
}

static gv_view upload_geometry(gv_workspace *space, const gv_scene *scene)
{
    geometry *all = gv_case_memory(space, 1, sizeof *all);
    if (!all)
        return (gv_view){0};
    memcpy(all->vertices, scene->vertices, sizeof all->vertices);
    memcpy(all->instances, scene->instances, sizeof all->instances);
    for (uint32_t i = 0; i < scene->index_count; i++)
        all->long_indices[i] = all->short_indices[i] = (uint16_t)scene->indices[i];
    for (uint32_t i = 0; i < scene->draw_count; i++) {
        const gv_draw *draw = &scene->draws[i];
        all->commands[i].indexed = (VkDrawIndexedIndirectCommand){draw->count, draw->instance_count, first_of(draw),
                                                                  (int32_t)draw->vertex_offset, 0};
    }
    return gv_case_buffer(space, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT, all,
                          sizeof *all);
}

static void record_draw_call(gv_workspace *space, const gv_draw *draw, VkBuffer buffer, uint64_t command)
{
    if (draw->indirect && draw->index_bytes)
        GV_RECORD(space, vkCmdDrawIndexedIndirect, buffer, command, 1, 0);
    else if (draw->indirect)
        GV_RECORD(space, vkCmdDrawIndirect, buffer, command, 1, 0);
    else if (draw->index_bytes)
        GV_RECORD(space, vkCmdDrawIndexed, draw->count, draw->instance_count, first_of(draw),
                  (int32_t)draw->vertex_offset, draw->first_instance);
    else
        GV_RECORD(space, vkCmdDraw, draw->count, draw->instance_count, draw->first, draw->first_instance);
}

static void record_draw(gv_workspace *space, const gv_rendering *rendering, uint32_t number, uint32_t query)
{
    const gv_scene *scene = rendering->scene;
    const gv_draw *draw = &scene->draws[number];
    const gv_vulkan_kernel *pipeline = &rendering->pipelines[number]->kernel;
    VkBuffer buffer = gv_vk_buffer(rendering->geometry.buffer)->handle;
    gv_fragment_constants constants = {scene->salt, draw->noise, draw->keep, draw->shading};
    GV_RECORD(space, vkCmdBindPipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->pipeline);
    GV_RECORD(space, vkCmdPushConstants, pipeline->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof constants,
              &constants);
    GV_RECORD(space, vkCmdSetStencilReference, VK_STENCIL_FACE_FRONT_AND_BACK, draw->reference);
    GV_RECORD(space, vkCmdSetStencilCompareMask, VK_STENCIL_FACE_FRONT_AND_BACK, draw->compare_mask);
    GV_RECORD(space, vkCmdSetStencilWriteMask, VK_STENCIL_FACE_FRONT_AND_BACK, draw->write_mask);
    if (draw->index_bytes)
        GV_RECORD(space, vkCmdBindIndexBuffer, buffer, 0,
                  draw->index_bytes == sizeof(uint16_t) ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);

    GV_RECORD(space, vkCmdBeginQuery, rendering->queries, query,
              space->gpu->enabled & GV_CAN_PRECISE_OCCLUSION ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
    uint32_t scale = scene->stretched ? rendering->grid : 1, across = rendering->grid / scale,
             side = scale * GV_SCENE_SIDE;
    for (uint32_t cell = 0; cell < across * across; cell++) {
        uint32_t x = cell % across * side, y = cell / across * side;
        VkViewport viewport = {(float)x, (float)y, (float)side, (float)side, 0, 1};
        VkRect2D scissor = {{(int32_t)(x + draw->scissor.x), (int32_t)(y + draw->scissor.y)},
                            {scale * draw->scissor.width, scale * draw->scissor.height}};
        GV_RECORD(space, vkCmdSetViewport, 0, 1, &viewport);
        GV_RECORD(space, vkCmdSetScissor, 0, 1, &scissor);
        record_draw_call(space, draw, buffer,
                         offsetof(geometry, commands) + number * sizeof(VkDrawIndexedIndirectCommand));
    }
    GV_RECORD(space, vkCmdEndQuery, rendering->queries, query);
}

static void resolve(gv_workspace *space, gv_image *from, gv_image *to)
{
    const VkImageSubresourceLayers colour = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    VkImageResolve region = {
        .srcSubresource = colour, .dstSubresource = colour, .extent = gv_level_extent(&to->desc, 0)};
    gv_use_image(space, from, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    gv_use_image(space, to, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    GV_RECORD(space, vkCmdResolveImage, from->handle, from->layout, to->handle, to->layout, 1, &region);
}

static void download(gv_workspace *space, gv_framebuffer *framebuffer, struct gv_frame *frame)
{
    if (framebuffer->resolved) {
        if (!framebuffer->targets.resolve_in_pass)
            resolve(space, framebuffer->images, framebuffer->resolved);
        frame->colours[0] = gv_download_image(space, framebuffer->resolved, VK_IMAGE_ASPECT_COLOR_BIT);
        return;
    }
    for (uint32_t i = 0; i < gv_colour_count(&framebuffer->targets); i++)
        frame->colours[i] = gv_download_image(space, &framebuffer->images[i], VK_IMAGE_ASPECT_COLOR_BIT);
    if (framebuffer->depth)
        frame->depth = gv_download_image(space, framebuffer->depth, VK_IMAGE_ASPECT_DEPTH_BIT);
    if (framebuffer->depth && framebuffer->depth->aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
        frame->stencil = gv_download_image(space, framebuffer->depth, VK_IMAGE_ASPECT_STENCIL_BIT);
}

static uint32_t query_count(const gv_rendering *rendering)
{
    return rendering->frames * rendering->scene->draw_count;
}

void gv_record_scene(gv_workspace *space, gv_rendering *rendering)
{
    const gv_scene *scene = rendering->scene;
    for (uint32_t i = 0; i < scene->draw_count; i++) {
        gv_pipeline_desc desc = gv_scene_pipeline(scene->targets, scene->draws[i].state);
        rendering->pipelines[i] = gv_load_pipeline(space->ctx, &desc);
    }
    rendering->geometry = upload_geometry(space, scene);
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_OCCLUSION,
                                     .queryCount = query_count(rendering)};
    GV_CREATE(space, QUERY_POOL, vkCreateQueryPool, &queries, rendering->queries);
    if (!gv_ok(space->ctx))
        return;
    gv_create_framebuffer(space, rendering->pipelines[0], scene->targets, rendering->grid * GV_SCENE_SIDE,
                          &rendering->framebuffer);

    VkBuffer buffer = gv_vk_buffer(rendering->geometry.buffer)->handle;
    const VkBuffer buffers[] = {buffer, buffer};
    const VkDeviceSize offsets[] = {offsetof(geometry, vertices), offsetof(geometry, instances)};
    GV_RECORD(space, vkCmdResetQueryPool, rendering->queries, 0, queries.queryCount);
    for (uint32_t number = 0; number < rendering->frames; number++) {
        struct gv_frame *frame = &rendering->read[number];
        frame->began = gv_batch_mark(space->batch);
        gv_begin_pass(space, &rendering->framebuffer, scene);
        GV_RECORD(space, vkCmdBindVertexBuffers, 0, GV_COUNT(buffers), buffers, offsets);
        for (uint32_t i = 0; i < scene->draw_count; i++)
            record_draw(space, rendering, i, number * scene->draw_count + i);
        gv_end_pass(space);
        if (gv_ok(space->ctx)) {
            frame->ended = gv_batch_mark(space->batch);
            download(space, &rendering->framebuffer, frame);
        }
    }
}

static bool verify_picture(gv_check_context *ctx, const gv_rendering *rendering, const char *part, gv_format_id format,
                           const gv_bounded *expected, const uint8_t *first, const uint8_t *repeat)
{
    if (!expected)
        return true;
    char what[160];
    const char *name = gv_texel_format_of(format)->name;
    snprintf(what, sizeof what, "the %s (%s) of %s", part, name, rendering->name);
    uint32_t side = rendering->framebuffer.side;
    gv_found_picture found = {what, rendering->feature, &gv_code_wrong_pixel, format, side, side, first};
    if (!gv_expect_picture(ctx, &found, (gv_expected_picture){GV_SCENE_SIDE, GV_SCENE_SIDE, expected})) {
        if (repeat)
            gv_blame_core_if_changed(ctx, &found, repeat);
        return false;
    }
    found.texels = repeat;
    return !repeat || gv_expect_repeat(ctx, &found, first);
}

static bool verify_counts(gv_workspace *space, const gv_rendering *rendering, const uint64_t *counts)
{
    bool precise = space->gpu->enabled & GV_CAN_PRECISE_OCCLUSION;
    uint64_t cells = (uint64_t)rendering->grid * rendering->grid;
    for (uint32_t query = 0; query < query_count(rendering); query++) {
        uint32_t number = query % rendering->scene->draw_count;
        uint64_t least = cells * rendering->reference.samples[number].least,
                 most = cells * rendering->reference.samples[number].most;
        if (precise ? least <= counts[query] && counts[query] <= most : !least || counts[query])
            continue;
        gv_finding *finding =
            gv_find(space->ctx, &gv_code_wrong_sample_count,
                    "In %s, draw %u counted %llu samples where %llu to %llu were due.", rendering->name, number,
                    (unsigned long long)counts[query], (unsigned long long)least, (unsigned long long)most);
        gv_set_number(gv_evidence(finding), "expected", (double)least);
        gv_set_number(gv_evidence(finding), "found", (double)counts[query]);
        bool right_if_imprecise = !least || counts[query];
        gv_blame_feature(gv_result_of(space->ctx), &gv_code_wrong_sample_count,
                         right_if_imprecise ? gv_capability_name(GV_CAN_PRECISE_OCCLUSION) : NULL);
        return false;
    }
    return true;
}

/* A random scene's stencil and depth tests may reject every sample. */
static bool must_count_samples(const gv_rendering *rendering)
{
    for (uint32_t i = 0; i < rendering->scene->draw_count; i++)
        if (rendering->reference.samples[i].least)
            return true;
    return false;
}

/* NULL if the draws did not run. It does not wait, since that could take for ever on a device that dropped them. */
static const uint64_t *read_counts(gv_workspace *space, const gv_rendering *rendering)
{
    uint32_t count = query_count(rendering);
    uint64_t *counts = gv_case_memory(space, count, sizeof *counts), any = 0;
    if (!counts)
        return NULL;
    VkResult result = GV_VK_CALL(space->gpu, vkGetQueryPoolResults, rendering->queries, 0, count,
                                 count * sizeof *counts, counts, sizeof *counts, VK_QUERY_RESULT_64_BIT);
    if (result != VK_NOT_READY && !gv_vk(space->ctx, result, "vkGetQueryPoolResults"))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        any |= counts[i];
    if (result == VK_SUCCESS && (any || !must_count_samples(rendering)))
        return counts;
    gv_find(space->ctx, &gv_code_work_not_done, "The GPU did not do its work: in %s, %s.", rendering->name,
            result == VK_SUCCESS ? "no draw counted a sample" : "a draw never ended its query");
    return NULL;
}

/* SwiftShader mirrors a sample across the middle of its pixel, from left to right, when it works out the depth. */
static gv_raster_limits raster_limits_of(const gv_gpu *gpu)
{
    const gv_vulkan_physical *physical = gv_vk_physical(gpu->physical);
    return (gv_raster_limits){
        .subpixel_bits = physical->properties.limits.subPixelPrecisionBits,
        .standard_sample_places = physical->properties.limits.standardSampleLocations,
        .misplaces_depths = physical->driver.driverID == VK_DRIVER_ID_GOOGLE_SWIFTSHADER,
    };
}

bool gv_verify_scene(gv_workspace *space, gv_rendering *rendering)
{
    gv_check_context *ctx = space->ctx;
    const gv_scene *scene = rendering->scene;
    gv_reference *reference = &rendering->reference;
    if (!reference->colours[0] && !gv_rasterize(scene, raster_limits_of(space->gpu), &space->arena, reference))
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
    const uint64_t *counts = read_counts(space, rendering);
    if (!counts)
        return false;
    gv_add_to_count(ctx, "draws", query_count(rendering) * (scene->stretched ? 1 : rendering->grid * rendering->grid));

    const struct gv_frame *first = &rendering->read[0], *repeat = &rendering->read[1];
    for (uint32_t i = 0; i < GV_MAX_TARGETS; i++)
        if (!verify_picture(ctx, rendering, "colour", scene->targets.colours[i], reference->colours[i],
                            first->colours[i], repeat->colours[i]))
            return false;
    return verify_picture(ctx, rendering, "depth", scene->targets.depth, reference->depth, first->depth,
                          repeat->depth) &&
           verify_picture(ctx, rendering, "stencil", GV_R8_UINT, reference->stencil, first->stencil, repeat->stencil) &&
           verify_counts(space, rendering, counts);
}
