/*
 * Every SM's tensor cores multiply matrices of which two elements in four are stored. After one such instruction, an
 * H100 or H200 runs dense products 3 to 5% slower, through any API, although not once the process has ended.
 */
#include "checks/common/cuda/context.h"
#include "checks/common/cuda/instruction_test.h"
#include "checks/tensor/list.h"

static void run(gv_check_context *ctx)
{
    gv_test_instructions(ctx, GV_INSTRUCTIONS_SPARSE);
}

const gv_check gv_check_tensor_cuda_sparse = {
    .info = {"tensor.cuda_sparse", "Through CUDA, every SM's tensor cores multiply sparse matrices correctly",
             GV_PRESET_DEFAULT, GV_SCOPE_DEVICE},
    .flags = GV_CHECK_CUDA | GV_CHECK_AFTER_LOADS,
    .seconds = {0.06, 0.06, 1.2},
    .run = run,
    .prepare = gv_prepare_instructions,
};
