/* The graphics checks pass on each software driver, and each fails under a fault. */
#include "support/running.h"

#include <gpuvet/gpuvet.h>

#include <math.h>

static outcome run_faulty(const char *fault, const char *id)
{
    outcome ran = run_checks(with_fault("%s", fault), "--only %s --seed 1", id);
    assert_verdict(ran, GV_VERDICT_FAIL);
    return ran;
}

static void expect_passes(outcome ran, size_t least)
{
    assert_verdict(ran, GV_VERDICT_PASS);
    size_t passed = 0;
    for (size_t i = 0; i < ran.report->devices[0]->result_count; i++) {
        passed += ran.report->devices[0]->results[i]->tested_gpu;
        assert_null(ran.report->devices[0]->results[i]->picture);
    }
    assert_true(passed >= least);
}

TEST(both_lavapipes_pass)
{
    expect_passes(run_checks(NULL, "--only graphics"), 11);
    expect_passes(run_checks(with_drivers("SYSTEM_LAVAPIPE"), "--only graphics"), 11);
}

/* It compiles fastest, and alone has ETC2 and ASTC. */
TEST(swiftshader_passes_every_case)
{
    outcome ran = run_checks(with_drivers("SWIFTSHADER"), "--only graphics --preset full");
    expect_passes(ran, 11);
    assert_true(gv_result_metric(result_of(ran, "graphics.compressed"), "cases") >= 11);
}

/* In these scenes, two triangles come so close that it matters where in a pixel their depths are taken. */
TEST(swiftshader_passes_although_it_mirrors_a_samples_depth)
{
    const int seeds[] = {92, 109, 130};
    for (size_t i = 0; i < GV_COUNT(seeds); i++)
        expect_passes(run_checks(with_drivers("SWIFTSHADER"), "--only graphics.multisample --seed %d", seeds[i]), 1);
}

/* This seed's first stencil scene is such a one. */
TEST(a_scene_that_rightly_rejects_every_sample_is_not_lost_work)
{
    expect_passes(run_checks(NULL, "--only graphics.depth --preset full --seed 209"), 1);
}

TEST(quick_runs_a_slice_and_gives_rates)
{
    outcome ran =
        run_checks(with_fault("disguise,class=discrete,heap=256M"), "--preset quick --skip memory,device,system");
    assert_true(gv_result_metric(result_of(ran, "graphics.textures"), "cases") == 2);
    assert_true(gv_result_metric(result_of(ran, "graphics.raster"), "scenes") >= 1);
    assert_true(gv_result_metric(result_of(ran, "graphics.rates"), "texture_rate") > 0);
    assert_true(gv_result_metric(result_of(ran, "graphics.rates"), "fill_rate") > 0);
    assert_null(gv_report_result(ran.report, ran.report->devices[0], "graphics.blend"));
}

TEST(a_bad_texel_blames_its_format_alone_and_shows_in_the_picture)
{
    outcome ran = run_faulty("bad-texel,format=r16g16b16a16_sfloat,count=1", "graphics.textures");
    const gv_finding *finding = assert_finding(ran, "wrong_texel");
    assert_string_equal(evidence_text(finding, "features"), "VK_FORMAT_R16G16B16A16_SFLOAT");
    assert_true(evidence_number(finding, "errors") == 1);
    const gv_result *result = result_of(ran, "graphics.textures");
    assert_int_equal(result->finding_count, 1);
    assert_non_null(result->picture);
    size_t marked = 0;
    for (size_t i = 0; i < result->picture->width * result->picture->height; i++)
        marked += result->picture->difference[i] != 0;
    assert_int_equal(marked, 1);
}

TEST(formats_beyond_the_third_finding_are_still_named)
{
    const gv_result *result = result_of(run_faulty("bad-texel", "graphics.textures"), "graphics.textures");
    assert_int_equal(result->finding_count, 3);
    assert_string_equal(evidence_text(result->findings[2], "features"),
                        "VK_FORMAT_R16G16_SINT, core, VK_FORMAT_R16G16B16A16_SFLOAT");
}

TEST(a_bad_texel_fails_each_check_that_uploads_one)
{
    assert_contains(
        evidence_text(assert_finding(run_faulty("bad-texel,format=BC7*", "graphics.compressed"), "wrong_texel"),
                      "features"),
        "textureCompressionBC");
    assert_finding(run_faulty("bad-texel", "graphics.sampling"), "wrong_texel");
    assert_finding(run_faulty("bad-texel", "graphics.storage"), "wrong_texel");
    assert_finding(run_faulty("bad-texel", "graphics.copies"), "wrong_texel");
}

TEST(one_workgroup_that_filters_a_low_bit_wrongly_is_outvoted)
{
    assert_finding(run_faulty("wrong-op,op=ImageSampleExplicitLod,workgroup=1", "graphics.rates"),
                   "varying_wrong_result");
}

TEST(a_bad_pixel_fails_each_check_that_draws)
{
    const char *const ids[] = {"graphics.vertices", "graphics.raster", "graphics.multisample", "graphics.rates"};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        assert_finding(run_faulty("bad-pixel,count=4", ids[i]), "wrong_pixel");
}

TEST(a_pixel_that_is_bad_only_in_the_repeat_is_found)
{
    outcome ran = run_faulty("bad-pixel,at=2,times=1", "graphics.raster");
    assert_true(evidence_number(assert_finding(ran, "varying_wrong_result"), "errors") == 1);
}

TEST(wrong_depth_tests_stencils_and_blends_fail)
{
    assert_contains(assert_finding(run_faulty("wrong-depth", "graphics.depth"), "wrong_pixel")->message, "depth tests");
    assert_contains(assert_finding(run_faulty("wrong-stencil", "graphics.depth"), "wrong_pixel")->message,
                    "stencil tests");
    assert_contains(assert_finding(run_faulty("wrong-blend", "graphics.blend"), "wrong_pixel")->message, "blends");
}

TEST(lost_work_never_passes)
{
    assert_finding(run_faulty("drop-draw", "graphics.raster"), "work_not_done");
    assert_contains(assert_finding(run_faulty("drop-draw,indirect", "graphics.raster"), "wrong_pixel")->message,
                    "indirect");
    assert_finding(run_faulty("drop-dispatch", "graphics.textures"), "work_not_done");
    assert_finding(run_faulty("drop-submit", "graphics.copies"), "work_not_done");
}

TEST(rays_hit_the_right_triangles_unless_some_are_lost)
{
    outcome ran = run_checks(NULL, "--only graphics.rays --preset full");
    if (result_of(ran, "graphics.rays")->reason)
        skip();
    assert_verdict(ran, GV_VERDICT_PASS);
    const gv_finding *finding =
        assert_finding(run_faulty("drop-triangles", "graphics.rays --preset full"), "wrong_ray_hit");
    assert_string_equal(evidence_text(finding, "features"), "rayQuery");
}

TEST(a_refused_call_leaves_the_check_incomplete)
{
    const char *const calls[] = {"vkCreateImage", "vkBindImageMemory", "vkCreateGraphicsPipelines",
                                 "vkCreateFramebuffer", "vkCreatePipelineLayout"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        assert_verdict(
            run_checks(with_fault("fail-call,call=%s,times=0,error=host", calls[i]), "--only graphics.raster"),
            GV_VERDICT_INCOMPLETE);
}

TEST(a_gpu_without_a_graphics_queue_still_has_its_images_tested)
{
    const char *path = scratch_path("compute-only.jsonl");
    FILE *file = fopen(path, "w");
    fputs("{\"deviceName\": \"Compute\", \"queueFamilies\": [{\"queueFlags\": 6, \"queueCount\": 1}]}\n", file);
    fclose(file);
    outcome ran = run_checks(with_fault("disguise,file=%s", path), "--only graphics");
    expect_passes(ran, 5);
    assert_contains(result_of(ran, "graphics.depth")->reason, "no graphics queue");
    assert_true(isnan(gv_result_metric(result_of(ran, "graphics.rates"), "fill_rate")));
}

static void pass(void *user, gv_context *context, const gv_device *device, gv_result *result)
{
    assert_true(!user && context && device);
    gv_result_set_metric(result, "own", 1, "");
    result->tested_gpu = true;
    gv_result_raise(result, GV_VERDICT_PASS);
}

TEST(a_users_check_may_be_in_graphics_and_takes_the_place_of_one_with_its_id)
{
    const gv_user_check bloom = {sizeof bloom, "graphics.bloom", "Bloom", .run = pass};
    const gv_user_check depth = {sizeof depth, "graphics.depth", "Depth", .run = pass};
    gv_options options = {sizeof options, .only = "graphics.bloom,graphics.depth", .allow_software = true,
                          .checks = (const gv_user_check *[]){&bloom, &depth}, .check_count = 2};
    gv_context *context;
    gv_report *report;
    assert_int_equal(gv_context_create(NULL, &context, NULL), GV_OK);
    assert_int_equal(gv_run(context, &options, &report, NULL), GV_OK);
    assert_int_equal(report->devices[0]->result_count, 2);
    for (size_t i = 0; i < 2; i++)
        assert_true(gv_result_metric(report->devices[0]->results[i], "own") == 1);
    gv_report_destroy(report);
    gv_context_destroy(context);
}

TEST(the_burn_draws_and_verifies)
{
    assert_finding(run_faulty("bad-pixel", "workload.burn"), "wrong_pixel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_lavapipes_pass),
        cmocka_unit_test(swiftshader_passes_every_case),
        cmocka_unit_test(swiftshader_passes_although_it_mirrors_a_samples_depth),
        cmocka_unit_test(a_scene_that_rightly_rejects_every_sample_is_not_lost_work),
        cmocka_unit_test(quick_runs_a_slice_and_gives_rates),
        cmocka_unit_test(a_bad_texel_blames_its_format_alone_and_shows_in_the_picture),
        cmocka_unit_test(formats_beyond_the_third_finding_are_still_named),
        cmocka_unit_test(a_bad_texel_fails_each_check_that_uploads_one),
        cmocka_unit_test(one_workgroup_that_filters_a_low_bit_wrongly_is_outvoted),
        cmocka_unit_test(a_bad_pixel_fails_each_check_that_draws),
        cmocka_unit_test(a_pixel_that_is_bad_only_in_the_repeat_is_found),
        cmocka_unit_test(wrong_depth_tests_stencils_and_blends_fail),
        cmocka_unit_test(lost_work_never_passes),
        cmocka_unit_test(rays_hit_the_right_triangles_unless_some_are_lost),
        cmocka_unit_test(a_refused_call_leaves_the_check_incomplete),
        cmocka_unit_test(a_gpu_without_a_graphics_queue_still_has_its_images_tested),
        cmocka_unit_test(a_users_check_may_be_in_graphics_and_takes_the_place_of_one_with_its_id),
        cmocka_unit_test(the_burn_draws_and_verifies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
