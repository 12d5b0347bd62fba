/* What `qprof check` prints: facts about a file, each under a key. */
#pragma once

#include "analyze/import/trace/census.h"
#include "report/output/page.h"

struct contents {
    const struct profile *profile;
    const struct census *census;
    const struct catalog *catalog; /* all zero for a format that is not a trace */
    uint64_t bytes;
};

void contents_print(struct page *page, const struct contents *contents);
void contents_json(struct stream *stream, const struct contents *contents);
void contents_csv(struct stream *stream, const struct contents *contents);
