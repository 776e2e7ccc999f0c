/* Putting a wrong answer down to an optional feature, which an engine can then switch off. */
#include "checks/common/features.h"

#include <gpuvet/record.h>
#include <gpuvet/settings.h>

#include <string.h>

static const char evidence_name[] = "features";

const char *gv_feature_for(gv_capabilities needs)
{
    while (needs & (needs - 1))
        needs &= needs - 1;
    return needs ? gv_capability_name(needs) : NULL;
}

static bool has_code(const gv_finding *finding, const gv_code *code)
{
    return strcmp(finding->code, code->name) == 0;
}

static const char *names_in(const gv_finding *finding)
{
    const gv_field *field = gv_fields_find(&finding->evidence, evidence_name);
    return field ? field->text : "";
}

static bool has_name(const gv_finding *finding, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = names_in(finding); *at; at += strcspn(at, ","), at += strspn(at, ", "))
        if (strcspn(at, ",") == length && strncmp(at, name, length) == 0)
            return true;
    return false;
}

static void add_name(gv_finding *finding, const char *name)
{
    const char *list = names_in(finding);
    if (!has_name(finding, name))
        gv_set_text(&finding->evidence, evidence_name, "%s%s%s", list, *list ? ", " : "", name);
}

bool gv_blames_feature(const gv_result *result, const char *feature)
{
    for (size_t i = 0; i < result->finding_count; i++)
        if (has_name(result->findings[i], feature))
            return true;
    return false;
}

void gv_blame_feature(gv_result *result, const gv_code *code, const char *feature)
{
    for (size_t i = result->finding_count; i-- > 0;)
        if (has_code(result->findings[i], code)) {
            add_name(result->findings[i], feature ? feature : GV_FEATURE_CORE);
            return;
        }
}

size_t gv_count_findings(const gv_result *result, const gv_code *code)
{
    size_t count = 0;
    for (size_t i = 0; i < result->finding_count; i++) {
        const gv_field *more = gv_fields_find(&result->findings[i]->evidence, "more_like_it");
        if (has_code(result->findings[i], code))
            count += 1 + (more ? (size_t)more->number : 0);
    }
    return count;
}
