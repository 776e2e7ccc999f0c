/* The command line that repeats a finding. It holds no text from a user or a driver, so it is safe to paste. */
#include "runner/replay.h"

#include <gpuvet/record.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "runner/catalog.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A hang is proved only after the longest silence that a worker is allowed, so a failure's replay gets that on top. */
static const double hang_margin_seconds = 70, software_hang_margin_seconds = 200;

typedef struct replay_line {
    char text[4096];
} replay_line;

GV_PRINTF(2, 3) static void append(replay_line *line, const char *format, ...)
{
    size_t length = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + length, sizeof line->text - length, format, arguments);
    va_end(arguments);
}

static bool is_made_of(const char *text, const char *characters)
{
    return text && text[0] && !text[strspn(text, characters)];
}

static bool shares_uuid(const gv_report *report, const gv_device *device)
{
    for (size_t i = 0; i < report->device_count; i++) {
        const gv_device *other = report->devices[i];
        if (other->index != device->index && other->uuid && strcmp(other->uuid, device->uuid) == 0)
            return true;
    }
    return false;
}

/*
 * An index changes when a GPU leaves or in another container, and a lent device's is always 0, so it comes last. A
 * GPU's MIG instances, which only CUDA offers, share its address.
 */
static void append_device(replay_line *line, const gv_device *device, const gv_report *report)
{
    bool by_uuid = is_made_of(device->uuid, "0123456789abcdef-") && !shares_uuid(report, device);
    if (is_made_of(device->pci, "0123456789abcdef:.") && (device->api || !by_uuid))
        append(line, "%s", device->pci);
    else if (by_uuid)
        append(line, "%s", device->uuid);
    else
        append(line, "%u", device->index);
}

static double timeout_seconds(const gv_options *options, const gv_result *result)
{
    double margin = hang_margin_seconds;
    for (size_t i = 0; i < result->report->device_count; i++)
        if (result->report->devices[i]->type == GV_DEVICE_SOFTWARE)
            margin = software_hang_margin_seconds;
    return ceil(options->timeout_seconds) + (result->verdict == GV_VERDICT_FAIL ? margin : 0);
}

/* A check of the host or of the group is repeated on the same devices. */
static void append_devices(replay_line *line, const gv_options *options, const gv_check *check, const gv_device *device,
                           const gv_report *report)
{
    if (device) {
        append(line, " --device ");
        append_device(line, device, report);
    }
    /* Whoever pastes the command may not have the job's mask, and must not reach other jobs' GPUs with it. */
    bool narrowed = options->devices || (check && check->info.scope == GV_SCOPE_GROUP);
    for (size_t i = 0; !device && narrowed && i < report->device_count; i++) {
        append(line, "%s", i ? "," : " --device ");
        append_device(line, report->devices[i], report);
    }
    if (!device && options->allow_software)
        append(line, " --allow-software");
    if (!device && options->expect_gpus)
        append(line, " --expect-gpus %u", options->expect_gpus);
}

void gv_result_set_replay(gv_result *result, const gv_options *options, const gv_device *device)
{
    gv_options given;
    if (!result || !result->finding_count || gv_copy_sized(&given, sizeof given, options, "gv_options", NULL))
        return;
    const gv_check *check = gv_find_check(result->id);
    replay_line line = {"gpuvet"};
    if (check)
        append(&line, " --only %s", check->info.id);
    append_devices(&line, &given, check, device, result->report);
    if (given.backend != GV_BACKEND_AUTO && gv_backend_name(given.backend))
        append(&line, " --backend %s", gv_backend_name(given.backend));
    if (given.preset != GV_PRESET_DEFAULT)
        append(&line, " --preset %s", gv_preset_name(given.preset));
    if (given.memory_bytes)
        append(&line, " --memory %" PRIu64 "M", given.memory_bytes / GV_MIB);
    if (given.memory_share > 0)
        append(&line, " --memory %g%%", given.memory_share * 100);
    if (check && check->flags & GV_CHECK_SUSTAINED && given.duration_seconds > 0)
        append(&line, " --duration %.3fs", fmax(gv_options_seconds(&given, &check->info, device), 0.001));
    if (given.timeout_seconds > 0)
        append(&line, " --timeout %.0fs", timeout_seconds(&given, result));
    if (given.baseline)
        append(&line, " --baseline BASELINE.json");
    bool reads_log = strcmp(result->id, "system.kernel_log") == 0;
    if (reads_log && given.log_since > 0)
        append(&line, " --since @%.0f", floor(given.log_since));
    if (reads_log && given.log_cursor)
        append(&line, " --log-cursor CURSOR");
    if (given.share)
        append(&line, " --share");
    if (given.spare_busy)
        append(&line, " --spare-busy");
    append(&line, " --seed %" PRIu64, given.seed);

    for (size_t i = 0; i < result->finding_count; i++)
        if (!result->findings[i]->replay)
            result->findings[i]->replay = gv_report_text(result->report, "%s", line.text);
}
