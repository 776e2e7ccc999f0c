/* Launches a tensor kernel's rounds through CUDA. */
#include "checks/tensor/cuda/launch.h"

#include "os/clock.h"

enum {
    MOST_BLOCKS_PER_SM = 4
};

typedef struct slot_buffers {
    gv_warp_record *records; /* pinned */
    CUdeviceptr device_operands, device_records, device_results;
    CUevent start, end, done;
    double issued_at;
} slot_buffers;

typedef struct cuda_launcher {
    gv_mma_launcher common;
    gv_check_context *ctx;
    gv_cuda *cuda;
    CUfunction function;
    slot_buffers slots[GV_MMA_SLOTS];
    CUstream side_stream; /* fetches a block's results without waiting for the next launch */
    CUevent fetched, first_timed;
    uint32_t *results; /* pinned */
} cuda_launcher;

static size_t record_bytes(const cuda_launcher *launcher)
{
    return (size_t)launcher->common.blocks * GV_CUDA_MMA_WARPS * sizeof(gv_warp_record);
}

/* One wave of blocks, the same number on each SM, unless memory is short. */
static bool allocate(cuda_launcher *launcher)
{
    gv_cuda *cuda = launcher->cuda;
    gv_mma_launcher *common = &launcher->common;
    int resident = 0, threads = (int)gv_mma_threads(common->shape);
    GV_CUDA_DO(cuda, OccupancyMaxActiveBlocksPerMultiprocessor, &resident, launcher->function, threads, 0);
    size_t per_sm = gv_max(gv_min((size_t)resident, MOST_BLOCKS_PER_SM), 1);
    size_t result_bytes = gv_mma_result_bytes(common->shape), per_block = GV_MMA_SLOTS * result_bytes;
    size_t bytes = gv_max(per_sm * (size_t)cuda->device.sm_count, 1) * per_block;
    CUdeviceptr results = gv_cuda_allocate_up_to(cuda, &bytes);
    common->blocks = (uint32_t)(bytes / per_block);

    for (size_t i = 0; i < GV_MMA_SLOTS; i++) {
        slot_buffers *slot = &launcher->slots[i];
        common->operands[i] = gv_cuda_pin(cuda, sizeof(gv_mma_operands));
        slot->records = gv_cuda_pin(cuda, record_bytes(launcher));
        slot->device_operands = gv_cuda_allocate(cuda, gv_mma_operand_bytes(common->shape));
        slot->device_records = gv_cuda_allocate(cuda, record_bytes(launcher));
        slot->device_results = results + i * common->blocks * result_bytes;
        slot->start = gv_cuda_create_event(cuda);
        slot->end = gv_cuda_create_event(cuda);
        slot->done = gv_cuda_create_event(cuda);
    }
    launcher->side_stream = gv_cuda_create_stream(cuda);
    launcher->fetched = gv_cuda_create_event(cuda);
    launcher->first_timed = gv_cuda_create_event(cuda);
    launcher->results = gv_cuda_pin(cuda, result_bytes);
    return gv_cuda_going(launcher->ctx, cuda);
}

static void issue(void *user, const gv_mma_launch *launch)
{
    cuda_launcher *launcher = user;
    gv_cuda *cuda = launcher->cuda;
    const gv_mma_shape *shape = launcher->common.shape;
    slot_buffers *slot = &launcher->slots[launch->slot];
    uint32_t iterations = launch->iterations, nonce = launch->nonce, free_bits = gv_mma_free_bits(shape->format);
    void *arguments[] = {
        &slot->device_operands, &slot->device_records, &slot->device_results, &iterations, &nonce, &free_bits};

    slot->issued_at = gv_now();
    gv_cuda_upload(cuda, slot->device_operands, launch->operands->lines, gv_mma_operand_bytes(shape));
    if (launch->first_timed)
        GV_CUDA_DO(cuda, EventRecord, launcher->first_timed, cuda->stream);
    GV_CUDA_DO(cuda, EventRecord, slot->start, cuda->stream);
    gv_cuda_launch(cuda, cuda->stream, launcher->function, launcher->common.blocks, gv_mma_threads(shape), arguments);
    GV_CUDA_DO(cuda, EventRecord, slot->end, cuda->stream);
    GV_CUDA_DO(cuda, MemcpyAsync, gv_cuda_address(slot->records), slot->device_records, record_bytes(launcher),
               cuda->stream);
    GV_CUDA_DO(cuda, EventRecord, slot->done, cuda->stream);
}

static double launch_seconds(void *user, size_t slot)
{
    cuda_launcher *launcher = user;
    return gv_cuda_seconds_between(launcher->cuda, launcher->slots[slot].start, launcher->slots[slot].end);
}

static const gv_warp_record *await_records(void *user, size_t slot)
{
    cuda_launcher *launcher = user;
    const slot_buffers *ended = &launcher->slots[slot];
    if (!gv_cuda_await_uncounted(launcher->ctx, launcher->cuda, ended->done))
        return NULL;
    gv_note_gpu_work(launcher->ctx, ended->issued_at, launch_seconds(user, slot));
    return ended->records;
}

static const uint32_t *fetch_results(void *user, size_t slot, size_t block)
{
    cuda_launcher *launcher = user;
    size_t bytes = gv_mma_result_bytes(launcher->common.shape);
    GV_CUDA_DO(launcher->cuda, MemcpyAsync, gv_cuda_address(launcher->results),
               launcher->slots[slot].device_results + block * bytes, bytes, launcher->side_stream);
    GV_CUDA_DO(launcher->cuda, EventRecord, launcher->fetched, launcher->side_stream);
    return gv_cuda_await_uncounted(launcher->ctx, launcher->cuda, launcher->fetched) ? launcher->results : NULL;
}

static double seconds_since_first_timed(void *user, size_t slot)
{
    cuda_launcher *launcher = user;
    return gv_cuda_seconds_between(launcher->cuda, launcher->first_timed, launcher->slots[slot].end);
}

bool gv_tensor_run(gv_check_context *ctx, gv_cuda *cuda, const gv_tensor_kernel *kernel, double seconds,
                   gv_units *units, gv_tensor_figures *figures)
{
    if (!gv_ok(ctx))
        return false;
    size_t mark = cuda->owned_count;
    cuda_launcher launcher = {.ctx = ctx, .cuda = cuda, .function = gv_cuda_kernel(ctx, kernel->ptx, "products")};
    launcher.common = (gv_mma_launcher){
        .shape = &kernel->shape,
        .instruction = kernel->instruction,
        .user = &launcher,
        .issue = issue,
        .await_records = await_records,
        .fetch_results = fetch_results,
        .seconds = launch_seconds,
        .seconds_since_first_timed = seconds_since_first_timed,
    };
    if (!allocate(&launcher) || !gv_mma_run(ctx, &launcher.common, seconds, units, figures) ||
        !gv_cuda_going(ctx, cuda))
        return false;
    gv_cuda_release_since(cuda, mark);
    return true;
}
