/* Compiling a test kernel's GLSL, ahead of time where that is possible. */
#ifndef GV_CHECKS_COMPILATION_MODULES_H
#define GV_CHECKS_COMPILATION_MODULES_H

#include <gpuvet/compiler.h>

#include "checks/common/context.h"

/* A kernel whose arguments are a salt and the count of its invocations, and whose one view takes its answers. */
typedef struct gv_test_kernel {
    const char *name, *source;
    const char *define; /* may be NULL */
    uint32_t constant, salt, invocations;
    gv_view answers;
    const uint32_t *expected; /* for all of `answers` */
    size_t first, end;        /* the words that the kernel writes */
    size_t first_float;       /* words from here on are floats, which may be off by `relative_error` */
    double relative_error;
} gv_test_kernel;

/* The caller destroys it. Adds how long the compiler took, whenever that was, to `seconds`. NULL after an error. */
gv_module *gv_test_module(gv_check_context *ctx, const gv_test_kernel *subject, gv_opt_level level, double *seconds);

/* For a check's `prepare`: keeps that module for gv_test_module. The source must be static. */
void gv_prepare_test_module(gv_check_context *ctx, const gv_test_kernel *subject, gv_opt_level level);

#endif
