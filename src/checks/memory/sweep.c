/* One pass of the sweep kernel over a region of memory, in submissions that are short on any device. */
#include "checks/memory/sweep.h"

#include "checks/memory/codes.h"

#include <math.h>

extern const gv_spirv gv_shader_memory_sweep;

static const uint64_t first_submission_bytes = 16 * GV_MIB;

typedef struct sweep_arguments {
    gv_pattern held, next;
    uint32_t verifies, writes, order, chunk, vectors, first_group, shuffle, blocks;
} sweep_arguments;

/* A sweep under way. */
typedef struct pass {
    gv_check_context *ctx;
    gv_region *region;
    gv_sweep sweep;
    gv_sweep_result tally;
    uint32_t chunks[GV_BATCH_LAUNCHES]; /* of the launches that wait to be submitted */
    uint32_t launch_count;
    uint64_t waiting_bytes;
} pass;

/* A GPU wants many small workgroups. On a CPU, a workgroup's two barriers cost more than a block's work. */
static gv_sweep_shape usual_shape(const gv_check_context *ctx)
{
    return (gv_sweep_shape){.vectors_each = 4, .blocks = gv_on_software(ctx) ? 16 : 1};
}

static gv_shaped_kernel kernel_for(const gv_check_context *ctx, const gv_region *region, gv_sweep sweep)
{
    gv_sweep_kind kind = sweep.order == GV_SWEEP_SWAP ? GV_KIND_SWAP
                         : !sweep.verifies            ? GV_KIND_FILL
                         : sweep.writes               ? GV_KIND_REPLACE
                                                      : GV_KIND_VERIFY;
    if (region->tuned[kind].kernel && sweep.order != GV_SWEEP_SCATTERED)
        return region->tuned[kind];
    return (gv_shaped_kernel){usual_shape(ctx), region->kernel};
}

gv_kernel_desc gv_describe_sweep_kernel(gv_sweep_shape shape)
{
    return (gv_kernel_desc){.spirv = &gv_shader_memory_sweep,
                            .view_count = 1,
                            .group_size = {shape.group_size},
                            .constants = {shape.vectors_each}};
}

gv_kernel_desc gv_sweep_kernel(const gv_check_context *ctx)
{
    return gv_describe_sweep_kernel(usual_shape(ctx));
}

gv_kernel *gv_load_sweep_kernel(gv_check_context *ctx)
{
    gv_kernel_desc desc = gv_sweep_kernel(ctx);
    return gv_load_kernel(ctx, &desc);
}

gv_region gv_region_of(gv_buffer **buffer, const gv_kernel *kernel)
{
    return (gv_region){
        .chunks = buffer,
        .chunk_count = *buffer != NULL,
        .bytes = *buffer ? (*buffer)->bytes : 0,
        .kernel = kernel,
    };
}

uint64_t gv_region_offset(const gv_region *region, uint32_t chunk, uint32_t word)
{
    uint64_t offset = word * sizeof(uint32_t);
    for (uint32_t i = 0; i < chunk; i++)
        offset += region->chunks[i]->bytes;
    return offset;
}

uint32_t gv_region_zone(const gv_region *region, uint32_t chunk)
{
    return (uint32_t)(chunk / gv_divide_up(region->chunk_count, GV_SWEEP_ZONES));
}

uint32_t gv_region_zones(const gv_region *region)
{
    return gv_region_zone(region, region->chunk_count - 1) + 1;
}

void gv_keep_wrong_word(gv_sweep_result *tally, gv_wrong_word sample)
{
    uint32_t place = tally->sample_count;
    for (; place; place--) {
        const gv_wrong_word *before = &tally->samples[place - 1];
        if (before->chunk < sample.chunk || (before->chunk == sample.chunk && before->word < sample.word))
            break;
        if (place < GV_SWEEP_SAMPLES)
            tally->samples[place] = *before;
    }
    if (place < GV_SWEEP_SAMPLES)
        tally->samples[place] = sample;
    tally->sample_count += tally->sample_count < GV_SWEEP_SAMPLES;
}

static void add_receipt(pass *self, uint32_t chunk, const gv_receipt *receipt)
{
    gv_sweep_result *tally = &self->tally;
    uint64_t first = gv_region_offset(self->region, chunk, ~receipt->first_index_inverted);
    uint64_t last = gv_region_offset(self->region, chunk, receipt->last_index);
    tally->first_offset = tally->errors ? gv_min(tally->first_offset, first) : first;
    tally->last_offset = gv_max(tally->last_offset, last);
    tally->span_bytes += last - first + sizeof(uint32_t);
    tally->errors += receipt->errors;
    tally->zone_errors[gv_region_zone(self->region, chunk)] += receipt->errors;
    tally->bits_gained |= receipt->bits_gained;
    tally->bits_lost |= receipt->bits_lost;
    for (uint32_t i = 0; i < gv_sample_count(receipt); i++) {
        const gv_mismatch *sample = &receipt->samples[i];
        /* The receipt lies in the same suspect memory, so it cannot be trusted with an index. */
        if (sample->index < self->region->chunks[chunk]->bytes / sizeof(uint32_t))
            gv_keep_wrong_word(tally, (gv_wrong_word){chunk, sample->index, sample->expected, sample->found});
    }
}

static uint64_t traffic(gv_sweep sweep, uint64_t bytes)
{
    return sweep.verifies && sweep.writes ? 2 * bytes : bytes;
}

static void submit(pass *self)
{
    if (self->launch_count && gv_finish_to_inspect(self->ctx)) {
        const gv_batch *batch = gv_batch_of(self->ctx);
        for (uint32_t i = 0; i < self->launch_count; i++)
            if (gv_batch_receipt(batch, i)->errors)
                add_receipt(self, self->chunks[i], gv_batch_receipt(batch, i));
        double seconds = gv_batch_seconds(batch), moved = (double)traffic(self->sweep, self->waiting_bytes);
        self->tally.seconds += seconds;
        self->tally.bytes_moved += (uint64_t)moved;
        /* The host's clock cannot flatter, but on an engine's queue it also counts the engine's frames. */
        double taken = gv_batch_gpu(batch)->borrowed ? seconds : gv_batch_host_seconds(batch),
               bandwidth = moved / taken;
        /* A short last submission says less than those before it. */
        if (self->sweep.order != GV_SWEEP_SCATTERED &&
            (bandwidth > self->region->bandwidth || taken > gv_submission_seconds(self->ctx)))
            self->region->bandwidth = bandwidth;
    }
    self->launch_count = 0;
    self->waiting_bytes = 0;
}

static uint64_t submission_bytes(const pass *self)
{
    double moved = self->region->bandwidth * gv_submission_seconds(self->ctx) * 0.8;
    uint64_t bytes = (uint64_t)fmin(moved, 0x1p50) / traffic(self->sweep, 1);
    if (self->region->bandwidth == 0)
        bytes = first_submission_bytes;
    /* Scattered reads can be this much slower than the streaming ones that were timed. */
    return gv_max(gv_round_down(self->sweep.order == GV_SWEEP_SCATTERED ? bytes / 8 : bytes, GV_MIB), GV_MIB);
}

/* Records the sweep's work from `first` for `bytes`, both counted in the sweep's own order through the view. */
static uint32_t record(gv_check_context *ctx, gv_shaped_kernel shaped, gv_view view, uint32_t chunk, gv_sweep sweep,
                       uint64_t first, uint64_t bytes)
{
    uint64_t group_bytes =
        sizeof(gv_vector) * shaped.shape.vectors_each * shaped.kernel->group_size[0] * shaped.shape.blocks;
    sweep_arguments given = {
        .held = sweep.held,
        .next = sweep.next,
        .verifies = sweep.verifies,
        .writes = sweep.writes,
        .order = sweep.order,
        .chunk = chunk,
        .vectors = (uint32_t)(gv_view_span_bytes(view) / sizeof(gv_vector)),
        .first_group = (uint32_t)(first / group_bytes),
        .shuffle = gv_hash32(sweep.held.salt + chunk),
        .blocks = shaped.shape.blocks,
    };
    gv_launch launch = {
        .kernel = shaped.kernel,
        .views = {view},
        .groups = {(uint32_t)(bytes / group_bytes)},
        .arguments = &given,
        .argument_bytes = sizeof given,
        .work = bytes / sizeof(gv_vector),
    };
    return gv_batch_launch(gv_batch_of(ctx), &launch);
}

/* Chunks do not overlap, so no barrier parts their launches. A chunk that is split ends its submission. */
static void sweep_chunk(pass *self, uint32_t chunk)
{
    gv_buffer *buffer = self->region->chunks[chunk];
    for (uint64_t done = 0; done < buffer->bytes && gv_ok(self->ctx);) {
        uint64_t most = submission_bytes(self), bytes = gv_min(buffer->bytes - done, most - self->waiting_bytes);
        record(self->ctx, kernel_for(self->ctx, self->region, self->sweep), gv_buffer_view(buffer, GV_U32), chunk,
               self->sweep, done, bytes);
        self->chunks[self->launch_count++] = chunk;
        self->waiting_bytes += bytes;
        done += bytes;
        if (self->waiting_bytes == most || self->launch_count == GV_BATCH_LAUNCHES)
            submit(self);
    }
}

/*
 * Downwards, too, the first half comes first. Otherwise a sweep would begin with what the one before it had just left
 * in the cache.
 */
static uint32_t chunk_in_turn(const gv_region *region, gv_sweep_order order, uint32_t turn)
{
    uint32_t half = region->chunk_count / 2;
    return order != GV_SWEEP_DOWN ? turn : turn < half ? half - 1 - turn : region->chunk_count - 1 - (turn - half);
}

static gv_sweep_result run_pass(gv_check_context *ctx, gv_region *region, gv_sweep sweep)
{
    pass self = {.ctx = ctx, .region = region, .sweep = sweep};
    for (uint32_t turn = 0; turn < region->chunk_count; turn++)
        sweep_chunk(&self, chunk_in_turn(region, sweep.order, turn));
    submit(&self);
    return self.tally;
}

gv_sweep_result gv_run_sweep(gv_check_context *ctx, gv_region *region, gv_sweep sweep)
{
    if (region->spare && sweep.verifies) {
        gv_region spare = gv_region_of(&region->spare, region->kernel);
        spare.bandwidth = region->bandwidth;
        run_pass(ctx, &spare, (gv_sweep){.writes = true, .next = gv_address_pattern(~sweep.held.salt)});
    }
    return run_pass(ctx, region, sweep);
}

bool gv_keep_busy(gv_check_context *ctx, const gv_region *region, double seconds)
{
    gv_buffer *chunk = region->chunks[0];
    double writes = fmin(seconds, gv_submission_seconds(ctx) / 2) * region->bandwidth / (double)chunk->bytes;
    if (!(writes >= 1))
        return false;
    for (uint32_t i = 0; i < (uint32_t)fmin(writes, GV_BATCH_LAUNCHES); i++) {
        gv_sweep sweep = {.writes = true, .next = gv_address_pattern(i)};
        record(ctx, kernel_for(ctx, region, sweep), gv_buffer_view(chunk, GV_U32), 0, sweep, 0, chunk->bytes);
        gv_batch_barrier(gv_batch_of(ctx));
    }
    return gv_submit(ctx, gv_batch_of(ctx), NULL);
}

static void prove_kernel(gv_check_context *ctx, const gv_region *region, gv_shaped_kernel shaped, gv_sweep_order order)
{
    if (!gv_ok(ctx) || gv_result_of(ctx)->verdict == GV_VERDICT_FAIL)
        return;
    const uint32_t words = GV_MIB / sizeof(uint32_t), word = gv_random(ctx) % words;
    gv_view view = gv_view_part(gv_buffer_view(region->chunks[0], GV_U32), 0, words);
    gv_pattern pattern = gv_address_pattern(gv_random(ctx));
    uint32_t right = gv_pattern_at(pattern, (gv_vector_address){0, word / 4}, words / 4).words[word % 4];

    record(ctx, shaped, view, 0, (gv_sweep){.writes = true, .next = pattern}, 0, GV_MIB);
    gv_batch_barrier(gv_batch_of(ctx));
    gv_clear(ctx, gv_view_part(view, word, 1), right ^ 1U << gv_random(ctx) % 32);
    gv_sweep verify = {.verifies = true, .held = pattern, .order = order};
    uint32_t launch = record(ctx, shaped, view, 0, verify, 0, GV_MIB);
    if (!gv_finish_to_inspect(ctx))
        return;
    const gv_receipt *receipt = gv_batch_receipt(gv_batch_of(ctx), launch);
    if (gv_expect_planted(ctx, receipt, word))
        gv_describe_mismatches(gv_expect(ctx, receipt->errors == 1, &gv_code_memory_error,
                                         "%u words of memory were wrong where one had been planted.", receipt->errors),
                               receipt);
}

void gv_prove_sweep(gv_check_context *ctx, const gv_region *region, gv_sweep_order order)
{
    gv_shaped_kernel reading = kernel_for(ctx, region, (gv_sweep){.verifies = true, .order = order}),
                     replacing = kernel_for(ctx, region, (gv_sweep){.verifies = true, .writes = true, .order = order});
    prove_kernel(ctx, region, reading, order);
    if (replacing.kernel != reading.kernel || replacing.shape.blocks != reading.shape.blocks)
        prove_kernel(ctx, region, replacing, order);
}
