#include "analyze/import/ascend/ascend_collectives.h"

#include <fnmatch.h>

static bool key_collective(struct profile *profile, uint32_t region, struct names *groups,
                           struct buffer *key, struct error *error) {
    const char *name = profile->regions.items[region].name;
    if (*name != 'h' || fnmatch("hcom_*__[0-9]*_[0-9]*", name, 0) != 0)
        return true;
    const char *group = strstr(name, "__") + 2;
    size_t digits = strspn(group, "0123456789");
    uint32_t order;
    if (!names_add(groups, 0, group, digits, &order, error))
        return false;
    key->size = 0;
    buffer_printf(key, "%.*s%u%s", (int)(group - name), name, order, group + digits);
    return buffer_check(key, error) &&
           builder_region_key(profile, region, text_of(buffer_text(key)), error);
}

bool ascend_key_collectives(struct profile *profile, struct error *error) {
    struct names groups = {0};
    struct buffer key = {0};
    bool ok = true;
    for (uint32_t region = WHOLE_RUN + 1; ok && region < profile->regions.count; region++)
        ok = key_collective(profile, region, &groups, &key, error);
    names_release(&groups);
    buffer_release(&key);
    return ok;
}
