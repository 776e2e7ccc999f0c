// The conversions between types. Each lies in the kernel of its rarer type. See operations.inc.

#ifndef FLOAT_TO_INTEGERS
// From the bits of a float of this width to both kinds of integer of that one, each with an operand that it can hold.
#define FLOAT_TO_INTEGERS(name, signed_name, F, bits, width, U, S, to_width)                                           \
    OPERAND(name##_operand, F, float_below(bits & ~top_bit(width), width, to_width))                                   \
    OPERATION(name, OP(ConvertFToU), U, name##_operand, none, none, name##_operand)                                    \
    OPERAND(signed_name##_operand, F, float_below(bits, width, to_width - 1))                                          \
    OPERATION(signed_name, OP(ConvertFToS), U, signed_name##_operand, none, none, S(signed_name##_operand))

#define INTEGERS_TO_FLOAT(name, signed_name, operand, S, F)                                                            \
    OPERATION(name, OP(ConvertUToF), F, operand, none, none, operand)                                                  \
    OPERATION(signed_name, OP(ConvertSToF), F, operand, none, none, S(operand))

#define RESIZE_INTEGERS(name, signed_name, operand, S, To, SignedTo)                                                   \
    OPERATION(name, OP(UConvert), To, operand, none, none, operand)                                                    \
    OPERATION(signed_name, OP(SConvert), To, operand, none, none, SignedTo(S(operand)))
#endif

#if SWEPT_BITS != 32 && IN_PASS(32)
OPERAND(word, uint, made.word)
#endif
#if defined WITH_INTEGERS && IN_PASS(16)
OPERAND(byte, uint8_t, made.word)
OPERAND(halfword, uint16_t, made.word)
#endif

#if !SWEPT_IS_FLOAT

#if IN_PASS(SWEPT_BITS)
INTEGERS_TO_FLOAT(to_fp32, signed_to_fp32, a, SWEPT_SIGNED, float)
#if SWEPT_BITS != 32
RESIZE_INTEGERS(to_uint32, to_int32, a, SWEPT_SIGNED, uint, int)
#endif
#ifdef WITH_INTEGERS
RESIZE_INTEGERS(to_uint8, to_int8, a, SWEPT_SIGNED, uint8_t, int8_t)
RESIZE_INTEGERS(to_uint16, to_int16, a, SWEPT_SIGNED, uint16_t, int16_t)
#endif
#endif

#if SWEPT_BITS != 32 && IN_PASS(32)
RESIZE_INTEGERS(from_uint32, from_int32, word, int, SWEPT, SWEPT_SIGNED)
FLOAT_TO_INTEGERS(from_fp32, signed_from_fp32, float, made.single, 32, SWEPT, SWEPT_SIGNED, SWEPT_BITS)
#endif

#if defined WITH_INTEGERS && IN_PASS(16)
RESIZE_INTEGERS(from_uint8, from_int8, byte, int8_t, SWEPT, SWEPT_SIGNED)
RESIZE_INTEGERS(from_uint16, from_int16, halfword, int16_t, SWEPT, SWEPT_SIGNED)
RESIZE_INTEGERS(uint8_to_uint16, int8_to_int16, byte, int8_t, uint16_t, int16_t)
RESIZE_INTEGERS(uint16_to_uint8, int16_to_int8, halfword, int16_t, uint8_t, int8_t)
#endif

#else

#if IN_PASS(SWEPT_BITS)
FLOAT_TO_INTEGERS(to_uint32, to_int32, SWEPT, made.a, SWEPT_BITS, uint, int, 32)
#if SWEPT_BITS != 32
OPERATION(to_fp32, OP(FConvert), float, a, none, none, a)
#endif
#ifdef WITH_INTEGERS
FLOAT_TO_INTEGERS(to_uint8, to_int8, SWEPT, made.a, SWEPT_BITS, uint8_t, int8_t, 8)
FLOAT_TO_INTEGERS(to_uint16, to_int16, SWEPT, made.a, SWEPT_BITS, uint16_t, int16_t, 16)
FLOAT_TO_INTEGERS(to_uint64, to_int64, SWEPT, made.a, SWEPT_BITS, uint64_t, int64_t, 64)
#endif
#ifdef WITH_FP16
OPERATION(to_fp16, OP(FConvert), float16_t, a, none, none, a)
#endif
#endif

#if SWEPT_BITS != 32 && IN_PASS(32)
INTEGERS_TO_FLOAT(from_uint32, from_int32, word, int, SWEPT)
OPERAND(single, float, made.single)
OPERATION(from_fp32, OP(FConvert), SWEPT, single, none, none, single)
#endif

#if IN_PASS(16)
#ifdef WITH_INTEGERS
INTEGERS_TO_FLOAT(from_uint8, from_int8, byte, int8_t, SWEPT)
INTEGERS_TO_FLOAT(from_uint16, from_int16, halfword, int16_t, SWEPT)
#endif
#ifdef WITH_FP16
OPERAND(half_float, float16_t, made.word)
OPERATION(from_fp16, OP(FConvert), SWEPT, half_float, none, none, half_float)
#endif
#endif

#if defined WITH_INTEGERS && IN_PASS(64)
OPERAND(wide, uint64_t, made.wide)
INTEGERS_TO_FLOAT(from_uint64, from_int64, wide, int64_t, SWEPT)
#endif

#endif
