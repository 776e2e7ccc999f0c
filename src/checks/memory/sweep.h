/* One pass of the sweep kernel over a region of memory, and a tally of what it found that never grows. */
#ifndef GV_MEMORY_SWEEP_H
#define GV_MEMORY_SWEEP_H

#include "checks/common/context.h"
#include "checks/memory/pattern.h"

enum {
    GV_SWEEP_SAMPLES = 16,
    GV_SWEEP_ZONES = 128,
};

/* How a sweep is shared out. That decides its speed, but neither what is written nor what is verified. */
typedef struct gv_sweep_shape {
    uint32_t group_size;   /* 0 for the device's default */
    uint32_t vectors_each; /* that an invocation loads at once: 2 or 4 */
    uint32_t blocks;       /* how many times it does so; like the others, a power of two */
} gv_sweep_shape;

typedef struct gv_shaped_kernel {
    gv_sweep_shape shape;
    const gv_kernel *kernel;
} gv_shaped_kernel;

/* The kinds of sweep that stream through memory. */
typedef enum gv_sweep_kind {
    GV_KIND_FILL,
    GV_KIND_VERIFY,
    GV_KIND_REPLACE,
    GV_KIND_SWAP,
    GV_SWEEP_KIND_COUNT
} gv_sweep_kind;

/* Buffers that are tested as one. Offsets count through them in order, and are not physical addresses. */
typedef struct gv_region {
    gv_buffer **chunks; /* each a multiple of 1 MiB */
    uint32_t chunk_count;
    uint64_t bytes;
    gv_buffer *spare;                            /* overwritten before each sweep, to flush the caches; may be NULL */
    const gv_kernel *kernel;                     /* of gv_sweep_kernel */
    gv_shaped_kernel tuned[GV_SWEEP_KIND_COUNT]; /* used in its place, where one has a kernel */
    double bandwidth;                            /* as last timed, for sizing submissions; 0 before that */
} gv_region;

/* shaders/memory/sweep.comp numbers these alike. */
typedef enum gv_sweep_order {
    GV_SWEEP_UP,
    GV_SWEEP_DOWN,
    GV_SWEEP_SCATTERED,
    GV_SWEEP_SWAP, /* what is written is not `next` but what was read, with the halves of each chunk exchanged */
} gv_sweep_order;

typedef struct gv_sweep {
    bool verifies, writes;
    gv_pattern held, next;
    gv_sweep_order order;
} gv_sweep;

typedef struct gv_wrong_word {
    uint32_t chunk, word;
    uint32_t expected, found;
} gv_wrong_word;

typedef struct gv_sweep_result {
    uint64_t bytes_moved; /* read plus written */
    double seconds;
    uint64_t errors;     /* words */
    uint64_t span_bytes; /* from the first wrong word to the last, summed over the launches */
    uint64_t first_offset, last_offset;
    uint32_t bits_gained, bits_lost;
    gv_wrong_word samples[GV_SWEEP_SAMPLES]; /* the lowest of those that the kernel kept, in order */
    uint32_t sample_count;
    uint64_t zone_errors[GV_SWEEP_ZONES]; /* in equal runs of chunks */
} gv_sweep_result;

/* The kernel does not depend on the shape's `blocks`. */
gv_kernel_desc gv_describe_sweep_kernel(gv_sweep_shape shape);

/* That of the shape which suits any device. */
gv_kernel_desc gv_sweep_kernel(const gv_check_context *ctx);
gv_kernel *gv_load_sweep_kernel(gv_check_context *ctx);

/* A region of the one buffer, which must outlive it. */
gv_region gv_region_of(gv_buffer **buffer, const gv_kernel *kernel);

uint64_t gv_region_offset(const gv_region *region, uint32_t chunk, uint32_t word);
uint32_t gv_region_zones(const gv_region *region);
uint32_t gv_region_zone(const gv_region *region, uint32_t chunk);

/* Adds it to the samples, unless they are full of lower ones. */
void gv_keep_wrong_word(gv_sweep_result *tally, gv_wrong_word sample);

/* The tally is whole only if the check context is still ok. */
gv_sweep_result gv_run_sweep(gv_check_context *ctx, gv_region *region, gv_sweep sweep);

/* Keeps the GPU writing to the region's first chunk for about this long, and returns at once. Await the main batch. */
bool gv_keep_busy(gv_check_context *ctx, const gv_region *region, double seconds);

/*
 * Shows a wrong word to each kernel that may have verified in this order. It must report it, unless the check has
 * failed already. It overwrites the region's first MiB. Call it last, when any lasting fault in that MiB has been found
 * and named.
 */
void gv_prove_sweep(gv_check_context *ctx, const gv_region *region, gv_sweep_order order);

#endif
