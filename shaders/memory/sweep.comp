// One pass over a chunk of memory, which verifies the pattern that it holds, writes another, or both. Each invocation
// takes a few 16-byte vectors, all loaded before the first is used; neighbours take neighbouring addresses. Those of a
// workgroup make a block, and each workgroup takes `blocks` of them in turn.
#version 450

// gv_pattern in src/checks/memory/pattern.h, where pattern.c has the same arithmetic for the host.
struct Pattern {
    uint word, twist, stripes, random, salt, swapped;
};

#define GV_ARGUMENTS Pattern held; Pattern next; uint verifies, writes, order, chunk, vectors, first_group, shuffle, blocks;
#include "include/hash.glsl"
#include "include/launch.glsl"

layout(binding = 1) buffer Chunk { uvec4 memory[]; };

// 2 or 4. What is computed for the other vectors is never used, so it costs nothing.
layout(constant_id = 0) const uint VECTORS_EACH = 4u;

const uint UP = 0u, DOWN = 1u, SCATTERED = 2u, SWAP = 3u;
const uint LINE_VECTORS = 4u, MIB_LINES = 16384u;

// Successive 64-byte lines come from different MiBs, and from a different place in each.
uint scatter(uint position)
{
    uint line = position / LINE_VECTORS, mibs = vectors / (LINE_VECTORS * MIB_LINES), mib = line % mibs;
    uint place = (line / mibs * (shuffle | 1u) + gv_hash32(mib + shuffle)) % MIB_LINES;
    return (mib * MIB_LINES + place) * LINE_VECTORS + position % LINE_VECTORS;
}

uvec4 own_indices(uint block)
{
    uint size = gl_WorkGroupSize.x, first = block * VECTORS_EACH * size, own = gl_LocalInvocationIndex;
    if (order == SWAP)
        return first / 2u + own + uvec4(0u, vectors / 2u, size, vectors / 2u + size);
    if (order == DOWN)
        return vectors - first + own - uvec4(1u, 2u, 3u, 4u) * size;
    uvec4 at = first + own + uvec4(0u, 1u, 2u, 3u) * size;
    return order == UP ? at : uvec4(scatter(at.x), scatter(at.y), scatter(at.z), scatter(at.w));
}

uvec4 random_vector(uint salt, uint index)
{
    uint a = gv_hash32(index + salt), b = gv_hash32(a + (chunk ^ salt)), c = a + (b << 13 | b >> 19);
    return uvec4(a ^ b, b, c, b + (c << 7 | c >> 25));
}

uvec4 plain_vector(Pattern pattern, uint index)
{
    uvec4 turns = (index * 4u + uvec4(0u, 1u, 2u, 3u)) * pattern.twist & 31u;
    uvec4 words = uvec4(pattern.word) << turns | uvec4(pattern.word) >> (32u - turns & 31u);
    return words ^ -uint(bitCount(index & pattern.stripes) & 1);
}

void generate(Pattern pattern, uvec4 at, out uvec4 a, out uvec4 b, out uvec4 c, out uvec4 d)
{
    if (pattern.swapped != 0u)
        at = min(at + vectors / 2u, at - vectors / 2u); // the difference wraps round in the lower half
    if (pattern.random != 0u) {
        a = random_vector(pattern.salt, at.x) ^ pattern.word;
        b = random_vector(pattern.salt, at.y) ^ pattern.word;
        c = random_vector(pattern.salt, at.z) ^ pattern.word;
        d = random_vector(pattern.salt, at.w) ^ pattern.word;
    } else {
        a = plain_vector(pattern, at.x);
        b = plain_vector(pattern, at.y);
        c = plain_vector(pattern, at.z);
        d = plain_vector(pattern, at.w);
    }
}

void record(uint index, uvec4 expected, uvec4 found)
{
    for (uint lane = 0u; lane < 4u; lane++)
        gv_expect(index * 4u + lane, expected[lane], found[lane]);
}

// Returns the number of vectors dealt with.
uint sweep(uvec4 at)
{
    uvec4 a = uvec4(0u), b = a, c = a, d = a;
    if (verifies != 0u) {
        a = memory[at.x];
        b = memory[at.y];
        if (VECTORS_EACH > 2u) {
            c = memory[at.z];
            d = memory[at.w];
        }
    }

    bool right = true;
    if (verifies != 0u) {
        uvec4 due_a, due_b, due_c, due_d;
        generate(held, at, due_a, due_b, due_c, due_d);
        uvec4 difference = (a ^ due_a) | (b ^ due_b);
        if (VECTORS_EACH > 2u)
            difference |= (c ^ due_c) | (d ^ due_d);
        right = difference == uvec4(0u);
        if (!right) {
            record(at.x, due_a, a);
            record(at.y, due_b, b);
            if (VECTORS_EACH > 2u) {
                record(at.z, due_c, c);
                record(at.w, due_d, d);
            }
        }
    }
    // What was wrong stays as it is, so that the host can read it again.
    if (writes != 0u && right) {
        if (order == SWAP)
            at = at.yxwz;
        else
            generate(next, at, a, b, c, d);
        memory[at.x] = a;
        memory[at.y] = b;
        if (VECTORS_EACH > 2u) {
            memory[at.z] = c;
            memory[at.w] = d;
        }
    }
    return VECTORS_EACH;
}

void main()
{
    gv_begin();
    uint work = 0u;
    for (uint i = 0u; i < blocks; i++)
        work += sweep(own_indices((first_group + gv_group_id().x) * blocks + i));
    gv_end(work);
}
