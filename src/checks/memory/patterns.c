/* The classic patterns, each verified as the next is written. Every one runs once, however slow the device. */
#include "checks/memory/march.h"

enum {
    /* Two cells that disturb each other hold opposite bits in half of these, so 1 such pair in 1,024 gets past them. */
    RANDOM_PATTERNS = 10,
    WALKING_STEPS = 2,
};

/* March C-: each cell changes in each direction while those below it, and then those above it, already have. */
static void moving_inversions(gv_march *march, uint32_t round)
{
    gv_pattern solid = {.word = round ? gv_random(march->ctx) : 0};
    gv_march_replace(march, solid, GV_SWEEP_UP);
    gv_march_replace(march, gv_inverse_pattern(solid), GV_SWEEP_UP);
    gv_march_replace(march, solid, GV_SWEEP_UP);
    gv_march_replace(march, gv_inverse_pattern(solid), GV_SWEEP_DOWN);
    gv_march_replace(march, solid, GV_SWEEP_DOWN);
}

/* Neighbouring bits and words differ. From round to round, the stripes part cells that lie further apart. */
static void checkerboard(gv_march *march, uint32_t round)
{
    gv_pattern board = {.word = 0x55555555, .twist = 1, .stripes = round ? gv_random(march->ctx) : UINT32_MAX};
    gv_march_replace(march, board, GV_SWEEP_UP);
    gv_march_replace(march, gv_inverse_pattern(board), GV_SWEEP_DOWN);
}

/* The lone bit moves on from word to word, so one sweep walks it over every data line, and 32 over every cell. */
static void walking_bits(gv_march *march, uint32_t round)
{
    for (uint32_t step = 0; step < WALKING_STEPS; step++) {
        gv_pattern one = {.word = 1U << (round * WALKING_STEPS + step) % 32, .twist = 1};
        gv_march_replace(march, one, GV_SWEEP_UP);
        gv_march_replace(march, gv_inverse_pattern(one), GV_SWEEP_UP);
    }
}

static void random_data(gv_march *march, uint32_t round)
{
    for (uint32_t i = 0; i < (round ? 4 : RANDOM_PATTERNS); i++)
        gv_march_replace(march, gv_address_pattern(gv_random(march->ctx)), i % 2 ? GV_SWEEP_DOWN : GV_SWEEP_UP);
}

/* This and the next work on the random data that the one before them leaves. */
static void block_move(gv_march *march, uint32_t round)
{
    (void)round;
    gv_march_swap_halves(march);
}

static void scattered(gv_march *march, uint32_t round)
{
    (void)round;
    gv_march_verify(march, GV_SWEEP_SCATTERED);
}

static const struct {
    const char *name;
    void (*run)(gv_march *march, uint32_t round);
} patterns[] = {
    {"moving_inversions", moving_inversions},
    {"checkerboard", checkerboard},
    {"walking_bits", walking_bits},
    {"random", random_data},
    {"block_move", block_move},
    {"scattered", scattered},
};

static void run(gv_check_context *ctx)
{
    gv_march march;
    gv_march_begin(&march, ctx, "solid");
    gv_march_fill(&march, (gv_pattern){0});
    gv_march_replace(&march, gv_inverse_pattern(march.held), GV_SWEEP_UP);

    const uint32_t count = GV_COUNT(patterns);
    uint32_t turn = 0;
    for (; gv_next_round(ctx) || (turn < count && gv_ok(ctx)); turn++) {
        gv_march_name(&march, patterns[turn % count].name);
        patterns[turn % count].run(&march, turn / count);
    }
    /* The last pattern of a round verifies without writing. */
    if (turn % count)
        gv_march_verify(&march, GV_SWEEP_UP);
    gv_march_end(&march);
    gv_march_report_bandwidths(&march);
    gv_measure(ctx, (double)turn / count, "", "rounds");
}

const gv_check gv_check_memory_patterns = {
    .info = {"memory.patterns",
             "Memory holds solid fills, moving inversions, checkerboards, walking bits, random data and moved blocks",
             GV_PRESET_DEFAULT, GV_SCOPE_DEVICE},
    .version = 2,
    .flags = GV_CHECK_CLAIMS_MEMORY | GV_CHECK_SUSTAINED,
    .seconds = {0.05, 1.5, 22},
    .run = run,
};
