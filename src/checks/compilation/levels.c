/* Compiles one kernel at every optimization level, and holds each level's answers against the host's. */
#include "checks/compilation/levels.h"

#include "base/view/number.h"
#include "compiler/module.h"
#include "os/clock.h"

#include <string.h>

typedef struct attempt {
    gv_kernel *kernel;
    size_t errors, first_error;
    uint32_t found, digest; /* of the first wrong word, and of them all */
} attempt;

bool gv_have_compiler(gv_check_context *ctx)
{
    gv_error absence;
    if (gv_compiler_available(&absence))
        gv_skip(ctx, "%s", absence.message);
    return gv_ok(ctx);
}

static void release_module(void *module)
{
    gv_module_destroy(module);
}

/* The first compilation builds glslang's tables, which are no cost of a level's, and which its module keeps. */
static const gv_test_kernel empty = {.name = "empty", .source = "#version 450\nvoid main() {}\n"};

static void warm_up(gv_check_context *ctx)
{
    double seconds = 0;
    gv_defer(ctx, release_module, gv_test_module(ctx, &empty, GV_OPT_NONE, &seconds));
    gv_measure(ctx, seconds, "s", "start_seconds");
}

void gv_prepare_levels(gv_check_context *ctx, const gv_test_kernel *subject, bool first)
{
    if (first)
        gv_prepare_test_module(ctx, &empty, GV_OPT_NONE);
    for (gv_opt_level level = GV_OPT_NONE; level <= GV_OPT_SIZE; level++)
        gv_prepare_test_module(ctx, subject, level);
}

static gv_kernel *load(gv_check_context *ctx, const gv_test_kernel *subject, const gv_module *module,
                       gv_compile_times *times)
{
    gv_kernel_desc desc = {
        .spirv = &(gv_spirv){subject->name, module->words, module->word_count},
        .view_count = 1,
        .group_size = {GV_TEST_KERNEL_GROUP},
        .constants = {subject->constant},
    };
    double started = gv_now();
    gv_kernel *kernel = gv_load_kernel(ctx, &desc);
    times->driver += gv_now() - started;
    times->pipelines++;
    return kernel;
}

static bool is_right(const gv_test_kernel *subject, size_t word, uint32_t found)
{
    gv_tolerance tolerance = {.relative = subject->relative_error};
    return found == subject->expected[word] ||
           (word >= subject->first_float && gv_elements_match(GV_F32, &found, &subject->expected[word], tolerance));
}

static attempt run(gv_check_context *ctx, const gv_test_kernel *subject, gv_kernel *kernel)
{
    attempt result = {.kernel = kernel};
    uint32_t *answers = gv_view_data(subject->answers), arguments[] = {subject->salt, subject->invocations};
    /* What the last level left must not stand in for this one's answers. */
    for (size_t word = subject->first; gv_ok(ctx) && word < subject->end; word++)
        answers[word] = ~subject->expected[word];
    gv_launch launch = {
        .kernel = kernel,
        .views = {subject->answers},
        .groups = {subject->invocations / GV_TEST_KERNEL_GROUP},
        .arguments = arguments,
        .argument_bytes = sizeof arguments,
        .work = subject->invocations,
    };
    gv_dispatch(ctx, &launch);
    gv_finish(ctx);
    if (!gv_ok(ctx))
        return result;
    for (size_t word = subject->end; word-- > subject->first;) {
        if (is_right(subject, word, answers[word]))
            continue;
        result.errors++;
        result.first_error = word;
        result.found = answers[word];
        result.digest = gv_hash32(result.digest + (uint32_t)word) ^ answers[word];
    }
    return result;
}

/* A compiler's mistake repeats itself and spares some level. Anything else points at the device. */
static void judge(gv_check_context *ctx, const gv_test_kernel *subject, gv_opt_level level, attempt first,
                  bool some_level_is_right)
{
    gv_count_errors(ctx, first.errors);
    attempt again = run(ctx, subject, first.kernel);
    bool repeats = again.errors == first.errors && again.digest == first.digest;
    /* gv_expect would keep quiet if the check had been stopped since. */
    gv_finding *finding =
        gv_find(ctx, repeats && some_level_is_right ? &gv_code_levels_disagree : &gv_code_wrong_result,
                "At level %s, %zu of the %zu answers of the kernel %s were wrong%s.", gv_opt_name(level), first.errors,
                subject->end - subject->first, subject->name, repeats ? ", and the same ones again" : "");
    gv_fields *evidence = gv_evidence(finding);
    gv_set_text(evidence, "kernel", "%s", subject->name);
    gv_set_text(evidence, "level", "%s", gv_opt_name(level));
    gv_set_number(evidence, "errors", (double)first.errors);
    gv_set_number(evidence, "index", (double)first.first_error);
    gv_set_text(evidence, "expected", "0x%08x", subject->expected[first.first_error]);
    gv_set_text(evidence, "found", "0x%08x", first.found);
    gv_set_flag(evidence, "repeats", repeats);
}

static bool same_words(const gv_module *a, const gv_module *b)
{
    return a && a->word_count == b->word_count && memcmp(a->words, b->words, a->word_count * sizeof *a->words) == 0;
}

void gv_expect_levels_agree(gv_check_context *ctx, const gv_test_kernel *subject, gv_compile_times *times)
{
    if (!times->kernels++)
        warm_up(ctx);
    attempt attempts[GV_OPT_SIZE + 1] = {0};
    gv_module *previous = NULL;
    bool some_level_is_right = false;
    for (gv_opt_level level = GV_OPT_NONE; gv_ok(ctx) && level <= GV_OPT_SIZE; level++) {
        gv_module *module = gv_test_module(ctx, subject, level, &times->compiler[level]);
        if (!module)
            break;
        gv_kernel *kernel =
            same_words(previous, module) ? attempts[level - 1].kernel : load(ctx, subject, module, times);
        gv_module_destroy(previous);
        previous = module;
        attempts[level] = run(ctx, subject, kernel);
        some_level_is_right |= gv_ok(ctx) && !attempts[level].errors;
    }
    gv_module_destroy(previous);
    for (gv_opt_level level = GV_OPT_NONE; level <= GV_OPT_SIZE; level++)
        if (attempts[level].errors)
            judge(ctx, subject, level, attempts[level], some_level_is_right);
    gv_expect(ctx, some_level_is_right || gv_result_of(ctx)->verdict == GV_VERDICT_FAIL, &gv_code_nothing_verified,
              "No level of the kernel %s was compared.", subject->name);
}

void gv_report_compile_times(gv_check_context *ctx, const gv_compile_times *times)
{
    if (!gv_ok(ctx) || !times->pipelines)
        return;
    gv_measure(ctx, times->kernels, "", "kernels");
    gv_measure(ctx, times->driver / times->pipelines, "s", "pipeline_seconds");
    for (gv_opt_level level = GV_OPT_NONE; level <= GV_OPT_SIZE; level++)
        gv_measure(ctx, times->compiler[level] / times->kernels, "s", "compile_seconds.%s", gv_opt_name(level));
}
