// The operations that the operand sweep puts each type through. sweep.comp and src/checks/common/operands/types.c both
// include this, with one of the SWEEP_ types and these macros defined:
//
//     OPERAND(name, type, bits)                                 an operand, from the bits in `made`
//     OPERATION(name, instruction, type, x, y, z, expression)   its operands are named, or `none`
//     IN_PASS(bits)                                             whether to list what has that many bits of operands
//
// WITH_INTEGERS and WITH_FP16 add the conversions that need those optional types too. No operands may give an operation
// undefined behaviour. Where only its value is undefined, as in the root of a negative number, all units run the same
// instructions and so still agree.

#undef SWEPT
#undef SWEPT_SIGNED
#undef SWEPT_BITS
#undef SWEPT_IS_FLOAT

#if defined SWEEP_INT8
#define SWEPT uint8_t
#define SWEPT_SIGNED int8_t
#define SWEPT_BITS 8
#elif defined SWEEP_INT16
#define SWEPT uint16_t
#define SWEPT_SIGNED int16_t
#define SWEPT_BITS 16
#elif defined SWEEP_INT32 || defined SWEEP_DOT
#define SWEPT uint
#define SWEPT_SIGNED int
#define SWEPT_BITS 32
#elif defined SWEEP_INT64
#define SWEPT uint64_t
#define SWEPT_SIGNED int64_t
#define SWEPT_BITS 64
#elif defined SWEEP_FP16
#define SWEPT float16_t
#define SWEPT_BITS 16
#elif defined SWEEP_FP32
#define SWEPT float
#define SWEPT_BITS 32
#elif defined SWEEP_FP64
#define SWEPT double
#define SWEPT_BITS 64
#endif

#ifdef SWEPT_SIGNED
#define SWEPT_IS_FLOAT 0
#else
#define SWEPT_IS_FLOAT 1
#endif

// Every launch makes the pass of 32 bits, and the other passes may use its operands.
#if SWEPT_BITS == 16 && IN_PASS(32) || SWEPT_BITS != 16 && IN_PASS(SWEPT_BITS)
OPERAND(a, SWEPT, made.a)
#endif
#if IN_PASS(2 * SWEPT_BITS)
OPERAND(b, SWEPT, made.b)
#endif

#if defined SWEEP_DOT
#if IN_PASS(64)
OPERAND(c, uint, made.c)
OPERATION(unsigned_sum, OP(UDot), uint, a, b, none, dotPacked4x8EXT(a, b))
OPERATION(signed_sum, OP(SDot), uint, a, b, none, dotPacked4x8EXT(int(a), int(b)))
OPERATION(mixed_sum, OP(SUDot), uint, a, b, none, dotPacked4x8EXT(int(a), b))
OPERATION(saturating_unsigned_sum, OP(UDotAccSat), uint, a, b, c, dotPacked4x8AccSatEXT(a, b, c))
OPERATION(saturating_signed_sum, OP(SDotAccSat), uint, a, b, c, dotPacked4x8AccSatEXT(int(a), int(b), int(c)))
OPERATION(saturating_mixed_sum, OP(SUDotAccSat), uint, a, b, c, dotPacked4x8AccSatEXT(int(a), b, int(c)))
#endif
#else
#if SWEPT_IS_FLOAT
#include "floats.inc"
#else
#include "integers.inc"
#endif
#include "conversions.inc"
#endif
