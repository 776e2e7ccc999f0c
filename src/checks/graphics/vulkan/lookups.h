/* Launches kernels that use images. Most have every workgroup do the same lookups, and vote: see image_test.glsl. */
#ifndef GV_CHECKS_GRAPHICS_VULKAN_LOOKUPS_H
#define GV_CHECKS_GRAPHICS_VULKAN_LOOKUPS_H

#include "checks/common/stress/units.h"
#include "checks/graphics/sampler.h"
#include "checks/graphics/vulkan/checks.h"

typedef struct gv_lookups {
    const gv_spirv *shader;
    uint32_t count, fetch_end, sample_end;
    uint32_t groups; /* 0 is enough to reach every compute unit */
    gv_lookup *list;
    gv_bounded *expected;
    gv_view answers;
    uint32_t began, ended; /* the batch's marks around the launch */
} gv_lookups;

/* Gives lookups whose count is set their `list` and `expected`, to be filled in. False after an error. */
bool gv_allocate_lookups(gv_workspace *space, gv_lookups *lookups);

/* Records a launch, with one descriptor in set 1. Of `image`, the type and information are read. */
void gv_launch_with_image(gv_workspace *space, const gv_spirv *shader, VkWriteDescriptorSet image, gv_launch launch);

void gv_record_lookups(gv_workspace *space, gv_lookups *lookups, VkWriteDescriptorSet image);

/* Creates and uploads the texture, whose texels lie level by level, and records the lookups in it. */
void gv_record_texture_lookups(gv_workspace *space, gv_lookups *lookups, const gv_texture *texture,
                               const uint8_t *texels);

gv_image_desc gv_image_of_texture(const gv_texture *texture);

/* Expects the workgroups to have agreed. After a wrong picture, this tells a faulty unit from a faulty format. */
bool gv_expect_same_lookups(gv_check_context *ctx, gv_units *units, const gv_lookups *lookups, const char *work);

/* Expects the results from `first` to `end`. Of `picture`, the height and texels are worked out. */
bool gv_expect_lookups(gv_check_context *ctx, const gv_lookups *lookups, uint32_t first, uint32_t end,
                       gv_found_picture picture);

#endif
