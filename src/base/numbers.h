/* Small arithmetic that every layer uses. */
#ifndef GV_BASE_NUMBERS_H
#define GV_BASE_NUMBERS_H

#include <stdint.h>

#define GV_COUNT(array) (sizeof(array) / sizeof(*(array)))

#define GV_KIB UINT64_C(1024)
#define GV_MIB (1024 * GV_KIB)
#define GV_GIB (1024 * GV_MIB)

static inline uint64_t gv_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t gv_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t gv_divide_up(uint64_t value, uint64_t step)
{
    return value / step + (value % step != 0);
}

static inline uint64_t gv_round_up(uint64_t value, uint64_t step)
{
    return gv_divide_up(value, step) * step;
}

static inline uint64_t gv_round_down(uint64_t value, uint64_t step)
{
    return value - value % step;
}

static inline unsigned gv_count_bits(uint64_t bits)
{
    unsigned count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* The number of the highest bit that is set; all ones if none is. */
static inline uint64_t gv_highest_bit(uint64_t bits)
{
    uint64_t bit = UINT64_MAX;
    for (; bits; bits >>= 1)
        bit++;
    return bit;
}

static inline uint32_t gv_reverse_bits(uint32_t word)
{
    uint32_t result = 0;
    for (int bit = 0; bit < 32; bit++)
        result = result << 1 | (word >> bit & 1);
    return result;
}

#endif
