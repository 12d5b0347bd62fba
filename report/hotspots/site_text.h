/* What `hotspots` and `pipeline` share: their header, and how they show a site. */
#pragma once

#include "analyze/sites/site_profile.h"
#include "report/output/json.h"
#include "report/output/page.h"

#define NO_SITE_LABEL "(no site)"

/* A site's name, taken apart if it is "file:line" or "file:line: text". */
struct source_location {
    size_t file_size; /* 0 if the name has another form */
    int64_t line;
    const char *text; /* the whole name, in that case */
};

struct source_location site_location(const char *name);

/* Tables leave out a file's name that all sites share. */
struct site_labels {
    const struct site_profile *sites;
    size_t prefix_size;
};

const char *site_label(const struct site_labels *labels, uint32_t site);

/* Prints the run, the scope and its totals. */
struct site_labels site_view_header(struct page *page, const struct site_profile *sites);

/* Opens the report, with the same facts. */
void site_view_open_json(struct json_writer *json, const struct site_profile *sites);

/* Opens a row's object, with its site, executions and cycles. */
void site_row_open_json(struct json_writer *json, const struct site_profile *sites,
                        const struct site_row *row);
