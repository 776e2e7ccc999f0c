/* The example engine's device, lent through a vkGetInstanceProcAddr that counts the calls an engine must be spared. */
#ifndef TESTS_EMBED_LENDER_H
#define TESTS_EMBED_LENDER_H

#include "device.h"

#include "support/support.h"

#include <gpuvet/embed.h>

typedef struct lender {
    engine_device device;
    gv_lent_queue queue;
    gv_borrow_desc lent;
    gv_wishes *wishes;
} lender;

/* Counted since the last open_lender, on any thread. */
typedef struct call_counts {
    _Atomic unsigned forbidden; /* idle waits, and the destruction of a lent handle */
    _Atomic unsigned submissions, unlocked_submissions, submissions_by_opener;
    _Atomic uint64_t bytes_allocated, most_bytes_allocated;
    _Atomic uint64_t named_types; /* a bit for each VkObjectType */
    _Atomic int unnamed_allocations;
    _Atomic unsigned freeze_from; /* while a test has this set, submissions from this one on do not return */
    _Atomic bool frozen;
} call_counts;
extern call_counts calls;

/* With no feature enabled, or with all that gpuvet wishes for. `fault` is NULL, or one for the fault layer. */
void open_lender(lender *engine, bool grant_wishes, const char *fault);
void close_lender(lender *engine);

gv_context *borrow(const lender *engine, const gv_allocator *allocator);

#endif
