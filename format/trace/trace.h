/* An open trace: its catalog, and what is wrong with it. format/trace/scan.h reads the blocks, and
 * format/trace/losses.h puts the damage into words. */
#pragma once

#include "base/source.h"
#include "format/trace/catalog.h"

struct trace {
    const struct source *source;
    struct catalog catalog; /* blocks are in order of core, then of sequence */
    unsigned version;
    bool has_end;
    uint64_t ending; /* an enum trace_ending, if it has an end */
    bool shifted;    /* the end is not where it was written */
    /* Stretches that are not valid records. Damaged blocks are marked in the index instead. */
    uint64_t damaged_spots, damaged_bytes, first_damaged_offset;
};

/* Whether the source is a trace, even one whose first bytes are cut off or damaged. */
bool trace_recognise(const struct source *source);

/* Reads everything but the blocks, by the index where that is sound. Damage is not an error.
 * `source` must outlive the trace. Close it whatever the result. */
bool trace_open(struct trace *trace, const struct source *source, struct error *error);
void trace_close(struct trace *trace);

/* Reports a block whose checksum is right but whose numbers are impossible. Returns false. */
bool trace_refuse_block(const struct trace *trace, const struct block *block, struct error *error);

static inline const char *trace_name(const struct trace *trace, enum name_space space,
                                     uint32_t index) {
    return trace->catalog.names[space].items[index].text;
}
