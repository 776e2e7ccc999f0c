/* Turns the records of warps into the votes of blocks. */
#include "checks/common/matrix/record.h"

size_t gv_collect_block_votes(const gv_warp_record *records, size_t blocks, size_t warps, uint32_t receipt,
                              gv_vote *votes)
{
    size_t unsigned_warps = 0;
    for (size_t block = 0; block < blocks; block++, records += warps) {
        votes[block] = (gv_vote){.unit = records->unit};
        for (size_t warp = 0; warp < warps; warp++) {
            votes[block].digest += records[warp].digest;
            unsigned_warps += records[warp].receipt != receipt;
        }
    }
    return unsigned_warps;
}

size_t gv_find_block_vote(const gv_vote *votes, size_t blocks, size_t start, uint64_t digest)
{
    size_t block = start % blocks;
    while (votes[block].digest != digest)
        block = (block + 1) % blocks;
    return block;
}
