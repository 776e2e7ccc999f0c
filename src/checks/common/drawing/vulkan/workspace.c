/* A workspace's life, its memory and its buffers. Allocating costs more than a case, so blocks are kept. */
#include "checks/common/drawing/vulkan/workspace.h"

#include "checks/common/stress/units.h"

#include <string.h>

enum {
    STAGING_ALIGNMENT = 256
};

const gv_queue *gv_drawing_queue(const gv_gpu *gpu)
{
    for (const gv_queue *queue = gpu->queues; queue < gpu->queues + gpu->queue_count; queue++)
        if (queue->computes &&
            gv_vk_physical(gpu->physical)->families[queue->family].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return queue;
    return NULL;
}

static void free_case(gv_workspace *space)
{
    while (space->object_count) {
        const struct gv_workspace_object *object = &space->objects[--space->object_count];
        gv_gpu_dispose(space->gpu, (int)object->type, object->handle);
    }
    gv_arena_clear(&space->arena);
}

static void release(void *thing)
{
    gv_workspace *space = thing;
    free_case(space);
    for (size_t i = 0; i < space->block_count; i++)
        GV_DESTROY(space->gpu, DEVICE_MEMORY, space->blocks[i].memory);
}

gv_workspace *gv_open_workspace(gv_check_context *ctx)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    gv_workspace *space = gv_scratch(ctx, 1, sizeof *space);
    if (!space)
        return NULL;
    const gv_queue *queue = gv_drawing_queue(gpu);
    *space = (gv_workspace){.ctx = ctx, .gpu = gpu, .draws = queue != NULL, .arena.allocator = *gv_allocator_of(ctx)};
    space->batch = queue && queue != gpu->queues ? gv_new_batch(ctx, queue) : gv_batch_of(ctx);
    return gv_defer(ctx, release, space) && gv_ok(ctx) ? space : NULL;
}

void gv_clear_workspace(gv_workspace *space)
{
    if (!gv_ok(space->ctx))
        return;
    free_case(space);
    for (size_t i = 0; i < space->block_count; i++)
        space->blocks[i].used = 0;
    space->proof = (gv_view){0};
}

/* Draws and copies leave no receipt, so the batch's last command writes a word that the host waits for. */
bool gv_submit_workspace(gv_workspace *space)
{
    if (!space->proof.buffer) {
        space->proof = gv_stage(space, sizeof space->nonce);
        space->nonce = gv_random(space->ctx) | 1;
        if (gv_ok(space->ctx))
            gv_batch_fill(space->batch, space->proof, space->nonce);
    }
    if (!gv_ok(space->ctx))
        return false;
    memset(gv_view_data(space->proof), 0, sizeof space->nonce);
    return gv_submit(space->ctx, space->batch, NULL);
}

bool gv_await_workspace(gv_workspace *space)
{
    if (!gv_ok(space->ctx) || !gv_await(space->ctx, space->batch))
        return false;
    if (memcmp(gv_view_data(space->proof), &space->nonce, sizeof space->nonce) == 0)
        return true;
    gv_find(space->ctx, &gv_code_work_not_done, "The GPU did not do its work: a batch's last command left no trace.");
    return false;
}

bool gv_run_workspace(gv_workspace *space)
{
    return gv_submit_workspace(space) && gv_await_workspace(space);
}

/* A software driver may write a timestamp before its threads have ended their work. */
double gv_workspace_seconds(gv_workspace *space, uint32_t from_mark, uint32_t to_mark)
{
    return gv_runs_on_cpu(space->ctx) ? gv_batch_host_seconds(space->batch)
                                      : gv_batch_seconds_between(space->batch, from_mark, to_mark);
}

void gv_keep_object(gv_workspace *space, VkObjectType type, uint64_t handle)
{
    /* The error stops all further creation, so the last place is never exceeded. */
    space->objects[space->object_count++] = (struct gv_workspace_object){type, handle};
    gv_vk_name(space->gpu, type, handle, "graphics check");
    if (space->object_count == GV_WORKSPACE_OBJECTS)
        gv_give_up(space->ctx, GV_ERROR_ARGUMENT, "a case made too many objects");
}

void *gv_case_memory(gv_workspace *space, size_t count, size_t item_bytes)
{
    void *memory = gv_ok(space->ctx) ? gv_arena_allocate(&space->arena, count, item_bytes) : NULL;
    if (!memory)
        gv_give_up(space->ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
    return memory;
}

static void allocate_block(gv_workspace *space, struct gv_memory_block *block)
{
    if (block->type == GV_NO_MEMORY_TYPE) {
        block->staging = gv_host_array(space->ctx, GV_U8, block->bytes);
        return;
    }
    VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = gv_can(space->ctx, GV_CAN_TRACE_RAYS) ? &addressed : NULL,
        .allocationSize = block->bytes,
        .memoryTypeIndex = block->type,
    };
    if (!gv_vk(space->ctx, GV_VK_CALL(space->gpu, vkAllocateMemory, &info, NULL, &block->memory), "vkAllocateMemory"))
        block->memory = VK_NULL_HANDLE;
    GV_NAME(space->gpu, DEVICE_MEMORY, block->memory, "graphics check");
}

/* GV_NO_MEMORY_TYPE stands for staging. The bytes taken end at the block's `used`. NULL after an error. */
static const struct gv_memory_block *take(gv_workspace *space, uint32_t type, uint64_t bytes, uint64_t alignment)
{
    struct gv_memory_block *block = space->blocks, *end = block + space->block_count;
    while (block < end && (block->type != type || gv_round_up(block->used, alignment) + bytes > block->bytes))
        block++;
    if (block == space->blocks + GV_WORKSPACE_BLOCKS)
        gv_give_up(space->ctx, GV_ERROR_ARGUMENT, "a case needs too many blocks of memory");
    if (gv_ok(space->ctx) && block == end) {
        uint64_t least =
            space->gpu->borrowed || gv_options_of(space->ctx)->preset == GV_PRESET_QUICK ? GV_MIB : 4 * GV_MIB;
        *block = (struct gv_memory_block){.type = type, .bytes = gv_max(bytes, least)};
        space->block_count++;
        allocate_block(space, block);
    }
    if (!gv_ok(space->ctx))
        return NULL;
    block->used = gv_round_up(block->used, alignment) + bytes;
    return block;
}

gv_view gv_stage(gv_workspace *space, uint64_t bytes)
{
    const struct gv_memory_block *block = take(space, GV_NO_MEMORY_TYPE, bytes, STAGING_ALIGNMENT);
    return block ? gv_view_part(block->staging, block->used - bytes, bytes) : (gv_view){0};
}

VkDeviceMemory gv_place(gv_workspace *space, VkMemoryRequirements needs, uint64_t *offset)
{
    const gv_vulkan_physical *physical = gv_vk_physical(space->gpu->physical);
    uint32_t type = gv_device_memory_type(&physical->memory, needs.memoryTypeBits);
    if (type == GV_NO_MEMORY_TYPE)
        gv_give_up(space->ctx, GV_ERROR_UNSUPPORTED, "no suitable memory type can hold an image");
    uint64_t alignment =
        gv_max(gv_max(needs.alignment, STAGING_ALIGNMENT), physical->properties.limits.bufferImageGranularity);
    const struct gv_memory_block *block = take(space, type, needs.size, alignment);
    *offset = block ? block->used - needs.size : 0;
    return block ? block->memory : VK_NULL_HANDLE;
}

gv_view gv_case_buffer(gv_workspace *space, VkBufferUsageFlags usage, const void *data, uint64_t bytes)
{
    gv_vulkan_buffer *buffer = gv_case_memory(space, 1, sizeof *buffer);
    if (!buffer)
        return (gv_view){0};
    buffer->base = (gv_buffer){.gpu = space->gpu, .bytes = bytes};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = GV_BUFFER_USAGE | usage};
    GV_CREATE(space, BUFFER, vkCreateBuffer, &info, buffer->handle);
    if (!buffer->handle)
        return (gv_view){0};
    VkMemoryRequirements needs;
    uint64_t offset;
    GV_VK_CALL(space->gpu, vkGetBufferMemoryRequirements, buffer->handle, &needs);
    buffer->memory = gv_place(space, needs, &offset);
    if (buffer->memory)
        gv_vk(space->ctx, GV_VK_CALL(space->gpu, vkBindBufferMemory, buffer->handle, buffer->memory, offset),
              "vkBindBufferMemory");

    gv_view whole = gv_buffer_view(&buffer->base, GV_U8), staged = data ? gv_stage(space, bytes) : (gv_view){0};
    if (staged.buffer) {
        memcpy(gv_view_data(staged), data, bytes);
        gv_batch_copy(space->batch, whole, staged);
        gv_batch_barrier(space->batch);
    }
    return gv_ok(space->ctx) ? whole : (gv_view){0};
}
