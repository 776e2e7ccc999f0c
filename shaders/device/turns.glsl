// After the cases that the host verifies, an op test can take many more operands, on which the workgroups only vote.
// Include op_test.glsl first.
#ifndef GV_TURNS_GLSL
#define GV_TURNS_GLSL

#include "operands/operands.glsl"
#undef flag

layout(constant_id = 0) const uint TURNS = 1;

// Three integers and the bits of a float. As in the operand sweep, one turn in four has edge cases.
uvec4 operands_of_turn(uint turn)
{
    uint number = turn * CASES + gl_LocalInvocationIndex;
    Operands made = turn % 4u == 3u ? edge_operands(number, salt, 32u, false) : raw_operands(number, salt, 32u, true);
    return uvec4(made.a.x, made.b.x, made.c.x, made.single.x);
}

void vote_on(uint result) { vote_digest = gv_fold(vote_digest, result); }
void vote_on(int result) { vote_on(uint(result)); }
void vote_on(bool result) { vote_on(uint(result)); }
void vote_on(float result) { vote_on(floatBitsToUint(result)); }
void vote_on(uvec2 result) { vote_on(result.x); vote_on(result.y); }

#endif
