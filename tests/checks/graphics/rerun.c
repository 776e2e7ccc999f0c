/* Work that gave a wrong picture runs again. The fault layer cannot test this: it repeats its faults in a replay. */
#include "checks/common/harness.h"

#include "checks/graphics/vulkan/checks.h"

#include <gpuvet/settings.h>

static bool stays_wrong;

static void make_wrong_picture(gv_check_context *ctx)
{
    static const gv_bounded zero;
    gv_workspace *space = gv_open_workspace(ctx);
    gv_view texel = gv_stage(space, sizeof(uint32_t));
    gv_batch_fill(space->batch, texel, stays_wrong);
    assert_true(gv_run_workspace(space));
    *(uint32_t *)gv_view_data(texel) = 1;
    gv_found_picture found = {"a texel", "some_format", &gv_code_wrong_texel, GV_R32_UINT, 1, 1, gv_view_data(texel)};
    assert_false(gv_expect_picture_or_rerun(space, &found, (gv_expected_picture){1, 1, &zero}));
}

static const char *blamed(void)
{
    const gv_result *result = run_alone(make_wrong_picture);
    assert_outcome(result, GV_VERDICT_FAIL, "wrong_texel");
    return gv_fields_find(&result->findings[0]->evidence, "features")->text;
}

TEST(a_format_takes_the_blame_alone_only_if_the_same_picture_comes_again)
{
    stays_wrong = true;
    assert_string_equal(blamed(), "some_format");
    stays_wrong = false;
    assert_string_equal(blamed(), "some_format, " GV_FEATURE_CORE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_format_takes_the_blame_alone_only_if_the_same_picture_comes_again),
    };
    return cmocka_run_group_tests(tests, NULL, close_harness);
}
