/* The stand-in driver's modules. It recognizes each kernel by its name and instructions, and runs it on the host. */
#include "stand_in.h"

#include <unistd.h>

#include "checks/common/cuda/instructions.h"
#include "checks/common/cuda/reference.h"
#include "checks/tensor/cuda/kernels.h"

#include <math.h>
#include <stdio.h>

struct CUfunc_st {
    void (*run)(const launch *launch);
    gv_mma_shape shape;
    const gv_instruction *instruction;
    unsigned shared_bytes; /* that it has opted in to */
};

struct CUmod_st {
    struct CUfunc_st combine, blend, total, iteration, instructions[32];
    char text[];
};

static size_t words_of(const launch *launch)
{
    size_t threads = (size_t)launch->blocks * launch->threads;
    return threads < launch->words[0] ? threads : launch->words[0];
}

static void combine(const launch *launch)
{
    gv_combine(launch->addresses[0], launch->addresses[1], launch->addresses[2], words_of(launch), launch->words[1]);
}

static void blend(const launch *launch)
{
    gv_blend(launch->addresses[0], launch->addresses[1], launch->addresses[2], words_of(launch), launch->words[1]);
}

static void total(const launch *launch)
{
    *(uint32_t *)launch->addresses[0] += gv_total(launch->addresses[1], words_of(launch), launch->words[1]);
}

/* An iteration by another route than the host reference's: the sum of A's tiles times the sum of B's. */
static void add_tiles(const gv_tensor_format *format, const uint8_t *line, double *sums)
{
    for (size_t k = 0; k < GV_MMA_TILE_BYTES / format->bytes; k++) {
        sums[k] = 0;
        for (size_t tile = 0; tile < GV_MMA_TILES; tile++)
            sums[k] += gv_tensor_load(format, line + tile * GV_MMA_TILE_BYTES + k * format->bytes);
    }
}

static uint64_t accumulator_bits(const gv_tensor_format *format, double sum, bool inexact)
{
    return gv_encode(format->sum, sum) + (inexact && !gv_tensor_is_integer(format) && sum != 0);
}

static void multiply(const gv_mma_shape *shape, const uint8_t *operands, uint32_t *results)
{
    static double sums[GV_MMA_MAX_LINES][GV_MMA_TILE_BYTES];
    for (size_t line = 0; line < GV_MMA_ROWS + shape->columns; line++)
        add_tiles(shape->format, operands + line * GV_MMA_LINE_BYTES, sums[line]);

    size_t words = gv_tensor_sum_bytes(shape->format) / sizeof *results;
    bool inexact = setting("inexact", 0) && stand_in_hooks.mma_launches >= setting("inexact", 0);
    for (size_t i = 0; i < GV_MMA_ROWS * shape->columns; i++) {
        size_t thread = i % gv_mma_threads(shape), accumulator = i / gv_mma_threads(shape), row, column;
        shape->layout->locate(thread, accumulator, &row, &column);
        double sum = 0;
        for (size_t k = 0; k < GV_MMA_TILE_BYTES / shape->format->bytes; k++)
            sum += sums[row][k] * sums[GV_MMA_ROWS + column][k];
        uint64_t bits = accumulator_bits(shape->format, sum, inexact);
        for (size_t word = 0; word < words; word++)
            results[(accumulator * words + word) * gv_mma_threads(shape) + thread] = (uint32_t)(bits >> 32 * word);
    }
}

static void iteration(const launch *launch)
{
    const gv_mma_shape *shape = &launch->function->shape;
    gv_warp_record *records = launch->addresses[1];
    char *results = launch->addresses[2];
    size_t bytes = gv_mma_result_bytes(shape);
    uint32_t iterations = launch->words[0], nonce = launch->words[1];
    uint32_t sms = (uint32_t)(setting("sms", 4) - setting("idle_sms", 0));

    stand_in_hooks.mma_launches++;
    multiply(shape, launch->addresses[0], (uint32_t *)results);
    for (size_t warp = 0; warp < GV_CUDA_MMA_WARPS; warp++) {
        uint64_t digest = (uint64_t)nonce << 32 | gv_mma_digest(shape, (uint32_t *)results, warp, iterations);
        for (uint32_t block = 0; block < launch->blocks; block++)
            records[block * GV_CUDA_MMA_WARPS + warp] = (gv_warp_record){digest, block % sms, nonce + iterations};
    }
    for (uint32_t block = 1; block < launch->blocks; block++)
        memcpy(results + block * bytes, results, bytes);
}

static void run_instruction(const launch *launch)
{
    const gv_instruction *instruction = launch->function->instruction;
    gv_instruction_sample sample = {launch->addresses[0], launch->shared_bytes};
    gv_warp_record *records = launch->addresses[1];
    uint32_t *results = launch->addresses[2], sms = (uint32_t)(setting("sms", 4) - setting("idle_sms", 0));
    for (size_t i = 0; i < GV_INSTRUCTION_TABLE_WORDS; i++)
        results[i] = instruction->model(instruction, &sample, i);
    for (uint32_t block = 1; block < launch->blocks; block++)
        memcpy(results + (size_t)block * GV_INSTRUCTION_TABLE_WORDS, results,
               GV_INSTRUCTION_TABLE_WORDS * sizeof *results);
    for (size_t warp = 0; warp < GV_INSTRUCTION_WARPS; warp++) {
        uint64_t digest = (uint64_t)launch->words[2] << 32 | gv_instruction_digest(results, warp);
        for (uint32_t block = 0; block < launch->blocks; block++)
            records[(size_t)block * GV_INSTRUCTION_WARPS + warp] =
                (gv_warp_record){digest, block % sms, launch->words[0] + launch->words[1]};
    }
}

unsigned allowed_shared_bytes(CUfunction function)
{
    return function && function->shared_bytes ? function->shared_bytes : 48 * 1024;
}

CUresult stand_in_FuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    MAY_FAIL();
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > MOST_SHARED_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    function->shared_bytes = (unsigned)value;
    return CUDA_SUCCESS;
}

void run_kernel(const launch *launch)
{
    launch->function->run(launch);
}

static gv_mma_shape recognize(const char *ptx)
{
    static const char *const instructions[GV_TENSOR_TYPE_COUNT] = {
        [GV_TENSOR_FP16] = ".f16.f16",   [GV_TENSOR_BF16] = ".bf16.bf16", [GV_TENSOR_TF32] = ".tf32.tf32",
        [GV_TENSOR_FP64] = ".f64.f64",   [GV_TENSOR_INT8] = ".s8.s8",     [GV_TENSOR_E4M3] = ".e4m3.e4m3",
        [GV_TENSOR_E5M2] = ".e5m2.e5m2",
    };
    gv_mma_shape shape = {.columns = strstr(ptx, "wgmma.") ? GV_MMA_WIDE : GV_MMA_NARROW,
                          .layout = strstr(ptx, ".target sm_70") ? &gv_cuda_volta_layout : &gv_cuda_mma_layout};
    for (gv_tensor_type type = 0; type < GV_TENSOR_TYPE_COUNT; type++)
        if (strstr(ptx, instructions[type]))
            shape.format = gv_tensor_format_of(type);
    return shape;
}

/* Like the real driver, it refuses a kernel for a later GPU, and one that is tied to another. */
static bool suits_device(const char *ptx)
{
    const char *target = strstr(ptx, ".target sm_");
    char *suffix = NULL;
    long wanted = target ? strtol(target + strlen(".target sm_"), &suffix, 10) : 0;
    return suffix && *suffix == 'a' ? wanted == setting("capability", 90) : wanted <= setting("capability", 90);
}

CUresult stand_in_ModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                                   void **values)
{
    MAY_FAIL();
    (void)count, (void)options, (void)values;
    stand_in_hooks.modules_loaded++;
    stand_in_hooks.modules_loaded_aside += gettid() != getpid();
    if (!suits_device(image))
        return CUDA_ERROR_INVALID_PTX;
    *module = create_object(sizeof **module + strlen(image) + 1);
    **module = (struct CUmod_st){{combine}, {blend}, {total}, {iteration, recognize(image)}};
    memcpy((*module)->text, image, strlen(image) + 1);
    return CUDA_SUCCESS;
}

CUresult stand_in_ModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    MAY_FAIL();
    char declaration[64];
    snprintf(declaration, sizeof declaration, " %s(", name);
    if (!strstr(module->text, declaration))
        return CUDA_ERROR_NOT_FOUND;
    size_t i = 0;
    while (gv_instructions[i].kernel && strcmp(gv_instructions[i].kernel, name) != 0)
        i++;
    module->instructions[i].run = run_instruction;
    module->instructions[i].instruction = &gv_instructions[i];
    if (gv_instructions[i].kernel)
        *function = &module->instructions[i];
    else if (strcmp(name, "combine") == 0)
        *function = &module->combine;
    else if (strcmp(name, "blend") == 0)
        *function = &module->blend;
    else if (strcmp(name, "total") == 0)
        *function = &module->total;
    else if (strcmp(name, "products") == 0)
        *function = &module->iteration;
    else
        return CUDA_ERROR_NOT_FOUND;
    return CUDA_SUCCESS;
}

CUresult stand_in_ModuleUnload(CUmodule module)
{
    return destroy_object(module);
}

CUresult stand_in_OccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                            size_t shared_bytes)
{
    MAY_FAIL();
    (void)function, (void)threads, (void)shared_bytes;
    *blocks = 2;
    return CUDA_SUCCESS;
}
