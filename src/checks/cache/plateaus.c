/* Finds the plateaus of a falling series of rates. */
#include "checks/cache/plateaus.h"

#include <math.h>
#include <stdbool.h>

/* Fewer sets of one speed are part of the slope between two levels, which is long. No slope comes before the first. */
enum {
    LEAST_SETS = 5,
    LEAST_FIRST_SETS = 2,
};

static const double least_share = 0.9;

/* A plateau may be one set shorter if, two sets after it, the rate has fallen to this share. */
static const double steep_share = 0.75;

/* A larger set is never truly faster, so whatever else slowed a measurement is taken out in this way. */
static double best_from(const double *rates, size_t first, size_t count)
{
    double best = 0;
    for (size_t i = first; i < count; i++)
        best = fmax(best, rates[i]);
    return best;
}

size_t gv_find_cache_levels(const double *rates, size_t count, size_t largest[GV_MOST_CACHE_LEVELS])
{
    size_t levels = 0;
    for (size_t first = 0; first < count && levels < GV_MOST_CACHE_LEVELS;) {
        double least = least_share * best_from(rates, first, count);
        size_t end = first + 1;
        while (end < count && best_from(rates, end, count) >= least)
            end++;
        if (end == count)
            break;
        bool steep = end + 1 < count && best_from(rates, end + 1, count) < steep_share * best_from(rates, first, count);
        if (end - first < (first ? (size_t)LEAST_SETS - steep : LEAST_FIRST_SETS)) {
            first++;
            continue;
        }
        largest[levels++] = end - 1;
        first = end;
    }
    return levels;
}
