/* Names damage to copied data by what was seen of it. */
#include "checks/common/copies.h"

#include <string.h>

gv_damage gv_measure_damage(const uint32_t *expected, const uint32_t *found, size_t words)
{
    gv_damage damage = {0};
    if (memcmp(expected, found, words * sizeof *found) == 0)
        return damage;
    for (size_t i = 0; i < words; i++) {
        if (expected[i] != found[i] && damage.words++ == 0)
            damage.first = i;
        damage.bits += gv_count_bits(expected[i] ^ found[i]);
    }
    return damage;
}

static void report(gv_check_context *ctx, const gv_code *code, gv_damage damage, const char *what, const char *outcome)
{
    gv_finding *finding = gv_find(ctx, code, "A copy of %s had %zu wrong bit%s in %zu word%s, %s.", what, damage.bits,
                                  damage.bits == 1 ? "" : "s", damage.words, damage.words == 1 ? "" : "s", outcome);
    gv_fields *evidence = gv_blame_device(ctx, finding);
    gv_set_number(evidence, "errors", (double)damage.words);
    gv_set_number(evidence, "first_offset", (double)(damage.first * sizeof(uint32_t)));
    gv_count_errors(ctx, damage.words);
}

void gv_report_damaged_copy(gv_check_context *ctx, gv_damage damage, const char *what)
{
    report(ctx, damage.bits == 1 ? &gv_code_transient_wrong_result : &gv_code_transfer_corrupt, damage, what,
           "which another copy had right");
}

bool gv_check_round_trip(gv_check_context *ctx, gv_view stored, const uint32_t *sent, const uint32_t *returned,
                         const char *what)
{
    size_t words = gv_view_size(stored);
    gv_damage damage = gv_ok(ctx) ? gv_measure_damage(sent, returned, words) : (gv_damage){0};
    if (!damage.words)
        return gv_ok(ctx);
    uint32_t *again = gv_scratch(ctx, words, sizeof *again);
    if (!again || !gv_upload(ctx, stored, sent) || !gv_download(ctx, again, stored))
        report(ctx, &gv_code_wrong_result, damage, what, "and could not be repeated");
    else if (again[damage.first] != sent[damage.first])
        report(ctx, &gv_code_wrong_result, damage, what, "and another was wrong in the same place");
    else
        gv_report_damaged_copy(ctx, damage, what);
    return false;
}
