/*
 * The start and the end of every test program. gv_add_test has the linker route main and two of cmocka's functions
 * here.
 *
 *     test_FOLDER_NAME [PART...]    runs the tests whose names contain one of the PARTs, or all of them
 *
 * The exit status is 1 if a test failed. Otherwise it is 77 if one was skipped, which CTest shows as skipped.
 */
#include "support/support.h"

static char **wanted_parts;
static bool skipped;

static bool is_wanted(const char *name)
{
    for (char **part = wanted_parts; *part; part++)
        if (strstr(name, *part))
            return true;
    return !*wanted_parts;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names. */
int __real_main(int argc, char **argv);
__typeof__(_skip) __real__skip;
__typeof__(_cmocka_run_group_tests) __real__cmocka_run_group_tests;

int __wrap_main(int argc, char **argv)
{
    wanted_parts = argv + 1;
    return __real_main(argc, argv);
}

void __wrap__skip(const char *file, int line)
{
    skipped = true;
    __real__skip(file, line);
}

int __wrap__cmocka_run_group_tests(const char *group, const struct CMUnitTest *tests, size_t count,
                                   CMFixtureFunction set_up, CMFixtureFunction tear_down)
{
    struct CMUnitTest chosen[count];
    size_t chosen_count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_wanted(tests[i].name))
            chosen[chosen_count++] = tests[i];
    if (!chosen_count) {
        fprintf(stderr, "no test has such a name. This program has:\n");
        for (size_t i = 0; i < count; i++)
            fprintf(stderr, "  %s\n", tests[i].name);
        return EXIT_FAILURE;
    }
    if (__real__cmocka_run_group_tests(group, chosen, chosen_count, set_up, tear_down))
        return EXIT_FAILURE;
    return skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
