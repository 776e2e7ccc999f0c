/* Turns a pipeline's description into Vulkan's. */
#include "checks/common/drawing/vulkan/create_pipeline.h"

#include "base/error.h"
#include "base/memory.h"
#include "checks/common/drawing/vulkan/image.h"
#include "checks/common/stress/spirv_patch.h"

_Static_assert((int)GV_GREATER_OR_EQUAL == VK_COMPARE_OP_GREATER_OR_EQUAL && (int)GV_MAXIMUM == VK_BLEND_OP_MAX &&
                   (int)GV_DECREMENT_WRAP == VK_STENCIL_OP_DECREMENT_AND_WRAP &&
                   (int)GV_CULL_BACK == VK_CULL_MODE_BACK_BIT &&
                   (int)GV_SATURATED_ALPHA == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
               "a scene's enumerations are passed on as they are");

/* Uses the function's `gpu`, `status` and `error`. After a failure, Vulkan leaves the handle undefined. */
#define CREATE(made, call, ...)                                                                                        \
    do {                                                                                                               \
        status =                                                                                                       \
            status ? status : gv_gpu_status(gpu, GV_VK_CALL(gpu, call, __VA_ARGS__, NULL, &(made)), #call, error);     \
        if (status)                                                                                                    \
            (made) = VK_NULL_HANDLE;                                                                                   \
    } while (0)

enum {
    KERNEL_VIEWS = 2
};

const VkDescriptorType gv_descriptor_types[GV_IMAGE_USES] = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                                             VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                                             VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};

gv_status gv_create_layouts(gv_gpu *gpu, gv_pipeline_layouts *layouts, gv_error *error)
{
    gv_status status = GV_OK;
    VkPushConstantRange constants = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(gv_fragment_constants)};
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &constants,
    };
    CREATE(layouts->drawing, vkCreatePipelineLayout, &info);

    VkDescriptorSetLayoutBinding bindings[1 + KERNEL_VIEWS];
    for (uint32_t i = 0; i < GV_COUNT(bindings); i++)
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = GV_COUNT(bindings),
        .pBindings = bindings,
    };
    CREATE(layouts->buffers, vkCreateDescriptorSetLayout, &set);
    constants = (VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, GV_PUSH_CONSTANT_BYTES};
    set.bindingCount = 1;
    for (int use = 0; use < (GV_CAN_TRACE_RAYS & ~gpu->enabled ? GV_USES_RAYS : GV_IMAGE_USES); use++) {
        bindings->descriptorType = gv_descriptor_types[use];
        CREATE(layouts->images[use], vkCreateDescriptorSetLayout, &set);
        const VkDescriptorSetLayout sets[] = {layouts->buffers, layouts->images[use]};
        info.setLayoutCount = GV_COUNT(sets);
        info.pSetLayouts = sets;
        CREATE(layouts->compute[use], vkCreatePipelineLayout, &info);
        GV_NAME(gpu, DESCRIPTOR_SET_LAYOUT, layouts->images[use], "graphics check");
        GV_NAME(gpu, PIPELINE_LAYOUT, layouts->compute[use], "graphics check");
    }
    GV_NAME(gpu, PIPELINE_LAYOUT, layouts->drawing, "graphics check");
    GV_NAME(gpu, DESCRIPTOR_SET_LAYOUT, layouts->buffers, "graphics check");
    return status;
}

void gv_destroy_layouts(gv_gpu *gpu, const gv_pipeline_layouts *layouts)
{
    GV_DESTROY(gpu, PIPELINE_LAYOUT, layouts->drawing);
    for (int use = 0; use < GV_IMAGE_USES; use++) {
        GV_DESTROY(gpu, PIPELINE_LAYOUT, layouts->compute[use]);
        GV_DESTROY(gpu, DESCRIPTOR_SET_LAYOUT, layouts->images[use]);
    }
    GV_DESTROY(gpu, DESCRIPTOR_SET_LAYOUT, layouts->buffers);
}

static gv_status create_stage(gv_gpu *gpu, const gv_spirv *spirv, VkShaderStageFlagBits kind,
                              VkPipelineShaderStageCreateInfo *stage, gv_error *error)
{
    gv_status status = GV_OK;
    *stage = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kind, .pName = "main"};
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = spirv->word_count * sizeof(uint32_t),
        .pCode = spirv->words,
    };
    CREATE(stage->module, vkCreateShaderModule, &info);
    GV_NAME(gpu, SHADER_MODULE, stage->module, spirv->name);
    return status;
}

static gv_status create_kernel(gv_gpu *gpu, const gv_spirv *spirv, gv_vulkan_kernel *kernel, gv_error *error)
{
    if (gpu->enabled & GV_CAN_MEMORY_MODEL && !(gpu->enabled & GV_CAN_DEVICE_SCOPE))
        return GV_FAIL(error, GV_ERROR_UNSUPPORTED,
                       "gpuvet's kernels need vulkanMemoryModelDeviceScope beside vulkanMemoryModel");
    uint32_t *words = gv_allocate(gpu->allocator, spirv->word_count + GV_PATCH_EXTRA_WORDS, sizeof *words);
    if (!words)
        return GV_FAIL_MEMORY(error);
    const gv_spirv patched = {
        .name = spirv->name, .words = words, .word_count = gv_patch_spirv(spirv, gpu->enabled, NULL, words)};
    kernel->base = (gv_kernel){
        .gpu = gpu, .name = spirv->name, .view_count = KERNEL_VIEWS, .group_size = {GV_IMAGE_GROUP_SIZE, 1, 1}};
    VkSpecializationInfo size = {1, &(VkSpecializationMapEntry){GV_FIRST_GROUP_SIZE_ID, 0, sizeof(uint32_t)},
                                 sizeof(uint32_t), kernel->base.group_size};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .layout = kernel->layout};
    gv_status status = create_stage(gpu, &patched, VK_SHADER_STAGE_COMPUTE_BIT, &info.stage, error);
    info.stage.pSpecializationInfo = &size;
    CREATE(kernel->pipeline, vkCreateComputePipelines, gv_vk_gpu(gpu)->pipeline_cache, 1, &info);
    GV_VK_CALL(gpu, vkDestroyShaderModule, info.stage.module, NULL);
    gv_release(gpu->allocator, words);
    return status;
}

static VkAttachmentReference attach(VkAttachmentDescription *all, uint32_t *count, gv_format_id format,
                                    uint32_t samples)
{
    VkImageLayout layout = gv_texel_format_of(format)->has_depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
                                                                 : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    all[*count] = (VkAttachmentDescription){
        .format = gv_vk_format(format),
        .samples = (VkSampleCountFlagBits)samples,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE,
        .initialLayout = layout,
        .finalLayout = layout,
    };
    return (VkAttachmentReference){(*count)++, layout};
}

static gv_status create_pass(gv_gpu *gpu, const gv_targets *targets, VkRenderPass *pass, gv_error *error)
{
    VkAttachmentDescription attachments[GV_MAX_TARGETS + 2];
    VkAttachmentReference colours[GV_MAX_TARGETS], depth, resolved;
    VkSubpassDescription subpass = {.colorAttachmentCount = gv_colour_count(targets), .pColorAttachments = colours};
    uint32_t count = 0;
    for (uint32_t i = 0; i < subpass.colorAttachmentCount; i++)
        colours[i] = attach(attachments, &count, targets->colours[i], gv_samples_of(targets));
    if (targets->depth) {
        depth = attach(attachments, &count, targets->depth, gv_samples_of(targets));
        subpass.pDepthStencilAttachment = &depth;
    }
    if (targets->resolve_in_pass) {
        resolved = attach(attachments, &count, targets->colours[0], 1);
        subpass.pResolveAttachments = &resolved;
    }
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = count,
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
    };
    gv_status status = GV_OK;
    CREATE(*pass, vkCreateRenderPass, &info);
    return status;
}

static VkStencilOpState stencil_state(gv_stencil_ops ops)
{
    return (VkStencilOpState){
        .failOp = ops.fail, .passOp = ops.pass, .depthFailOp = ops.depth_fail, .compareOp = ops.compare};
}

static VkPipelineColorBlendAttachmentState blend_state(const gv_draw_state *state, uint32_t target)
{
    const VkColorComponentFlags all =
        VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT;
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = state->blended_targets >> target & 1,
        .srcColorBlendFactor = state->colour.source,
        .dstColorBlendFactor = state->colour.target,
        .colorBlendOp = state->colour.op,
        .srcAlphaBlendFactor = state->alpha.source,
        .dstAlphaBlendFactor = state->alpha.target,
        .alphaBlendOp = state->alpha.op,
        .colorWriteMask = all & ~(uint32_t)state->masked_channels,
    };
}

static gv_status link_stages(gv_gpu *gpu, const gv_pipeline_desc *desc, const VkPipelineShaderStageCreateInfo stages[2],
                             gv_pipeline *pipeline, gv_error *error)
{
    static const VkDynamicState dynamic[] = {
        VK_DYNAMIC_STATE_VIEWPORT,           VK_DYNAMIC_STATE_SCISSOR,
        VK_DYNAMIC_STATE_BLEND_CONSTANTS,    VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
        VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, VK_DYNAMIC_STATE_STENCIL_REFERENCE,
    };
    const gv_draw_state *state = &desc->state;
    VkPipelineColorBlendAttachmentState blends[GV_MAX_TARGETS];
    for (uint32_t i = 0; i < GV_MAX_TARGETS; i++)
        blends[i] = blend_state(state, i);
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = desc->points   ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST
                    : state->strip ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP
                                   : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = state->cull,
        .frontFace = state->clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = (VkSampleCountFlagBits)gv_samples_of(&desc->targets),
        .pSampleMask = &(VkSampleMask){~(VkSampleMask)state->masked_samples},
    };
    VkPipelineDepthStencilStateCreateInfo tests = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = state->depth_test,
        .depthWriteEnable = state->depth_write,
        .depthCompareOp = state->depth_compare,
        .stencilTestEnable = state->stencil_test,
        .front = stencil_state(state->front),
        .back = stencil_state(state->back),
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .logicOpEnable = state->logic,
        .logicOp = state->logic_op,
        .attachmentCount = gv_colour_count(&desc->targets),
        .pAttachments = blends,
    };
    VkPipelineDynamicStateCreateInfo changing = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = GV_COUNT(dynamic),
        .pDynamicStates = dynamic,
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = desc->input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &tests,
        .pColorBlendState = &blend,
        .pDynamicState = &changing,
        .layout = pipeline->kernel.layout,
        .renderPass = pipeline->pass,
    };
    gv_status status = GV_OK;
    CREATE(pipeline->kernel.pipeline, vkCreateGraphicsPipelines, gv_vk_gpu(gpu)->pipeline_cache, 1, &info);
    return status;
}

static gv_status create_drawing(gv_gpu *gpu, const gv_pipeline_desc *desc, gv_pipeline *pipeline, gv_error *error)
{
    VkPipelineShaderStageCreateInfo stages[2] = {0};
    gv_status status = create_pass(gpu, &desc->targets, &pipeline->pass, error);
    if (!status)
        status = create_stage(gpu, desc->shader, VK_SHADER_STAGE_VERTEX_BIT, &stages[0], error);
    if (!status)
        status = create_stage(gpu, desc->fragment, VK_SHADER_STAGE_FRAGMENT_BIT, &stages[1], error);
    if (!status)
        status = link_stages(gpu, desc, stages, pipeline, error);
    for (size_t i = 0; i < GV_COUNT(stages); i++)
        GV_VK_CALL(gpu, vkDestroyShaderModule, stages[i].module, NULL);
    if (status)
        GV_VK_CALL(gpu, vkDestroyRenderPass, pipeline->pass, NULL);
    return status;
}

gv_status gv_create_pipeline(gv_gpu *gpu, const gv_pipeline_layouts *layouts, const gv_pipeline_desc *desc,
                             gv_pipeline *pipeline, gv_error *error)
{
    *pipeline = (gv_pipeline){
        .kernel = {.set_layout = layouts->buffers,
                   .layout = desc->fragment ? layouts->drawing : layouts->compute[desc->use]},
        .image_layout = layouts->images[desc->use],
    };
    gv_status status = desc->fragment ? create_drawing(gpu, desc, pipeline, error)
                                      : create_kernel(gpu, desc->shader, &pipeline->kernel, error);
    if (status)
        *pipeline = (gv_pipeline){0};
    GV_NAME(gpu, PIPELINE, pipeline->kernel.pipeline, desc->shader->name);
    GV_NAME(gpu, RENDER_PASS, pipeline->pass, desc->shader->name);
    return status;
}

void gv_destroy_pipeline(gv_gpu *gpu, const gv_pipeline *pipeline)
{
    GV_DESTROY(gpu, PIPELINE, pipeline->kernel.pipeline);
    GV_DESTROY(gpu, RENDER_PASS, pipeline->pass);
}
