/*
 * What an engine decides from a report: which features to switch off, and which settings to choose. It may be a saved
 * report. None of this touches a GPU; any thread may call it.
 */
#ifndef GPUVET_SETTINGS_H
#define GPUVET_SETTINGS_H

#include "report.h"

GV_BEGIN_DECLS

/*
 * Stands for all that cannot be switched off: plain arithmetic, memory, 8-bit colour, every depth format at once,
 * answers that vary, a lost or unhealthy GPU.
 */
#define GV_FEATURE_CORE "core"

/* This struct never grows. */
typedef struct gv_failed_feature {
    /*
     * Vulkan's name of a feature, an extension, a format or a sample count, such as "shaderFloat16" or
     * "VK_FORMAT_BC7_UNORM_BLOCK"; "subgroups"; or GV_FEATURE_CORE.
     */
    char name[96];
    gv_failure failure; /* the first that names it */
} gv_failed_feature;

/*
 * The features that gave wrong answers, each once; false past the last one. Every failure is under some name, so the
 * GPU is fit for an engine that can switch all of them off, as far as it was tested. With a `device`, other devices'
 * failures are left out.
 */
GV_API bool gv_failed_feature_at(const gv_report *report, const gv_device *device, size_t index,
                                 gv_failed_feature *feature);

/* Whether that list has this name, in any letter case. A feature that was not tested has not failed. */
GV_API bool gv_feature_failed(const gv_report *report, const gv_device *device, const char *name);

/* Speeds from a few milliseconds of checked work. This struct never grows. */
typedef struct gv_rates {
    double flops;             /* in fp32; a multiply-add is two */
    double bytes_per_second;  /* of the device's memory */
    double texels_per_second; /* sampled */
    double pixels_per_second; /* drawn */
} gv_rates;

/* `quick` measures all four. Each is NaN if its check did not run, did not apply or was not right. */
GV_API gv_rates gv_device_rates(const gv_report *report, const gv_device *device);

GV_END_DECLS
#endif
