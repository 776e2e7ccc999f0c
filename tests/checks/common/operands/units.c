/*
 * The operand sweep on a model of a GPU that names its compute units. On the software device, each workgroup is told
 * that it runs on unit 0, 3, 6, 9 or 12, and a fault is built into the kernels of one of those.
 */
#include "checks/common/harness.h"

#include "checks/common/operands/launch.h"
#include "checks/common/operands/sweep.h"
#include "checks/common/stress/pipelines.h"
#include "fault-layer/spirv/condition.h"
#include "fault-layer/spirv/rewrite.h"

extern const gv_check gv_check_device_floats;

enum {
    UNITS = 5,
    UNIT_STEP = 3
};

static struct {
    fl_spec spec;
    uint32_t working_units;
    gv_swept_type type;
    gv_sweep_goal goal;
    bool names_all_units; /* for any check */
} model;

static gv_spirv_writer name_units(const gv_spirv *kernel, gv_arena *arena)
{
    gv_spirv_index module;
    gv_spirv_editor editor;
    assert_true(gv_spirv_read_index(&module, arena, kernel->words, kernel->word_count));
    assert_true(gv_spirv_start_editing(&editor, &module, arena));
    for (const gv_spirv_instruction *at = module.instructions; at < module.instructions + module.count; at++) {
        uint32_t built_in = 0, uint = gv_spirv_uint_type(&editor);
        if (at->opcode == SpvOpLoad)
            gv_spirv_decoration(&module, at->words[3], SpvDecorationBuiltIn, &built_in);
        if (built_in == SpvBuiltInDeviceIndex) {
            uint32_t unit = GV_SPIRV_COMPUTE(&editor, SpvOpUMod, uint, fl_workgroup_number(&editor),
                                             gv_spirv_uint(&editor, model.working_units));
            GV_SPIRV_WRITE(&editor.functions, SpvOpIMul, at->type, at->result, unit, gv_spirv_uint(&editor, UNIT_STEP));
        } else if (at->function) {
            gv_spirv_copy(&editor.functions, at);
        }
    }
    gv_spirv_writer out = {.arena = arena};
    gv_spirv_assemble(&editor, &out);
    return out;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
gv_status __real_gv_kernel_create(gv_gpu *gpu, const gv_kernel_desc *desc, gv_kernel **kernel, gv_error *error);

gv_status __wrap_gv_kernel_create(gv_gpu *gpu, const gv_kernel_desc *desc, gv_kernel **kernel, gv_error *error)
{
    gv_arena arena = {0};
    gv_spirv_writer named = name_units(desc->spirv, &arena);
    fl_code code = {named.words, named.count};
    fl_code faulty = model.spec.count ? fl_rewrite_kernel(code, model.spec.faults).code : (fl_code){0};
    code = faulty.count ? faulty : code;
    gv_kernel_desc modelled = *desc;
    modelled.spirv = &(gv_spirv){desc->spirv->name, code.words, code.count};
    gv_status status = __real_gv_kernel_create(gpu, &modelled, kernel, error);
    free(faulty.words);
    gv_arena_clear(&arena);
    return status;
}

gv_units *__real_gv_new_units(gv_check_context *ctx);

gv_units *__wrap_gv_new_units(gv_check_context *ctx)
{
    gv_units *units = __real_gv_new_units(ctx);
    if (model.names_all_units)
        *units = (gv_units){.noun = "SM", .total = UNITS};
    return units;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void sweep_to_goal(gv_check_context *ctx)
{
    gv_units *units = gv_new_units(ctx);
    gv_operand_sweep *sweep = gv_open_operand_sweep(ctx, units, 1U << model.type);
    gv_set_sweep_goal(sweep, model.goal);
    while (gv_sweep_operands(sweep, 1))
        continue;
    gv_report_swept_sets(sweep);
    gv_report_units(ctx, units);
}

static const gv_result *run_model(gv_swept_type type, const char *fault, uint32_t working_units, gv_sweep_goal goal)
{
    assert_int_equal(fl_parse_spec(fault, &model.spec, NULL), GV_OK);
    model.type = type;
    model.working_units = working_units;
    model.goal = goal;
    model.names_all_units = true;
    return result_at(run_trial(&(trial){.options.seed = 1, .checks = {{.run = sweep_to_goal}}}), 0);
}

static const gv_finding *find_fault(gv_swept_type type, const char *fault)
{
    const gv_result *result = run_model(type, format_text("wrong-op,workgroup=2,%s", fault), UNITS,
                                        (gv_sweep_goal){1 << 19, 1 << 19, 1 << 19, 0, 0});
    assert_outcome(result, GV_VERDICT_FAIL, "unit_wrong_result");
    assert_true(gv_fields_find(&result->findings[0]->evidence, "unit")->number == 2 * UNIT_STEP);
    return result->findings[0];
}

static uint64_t bits_of(const gv_finding *finding, const char *name)
{
    return strtoull(gv_fields_find(&finding->evidence, name)->text, NULL, 16);
}

TEST(each_unit_gets_every_set_and_those_that_never_ran_are_not_counted)
{
    const gv_result *result =
        run_model(GV_SWEPT_FP32, "", UNITS - 1, (gv_sweep_goal){384 * 30, 384 * 10, 0, 384 * 5, 384 * 7});
    assert_outcome(result, GV_VERDICT_PASS, "");
    assert_true(gv_result_metric(result, "operand_sets.fp32") == 384 * 10);
    assert_true(gv_result_metric(result, "short_operand_sets.fp32") == 384 * 30);
    assert_true(gv_result_metric(result, "units_seen") == UNITS - 1 &&
                gv_result_metric(result, "units_total") == UNITS);
}

static const gv_result *run_floats(gv_preset preset, uint32_t working_units)
{
    model.spec.count = 0;
    model.working_units = working_units;
    model.names_all_units = true;
    return result_at(run_trial(&(trial){.options.preset = preset, .checks = {gv_check_device_floats}}), 0);
}

TEST(a_unit_that_the_sweep_never_reached_is_a_warning_unless_the_sweep_is_brief)
{
    assert_outcome(run_floats(GV_PRESET_DEFAULT, UNITS - 1), GV_VERDICT_WARN, "units_not_reached");
    assert_outcome(run_floats(GV_PRESET_DEFAULT, UNITS), GV_VERDICT_PASS, "");
    assert_outcome(run_floats(GV_PRESET_QUICK, UNITS - 1), GV_VERDICT_PASS, "");
}

static bool must_meet_all_inputs(const gv_operand_kernel *operations, const gv_column *column)
{
    size_t operands[GV_MOST_OPERANDS];
    size_t count = column->instruction ? gv_find_operands(operations, column, operands) : 0;
    return count && count * (size_t)operations->columns[operands[0]].format->bits == 32;
}

static void compare_parts(gv_check_context *ctx)
{
    gv_sweeper sweeper;
    assert_true(gv_start_sweeper(&sweeper, ctx, gv_new_units(ctx)));
    gv_sweep_range range = {.type = &gv_sweep_types[model.type], .seed = 7, .rows = 2 * GV_ROW_PERIOD};
    range.operations = gv_choose_operand_kernel(range.type, gv_gpu_of(ctx)->enabled);
    range.kernel = gv_load_voting_kernel(ctx, gv_describe_operand_kernel(range.operations), NULL);
    uint32_t digests[GV_SWEEP_ALL_PARTS + 1][GV_SWEEP_COLUMNS];
    for (range.parts = 0; range.parts <= GV_SWEEP_ALL_PARTS; range.parts++) {
        assert_true(gv_vote_on_range(&sweeper, &range));
        memcpy(digests[range.parts], gv_digests_of(&sweeper, 0), sizeof *digests);
    }
    const uint32_t narrow = 1 << GV_SWEEP_NARROW, longer = 1 << GV_SWEEP_LONG;
    size_t exhaustive = 0;
    for (size_t i = 1; i < range.operations->column_count; i++) {
        uint32_t whole = digests[narrow | longer][i];
        assert_true(digests[narrow][i] == whole || digests[longer][i] == whole);
        if (must_meet_all_inputs(range.operations, &range.operations->columns[i])) {
            assert_int_equal(digests[0][i], whole);
            exhaustive++;
        }
    }
    gv_expect(ctx, exhaustive >= 3, &gv_code_work_not_done, "The type has too few operations on 32 bits.");
    assert_memory_not_equal(digests[0], digests[1 << GV_SWEEP_EDGES], sizeof *digests);
    assert_memory_not_equal(digests[0], digests[narrow | longer], sizeof *digests);
}

TEST(operations_on_32_bits_go_on_unchanged_when_the_other_parts_have_ended)
{
    model.spec.count = 0;
    model.names_all_units = false;
    model.working_units = UNITS;
    for (model.type = 0; model.type < GV_SWEPT_TYPE_COUNT; model.type++)
        if (model.type != GV_SWEPT_DOT)
            assert_outcome(result_at(run_trial(&(trial){.checks = {{.run = compare_parts}}}), 0), GV_VERDICT_PASS, "");
}

TEST(a_fault_of_one_lane_on_rare_operands_is_narrowed_down)
{
    const gv_finding *finding = find_fault(GV_SWEPT_FP32, "op=Exp2,lane=3,mask=0x00ff0f00,match=0x005a0300,bit=31");
    assert_contains(finding->message, "In fp32 exp2 (Exp2), SM 6 gave a wrong answer");
    assert_contains(finding->message, "lane 3 of SM 6 gave");
    assert_int_equal(bits_of(finding, "operands") & 0x00ff0f00, 0x005a0300);
    assert_int_equal(bits_of(finding, "expected") ^ bits_of(finding, "found"), UINT32_C(1) << 31);
}

TEST(a_fault_in_the_multiplier_that_makes_the_digests_is_laid_on_no_other_instruction)
{
    const char *fault = "op=IMul,type=i32,rare=16";
    const gv_finding *finding = find_fault(GV_SWEPT_INT32, fault);
    assert_string_equal(gv_fields_find(&finding->evidence, "instruction")->text, "IMul");
    assert_int_equal(bits_of(finding, "expected") ^ bits_of(finding, "found"), 1);
    assert_null(gv_fields_find(&find_fault(GV_SWEPT_DOT, fault)->evidence, "instruction"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_unit_gets_every_set_and_those_that_never_ran_are_not_counted),
        cmocka_unit_test(a_unit_that_the_sweep_never_reached_is_a_warning_unless_the_sweep_is_brief),
        cmocka_unit_test(operations_on_32_bits_go_on_unchanged_when_the_other_parts_have_ended),
        cmocka_unit_test(a_fault_of_one_lane_on_rare_operands_is_narrowed_down),
        cmocka_unit_test(a_fault_in_the_multiplier_that_makes_the_digests_is_laid_on_no_other_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, close_harness);
}
