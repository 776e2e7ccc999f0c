/* The host's rasterizer. It says what a scene must look like, and how far Vulkan lets each value stray. */
#ifndef GV_CHECKS_COMMON_DRAWING_RASTERIZE_H
#define GV_CHECKS_COMMON_DRAWING_RASTERIZE_H

#include "base/arena.h"
#include "checks/common/drawing/scene.h"

typedef struct gv_raster_limits {
    uint32_t subpixel_bits;
    bool standard_sample_places;
    bool misplaces_depths; /* a sample's depth may be taken elsewhere in its pixel */
} gv_raster_limits;

/* Each picture has GV_SCENE_PIXELS texels, or is NULL. A scene with several samples has only its resolved colour. */
typedef struct gv_reference {
    gv_bounded *colours[GV_MAX_TARGETS], *depth, *stencil;
    struct {
        uint64_t least, most;
    } samples[GV_MAX_DRAWS]; /* that pass all tests */
} gv_reference;

/* The pictures lie in the arena. False without memory. */
bool gv_rasterize(const gv_scene *scene, gv_raster_limits limits, gv_arena *arena, gv_reference *reference);

#endif
