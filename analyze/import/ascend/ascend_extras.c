#include "analyze/import/ascend/ascend_extras.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "analyze/metrics/rates.h"

enum { NAME_BYTES = 256, PREFIX_BYTES = sizeof "aic_" - 1 };

/* How a column's rows combine, by the first pattern that its name fits. Any other adds up. */
enum combining { NO_COUNTER, SUM, MEAN, LEAST, MOST };
static const struct {
    const char *glob;
    enum combining combining;
} PATTERNS[] = {
    {"*[ _]id", NO_COUNTER},
    {"*start?time*", NO_COUNTER},
    {"*shapes", NO_COUNTER},
    {"*types", NO_COUNTER},
    {"*formats", NO_COUNTER},
    {"*state", NO_COUNTER},
    {"*eligible", NO_COUNTER},
    {"memory?bound", NO_COUNTER},
    {"unnamed*", NO_COUNTER},
    {"min[ _]*", LEAST},
    {"max[ _]*", MOST},
    {"avg[ _]*", MEAN},
    {"ratio(%)", SUM},
    {"*ratio", MEAN},
    {"*[ _]rate*", MEAN},
    {"*(%)", MEAN},
    {"*/s)", MEAN},
    {"*block?dim", MOST},
    {"*block?num", MOST},
};

static enum combining combining_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
        if (fnmatch(PATTERNS[i].glob, name, FNM_CASEFOLD) == 0)
            return PATTERNS[i].combining;
    return SUM;
}

/* The pipes' times are known columns, but have no counter of their own. */
static bool is_taken(const struct csv_reader *reader, size_t place) {
    for (size_t column = 0; column < ASCEND_LAYOUT.column_count; column++)
        if (reader->places[column] == place)
            return column < ASCEND_FIRST_FIGURE
                       ? column != ASCEND_LOCAL_L2
                       : (column - ASCEND_FIRST_FIGURE) % ASCEND_TYPE_COLUMNS < ASCEND_FIGURES;
    return false;
}

static bool define_stored(struct counters *counters, const struct ascend_extra *extra,
                          const char *what, uint32_t *index, struct error *error) {
    char key[NAME_BYTES];
    snprintf(key, sizeof key, "column %zu %s", extra->place, what);
    if (!counters_define(counters, key, NULL, index, error))
        return false;
    counters->list.items[*index].rule = extra->rule;
    return true;
}

/* Adds the column to the counter of that name, unless a known column has the name. */
static bool define_shown(const struct ascend_extras *extras, struct counters *counters,
                         const struct ascend_extra *extra, const char *name, struct error *error) {
    uint32_t index;
    char key[NAME_BYTES] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof key; i++)
        key[i] = (char)(name[i] == ' ' ? '_' : tolower((unsigned char)name[i]));
    if (!counters_define(counters, key, name, &index, error))
        return false;
    struct counter *counter = &counters->list.items[index];
    if (index < extras->stored || counter->over.count == COUNTER_TERMS)
        return true;
    counter->rule = COUNTER_FORMULA;
    counter_sum_add(&counter->over, extra->sum, 1);
    counter_sum_add(&counter->under, extra->weight, 1);
    return true;
}

bool ascend_extras_define(struct ascend_extras *extras, struct counters *counters,
                          const struct csv_reader *reader, struct error *error) {
    for (size_t place = 0; place < reader->header_width; place++) {
        struct text name = csv_reader_cell(reader, place);
        enum combining combining = combining_of(name.bytes);
        if (name.size == 0 || combining == NO_COUNTER || is_taken(reader, place))
            continue;
        struct ascend_extra extra = {
            .place = place,
            .type = text_match((struct text){name.bytes, strcspn(name.bytes, "_ ")}, "aic|aiv"),
            .rule = combining == LEAST  ? COUNTER_LEAST
                    : combining == MOST ? COUNTER_MOST
                                        : COUNTER_SUM,
            .weight = NO_INDEX,
            .in_percent = text_ends_with(name, "(%)")};
        if (!define_stored(counters, &extra, "sum", &extra.sum, error) ||
            (combining == MEAN &&
             !define_stored(counters, &extra, "weight", &extra.weight, error)) ||
            !ARRAY_PUSH(&extras->columns, error, extra))
            return false;
    }
    extras->stored = counters->list.count;
    for (size_t i = 0; i < extras->columns.count; i++) {
        const struct ascend_extra *extra = &extras->columns.items[i];
        struct text name = csv_reader_cell(reader, extra->place);
        /* A name without a prefix stands for all types of core together. */
        if (!define_shown(extras, counters, extra, name.bytes, error) ||
            (extra->type > 0 && name.size > PREFIX_BYTES &&
             !define_shown(extras, counters, extra, name.bytes + PREFIX_BYTES, error)))
            return false;
    }
    return true;
}

/* Uses the file's decimal mark. If "4,000" is still ambiguous, a summed column holds counts. */
static bool read_cell(const struct csv_reader *reader, const struct ascend_extra *extra,
                      struct decimal *number) {
    struct text cell = text_trim(csv_reader_cell(reader, extra->place));
    enum decimal_status status =
        decimal_parse(cell, csv_reader_mark(reader, ASCEND_DURATION_US, false), number);
    if (status == DECIMAL_AMBIGUOUS && extra->weight == NO_INDEX)
        status = decimal_parse(cell, csv_reader_mark(reader, ASCEND_DURATION_US, true), number);
    if (extra->in_percent && text_ends_with(cell, "%"))
        number->exponent += 2;
    return status == DECIMAL_OK;
}

bool ascend_extras_add(const struct ascend_extras *extras, const struct csv_reader *reader,
                       const struct ascend_row *row, struct counter_values *values,
                       struct error *error) {
    for (size_t i = 0; i < extras->columns.count; i++) {
        const struct ascend_extra *extra = &extras->columns.items[i];
        double weight = extra->type > 0 ? row->types[extra->type].weight : row->weight;
        struct decimal number;
        if (weight == 0 || !read_cell(reader, extra, &number))
            continue;
        if (values->count < extras->stored && !counter_values_extend(values, extras->stored, error))
            return false;
        double value = decimal_to_double(number), *sum = &values->items[extra->sum];
        if (extra->weight != NO_INDEX) {
            weight = isnan(weight) ? row->weight : weight;
            value *= weight;
            values->items[extra->weight] = counter_add_known(values->items[extra->weight], weight);
        }
        *sum = counter_combine(extra->rule, *sum, value);
    }
    return true;
}

void ascend_extras_hide_text(const struct ascend_extras *extras, struct profile *profile) {
    for (size_t i = extras->stored; extras->columns.count > 0 && i < profile->counters.list.count;
         i++)
        if (isnan(rates_counter(profile, profile_total(profile), (uint32_t)i)))
            profile->counters.list.items[i].name = NULL;
}
