/*
 * Finding out what kind of fault made a sweep fail, by experiments on its first wrong word. Each experiment sweeps the
 * whole region, because a cache would answer for a word that was written and read alone.
 */
#include "checks/memory/diagnosis.h"

#include "checks/memory/codes.h"

typedef struct inquiry {
    gv_check_context *ctx;
    gv_region *region;
    const gv_failed_sweep *failure;
    gv_wrong_word suspect;
    gv_diagnosis diagnosis;
} inquiry;

/* Through the copy engine, which shares little with the kernel's way to memory. */
static gv_vector read_vector(inquiry *self, gv_wrong_word at)
{
    gv_vector value = {0};
    gv_view chunk = gv_buffer_view(self->region->chunks[at.chunk], GV_U32);
    gv_download(self->ctx, &value, gv_view_part(chunk, at.word / 4 * 4, 4));
    return value;
}

static uint32_t read_suspect(inquiry *self)
{
    return read_vector(self, self->suspect).words[self->suspect.word % 4];
}

/*
 * Which wrong words the kernel keeps as samples depends on the sweep's shape, and on which workgroups come first. It
 * always knows where the lowest is, and leaves that as it was. So reading it makes a finding's address repeatable.
 */
static void sample_lowest_word(inquiry *self, gv_sweep_result *tally, gv_pattern held)
{
    const gv_region *region = self->region;
    uint64_t offset = tally->first_offset;
    if (offset >= gv_min(region->bytes, gv_region_offset(region, tally->samples->chunk, tally->samples->word)))
        return;
    gv_wrong_word lowest = {0};
    while (offset >= region->chunks[lowest.chunk]->bytes)
        offset -= region->chunks[lowest.chunk++]->bytes;
    lowest.word = (uint32_t)(offset / sizeof(uint32_t));
    uint32_t vectors = (uint32_t)(region->chunks[lowest.chunk]->bytes / sizeof(gv_vector)), lane = lowest.word % 4;
    lowest.expected = gv_pattern_at(held, (gv_vector_address){lowest.chunk, lowest.word / 4}, vectors).words[lane];
    lowest.found = read_vector(self, lowest).words[lane];
    if (gv_ok(self->ctx) && lowest.found != lowest.expected)
        gv_keep_wrong_word(tally, lowest);
}

static void fill(inquiry *self, gv_pattern pattern)
{
    gv_run_sweep(self->ctx, self->region, (gv_sweep){.writes = true, .next = pattern});
}

static gv_sweep_result verify(inquiry *self, gv_pattern pattern)
{
    return gv_run_sweep(self->ctx, self->region, (gv_sweep){.verifies = true, .held = pattern});
}

/* Whole stretches of memory in which nearly every word is wrong, and that make up a good part of all of it. */
static bool is_vast(const gv_sweep_result *tally, const gv_region *region)
{
    uint64_t wrong_bytes = tally->errors * sizeof(uint32_t);
    return wrong_bytes >= gv_max(region->bytes / 32, GV_MIB / 2) && wrong_bytes >= tally->span_bytes / 4 * 3;
}

/* For a word that is wrong in many bits: it may be another address's. */
static const gv_code *examine_addresses(inquiry *self)
{
    gv_pattern pattern = gv_address_pattern(gv_random(self->ctx));
    fill(self, pattern);
    gv_sweep_result tally = verify(self, pattern);
    self->diagnosis.repeats = tally.errors > 0;
    if (!tally.sample_count)
        return &gv_code_memory_burst;

    sample_lowest_word(self, &tally, pattern);
    gv_vector_address twin;
    gv_wrong_word first = tally.samples[0];
    gv_vector value = read_vector(self, first);
    bool aliased = gv_pattern_origin(pattern.salt, value, &twin) && twin.chunk < self->region->chunk_count &&
                   (twin.chunk != first.chunk || twin.vector != first.word / 4);
    bool vast = is_vast(&tally, self->region);
    if (!gv_ok(self->ctx) || !(aliased || vast))
        return &gv_code_memory_burst;
    self->diagnosis.tally = tally;
    self->diagnosis.reread = value.words[first.word % 4];
    self->diagnosis.has_twin = aliased;
    if (aliased)
        self->diagnosis.twin_offset = gv_region_offset(self->region, twin.chunk, twin.vector * 4 + first.word % 4);
    return vast ? &gv_code_memory_fake_capacity : &gv_code_memory_aliased;
}

/* Every word gets the suspect's bit as it should be, and twice, so that no neighbour differs or changes. */
static bool is_stuck(inquiry *self)
{
    uint32_t bits = self->suspect.expected ^ self->suspect.found;
    gv_pattern solid = {.word = self->suspect.expected & bits & -bits ? UINT32_MAX : 0};
    fill(self, solid);
    fill(self, solid);
    return verify(self, solid).errors && (read_suspect(self) ^ solid.word) & bits;
}

static bool fails_again(inquiry *self, gv_pattern before, double wait_seconds)
{
    fill(self, before);
    fill(self, self->failure->sweep.held);
    gv_pause(self->ctx, wait_seconds);
    gv_sweep_result tally = gv_run_sweep(self->ctx, self->region, self->failure->sweep);
    uint64_t offset = gv_region_offset(self->region, self->suspect.chunk, self->suspect.word);
    return tally.errors && tally.first_offset <= offset && offset <= tally.last_offset;
}

static const gv_code *examine_cell(inquiry *self)
{
    self->diagnosis.repeats = true;
    if (is_stuck(self))
        return &gv_code_memory_stuck_bit;
    /* What a check's first pattern replaced is unknown, so the worst case is tried too: every bit changing. */
    const gv_failed_sweep *failure = self->failure;
    if (fails_again(self, failure->before, 0) || fails_again(self, gv_inverse_pattern(failure->sweep.held), 0))
        return &gv_code_memory_coupling;
    if (fails_again(self, failure->before, 1.5 * failure->held_seconds))
        return &gv_code_memory_retention;
    self->diagnosis.repeats = false;
    return self->diagnosis.reread == self->suspect.expected ? &gv_code_memory_read_error : &gv_code_memory_transient;
}

gv_diagnosis gv_diagnose_memory(gv_check_context *ctx, gv_region *region, const gv_failed_sweep *failure)
{
    const gv_diagnosis unknown = {.code = &gv_code_memory_error, .tally = failure->tally};
    if (!failure->tally.sample_count)
        return unknown;
    inquiry self = {ctx, region, failure, .diagnosis = unknown};
    sample_lowest_word(&self, &self.diagnosis.tally, failure->sweep.held);
    self.suspect = self.diagnosis.tally.samples[0];
    self.diagnosis.reread = read_suspect(&self);
    self.diagnosis.was_reread = true;

    bool many_bits = gv_count_bits(self.suspect.expected ^ self.suspect.found) > 2;
    /* Two plain patterns can differ in a single bit, so a run of wrong words is suspect too. */
    bool many_words = failure->tally.errors >= 4 && failure->tally.span_bytes <= 2 * 4 * failure->tally.errors;
    self.diagnosis.code = many_bits || many_words ? examine_addresses(&self) : examine_cell(&self);
    return gv_ok(ctx) ? self.diagnosis : unknown;
}
