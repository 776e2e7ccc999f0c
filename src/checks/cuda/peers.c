/* Each GPU copies each other's memory intact, and as fast as like pairs do. With peer access it rewrites it too. */
#include "checks/common/cuda/elementwise.h"
#include "checks/cuda/list.h"
#include "checks/cuda/peer_comparison.h"

#include <math.h>
#include <string.h>

enum {
    /* The fastest counts: the first wakes the links, and a busy host may hold up any. */
    TIMED_COPIES = 4
};

/* The GPU whose memory the others visit. */
typedef struct owner {
    gv_cuda *cuda;
    size_t position, bytes;
    CUdeviceptr memory;
    uint32_t *words; /* pinned */
    uint32_t *expected;
    /* Copies of `memory`, end to end: enough to time, and more than the host could check for every pair. */
    CUdeviceptr bulk;
    size_t bulk_bytes;
    uint32_t bulk_salt, bulk_total;
} owner;

typedef struct pair_list {
    gv_peer_pair *items;
    size_t count;
} pair_list;

/* The device's CUDA, if that works. Its own checks report why it does not. */
static gv_cuda *usable_cuda(gv_check_context *ctx, size_t position)
{
    gv_use_device(ctx, position);
    gv_cuda_session *session = gv_cuda_session_of(ctx);
    return session && !session->trouble.status ? &session->cuda : NULL;
}

static bool can_access(gv_check_context *ctx, size_t visitor, size_t owner_position)
{
    gv_cuda *to = usable_cuda(ctx, owner_position), *from = usable_cuda(ctx, visitor);
    CUdevice from_handle, to_handle;
    int can = 0;
    if (!from || !to)
        return false;
    bool asked = GV_CUDA(from, DeviceGet, &from_handle, from->device.ordinal) &&
                 GV_CUDA(from, DeviceGet, &to_handle, to->device.ordinal) &&
                 GV_CUDA(from, DeviceCanAccessPeer, &can, from_handle, to_handle);
    return gv_cuda_going(ctx, from) && asked && can;
}

/* Sums an array of the current device's, and finishes its stream. */
static bool sum_up(gv_check_context *ctx, gv_cuda *cuda, CUdeviceptr array, size_t bytes, uint32_t salt,
                   uint32_t *total)
{
    CUfunction sum = gv_elementwise_kernel(ctx, "total");
    CUdeviceptr device_total = gv_cuda_allocate(cuda, sizeof *total);
    uint32_t *pinned_total = gv_cuda_pin(cuda, sizeof *total);
    if (!gv_cuda_going(ctx, cuda))
        return false;
    GV_CUDA_DO(cuda, MemsetD32Async, device_total, 0, 1, cuda->stream);
    gv_elementwise_launch(
        cuda, cuda->stream,
        (gv_elementwise_call){sum, device_total, array, array, (uint32_t)(bytes / sizeof *total), salt, 0});
    if (!gv_cuda_download(ctx, cuda, pinned_total, device_total, sizeof *total))
        return false;
    *total = *pinned_total;
    return true;
}

static void rewrite_peer(gv_check_context *ctx, gv_cuda *cuda, const owner *target, uint32_t salt)
{
    CUfunction combine = gv_elementwise_kernel(ctx, "combine");
    if (!gv_cuda_going(ctx, cuda))
        return;
    /* An engine that enabled it keeps it. */
    CUresult result = cuda->driver.CtxEnablePeerAccess(target->cuda->context, 0);
    if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED && gv_cuda_accept(cuda, "CtxEnablePeerAccess", result))
        gv_cuda_own(cuda, GV_CUDA_PEER_ACCESS, (uintptr_t)target->cuda->context);
    uint32_t count = (uint32_t)(target->bytes / sizeof(uint32_t));
    gv_elementwise_launch(
        cuda, cuda->stream,
        (gv_elementwise_call){combine, target->memory, target->memory, target->memory, count, salt, 0});
}

/* Without peer access the driver takes a copy through the host's memory. Returns the bandwidth. */
static double copy_bulk(gv_check_context *ctx, gv_cuda *cuda, const owner *target, uint32_t *total)
{
    CUdeviceptr copy = gv_cuda_allocate(cuda, target->bulk_bytes);
    CUevent marks[TIMED_COPIES + 1];
    for (size_t i = 0; i <= TIMED_COPIES; i++)
        marks[i] = gv_cuda_create_event(cuda);
    GV_CUDA_DO(cuda, MemsetD32Async, copy, 0, target->bulk_bytes / sizeof(uint32_t), cuda->stream);
    GV_CUDA_DO(cuda, EventRecord, marks[0], cuda->stream);
    for (size_t i = 1; i <= TIMED_COPIES; i++) {
        GV_CUDA_DO(cuda, MemcpyAsync, copy, target->bulk, target->bulk_bytes, cuda->stream);
        GV_CUDA_DO(cuda, EventRecord, marks[i], cuda->stream);
    }
    if (!sum_up(ctx, cuda, copy, target->bulk_bytes, target->bulk_salt, total))
        return NAN;
    double seconds = INFINITY;
    for (size_t i = 0; i < TIMED_COPIES; i++)
        seconds = fmin(seconds, gv_cuda_seconds_between(cuda, marks[i], marks[i + 1]));
    return seconds > 0 ? (double)target->bulk_bytes / seconds : NAN;
}

static bool was_rewritten(gv_check_context *ctx, const owner *target, uint32_t salt)
{
    if (!gv_cuda_download(ctx, target->cuda, target->words, target->memory, target->bytes))
        return false;
    gv_combine(target->expected, target->expected, target->expected, target->bytes / sizeof(uint32_t), salt);
    bool right = memcmp(target->expected, target->words, target->bytes) == 0;
    /* The next visitor is judged by what it found. */
    memcpy(target->expected, target->words, target->bytes);
    return right;
}

/* Both ends are suspects, so the finding names the two and blames neither. */
static void visit(gv_check_context *ctx, const owner *target, gv_peer_pair *pair)
{
    uint32_t salt = gv_random(ctx), total = 0;
    gv_use_device(ctx, pair->to);
    uint32_t visitor_index = gv_device_of(ctx)->index;
    gv_cuda *cuda = gv_cuda_begin(ctx);
    if (!cuda)
        return;
    if (pair->access)
        rewrite_peer(ctx, cuda, target, salt);
    pair->bandwidth = copy_bulk(ctx, cuda, target, &total);
    gv_cuda_end(ctx, cuda);

    gv_use_device(ctx, target->position);
    bool written = !pair->access || was_rewritten(ctx, target, salt);
    gv_finding *finding = gv_expect(ctx, written && total == target->bulk_total, &gv_code_cuda_peer_wrong,
                                    "Data was wrong after device %u %s the memory of device %u.", visitor_index,
                                    written ? "copied" : "read and wrote", gv_device_of(ctx)->index);
    gv_set_numbers(gv_evidence(finding), "devices", (double[]){visitor_index, gv_device_of(ctx)->index}, 2);
}

/* The host works out the bulk's sum, so that no GPU's word is taken for it. */
static void fill_owner(gv_check_context *ctx, owner *target)
{
    gv_rng_fill(gv_rng_of(ctx), target->words, target->bytes);
    memcpy(target->expected, target->words, target->bytes);
    gv_cuda_upload(target->cuda, target->memory, target->words, target->bytes);
    target->bulk_salt = gv_random(ctx);
    for (size_t offset = 0; offset < target->bulk_bytes; offset += target->bytes) {
        GV_CUDA_DO(target->cuda, MemcpyAsync, target->bulk + offset, target->memory, target->bytes,
                   target->cuda->stream);
        /* The sum adds each word's place to the salt. */
        target->bulk_total += gv_total(target->words, target->bytes / sizeof(uint32_t),
                                       target->bulk_salt + (uint32_t)(offset / sizeof(uint32_t)));
    }
}

static void receive_visitors(gv_check_context *ctx, owner *target, pair_list *pairs)
{
    gv_use_device(ctx, target->position);
    gv_cuda *cuda = target->cuda = gv_cuda_begin(ctx);
    if (!cuda)
        return;
    target->bytes = gv_cuda_modest_bytes(cuda, target->bytes);
    target->bulk_bytes = gv_cuda_modest_bytes(cuda, target->bulk_bytes) / target->bytes * target->bytes;
    target->memory = gv_cuda_allocate(cuda, target->bytes);
    target->bulk = gv_cuda_allocate(cuda, target->bulk_bytes);
    target->words = gv_cuda_pin(cuda, target->bytes);
    if (gv_cuda_going(ctx, cuda))
        fill_owner(ctx, target);
    for (size_t visitor = 0; visitor < gv_device_count(ctx) && gv_cuda_finish(ctx, cuda); visitor++) {
        if (visitor != target->position && usable_cuda(ctx, visitor)) {
            gv_peer_pair *pair = &pairs->items[pairs->count++];
            *pair = (gv_peer_pair){target->position, visitor, can_access(ctx, visitor, target->position), NAN};
            visit(ctx, target, pair);
        }
        gv_use_device(ctx, target->position);
    }
    gv_cuda_end(ctx, cuda);
}

static gv_grid *add_grid(gv_check_context *ctx)
{
    gv_result *result = gv_result_of(ctx);
    size_t count = gv_device_count(ctx);
    gv_grid *grid = gv_result_add_grid(result, "bandwidth", "Copies between peers", "B/s", count, count);
    if (!grid) {
        gv_give_up(ctx, GV_ERROR_HOST_MEMORY, "out of host memory");
        return NULL;
    }
    grid->row_title = "from device";
    grid->column_title = "to device";
    for (size_t i = 0; i < count; i++) {
        gv_use_device(ctx, i);
        grid->row_labels[i] = grid->column_labels[i] = gv_report_text(result->report, "%u", gv_device_of(ctx)->index);
    }
    return grid;
}

static void report_speeds(gv_check_context *ctx, const pair_list *pairs)
{
    gv_grid *grid = add_grid(ctx);
    double slowest_direct = NAN, slowest_staged = NAN, direct = 0;
    for (const gv_peer_pair *pair = pairs->items; grid && pair < pairs->items + pairs->count; pair++) {
        grid->values[pair->from * grid->columns + pair->to] = pair->bandwidth;
        double *slowest = pair->access ? &slowest_direct : &slowest_staged;
        *slowest = fmin(*slowest, pair->bandwidth);
        direct += pair->access;
    }
    gv_measure(ctx, direct, "", "pairs");
    gv_measure(ctx, slowest_direct, "B/s", "bandwidth");
    gv_measure(ctx, slowest_staged, "B/s", "bandwidth.through_host");
}

static void run(gv_check_context *ctx)
{
    size_t count = gv_device_count(ctx), usable = 0;
    if (count < 2) {
        gv_skip(ctx, "the run has one device");
        return;
    }
    for (size_t i = 0; i < count; i++)
        usable += usable_cuda(ctx, i) != NULL;
    if (usable < 2)
        gv_skip(ctx, "CUDA works on %zu of the run's %zu devices", usable, count);
    owner like = {.bytes = gv_by_preset(ctx, 1, 8, 64) * GV_MIB,
                  .bulk_bytes = gv_by_preset(ctx, 32, 128, 256) * GV_MIB};
    like.expected = gv_scratch(ctx, like.bytes, 1);
    pair_list pairs = {gv_scratch(ctx, count * count, sizeof *pairs.items), 0};
    for (size_t i = 0; i < count && gv_ok(ctx); i++) {
        owner target = like;
        target.position = i;
        if (usable_cuda(ctx, i))
            receive_visitors(ctx, &target, &pairs);
    }
    if (!gv_ok(ctx))
        return;
    report_speeds(ctx, &pairs);
    gv_compare_peer_pairs(ctx, pairs.items, pairs.count);
}

const gv_check gv_check_cuda_peers = {
    .info = {"cuda.peers", "Each pair of GPUs exchanges data intact, as fast and as directly as like pairs",
             GV_PRESET_DEFAULT, GV_SCOPE_GROUP},
    .version = 2,
    .flags = GV_CHECK_CUDA,
    .seconds = {1, 2, 8},
    .run = run,
};
