/* Square matrix products through cuBLASLt, where it is installed. Errors stick to the context. */
#ifndef GV_CUDA_BLAS_H
#define GV_CUDA_BLAS_H

#include "cuda/context.h"

#include <library_types.h>

/* The values of cublasComputeType_t. */
typedef enum gv_blas_compute {
    GV_BLAS_COMPUTE_32F = 68,
    GV_BLAS_COMPUTE_64F = 70,
    GV_BLAS_COMPUTE_32I = 72,
    GV_BLAS_COMPUTE_TF32 = 77,
} gv_blas_compute;

typedef struct gv_blas_types {
    cudaDataType a, b, product;
    gv_blas_compute compute;
} gv_blas_types;

/* Declared here, since cublasLt.h comes only with a library of half a gigabyte. Each returns a cublasStatus_t. */
#define GV_BLAS_FUNCTIONS(X)                                                                                           \
    X(Create, void **)                                                                                                 \
    X(Destroy, void *)                                                                                                 \
    X(MatmulDescCreate, void **, gv_blas_compute, cudaDataType)                                                        \
    X(MatmulDescSetAttribute, void *, int, const void *, size_t)                                                       \
    X(MatmulDescDestroy, void *)                                                                                       \
    X(MatrixLayoutCreate, void **, cudaDataType, uint64_t, uint64_t, int64_t)                                          \
    X(MatrixLayoutDestroy, void *)                                                                                     \
    X(MatmulPreferenceCreate, void **)                                                                                 \
    X(MatmulPreferenceSetAttribute, void *, int, const void *, size_t)                                                 \
    X(MatmulPreferenceDestroy, void *)                                                                                 \
    X(MatmulAlgoGetHeuristic, void *, void *, void *, void *, void *, void *, void *, int, void *, int *)              \
    X(Matmul, void *, void *, const void *, const void *, void *, const void *, void *, const void *, const void *,    \
      void *, void *, void *, const void *, void *, size_t, CUstream)

typedef struct gv_blas {
    gv_cuda *cuda;
    void *handle;
    size_t version; /* 120804 for 12.8.4 */
    CUdeviceptr workspace;
    size_t workspace_bytes;
#define GV_BLAS_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
    GV_BLAS_FUNCTIONS(GV_BLAS_MEMBER)
#undef GV_BLAS_MEMBER
} gv_blas;

/* The error is GV_ERROR_UNSUPPORTED if there is no cuBLASLt that this driver can run. */
bool gv_blas_open(gv_blas *blas, gv_cuda *cuda);
void gv_blas_close(gv_blas *blas);

/* Has the library load the kernel for such a product, without running it. It stays loaded after gv_blas_close. */
void gv_blas_load_kernel(gv_blas *blas, const gv_blas_types *types, size_t side);

/*
 * Puts on the context's stream the product in which element i of line j is the dot product of line i of A and line j
 * of B. The error is GV_ERROR_UNSUPPORTED if the library has no kernel for these types on this GPU.
 */
bool gv_blas_multiply(gv_blas *blas, const gv_blas_types *types, size_t side, CUdeviceptr product, CUdeviceptr a,
                      CUdeviceptr b);

#endif
