/* All of gpuvet's checks and finding codes, from the lists that the build gathers. */
#include "runner/catalog.h"

#include "base/numbers.h"

#include <string.h>

#define ENTRY(name) extern const gv_check_list gv_checks_##name;
#include "check_lists.inc"
#undef ENTRY

static const gv_check_list *const lists[] = {
#define ENTRY(name) &gv_checks_##name,
#include "check_lists.inc" /* NOLINT(readability-duplicate-include) */
#undef ENTRY
};

/*
 * Light checks come first, so that a broken GPU is known early, and compilation and CUDA late enough for their kernels
 * to have been compiled meanwhile. Memory follows the burn, while the chips are hot, and recovery follows memory, whose
 * claim leaves it little to exhaust.
 */
static const gv_category running_order[] = {
    GV_CATEGORY_SYSTEM, GV_CATEGORY_DEVICE,   GV_CATEGORY_STREAMS,   GV_CATEGORY_PROFILING, GV_CATEGORY_COMPILATION,
    GV_CATEGORY_CUDA,   GV_CATEGORY_GRAPHS,   GV_CATEGORY_TENSOR,    GV_CATEGORY_GRAPHICS,  GV_CATEGORY_WORKLOAD,
    GV_CATEGORY_MEMORY, GV_CATEGORY_RECOVERY, GV_CATEGORY_MULTI_GPU,
};

const char *gv_category_name(gv_category category)
{
    static const char *const names[] = {"system",    "device",   "compilation", "memory",   "streams",
                                        "multi-gpu", "recovery", "profiling",   "workload", "tensor",
                                        "cuda",      "graphs",   "graphics"};
    return (size_t)category < GV_COUNT(names) ? names[category] : NULL;
}

const char *gv_preset_name(gv_preset preset)
{
    static const char *const names[] = {"default", "quick", "full", "health"};
    return (size_t)preset < GV_COUNT(names) ? names[preset] : NULL;
}

bool gv_is_in_category(const char *id, gv_category category)
{
    const char *name = gv_category_name(category);
    size_t length = strlen(name);
    return strncmp(id, name, length) == 0 && id[length] == '.';
}

/* Apart from the system's, which only read, only CUDA's checks work on a device without a back end. */
bool gv_is_cuda_check(const gv_check *check)
{
    return check->flags & GV_CHECK_WITHOUT_BACKEND && !gv_is_in_category(check->info.id, GV_CATEGORY_SYSTEM);
}

static size_t append_category(const gv_check **checks, size_t count, gv_category category, bool after_loads)
{
    for (size_t i = 0; i < GV_COUNT(lists); i++)
        for (const gv_check *const *check = lists[i]->checks; check && *check && count < GV_MAX_CHECKS; check++)
            if (gv_is_in_category((*check)->info.id, category) &&
                (bool)((*check)->flags & GV_CHECK_AFTER_LOADS) == after_loads)
                checks[count++] = *check;
    return count;
}

size_t gv_list_checks(const gv_check *checks[GV_MAX_CHECKS])
{
    size_t count = 0;
    for (size_t i = 0; i < GV_COUNT(running_order); i++) {
        count = append_category(checks, count, running_order[i], false);
        for (size_t j = 0; running_order[i] == GV_CATEGORY_WORKLOAD && j < GV_COUNT(running_order); j++)
            count = append_category(checks, count, running_order[j], true);
    }
    return count;
}

const gv_check *gv_find_check(const char *id)
{
    for (size_t i = 0; i < GV_COUNT(lists); i++)
        for (const gv_check *const *check = lists[i]->checks; check && *check; check++)
            if (strcmp((*check)->info.id, id) == 0)
                return *check;
    return NULL;
}

const gv_check_info *gv_check_at(size_t index)
{
    const gv_check *checks[GV_MAX_CHECKS];
    return index < gv_list_checks(checks) ? &checks[index]->info : NULL;
}

const gv_code *gv_code_at(size_t index)
{
    for (size_t i = 0; i < GV_COUNT(lists); i++)
        for (const gv_code *const *code = lists[i]->codes; code && *code; code++)
            if (index-- == 0)
                return *code;
    return NULL;
}

const gv_code *gv_find_code(const char *name)
{
    const gv_code *code;
    for (size_t i = 0; (code = gv_code_at(i)); i++)
        if (strcmp(code->name, name) == 0)
            break;
    return code;
}
