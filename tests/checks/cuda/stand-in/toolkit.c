/*
 * Stands in for the toolkit's runtime, NVRTC and cuBLASLt, all of CUDA 13.0. STAND_IN_NVRTC is what compiling returns.
 * Like the real ones, it finds the driver by name.
 */
#include "stand_in.h"

#include "checks/common/matrix/number.h"
#include "cuda/blas.h"
#include "os/libraries.h"

#include <dlfcn.h>

enum {
    BLAS_EXECUTION_FAILED = 13,
    BLAS_NOT_SUPPORTED = 15,
};

EXPORT int cudaRuntimeGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

EXPORT int nvrtcVersion(int *major, int *minor)
{
    *major = 13;
    *minor = 0;
    return 0;
}

EXPORT int nvrtcCreateProgram(void **program, const char *source)
{
    *program = strdup(source);
    return 0;
}

EXPORT int nvrtcCompileProgram(void)
{
    const char *result = getenv("STAND_IN_NVRTC");
    return result ? (int)strtol(result, NULL, 10) : 0;
}

EXPORT int nvrtcGetCUBINSize(void *program, size_t *bytes)
{
    *bytes = strlen(program) + 1;
    return 0;
}

EXPORT int nvrtcGetCUBIN(void *program, char *image)
{
    memcpy(image, program, strlen(program) + 1);
    return 0;
}

EXPORT int nvrtcDestroyProgram(void **program)
{
    free(*program);
    return 0;
}

typedef struct layout {
    cudaDataType type;
    size_t side;
} layout;

EXPORT size_t cublasLtGetVersion(void)
{
    return 130000;
}

EXPORT int cublasLtCreate(void **handle)
{
    *handle = malloc(1);
    return 0;
}

EXPORT int cublasLtMatmulDescCreate(void **description)
{
    return cublasLtCreate(description);
}

EXPORT int cublasLtMatmulDescSetAttribute(void)
{
    return 0;
}

EXPORT int cublasLtMatrixLayoutCreate(layout **created, cudaDataType type, uint64_t rows)
{
    *created = malloc(sizeof **created);
    **created = (layout){type, rows};
    return 0;
}

EXPORT int cublasLtDestroy(void *handle)
{
    free(handle);
    return 0;
}

EXPORT int cublasLtMatmulDescDestroy(void *description)
{
    return cublasLtDestroy(description);
}

EXPORT int cublasLtMatrixLayoutDestroy(void *destroyed)
{
    return cublasLtDestroy(destroyed);
}

EXPORT int cublasLtMatmulPreferenceCreate(void **preference)
{
    return cublasLtCreate(preference);
}

EXPORT int cublasLtMatmulPreferenceSetAttribute(void)
{
    return 0;
}

EXPORT int cublasLtMatmulPreferenceDestroy(void *preference)
{
    return cublasLtDestroy(preference);
}

EXPORT int cublasLtMatmulAlgoGetHeuristic(void *handle, void *description, const layout *a_layout)
{
    (void)handle, (void)description;
    return a_layout->type == CUDA_R_8F_E5M2 ? BLAS_NOT_SUPPORTED : 0;
}

static double *decode(const layout *matrix, const char *elements)
{
    static const cudaDataType types[GV_TENSOR_TYPE_COUNT] = {
        [GV_TENSOR_FP16] = CUDA_R_16F,     [GV_TENSOR_BF16] = CUDA_R_16BF, [GV_TENSOR_TF32] = CUDA_R_32F,
        [GV_TENSOR_FP64] = CUDA_R_64F,     [GV_TENSOR_INT8] = CUDA_R_8I,   [GV_TENSOR_E4M3] = CUDA_R_8F_E4M3,
        [GV_TENSOR_E5M2] = CUDA_R_8F_E5M2,
    };
    gv_tensor_type type = 0;
    while (types[type] != matrix->type)
        type++;
    const gv_tensor_format *format = gv_tensor_format_of(type);
    double *values = calloc(matrix->side * matrix->side, sizeof *values);
    for (size_t i = 0; i < matrix->side * matrix->side; i++)
        values[i] = gv_tensor_load(format, elements + i * format->bytes);
    return values;
}

static bool finish_stream(CUstream stream)
{
    PFN_cuGetProcAddress_v12000 get_address = dlsym(dlopen(GV_CUDA_LIBRARY, RTLD_NOW), "cuGetProcAddress_v2");
    PFN_cuStreamQuery_v2000 query;
    get_address("cuStreamQuery", (void **)&query, 2000, 0, NULL);
    return query(stream) == CUDA_SUCCESS;
}

EXPORT int cublasLtMatmul(void *handle, void *description, const void *alpha, const void *a, const layout *a_layout,
                          const void *b, const layout *b_layout, const void *beta, const void *c,
                          const layout *c_layout, void *d, const layout *d_layout, const void *algorithm,
                          void *workspace, size_t workspace_bytes, CUstream stream)
{
    (void)handle, (void)description, (void)alpha, (void)beta, (void)c, (void)c_layout, (void)algorithm;
    (void)workspace, (void)workspace_bytes;
    if (a_layout->type == CUDA_R_8F_E5M2)
        return BLAS_NOT_SUPPORTED;
    if (!finish_stream(stream))
        return BLAS_EXECUTION_FAILED;
    size_t side = d_layout->side;
    double *left = decode(a_layout, a), *right = decode(b_layout, b);
    for (size_t i = 0; i < side * side; i++) {
        double sum = 0;
        for (size_t k = 0; k < side; k++)
            sum += left[i % side * side + k] * right[i / side * side + k];
        if (d_layout->type == CUDA_R_64F)
            ((double *)d)[i] = sum;
        else if (d_layout->type == CUDA_R_32I)
            ((int32_t *)d)[i] = (int32_t)sum;
        else
            ((float *)d)[i] = (float)sum;
    }
    free(left);
    free(right);
    return 0;
}
