// Makes a set of operands from its number. No branch depends on their bits.
#ifndef GV_OPERANDS_GLSL
#define GV_OPERANDS_GLSL

#include "include/hash.glsl"
#include "operands/numbers.glsl"

struct Operands {
    uvec2 a, b, c;            // of the kernel's own type
    uvec2 word, wide, single; // int32, int64 and fp32, to convert from
};

uint draw(inout uint state)
{
    return state = gv_hash32(state + 0x6a09e667u);
}

uvec2 draw_pair(inout uint state)
{
    uint low = draw(state);
    return uvec2(low, draw(state));
}

// A bijection. The numbers below 2^k give every pattern of the k lowest bits, and so every input of an operation that
// takes its operands from there. The shift keeps those bits from being tied to the lane.
uint first_word(uint number, uint seed)
{
    return (number ^ number >> 16) * 0x9e3779b1u + seed;
}

// Narrow operands lie side by side in the first word. Only operations on more than 32 bits need the further words.
Operands raw_operands(uint number, uint seed, uint width, bool further_words)
{
    uint first = first_word(number, seed), state = first ^ seed;
    uvec2 start = uvec2(first, 0u), b = uvec2(0u), c = b, ones = low_ones(width);
    if (further_words) {
        start.y = draw(state);
        b = draw_pair(state);
        c = draw_pair(state);
    }
    b.x = mix(b.x, shifted_down(start, width), width < 32u);
    c.x = mix(c.x, shifted_down(start, 2u * width), width < 32u);
    return Operands(start & ones, b & ones, c & ones, uvec2(first, 0u), start, uvec2(first, 0u));
}

uvec2 random_or_solid(uvec2 random, uint choice)
{
    return either((choice & 2u) == 0u, random, uvec2(0u - (choice & 1u)));
}

// On each side of a random place are random bits, zeros or ones. That gives small and short numbers, powers of two and
// their neighbours, ties, and long carries. Bits 0 to 7 and 16 to 31 of `choice` decide.
uvec2 edge_bits(uvec2 random, uint choice, uint width)
{
    uint place = (choice >> 16) * width >> 16;
    uvec2 below = low_ones(place);
    uvec2 bits = random_or_solid(random, choice) & below | random_or_solid(random, choice >> 2) & ~below;
    bits ^= shifted_up(choice >> 4 & 1u, place);
    bits.x ^= uint((choice & 0xe0u) == 0u);
    return bits & low_ones(width);
}

uvec2 draw_bits(inout uint state, uint width)
{
    uint low = draw(state);
    return uvec2(low, state * 0x85ebca6bu ^ state >> 13) & low_ones(width);
}

uvec2 edge_integer(inout uint state, uint width)
{
    uvec2 random = draw_bits(state, width);
    uint choice = draw(state);
    return edge_bits(random, choice, width) ^ shifted_up(uint((choice & 0x300u) == 0u), width - 1u);
}

// Of eight, one is subnormal or zero, one is at an end of the range, an infinity or a NaN, two are around 1, one is as
// large as an integer, and three are so near the exponent `near` that their fractions overlap.
uvec2 edge_float(inout uint state, uint width, uint near)
{
    uint fraction = fraction_width(width), bias = exponent_bias(width), top = 2u * bias + 1u;
    uvec2 random = draw_bits(state, width);
    uint choice = draw(state), kind = choice >> 8 & 7u, spread = choice * 0xc2b2ae35u >> 24;
    uint exponent = mix(near + (spread & 3u) - 2u, near + (spread * (fraction + 3u) >> 7) - fraction - 2u, kind == 7u);
    exponent = mix(exponent, bias + (spread * min(66u, bias + 1u) >> 8), kind == 4u);
    exponent = mix(exponent, bias + (spread & 7u) - 5u, kind < 4u);
    exponent = mix(exponent, mix(top - (spread & 1u), 1u, spread < 64u) * kind, kind < 2u);
    return edge_bits(random, choice, fraction) | shifted_up(exponent & top, fraction) |
           shifted_up(choice >> 11 & 1u, width - 1u);
}

// Close to -a * b, and equal to it where the fractions are short. Integers compute it, so that no fault of a
// floating-point unit can reach an operand.
uvec2 negated_product(uvec2 a, uvec2 b, uint width)
{
    uint fraction = fraction_width(width), bias = exponent_bias(width), kept = min(fraction, 15u), one = 1u << kept;
    uint product = (shifted_down(a, fraction - kept) & one - 1u | one) * (shifted_down(b, fraction - kept) & one - 1u | one);
    uint carry = product >> 2u * kept + 1u;
    uint exponent = exponent_field(a, width) + exponent_field(b, width) + carry - bias & 2u * bias + 1u;
    product <<= 1u - carry;
    uvec2 bits = shifted_up(product >> max(2u * kept + 1u, fraction) - fraction, max(2u * kept + 1u, fraction) - 2u * kept - 1u);
    return bits & low_ones(fraction) | shifted_up(exponent, fraction) | ~(a ^ b) & top_bit(width);
}

// In one set of eight, b is a or its opposite but for the lowest bits. In one of four, a float c cancels a * b.
Operands edge_operands(uint number, uint seed, uint width, bool is_float)
{
    uint state = ~first_word(number, seed), choice = draw(state), bias = exponent_bias(width);
    bool related = (choice & 7u) == 0u, opposite = (choice & 8u) != 0u;
    uvec2 nudge = uvec2(choice >> 4 & choice >> 6 & 3u, 0u);
    Operands made;
    if (is_float) {
        made.a = edge_float(state, width, mix(bias, choice >> 16, (choice & 0x100u) != 0u));
        uint exponent = exponent_field(made.a, width);
        made.b = either(related, made.a ^ nudge ^ shifted_up(uint(opposite), width - 1u), edge_float(state, width, exponent));
        made.c = edge_float(state, width, exponent + exponent_field(made.b, width) - bias);
        made.c = either((choice & 0x600u) == 0u, negated_product(made.a, made.b, width), made.c);
    } else {
        made.a = edge_integer(state, width);
        made.b = either(related, made.a ^ nudge ^ either(opposite, low_ones(width), uvec2(0u)), edge_integer(state, width));
        made.c = edge_integer(state, width);
    }
    made.word = edge_integer(state, 32u);
    made.single = edge_float(state, 32u, exponent_bias(32u));
    made.wide = edge_integer(state, 64u);
    return made;
}

#endif
