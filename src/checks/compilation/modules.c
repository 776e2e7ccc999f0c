/* Compiling a test kernel's GLSL, ahead of time where that is possible. */
#include "checks/compilation/modules.h"

#include "base/memory.h"
#include "os/clock.h"

#include <stdio.h>
#include <string.h>

typedef struct kept_module {
    const gv_allocator *allocator;
    const char *source;
    char define[32];
    gv_opt_level level;
    gv_module *module; /* NULL once it has been handed out */
    double seconds;
    struct kept_module *next;
} kept_module;

static void release_modules(void *first)
{
    for (kept_module *kept = first, *next; kept; kept = next) {
        next = kept->next;
        gv_module_destroy(kept->module);
        gv_release(kept->allocator, kept);
    }
}

static const gv_slot_kind modules_slot = {.release = release_modules};

static const char *define_of(const gv_test_kernel *subject)
{
    return subject->define ? subject->define : "";
}

gv_module *gv_test_module(gv_check_context *ctx, const gv_test_kernel *subject, gv_opt_level level, double *seconds)
{
    gv_module *module = NULL;
    if (!gv_tick(ctx))
        return NULL;
    for (kept_module *kept = *gv_slot(ctx, &modules_slot); kept; kept = kept->next) {
        if (kept->module && kept->source == subject->source && kept->level == level &&
            strcmp(kept->define, define_of(subject)) == 0) {
            module = kept->module;
            kept->module = NULL;
            *seconds += kept->seconds;
            return module;
        }
    }
    gv_compile_options options = {
        .size = sizeof options,
        .allocator = gv_allocator_of(ctx),
        .level = level,
        .defines = &subject->define,
        .define_count = subject->define != NULL,
    };
    double started = gv_now();
    gv_compile_glsl(subject->name, subject->source, strlen(subject->source), &options, &module, gv_error_of(ctx));
    *seconds += gv_now() - started;
    return module;
}

void gv_prepare_test_module(gv_check_context *ctx, const gv_test_kernel *subject, gv_opt_level level)
{
    void **slot = gv_slot(ctx, &modules_slot);
    kept_module *kept = gv_allocate(gv_allocator_of(ctx), 1, sizeof *kept);
    if (!kept)
        return;
    *kept = (kept_module){.allocator = gv_allocator_of(ctx), .source = subject->source, .level = level, .next = *slot};
    snprintf(kept->define, sizeof kept->define, "%s", define_of(subject));
    kept->module = gv_test_module(ctx, subject, level, &kept->seconds);
    *slot = kept;
}
