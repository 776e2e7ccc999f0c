/* The checks that provoke an error and then ask for a known answer. */
#include "checks/recovery/recovery.h"

const gv_code gv_code_wrong_after_error = {
    "wrong_after_error", GV_VERDICT_FAIL, GV_ACTION_RESET,
    "The device gave a wrong answer after an error that was provoked on purpose. If no other category fails, suspect "
    "the way in which the driver cleans up."};
const gv_code gv_code_pool_not_reusable = {
    "pool_not_reusable", GV_VERDICT_INCOMPLETE, GV_ACTION_RETEST,
    "A descriptor pool that had run out gave nothing after it was reset. Either memory is short, or the driver has "
    "lost count."};
const gv_code gv_code_wait_did_not_time_out = {
    "wait_did_not_time_out", GV_VERDICT_FAIL, GV_ACTION_RESET,
    "The driver called a fence or semaphore signalled that nothing had signalled, so programs can read results before "
    "they exist."};
const gv_code gv_code_invalid_spirv_accepted = {
    "invalid_spirv_accepted", GV_VERDICT_INCOMPLETE, GV_ACTION_CONFIGURE,
    "The SPIR-V validator that gpuvet was built with let a damaged kernel through. This says nothing of the GPU."};
const gv_code gv_code_bounds_not_enforced = {
    "bounds_not_enforced", GV_VERDICT_FAIL, GV_ACTION_CONFIGURE,
    "Under robust buffer access, a kernel read or wrote memory outside its buffer. Try another version of the driver."};

static const gv_code *const codes[] = {
    &gv_code_wrong_after_error,      &gv_code_pool_not_reusable,   &gv_code_wait_did_not_time_out,
    &gv_code_invalid_spirv_accepted, &gv_code_bounds_not_enforced, NULL,
};

extern const gv_check gv_check_recovery_memory, gv_check_recovery_pool, gv_check_recovery_timeout,
    gv_check_recovery_spirv, gv_check_recovery_bounds, gv_check_recovery_reopen;

/* recovery.bounds leaves the device closed, so it comes last. */
static const gv_check *const checks[] = {
    &gv_check_recovery_memory,
    &gv_check_recovery_pool,
    &gv_check_recovery_timeout,
    &gv_check_recovery_spirv,
    &gv_check_recovery_reopen,
    &gv_check_recovery_bounds,
    NULL,
};

const gv_check_list gv_checks_recovery = {checks, codes};
