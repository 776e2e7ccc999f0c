/* The checks that draw scenes. Each scene is drawn twice: within Vulkan's bounds, and the same both times. */
#include "checks/common/drawing/vulkan/render.h"
#include "checks/graphics/vulkan/checks.h"

/* GPUs deal tiles of 16 or 32 pixels out to their rasterizers and ROPs. This many scenes a side give each several. */
enum {
    GRID = 6,
    SMALL_GRID = 4,
};

static bool includes(gv_check_context *ctx, const gv_graphics_check *check, const gv_scene_test *test)
{
    bool can = gv_includes_tier(ctx, check, test->tier) && gv_can(ctx, test->needs);
    for (size_t i = 0; can && i < test->state_count; i++)
        can = gv_can_draw(gv_gpu_of(ctx), test->targets, &test->states[i]);
    return can;
}

static void order(gv_check_context *ctx, const gv_graphics_check *check)
{
    for (const gv_scene_test *test = check->cases; test->name; test++) {
        for (size_t i = includes(ctx, check, test) ? 0 : test->state_count; i < test->state_count; i++) {
            gv_pipeline_desc desc = gv_scene_pipeline(test->targets, &test->states[i]);
            gv_order_pipeline(ctx, &desc);
        }
    }
}

static void draw(gv_workspace *space, const gv_scene_test *test, gv_scene *scene)
{
    gv_check_context *ctx = space->ctx;
    bool small = space->gpu->borrowed || gv_options_of(ctx)->preset == GV_PRESET_QUICK;
    gv_build_scene(test, gv_rng_of(ctx), scene);
    gv_rendering rendering = {
        .scene = scene,
        .name = test->name,
        .feature = test->feature,
        .grid = gv_grid_for(ctx, small ? SMALL_GRID : GRID),
        .frames = GV_MAX_FRAMES,
    };
    gv_record_scene(space, &rendering);
    if (gv_run_workspace(space))
        gv_verify_scene(space, &rendering);
    gv_add_to_count(ctx, "scenes", 1);
    gv_clear_workspace(space);
}

static void run(gv_check_context *ctx, const gv_graphics_check *check)
{
    gv_workspace *space = gv_begin_drawing(ctx);
    gv_scene *scene = gv_scratch(ctx, 1, sizeof *scene);
    while (gv_next_round(ctx))
        for (const gv_scene_test *test = check->cases; test->name && gv_may_run_case(ctx); test++)
            if (includes(ctx, check, test))
                draw(space, test, scene);
}

#define DRAWING_CHECK(name, lightest, standard_seconds, text)                                                          \
    static void run_##name(gv_check_context *ctx)                                                                      \
    {                                                                                                                  \
        run(ctx, &gv_graphics_##name);                                                                                 \
    }                                                                                                                  \
    const gv_graphics_check gv_graphics_##name = {                                                                     \
        .check.info = {.id = "graphics." #name, .summary = (text), .preset = GV_PRESET_##lightest},                    \
        .check.flags = GV_CHECK_VULKAN_ONLY,                                                                           \
        .check.seconds = {.quick = 0.001, .standard = (standard_seconds), .full = 2},                                  \
        .check.run = run_##name,                                                                                       \
        .order = order,                                                                                                \
        .cases = gv_##name##_tests,                                                                                    \
    }

DRAWING_CHECK(raster, QUICK, 0.03,
              "Every kind of draw covers the right pixels once, with the right culling, interpolation and counts");
DRAWING_CHECK(depth, DEFAULT, 0.04,
              "Every depth test and stencil operation gives the right pixels, depths and stencils");
DRAWING_CHECK(blend, DEFAULT, 0.05,
              "Blending, logic operations and write masks are right, in one target and in several");
DRAWING_CHECK(multisample, DEFAULT, 0.04,
              "Multisampled pictures have the right coverage and depths, and resolve rightly");
