/* Taking the device's memory, in as large pieces as the driver will give. */
#include "checks/memory/claim.h"

#include <gpuvet/text.h>

#include "base/memory.h"
#include "checks/memory/codes.h"
#include "os/adapters.h"
#include "os/host.h"

#include <math.h>

/* Of the time that an allocation takes. The next one must not have to wait. */
static const double busy_share = 0.6;

static void release_claim(void *kept)
{
    gv_claim *claim = kept;
    const gv_allocator *allocator = claim->gpu->allocator;
    for (uint32_t i = 0; i < claim->region.chunk_count; i++)
        gv_buffer_destroy(claim->region.chunks[i]);
    gv_buffer_destroy(claim->region.spare);
    gv_kernel_destroy(claim->kernel);
    gv_release(allocator, claim->region.chunks);
    gv_release(allocator, claim->bandwidths);
    gv_release(allocator, claim);
}

static const gv_slot_kind claim_slot = {.release = release_claim, .needs_gpu = true, .holds_memory = true};

/* NULL if the driver has no room for it. Any other error becomes the check's. */
static gv_buffer *try_buffer(gv_check_context *ctx, gv_gpu *gpu, uint64_t bytes)
{
    gv_error error;
    gv_buffer *buffer;
    gv_status status = gv_buffer_create(gpu, &(gv_buffer_desc){.bytes = bytes}, &buffer, &error);
    if (status && status != GV_ERROR_DEVICE_MEMORY && status != GV_ERROR_HOST_MEMORY)
        *gv_error_of(ctx) = error;
    return buffer;
}

/*
 * The driver clears what it hands out, which can take seconds in all. Left idle meanwhile, a GPU cools, and
 * drops its clocks so far that the first sweeps would run at a third of their speed.
 */
static gv_buffer *take_chunk(gv_check_context *ctx, gv_claim *claim, uint64_t bytes)
{
    gv_region *region = &claim->region;
    bool keeps_busy = region->chunk_count && gv_device_of(ctx)->type == GV_DEVICE_DISCRETE && !claim->gpu->borrowed;
    if (keeps_busy && region->chunk_count == 1)
        gv_run_sweep(ctx, region, (gv_sweep){.writes = true});
    keeps_busy = keeps_busy && gv_keep_busy(ctx, region, busy_share * claim->chunk_seconds);

    double began = gv_elapsed_seconds(ctx);
    gv_buffer *buffer = try_buffer(ctx, claim->gpu, bytes);
    double seconds = gv_elapsed_seconds(ctx) - began;
    claim->chunk_seconds = region->chunk_count ? fmin(claim->chunk_seconds, seconds) : seconds;
    if (keeps_busy)
        gv_await(ctx, gv_batch_of(ctx));
    /* Left to the first sweep, clearing the whole claim would take one submission so long that it looked like a hang.
     */
    if (buffer && claim->gpu->physical->memory.populated_late && gv_ok(ctx)) {
        gv_batch_barrier(gv_batch_of(ctx));
        gv_finish(ctx);
    }
    return buffer;
}

/* Returns false if the driver refused even 1 MiB. */
static bool take_up_to(gv_check_context *ctx, gv_claim *claim, uint64_t target_bytes)
{
    gv_region *region = &claim->region;
    uint64_t bytes = claim->plan.chunk_bytes;
    for (unsigned refusals = 0;
         region->bytes < target_bytes && region->chunk_count < claim->plan.most_chunks && gv_tick(ctx);) {
        bytes = gv_min(bytes, target_bytes - region->bytes);
        gv_buffer *buffer = take_chunk(ctx, claim, bytes);
        if (buffer) {
            region->chunks[region->chunk_count++] = buffer;
            region->bytes += bytes;
        } else if (bytes == GV_MIB && ++refusals == 2) {
            return false;
        } else {
            bytes = gv_round_up(bytes / 2, GV_MIB);
        }
    }
    return true;
}

static void take(gv_check_context *ctx, gv_claim *claim)
{
    gv_region *region = &claim->region;
    if (take_up_to(ctx, claim, claim->plan.target_bytes)) {
        if (claim->plan.spare_bytes && gv_ok(ctx))
            region->spare = try_buffer(ctx, claim->gpu, claim->plan.spare_bytes);
        return;
    }
    /* Less was free than the driver said, so the reserve has been eaten. */
    uint64_t target = region->bytes - gv_round_down(gv_min(claim->plan.reserve_bytes, region->bytes / 10), GV_MIB);
    while (region->bytes > target) {
        gv_buffer *last = region->chunks[--region->chunk_count];
        region->bytes -= last->bytes;
        gv_buffer_destroy(last);
    }
    take_up_to(ctx, claim, target);
}

static void make_plan(gv_check_context *ctx, gv_claim *claim)
{
    const gv_physical *physical = claim->gpu->physical;
    const gv_options *options = gv_options_of(ctx);
    /* Left to itself, `quick` takes a quarter of the memory at most, which leaves any display its room. */
    bool may_take_most = options->preset != GV_PRESET_QUICK || options->memory_bytes || options->memory_share > 0;
    bool is_apu = physical->vendor_id == GV_VENDOR_AMD && physical->type == GV_DEVICE_INTEGRATED;
    gv_carve_out carve_out = is_apu ? gv_read_carve_out("", physical->pci) : (gv_carve_out){0};
    claim->free_bytes = gv_max(gv_physical_free_bytes(physical), carve_out.free_bytes);
    /* Windows hands out more than the budget, from the host's memory. Not every driver says so. */
    gv_memory_budget budget;
    bool budgeted = gv_read_memory_budget(physical->luid, &budget);
    if (budgeted)
        claim->free_bytes =
            gv_min(claim->free_bytes, budget.budget_bytes - gv_min(budget.budget_bytes, budget.used_bytes));
    claim->plan = gv_plan_memory(&(gv_memory_facts){
        .physical = physical,
        .options = options,
        .free_bytes = claim->free_bytes,
        .host_available_bytes = gv_read_host_memory("").available_bytes,
        .drives_display = !claim->gpu->borrowed && gv_drives_display(ctx, may_take_most),
        .free_spares_desktop = budgeted,
        .borrowed = claim->gpu->borrowed,
        .carve_out = carve_out,
    });
}

/* What else needs device memory is made first, while there still is some. */
static void make_claim(gv_check_context *ctx, gv_claim *claim)
{
    double began = gv_elapsed_seconds(ctx);
    gv_kernel_desc kernel = gv_sweep_kernel(ctx);
    if (gv_batch_of(ctx))
        claim->kernel = gv_compile_kernel(ctx, &kernel);
    make_plan(ctx, claim);
    claim->region.kernel = claim->kernel;
    claim->region.chunks = gv_allocate(claim->gpu->allocator, claim->plan.most_chunks + 1, sizeof(gv_buffer *));
    claim->bandwidths = gv_allocate(claim->gpu->allocator, claim->plan.most_chunks + 1, sizeof(double));
    if (!claim->region.chunks || !claim->bandwidths) {
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
        return;
    }
    take(ctx, claim);
    if (!claim->region.chunk_count)
        gv_give_up(ctx, GV_ERROR_DEVICE_MEMORY, "not even 1 MiB of the device's %s could be had",
                   gv_format_bytes(claim->plan.heap_bytes).text);
    claim->seconds = gv_elapsed_seconds(ctx) - began;
    gv_drop_foreign_chunks(ctx, claim);
}

gv_claim *gv_claim_memory(gv_check_context *ctx)
{
    gv_gpu *gpu = gv_gpu_of(ctx);
    if (!gv_ok(ctx))
        return NULL;
    void **slot = gv_slot(ctx, &claim_slot);
    if (*slot)
        return *slot;
    gv_claim *claim = gv_allocate(gpu->allocator, 1, sizeof *claim);
    if (!claim) {
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
        return NULL;
    }
    claim->gpu = gpu;
    make_claim(ctx, claim);
    if (gv_ok(ctx))
        return *slot = claim;
    gv_report_coverage(ctx, claim, false);
    /* Work that uses it may still be running. */
    gv_defer(ctx, release_claim, claim);
    return NULL;
}

void gv_report_coverage(gv_check_context *ctx, const gv_claim *claim, bool tested)
{
    uint64_t bytes = gv_min(claim->region.bytes, claim->resident_bytes), aim = claim->plan.aim_bytes;
    gv_measure(ctx, tested ? (double)bytes : 0, "B", "bytes_tested");
    gv_measure(ctx, (double)claim->plan.heap_bytes, "B", "bytes_total");
    gv_measure(ctx, (double)claim->free_bytes, "B", "bytes_free");
    gv_measure(ctx, (double)aim, "B", "bytes_aimed_at");
    if (!tested)
        return;
    gv_measure(ctx, claim->seconds, "s", "seconds_allocating");

    if (claim->gpu->borrowed && !gv_on_software(ctx) && bytes < GV_BEYOND_CACHE_BYTES)
        gv_note_coverage(ctx, "memory_cached",
                         "So little memory was tested that the GPU's cache may have answered many of the reads.");
    if (claim->foreign_bytes) {
        gv_finding *finding = gv_find(
            ctx, &gv_code_memory_not_local,
            "%s of what the driver gave as the device's memory runs at only %s, like the host's, and is not "
            "counted as tested.",
            gv_format_bytes(claim->foreign_bytes).text, gv_format_quantity(claim->foreign_bandwidth, "B/s").text);
        gv_set_number(gv_evidence(finding), "bytes", (double)claim->foreign_bytes);
        gv_set_number(gv_evidence(finding), "bandwidth", claim->foreign_bandwidth);
    }
    if (bytes < claim->region.bytes) {
        gv_finding *finding =
            gv_find(ctx, &gv_code_memory_not_local,
                    "The kernel kept %s of what the driver gave as the device's memory in the host's, "
                    "and that is not counted as tested.",
                    gv_format_bytes(claim->region.bytes - bytes).text);
        gv_set_number(gv_evidence(finding), "bytes", (double)(claim->region.bytes - bytes));
    }
    gv_verdict coverage = gv_judge_coverage(bytes, aim);
    if (coverage == GV_VERDICT_PASS)
        return;
    gv_finding *finding =
        gv_find(ctx, coverage == GV_VERDICT_WARN ? &gv_code_memory_partly_tested : &gv_code_memory_barely_tested,
                "Only %s of the %s aimed at could be tested; %s was free.", gv_format_bytes(bytes).text,
                gv_format_bytes(aim).text, gv_format_bytes(claim->free_bytes).text);
    gv_set_number(gv_evidence(finding), "bytes_tested", (double)bytes);
    gv_set_number(gv_evidence(finding), "bytes_aimed_at", (double)aim);
}
