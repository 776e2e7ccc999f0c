/*
 * Runs each of a group of instructions on every SM. The host checks the results of its own table of operands, from a
 * block in the majority. The blocks vote on those, and on millions of further operands.
 */
#include "checks/common/cuda/instruction_test.h"

#include "checks/common/cuda/context.h"
#include "checks/common/matrix/record.h"
#include "checks/common/stress/units.h"

#include <math.h>

enum {
    TABLE_BYTES = GV_INSTRUCTION_TABLE_WORDS * sizeof(uint32_t),
    MOST_BLOCKS_PER_SM = 2,
    FULL_LAUNCHES = 64, /* in which a conversion meets all 2^32 words */
};

typedef struct instruction_test {
    gv_check_context *ctx;
    gv_cuda *cuda;
    gv_units *units;
    gv_vote *votes;
    gv_instruction_sample sample;
    CUdeviceptr device_table, device_records, device_results;
    uint32_t *table, *results; /* pinned, as are the records */
    gv_warp_record *records;

    const gv_instruction *instruction;
    CUfunction function;
    uint32_t blocks, first; /* `first` numbers the launch's first operand that is voted on */
} instruction_test;

static bool allocate(instruction_test *test)
{
    gv_cuda *cuda = test->cuda;
    size_t most_blocks = (size_t)cuda->device.sm_count * MOST_BLOCKS_PER_SM;
    size_t record_bytes = most_blocks * GV_INSTRUCTION_WARPS * sizeof(gv_warp_record);
    test->votes = gv_scratch(test->ctx, most_blocks, sizeof *test->votes);
    test->sample.table = test->table = gv_cuda_pin(cuda, TABLE_BYTES);
    test->results = gv_cuda_pin(cuda, TABLE_BYTES);
    test->records = gv_cuda_pin(cuda, record_bytes);
    test->device_table = gv_cuda_allocate(cuda, TABLE_BYTES);
    test->device_records = gv_cuda_allocate(cuda, record_bytes);
    test->device_results = gv_cuda_allocate(cuda, most_blocks * TABLE_BYTES);
    /* Before Volta there is no more to opt in to. */
    test->sample.shared_bytes =
        (uint32_t)gv_max((uint64_t)gv_cuda_attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                         GV_CUDA_USUAL_SHARED_BYTES);
    return gv_cuda_going(test->ctx, cuda);
}

/* Every kernel takes all the shared memory that it can, which also leaves an SM no room for another's block. */
static bool load(instruction_test *test, const gv_instruction *instruction)
{
    gv_cuda *cuda = test->cuda;
    int resident = 0;
    test->instruction = instruction;
    test->function = gv_cuda_kernel(test->ctx, gv_instructions_ptx(cuda->device.capability), instruction->kernel);
    if (test->sample.shared_bytes > GV_CUDA_USUAL_SHARED_BYTES)
        GV_CUDA_DO(cuda, FuncSetAttribute, test->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   (int)test->sample.shared_bytes);
    GV_CUDA_DO(cuda, OccupancyMaxActiveBlocksPerMultiprocessor, &resident, test->function, GV_INSTRUCTION_THREADS,
               test->sample.shared_bytes);
    test->blocks = (uint32_t)cuda->device.sm_count * (resident > 1 ? MOST_BLOCKS_PER_SM : 1);
    return gv_cuda_going(test->ctx, cuda);
}

static bool launch(instruction_test *test)
{
    gv_cuda *cuda = test->cuda;
    uint32_t turns = test->instruction->turns, nonce = gv_random(test->ctx);
    size_t warps = (size_t)test->blocks * GV_INSTRUCTION_WARPS;
    void *arguments[] = {&test->device_table, &test->device_records, &test->device_results, &turns, &nonce,
                         &test->first};
    GV_CUDA_DO(cuda, LaunchKernel, test->function, test->blocks, 1, 1, GV_INSTRUCTION_THREADS, 1, 1,
               test->sample.shared_bytes, cuda->stream, arguments, NULL);
    if (!gv_cuda_download(test->ctx, cuda, test->records, test->device_records, warps * sizeof *test->records))
        return false;
    size_t unsigned_warps =
        gv_collect_block_votes(test->records, test->blocks, GV_INSTRUCTION_WARPS, nonce + turns, test->votes);
    gv_expect(test->ctx, !unsigned_warps, &gv_code_work_not_done,
              "The GPU did not do its work: in %s, %zu of %zu warps did not sign for it.", test->instruction->name,
              unsigned_warps, warps);
    return !unsigned_warps;
}

static bool fetch_results(instruction_test *test, size_t block)
{
    return gv_cuda_download(test->ctx, test->cuda, test->results, test->device_results + block * TABLE_BYTES,
                            TABLE_BYTES);
}

typedef struct wrong_results {
    size_t count, first;
    uint32_t expected, found; /* of the first */
} wrong_results;

static wrong_results compare_results(const instruction_test *test)
{
    wrong_results wrong = {0};
    for (size_t i = 0; i < GV_INSTRUCTION_TABLE_WORDS; i++) {
        uint32_t expected = test->instruction->model(test->instruction, &test->sample, i);
        if (!gv_instruction_allows(test->instruction, expected, test->results[i]) && wrong.count++ == 0) {
            wrong.first = i;
            wrong.expected = expected;
            wrong.found = test->results[i];
        }
    }
    return wrong;
}

static void describe(const instruction_test *test, gv_fields *evidence, wrong_results wrong)
{
    gv_set_number(evidence, "warp", floor((double)(wrong.first % GV_INSTRUCTION_THREADS) / GV_INSTRUCTION_LANES));
    gv_set_number(evidence, "lane", (double)(wrong.first % GV_INSTRUCTION_LANES));
    gv_set_text(evidence, "operand", "0x%08x", test->table[wrong.first]);
    gv_set_text(evidence, "expected", "0x%08x", wrong.expected);
    gv_set_text(evidence, "found", "0x%08x", wrong.found);
}

/* How many blocks share this one's wrong results. Those can be damaged after the vote, so a second block is read. */
static uint32_t count_alike(instruction_test *test, size_t sampled)
{
    uint64_t digest = test->votes[sampled].digest;
    if (fetch_results(test, gv_find_block_vote(test->votes, test->blocks, sampled + 1, digest)) &&
        !compare_results(test).count)
        return 1;
    return (uint32_t)gv_count_votes(test->votes, test->blocks, digest);
}

static void report_sampled_block(instruction_test *test, wrong_results wrong, uint32_t alike)
{
    gv_finding *finding =
        gv_find(test->ctx, alike == test->blocks ? &gv_code_repeatable_wrong_result : &gv_code_varying_wrong_result,
                "In %s, %u of %u blocks gave an answer in which %zu of %d results differ from the host's.",
                test->instruction->name, alike, test->blocks, wrong.count, GV_INSTRUCTION_TABLE_WORDS);
    gv_set_text(gv_evidence(finding), "work", "%s", test->instruction->name);
    gv_set_number(gv_evidence(finding), "errors", (double)wrong.count);
    describe(test, gv_evidence(finding), wrong);
    gv_count_errors(test->ctx, wrong.count);
}

static bool judge(instruction_test *test, bool new_table)
{
    uint64_t majority = gv_majority(test->votes, test->blocks);
    size_t block = gv_find_block_vote(test->votes, test->blocks, gv_random(test->ctx), majority);
    if (new_table) {
        if (!fetch_results(test, block))
            return false;
        wrong_results wrong = compare_results(test);
        if (wrong.count) {
            report_sampled_block(test, wrong, count_alike(test, block));
            return false;
        }
    }
    uint32_t checked = 0;
    for (size_t warp = 0; warp < GV_INSTRUCTION_WARPS; warp++)
        checked += gv_instruction_digest(test->results, warp);
    return gv_expect_votes(test->ctx, test->units, test->votes, test->blocks, gv_right_block_vote(majority, checked),
                           test->instruction->name);
}

/* The host's model takes longer than a launch, so only some launches have a new table. */
static void test_instruction(instruction_test *test)
{
    const uint32_t launches_per_table = 8;
    gv_check_context *ctx = test->ctx;
    uint32_t launches = (uint32_t)gv_by_preset(ctx, 1, 1, FULL_LAUNCHES);
    test->first = gv_random(ctx);
    for (uint32_t i = 0; i < launches; i++, test->first += test->instruction->turns * GV_INSTRUCTION_THREADS) {
        bool new_table = i % launches_per_table == 0;
        if (new_table) {
            gv_draw_instruction_table(test->instruction, test->table, gv_rng_of(ctx));
            gv_cuda_upload(test->cuda, test->device_table, test->table, TABLE_BYTES);
        }
        if (!launch(test) || !judge(test, new_table))
            return;
    }
    double words = (double)launches * test->instruction->turns * GV_INSTRUCTION_THREADS;
    bool pairs_of_bytes = test->instruction->to && test->instruction->from->bits == 8;
    gv_measure(ctx, pairs_of_bytes ? fmin(words, 1 << 16) : words, "", "operand_sets.%s", test->instruction->kernel);
}

/* An instruction that is wrong does not end the check: which others are wrong too says where the fault lies. */
static void test_group(instruction_test *test, gv_instruction_group group)
{
    gv_check_context *ctx = test->ctx;
    const gv_cuda_device *device = &test->cuda->device;
    test->units->noun = "SM";
    test->units->total = (uint32_t)device->sm_count;
    size_t tested = 0;
    for (const gv_instruction *instruction = gv_instructions; instruction->kernel; instruction++) {
        if (instruction->group != group || instruction->since > device->capability)
            continue;
        if ((tested++ == 0 && !allocate(test)) || !load(test, instruction))
            break;
        test_instruction(test);
    }
    if (!tested)
        gv_skip(ctx, "compute capability %d.%d has no such instruction", device->capability / 10,
                device->capability % 10);
    if (group == GV_INSTRUCTIONS_SHARED_MEMORY && gv_ok(ctx))
        gv_measure(ctx, test->sample.shared_bytes, "B", "shared_bytes");
    gv_report_units(ctx, test->units);
    if (gv_cuda_going(ctx, test->cuda))
        gv_expect_all_units(ctx, test->units);
}

void gv_test_instructions(gv_check_context *ctx, gv_instruction_group group)
{
    instruction_test test = {.ctx = ctx, .units = gv_scratch(ctx, 1, sizeof *test.units), .cuda = gv_cuda_begin(ctx)};
    if (test.cuda && gv_cuda_going(ctx, test.cuda))
        test_group(&test, group);
    gv_cuda_end(ctx, test.cuda);
}

static void compile(gv_check_context *ctx, gv_cuda *cuda)
{
    gv_cuda_kernel(ctx, gv_instructions_ptx(cuda->device.capability), "all_shared");
}

void gv_prepare_instructions(gv_check_context *ctx)
{
    gv_with_cuda(ctx, compile);
}
