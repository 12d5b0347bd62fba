#include "cli/qprof/folders.h"

#include <sys/stat.h>

#include "analyze/import/folder.h"
#include "cli/terminal.h"

static bool add_profiles(struct arguments *expanded, const char *folder, struct error *error) {
    struct names found = {0};
    bool ok = folder_find_profiles(folder, &found, error);
    const struct name *paths = found.list.items;
    if (ok && found.list.count > 1 && !strstr(expanded->command->operands, "..."))
        ok = FAIL(error, "%s holds %zu profiles, such as %s and %s; name the one that you mean",
                  folder, found.list.count, paths[0].text, paths[1].text);
    for (size_t i = 0; ok && i < found.list.count; i++) {
        uint32_t kept;
        terminal_say("note: %s is a folder; reading %s", folder, paths[i].text);
        ok = names_add(&expanded->found, 0, paths[i].text, paths[i].size, &kept, error) &&
             ARRAY_PUSH(&expanded->operands, error, expanded->found.list.items[kept].text);
    }
    names_release(&found);
    return ok;
}

bool folders_expand(struct arguments *arguments, struct error *error) {
    const char **given = arguments->operands.items;
    size_t count = arguments->operands.count;
    /* A first operand such as plot's "breakdown|stalls" is a choice, and not a path. */
    size_t first_path = strchr(arguments->command->operands, '|') != NULL;
    memset(&arguments->operands, 0, sizeof arguments->operands);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct stat file;
        ok = i >= first_path && stat(given[i], &file) == 0 && S_ISDIR(file.st_mode)
                 ? add_profiles(arguments, given[i], error)
                 : ARRAY_PUSH(&arguments->operands, error, given[i]);
    }
    free(given);
    return ok;
}
