/* Opens cuBLASLt at run time, and multiplies square matrices with it. */
#include "cuda/blas.h"

#include "base/numbers.h"
#include "cuda/objects.h"
#include "cuda/toolkit.h"
#include "os/libraries.h"

enum {
    STATUS_ALLOC_FAILED = 3,
    STATUS_ARCH_MISMATCH = 8,
    STATUS_NOT_SUPPORTED = 15,
    ATTRIBUTE_TRANSPOSE_A = 3,
    OPERATION_TRANSPOSE = 1,
    PREFERENCE_WORKSPACE_BYTES = 1,
    HEURISTIC_RESULT_BYTES = 96,
    WORKSPACE_BYTES = 32 * GV_MIB, /* what its manual asks for on Hopper */
};

#define CALL(blas, name, ...) (gv_cuda_ok((blas)->cuda) && accept(blas, #name, (blas)->name(__VA_ARGS__)))

static bool accept(gv_blas *blas, const char *call, int result)
{
    if (result == 0)
        return true;
    gv_status status = GV_ERROR_DRIVER;
    if (result == STATUS_ALLOC_FAILED)
        status = GV_ERROR_DEVICE_MEMORY;
    else if (result == STATUS_ARCH_MISMATCH || result == STATUS_NOT_SUPPORTED)
        status = GV_ERROR_UNSUPPORTED;
    gv_cuda_fail(blas->cuda, status, "cublasLt%s returned status %d", call, result);
    return false;
}

bool gv_blas_open(gv_blas *blas, gv_cuda *cuda)
{
    *blas = (gv_blas){.cuda = cuda, .workspace_bytes = WORKSPACE_BYTES};
    gv_cuda_library library = gv_cuda_open_toolkit_library("cublasLt", cuda->driver.version);
    if (!library.handle) {
        gv_cuda_fail(cuda, GV_ERROR_UNSUPPORTED, "the cuBLASLt of CUDA 12 or later is not installed");
        return false;
    }
    if (library.major > gv_cuda_major(cuda->driver.version))
        gv_cuda_fail(cuda, GV_ERROR_UNSUPPORTED, "cuBLASLt needs a driver for CUDA %d", library.major);

#define FIND(name, ...)                                                                                                \
    blas->name = (int (*)(__VA_ARGS__))gv_library_function(library.handle, "cublasLt" #name);                          \
    if (!blas->name)                                                                                                   \
        gv_cuda_fail(cuda, GV_ERROR_UNSUPPORTED, "cuBLASLt has no cublasLt" #name);
    GV_BLAS_FUNCTIONS(FIND)
#undef FIND
    size_t (*get_version)(void) = (size_t(*)(void))gv_library_function(library.handle, "cublasLtGetVersion");
    blas->version = get_version ? get_version() : 0;

    blas->workspace_bytes = gv_min(blas->workspace_bytes, cuda->device.memory_bytes / 16);
    blas->workspace = gv_cuda_allocate_up_to(cuda, &blas->workspace_bytes);
    return CALL(blas, Create, &blas->handle);
}

void gv_blas_close(gv_blas *blas)
{
    /* Destroying the handle waits for the GPU without a limit. */
    gv_cuda_release_since(blas->cuda, blas->cuda->owned_count);
    if (blas->handle && !blas->cuda->dead)
        blas->Destroy(blas->handle);
    blas->handle = NULL;
}

static const void *one_of(cudaDataType type)
{
    static const double wide = 1;
    static const float single = 1;
    static const int32_t integer = 1;
    if (type == CUDA_R_64F)
        return &wide;
    return type == CUDA_R_32I ? (const void *)&integer : &single;
}

typedef struct problem {
    void *description;
    void *a, *b, *product; /* layouts */
} problem;

static bool describe(gv_blas *blas, const gv_blas_types *types, size_t side, problem *made)
{
    const int32_t transpose = OPERATION_TRANSPOSE;
    *made = (problem){0};
    return CALL(blas, MatmulDescCreate, &made->description, types->compute, types->product) &&
           CALL(blas, MatmulDescSetAttribute, made->description, ATTRIBUTE_TRANSPOSE_A, &transpose, sizeof transpose) &&
           CALL(blas, MatrixLayoutCreate, &made->a, types->a, side, side, (int64_t)side) &&
           CALL(blas, MatrixLayoutCreate, &made->b, types->b, side, side, (int64_t)side) &&
           CALL(blas, MatrixLayoutCreate, &made->product, types->product, side, side, (int64_t)side);
}

static void destroy(gv_blas *blas, const problem *made)
{
    void *layouts[] = {made->a, made->b, made->product};
    for (size_t i = 0; i < GV_COUNT(layouts); i++)
        if (layouts[i])
            blas->MatrixLayoutDestroy(layouts[i]);
    if (made->description)
        blas->MatmulDescDestroy(made->description);
}

/* The library loads its kernels as it chooses among them. */
void gv_blas_load_kernel(gv_blas *blas, const gv_blas_types *types, size_t side)
{
    const uint64_t workspace_bytes = blas->workspace_bytes;
    uint64_t choice[HEURISTIC_RESULT_BYTES / sizeof(uint64_t)];
    int count = 0;
    void *preference = NULL;
    problem p;
    if (describe(blas, types, side, &p) && CALL(blas, MatmulPreferenceCreate, &preference) &&
        CALL(blas, MatmulPreferenceSetAttribute, preference, PREFERENCE_WORKSPACE_BYTES, &workspace_bytes,
             sizeof workspace_bytes))
        blas->MatmulAlgoGetHeuristic(blas->handle, p.description, p.a, p.b, p.product, p.product, preference, 1, choice,
                                     &count);
    if (preference)
        blas->MatmulPreferenceDestroy(preference);
    destroy(blas, &p);
}

bool gv_blas_multiply(gv_blas *blas, const gv_blas_types *types, size_t side, CUdeviceptr product, CUdeviceptr a,
                      CUdeviceptr b)
{
    const uint64_t zero = 0;
    problem p;
    bool ok = describe(blas, types, side, &p) &&
              CALL(blas, Matmul, blas->handle, p.description, one_of(types->product), (void *)a, p.a, (void *)b, p.b,
                   &zero, (void *)product, p.product, (void *)product, p.product, NULL, (void *)blas->workspace,
                   blas->workspace_bytes, blas->cuda->stream);
    destroy(blas, &p);
    return ok;
}
