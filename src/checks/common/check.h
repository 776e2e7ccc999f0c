/* What a check is: a constant description and one function. A folder's checks join the catalog as one list. */
#ifndef GV_CHECKS_COMMON_CHECK_H
#define GV_CHECKS_COMMON_CHECK_H

#include <gpuvet/options.h>

#include "backend/capabilities.h"

typedef struct gv_check_context gv_check_context;

enum {
    GV_CHECK_SUSTAINED = 1 << 0,       /* shares --duration, in proportion to its seconds */
    GV_CHECK_ALL_QUEUES = 1 << 1,      /* without such a check, the device is opened with one queue */
    GV_CHECK_CLAIMS_MEMORY = 1 << 2,   /* the claim on memory is kept for it; before any other check it is freed */
    GV_CHECK_WITHOUT_BACKEND = 1 << 3, /* also runs on a device that no back end offers, and opens none unasked */
    GV_CHECK_DISRUPTIVE = 1 << 4,      /* never runs on an engine's device */
    GV_CHECK_OUTSIDE_ENGINE = 1 << 5,  /* runs on an engine's device only when asked for */
    GV_CHECK_TESTS_SETUP = 1 << 6,     /* compiling or opening the device is its work, and counts against its time */
    GV_CHECK_VULKAN_ONLY = 1 << 7,     /* tests Vulkan's own behaviour, and is skipped on another back end */
    GV_CHECK_AFTER_LOADS = 1 << 8,     /* leaves the GPU slower, so it runs after `workload`, whatever its category */
};

typedef struct gv_check {
    gv_check_info info; /* first, so that a gv_check_info of the catalog leads back to its check */
    uint32_t version;   /* 0 is 1; raise it when figures stop being comparable with earlier ones */
    gv_capabilities needs;
    unsigned flags;
    struct {
        double quick, standard, full;
    } seconds;                    /* what it takes on a fast GPU in each preset; gv_next_round keeps to it */
    const gv_code *mismatch_code; /* for a wrong answer; NULL is wrong_result */
    void (*run)(gv_check_context *ctx);

    /*
     * May be NULL, and may never be called. It does slow work of the host's ahead of time, on another thread, and keeps
     * it in a slot. Its check context's result is thrown away, and it must not open the device. The first check
     * that has one waits for them all.
     */
    void (*prepare)(gv_check_context *ctx);
} gv_check;

/* Define `const gv_check_list gv_checks_<name>`, and call gv_add_check_list(<name>) in the folder's CMakeLists.txt. */
typedef struct gv_check_list {
    const gv_check *const *checks; /* in running order, ending with NULL; may itself be NULL */
    const gv_code *const *codes;   /* every code that the folder defines, likewise */
} gv_check_list;

#endif
