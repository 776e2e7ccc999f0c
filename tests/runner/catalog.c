/* The rules that every check and every finding's code keep. */
#include "support/running.h"

#include "fleet/codes.h"
#include "runner/catalog.h"

static bool is_plain_name(const char *name, const char *punctuation)
{
    return *name && !name[strspn(name, format_text("abcdefghijklmnopqrstuvwxyz0123456789%s", punctuation))];
}

TEST(every_check_has_a_name_of_its_own_and_a_summary)
{
    assert_non_null(gv_check_at(0));
    for (size_t i = 0; gv_check_at(i); i++) {
        const gv_check_info *check = gv_check_at(i);
        assert_true(is_plain_name(check->id, "._-") && check->summary && *check->summary);
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(gv_check_at(j)->id, check->id);
        const gv_code *mismatch = ((const gv_check *)check)->mismatch_code;
        assert_true(!mismatch || (mismatch->verdict == GV_VERDICT_FAIL && gv_find_code(mismatch->name) == mismatch));
    }
}

TEST(a_check_that_slows_the_gpu_runs_between_the_last_load_and_the_memory)
{
    if (!gv_find_check("tensor.cuda_sparse")) {
        print_message("skipped: this build has no CUDA\n");
        skip();
    }
    size_t position = 0;
    while (strcmp(gv_check_at(position)->id, "tensor.cuda_sparse") != 0)
        position++;
    assert_true(gv_is_in_category(gv_check_at(position - 1)->id, GV_CATEGORY_WORKLOAD));
    assert_true(gv_is_in_category(gv_check_at(position + 1)->id, GV_CATEGORY_MEMORY));
}

TEST(every_code_has_a_name_of_its_own_and_spoils_a_pass)
{
    for (size_t i = 0; gv_code_at(i); i++) {
        const gv_code *code = gv_code_at(i);
        if (gv_find_code(code->name) != code)
            fail_msg("two codes are called %s", code->name);
        assert_true(is_plain_name(code->name, "_") && code->verdict > GV_VERDICT_PASS);
        assert_int_equal(code->meaning[strlen(code->meaning) - 1], '.');
    }
    assert_null(gv_find_code("no_such_code"));
}

static bool is_drastic_warning(const gv_code *code)
{
    return (code->action == GV_ACTION_RESET || code->action == GV_ACTION_REPLACE) && code->verdict <= GV_VERDICT_WARN;
}

TEST(no_finding_that_asks_for_a_reset_or_a_replacement_is_just_a_warning)
{
    const char *names = "";
    for (size_t i = 0; gv_code_at(i); i++)
        names = is_drastic_warning(gv_code_at(i)) ? format_text("%s %s", names, gv_code_at(i)->name) : names;
    for (const gv_code *const *code = gv_fleet_codes; *code; code++)
        names = is_drastic_warning(*code) ? format_text("%s %s", names, (*code)->name) : names;
    assert_string_equal(names, "");
}

static bool is_listed(const char *name)
{
    const gv_code *const *code = gv_fleet_codes;
    while (*code && strcmp((*code)->name, name) != 0)
        code++;
    return *code || gv_find_code(name);
}

/* A code that is in no table would escape these rules, the manual and policies. */
TEST(every_code_in_the_source_is_in_a_table)
{
    if (!gv_find_code("cuda_work_wrong")) {
        print_message("skipped: this build has no CUDA, and so lacks its table\n");
        skip();
    }
    char *names = run_shell("grep -rhzoP 'const gv_code \\w+ =\\s*\\{\\s*(\\.name = )?\"\\K\\w+' '" SOURCE_DIR
                            "/src' | tr '\\0' ' '")
                      .out;
    assert_contains(names, "fault_returned");
    assert_contains(names, "ecc_error_storm");
    for (const char *name; *(name = strsep(&names, " "));)
        if (!is_listed(name) && strcmp(name, "reported_verdict") != 0)
            fail_msg("%s is in no table", name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_check_has_a_name_of_its_own_and_a_summary),
        cmocka_unit_test(a_check_that_slows_the_gpu_runs_between_the_last_load_and_the_memory),
        cmocka_unit_test(every_code_has_a_name_of_its_own_and_spoils_a_pass),
        cmocka_unit_test(no_finding_that_asks_for_a_reset_or_a_replacement_is_just_a_warning),
        cmocka_unit_test(every_code_in_the_source_is_in_a_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
