/* Integer arithmetic of each width, bit operations and dot products: all exact. */
#include "checks/common/operands/reference.h"

#include "base/numbers.h"
#include "compiler/spirv/instruction.h"

#define GLSL(name) (GV_GLSL_INSTRUCTION + GLSLstd450##name)

static uint64_t shift_signed(int64_t value, uint64_t shift)
{
    return value < 0 ? ~(~(uint64_t)value >> shift) : (uint64_t)value >> shift;
}

static int64_t clamped(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static int64_t dot(uint64_t a, bool a_signed, uint64_t b, bool b_signed)
{
    int64_t sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
        sum += gv_as_signed(a >> shift & UINT8_MAX, a_signed ? 8 : 32) *
               gv_as_signed(b >> shift & UINT8_MAX, b_signed ? 8 : 32);
    return sum;
}

/* The operands come from a GPU that may be faulty, and the host must not divide by zero or overflow. */
static bool is_defined(const gv_operation_case *given)
{
    int bits = given->formats[0]->bits;
    uint64_t a = given->operands[0], b = given->operands[1], top = UINT64_C(1) << (bits - 1);
    switch (given->operation->instruction) {
    case SpvOpUDiv:
    case SpvOpUMod:
        return b != 0;
    case SpvOpSDiv:
        return b != 0 && (a != top || b != gv_low_ones(bits));
    case SpvOpSMod:
    case SpvOpSRem:
        return b != 0 && a < top && b < top;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return b < (uint64_t)bits;
    case SpvOpBitFieldUExtract:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldInsert:
        return b + given->operands[2] <= (uint64_t)bits;
    default:
        return true;
    }
}

bool gv_integer_answer(const gv_operation_case *given, uint64_t *answer)
{
    if (!is_defined(given))
        return false;
    int bits = given->formats[0]->bits;
    uint64_t a = given->operands[0], b = given->operands[1], c = given->operands[2], value = 0;
    int64_t signed_a = gv_as_signed(a, bits), signed_b = gv_as_signed(b, bits), signed_c = gv_as_signed(c, bits);
    /* clang-format off */
    switch (given->operation->instruction) {
    case SpvOpIAdd: case SpvOpIAddCarry: value = a + b; break;
    case SpvOpISub: value = a - b; break;
    case SpvOpISubBorrow: value = (a - b) & gv_low_ones(33); break;
    case SpvOpIMul: case SpvOpUMulExtended: value = a * b; break;
    case SpvOpSMulExtended: value = (uint64_t)(signed_a * signed_b); break;
    case SpvOpUDiv: value = a / b; break;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): b is not 0, and has no bits beyond its width */
    case SpvOpSDiv: value = (uint64_t)(signed_a / signed_b); break;
    case SpvOpUMod: case SpvOpSMod: case SpvOpSRem: value = a % b; break;
    case SpvOpSNegate: value = 0 - a; break;
    case GLSL(SAbs): value = signed_a < 0 ? 0 - a : a; break;
    case GLSL(SSign): value = signed_a < 0 ? UINT64_MAX : a != 0; break;
    case GLSL(UMin): value = gv_min(a, b); break;
    case GLSL(UMax): value = gv_max(a, b); break;
    case GLSL(SMin): value = signed_a < signed_b ? a : b; break;
    case GLSL(SMax): value = signed_a > signed_b ? a : b; break;
    case GLSL(UClamp): value = gv_min(gv_max(a, b), c); break;
    case GLSL(SClamp): value = (uint64_t)clamped(signed_a, signed_b, signed_c); break;
    case SpvOpSelect: value = a ? b : c; break;
    case SpvOpUConvert: value = a; break;
    case SpvOpSConvert: value = (uint64_t)signed_a; break;

    case SpvOpIEqual: value = a == b; break;
    case SpvOpINotEqual: value = a != b; break;
    case SpvOpULessThan: value = a < b; break;
    case SpvOpULessThanEqual: value = a <= b; break;
    case SpvOpUGreaterThan: value = a > b; break;
    case SpvOpUGreaterThanEqual: value = a >= b; break;
    case SpvOpSLessThan: value = signed_a < signed_b; break;
    case SpvOpSLessThanEqual: value = signed_a <= signed_b; break;
    case SpvOpSGreaterThan: value = signed_a > signed_b; break;
    case SpvOpSGreaterThanEqual: value = signed_a >= signed_b; break;

    case SpvOpBitwiseAnd: value = a & b; break;
    case SpvOpBitwiseOr: value = a | b; break;
    case SpvOpBitwiseXor: value = a ^ b; break;
    case SpvOpNot: value = ~a; break;
    case SpvOpShiftLeftLogical: value = a << b; break;
    case SpvOpShiftRightLogical: value = a >> b; break;
    case SpvOpShiftRightArithmetic: value = shift_signed(signed_a, b); break;
    case SpvOpBitCount: value = gv_count_bits(a); break;
    case SpvOpBitReverse: value = gv_reverse_bits((uint32_t)a); break;
    case GLSL(FindILsb): value = gv_highest_bit(a & (0 - a)); break;
    case GLSL(FindUMsb): value = gv_highest_bit(a); break;
    case GLSL(FindSMsb): value = gv_highest_bit((uint64_t)(signed_a < 0 ? ~signed_a : signed_a)); break;
    case SpvOpBitFieldUExtract: value = a >> b & gv_low_ones((int)c); break;
    case SpvOpBitFieldSExtract: value = (uint64_t)gv_as_signed(a >> b, (int)c); break;
    case SpvOpBitFieldInsert: value = (a & ~(gv_low_ones((int)c) << b)) | (~a & gv_low_ones((int)c)) << b; break;

    case SpvOpUDot: value = (uint64_t)dot(a, false, b, false); break;
    case SpvOpSDot: value = (uint64_t)dot(a, true, b, true); break;
    case SpvOpSUDot: value = (uint64_t)dot(a, true, b, false); break;
    case SpvOpUDotAccSat: value = gv_min((uint64_t)dot(a, false, b, false) + c, UINT32_MAX); break;
    case SpvOpSDotAccSat: value = (uint64_t)clamped(dot(a, true, b, true) + signed_c, INT32_MIN, INT32_MAX); break;
    case SpvOpSUDotAccSat: value = (uint64_t)clamped(dot(a, true, b, false) + signed_c, INT32_MIN, INT32_MAX); break;
    default: return false;
    }
    /* clang-format on */
    *answer = value & gv_low_ones(given->operation->format->bits);
    return true;
}
