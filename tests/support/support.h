/* What every test needs: cmocka, scratch files, outside data, and an allocator that counts and fails. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <gpuvet/status.h>

#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cmocka leaves a failed test by longjmp, which the static analyzer cannot see. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef fail
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define fail() abort()
#endif

/* A test program's status if a test was skipped and none failed. */
enum {
    EXIT_SKIPPED = 77
};

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);

/* Formatted text that lives until the test program ends. */
char *format_text(const char *format, ...) GV_PRINTF(1, 2);

/* A stream that writes to memory. Ending it gives its text, which lives until the test program ends. */
FILE *begin_capture(void);
char *end_capture(void);

/* A folder that is removed when the test program ends, and a path in it. */
const char *scratch_folder(void);
const char *scratch_path(const char *name);

/* Writes a scratch file, making its folders, and returns its path. */
const char *write_scratch(const char *name, const char *text);

size_t occurrences(const char *text, const char *part);

/* A whole file, which must exist. It lives until the test program ends. */
char *read_file(const char *path);

/* A file of the outside data in ../shared. Skips the test, saying why, if it is absent. */
const char *shared_path(const char *name);

/* Hand `&counting.allocator` to the library. Safe on several threads. */
typedef struct counting_allocator {
    gv_allocator allocator;
    _Atomic size_t calls, live;
    size_t failing_call; /* counted from 1; 0 for none */
} counting_allocator;

void start_counting(counting_allocator *counting, size_t failing_call);

#endif
