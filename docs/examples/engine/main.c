/*
 * An engine that has gpuvet check its GPU: at start-up, in a worker process, while another thread draws; and then
 * during play, on its own device, a step each frame.
 *
 *   engine [--in-process] [--all-features] [PIPELINE_CACHE_FILE]
 *
 * --in-process makes the start-up check on the engine's device too. That is faster, but a driver that crashes takes the
 * engine with it. --all-features enables whatever gpuvet can test there.
 */
#include "renderer.h"
#include "settings.h"

#include <gpuvet/embed.h>
#include <gpuvet/report.h>
#include <gpuvet/task.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const uint64_t memory_budget_bytes = 64 << 20;

static atomic_bool loading = true;

/* Written ahead of time, so that a crash handler need only attach it. */
static char crash_note[16384];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void play_frame(engine_renderer *renderer)
{
    engine_draw_frame(renderer);
    nanosleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
}

static void *show_loading_screen(void *renderer)
{
    do
        play_frame(renderer);
    while (loading);
    return NULL;
}

static void lock_queue(void *device, uint32_t family, uint32_t index)
{
    (void)family, (void)index;
    pthread_mutex_lock(&((engine_device *)device)->queue_lock);
}

static void unlock_queue(void *device, uint32_t family, uint32_t index)
{
    (void)family, (void)index;
    pthread_mutex_unlock(&((engine_device *)device)->queue_lock);
}

static void require(gv_status status, const gv_error *error)
{
    if (status == GV_OK)
        return;
    fprintf(stderr, "engine: %s\n", error->message);
    exit(3);
}

static gv_context *open_and_lend(engine_device *device, bool all_features, const char *cache_path)
{
    /* The engine's own chain. On Vulkan 1.2 it could go on with VkPhysicalDeviceVulkan12Features. */
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &features};
    gv_lent_gpu gpu = {vkGetInstanceProcAddr, device->instance, VK_API_VERSION_1_1, device->physical};
    gv_error error;
    gv_wishes *wishes = NULL;
    if (all_features) {
        require(gv_wishes_create(&gpu, NULL, &wishes, &error), &error);
        require(gv_wishes_merge(wishes, &info, &error), &error);
    }
    engine_open(device, info.pNext, info.ppEnabledExtensionNames, info.enabledExtensionCount, cache_path);

    gv_borrow_desc lent = {
        .size = sizeof lent,
        .gpu = gpu,
        .device = device->handle,
        .feature_chain = info.pNext,
        .extensions = info.ppEnabledExtensionNames,
        .extension_count = info.enabledExtensionCount,
        .queues = &(gv_lent_queue){device->queue, device->family, 0},
        .queue_count = 1,
        .lock_queue = lock_queue,
        .unlock_queue = unlock_queue,
        .user = device,
        .pipeline_cache = device->cache,
    };
    gv_context *context;
    require(gv_context_borrow(NULL, &lent, &context, &error), &error);
    gv_wishes_destroy(wishes);
    return context;
}

/* Prints the report, keeps it for the crash handler, and says whether the game can go on. */
static bool act_on(gv_report *report, engine_settings *settings)
{
    gv_error error;
    gv_report *anonymous;
    size_t length;
    require(gv_report_anonymize(report, &anonymous, &error), &error);
    require(gv_report_write_memory(anonymous, GV_FORMAT_TEXT, 0, crash_note, sizeof crash_note, &length, &error),
            &error);
    gv_report_destroy(anonymous);
    if (report->verdict > GV_VERDICT_WARN)
        fputs(crash_note, stdout);
    else
        gv_report_write(report, GV_FORMAT_LINE, 0, stdout, NULL);

    bool usable = engine_adapt_settings(settings, report);
    gv_report_destroy(report);
    return usable;
}

static gv_report *check_at_start(gv_context *context, bool isolate)
{
    gv_options options = {
        .size = sizeof options,
        .preset = GV_PRESET_QUICK,
        .isolate = isolate,
        .memory_bytes = memory_budget_bytes,
        .allow_software = true, /* so that this example also runs without a GPU */
    };
    gv_error error;
    gv_report *report;
    require(gv_run(context, &options, &report, &error), &error);
    return report;
}

static gv_report *patrol(gv_context *context, engine_renderer *renderer)
{
    gv_options options = {
        .size = sizeof options,
        .only = "memory.address",
        .memory_bytes = memory_budget_bytes,
        .budget_seconds = 1,
        .timeout_seconds = 60,
        .allow_software = true,
    };
    gv_error error;
    gv_task *task;
    require(gv_task_start(context, &options, &task, &error), &error);
    double longest = 0;
    for (bool ended = false; !ended;) {
        play_frame(renderer);
        double began = now();
        ended = gv_task_step(task);
        double seconds = now() - began;
        longest = seconds > longest ? seconds : longest;
    }
    printf("longest step: %.6f s\n", longest);
    gv_report *report;
    require(gv_task_finish(task, &report, &error), &error);
    return report;
}

int main(int argc, char **argv)
{
    const char *cache_path = NULL;
    bool isolate = true, all_features = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--in-process") == 0)
            isolate = false;
        else if (strcmp(argv[i], "--all-features") == 0)
            all_features = true;
        else
            cache_path = argv[i];
    }
    engine_device device;
    engine_renderer renderer;
    engine_choose_gpu(&device);
    gv_context *context = open_and_lend(&device, all_features, cache_path);
    engine_create_renderer(&renderer, &device);
    const PFN_vkQueueSubmit own_submit = vkQueueSubmit;

    pthread_t drawer;
    pthread_create(&drawer, NULL, show_loading_screen, &renderer);
    double began = now();
    gv_report *report = check_at_start(context, isolate);
    printf("start-up check: %.6f s\n", now() - began);
    loading = false;
    pthread_join(drawer, NULL);

    /* Saved as JSON under this key, the report could stand in for the check until the GPU or a version changes. */
    printf("key: %s\n", gv_cache_key(report->devices[0]));
    engine_settings settings = engine_choose_settings(report);
    bool usable = act_on(report, &settings) && act_on(patrol(context, &renderer), &settings);
    if (usable) {
        engine_print_settings(&settings);
        gv_context_destroy(context);
    } else {
        puts("this GPU cannot be relied on");
    }

    /* gpuvet has a volk of its own, which must have left the engine's alone. */
    bool undisturbed = vkQueueSubmit == own_submit && volkGetLoadedDevice() == device.handle &&
                       volkGetLoadedInstance() == device.instance && !renderer.wrong_frames;
    printf("frames: %u, %s\n", renderer.frames, undisturbed ? "undisturbed" : "disturbed");
    /* gpuvet's thread may be stuck in the driver, or its work still be in the queue, so the device must stay. */
    if (!usable) {
        fflush(stdout);
        _Exit(1);
    }
    engine_destroy_renderer(&renderer);
    engine_close(&device, cache_path);
    return undisturbed ? 0 : 1;
}
