/* The rates of texturing and of filling, from work that is checked. They are for an engine to choose settings by. */
#include "checks/common/drawing/vulkan/fill.h"
#include "checks/graphics/vulkan/lookups.h"

#include <math.h>

extern const gv_spirv gv_shader_texture_rate;

enum {
    TEXTURE_SIDE = 16,
    LOOKUPS = 2 * GV_IMAGE_GROUP_SIZE,
    SAMPLES = 16 * TEXTURE_SIDE, /* for each lookup: whole turns around a row, so that the host needs only one */
    FIRST_GROUPS = 16,
    FIRST_DISCRETE_GROUPS = 512,
    MOST_GROUPS = 8192,
    FIRST_LAYERS = 4,
};

/* Long enough to hide a launch's cost, and short enough for an engine's start. */
static const double quick_trial_seconds = 0.0004, trial_seconds = 0.002;

static gv_bounded make_lookup(const gv_texture *texture, uint32_t number, gv_lookup *lookup)
{
    const float step = 1.0F / TEXTURE_SIDE;
    uint32_t column = number % 8, row = number / 8;
    *lookup = (gv_lookup){{((float)column + 0.25F) * step, ((float)row + 0.75F) * step, step}};
    gv_bounded mean = {0};
    for (int i = 0; i < TEXTURE_SIDE; i++) {
        gv_bounded sample =
            gv_filter_level(texture, 0, (const double[]){lookup->at[0] + (float)i * step, lookup->at[1], 0});
        for (int c = 0; c < 4; c++) {
            mean.value[c] += sample.value[c] / TEXTURE_SIDE;
            mean.error[c] += sample.error[c] / TEXTURE_SIDE;
        }
    }
    return mean;
}

/* The samples a second, or 0 unless all was right. */
static double try_texturing(gv_workspace *space, gv_units *units, uint32_t groups)
{
    uint8_t data[TEXTURE_SIDE * TEXTURE_SIDE][4];
    gv_bounded *texels = gv_case_memory(space, GV_COUNT(data), sizeof *texels);
    gv_texture texture = {GV_R8G8B8A8_UNORM,
                          GV_TEXTURE_FLAT,
                          {TEXTURE_SIDE, TEXTURE_SIDE, 1},
                          1,
                          .linear = true,
                          .subtexel_bits =
                              gv_vk_physical(space->gpu->physical)->properties.limits.subTexelPrecisionBits,
                          .texels = {texels}};
    gv_lookups lookups = {&gv_shader_texture_rate, LOOKUPS, .fetch_end = SAMPLES, .groups = groups};
    if (!gv_allocate_lookups(space, &lookups))
        return 0;
    gv_rng_fill(gv_rng_of(space->ctx), data, sizeof data);
    for (size_t i = 0; i < GV_COUNT(data); i++)
        texels[i] = gv_read_texel(gv_texel_format_of(texture.format), data[i]);
    for (uint32_t i = 0; i < LOOKUPS; i++)
        lookups.expected[i] = make_lookup(&texture, i, &lookups.list[i]);
    gv_record_texture_lookups(space, &lookups, &texture, (const uint8_t *)data);
    gv_found_picture picture = {"the timed samples", NULL, &gv_code_wrong_texel, GV_R32G32B32A32_SFLOAT, .width = 8};
    if (!gv_run_workspace(space) || !gv_expect_lookups(space->ctx, &lookups, 0, LOOKUPS, picture) ||
        !gv_expect_same_lookups(space->ctx, units, &lookups, picture.what))
        return 0;
    return (double)groups * LOOKUPS * SAMPLES / gv_workspace_seconds(space, lookups.began, lookups.ended);
}

/* Without a clock on the device, a stepped run's times are those of the engine's frames. */
static void report(gv_workspace *space, double rate, const char *unit, const char *name)
{
    gv_check_context *ctx = space->ctx;
    if (gv_ok(ctx) && gv_result_of(ctx)->verdict != GV_VERDICT_FAIL && isfinite(rate) && rate > 0 &&
        (!gv_is_stepped(ctx) || gv_batch_device_seconds(space->batch, 0, GV_LAST_MARK) > 0))
        gv_measure(ctx, rate, unit, "%s", name);
}

static void order(gv_check_context *ctx, const gv_graphics_check *check)
{
    (void)check;
    gv_pipeline_desc fill = gv_fill_pipeline();
    gv_order_pipeline(ctx, &(gv_pipeline_desc){.shader = &gv_shader_texture_rate});
    if (gv_drawing_queue(gv_gpu_of(ctx)))
        gv_order_pipeline(ctx, &fill);
}

static void run(gv_check_context *ctx)
{
    gv_workspace *space = gv_begin_graphics(ctx);
    gv_units *units = gv_new_units(ctx);
    if (!gv_ok(ctx))
        return;
    bool quick = gv_options_of(ctx)->preset == GV_PRESET_QUICK,
         discrete = gv_device_of(ctx)->type == GV_DEVICE_DISCRETE;
    double aim = quick ? quick_trial_seconds : trial_seconds, texturing = 0, filling = 0;
    uint32_t grid = gv_grid_for(ctx, quick ? 5 : 8);
    uint32_t least_groups = gv_runs_on_cpu(ctx) ? 3 : discrete ? FIRST_DISCRETE_GROUPS : FIRST_GROUPS;
    /* Each trial tells how large the next may be. The best counts, since only other work makes one slower. */
    for (uint64_t left = gv_by_preset(ctx, 2, 4, 16);
         left && gv_tick(ctx) && gv_result_of(ctx)->verdict != GV_VERDICT_FAIL; left--) {
        double groups = fmin(fmax(aim * texturing / LOOKUPS / SAMPLES, least_groups), MOST_GROUPS);
        texturing = fmax(texturing, try_texturing(space, units, (uint32_t)groups));
        gv_clear_workspace(space);
        if (space->draws)
            filling =
                fmax(filling, gv_fill(space, grid,
                                      fmin(fmax(gv_layers_in(aim, filling, grid), FIRST_LAYERS), GV_MAX_INSTANCES)));
    }
    report(space, texturing, "texel/s", "texture_rate");
    report(space, filling, "pixel/s", "fill_rate");
}

const gv_graphics_check gv_graphics_rates = {
    .check.info = {.id = "graphics.rates",
                   .summary = "Timed texturing and filling give the right pictures",
                   .preset = GV_PRESET_QUICK},
    .check.flags = GV_CHECK_VULKAN_ONLY,
    .check.seconds = {.quick = 0.004, .standard = 0.02, .full = 0.1},
    .check.run = run,
    .order = order,
};
