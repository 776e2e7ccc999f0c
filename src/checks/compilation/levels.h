/* Compiling one kernel at every optimization level, and holding each level's answers against the host's. */
#ifndef GV_CHECKS_COMPILATION_LEVELS_H
#define GV_CHECKS_COMPILATION_LEVELS_H

#include "checks/compilation/modules.h"

extern const gv_code gv_code_levels_disagree, gv_code_cache_unfaithful, gv_code_cache_mislabelled;

enum {
    GV_TEST_KERNEL_GROUP = 128
};

/* Sums over the kernels, indexed by gv_opt_level. Starts as zero. */
typedef struct gv_compile_times {
    double compiler[GV_OPT_SIZE + 1], driver;
    unsigned kernels, pipelines;
} gv_compile_times;

/* Skips the check in a build without the compiler. */
bool gv_have_compiler(gv_check_context *ctx);

/* For a check's `prepare`. It needs only the kernel's name, source and define. */
void gv_prepare_levels(gv_check_context *ctx, const gv_test_kernel *subject, bool first);

void gv_expect_levels_agree(gv_check_context *ctx, const gv_test_kernel *subject, gv_compile_times *times);

void gv_report_compile_times(gv_check_context *ctx, const gv_compile_times *times);

#endif
