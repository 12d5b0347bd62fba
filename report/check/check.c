#include "report/check/check.h"

#include "report/output/csv_writer.h"
#include "report/output/json.h"
#include "report/output/table.h"

/* Text if it has any, or else a count. */
struct fact {
    const char *key, *text;
    int64_t count;
};

struct facts {
    struct fact items[19];
};

static struct facts gather(const struct contents *contents) {
    const struct profile *profile = contents->profile;
    const struct census *census = contents->census;
    char *const *description = contents->catalog->description;
    return (struct facts){{
        {"file", profile->file, UNKNOWN_COUNT},
        {"source", profile->source, UNKNOWN_COUNT},
        {"version", NULL, census->version},
        {"bytes", NULL, (int64_t)contents->bytes},
        {"producer", description[DESCRIPTION_PRODUCER], UNKNOWN_COUNT},
        {"command", description[DESCRIPTION_COMMAND], UNKNOWN_COUNT},
        {"workload", profile->workload, UNKNOWN_COUNT},
        {"machine", profile->machine.name, UNKNOWN_COUNT},
        {"cores", NULL, profile->cores},
        {"cycles", NULL, profile_total(profile)->cycles},
        {"regions", NULL, (int64_t)profile->regions.count - 1},
        {"sites", NULL, census->sites},
        {"blocks", NULL, census->blocks},
        {"damaged_blocks", NULL, census->lost_blocks},
        {"events", NULL, census->events},
        {"exec_slices", NULL, census->kinds[EVENT_EXEC]},
        {"stall_slices", NULL, census->kinds[EVENT_STALL]},
        {"busy_slices", NULL, census->kinds[EVENT_BUSY]},
        {"amounts", NULL, census->kinds[EVENT_AMOUNT]},
    }};
}

void contents_print(struct page *page, const struct contents *contents) {
    const struct profile *profile = contents->profile;
    struct facts facts = gather(contents);
    struct table table = {0};
    page_heading(page, "%s: %s, %s", profile->file, profile->format,
                 profile->complete ? "whole" : "INCOMPLETE OR DAMAGED");
    table_column(&table, "Fact", TABLE_TEXT);
    table_column(&table, "Value", TABLE_NAME);
    for (const struct fact *fact = facts.items; fact < facts.items + COUNT_OF(facts.items);
         fact++) {
        if (!fact->text && fact->count == UNKNOWN_COUNT)
            continue;
        table_text(&table, "%s", fact->key);
        table_text(&table, "%s", fact->text ? fact->text : number_grouped(fact->count).text);
    }
    table_print(&table, page);
}

void contents_json(struct stream *stream, const struct contents *contents) {
    struct facts facts = gather(contents);
    struct json_writer json = {.stream = stream};
    json_open_object(&json, NULL);
    json_put_count(&json, "schema", JSON_SCHEMA);
    json_put_flag(&json, "complete", contents->profile->complete);
    for (size_t i = 0; i < COUNT_OF(facts.items); i++) {
        if (facts.items[i].text)
            json_put_text(&json, facts.items[i].key, facts.items[i].text);
        else
            json_put_count(&json, facts.items[i].key, facts.items[i].count);
    }
    json_put_notes(&json, "notes", &contents->profile->notes);
    json_close_object(&json);
}

void contents_csv(struct stream *stream, const struct contents *contents) {
    struct facts facts = gather(contents);
    struct csv_writer csv = {.stream = stream};
    for (size_t i = 0; i < COUNT_OF(facts.items); i++)
        csv_put_text(&csv, facts.items[i].key);
    csv_put_text(&csv, "complete");
    csv_end_row(&csv);
    for (size_t i = 0; i < COUNT_OF(facts.items); i++) {
        if (facts.items[i].text)
            csv_put_text(&csv, facts.items[i].text);
        else
            csv_put_count(&csv, facts.items[i].count);
    }
    csv_put_flag(&csv, contents->profile->complete);
    csv_end_row(&csv);
}
