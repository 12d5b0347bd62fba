#include "report/check/check.h"

#include "report/output/fields.h"

#define AT(member) FIELD_AT(struct contents, member)
static const struct field FIELDS[] = {
    {"complete", AT(profile.complete), .only = TO_JSON},
    {"file", AT(profile.file)},
    {"source", AT(profile.source)},
    {"version", AT(census.version)},
    {"bytes", AT(bytes)},
    {"producer", AT(catalog.description[DESCRIPTION_PRODUCER])},
    {"command", AT(catalog.description[DESCRIPTION_COMMAND])},
    {"workload", AT(profile.workload)},
    {"machine", AT(profile.machine.name)},
    {"cores", AT(profile.cores)},
    {"cycles", AT(cycles)},
    {"regions", AT(regions)},
    {"sites", AT(census.sites)},
    {"blocks", AT(census.blocks)},
    {"damaged_blocks", AT(census.lost_blocks)},
    {"events", AT(census.events)},
    {"exec_slices", AT(census.kinds[EVENT_EXEC])},
    {"stall_slices", AT(census.kinds[EVENT_STALL])},
    {"busy_slices", AT(census.kinds[EVENT_BUSY])},
    {"amounts", AT(census.kinds[EVENT_AMOUNT])},
    {"complete", AT(profile.complete), .only = TO_CSV},
    {"levels", AT(census.kinds[EVENT_LEVEL])},
    {"flows_out", AT(census.kinds[EVENT_FLOW_OUT])},
    {"flows_in", AT(census.kinds[EVENT_FLOW_IN])},
    {0},
};

/* Each text or count that is known gets a row. */
void contents_print(struct page *page, const struct contents *contents) {
    const struct profile *profile = &contents->profile;
    struct table table = {0};
    page_heading(page, "%s: %s, %s", profile->file, profile->format,
                 profile->complete ? "whole" : "INCOMPLETE OR DAMAGED");
    table_column(&table, "Fact", TABLE_TEXT);
    table_column(&table, "Value", TABLE_NAME);
    for (const struct field *field = FIELDS; field->key; field++) {
        struct value value = field->get((const char *)contents + field->offset);
        bool is_text = value.kind == VALUE_TEXT && value.text;
        if (!is_text && (value.kind != VALUE_COUNT || value.count == UNKNOWN_COUNT))
            continue;
        table_text(&table, "%s", field->key);
        table_text(&table, "%s", is_text ? value.text : number_grouped(value.count).text);
    }
    table_print(&table, page);
}

void contents_json(struct stream *stream, const struct contents *contents) {
    struct json_writer json = {.stream = stream};
    json_open_report(&json);
    fields_json(&json, FIELDS, contents);
    json_close_report(&json, &contents->profile.notes);
}

void contents_csv(struct stream *stream, const struct contents *contents) {
    const void *records[] = {contents};
    struct sheet sheet;
    sheet_start(&sheet, stream, (const struct field *[]){FIELDS, NULL}, (const char *[]){NULL},
                records);
    sheet_line(&sheet, records);
}
