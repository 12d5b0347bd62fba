#include "format/trace/losses.h"

#include <inttypes.h>

enum { MOST_LISTED = 5 };

static bool note_ending(const struct trace *trace, struct notes *notes, struct error *error) {
    if (!trace->has_end)
        return notes_add(notes, error,
                         "the trace has no end marker, so it was cut short or is still being "
                         "written; whatever follows its %zu whole blocks is missing",
                         trace->catalog.blocks.count);
    if (trace->ending == ENDING_INTERRUPTED)
        return notes_add(
            notes, error,
            "the run was interrupted, or packed from incomplete events; part of it is missing");
    const char *misuse = trace->catalog.description[DESCRIPTION_MISUSE];
    const char *count = trace->catalog.description[DESCRIPTION_REFUSED_EVENTS];
    if (misuse && count)
        return notes_add(notes, error,
                         "libqtrace was misused, and %.20s event%s left out or moved; first, %s",
                         count, strcmp(count, "1") == 0 ? " was" : "s were", misuse);
    if (misuse)
        return notes_add(notes, error, "libqtrace was misused: %s", misuse);
    if (trace->ending != ENDING_WHOLE)
        return notes_add(notes, error,
                         "the recording stopped at an error; the rest of the run is missing");
    return true;
}

static bool note_damage(const struct trace *trace, struct notes *notes, struct error *error) {
    if (trace->damaged_spots > 0)
        return notes_add(notes, error,
                         "the trace is damaged: %" PRIu64 " bytes in %" PRIu64
                         " place%s, from byte %" PRIu64 ", were passed over",
                         trace->damaged_bytes, trace->damaged_spots,
                         trace->damaged_spots == 1 ? "" : "s", trace->first_damaged_offset);
    if (trace->shifted)
        return notes_add(notes, error, "the trace is damaged: it has lost or gained whole records");
    return true;
}

static bool note_lost_block(const struct trace *trace, const struct block_entry *entry,
                            struct notes *notes, struct error *error) {
    const struct block_summary *block = &entry->summary;
    return notes_add(notes, error,
                     "core %" PRIu32 " is missing %" PRIu32 " events from cycle %" PRIu64
                     " to %" PRIu64 ": the block at byte %" PRIu64 " is damaged%s",
                     block->core, block->steps + block->amounts, block->first_cycle,
                     block->last_cycle, entry->offset,
                     trace->damaged_spots ? ", or its names are" : "");
}

static bool note_blocks(const struct trace *trace, struct notes *notes, struct error *error) {
    size_t losses = 0;
    uint64_t expected = 0;
    for (size_t i = 0; i < trace->catalog.blocks.count; i++) {
        const struct block_entry *entry = &trace->catalog.blocks.items[i];
        const struct block_summary *block = &entry->summary;
        if (i > 0 && entry[-1].summary.core != block->core)
            expected = 0;
        if (block->sequence != expected && ++losses <= MOST_LISTED &&
            !notes_add(notes, error,
                       "core %" PRIu32 " is missing %" PRIu64
                       " of its blocks before cycle %" PRIu64,
                       block->core, block->sequence - expected, block->first_cycle))
            return false;
        if (entry->lost && ++losses <= MOST_LISTED && !note_lost_block(trace, entry, notes, error))
            return false;
        expected = block->sequence + 1;
    }
    return losses <= MOST_LISTED ||
           notes_add(notes, error, "%zu more stretches are missing", losses - MOST_LISTED);
}

bool trace_note_losses(const struct trace *trace, struct notes *notes, bool *complete,
                       struct error *error) {
    size_t before = notes->count;
    bool ok = note_ending(trace, notes, error) && note_damage(trace, notes, error) &&
              note_blocks(trace, notes, error);
    if (notes->count > before)
        *complete = false;
    return ok;
}
