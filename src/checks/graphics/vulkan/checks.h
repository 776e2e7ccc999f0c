/* What the checks of the category `graphics` share. */
#ifndef GV_CHECKS_GRAPHICS_VULKAN_CHECKS_H
#define GV_CHECKS_GRAPHICS_VULKAN_CHECKS_H

#include "checks/common/drawing/compare.h"
#include "checks/common/drawing/vulkan/image.h"
#include "checks/common/drawing/vulkan/pipelines.h"
#include "checks/graphics/scenes.h"

typedef struct gv_graphics_check {
    gv_check check;
    void (*order)(gv_check_context *ctx, const struct gv_graphics_check *self); /* its pipelines; may be NULL */
    const void *cases;
} gv_graphics_check;

extern const gv_graphics_check gv_graphics_textures, gv_graphics_sampling, gv_graphics_compressed, gv_graphics_storage,
    gv_graphics_copies, gv_graphics_vertices, gv_graphics_raster, gv_graphics_depth, gv_graphics_blend,
    gv_graphics_multisample, gv_graphics_rates, gv_graphics_rays;

extern const gv_code gv_code_wrong_ray_hit;

/* Whether this run includes a case of that tier. Of a check that `quick` has only by name, it runs more than none. */
bool gv_includes_tier(gv_check_context *ctx, const gv_graphics_check *check, gv_tier tier);

/* Opens a workspace, and starts to compile the pipelines of all selected checks. NULL after an error. */
gv_workspace *gv_begin_graphics(gv_check_context *ctx);

/* The same, but it skips the check on a device that cannot draw. */
gv_workspace *gv_begin_drawing(gv_check_context *ctx);

/* Whether another case should run. After work has gone missing, its results would say nothing. */
bool gv_may_run_case(gv_check_context *ctx);

/* gv_expect_picture for work that has no vote and no repeat. If it was wrong, the workspace's batch runs again. */
bool gv_expect_picture_or_rerun(gv_workspace *space, const gv_found_picture *found, gv_expected_picture expected);

/* Compiles the pipelines of every check in this preset, and submits no work. */
void gv_load_graphics_pipelines(gv_check_context *ctx);

#endif
