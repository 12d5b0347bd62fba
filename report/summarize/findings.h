/* A run's findings, for people and as JSON. */
#pragma once

#include "analyze/findings/straggler.h"
#include "report/output/json.h"
#include "report/summarize/summary.h"

/* Takes the runs as the ranks of one job. */
bool findings_straggler(struct straggler *straggler, const struct run *runs, size_t count,
                        struct error *error);

/* Prints nothing if there are none. Of several runs, it prints only their straggler. */
bool findings_print(struct page *page, const struct run *runs, size_t count, struct error *error);

/* The key "findings", and its list. */
void findings_json(struct json_writer *json, const struct run *run,
                   const struct straggler *straggler);
