/*
 * A libcuda.so.1 that passes every call to libcuda-behind-shim.so, with the fault that SHIM_CUDA_FAULT names:
 *
 *   wrong-answer     kernels compute from a changed salt or operand, on every SM alike
 *   wrong-sm         one block of each kernel that votes reports another digest
 *   wrong-fresh      the same, but only in the half of the digest that covers fresh operands
 *   wrong-wgmma      the same, in wgmma kernels alone
 *   wrong-results    the first block of each kernel that votes has its results damaged, but not its digest
 *   short-copy       copies leave out their last words
 *   dropped-launch   kernels and graphs do not run
 *   dropped-edge     streams do not wait for events, nor nodes for other nodes
 *   dropped-update   graphs keep their old parameters
 *   dropped-wait     CUDA does not wait for timeline semaphores
 *
 * None of them leaves anything waiting for ever, so each is safe on a real GPU. The library behind is the stand-in,
 * unless the library path has another, as under tools/cuda-faults. It is linked, so that NVIDIA's own libraries find
 * all its symbols through this one.
 */
#include "checks/common/cuda/instructions.h"
#include "checks/tensor/cuda/kernels.h"
#include "cuda/driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum {
    ARGUMENT_COUNT = 6, /* of each of gpuvet's kernels */
    SALT_ARGUMENT = 4,
    WRONG_BLOCK = 1,
    SHORTFALL_BYTES = 16,
    MOST_MODULES = 16,
};

static gv_cuda_driver real;
static CUfunction voting_kernel;
static CUmodule wgmma_modules[MOST_MODULES];
static bool capturing, mma_is_wgmma;

static bool injects(const char *fault)
{
    const char *chosen = getenv("SHIM_CUDA_FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

/* NULL if it is not listed. A free place holds NULL. */
static CUmodule *place_of(CUmodule module)
{
    for (size_t i = 0; i < MOST_MODULES; i++)
        if (wgmma_modules[i] == module)
            return &wgmma_modules[i];
    return NULL;
}

static CUresult ModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                                 void **values)
{
    CUresult result = real.ModuleLoadDataEx(module, image, count, options, values);
    CUmodule *place = place_of(NULL);
    if (result == CUDA_SUCCESS && place && strstr(image, "wgmma."))
        *place = *module;
    return result;
}

static CUresult ModuleUnload(CUmodule module)
{
    CUmodule *place = place_of(module);
    if (place)
        *place = NULL;
    return real.ModuleUnload(module);
}

static CUresult ModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    CUresult result = real.ModuleGetFunction(function, module, name);
    bool votes = strcmp(name, "products") == 0;
    for (const gv_instruction *instruction = gv_instructions; instruction->kernel; instruction++)
        votes |= strcmp(name, instruction->kernel) == 0;
    if (votes) {
        voting_kernel = *function;
        mma_is_wgmma = place_of(module);
    } else if (*function == voting_kernel) {
        voting_kernel = NULL;
    }
    return result;
}

/* The arguments with a changed salt, valid until the next call. */
static void **resalted(void **arguments)
{
    static void *copy[ARGUMENT_COUNT];
    static uint32_t salt;
    if (!injects("wrong-answer"))
        return arguments;
    memcpy(copy, arguments, sizeof copy);
    salt = *(uint32_t *)arguments[SALT_ARGUMENT] ^ 1;
    copy[SALT_ARGUMENT] = &salt;
    return copy;
}

static CUresult LaunchKernel(CUfunction function, unsigned blocks, unsigned rows, unsigned layers, unsigned threads,
                             unsigned height, unsigned depth, unsigned shared_bytes, CUstream stream, void **arguments,
                             void **extra)
{
    if (injects("dropped-launch"))
        return CUDA_SUCCESS;
    bool votes = function == voting_kernel;
    if (votes && injects("wrong-answer"))
        real.MemsetD32Async(*(CUdeviceptr *)arguments[0], 0, GV_MMA_TILE_BYTES / sizeof(uint32_t), stream);
    CUresult result = real.LaunchKernel(function, blocks, rows, layers, threads, height, depth, shared_bytes, stream,
                                        votes ? arguments : resalted(arguments), extra);
    CUdeviceptr records = *(CUdeviceptr *)arguments[1];
    CUdeviceptr digest = records + (size_t)WRONG_BLOCK * threads / GV_CUDA_MMA_LANES * sizeof(gv_warp_record);
    if (votes && (injects("wrong-sm") || (mma_is_wgmma && injects("wrong-wgmma"))))
        real.MemsetD32Async(digest, 1, 1, stream);
    if (votes && injects("wrong-fresh"))
        real.MemsetD32Async(digest + sizeof(uint32_t), 1, 1, stream);
    if (votes && injects("wrong-results"))
        real.MemsetD32Async(*(CUdeviceptr *)arguments[2], 0x7b7b7b7b, 2, stream);
    return result;
}

static CUresult MemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    bool cut = injects("short-copy") && bytes > SHORTFALL_BYTES;
    return real.MemcpyAsync(to, from, cut ? bytes - SHORTFALL_BYTES : bytes, stream);
}

static CUresult StreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    CUresult result = real.StreamBeginCapture(stream, mode);
    capturing = result == CUDA_SUCCESS;
    return result;
}

static CUresult StreamEndCapture(CUstream stream, CUgraph *graph)
{
    capturing = false;
    return real.StreamEndCapture(stream, graph);
}

/* A capture needs its waits to bring other streams in and out. */
static CUresult StreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return injects("dropped-edge") && !capturing ? CUDA_SUCCESS : real.StreamWaitEvent(stream, event, flags);
}

static CUresult GraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *sources, size_t count,
                                   const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    CUDA_KERNEL_NODE_PARAMS changed = *kernel;
    changed.kernelParams = resalted(kernel->kernelParams);
    bool dropped = injects("dropped-edge");
    return real.GraphAddKernelNode(node, graph, dropped ? NULL : sources, dropped ? 0 : count, &changed);
}

static CUresult GraphLaunch(CUgraphExec executable, CUstream stream)
{
    return injects("dropped-launch") ? CUDA_SUCCESS : real.GraphLaunch(executable, stream);
}

static CUresult GraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo *result)
{
    return injects("dropped-update") ? CUDA_SUCCESS : real.GraphExecUpdate(executable, graph, result);
}

/* Only a timeline semaphore is waited for with a value. A binary one must be waited for before its next signal. */
static CUresult WaitExternalSemaphoresAsync(const CUexternalSemaphore *semaphores,
                                            const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *parameters, unsigned count,
                                            CUstream stream)
{
    if (injects("dropped-wait") && parameters->params.fence.value)
        return CUDA_SUCCESS;
    return real.WaitExternalSemaphoresAsync(semaphores, parameters, count, stream);
}

#define EACH_WRAPPED(X)                                                                                                \
    X(ModuleLoadDataEx)                                                                                                \
    X(ModuleUnload)                                                                                                    \
    X(ModuleGetFunction)                                                                                               \
    X(LaunchKernel)                                                                                                    \
    X(MemcpyAsync)                                                                                                     \
    X(StreamBeginCapture)                                                                                              \
    X(StreamEndCapture)                                                                                                \
    X(StreamWaitEvent)                                                                                                 \
    X(GraphAddKernelNode)                                                                                              \
    X(GraphLaunch)                                                                                                     \
    X(GraphExecUpdate)                                                                                                 \
    X(WaitExternalSemaphoresAsync)

/* Only gpuvet asks for the legacy stream's forms by name, so the toolkit's libraries get the real entry points. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT CUresult cuGetProcAddress_v2(const char *symbol, void **function, int wanted, cuuint64_t flags,
                                    CUdriverProcAddressQueryResult *status)
{
    PFN_cuGetProcAddress_v12000 get_address = dlsym(dlopen("libcuda-behind-shim.so", RTLD_NOW), "cuGetProcAddress_v2");
    CUresult result = get_address(symbol, function, wanted, flags, status);
    if (result != CUDA_SUCCESS || !*function || flags != CU_GET_PROC_ADDRESS_LEGACY_STREAM)
        return result;

#define REMEMBER(name, version)                                                                                        \
    if (wanted == (version) && strcmp(symbol, "cu" #name) == 0)                                                        \
        real.name = *function;
    GV_CUDA_ENTRY_POINTS(REMEMBER)
#define WRAP(name)                                                                                                     \
    if (*function == (void *)real.name)                                                                                \
        *function = (void *)(name);
    EACH_WRAPPED(WRAP)
    return result;
}
