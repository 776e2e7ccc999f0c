/* The checks of the category `graphics`, and the start that they share. */
#include "checks/graphics/vulkan/checks.h"

#include "checks/common/stress/units.h"

#include <string.h>

/* Rays come last, since they open the device anew. */
static const gv_check *const checks[] = {
    &gv_graphics_textures.check,
    &gv_graphics_sampling.check,
    &gv_graphics_compressed.check,
    &gv_graphics_storage.check,
    &gv_graphics_copies.check,
    &gv_graphics_vertices.check,
    &gv_graphics_raster.check,
    &gv_graphics_depth.check,
    &gv_graphics_blend.check,
    &gv_graphics_multisample.check,
    &gv_graphics_rates.check,
    &gv_graphics_rays.check,
    NULL,
};

static const gv_code *const codes[] = {&gv_code_wrong_ray_hit, NULL};

const gv_check_list gv_checks_graphics = {checks, codes};

bool gv_includes_tier(gv_check_context *ctx, const gv_graphics_check *check, gv_tier tier)
{
    gv_preset preset = gv_options_of(ctx)->preset;
    if (preset == GV_PRESET_QUICK && check->check.info.preset == GV_PRESET_QUICK)
        return tier == GV_TIER_QUICK;
    return tier != GV_TIER_ALL || preset == GV_PRESET_FULL || !gv_runs_on_cpu(ctx);
}

static void order_pipelines(gv_check_context *ctx, bool only_selected)
{
    for (const gv_check *const *check = checks; *check; check++) {
        const gv_graphics_check *own = (const gv_graphics_check *)*check;
        if (own->order && gv_ok(ctx) && (!only_selected || gv_options_select(gv_options_of(ctx), &own->check.info)))
            own->order(ctx, own);
    }
}

gv_workspace *gv_begin_graphics(gv_check_context *ctx)
{
    if (!gv_has_compiled_orders(ctx)) {
        order_pipelines(ctx, true);
        gv_compile_orders(ctx);
    }
    return gv_open_workspace(ctx);
}

gv_workspace *gv_begin_drawing(gv_check_context *ctx)
{
    const gv_gpu *gpu = gv_gpu_of(ctx);
    if (gpu && !gv_drawing_queue(gpu))
        gv_skip(ctx, gpu->borrowed ? "no lent queue can draw" : "the device has no graphics queue");
    return gv_begin_graphics(ctx);
}

bool gv_may_run_case(gv_check_context *ctx)
{
    return gv_tick(ctx) && !gv_result_finding(gv_result_of(ctx), gv_code_work_not_done.name);
}

bool gv_expect_picture_or_rerun(gv_workspace *space, const gv_found_picture *found, gv_expected_picture expected)
{
    if (gv_expect_picture(space->ctx, found, expected))
        return true;
    uint8_t *first = gv_case_memory(space, gv_picture_bytes(found), 1);
    if (first) {
        memcpy(first, found->texels, gv_picture_bytes(found));
        if (gv_run_workspace(space))
            gv_blame_core_if_changed(space->ctx, found, first);
    }
    return false;
}

void gv_load_graphics_pipelines(gv_check_context *ctx)
{
    order_pipelines(ctx, false);
    gv_load_ordered_pipelines(ctx);
}
