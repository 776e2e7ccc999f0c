/* The kernels of shaders/compilation/varied.comp, as the host works them out, and the check that runs them. */
#include "checks/compilation/levels.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

extern const unsigned char gv_file_varied_comp[];

enum {
    INTEGERS,
    CONTROL,
    SHARING,
    FLOATS,
    PARTS,
    TERMS = 7,
};

/* Vulkan lets an operation be off by 1 part in 2^23, and a division or a root by under 5. They add up to about 25. */
static const double float_error = 64 * 0x1p-23;

static uint32_t integers(uint32_t x)
{
    uint32_t y = gv_hash32(x);
    uint64_t product = (uint64_t)x * y, carried = (product & UINT32_MAX) + y;
    uint32_t sum = (uint32_t)(carried + (product >> 32) + (carried >> 32));
    sum ^= x / 7 + y % 1000 + x * 8 + y / (x >> 20 | 1);
    uint32_t shifted = x >> 31 ? ~(~x >> (y & 31)) : x >> (y & 31);
    sum += shifted + (uint32_t)((int32_t)y / 16) + ((int32_t)x < (int32_t)y ? x : y);
    return sum + (x >> 5 & 0x7ff) * gv_count_bits(y) + (x << 9 | x >> 23);
}

static uint32_t control(uint32_t x, uint32_t salt)
{
    uint32_t seen[] = {1, 2, 3, 4, 5}, turns = 0, value = x;
    for (uint32_t i = 0; i < 8 + (x & 7) && turns <= 6; i++) {
        value = gv_hash32(value + i);
        uint32_t choice = value & 3;
        if (choice == 1)
            value ^= x * 3 + salt;
        if (choice == 1 || choice == 2)
            value += i * 5;
        if (choice != 0 && value & 16 && value % 11 != 0) {
            seen[value % 5] += value;
            turns++;
        }
    }
    return value + turns + seen[x % 5] * 3 + seen[4];
}

static void sharing(const uint32_t *inputs, uint32_t *answers)
{
    uint32_t largest = 0, sum = 0;
    for (size_t i = 0; i < GV_TEST_KERNEL_GROUP; i++)
        largest = inputs[i] > largest ? inputs[i] : largest;
    for (size_t i = 0; i < GV_TEST_KERNEL_GROUP; i++) {
        sum += inputs[i];
        answers[GV_TEST_KERNEL_GROUP - 1 - i] = sum ^ largest;
    }
}

static uint32_t floats(uint32_t x)
{
    double u = (x & 0xffff) / 65536.0 + 0.5, v = (x >> 16) / 65536.0 + 0.5, series = 0;
    for (int term = TERMS; term > 0; term--)
        series = series * u + 1.0 / term;
    float answer = (float)(series / v + sqrt((0.75 * u + 0.25 * v) * u + (0.5 * u + 1.5 * v) * v));
    uint32_t bits;
    memcpy(&bits, &answer, sizeof bits);
    return bits;
}

static void work_out(uint32_t *expected, size_t count, uint32_t salt)
{
    for (size_t first = 0; first < count; first += GV_TEST_KERNEL_GROUP) {
        uint32_t inputs[GV_TEST_KERNEL_GROUP];
        for (size_t i = 0; i < GV_TEST_KERNEL_GROUP; i++) {
            inputs[i] = gv_hash32((uint32_t)(first + i) + salt);
            expected[INTEGERS * count + first + i] = integers(inputs[i]);
            expected[CONTROL * count + first + i] = control(inputs[i], salt);
            expected[FLOATS * count + first + i] = floats(inputs[i]);
        }
        sharing(inputs, expected + SHARING * count + first);
    }
}

/* Each pipeline costs a driver tens of milliseconds, and a software driver far more, so parts share kernels. */
static unsigned parts_in_a_kernel(const gv_check_context *ctx)
{
    return gv_on_software(ctx) ? PARTS : (unsigned)gv_by_preset(ctx, 2, 2, 1);
}

typedef struct kernel_texts {
    char name[64], define[32];
} kernel_texts;

/* The kernel that holds the parts from `first` on. */
static gv_test_kernel kernel_of(const gv_check_context *ctx, gv_test_kernel subject, unsigned first,
                                kernel_texts *texts)
{
    static const char *const names[PARTS] = {"integers", "control", "sharing", "floats"};
    unsigned end = first + parts_in_a_kernel(ctx);
    char *name = texts->name;
    *name = '\0';
    for (unsigned part = first; part < end; part++)
        snprintf(name + strlen(name), sizeof texts->name - strlen(name), "%s%s", part > first ? "+" : "", names[part]);
    snprintf(texts->define, sizeof texts->define, "PARTS=%u", (1U << end) - (1U << first));
    subject.name = name;
    subject.source = (const char *)gv_file_varied_comp;
    subject.define = texts->define;
    subject.first = (size_t)first * subject.invocations;
    subject.end = (size_t)end * subject.invocations;
    return subject;
}

static void prepare(gv_check_context *ctx)
{
    for (unsigned part = 0; part < PARTS && gv_on_vulkan(ctx) && gv_have_compiler(ctx);
         part += parts_in_a_kernel(ctx)) {
        gv_test_kernel kernel = kernel_of(ctx, (gv_test_kernel){0}, part, &(kernel_texts){0});
        gv_prepare_levels(ctx, &kernel, part == 0);
    }
}

static void run(gv_check_context *ctx)
{
    if (!gv_have_compiler(ctx))
        return;
    uint32_t count = gv_on_software(ctx) ? 4 * GV_TEST_KERNEL_GROUP : 128 * GV_TEST_KERNEL_GROUP;
    uint32_t *expected = gv_scratch(ctx, (size_t)PARTS * count, sizeof *expected);
    gv_test_kernel subject = {
        .constant = TERMS,
        .salt = gv_random(ctx),
        .invocations = count,
        .answers = gv_host_array(ctx, GV_U32, (uint64_t)PARTS * count),
        .expected = expected,
        .first_float = (size_t)FLOATS * count,
        .relative_error = float_error,
    };
    if (!gv_ok(ctx))
        return;
    work_out(expected, count, subject.salt);

    gv_compile_times times = {0};
    for (unsigned part = 0; part < PARTS; part += parts_in_a_kernel(ctx)) {
        gv_test_kernel kernel = kernel_of(ctx, subject, part, &(kernel_texts){0});
        gv_expect_levels_agree(ctx, &kernel, &times);
    }
    gv_report_compile_times(ctx, &times);
}

const gv_check gv_check_compilation_levels = {
    .info =
        {"compilation.levels",
         "Integer, branching, shared-memory and float kernels compile to valid SPIR-V, and give the host's answers, at "
         "every optimization level",
         GV_PRESET_DEFAULT, GV_SCOPE_DEVICE},
    .flags = GV_CHECK_VULKAN_ONLY | GV_CHECK_OUTSIDE_ENGINE,
    .seconds = {0.5, 0.5, 0.7},
    .run = run,
    .prepare = prepare,
};
