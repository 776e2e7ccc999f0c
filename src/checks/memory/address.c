/*
 * Every word holds a value derived from its own address, and then the inverse. All chunks hold theirs at once, so two
 * addresses that share a cell disagree, and memory that is not there shows.
 */
#include "checks/memory/march.h"

#include <gpuvet/text.h>

#include <math.h>

/* Read and written in `default`. A card below 800 GB/s runs out of time first. */
static const double enough_bytes = 1.5e12;

static void add_bandwidth_map(gv_check_context *ctx, const gv_claim *claim)
{
    const gv_region *region = &claim->region;
    if (isnan(claim->bandwidths[0]))
        return;
    gv_grid *grid = gv_result_add_grid(gv_result_of(ctx), "bandwidth", "Write bandwidth of each part of memory", "B/s",
                                       1, gv_region_zones(region));
    for (uint32_t chunk = region->chunk_count; grid && chunk-- > 0;) {
        uint32_t zone = gv_region_zone(region, chunk);
        grid->column_title = "offset";
        grid->values[zone] = fmin(grid->values[zone], claim->bandwidths[chunk]);
        grid->column_labels[zone] =
            gv_report_text(grid->report, "%s", gv_format_bytes(gv_region_offset(region, chunk, 0)).text);
    }
}

static void run(gv_check_context *ctx)
{
    gv_march march;
    gv_march_begin(&march, ctx, "address");
    gv_march_fill(&march, gv_address_pattern(gv_random(ctx)));
    double most_bytes = gv_options_of(ctx)->preset == GV_PRESET_FULL ? INFINITY : enough_bytes;
    for (bool first = true; (first || march.meter->bytes < most_bytes) && gv_next_round(ctx); first = false) {
        if (!first)
            gv_march_replace(&march, gv_address_pattern(gv_random(ctx)), GV_SWEEP_UP);
        gv_march_replace(&march, gv_inverse_pattern(march.held), GV_SWEEP_UP);
    }
    gv_march_verify(&march, GV_SWEEP_UP);
    gv_march_end(&march);
    gv_march_report_bandwidths(&march);
    if (march.claim)
        add_bandwidth_map(ctx, march.claim);
}

const gv_check gv_check_memory_address = {
    .info = {"memory.address", "Every word keeps a value of its own, and its inverse", GV_PRESET_QUICK,
             GV_SCOPE_DEVICE},
    .version = 2,
    .flags = GV_CHECK_CLAIMS_MEMORY,
    .seconds = {0.03, 1.8, 4},
    .run = run,
};
