/*
 * cuBLASLt's large products are right in each number type. The host checks one product by checksums, and the GPU hashes
 * each repeat of it, which must give what the host gets from the one that it checked.
 */
#include "checks/common/cuda/elementwise.h"
#include "checks/common/matrix/checksum.h"
#include "checks/tensor/cuda/kernels.h"
#include "checks/tensor/list.h"
#include "cuda/blas.h"
#include "cuda/toolkit.h"
#include "os/clock.h"

#include <math.h>

enum {
    REPEATS = 8,
    LEAST_SIDE = 64,
    MEMORY_SHARE = 64,
    MATRICES = 3,
};

/* Of a type's time. The repeats get this much even if the host's own work has used it all. */
static const double least_repeats_share = 0.15;

/* No library multiplies e5m2 by itself: in training it meets e4m3. */
static const struct product_kind {
    gv_tensor_type a, b;
    gv_blas_types types;
} kinds[] = {
    {GV_TENSOR_FP16, GV_TENSOR_FP16, {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, GV_BLAS_COMPUTE_32F}},
    {GV_TENSOR_BF16, GV_TENSOR_BF16, {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, GV_BLAS_COMPUTE_32F}},
    {GV_TENSOR_TF32, GV_TENSOR_TF32, {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, GV_BLAS_COMPUTE_TF32}},
    {GV_TENSOR_FP64, GV_TENSOR_FP64, {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, GV_BLAS_COMPUTE_64F}},
    {GV_TENSOR_INT8, GV_TENSOR_INT8, {CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, GV_BLAS_COMPUTE_32I}},
    {GV_TENSOR_E4M3, GV_TENSOR_E4M3, {CUDA_R_8F_E4M3, CUDA_R_8F_E4M3, CUDA_R_32F, GV_BLAS_COMPUTE_32F}},
    {GV_TENSOR_E5M2, GV_TENSOR_E4M3, {CUDA_R_8F_E5M2, CUDA_R_8F_E4M3, CUDA_R_32F, GV_BLAS_COMPUTE_32F}},
};

typedef struct library_test {
    gv_check_context *ctx;
    gv_cuda *cuda;
    gv_blas blas;
    size_t side;
    CUdeviceptr a, b, product, totals;
    char *staging;         /* pinned: A and B, and later the product */
    uint32_t *host_totals; /* pinned */
    CUfunction total;
    CUevent start, end;
    gv_checksums checksums;
    const struct product_kind *kind;
    const gv_tensor_format *format; /* A's */
} library_test;

static size_t matrix_bytes(size_t side)
{
    return side * side * sizeof(double);
}

static uint32_t product_words(const library_test *b)
{
    return (uint32_t)(b->side * b->side * gv_tensor_sum_bytes(b->format) / sizeof(uint32_t));
}

static size_t wanted_side(gv_check_context *ctx, const gv_cuda *cuda)
{
    size_t side = gv_by_preset(ctx, 1024, 2048, GV_CHECKSUM_MAX_SIDE);
    while (side > LEAST_SIDE && MATRICES * matrix_bytes(side) > cuda->device.memory_bytes / MEMORY_SHARE)
        side /= 2;
    return side;
}

static bool allocate(library_test *b)
{
    gv_cuda *cuda = b->cuda;
    b->side = wanted_side(b->ctx, cuda);
    size_t bytes = MATRICES * matrix_bytes(b->side);
    b->a = gv_cuda_allocate_up_to(cuda, &bytes);
    while (MATRICES * matrix_bytes(b->side) > bytes)
        b->side /= 2;
    b->b = b->a + matrix_bytes(b->side);
    b->product = b->b + matrix_bytes(b->side);
    b->totals = gv_cuda_allocate(cuda, REPEATS * sizeof(uint32_t));
    b->staging = gv_cuda_pin(cuda, 2 * matrix_bytes(b->side));
    b->host_totals = gv_cuda_pin(cuda, REPEATS * sizeof(uint32_t));
    b->total = gv_elementwise_kernel(b->ctx, "total");
    b->start = gv_cuda_create_event(cuda);
    b->end = gv_cuda_create_event(cuda);
    return gv_cuda_going(b->ctx, cuda);
}

/* The product is cleared first, so that one which is not computed cannot pass as the last. */
static bool multiply(library_test *b)
{
    gv_cuda *cuda = b->cuda;
    return GV_CUDA(cuda, MemsetD32Async, b->product, UINT32_MAX, product_words(b), cuda->stream) &&
           GV_CUDA(cuda, EventRecord, b->start, cuda->stream) &&
           gv_blas_multiply(&b->blas, &b->kind->types, b->side, b->product, b->a, b->b) &&
           GV_CUDA(cuda, EventRecord, b->end, cuda->stream);
}

static void upload_operands(library_test *b)
{
    char *a_elements = b->staging, *b_elements = b->staging + matrix_bytes(b->side);
    size_t bytes = b->side * b->side * b->format->bytes;
    gv_checksum_draw(&b->checksums, b->side, b->format, a_elements, gv_tensor_format_of(b->kind->b), b_elements,
                     gv_rng_of(b->ctx));
    gv_cuda_upload(b->cuda, b->a, a_elements, bytes);
    gv_cuda_upload(b->cuda, b->b, b_elements, bytes);
}

static bool verify_product(library_test *b)
{
    if (!gv_cuda_download(b->ctx, b->cuda, b->staging, b->product, product_words(b) * sizeof(uint32_t)))
        return false;
    size_t first = 0, wrong = gv_checksum_wrong_lines(&b->checksums, b->format->sum, b->staging, &first);
    gv_finding *finding = gv_expect(b->ctx, !wrong, &gv_code_wrong_result,
                                    "In cuBLASLt's %s product, %zu of %zu lines have the wrong checksum.",
                                    b->format->element->name, wrong, b->side);
    gv_set_number(gv_evidence(finding), "errors", (double)wrong);
    gv_set_number(gv_evidence(finding), "first_line", (double)first);
    gv_count_errors(b->ctx, wrong);
    return !wrong;
}

static void verify_repeats(library_test *b, double until)
{
    gv_cuda *cuda = b->cuda;
    uint32_t salt = gv_random(b->ctx), expected[REPEATS];
    uint32_t total = gv_total((const uint32_t *)b->staging, product_words(b), salt);
    size_t kind_count = GV_COUNT(kinds);
    double least_seconds = least_repeats_share * gv_budget_seconds(b->ctx) / (double)kind_count, best_seconds = NAN;
    until = fmax(until, gv_elapsed_seconds(b->ctx) + least_seconds);
    /* A GPU with few fp64 units takes long over one product. */
    size_t repeats = 1, rounds = 0;
    do {
        uint32_t nonce = gv_random(b->ctx);
        GV_CUDA_DO(cuda, MemsetD32Async, b->totals, nonce, repeats, cuda->stream);
        for (size_t i = 0; i < repeats; i++) {
            CUdeviceptr sum = b->totals + i * sizeof total;
            expected[i] = nonce + total;
            multiply(b);
            gv_elementwise_launch(
                cuda, cuda->stream,
                (gv_elementwise_call){b->total, sum, b->product, b->product, product_words(b), salt, 0});
        }
        size_t bytes = repeats * sizeof total;
        if (!gv_cuda_download(b->ctx, cuda, b->host_totals, b->totals, bytes) ||
            !gv_expect_equal(b->ctx, expected, b->host_totals, bytes, "the hashes of cuBLASLt's repeated %s products",
                             b->format->element->name))
            return;
        best_seconds = fmin(best_seconds, gv_cuda_seconds_between(cuda, b->start, b->end));
        repeats = (size_t)fmax(fmin(gv_submission_seconds(b->ctx) / best_seconds, REPEATS), 1);
    } while (gv_elapsed_seconds(b->ctx) < until || (rounds++ == 0 && repeats > 1));
    gv_measure(b->ctx, 2 * pow((double)b->side, 3) / best_seconds, gv_tensor_rate_unit(b->format), "library_rate.%s",
               b->format->element->name);
}

/* False if the GPU or the library does not have the type. */
static bool test_kind(library_test *b, double seconds)
{
    double until = gv_elapsed_seconds(b->ctx) + seconds;
    gv_tensor_kernel kernels[GV_TENSOR_MAX_KERNELS];
    if (!gv_tensor_kernels(b->kind->a, b->cuda->device.capability, kernels))
        return false;
    b->format = gv_tensor_format_of(b->kind->a);
    upload_operands(b);
    /* The first call may have to load a kernel. */
    double began = gv_now();
    bool issued = multiply(b);
    gv_exclude_from_budget(b->ctx, began);
    if (!issued && gv_cuda_forgive(b->cuda, GV_ERROR_UNSUPPORTED)) {
        gv_cuda_finish(b->ctx, b->cuda);
        return false;
    }
    if (verify_product(b))
        verify_repeats(b, until);
    return true;
}

static void test_kinds(library_test *b)
{
    gv_check_context *ctx = b->ctx;
    gv_set_number(&gv_result_of(ctx)->parameters, "side", (double)b->side);
    gv_set_number(&gv_result_of(ctx)->parameters, "cublaslt_version", (double)b->blas.version);
    size_t tested = 0;
    for (size_t i = 0; i < GV_COUNT(kinds) && gv_cuda_going(ctx, b->cuda); i++) {
        b->kind = &kinds[i];
        size_t kinds_left = GV_COUNT(kinds) - i;
        tested += test_kind(b, gv_seconds_left(ctx) / (double)kinds_left);
    }
    if (!tested)
        gv_skip(ctx, "cuBLASLt has no tensor-core product for this GPU");
}

static void test(gv_check_context *ctx, gv_cuda *cuda)
{
    library_test *b = gv_scratch(ctx, 1, sizeof *b);
    if (!b)
        return;
    b->ctx = ctx;
    b->cuda = cuda;
    double began = gv_now();
    bool opened = gv_blas_open(&b->blas, cuda);
    gv_exclude_from_budget(ctx, began);
    if (opened && allocate(b))
        test_kinds(b);
    gv_blas_close(&b->blas);
}

static void load_kernels(gv_check_context *ctx, gv_cuda *cuda)
{
    gv_elementwise_kernel(ctx, "total");
    if (!gv_cuda_going(ctx, cuda))
        return;
    gv_blas blas;
    gv_blas_open(&blas, cuda);
    for (size_t i = 0; i < GV_COUNT(kinds) && gv_cuda_ok(cuda) && gv_tick(ctx); i++)
        gv_blas_load_kernel(&blas, &kinds[i].types, wanted_side(ctx, cuda));
    gv_blas_close(&blas);
    /* The library's errors are for the check to report. Here they would undo what other checks have prepared. */
    gv_cuda_forgive(cuda, cuda->error.status);
}

static void prepare(gv_check_context *ctx)
{
    gv_with_cuda(ctx, load_kernels);
}

static void run(gv_check_context *ctx)
{
    gv_with_cuda(ctx, test);
}

const gv_check gv_check_tensor_cuda_library = {
    .info = {"tensor.cuda_library", "Where cuBLASLt is installed, its large products are right in every number type",
             GV_PRESET_DEFAULT, GV_SCOPE_DEVICE},
    .flags = GV_CHECK_CUDA,
    .seconds = {0.3, 0.35, 6},
    .run = run,
    .prepare = prepare,
};
