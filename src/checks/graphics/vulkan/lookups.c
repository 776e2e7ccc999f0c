/* Binds an image beside a kernel's buffers, and has all compute units look things up in it. */
#include "checks/graphics/vulkan/lookups.h"

#include <string.h>

enum {
    GROUPS_PER_UNIT = 4,
    GROUPS_IF_UNITS_UNKNOWN = 512,
    SMALL_GPU_GROUPS = 96,
    SOFTWARE_GROUPS = 3,
    RESULT_BYTES = 16,
};

bool gv_allocate_lookups(gv_workspace *space, gv_lookups *lookups)
{
    lookups->list = gv_case_memory(space, lookups->count, sizeof *lookups->list);
    lookups->expected = gv_case_memory(space, lookups->count, sizeof *lookups->expected);
    return gv_ok(space->ctx);
}

void gv_launch_with_image(gv_workspace *space, const gv_spirv *shader, VkWriteDescriptorSet image, gv_launch launch)
{
    gv_pipeline_desc desc = {.shader = shader};
    while (gv_descriptor_types[desc.use] != image.descriptorType)
        desc.use++;
    const gv_pipeline *pipeline = gv_load_pipeline(space->ctx, &desc);
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){image.descriptorType, 1},
    };
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = 1};
    GV_CREATE(space, DESCRIPTOR_POOL, vkCreateDescriptorPool, &pool, info.descriptorPool);
    if (!pipeline || !gv_ok(space->ctx))
        return;
    info.pSetLayouts = &pipeline->image_layout;
    if (!gv_vk(space->ctx, GV_VK_CALL(space->gpu, vkAllocateDescriptorSets, &info, &image.dstSet),
               "vkAllocateDescriptorSets"))
        return;
    image.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    image.descriptorCount = 1;
    GV_VK_CALL(space->gpu, vkUpdateDescriptorSets, 1, &image, 0, NULL);
    /* All these kernels have the same set 0, so binding it leaves this one bound. */
    GV_RECORD(space, vkCmdBindDescriptorSets, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->kernel.layout, 1, 1,
              &image.dstSet, 0, NULL);
    launch.kernel = &pipeline->kernel.base;
    gv_batch_launch(space->batch, &launch);
    gv_batch_barrier(space->batch);
}

static uint32_t groups_for_every_unit(gv_check_context *ctx)
{
    const gv_physical *physical = gv_gpu_of(ctx)->physical;
    if (gv_runs_on_cpu(ctx))
        return SOFTWARE_GROUPS;
    if (physical->unit_count)
        return GROUPS_PER_UNIT * physical->unit_count;
    return physical->type == GV_DEVICE_DISCRETE ? GROUPS_IF_UNITS_UNKNOWN : SMALL_GPU_GROUPS;
}

void gv_record_lookups(gv_workspace *space, gv_lookups *lookups, VkWriteDescriptorSet image)
{
    if (!lookups->groups)
        lookups->groups = groups_for_every_unit(space->ctx);
    gv_view list = gv_case_buffer(space, 0, lookups->list, lookups->count * sizeof *lookups->list);
    lookups->answers = gv_stage(space, (uint64_t)lookups->count * RESULT_BYTES + lookups->groups * sizeof(gv_vote));
    if (!gv_ok(space->ctx))
        return;
    /* All bits set are a NaN, which no answer is. */
    memset(gv_view_data(lookups->answers), 0xff, gv_view_size(lookups->answers));
    const uint32_t arguments[] = {lookups->count, gv_random(space->ctx) % lookups->groups, lookups->fetch_end,
                                  lookups->sample_end};
    gv_launch launch = {
        .views = {list, lookups->answers},
        .groups = {lookups->groups},
        .arguments = arguments,
        .argument_bytes = sizeof arguments,
        .work = (uint64_t)lookups->groups * lookups->count,
    };
    lookups->began = gv_batch_mark(space->batch);
    gv_launch_with_image(space, lookups->shader, image, launch);
    lookups->ended = gv_batch_mark(space->batch);
}

gv_image_desc gv_image_of_texture(const gv_texture *texture)
{
    static const VkImageViewType shapes[] = {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_3D,
                                             VK_IMAGE_VIEW_TYPE_CUBE};
    bool volume = texture->shape == GV_TEXTURE_VOLUME;
    return (gv_image_desc){
        .format = texture->format,
        .shape = shapes[texture->shape],
        .width = texture->size[0],
        .height = texture->size[1],
        .depth = volume ? texture->size[2] : 1,
        .layers = volume ? 1 : texture->size[2],
        .levels = texture->levels,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT,
    };
}

/* SwiftShader decodes a compressed image when it is drawn with or blitted, and forgets to for a kernel. */
static void decode_for_swiftshader(gv_workspace *space, gv_image *image)
{
    if (!gv_texel_format_of(image->desc.format)->needs || !space->draws ||
        gv_vk_physical(space->gpu->physical)->driver.driverID != VK_DRIVER_ID_GOOGLE_SWIFTSHADER)
        return;
    gv_image target = gv_create_image(space, (gv_image_desc){.format = GV_R8G8B8A8_UNORM});
    const VkImageSubresourceLayers colour = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    VkImageBlit texel = {colour, {{0, 0, 0}, {1, 1, 1}}, colour, {{0, 0, 0}, {1, 1, 1}}};
    gv_use_image(space, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    gv_use_image(space, &target, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    GV_RECORD(space, vkCmdBlitImage, image->handle, image->layout, target.handle, target.layout, 1, &texel,
              VK_FILTER_NEAREST);
}

void gv_record_texture_lookups(gv_workspace *space, gv_lookups *lookups, const gv_texture *texture,
                               const uint8_t *texels)
{
    gv_image image = gv_create_image(space, gv_image_of_texture(texture));
    gv_upload_image(space, &image, texels);
    decode_for_swiftshader(space, &image);
    gv_use_image(space, &image, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    VkFilter filter = texture->linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerAddressMode address = (VkSamplerAddressMode)texture->address;
    VkSamplerCreateInfo sampler = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .mipmapMode = texture->linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = address,
        .addressModeV = address,
        .addressModeW = address,
        .maxLod = VK_LOD_CLAMP_NONE,
        .borderColor = gv_is_integer_format(gv_texel_format_of(texture->format)) ? VK_BORDER_COLOR_INT_OPAQUE_WHITE
                                                                                 : VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE,
    };
    VkDescriptorImageInfo info = {.imageView = image.view, .imageLayout = image.layout};
    GV_CREATE(space, SAMPLER, vkCreateSampler, &sampler, info.sampler);
    gv_record_lookups(
        space, lookups,
        (VkWriteDescriptorSet){.descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .pImageInfo = &info});
}

static const uint8_t *result_at(const gv_lookups *lookups, uint32_t index)
{
    return (const uint8_t *)gv_view_data(lookups->answers) + (size_t)index * RESULT_BYTES;
}

bool gv_expect_same_lookups(gv_check_context *ctx, gv_units *units, const gv_lookups *lookups, const char *work)
{
    const gv_vote *votes = (const void *)result_at(lookups, lookups->count);
    gv_add_to_count(ctx, "lookups", (double)lookups->count * lookups->groups);
    return gv_expect_votes(ctx, units, votes, lookups->groups, gv_majority(votes, lookups->groups), work);
}

bool gv_expect_lookups(gv_check_context *ctx, const gv_lookups *lookups, uint32_t first, uint32_t end,
                       gv_found_picture picture)
{
    picture.height = (end - first) / picture.width;
    picture.texels = result_at(lookups, first);
    return first == end ||
           gv_expect_picture(ctx, &picture,
                             (gv_expected_picture){picture.width, picture.height, lookups->expected + first});
}
