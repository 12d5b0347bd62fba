#include "report/output/csv_writer.h"

#include <math.h>

#include "analyze/model/profile.h"
#include "base/text/number.h"
#include "report/output/escape.h"

static struct buffer *start_cell(struct csv_writer *csv) {
    buffer_append(&csv->stream->buffer, ",", csv->has_cell);
    csv->has_cell = true;
    return &csv->stream->buffer;
}

void csv_put_text(struct csv_writer *csv, const char *text) {
    struct buffer *out = start_cell(csv);
    if (text)
        escape_csv(out, text);
}

void csv_put_count(struct csv_writer *csv, int64_t count) {
    buffer_append_text(start_cell(csv), count == UNKNOWN_COUNT ? "" : number_plain(count).text);
}

void csv_put_number(struct csv_writer *csv, double number) {
    buffer_append_text(start_cell(csv), isfinite(number) ? number_exact(number).text : "");
}

void csv_put_flag(struct csv_writer *csv, bool flag) {
    buffer_append_text(start_cell(csv), flag ? "true" : "false");
}

void csv_put_dotted(struct csv_writer *csv, const char *group, const char *name) {
    struct buffer title = {0};
    buffer_printf(&title, "%s.%s", group, name);
    csv_put_text(csv, buffer_text(&title));
    stream_release_text(csv->stream, &title);
}

void csv_end_row(struct csv_writer *csv) {
    buffer_append(&csv->stream->buffer, "\n", 1);
    csv->has_cell = false;
    stream_drain(csv->stream);
}

void csv_put_titles(struct csv_writer *csv, const char *const *titles, size_t count) {
    for (size_t i = 0; i < count; i++)
        csv_put_text(csv, titles[i]);
}
