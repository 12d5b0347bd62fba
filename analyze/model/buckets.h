/* Bucket maps, which give each category its bucket and each unit its role. */
#pragma once

#include <jansson.h>

#include "base/names.h"
#include "format/trace/event.h"

enum bucket {
    BUCKET_COMPUTE,
    BUCKET_MAC,
    BUCKET_DATA_ARRAY,
    BUCKET_DATA_OCM,
    BUCKET_DATA_EXTERNAL,
    BUCKET_OTHER,
};
enum { BUCKETS = BUCKET_OTHER + 1 };
extern const char *const BUCKET_NAMES[BUCKETS];

enum unit_role { ROLE_INBOUND, ROLE_OUTBOUND, ROLE_MAC, ROLE_VECTOR, ROLE_OTHER };
enum { ROLES = ROLE_OTHER + 1 };
extern const char *const ROLE_NAMES[ROLES];

/* What the maps say of one name. */
struct meaning {
    enum bucket bucket;  /* of an exec or stall category */
    enum unit_role role; /* of a unit */
    bool mapped;
    bool waits_for_cores; /* the stall is imbalance, not work */
    bool times_macs;      /* the stall lasts about as long as the MAC array works */
    /* For findings: what the stall waits on, and what to try. Each is the map's, or NULL. */
    const char *waits_on, *advice;
};

/* Several maps, one under the other: the first that names something decides. All zero is empty. */
struct bucket_map {
    struct names names;
    ARRAY(unsigned) choices; /* by name: a bucket, a role, or the name that holds its words */
};

/* Lays a map under those already there. `origin` names it in errors. */
bool bucket_map_add(struct bucket_map *map, json_t *json, const char *origin, struct error *error);
bool bucket_map_add_text(struct bucket_map *map, const char *text, const char *origin,
                         struct error *error);

struct meaning bucket_map_find(const struct bucket_map *map, enum event_kind kind,
                               const char *name);

void bucket_map_release(struct bucket_map *map);

/* The JSON of the map that lies under all others. */
const char *bucket_map_standard(void);
