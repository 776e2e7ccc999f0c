/* A storage buffer with an allocation of its own. */
#include "backend/vulkan/buffer.h"

#include "backend/vulkan/heaps.h"
#include "base/error.h"
#include "base/numbers.h"

#include <gpuvet/text.h>

/*
 * NVIDIA's driver maps other allocations twice, in pages of 64 KiB, which takes it 22 ms for each GiB and as long again
 * to undo. A dedicated one gets pages of 2 MiB, and takes 1.5 ms.
 */
static const uint64_t least_dedicated_bytes = 8 * GV_MIB;

static const gv_vk_buffer_options *options_of(const gv_buffer_desc *desc)
{
    static const gv_vk_buffer_options none;
    return desc->native ? desc->native : &none;
}

static uint32_t list_families(const gv_gpu *gpu, uint32_t *families)
{
    uint32_t seen = 0, count = 0;
    for (uint32_t i = 0; i < gpu->queue_count; i++) {
        if (!(seen >> gpu->queues[i].family & 1))
            families[count++] = gpu->queues[i].family;
        seen |= 1U << gpu->queues[i].family;
    }
    return count;
}

static gv_status create_handle(gv_vulkan_buffer *buffer, const gv_buffer_desc *desc, gv_error *error)
{
    gv_gpu *gpu = buffer->base.gpu;
    uint32_t families[GV_MAX_QUEUE_FAMILIES];
    uint32_t family_count = list_families(gpu, families);
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = options_of(desc)->buffer_chain,
        .size = desc->bytes,
        .usage = GV_BUFFER_USAGE | options_of(desc)->usage,
        .sharingMode = desc->concurrent && family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = family_count,
        .pQueueFamilyIndices = families,
    };
    VkBuffer handle;
    VkResult result = GV_VK_CALL(gpu, vkCreateBuffer, &info, NULL, &handle);
    if (result == VK_SUCCESS)
        buffer->handle = handle;
    return gv_gpu_status(gpu, result, "vkCreateBuffer", error);
}

static uint32_t choose_type(const gv_physical *physical, const gv_buffer_desc *desc, uint32_t allowed)
{
    if (options_of(desc)->allowed_types)
        allowed &= options_of(desc)->allowed_types;
    if (desc->placement == GV_IN_TYPE)
        return allowed >> options_of(desc)->memory_type & 1 ? options_of(desc)->memory_type : GV_NO_MEMORY_TYPE;
    return (desc->placement == GV_ON_HOST ? gv_host_memory_type
                                          : gv_device_memory_type)(&gv_vk_physical(physical)->memory, allowed);
}

static gv_status allocate(gv_vulkan_buffer *buffer, const gv_buffer_desc *desc, gv_error *error)
{
    gv_gpu *gpu = buffer->base.gpu;
    const VkPhysicalDeviceMemoryProperties *heaps = &gv_vk_physical(gpu->physical)->memory;
    VkMemoryRequirements needs;
    GV_VK_CALL(gpu, vkGetBufferMemoryRequirements, buffer->handle, &needs);
    buffer->allocation_bytes = needs.size;
    buffer->memory_type = choose_type(gpu->physical, desc, needs.memoryTypeBits);
    if (buffer->memory_type == GV_NO_MEMORY_TYPE)
        return GV_FAIL(error, GV_ERROR_UNSUPPORTED, "no suitable memory type can hold a storage buffer");
    if (needs.size > heaps->memoryHeaps[heaps->memoryTypes[buffer->memory_type].heapIndex].size)
        return GV_FAIL(error, GV_ERROR_DEVICE_MEMORY, "the heap is smaller than %s", gv_format_bytes(needs.size).text);

    bool is_large = !desc->native && desc->placement == GV_ON_DEVICE && desc->bytes >= least_dedicated_bytes;
    VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
        .pNext = options_of(desc)->memory_chain,
        .buffer = buffer->handle,
    };
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = options_of(desc)->dedicated || is_large ? &dedicated : options_of(desc)->memory_chain,
        .allocationSize = needs.size,
        .memoryTypeIndex = buffer->memory_type,
    };
    VkDeviceMemory memory;
    VkResult result = GV_VK_CALL(gpu, vkAllocateMemory, &info, NULL, &memory);
    if (result != VK_SUCCESS)
        return gv_gpu_status(gpu, result, "vkAllocateMemory", error);
    buffer->memory = memory;
    result = GV_VK_CALL(gpu, vkBindBufferMemory, buffer->handle, memory, 0);
    return gv_gpu_status(gpu, result, "vkBindBufferMemory", error);
}

static gv_status map(gv_vulkan_buffer *buffer, gv_error *error)
{
    gv_gpu *gpu = buffer->base.gpu;
    if (!(gv_vk_physical(gpu->physical)->memory.memoryTypes[buffer->memory_type].propertyFlags &
          VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        return GV_OK;
    VkResult result = GV_VK_CALL(gpu, vkMapMemory, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->base.mapped);
    return gv_gpu_status(gpu, result, "vkMapMemory", error);
}

gv_status gv_vk_create_buffer(gv_buffer *base, const gv_buffer_desc *desc, gv_error *error)
{
    gv_vulkan_buffer *buffer = gv_vk_buffer(base);
    gv_status status = create_handle(buffer, desc, error);
    if (!status)
        status = allocate(buffer, desc, error);
    if (!status && desc->placement != GV_ON_DEVICE)
        status = map(buffer, error);
    const char *name = desc->placement == GV_ON_HOST ? "host buffer" : "device buffer";
    GV_NAME(base->gpu, BUFFER, buffer->handle, name);
    GV_NAME(base->gpu, DEVICE_MEMORY, buffer->memory, name);
    return status;
}

void gv_vk_destroy_buffer(gv_buffer *base)
{
    GV_DESTROY(base->gpu, BUFFER, gv_vk_buffer(base)->handle);
    GV_DESTROY(base->gpu, DEVICE_MEMORY, gv_vk_buffer(base)->memory);
}
