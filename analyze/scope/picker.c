#include "analyze/scope/picker.h"

#define PATH_PICKED (NO_INDEX - 1)

static bool matches(struct picker *picker, uint32_t depth) {
    const char *name = "";
    picker->text.size = 0;
    for (uint32_t i = 0; i <= depth; i++) {
        name = trace_name(picker->trace, SPACE_REGION, picker->names[i]);
        buffer_append(&picker->text, "/", i > 0);
        buffer_append_text(&picker->text, name);
    }
    return globs_match(picker->globs, name) ||
           (depth > 0 && globs_match(picker->globs, buffer_text(&picker->text)));
}

bool picker_enter(struct picker *picker, uint32_t depth, uint32_t name, bool *picked,
                  struct error *error) {
    uint32_t parent = depth > 0 ? picker->open[depth - 1] : 0, path = PATH_PICKED;
    picker->names[depth] = name;
    if (picker->globs->count > 0 && parent != PATH_PICKED &&
        (path = map_find(&picker->paths, map_pair(parent, name))) == NO_INDEX) {
        path = matches(picker, depth) ? PATH_PICKED : (uint32_t)picker->paths.count + 1;
        if (!buffer_check(&picker->text, error) ||
            !map_put(&picker->paths, map_pair(parent, name), path, error))
            return false;
    }
    picker->open[depth] = path;
    *picked = path == PATH_PICKED;
    return true;
}

void picker_release(struct picker *picker) {
    map_release(&picker->paths);
    buffer_release(&picker->text);
}
