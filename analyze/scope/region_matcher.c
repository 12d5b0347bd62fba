#include "analyze/scope/region_matcher.h"

#define PATH_PICKED (NO_INDEX - 1)

static bool matches(struct region_matcher *matcher, uint32_t depth) {
    const char *name = "";
    matcher->text.size = 0;
    for (uint32_t i = 0; i <= depth; i++) {
        name = trace_name(matcher->trace, SPACE_REGION, matcher->names[i]);
        buffer_append(&matcher->text, "/", i > 0);
        buffer_append_text(&matcher->text, name);
    }
    return globs_match(matcher->globs, name) ||
           (depth > 0 && globs_match(matcher->globs, buffer_text(&matcher->text)));
}

bool region_matcher_enter(struct region_matcher *matcher, uint32_t depth, uint32_t name,
                          bool *picked, struct error *error) {
    uint32_t parent = depth > 0 ? matcher->open[depth - 1] : 0, path = PATH_PICKED;
    matcher->names[depth] = name;
    if (matcher->globs->count > 0 && parent != PATH_PICKED &&
        (path = map_find(&matcher->paths, map_pair(parent, name))) == NO_INDEX) {
        path = matches(matcher, depth) ? PATH_PICKED : (uint32_t)matcher->paths.count + 1;
        if (!buffer_check(&matcher->text, error) ||
            !map_put(&matcher->paths, map_pair(parent, name), path, error))
            return false;
    }
    matcher->open[depth] = path;
    *picked = path == PATH_PICKED;
    return true;
}

void region_matcher_release(struct region_matcher *matcher) {
    map_release(&matcher->paths);
    buffer_release(&matcher->text);
}
