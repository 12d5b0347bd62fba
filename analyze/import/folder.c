#include "analyze/import/folder.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>

#include "base/buffer.h"

/* Deep enough for msprof's out/PROF_1/device_0/summary/op_summary.csv. */
enum { MOST_LEVELS = 5 };

/* The names that each tool gives its files, the most telling first. Compressed ones count too. */
static const char *const PATTERNS[] = {
    "kernel_details*.csv",
    "op_summary*.csv",
    "*.pt.trace.json",
    "trace_view.json",
    "msprof_*.json",
    "op_statistic*.csv",
    "PipeUtilization*.csv",
    "stats.txt",
    "profile.json",
    "*.qtr",
    "onnxruntime_profile*.json",
    "*trace*.json",
    "*.json",
};

/* The first pattern that the name matches, or their count. */
static size_t rank_of(const char *name) {
    for (size_t rank = 0; rank < COUNT_OF(PATTERNS); rank++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "%s?(.gz|.zst)", PATTERNS[rank]);
        if (fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH | FNM_PERIOD) == 0)
            return rank;
    }
    return COUNT_OF(PATTERNS);
}

static int compare_entries(const FTSENT **left, const FTSENT **right) {
    return strverscmp((*left)->fts_name, (*right)->fts_name);
}

static bool refuse_empty(const char *folder, struct error *error) {
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
        buffer_printf_item(&names, "%s", PATTERNS[i]);
    error_set(error, "%s is a folder with none of these in it: %s; name the file itself", folder,
              buffer_text(&names));
    buffer_release(&names);
    return false;
}

bool folder_find_profiles(const char *folder, struct names *paths, struct error *error) {
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, compare_entries);
    if (!tree)
        return FAIL_SYSTEM(error, "cannot read %s", folder);
    size_t best = COUNT_OF(PATTERNS) - 1;
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(tree));) {
        bool is_hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
        if (entry->fts_info == FTS_D && (is_hidden || entry->fts_level == MOST_LEVELS))
            fts_set(tree, entry, FTS_SKIP);
        size_t rank = entry->fts_info == FTS_F ? rank_of(entry->fts_name) : SIZE_MAX;
        if (rank < best) {
            names_release(paths);
            best = rank;
        }
        uint32_t index;
        ok =
            rank != best || names_add(paths, 0, entry->fts_path, entry->fts_pathlen, &index, error);
    }
    fts_close(tree);
    return ok && (paths->list.count > 0 || refuse_empty(folder, error));
}
