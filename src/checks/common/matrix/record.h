/* How the warps of a CUDA kernel vote. shaders/cuda/record.inc is the GPU's side. */
#ifndef GV_CHECKS_COMMON_MATRIX_RECORD_H
#define GV_CHECKS_COMMON_MATRIX_RECORD_H

#include "checks/common/stress/vote.h"

/* What each warp writes. */
typedef struct gv_warp_record {
    uint64_t digest;  /* the host can work out the lower half; the upper half covers all results */
    uint32_t unit;    /* the compute unit that ran it */
    uint32_t receipt; /* the nonce plus the iterations that it ran */
} gv_warp_record;

/* FOLD_INTO. */
static inline uint32_t gv_fold_rotating(uint32_t hash, uint32_t value)
{
    return (hash << 15 | hash >> 17) * 0x9e3779b1U + value;
}

/* What a thread's digest is multiplied by, before those of a warp are added up. */
static inline uint32_t gv_thread_weight(uint64_t thread)
{
    return (uint32_t)((thread + 1) * 0x9e3779b1U ^ (thread + 1) * 0x85ebca6bU >> 13) | 1;
}

/* A block's vote is the sum of its warps' digests. Returns how many warps do not have this receipt. */
size_t gv_collect_block_votes(const gv_warp_record *records, size_t blocks, size_t warps, uint32_t receipt,
                              gv_vote *votes);

/* The first block with this vote. The search begins at `start` and wraps around, so one block must have it. */
size_t gv_find_block_vote(const gv_vote *votes, size_t blocks, size_t start, uint64_t digest);

/* The right vote, from the majority's and from what the host makes of its lower half. */
static inline uint64_t gv_right_block_vote(uint64_t majority, uint32_t checked)
{
    return (majority & ~(uint64_t)UINT32_MAX) | checked;
}

#endif
