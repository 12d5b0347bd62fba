#include "capture/dictionary.h"

#include <stdio.h>

static const struct kind {
    enum name_space space;
    qtrace_id first_id;
    uint32_t tag;
    const char *plural;
} KINDS[] = {
    [QTRACE_REGION] = {SPACE_REGION, FIRST_REGION_ID, 0, "region names"},
    [QTRACE_EXEC] = {SPACE_SLICE, FIRST_SLICE_ID, EVENT_EXEC, "categories and units"},
    [QTRACE_STALL] = {SPACE_SLICE, FIRST_SLICE_ID, EVENT_STALL, "categories and units"},
    [QTRACE_BUSY] = {SPACE_SLICE, FIRST_SLICE_ID, EVENT_BUSY, "categories and units"},
    [QTRACE_AMOUNT] = {SPACE_AMOUNT, FIRST_AMOUNT_ID, 0, "amount names"},
    [QTRACE_SITE] = {SPACE_SITE, FIRST_SITE_ID, 0, "sites"},
    [QTRACE_LEVEL] = {SPACE_LEVEL, FIRST_LEVEL_ID, 0, "level names"},
    [QTRACE_FLOW] = {SPACE_FLOW, FIRST_FLOW_ID, 0, "flow names"},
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

/* Gives the name's size, or 0 if it cannot be one. */
static size_t check_name(const char *text, struct failure *failure) {
    size_t size = text ? strnlen(text, LIMIT_NAME_BYTES + 1) : 0;
    if (size == 0)
        failure_note(failure, 0, "a name must not be empty");
    else if (size > LIMIT_NAME_BYTES)
        failure_note(failure, 0, "the name '%.40s...' is longer than %d bytes", text,
                     LIMIT_NAME_BYTES);
    return size <= LIMIT_NAME_BYTES ? size : 0;
}

qtrace_id dictionary_define(struct dictionary *dictionary, qtrace_kind kind, const char *text,
                            struct failure *failure) {
    if ((unsigned)kind >= COUNT_OF(KINDS)) {
        failure_note(failure, 0, "%u is not a qtrace_kind", (unsigned)kind);
        return 0;
    }
    size_t size = check_name(text, failure);
    pthread_mutex_lock(&dictionary->lock);
    qtrace_id id = size ? find_or_add(dictionary, &KINDS[kind], text, size, failure) : 0;
    pthread_mutex_unlock(&dictionary->lock);
    return id;
}

static qtrace_id add_operator(struct dictionary *dictionary, const char *name, size_t name_size,
                              const char *lines, size_t size, struct failure *failure) {
    struct kind region = KINDS[QTRACE_REGION];
    struct error ignored;
    if (!names_add(&dictionary->descriptions, 0, lines, size, &region.tag, &ignored)) {
        failure_note_memory(failure);
        return 0;
    }
    region.tag++; /* 0 is for regions without a description */
    qtrace_id id = find_or_add(dictionary, &region, name, name_size, failure);
    if (id)
        find_or_add(dictionary,
                    &(struct kind){SPACE_OPERATOR, 0, id - FIRST_REGION_ID, "operators"}, lines,
                    size, failure);
    return id;
}

qtrace_id dictionary_define_operator(struct dictionary *dictionary, const char *name,
                                     const char *type, const char *shape, const char *fused,
                                     struct failure *failure) {
    char lines[LIMIT_NAME_BYTES + 2];
    if (strchr(type, '\n') || strchr(shape, '\n')) {
        failure_note(failure, 0, "an operator's type and shape must each be one line");
        return 0;
    }
    snprintf(lines, sizeof lines, "%s\n%s\n%s", type, shape, fused);
    size_t name_size = check_name(name, failure), size = check_name(lines, failure);
    pthread_mutex_lock(&dictionary->lock);
    qtrace_id id =
        name_size && size ? add_operator(dictionary, name, name_size, lines, size, failure) : 0;
    pthread_mutex_unlock(&dictionary->lock);
    return id;
}

bool dictionary_store_workload(struct dictionary *dictionary, const char *text,
                               struct failure *failure) {
    /* The tag counts the pieces, so that equal ones are not merged. */
    struct kind piece = {SPACE_WORKLOAD, 1, 0, "pieces of a workload"};
    size_t left = strlen(text);
    pthread_mutex_lock(&dictionary->lock);
    bool ok = left <= LIMIT_STORED_WORKLOAD_BYTES && !dictionary->counts[SPACE_WORKLOAD];
    for (size_t size; ok && left > 0; text += size, left -= size, piece.tag++) {
        size = MIN(left, LIMIT_NAME_BYTES);
        ok = find_or_add(dictionary, &piece, text, size, failure);
    }
    pthread_mutex_unlock(&dictionary->lock);
    return ok;
}

const char *dictionary_text(struct dictionary *dictionary, enum name_space space, uint32_t index) {
    pthread_mutex_lock(&dictionary->lock);
    const char *text = dictionary->names[space].list.items[index].text;
    pthread_mutex_unlock(&dictionary->lock);
    return text;
}

void dictionary_release(struct dictionary *dictionary) {
    for (size_t space = 0; space < STORED_SPACES; space++)
        names_release(&dictionary->names[space]);
    names_release(&dictionary->descriptions);
}
