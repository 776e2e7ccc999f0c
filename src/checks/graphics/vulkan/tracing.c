/* Ray tracing: every compute unit traces the same rays through instances of random triangles. */
#include "checks/graphics/rays.h"
#include "checks/graphics/vulkan/lookups.h"
#include "os/clock.h"

extern const gv_spirv gv_shader_rays;

const gv_code gv_code_wrong_ray_hit = {"wrong_ray_hit", GV_VERDICT_FAIL, GV_ACTION_RETEST,
                                       "A ray hit another triangle than the nearest in its way. If another version of "
                                       "the driver does so too, replace the GPU."};

static const VkBufferUsageFlags input_usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;

/* A buffer for the case, and its address. 0 after an error. */
static VkDeviceAddress address_of_new(gv_workspace *space, VkBufferUsageFlags usage, const void *data, uint64_t bytes)
{
    gv_view view = gv_case_buffer(space, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, data, bytes);
    if (!view.buffer)
        return 0;
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = gv_vk_buffer(view.buffer)->handle};
    return GV_VK_CALL(space->gpu, vkGetBufferDeviceAddress, &info);
}

static VkAccelerationStructureKHR build(gv_workspace *space, VkGeometryTypeKHR kind,
                                        VkAccelerationStructureGeometryDataKHR data, uint32_t count)
{
    /* Vulkan's limit on the alignment of scratch memory. */
    const uint64_t alignment = 256;
    VkAccelerationStructureGeometryKHR geometry = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, NULL, kind,
                                                   data, VK_GEOMETRY_OPAQUE_BIT_KHR};
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = kind == VK_GEOMETRY_TYPE_INSTANCES_KHR ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                                                       : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .geometryCount = 1,
        .pGeometries = &geometry,
    };
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    if (!gv_ok(space->ctx))
        return VK_NULL_HANDLE;
    GV_VK_CALL(space->gpu, vkGetAccelerationStructureBuildSizesKHR, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
               &info, &count, &sizes);
    gv_view storage = gv_case_buffer(
        space, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, NULL,
        sizes.accelerationStructureSize);
    info.scratchData.deviceAddress =
        gv_round_up(address_of_new(space, 0, NULL, sizes.buildScratchSize + alignment), alignment);
    VkAccelerationStructureCreateInfoKHR structure = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = storage.buffer ? gv_vk_buffer(storage.buffer)->handle : VK_NULL_HANDLE,
        .size = sizes.accelerationStructureSize,
        .type = info.type,
    };
    GV_CREATE(space, ACCELERATION_STRUCTURE_KHR, vkCreateAccelerationStructureKHR, &structure,
              info.dstAccelerationStructure);
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count};
    GV_RECORD(space, vkCmdBuildAccelerationStructuresKHR, 1, &info, &range);
    gv_batch_barrier(space->batch);
    return info.dstAccelerationStructure;
}

static VkAccelerationStructureKHR build_scene(gv_workspace *space, const gv_ray_scene *scene)
{
    VkAccelerationStructureGeometryDataKHR data = {
        .triangles = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData.deviceAddress = address_of_new(space, input_usage, scene->corners, sizeof scene->corners),
            .vertexStride = sizeof scene->corners[0][0],
            .maxVertex = 3 * GV_RAY_TRIANGLES - 1,
            .indexType = VK_INDEX_TYPE_NONE_KHR,
        }};
    VkAccelerationStructureDeviceAddressInfoKHR triangles = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = build(space, VK_GEOMETRY_TYPE_TRIANGLES_KHR, data, GV_RAY_TRIANGLES),
    };
    if (!gv_ok(space->ctx))
        return VK_NULL_HANDLE;
    VkAccelerationStructureInstanceKHR instances[GV_RAY_INSTANCES];
    for (size_t i = 0; i < GV_RAY_INSTANCES; i++)
        instances[i] = (VkAccelerationStructureInstanceKHR){
            .transform = {{{1, 0, 0, scene->shifts[i][0]},
                           {0, 1, 0, scene->shifts[i][1]},
                           {0, 0, 1, scene->shifts[i][2]}}},
            .mask = UINT8_MAX,
            .accelerationStructureReference =
                GV_VK_CALL(space->gpu, vkGetAccelerationStructureDeviceAddressKHR, &triangles),
        };
    data.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data.deviceAddress = address_of_new(space, input_usage, instances, sizeof instances),
    };
    return build(space, VK_GEOMETRY_TYPE_INSTANCES_KHR, data, GV_RAY_INSTANCES);
}

static void trace(gv_workspace *space, gv_units *units)
{
    gv_ray_scene scene;
    gv_make_ray_scene(gv_rng_of(space->ctx), &scene);
    gv_lookups lookups = {.shader = &gv_shader_rays, .count = GV_RAY_SIDE * GV_RAY_SIDE};
    if (!gv_allocate_lookups(space, &lookups))
        return;
    for (uint32_t i = 0; i < lookups.count; i++)
        lookups.expected[i] = gv_make_ray(&scene, i, &lookups.list[i]);
    VkAccelerationStructureKHR top = build_scene(space, &scene);
    VkWriteDescriptorSetAccelerationStructureKHR structure = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, 1, &top};
    gv_record_lookups(
        space, &lookups,
        (VkWriteDescriptorSet){.pNext = &structure, .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR});
    gv_found_picture hits = {"the rays' hits", gv_capability_name(GV_CAN_RAY_QUERY), &gv_code_wrong_ray_hit,
                             GV_R32G32B32A32_SFLOAT, .width = GV_RAY_SIDE};
    if (gv_run_workspace(space)) {
        gv_expect_lookups(space->ctx, &lookups, 0, lookups.count, hits);
        gv_expect_same_lookups(space->ctx, units, &lookups, hits.what);
    }
    gv_clear_workspace(space);
}

static void restore_device(void *thing)
{
    gv_device_state *device_state = thing;
    device_state->gpu_desc.on_request &= ~GV_CAN_TRACE_RAYS;
    if (device_state->gpu && !device_state->gpu->lost && !device_state->gpu->hung)
        gv_close_device_gpu(device_state);
}

/* A driver that offers ray tracing may still lack the library for it, as in a container that was given only compute. */
static void open_for_rays(gv_check_context *ctx)
{
    gv_device_state *device_state = gv_device_state_of(ctx);
    if (!gv_defer(ctx, restore_device, device_state))
        return;
    gv_close_device_gpu(device_state);
    device_state->gpu_desc.on_request |= GV_CAN_TRACE_RAYS;
    double began = gv_now();
    gv_error error;
    gv_status status = gv_gpu_open(device_state->physical, &device_state->gpu_desc, &device_state->gpu, &error);
    gv_exclude_from_budget(ctx, began);
    if (status == GV_ERROR_HOST_MEMORY || status == GV_ERROR_DEVICE_MEMORY || status == GV_ERROR_DEVICE_LOST) {
        *gv_error_of(ctx) = error;
    } else if (status) {
        gv_note_coverage(ctx, "no_rays", "Ray tracing was not tested: the driver offers it, but refused to enable it.");
        gv_skip(ctx, "the driver refused to enable ray tracing: %s", error.message);
    }
}

static void order(gv_check_context *ctx, const gv_graphics_check *check)
{
    (void)check;
    if (gv_can(ctx, GV_CAN_TRACE_RAYS))
        gv_order_pipeline(ctx, &(gv_pipeline_desc){.shader = &gv_shader_rays, .use = GV_USES_RAYS});
}

static void run(gv_check_context *ctx)
{
    const gv_gpu *gpu = gv_gpu_of(ctx);
    if (GV_CAN_TRACE_RAYS & ~gpu->physical->offered)
        gv_skip(ctx, "the device does not support rayQuery");
    else if (!gv_includes_tier(ctx, &gv_graphics_rays, GV_TIER_ALL))
        gv_skip(ctx, "a CPU takes seconds to compile it, so only the full preset runs it there");
    else if (!gpu->borrowed)
        open_for_rays(ctx);
    else if (!gv_can(ctx, GV_CAN_TRACE_RAYS))
        gv_skip(ctx, "the device supports %s, but it is not enabled",
                gv_capability_name(GV_CAN_TRACE_RAYS & ~gpu->enabled));
    gv_workspace *space = gv_open_workspace(ctx);
    gv_units *units = gv_new_units(ctx);
    while (gv_next_round(ctx))
        trace(space, units);
    gv_report_units(ctx, units);
}

const gv_graphics_check gv_graphics_rays = {
    .check.info = {.id = "graphics.rays",
                   .summary = "On every compute unit, each ray hits the nearest triangle in its way"},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.001, .standard = 0.02, .full = 1},
    .check.run = run,
    .order = order,
};
