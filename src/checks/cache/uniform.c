/* Every compute unit is right on values that a whole workgroup shares, for which it has a scalar unit and cache. */
#include "checks/cache/list.h"
#include "checks/cache/voters.h"
#include "checks/common/copies.h"
#include "checks/common/stress/iteration.h"

extern const gv_spirv gv_shader_cache_uniform;

enum {
    TABLE_QUADS = 4096, /* 64 KiB, which is more than a scalar or constant cache holds */
    TURNS = 1024,
    SOFTWARE_TURNS = 64,
    GROUPS_PER_UNIT = 32,
    MOST_COHORTS = 16, /* of workgroups that have the same operands */
};

typedef struct uniform_arguments {
    uint32_t seed, turns, cohort_shift, table_mask;
} uniform_arguments;

gv_kernel_desc gv_uniform_kernel(void)
{
    return (gv_kernel_desc){.spirv = &gv_shader_cache_uniform, .view_count = 2, .group_size = {GV_VOTER_LANES}};
}

static void take(uint32_t *digest, const uint32_t *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *digest = gv_fold(*digest << 15 | *digest >> 17, results[i]);
}

static uint64_t right_vote(uniform_arguments arguments, uint32_t cohort, const uint32_t *table)
{
    uint32_t state = 0, other_state = 0;
    for (uint32_t turn = 0; turn < arguments.turns; turn++) {
        uint32_t a = gv_hash32(arguments.seed + cohort * arguments.turns + turn), b = gv_hash32(a + arguments.seed);
        uint32_t shift = b >> 27, high = (uint32_t)((uint64_t)a * b >> 32);
        bool signed_less = (int32_t)a < (int32_t)b;
        const uint32_t results[] = {
            a + b,
            a - b,
            2U * (a + b < a) + (a < b),
            high,
            a * b,
            a & b,
            a | ~b,
            a << shift,
            a >> shift,
            a >> 31 ? ~(~a >> shift) : a >> shift,
            gv_count_bits(b),
            (uint32_t)gv_highest_bit(a >> shift),
            gv_reverse_bits(b),
            a >> shift / 2 & ((1U << (b & 15)) - 1),
            signed_less ? high : a * b,
        };
        const uint32_t others[] = {a < b ? a : b, signed_less ? b : a,
                                   (uint32_t)gv_encode(&gv_fp32, (a >> 21) * (b >> 21) + shift)};
        take(&state, results, GV_COUNT(results));
        take(&other_state, table + 4 * (size_t)(a & arguments.table_mask), 4);
        take(&other_state, others, GV_COUNT(others));
    }
    return gv_vote_of(&(uint32_t){state + gv_hash32(other_state)}, 0);
}

/* Takes the host's answer off every vote, which leaves 0 of a right one. */
static void cancel_right_votes(const gv_voters *voters, uniform_arguments arguments, const uint32_t *table)
{
    uint64_t right = 0;
    for (uint32_t group = 0, cohort_size = 1U << arguments.cohort_shift; group < voters->groups; group++) {
        if (group % cohort_size == 0)
            right = right_vote(arguments, group / cohort_size, table);
        voters->votes[group].digest ^= right;
    }
}

static void run(gv_check_context *ctx)
{
    gv_voters voters;
    const uint64_t words = 4 * (uint64_t)TABLE_QUADS;
    gv_view sent = gv_host_array(ctx, GV_U32, words), returned = gv_host_array(ctx, GV_U32, words);
    gv_view device_table = gv_device_array(ctx, GV_U32, words);
    uint32_t *table = gv_view_data(sent);
    if (!gv_open_voters(&voters, ctx, gv_uniform_kernel(), GROUPS_PER_UNIT))
        return;
    uniform_arguments arguments = {.turns = gv_runs_on_cpu(ctx) ? SOFTWARE_TURNS : TURNS,
                                   .table_mask = TABLE_QUADS - 1};
    for (bool growing = false; gv_next_round(ctx) || growing;) {
        gv_rng_fill(gv_rng_of(ctx), table, words * sizeof *table);
        arguments.seed = gv_random(ctx);
        /* A cohort is no smaller than the number of units, so that those which run together can be compared. */
        uint64_t cohort_size = gv_max(voters.groups / MOST_COHORTS, gv_max(voters.units->present, MOST_COHORTS));
        arguments.cohort_shift = (uint32_t)gv_highest_bit(cohort_size - 1) + 1;
        gv_copy(ctx, device_table, sent);
        gv_dispatch_voters(&voters, device_table, &arguments, sizeof arguments, arguments.turns);
        gv_copy(ctx, returned, device_table);
        if (!gv_finish(ctx) ||
            !gv_check_round_trip(ctx, device_table, table, gv_view_data(returned), "a table to the GPU and back"))
            break;
        cancel_right_votes(&voters, arguments, table);
        if (!gv_expect_voters(&voters, 1U << arguments.cohort_shift, 0, "arithmetic on uniform values"))
            break;
        growing = gv_resize_voters(&voters, gv_submission_seconds(ctx) / 4);
    }
    gv_report_units(ctx, voters.units);
}

const gv_check gv_check_device_uniform_path = {
    .info = {.id = "device.uniform_path",
             .summary = "Every compute unit loads and computes correctly with values that a whole workgroup shares"},
    .flags = GV_CHECK_OUTSIDE_ENGINE,
    .seconds = {0.01, 0.03, 0.5},
    .run = run,
};
