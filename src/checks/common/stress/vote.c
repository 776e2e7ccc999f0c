/* Counts the votes of compute units. */
#include "checks/common/stress/vote.h"

/* Boyer and Moore's method: votes that differ cancel in pairs, which only a majority can outlast. */
uint64_t gv_majority(const gv_vote *votes, size_t count)
{
    uint64_t leader = 0;
    size_t lead = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lead)
            leader = votes[i].digest;
        lead = votes[i].digest == leader ? lead + 1 : lead - 1;
    }
    return leader;
}

size_t gv_count_votes(const gv_vote *votes, size_t count, uint64_t digest)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += votes[i].digest == digest;
    return found;
}

void gv_align_cohorts(gv_vote *votes, size_t count, size_t size)
{
    uint64_t reference = gv_majority(votes, count < size ? count : size);
    for (size_t first = size; first + size <= count; first += size) {
        size_t members = count - first < 2 * size ? count - first : size;
        uint64_t change = (gv_majority(votes + first, members) ^ reference) & ~(uint64_t)UINT32_MAX;
        for (size_t i = first; i < first + members; i++)
            votes[i].digest ^= change;
    }
}

size_t gv_tally_votes(gv_vote_counts *tally, const gv_vote *votes, size_t count, uint64_t right)
{
    size_t wrong = 0;
    for (const gv_vote *vote = votes; vote < votes + count; vote++) {
        wrong += vote->digest != right;
        if (vote->unit < GV_MAX_UNITS) {
            tally->units[vote->unit].cast++;
            tally->units[vote->unit].wrong += vote->digest != right;
        }
    }
    tally->cast += count;
    tally->wrong += wrong;
    return wrong;
}

uint32_t gv_units_seen(const gv_vote_counts *tally)
{
    uint32_t seen = 0;
    for (uint32_t unit = 0; unit < GV_MAX_UNITS; unit++)
        seen += tally->units[unit].cast != 0;
    return seen;
}

size_t gv_wrong_units(const gv_vote_counts *tally, uint32_t *units, size_t capacity)
{
    size_t count = 0;
    for (uint32_t unit = 0; unit < GV_MAX_UNITS; unit++) {
        uint64_t wrong = tally->units[unit].wrong;
        if (!wrong)
            continue;
        size_t place = count < capacity ? count : capacity;
        for (; place > 0 && tally->units[units[place - 1]].wrong < wrong; place--)
            if (place < capacity)
                units[place] = units[place - 1];
        if (place < capacity)
            units[place] = unit;
        count++;
    }
    return count;
}
