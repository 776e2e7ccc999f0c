/* Compute units that did the same work vote on its answer. This counts the votes, and needs no GPU. */
#ifndef GV_CHECKS_COMMON_STRESS_VOTE_H
#define GV_CHECKS_COMMON_STRESS_VOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GV_MAX_UNITS = 1024
};

/* What a workgroup or a warp leaves behind. */
typedef struct gv_vote {
    uint64_t digest; /* of all that it computed */
    uint32_t unit;   /* the compute unit that ran it, where the device tells */
    uint32_t detail; /* the kernel's own */
} gv_vote;

/* Votes by compute unit, over any number of rounds. Zero is an empty tally. */
typedef struct gv_vote_counts {
    uint64_t cast, wrong;
    struct gv_unit_tally {
        uint64_t cast, wrong;
    } units[GV_MAX_UNITS]; /* a vote from a unit past these counts only in the totals */
} gv_vote_counts;

/* The digest that more than half of the votes have. If there is none, it is still one of theirs. */
uint64_t gv_majority(const gv_vote *votes, size_t count);

size_t gv_count_votes(const gv_vote *votes, size_t count, uint64_t digest);

/*
 * For votes whose upper 32 bits are to be equal only within each cohort of `size`, of which the last takes the rest
 * too. Changes those bits so that every cohort's majority has the first one's. A vote that differed from its own still
 * does.
 */
void gv_align_cohorts(gv_vote *votes, size_t count, size_t size);

/* Adds the votes, and returns how many of them differ from `right`. */
size_t gv_tally_votes(gv_vote_counts *tally, const gv_vote *votes, size_t count, uint64_t right);

uint32_t gv_units_seen(const gv_vote_counts *tally);

/* How many units have a wrong vote. The first `capacity` of them are stored, the one with the most first. */
size_t gv_wrong_units(const gv_vote_counts *tally, uint32_t *units, size_t capacity);

#endif
