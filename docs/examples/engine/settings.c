/* The engine's settings, and how it chooses them from gpuvet's reports. */
#include "settings.h"

engine_settings engine_choose_settings(const gv_report *report)
{
    gv_rates rates = gv_device_rates(report, report->devices[0]);
    printf("rates: %.3g FLOP/s, %.3g B/s, %.3g texels/s, %.3g pixels/s\n", rates.flops, rates.bytes_per_second,
           rates.texels_per_second, rates.pixels_per_second);
    /* A rate that is unknown is NaN, which is not greater than anything. */
    bool fast = rates.flops > 5e12 && rates.bytes_per_second > 2e11 && rates.texels_per_second > 1e11 &&
                rates.pixels_per_second > 3e10;
    return (engine_settings){fast ? "high" : "low", .subgroups = true, .half_floats = true, .hdr = true, .bc7 = true};
}

/* The verdict `fail` hides whether something else was left untested. */
static bool was_tested(const gv_report *report)
{
    const gv_device *device = report->devices[0];
    bool tested = report->verdict != GV_VERDICT_INCOMPLETE;
    for (size_t i = 0; i < device->result_count; i++)
        tested &= device->results[i]->verdict != GV_VERDICT_INCOMPLETE;
    return tested;
}

bool engine_adapt_settings(engine_settings *settings, const gv_report *report)
{
    gv_failed_feature failed;
    for (size_t i = 0; gv_failed_feature_at(report, NULL, i, &failed); i++)
        printf("wrong answers from: %s (%s)\n", failed.name, failed.failure.result->id);

    /* Name every format and optional feature that your engine uses. Only the others can be ignored. */
    settings->subgroups &= !gv_feature_failed(report, NULL, "subgroups");
    settings->half_floats &= !gv_feature_failed(report, NULL, "shaderFloat16");
    settings->hdr &= !gv_feature_failed(report, NULL, "VK_FORMAT_R16G16B16A16_SFLOAT");
    settings->bc7 &= !gv_feature_failed(report, NULL, "VK_FORMAT_BC7_UNORM_BLOCK");
    bool can_draw = !gv_feature_failed(report, NULL, "VK_FORMAT_R32_UINT");
    return can_draw && was_tested(report) && !gv_feature_failed(report, NULL, GV_FEATURE_CORE);
}

static const char *state(bool on)
{
    return on ? "on" : "off";
}

void engine_print_settings(const engine_settings *settings)
{
    printf("quality: %s, subgroups: %s, fp16: %s, HDR: %s, BC7: %s\n", settings->quality, state(settings->subgroups),
           state(settings->half_floats), state(settings->hdr), state(settings->bc7));
}
