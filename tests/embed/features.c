/* Enabling features, naming those that fail, and the rest that an engine reads from a run. */
#include "embed/lender.h"
#include "support/running.h"

#include <gpuvet/record.h>

static const char *failed_features(const gv_report *report, const gv_device *device)
{
    const char *list = "";
    gv_failed_feature feature;
    for (size_t i = 0; gv_failed_feature_at(report, device, i, &feature); i++) {
        assert_true(gv_feature_failed(report, device, feature.name));
        list = format_text("%s%s%s", list, i ? " " : "", feature.name);
    }
    return list;
}

static const char *failed_under(const char *fault, const char *checks)
{
    return failed_features(run_checks(with_fault("%s", fault), "--only %s --memory 1M", checks).report, NULL);
}

TEST(a_wrong_answer_names_its_feature_and_what_cannot_be_switched_off_is_core)
{
    assert_string_equal(failed_under("wrong-op,op=FMul,type=f16,bit=9", "device.floats"), "shaderFloat16");
    assert_string_equal(failed_under("wrong-op,op=FMul,type=f16+f32,bit=9", "device.floats"), "core shaderFloat16");
    assert_string_equal(failed_under("wrong-op,op=GroupNonUniformShuffleXor,type=i32", "device.subgroups"),
                        "subgroups");
    assert_string_equal(failed_under("wrong-op,op=Fma,type=f64,bit=40,value=1", "profiling.rates --preset full"),
                        "shaderFloat64");
    assert_contains(failed_under("bad-texel,format=R16G16B16A16_SFLOAT", "graphics.textures --preset quick"),
                    "VK_FORMAT_R16G16B16A16_SFLOAT");
    assert_string_equal(failed_under("lost", "device.subgroups"), "core");
}

TEST(one_unit_that_disagrees_with_the_others_is_core_whatever_it_computed)
{
    assert_contains(failed_under("wrong-op,op=FMul,type=f16,bit=9,workgroup=1", "device.floats"), "core");
    /* The host checks one of three workgroups, so with one of these it sees the wrong picture itself. */
    for (int group = 0; group < 3; group++)
        assert_contains(failed_under(format_text("wrong-op,op=ImageFetch,bit=22,workgroup=%d", group),
                                     "graphics.compressed --preset quick --seed 1"),
                        "core");
}

TEST(an_answer_that_is_wrong_only_once_is_core_even_if_no_vote_shows_it)
{
    /* The third of these additions is the sum to which every workgroup adds. */
    const char *sum = "wrong-op,op=AtomicIAdd,type=i64,site=3,bit=20,nth=1,invocation=0";
    const char *shuffle = "wrong-op,op=GroupNonUniformShuffleXor,type=i32";
    assert_string_equal(failed_under(sum, "device.atomics --preset quick"), "shaderBufferInt64Atomics");
    assert_string_equal(failed_under(format_text("%s,times=1", sum), "device.atomics --preset quick"), "core");
    assert_string_equal(failed_under(format_text("%s,times=1", shuffle), "device.subgroups --preset quick"), "core");
}

TEST(damaged_copies_are_core_whatever_feature_the_check_needs)
{
    assert_string_equal(failed_under("bad-copy,direction=upload", "device.float_modes,tensor.sustained"), "core");
    assert_string_equal(failed_under("wrong-op,op=FSub,type=f32", "device.float_modes"),
                        "VK_KHR_shader_float_controls");
}

TEST(a_picture_that_is_wrong_only_once_is_core_whatever_its_format)
{
    assert_contains(failed_under("bad-pixel,at=1,times=1", "graphics.multisample"), "core");
    assert_string_equal(failed_under("bad-pixel,at=2,times=1", "graphics.multisample"), "core");
    assert_string_equal(failed_under("bad-texel,format=R16G16B16A16_SFLOAT", "graphics.storage"),
                        "VK_FORMAT_R16G16B16A16_SFLOAT");
}

TEST(a_fault_in_formats_that_no_engine_can_avoid_is_core)
{
    assert_contains(failed_under("wrong-op,op=ImageFetch,bit=22", "graphics.textures --preset quick"), "core");
    assert_string_equal(failed_under("bad-texel,format=R8G8B8A8_SRGB", "graphics.textures"),
                        "VK_FORMAT_R8G8B8A8_SRGB core");
    assert_string_equal(failed_under("wrong-depth", "graphics.depth"), "VK_FORMAT_D32_SFLOAT VK_FORMAT_D16_UNORM core");
    assert_lacks(failed_under("wrong-stencil", "graphics.depth"), "core");
}

TEST(each_name_comes_once_and_only_from_failures_of_the_device)
{
    const gv_code wrong = {"wrong", GV_VERDICT_FAIL, GV_ACTION_REPLACE, ""};
    const gv_code odd = {"odd", GV_VERDICT_WARN, GV_ACTION_MONITOR, ""};
    gv_report *report = gv_report_create(NULL);
    gv_device *first = gv_report_add_device(report, NULL), *second = gv_report_add_device(report, NULL);
    gv_result *result = gv_report_add_result(report, first, "game.bloom");
    assert_string_equal(failed_features(report, NULL), "");
    gv_set_text(gv_evidence(gv_result_add_finding(result, &odd, "Odd.")), "features", "fog");
    gv_set_text(gv_evidence(gv_result_add_finding(result, &wrong, "Wrong.")), "features", "bloom, logicOp");
    gv_set_text(gv_evidence(gv_result_add_finding(result, &wrong, "Wrong.")), "features", " LOGICOP,glow, ");
    gv_result_raise(gv_report_add_result(report, second, "game.bloom"), GV_VERDICT_FAIL);
    assert_string_equal(failed_features(report, first), "bloom logicOp glow");
    assert_string_equal(failed_features(report, second), "core");
    assert_string_equal(failed_features(report, NULL), "bloom logicOp glow core");
    assert_false(gv_feature_failed(report, NULL, "logic"));
    gv_report_destroy(report);
}

TEST(quick_gives_the_rates_and_names_its_objects)
{
    lender engine;
    open_lender(&engine, false, NULL);
    gv_context *context = borrow(&engine, NULL);
    gv_options options = {sizeof options, GV_PRESET_QUICK, .skip = "device", .memory_bytes = 2 * GV_MIB,
                          .allow_software = true};
    gv_report *report;
    assert_int_equal(gv_run(context, &options, &report, NULL), GV_OK);
    assert_verdict((outcome){.report = report}, GV_VERDICT_PASS);
    gv_rates rates = gv_device_rates(report, report->devices[0]);
    assert_true(rates.flops > 0 && rates.bytes_per_second > 0 && rates.texels_per_second > 0 &&
                rates.pixels_per_second > 0);
    const VkObjectType types[] = {VK_OBJECT_TYPE_BUFFER,        VK_OBJECT_TYPE_DEVICE_MEMORY,  VK_OBJECT_TYPE_PIPELINE,
                                  VK_OBJECT_TYPE_SHADER_MODULE, VK_OBJECT_TYPE_COMMAND_BUFFER, VK_OBJECT_TYPE_FENCE};
    for (size_t i = 0; i < GV_COUNT(types); i++)
        assert_true(calls.named_types >> types[i] & 1);
    assert_int_equal(calls.unnamed_allocations, 0);
    gv_report_destroy(report);
    gv_context_destroy(context);
    close_lender(&engine);
}

static void pass_own_check(void *ran, gv_context *context, const gv_device *device, gv_result *result)
{
    (void)context, (void)device;
    ++*(int *)ran;
    result->tested_gpu = true;
    gv_result_raise(result, GV_VERDICT_PASS);
}

TEST(an_engines_own_graphics_check_takes_the_place_of_gpuvets_namesake)
{
    int ran = 0;
    gv_user_check own = {sizeof own, "graphics.depth", "Depth is right", .run = pass_own_check, .user = &ran};
    gv_options options = {sizeof options, .only = "graphics.depth", .allow_software = true,
                          .checks = (const gv_user_check *[]){&own}, .check_count = 1};
    gv_context *context;
    gv_report *report;
    assert_int_equal(gv_context_create(NULL, &context, NULL), GV_OK);
    assert_int_equal(gv_run(context, &options, &report, NULL), GV_OK);
    assert_int_equal(ran, 1);
    assert_int_equal(report->devices[0]->result_count, 1);
    gv_report_destroy(report);
    gv_context_destroy(context);
}

static size_t count_structs(const void *chain, VkStructureType type)
{
    size_t count = 0;
    for (const VkBaseInStructure *link = chain; link; link = link->pNext)
        count += link->sType == type;
    return count;
}

/* Under validation, creating the device also shows that no two structs clash. */
static void merge_and_create(uint32_t version, VkDeviceCreateInfo *info, gv_wishes **wishes)
{
    CHECK(volkInitialize());
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = version};
    const char *debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application,
                                     .enabledExtensionCount = 1,
                                     .ppEnabledExtensionNames = &debug_utils};
    gv_lent_gpu gpu = {vkGetInstanceProcAddr, .api_version = version};
    CHECK(vkCreateInstance(&instance, NULL, &gpu.instance));
    volkLoadInstance(gpu.instance);
    CHECK(vkEnumeratePhysicalDevices(gpu.instance, &(uint32_t){1}, &gpu.physical_device));
    assert_int_equal(gv_wishes_create(&gpu, NULL, wishes, NULL), GV_OK);
    assert_int_equal(gv_wishes_merge(*wishes, &(VkDeviceCreateInfo){0}, NULL), GV_ERROR_ARGUMENT);
    assert_int_equal(gv_wishes_merge(*wishes, info, NULL), GV_OK);
    uint32_t extension_count = info->enabledExtensionCount;
    const void *chain = info->pNext;
    assert_int_equal(gv_wishes_merge(*wishes, info, NULL), GV_OK);
    assert_int_equal(info->enabledExtensionCount, extension_count);
    assert_ptr_equal(info->pNext, chain);

    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo whole = *info;
    whole.queueCreateInfoCount = 1;
    whole.pQueueCreateInfos = &queue;
    gv_lent_queue lent_queue = {0};
    gv_borrow_desc lent = {sizeof lent,
                           gpu,
                           .feature_chain = info->pNext,
                           .features = info->pEnabledFeatures,
                           .extensions = info->ppEnabledExtensionNames,
                           .extension_count = extension_count,
                           .queue_count = 1,
                           .queues = &lent_queue};
    CHECK(vkCreateDevice(gpu.physical_device, &whole, NULL, &lent.device));
    vkGetDeviceQueue(lent.device, 0, 0, &lent_queue.queue);
    gv_context *context;
    gv_report *report;
    gv_options options = {sizeof options, .only = "streams.timeline", .allow_software = true};
    assert_int_equal(gv_context_borrow(NULL, &lent, &context, NULL), GV_OK);
    assert_int_equal(gv_run(context, &options, &report, NULL), GV_OK);
    assert_int_equal(gv_report_verdict(report, "streams.timeline"), GV_VERDICT_PASS);
    gv_report_destroy(report);
    gv_context_destroy(context);
    vkDestroyDevice(lent.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
}

TEST(wishes_go_into_the_structs_that_bundle_a_versions_features)
{
    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .dynamicRendering = VK_TRUE};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
    VkPhysicalDeviceFeatures2 core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v12};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &core};
    gv_wishes *wishes;
    merge_and_create(VK_API_VERSION_1_3, &info, &wishes);
    assert_true(core.features.shaderInt64 && v12.shaderFloat16 && v12.timelineSemaphore && v13.subgroupSizeControl);
    assert_true(v13.dynamicRendering && !core.features.robustBufferAccess && !info.pEnabledFeatures);
    assert_int_equal(count_structs(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2), 1);
    assert_int_equal(count_structs(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES), 0);
    assert_int_equal(count_structs(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES), 1);
    gv_wishes_destroy(wishes);
}

TEST(wishes_join_plain_features_a_features_own_struct_and_extensions)
{
    static const VkPhysicalDeviceFeatures core = {.fillModeNonSolid = VK_TRUE};
    VkPhysicalDeviceShaderFloat16Int8Features own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
    const char *extensions[] = {"VK_KHR_push_descriptor", "VK_KHR_shader_float16_int8"};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &own, .enabledExtensionCount = 2,
                               .ppEnabledExtensionNames = extensions, .pEnabledFeatures = &core};
    gv_wishes *wishes;
    merge_and_create(VK_API_VERSION_1_1, &info, &wishes);
    assert_true(own.shaderFloat16 && info.pEnabledFeatures->fillModeNonSolid && info.pEnabledFeatures->shaderInt64);
    assert_int_equal(count_structs(info.pNext, own.sType), 1);
    assert_int_equal(count_structs(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2), 0);
    assert_int_equal(info.enabledExtensionCount, wishes->extension_count + 1);
    assert_string_equal(info.ppEnabledExtensionNames[0], extensions[0]);
    gv_wishes_destroy(wishes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_answer_names_its_feature_and_what_cannot_be_switched_off_is_core),
        cmocka_unit_test(one_unit_that_disagrees_with_the_others_is_core_whatever_it_computed),
        cmocka_unit_test(an_answer_that_is_wrong_only_once_is_core_even_if_no_vote_shows_it),
        cmocka_unit_test(damaged_copies_are_core_whatever_feature_the_check_needs),
        cmocka_unit_test(a_picture_that_is_wrong_only_once_is_core_whatever_its_format),
        cmocka_unit_test(a_fault_in_formats_that_no_engine_can_avoid_is_core),
        cmocka_unit_test(each_name_comes_once_and_only_from_failures_of_the_device),
        cmocka_unit_test(quick_gives_the_rates_and_names_its_objects),
        cmocka_unit_test(an_engines_own_graphics_check_takes_the_place_of_gpuvets_namesake),
        cmocka_unit_test(wishes_go_into_the_structs_that_bundle_a_versions_features),
        cmocka_unit_test(wishes_join_plain_features_a_features_own_struct_and_extensions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
