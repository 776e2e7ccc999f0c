// Cooperative matrices on each vendor's matrix instruction. src/backend/opencl/matrix.c defines one instruction:
//
//   GV_M, GV_N, GV_K      its shape
//   GV_A_WORDS            the 32-bit registers in which each lane holds its part of A; likewise GV_B_WORDS
//   GV_SUM, GV_SUMS       the type of a sum's elements, and how many each lane holds
//   GV_MMA(d, a, b, c)    the instruction, through one of the macros below
//
// A line is a row of A or a column of B. A layout says which 16-bit piece of which line a lane's i-th piece is, and
// where its i-th sum lies.

#if GV_LAYOUT_MMA // the PTX ISA's "Matrix Fragments for mma.m16n8k16", and their like for other depths

#define gv_matrix_a_line(lane, i) ((lane) / 4 + (i) / 2 % 2 * 8)
#define gv_matrix_a_piece(lane, i) ((i) / 4 * 8 + (lane) % 4 * 2 + (i) % 2)
#define gv_matrix_b_line(lane, i) ((lane) / 4)
#define gv_matrix_b_piece(lane, i) ((i) / 2 * 8 + (lane) % 4 * 2 + (i) % 2)
#define GV_SUM_ROW(lane, i) ((lane) / 4 + (i) / 2 * 8)
#define GV_SUM_COLUMN(lane, i) ((lane) % 4 * 2 + (i) % 2)

// Operands 0 to 3 are the sum's registers, 4 to 7 A's and 8 and 9 B's, whether or not the instruction has so many.
#define GV_MMA_SYNC(name, sum, factors, T, constraint, d, a, b, c)                                                     \
    {                                                                                                                  \
        union { gv_matrix_sum whole; T words[4]; } s = {.words = {0}};                                                 \
        union { gv_matrix_a whole; u32 words[4]; } x = {.words = {0}};                                                 \
        union { gv_matrix_b whole; u32 words[2]; } y = {.words = {0}};                                                 \
        s.whole = c, x.whole = a, y.whole = b;                                                                         \
        __asm__ volatile("mma.sync.aligned." name " " sum ", " factors ", " sum ";"                                    \
                         : "+" constraint(s.words[0]), "+" constraint(s.words[1]), "+" constraint(s.words[2]),         \
                           "+" constraint(s.words[3])                                                                  \
                         : "r"(x.words[0]), "r"(x.words[1]), "r"(x.words[2]), "r"(x.words[3]), "r"(y.words[0]),        \
                           "r"(y.words[1]));                                                                           \
        d = s.whole;                                                                                                   \
    }
#if GV_A_WORDS == 4
#define GV_FACTORS "{%4, %5, %6, %7}, {%8, %9}"
#elif GV_A_WORDS == 2
#define GV_FACTORS "{%4, %5}, {%8}"
#else
#define GV_FACTORS "{%4}, {%8}"
#endif
#define GV_MMA_4F(name, d, a, b, c) GV_MMA_SYNC(name, "{%0, %1, %2, %3}", GV_FACTORS, f32, "f", d, a, b, c)
#define GV_MMA_4R(name, d, a, b, c) GV_MMA_SYNC(name, "{%0, %1, %2, %3}", GV_FACTORS, u32, "r", d, a, b, c)
#define GV_MMA_2R(name, d, a, b, c) GV_MMA_SYNC(name, "{%0, %1}", GV_FACTORS, u32, "r", d, a, b, c)

#elif GV_LAYOUT_MFMA

// All instructions with one block share this layout. AMD gives it for gfx942 in the ISA's "Matrix Arithmetic
// Instructions", for gfx908 and gfx90a in its Matrix Instruction Calculator (InstCalcGfx9), and for gfx950 in
// Composable Kernel (mfma_type). The order within a line does not matter, since A and B have the same one.
#define gv_matrix_a_line(lane, i) ((lane) % GV_M)
#define gv_matrix_a_piece(lane, i) ((lane) / GV_M * 2 * GV_A_WORDS + (i))
#define gv_matrix_b_line gv_matrix_a_line
#define gv_matrix_b_piece gv_matrix_a_piece
#define GV_SUM_ROW(lane, i) (((i) / 4 * (64 / GV_N) + (lane) / GV_N) * 4 + (i) % 4)
#define GV_SUM_COLUMN(lane, i) ((lane) % GV_N)

#define GV_MFMA(name, Factor, Sum, d, a, b, c)                                                                         \
    d = GV_AS(gv_matrix_sum, __builtin_amdgcn_mfma_##name(GV_AS(Factor, a), GV_AS(Factor, b), GV_AS(Sum, c), 0, 0, 0))
// The format is 0 for e4m3 and 1 for e5m2, and a scale of 127 is 1.
#define GV_MFMA_SCALED(format, name, d, a, b, c)                                                                       \
    d = __builtin_amdgcn_mfma_##name(GV_AS(int8, a), GV_AS(int8, b), c, format, format, 0, 127, 0, 127)
#if GV_ARCHITECTURE == 0x950
typedef __bf16 gv_bfloat8 __attribute__((ext_vector_type(8)));
#endif

#elif GV_LAYOUT_DPAS // cl_intel_subgroup_matrix_multiply_accumulate

// The lanes share each row of A, which has 16 pieces.
#define gv_matrix_a_line(lane, i) ((i) / (16 / GV_N))
#define gv_matrix_a_piece(lane, i) ((lane) * (16 / GV_N) + (i) % (16 / GV_N))
#define gv_matrix_b_line(lane, i) (lane)
#define gv_matrix_b_piece(lane, i) (i)
#define GV_SUM_ROW(lane, i) (i)
#define GV_SUM_COLUMN(lane, i) (lane)

#define GV_DPAS(name, A, Sum, d, a, b, c)                                                                              \
    d = GV_AS(gv_matrix_sum, intel_sub_group_##name(GV_AS(A, a), GV_AS(int8, b), GV_AS(Sum, c)))

#endif

typedef u32 gv_matrix_a __attribute__((ext_vector_type(GV_A_WORDS)));
typedef u32 gv_matrix_b __attribute__((ext_vector_type(GV_B_WORDS)));
typedef GV_SUM gv_matrix_sum __attribute__((ext_vector_type(GV_SUMS)));

// gfx942's 8-bit floats have a bias that is greater by one, and a NaN in place of minus zero. This keeps the value of
// every standard one that they can hold: an e4m3 up to 240, and any finite e5m2.
#if GV_FNUZ_FRACTION_BITS
GV_FUNCTION u16 gv_native_piece(u16 piece)
{
    const uchar2 one = (uchar2)(1 << GV_FNUZ_FRACTION_BITS), bytes = as_uchar2(piece), size = bytes & (uchar2)(0x7f);
    return as_ushort(select((uchar2)(0), bytes + min(size, one), size != (uchar2)(0)));
}
#else
#define gv_native_piece(piece) (piece)
#endif

#define GV_EACH(count) _Pragma("unroll") for (u32 i = 0; i < (count); i++)
#define GV_PIECE(T, space, first, stride, i)                                                                           \
    (u32) gv_native_piece(GV_AT(space, u16, first, T##_line(gv_lane(), i) * (stride) + T##_piece(gv_lane(), i) * 2))
#define GV_LOAD_FACTOR(T, matrix, space, first, stride, by_columns)                                                    \
    GV_EACH(sizeof(T) / 4)                                                                                             \
    matrix[i] = GV_PIECE(T, space, first, stride, 2 * i) | GV_PIECE(T, space, first, stride, 2 * i + 1) << 16
#define GV_SUM_AT(T, space, first, stride, by_columns)                                                                 \
    GV_AT(space, T, first,                                                                                             \
          GV_SUM_ROW(gv_lane(), i) * (by_columns ? sizeof(T) : (stride)) +                                             \
              GV_SUM_COLUMN(gv_lane(), i) * (by_columns ? (stride) : sizeof(T)))

#define gv_matrix_a_load GV_LOAD_FACTOR
#define gv_matrix_b_load GV_LOAD_FACTOR
#define gv_matrix_sum_load(T, matrix, space, first, stride, by_columns)                                                \
    GV_EACH(GV_SUMS) matrix[i] = GV_SUM_AT(GV_SUM, space, first, stride, by_columns)
#define gv_matrix_sum_length ((u32)GV_SUMS)

#define OpCooperativeMatrixLoadKHR(T, matrix, space, first, stride, by_columns)                                        \
    T##_load(T, matrix, space, first, stride, by_columns)
#define OpCooperativeMatrixStoreKHR(T, matrix, space, first, stride, by_columns)                                       \
    GV_EACH(GV_SUMS) GV_SUM_AT(GV_SUM, space, first, stride, by_columns) = matrix[i]
#define OpCooperativeMatrixLengthKHR(T) T##_length
#define OpCooperativeMatrixMulAddKHR(d, a, b, c) GV_MMA(d, a, b, c)
