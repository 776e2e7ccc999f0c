/*
 * One iteration of a stress loop: its operands, and the results that the host expects. shaders/stress/stress.comp runs
 * it.
 *
 * In most variants, a wrong bit at any step changes the result. A floating-point sum starts in the middle of a binade
 * and stays inside it, so its last place never changes worth, and an error of one bit is carried unchanged to the end.
 * Integer steps are bijections. In the crossing variant, sums start near zero, so they cancel, change sign and move
 * between binades, and a later step may round a wrong last bit away.
 *
 * The kernel makes fresh operands from the host's, by changing only such bits as keep the variant's nature.
 */
#ifndef GV_CHECKS_COMMON_STRESS_ITERATION_H
#define GV_CHECKS_COMMON_STRESS_ITERATION_H

#include "base/number_format.h"
#include "base/random.h"

typedef enum gv_part {
    GV_PART_MATRIX,
    GV_PART_FP32,
    GV_PART_FP64,
    GV_PART_FP16,
    GV_PART_INT32,
    GV_PART_MEMORY,
    GV_PART_COUNT
} gv_part;

/* A set of parts, as the bits 1 << gv_part. */
typedef unsigned gv_parts;

enum {
    GV_ITERATION_LANES = 128, /* invocations in a workgroup */
    GV_ITERATION_OPERAND_WORDS = 16384,
    GV_ITERATION_RESULT_WORDS = 4096,
    GV_ITERATION_TILE_LOADS = 4,
    GV_ITERATION_TILE_BYTES = GV_ITERATION_TILE_LOADS * GV_ITERATION_LANES * 16, /* of memory traffic */
    GV_MATRIX_RUN_ITERATIONS = 32,                                               /* that share their fresh tiles */
};

enum {
    GV_SCALAR_WHOLE,   /* whole numbers, which never round */
    GV_SCALAR_ROUNDED, /* random bits in the whole of both mantissas */
    GV_SCALAR_CROSSING,
    GV_SCALAR_VARIANTS,
};

typedef struct gv_iteration {
    const gv_number_format *format; /* of the results */
    size_t rows, columns;           /* a row is an accumulator, of all invocations or of a whole matrix */
    uint64_t tolerance;             /* in last places; 0 where the exact bits are promised */
    double last_place;              /* what one is worth where results may lie near zero; otherwise 0 */
    bool rounds;                    /* if not, a device may be exact though nothing promises it */
    double operations;
    /* A set is the operands of one multiply-add, or of one element of a matrix instruction's result. */
    double sets, possible_sets; /* in a fresh iteration; and at least how many there are to draw them from */
    size_t operand_words;
    uint32_t operands[GV_ITERATION_OPERAND_WORDS];
    uint32_t expected[GV_ITERATION_RESULT_WORDS];
} gv_iteration;

/* The specialization constants of shaders/stress/scalar_parts.glsl. */
typedef struct gv_scalar_plan {
    uint32_t width;
    uint32_t steps; /* a power of two, up to 128 */
    uint32_t block;
} gv_scalar_plan;

void gv_draw_float_iteration(gv_iteration *iteration, const gv_number_format *format, gv_scalar_plan plan,
                             uint32_t variant, gv_rng *rng);

void gv_draw_integer_iteration(gv_iteration *iteration, gv_scalar_plan plan, gv_rng *rng);
void gv_draw_memory_iteration(gv_iteration *iteration, uint32_t tiles, gv_rng *rng);

typedef struct gv_iteration_errors {
    size_t count;
    size_t first;
} gv_iteration_errors;

static inline size_t gv_iteration_result_bytes(const gv_iteration *iteration)
{
    return iteration->rows * iteration->columns * (size_t)iteration->format->bits / 8;
}

/* The results that are more than `tolerance` last places from the expected ones. */
gv_iteration_errors gv_compare_iteration(const gv_iteration *iteration, const void *results, uint64_t tolerance);

/* The sum of the invocations' digests, after so many iterations that each gave these results. */
uint32_t gv_iteration_digest(const gv_iteration *iteration, const void *results, uint32_t iterations);

/* The same, from the digest of a single iteration. */
uint32_t gv_repeat_digest(uint32_t once, uint32_t iterations);

static inline uint32_t gv_fold(uint32_t digest, uint32_t word)
{
    return digest * 0x9e3779b1U + word;
}

#endif
