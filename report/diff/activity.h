/* How the devices' time changed. Each does nothing unless both whole runs have start times. */
#pragma once

#include "analyze/diff/diff.h"
#include "report/output/json.h"
#include "report/output/page.h"

/* Names the part that changed most in the same direction as the run. */
void diff_append_activity_cause(struct buffer *line, const struct diff *diff);

void diff_print_activity(struct page *page, const struct diff *diff);

/* The key "activity": the change of each part, or null. */
void diff_activity_json(struct json_writer *json, const struct diff *diff);
