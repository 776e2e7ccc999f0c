/* The example engine's device, lent through a vkGetInstanceProcAddr that counts the calls an engine must be spared. */
#include "embed/lender.h"

#include <time.h>

call_counts calls;

static pthread_t opener;
static _Thread_local bool holding_lock;
static struct {
    VkDeviceMemory memory;
    uint64_t bytes;
} allocations[256];
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

static void forbidden(void)
{
    calls.forbidden++;
}

static VkResult count_submission(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    calls.submissions++;
    calls.unlocked_submissions += !holding_lock;
    calls.submissions_by_opener += pthread_equal(pthread_self(), opener) != 0;
    while (calls.freeze_from && calls.submissions >= calls.freeze_from) {
        calls.frozen = true;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return vkQueueSubmit(queue, count, infos, fence);
}

/* Puts `memory` in the place of `old`, which may be the null handle of a free place. */
static void note_allocation(VkDeviceMemory old, VkDeviceMemory memory, uint64_t bytes)
{
    pthread_mutex_lock(&allocations_lock);
    uint64_t total = 0;
    for (size_t i = 0, done = 0; i < GV_COUNT(allocations); i++) {
        if (allocations[i].memory == old && !done++) {
            allocations[i].memory = memory;
            allocations[i].bytes = bytes;
        }
        total += allocations[i].bytes;
    }
    calls.bytes_allocated = total;
    calls.most_bytes_allocated = gv_max(calls.most_bytes_allocated, total);
    pthread_mutex_unlock(&allocations_lock);
}

static VkResult count_allocation(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *host,
                                 VkDeviceMemory *memory)
{
    VkResult result = vkAllocateMemory(device, info, host, memory);
    calls.unnamed_allocations += result == VK_SUCCESS;
    if (result == VK_SUCCESS)
        note_allocation(VK_NULL_HANDLE, *memory, info->allocationSize);
    return result;
}

static void count_release(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *host)
{
    note_allocation(memory, VK_NULL_HANDLE, 0);
    vkFreeMemory(device, memory, host);
}

static VkResult count_name(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    (void)device;
    if (info->objectHandle && strncmp(info->pObjectName, "gpuvet ", 7) == 0 && info->objectType < 64) {
        calls.named_types |= UINT64_C(1) << info->objectType;
        calls.unnamed_allocations -= info->objectType == VK_OBJECT_TYPE_DEVICE_MEMORY;
    }
    return VK_SUCCESS;
}

static PFN_vkVoidFunction get_device_address(VkDevice device, const char *name);

static PFN_vkVoidFunction stand_in_for(const char *name)
{
    const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } stand_ins[] = {
        {"vkDeviceWaitIdle", forbidden},
        {"vkQueueWaitIdle", forbidden},
        {"vkDestroyDevice", forbidden},
        {"vkDestroyInstance", forbidden},
        {"vkCreateDevice", forbidden},
        {"vkQueueSubmit", (PFN_vkVoidFunction)count_submission},
        {"vkAllocateMemory", (PFN_vkVoidFunction)count_allocation},
        {"vkFreeMemory", (PFN_vkVoidFunction)count_release},
        {"vkSetDebugUtilsObjectNameEXT", (PFN_vkVoidFunction)count_name},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_device_address},
    };
    for (size_t i = 0; i < GV_COUNT(stand_ins); i++)
        if (strcmp(name, stand_ins[i].name) == 0)
            return stand_ins[i].function;
    return NULL;
}

static PFN_vkVoidFunction get_device_address(VkDevice device, const char *name)
{
    return stand_in_for(name) ? stand_in_for(name) : vkGetDeviceProcAddr(device, name);
}

static PFN_vkVoidFunction get_instance_address(VkInstance instance, const char *name)
{
    return stand_in_for(name) ? stand_in_for(name) : vkGetInstanceProcAddr(instance, name);
}

static void lock_queue(void *device, uint32_t family, uint32_t index)
{
    (void)family, (void)index;
    pthread_mutex_lock(&((engine_device *)device)->queue_lock);
    holding_lock = true;
}

static void unlock_queue(void *device, uint32_t family, uint32_t index)
{
    (void)family, (void)index;
    holding_lock = false;
    pthread_mutex_unlock(&((engine_device *)device)->queue_lock);
}

static void choose_gpu_under(engine_device *device, const char *fault)
{
    const char *layers = format_text("%s", getenv("VK_INSTANCE_LAYERS") ? getenv("VK_INSTANCE_LAYERS") : "");
    if (fault) {
        setenv("VK_INSTANCE_LAYERS", format_text("%s%sVK_LAYER_GPUVET_fault", layers, *layers ? ":" : ""), 1);
        setenv("GPUVET_FAULT", fault, 1);
    }
    engine_choose_gpu(device);
    setenv("VK_INSTANCE_LAYERS", layers, 1);
}

void open_lender(lender *engine, bool grant_wishes, const char *fault)
{
    *engine = (lender){0};
    calls = (call_counts){0};
    opener = pthread_self();
    choose_gpu_under(&engine->device, fault);
    gv_lent_gpu gpu = {get_instance_address, engine->device.instance, VK_API_VERSION_1_1, engine->device.physical};
    if (grant_wishes)
        assert_int_equal(gv_wishes_create(&gpu, NULL, &engine->wishes, NULL), GV_OK);
    gv_wishes wishes = engine->wishes ? *engine->wishes : (gv_wishes){0};
    engine_open(&engine->device, wishes.features, wishes.extensions, wishes.extension_count, NULL);

    engine->queue = (gv_lent_queue){engine->device.queue, engine->device.family, 0};
    engine->lent = (gv_borrow_desc){
        .size = sizeof(gv_borrow_desc),
        .gpu = gpu,
        .device = engine->device.handle,
        .feature_chain = wishes.features,
        .extensions = wishes.extensions,
        .extension_count = wishes.extension_count,
        .queues = &engine->queue,
        .queue_count = 1,
        .lock_queue = lock_queue,
        .unlock_queue = unlock_queue,
        .user = &engine->device,
        .pipeline_cache = engine->device.cache,
    };
}

void close_lender(lender *engine)
{
    gv_wishes_destroy(engine->wishes);
    engine_close(&engine->device, NULL);
    assert_int_equal(calls.forbidden, 0);
    assert_int_equal(calls.unlocked_submissions, 0);
}

gv_context *borrow(const lender *engine, const gv_allocator *allocator)
{
    gv_error error;
    gv_context *context;
    gv_context_desc desc = {.size = sizeof desc, .allocator = allocator};
    if (gv_context_borrow(&desc, &engine->lent, &context, &error))
        fail_msg("%s", error.message);
    return context;
}
