/* Runs the `prepare` functions of a session's later checks on a thread, while its earlier checks run. */
#ifndef GV_RUNNER_PRECOMPILE_H
#define GV_RUNNER_PRECOMPILE_H

#include "checks/common/context.h"

typedef struct gv_precompiler gv_precompiler;

/*
 * Prepares either the CUDA checks or the other ones among these later checks, on the running check's device. The list
 * must outlive it. NULL if none has anything to prepare, or if it cannot be arranged.
 */
gv_precompiler *gv_precompiler_start(const gv_check_context *ctx, const gv_check *const *checks, size_t count,
                                     bool cuda);

/* Stops the precompiler, gives the device state what it has prepared, and frees it. Both accept a NULL precompiler. */
void gv_precompiler_stop(gv_precompiler *precompiler, gv_device_state *device_state);

/* The same, once it has prepared everything or the check context, which ticks meanwhile, has been cut short. */
void gv_precompiler_finish(gv_precompiler *precompiler, gv_check_context *ctx);

#endif
