/* All of gpuvet's checks, and the options that select among them. */
#ifndef GV_RUNNER_CATALOG_H
#define GV_RUNNER_CATALOG_H

#include "checks/common/check.h"

enum {
    GV_MAX_CHECKS = 256
};

/* Fills in the checks in running order, and returns how many there are. */
size_t gv_list_checks(const gv_check *checks[GV_MAX_CHECKS]);

/* NULL if the id is not of one of gpuvet's checks. */
const gv_check *gv_find_check(const char *id);

bool gv_is_in_category(const char *id, gv_category category);

/* Not for a user's check. */
bool gv_is_cuda_check(const gv_check *check);

/* Whether `only` or a category's switch asks for the check, rather than just the preset. */
bool gv_options_name(const gv_options *options, const gv_check_info *check);

#endif
