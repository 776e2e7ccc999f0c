/* What a test can ask of the stand-in driver, through the exported variable `stand_in_hooks`. */
#ifndef TESTS_CHECKS_CUDA_STAND_IN_HOOKS_H
#define TESTS_CHECKS_CUDA_STAND_IN_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct stand_in_hooks_table {
    long calls;                /* that could have been made to fail */
    long live_objects;         /* contexts, memory, streams and all else that should be given back */
    long objects_after_checks; /* the harness's note of that number, before the session is destroyed */
    long pushed_contexts, mma_launches;
    long modules_loaded;
    long modules_loaded_aside; /* by another thread than the main one */
    /* Software Vulkan drivers export no semaphores, so a test that wants them does their work itself. */
    void (*use_semaphore)(int descriptor, bool signal, uint64_t value);
} stand_in_hooks_table;

#endif
