/* Putting a wrong answer down to an optional feature, which an engine can then switch off. See gpuvet/settings.h. */
#ifndef GV_CHECKS_COMMON_FEATURES_H
#define GV_CHECKS_COMMON_FEATURES_H

#include "checks/common/check.h"

/* The name of the most particular of these capabilities, which is the highest. NULL for none. */
const char *gv_feature_for(gv_capabilities needs);

/*
 * Adds a name to the `features` of the newest finding with this code, which also stands for those that were only
 * counted. NULL is GV_FEATURE_CORE.
 */
void gv_blame_feature(gv_result *result, const gv_code *code, const char *feature);

/* Whether any of the result's findings has that name. */
bool gv_blames_feature(const gv_result *result, const char *feature);

/* With those that were only counted. */
size_t gv_count_findings(const gv_result *result, const gv_code *code);

#endif
