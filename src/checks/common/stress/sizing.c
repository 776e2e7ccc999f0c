/* Sizes a round of a stress, so that every workgroup takes about the same time, whatever its part. */
#include "checks/common/stress/round.h"

#include <math.h>

enum {
    LEAST_ROWS = 3, /* for a majority */
    MOST_ITERATIONS = 8191,
    LEAST_ITERATIONS_IN_MIX = 16, /* so that one iteration more or less does not change the mix, and with it the rate */
    SOFTWARE_ITERATIONS = 15,     /* some software drivers end all of a kernel's loops after 65,535 iterations */
    SOFTWARE_TILES = 8,
    LEAD_SLOTS = 10,
    MEMORY_SLOTS = 5,
};

/* A part's share of the workgroups when several run together. The fastest arithmetic and memory draw the most power. */
static uint32_t slots_in_mix(gv_part part, gv_round_limits limits)
{
    return part == limits.lead ? LEAD_SLOTS : part == GV_PART_MEMORY ? MEMORY_SLOTS : 1;
}

/* An operation in fp64 switches twice the bits of one in fp32. Integers never draw as much as the better of those. */
gv_part gv_choose_lead(gv_parts parts, const double rates[GV_PART_COUNT])
{
    static const double weights[GV_PART_COUNT] = {[GV_PART_MATRIX] = 1, [GV_PART_FP32] = 1, [GV_PART_FP64] = 2};
    gv_part lead = GV_PART_FP32;
    double best = 0;
    for (gv_part part = 0; part < GV_PART_COUNT; part++) {
        if (parts >> part & 1 && weights[part] * rates[part] > best) {
            lead = part;
            best = weights[part] * rates[part];
        }
    }
    return lead;
}

/* Odd, so that an error that is the same in every iteration cannot cancel, even in the highest bit. */
static uint32_t odd_iterations(gv_round_limits limits, double wanted)
{
    return (uint32_t)fmin(wanted, limits.software ? SOFTWARE_ITERATIONS : MOST_ITERATIONS) | 1;
}

/* The memory part takes few iterations over slices as large as can be, so that caches do not hold them. */
static void size_traffic(gv_round *round, gv_round_limits limits, double passes)
{
    uint64_t tiles = limits.traffic_bytes / GV_ITERATION_TILE_BYTES / gv_round_groups(round, GV_PART_MEMORY);
    double most = (double)(limits.software ? gv_min(tiles, SOFTWARE_TILES) : tiles);
    uint32_t iterations = round->arguments.iterations[GV_PART_MEMORY] = odd_iterations(limits, ceil(passes / most));
    round->arguments.memory_tiles = (uint32_t)fmax(1, fmin(passes / iterations, most));
}

void gv_size_round(gv_round *round, gv_parts parts, gv_round_limits limits, double seconds)
{
    gv_round_arguments *arguments = &round->arguments;
    bool mixed = gv_count_bits(parts) > 1;
    uint32_t slots = 0;
    double dearest = 0;
    for (gv_part part = 0; part < GV_PART_COUNT; part++) {
        if (parts >> part & 1) {
            slots += mixed ? slots_in_mix(part, limits) : 1;
            dearest = fmax(dearest, round->costs[part] * (mixed ? LEAST_ITERATIONS_IN_MIX : 1));
        }
        arguments->slot_ends[part] = slots;
    }
    round->rows = (uint32_t)fmax(LEAST_ROWS, fmin(seconds / dearest, limits.groups) / slots);
    if (parts >> GV_PART_MEMORY & 1) {
        uint64_t tiles = limits.traffic_bytes / GV_ITERATION_TILE_BYTES;
        round->rows = (uint32_t)gv_min(round->rows, tiles / (mixed ? MEMORY_SLOTS : 1));
    }

    round->planned_seconds = 0;
    for (gv_part part = 0; part < GV_PART_COUNT; part++) {
        if (!(parts >> part & 1))
            continue;
        double wanted = seconds / (round->rows * slots * round->costs[part]);
        if (part == GV_PART_MEMORY)
            size_traffic(round, limits, wanted);
        else
            arguments->iterations[part] = odd_iterations(limits, wanted);
        double passes = (double)arguments->iterations[part] * (part == GV_PART_MEMORY ? arguments->memory_tiles : 1);
        round->planned_seconds += round->costs[part] * gv_round_groups(round, part) * passes;
    }
}
