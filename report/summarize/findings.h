/* A run's findings, in plain sentences. */
#pragma once

#include "report/output/json.h"
#include "report/summarize/summary.h"

/* A heading and a numbered list; nothing if there are no findings. */
bool findings_print(struct page *page, const struct run *run, struct error *error);

/* The list "findings". Failures show in stream_close. */
void findings_json(struct json_writer *json, const struct run *run);
