/*
 * Times each kind of sweep in several shapes, on the first part of a region. Every shape writes the same data, and none
 * of the check's random numbers is used, so a seed tests the same whichever shapes win.
 */
#include "checks/memory/tuning.h"

#include "base/memory.h"
#include "checks/memory/diagnosis.h"
#include "checks/memory/plan.h"
#include "os/clock.h"

enum {
    /* A sample of this part of the region costs a twentieth of what the patterns move, or so. */
    SAMPLE_DIVISOR = 32,
    LEAST_REGION_SAMPLES = 4,
};

/*
 * A sweep in place is fastest when few workgroups run at once, each on one block. A fill or a read wants more for each
 * workgroup: all sign the one receipt, which takes an H200 5 ns each, as long as it takes to write 20 KiB.
 */
const gv_sweep_shape gv_tried_shapes[GV_TRIED_SHAPES] = {
    {0, 4, 1}, {0, 4, 4}, {512, 2, 1}, {512, 4, 1}, {512, 4, 2}, {1024, 4, 1}, {1024, 4, 2},
};

/* Twice what any cache holds, so that each sweep has pushed out what the one before it left there. */
static const uint64_t least_sample_bytes = 2 * GV_BEYOND_CACHE_BYTES;

/* The kernels that the region does not have already, kept for as long as the claim is. */
typedef struct kept_kernels {
    const gv_allocator *allocator;
    gv_kernel *kernels[GV_TRIED_SHAPES];
} kept_kernels;

typedef struct tuning {
    gv_check_context *ctx;
    gv_region *region, sample;
    gv_shaped_kernel best[GV_SWEEP_KIND_COUNT];
    double best_bandwidth[GV_SWEEP_KIND_COUNT];
} tuning;

static void release_kernels(void *thing)
{
    kept_kernels *kept = thing;
    for (size_t i = 0; i < GV_TRIED_SHAPES; i++)
        gv_kernel_destroy(kept->kernels[i]);
    gv_release(kept->allocator, kept);
}

static const gv_slot_kind kernels_slot = {.release = release_kernels, .needs_gpu = true, .holds_memory = true};

/* Intel's drivers fit a workgroup into as few as 56 subgroups by making those wider, and then run out of registers. */
bool gv_shape_suits(const gv_physical *physical, gv_sweep_shape shape)
{
    return !gv_check_group_size(physical, (uint32_t[]){shape.group_size, 1, 1}, NULL) &&
           (physical->vendor_id != GV_VENDOR_INTEL || shape.group_size <= 32 * gv_max(physical->subgroups.min_size, 8));
}

bool gv_is_worth_tuning(gv_check_context *ctx, const gv_region *region)
{
    return region->bytes >= LEAST_REGION_SAMPLES * least_sample_bytes && !gv_on_software(ctx) &&
           !gv_gpu_of(ctx)->borrowed && gv_options_of(ctx)->preset != GV_PRESET_QUICK;
}

/* NULL if it does not suit the device, or the driver refuses it. The shape is then left out. */
static const gv_kernel *kernel_of(const tuning *self, kept_kernels *kept, size_t position)
{
    gv_sweep_shape shape = gv_tried_shapes[position];
    if (!shape.group_size)
        return self->region->kernel;
    gv_gpu *gpu = gv_gpu_of(self->ctx);
    size_t first = 0;
    while (gv_tried_shapes[first].group_size != shape.group_size ||
           gv_tried_shapes[first].vectors_each != shape.vectors_each)
        first++;
    gv_kernel_desc desc = gv_describe_sweep_kernel(shape);
    if (first == position && !kept->kernels[first] && gv_tick(self->ctx) && gv_shape_suits(gpu->physical, shape))
        gv_kernel_create(gpu, &desc, &kept->kernels[first], NULL);
    return kept->kernels[first];
}

static gv_region sample_of(const gv_region *region)
{
    gv_region sample = {.chunks = region->chunks, .kernel = region->kernel, .bandwidth = region->bandwidth};
    uint64_t wanted = gv_max(gv_round_down(region->bytes / SAMPLE_DIVISOR, least_sample_bytes), least_sample_bytes);
    while (sample.bytes < wanted && sample.chunk_count < region->chunk_count)
        sample.bytes += region->chunks[sample.chunk_count++]->bytes;
    return sample;
}

/* False if a word was wrong. */
static bool try_shape(tuning *self, gv_shaped_kernel shaped)
{
    const gv_pattern pattern = gv_address_pattern(1), inverse = gv_inverse_pattern(pattern);
    const gv_sweep sweeps[GV_SWEEP_KIND_COUNT] = {
        [GV_KIND_FILL] = {.writes = true, .next = pattern},
        [GV_KIND_VERIFY] = {.verifies = true, .held = pattern},
        [GV_KIND_REPLACE] = {.verifies = true, .writes = true, .held = pattern, .next = inverse},
        [GV_KIND_SWAP] = {.verifies = true, .writes = true, .held = inverse, .order = GV_SWEEP_SWAP},
    };
    double began = gv_now();
    for (gv_sweep_kind kind = 0; kind < GV_SWEEP_KIND_COUNT && gv_ok(self->ctx); kind++) {
        self->sample.tuned[kind] = shaped;
        gv_sweep_result tally = gv_run_sweep(self->ctx, &self->sample, sweeps[kind]);
        if (tally.errors) {
            gv_failed_sweep failure = {"address", sweeps[kind], gv_inverse_pattern(sweeps[kind].held), gv_now() - began,
                                       tally};
            gv_report_wrong_words(self->ctx, &self->sample, &failure);
            return false;
        }
        double bandwidth = (double)tally.bytes_moved / tally.seconds;
        if (bandwidth > self->best_bandwidth[kind]) {
            self->best_bandwidth[kind] = bandwidth;
            self->best[kind] = shaped;
        }
    }
    return true;
}

static kept_kernels *keep_kernels(gv_check_context *ctx)
{
    void **slot = gv_slot(ctx, &kernels_slot);
    const gv_allocator *allocator = gv_gpu_of(ctx)->allocator;
    if (*slot)
        return *slot;
    kept_kernels *kept = gv_allocate(allocator, 1, sizeof *kept);
    if (kept)
        kept->allocator = allocator;
    else
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
    return *slot = kept;
}

void gv_tune_sweeps(gv_check_context *ctx, gv_region *region)
{
    kept_kernels *kept = region->tuned[GV_KIND_FILL].kernel ? NULL : keep_kernels(ctx);
    if (!kept)
        return;
    double began = gv_now();
    tuning self = {.ctx = ctx, .region = region, .sample = sample_of(region)};
    const gv_kernel *kernels[GV_TRIED_SHAPES];
    for (size_t i = 0; i < GV_TRIED_SHAPES; i++)
        kernels[i] = kernel_of(&self, kept, i);

    /* Clocks drop while a kernel compiles, so the best of two tries counts. A small card cannot spare the second. */
    size_t tries = region->bytes >= SAMPLE_DIVISOR / 2 * least_sample_bytes ? 2 * GV_TRIED_SHAPES : GV_TRIED_SHAPES + 1;
    bool right = true;
    for (size_t try = 0; try < tries && right; try++) {
        size_t i = try % GV_TRIED_SHAPES;
        right = !kernels[i] || try_shape(&self, (gv_shaped_kernel){gv_tried_shapes[i], kernels[i]});
    }
    for (gv_sweep_kind kind = 0; kind < GV_SWEEP_KIND_COUNT && gv_ok(ctx); kind++)
        region->tuned[kind] = right ? self.best[kind] : (gv_shaped_kernel){gv_tried_shapes[0], region->kernel};
    gv_exclude_from_budget(ctx, began);
}
