#include "capture/dictionary.h"

static const struct kind {
    enum name_space space;
    qtrace_id first_id;
    enum event_kind tag;
    const char *plural;
} KINDS[] = {
    [QTRACE_REGION] = {SPACE_REGION, FIRST_REGION_ID, 0, "region names"},
    [QTRACE_EXEC] = {SPACE_SLICE, FIRST_SLICE_ID, EVENT_EXEC, "categories and units"},
    [QTRACE_STALL] = {SPACE_SLICE, FIRST_SLICE_ID, EVENT_STALL, "categories and units"},
    [QTRACE_BUSY] = {SPACE_SLICE, FIRST_SLICE_ID, EVENT_BUSY, "categories and units"},
    [QTRACE_AMOUNT] = {SPACE_AMOUNT, FIRST_AMOUNT_ID, 0, "amount names"},
    [QTRACE_SITE] = {SPACE_SITE, FIRST_SITE_ID, 0, "sites"},
};

/* The name's id, or 0. */
static qtrace_id find_or_add(struct dictionary *dictionary, const struct kind *kind,
                             const char *text, size_t size, struct failure *failure) {
    struct names *names = &dictionary->names[kind->space];
    struct error ignored;
    uint32_t index = names_find(names, kind->tag, text, size);
    if (index != NO_INDEX)
        return kind->first_id + index;
    if (names->list.count == NAME_LIMITS[kind->space]) {
        failure_note(failure, 0, "a trace may have at most %zu %s", names->list.count,
                     kind->plural);
    } else if (dictionary->bytes + size > LIMIT_ALL_NAMES_BYTES) {
        failure_note(failure, 0, "a trace's names may take at most %d bytes",
                     LIMIT_ALL_NAMES_BYTES);
    } else if (!names_add(names, kind->tag, text, size, &index, &ignored)) {
        failure_note_memory(failure);
    } else {
        dictionary->bytes += size;
        if (kind->space == SPACE_SLICE)
            dictionary->slice_kinds[FIRST_SLICE_ID + index] = (uint8_t)kind->tag;
        dictionary->counts[kind->space] = index + 1;
        return kind->first_id + index;
    }
    return 0;
}

qtrace_id dictionary_define(struct dictionary *dictionary, qtrace_kind kind, const char *text,
                            struct failure *failure) {
    size_t size = text ? strnlen(text, LIMIT_NAME_BYTES + 1) : 0;
    qtrace_id id = 0;
    if ((unsigned)kind >= COUNT_OF(KINDS)) {
        failure_note(failure, 0, "%u is not a qtrace_kind", (unsigned)kind);
    } else if (size == 0) {
        failure_note(failure, 0, "a name must not be empty");
    } else if (size > LIMIT_NAME_BYTES) {
        failure_note(failure, 0, "the name '%.40s...' is longer than %d bytes", text,
                     LIMIT_NAME_BYTES);
    } else {
        pthread_mutex_lock(&dictionary->lock);
        id = find_or_add(dictionary, &KINDS[kind], text, size, failure);
        pthread_mutex_unlock(&dictionary->lock);
    }
    return id;
}

const char *dictionary_text(struct dictionary *dictionary, enum name_space space, uint32_t index) {
    pthread_mutex_lock(&dictionary->lock);
    const char *text = dictionary->names[space].list.items[index].text;
    pthread_mutex_unlock(&dictionary->lock);
    return text;
}

void dictionary_release(struct dictionary *dictionary) {
    for (size_t space = 0; space < NAME_SPACES; space++)
        names_release(&dictionary->names[space]);
}
