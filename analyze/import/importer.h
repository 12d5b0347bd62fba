/* What an input format provides, and the helpers that all formats share. */
#pragma once

#include "analyze/import/load.h"
#include "analyze/model/builder.h"

struct csv_layout;

enum { MOST_MARK_BYTES = 64 };

/* One input format. A new one is a folder in analyze/import/, and a row in load.c. */
struct importer {
    const char *source, *format; /* as in struct profile */
    /* Any of the three: a test of the file's start, its CSV header, or text in some line. */
    bool (*recognise)(const struct source *source);
    const struct csv_layout *layout;
    const char *mark;
    bool streams; /* it reads a source that is still compressed, and reports a cut itself */
    /* Calls load_context, then fills the profile through analyze/model/builder.h. */
    bool (*read)(struct profile *profile, const struct source *source,
                 const struct load_options *options, struct error *error);
};

extern const struct importer TRACE_IMPORTER, CHIMERA_JSON_IMPORTER, CHIMERA_LOG_IMPORTER,
    ASCEND_IMPORTER, NSIGHT_IMPORTER, GEM5_IMPORTER, CHROME_IMPORTER;

/* Sets the profile's machine and bucket maps from the options and from the JSON that the input
 * embeds, either of which may be NULL. */
bool load_context(struct profile *profile, const struct load_options *options, const char *machine,
                  const char *buckets, struct error *error);

/* For a profile that has a `device_name`: takes that device's built-in description, with the user's
 * settings, unless the user names a machine. */
bool load_device(struct profile *profile, const struct load_options *options, struct error *error);

/* Counts a bad line, and notes it if it is among the first few. `problem` names the file and the
 * line; `outcome` says what was done about it. */
bool note_bad_line(uint64_t *count, struct profile *profile, const struct error *problem,
                   const char *outcome, struct error *error);

/* Notes how many more there were. `what` follows the number: "rows are left out". */
bool note_more_bad_lines(uint64_t count, struct profile *profile, const char *what,
                         struct error *error);
