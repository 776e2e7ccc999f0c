// The operand sweep: every voter puts the same sets of operands through all operations of one type, and sums the
// results of each operation into a digest. src/checks/common/operands/launch.c is the host's side.
//
// The sets lie in rows, with one set for each invocation of a workgroup. A voter is a compute unit or, where those have
// no names, a share of the workgroups. Its invocations take tickets for runs of rows until none are left, so it does
// each set once however the workgroups are spread. A digest is a sum, and so does not depend on who took what.
//
// One loop serves votes and records alike, and only its arguments differ. So all run the same compiled code.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_device_group : require
#extension GL_EXT_spirv_intrinsics : require
#ifdef SWEEP_DOT
#extension GL_EXT_integer_dot_product : require
#endif

// `voters` is 0 for the compute units. Only those below `voter_limit` take part. Both factors are 0 for a vote.
#define GV_ARGUMENTS uint seed; uint first_row; uint rows; uint ticket_rows; uint voters; uint voter_limit; \
                     uint parts; uint low_factor; uint high_factor; uint mix_shift;
#include "include/launch.glsl"
#include "operands/operands.glsl"

// The sizes of src/checks/common/operands/launch.h, and its gv_sweep_part as bits of `parts`.
const uint ROW_SETS = 128, COLUMNS = 112;
const uint NARROW = 1u, LONG = 2u, EDGES = 4u;

// Each starts as zero. A voter's first column counts its sets.
layout(binding = 1) buffer Tickets { uint tickets[]; };
layout(binding = 2) buffer Digests { uint digests[]; };
layout(binding = 3) writeonly buffer Records { uint records[]; };

// The lists give the host what it needs after the name. IN_PASS(bits) holds for operations whose operands have these
// bits in all.
#define OPERAND(name, T, bits)
#define OPERATION(name, instruction, T, x, y, z, expression)
#define IN_PASS(bits) 0
#define WITH_DECLARATIONS
#include "operands/operations.inc"
#undef WITH_DECLARATIONS
#undef OPERAND
#undef OPERATION
#undef IN_PASS

bool includes(uint part)
{
    return (parts & part) != 0u;
}

// Three rows of raw bits are followed by one of edges.
bool holds_edges(uint row)
{
    return (row & 3u) == 3u;
}

Operands make_operands(uint row, uint lane)
{
    uint period = row >> 2;
    if (holds_edges(row))
        return edge_operands(period * ROW_SETS + lane, seed, SWEPT_BITS, SWEPT_IS_FLOAT != 0);
    return raw_operands((row - period) * ROW_SETS + lane, seed, SWEPT_BITS, includes(LONG));
}

// A record is the digest of a single set, under factors from which the host can work out one word of the number.
bool is_vote()
{
    return (low_factor | high_factor) == 0u;
}

uvec3 key_of(uint row, uint lane)
{
    uint factor = gv_hash32(row * ROW_SETS + lane) | 1u;
    return uvec3(either(is_vote(), uvec2(factor, factor * factor * factor), uvec2(low_factor, high_factor)), mix_shift);
}

// A workgroup that is preempted may go on in another unit, and a compiler may read a built-in again where it is used.
// Its digests must still go to the voter whose tickets it took.
shared uint group_voter;

void main()
{
    uint lane = gl_LocalInvocationIndex, sets = 0u, ticket = 0u;
    // src/checks/common/stress/spirv_patch.c turns this built-in into the number of the compute unit.
    if (lane == 0u)
        group_voter = mix(gv_group_index() % max(voters, 1u), uint(gl_DeviceIndex), voters == 0u);
    gv_begin();
    uint voter = group_voter;

#define IN_PASS(bits) 1
#define OPERAND(name, T, bits) uint name##_digest = 0u;
#define OPERATION(name, instruction, T, x, y, z, expression) uint name##_digest = 0u;
#include "operands/operations.inc"
#undef OPERAND
#undef OPERATION
#undef IN_PASS

#define OPERAND(name, T, bits) T name; set_bits(name, bits); name##_digest += term(name, key);
#define OPERATION(name, instruction, T, x, y, z, expression) name##_digest += term(T(expression), key);
    uint turns = mix(0u, mix(1u, rows, is_vote()), voter < voter_limit);
    [[dont_unroll]] for (uint turn = 0u; turn < turns; turn++) {
        ticket = atomicAdd(tickets[voter * ROW_SETS + lane], 1u);
        uint begin = min(ticket, rows) * ticket_rows, end = min(begin + ticket_rows, rows);
        if (begin >= rows)
            break;
        [[dont_unroll]] for (uint row = first_row + begin; row < first_row + end; row++) {
            sets++;
            if (holds_edges(row) && !includes(EDGES))
                continue;
            Operands made = make_operands(row, lane);
            uvec3 key = key_of(row, lane);
#define IN_PASS(bits) ((bits) == 32)
#include "operands/operations.inc"
#undef IN_PASS
            if (includes(NARROW)) {
#define IN_PASS(bits) ((bits) < 32)
#include "operands/operations.inc"
#undef IN_PASS
            }
            if (includes(LONG)) {
#define IN_PASS(bits) ((bits) > 32)
#include "operands/operations.inc"
#undef IN_PASS
            }
        }
    }
#undef OPERAND
#undef OPERATION

    // Picking each digest in turn keeps them all in registers, which an array with a variable index would not.
#define IN_PASS(bits) 1
#define OPERAND(name, T, bits) digest = mix(digest, name##_digest, ++position == column);
#define OPERATION(name, instruction, T, x, y, z, expression) digest = mix(digest, name##_digest, ++position == column);
    [[dont_unroll]] for (uint column = 0u, position = 0u; sets != 0u && column <= position; column++) {
        uint digest = sets;
        position = 0u;
#include "operands/operations.inc"
        if (is_vote())
            atomicAdd(digests[voter * COLUMNS + column], digest);
        else
            records[((voter * rows + ticket) * COLUMNS + column) * ROW_SETS + lane] = digest;
    }
    gv_end(1u);
}
