/* What `qprof check` prints: facts about a file, each under a key. */
#pragma once

#include "analyze/import/trace/census.h"
#include "report/output/page.h"

/* The first three are copies, which own nothing. */
struct contents {
    struct profile profile;
    struct census census;
    struct catalog catalog; /* all zero for a format that is not a trace */
    int64_t bytes, cycles, regions;
};

void contents_print(struct page *page, const struct contents *contents);
void contents_json(struct stream *stream, const struct contents *contents);
void contents_csv(struct stream *stream, const struct contents *contents);
