/* A machine description: JSON that the simulator runs from and that a trace embeds. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/limits.h"
#include "base/text/text.h"

#define MACHINE_LEAST_GHZ 1e-6

/* The stall of a core whose type has no part in what runs. Reports leave these cycles out. */
#define STALL_IDLE "IDLE"
/* That of a core whose type has done its part, while another type has not. */
#define STALL_OTHER_CORES "OTHER_CORES"

/* Cores of one design, which are numbered together. */
struct machine_core_type {
    const char *name;
    const json_t *json;
    uint32_t first, count;
};

/* The figures are those that reports use. A description need not be whole enough to simulate: a
 * user's own simulator may give only a clock. What it does not give is NaN. */
struct machine {
    json_t *json;             /* the description itself, settings applied */
    const char *name;         /* or NULL */
    uint32_t cores;           /* of all types, or 0 */
    uint32_t core_type_count; /* 0 if the description has no core_types */
    struct machine_core_type core_types[LIMIT_CORE_TYPES];
    double clock_ghz;
    /* Peaks of one core, per cycle. */
    double macs_per_cycle, vector_ops_per_cycle;
    double ocm_bytes_per_cycle, ext_read_bytes_per_cycle, ext_write_bytes_per_cycle;
    double dram_bytes_per_cycle; /* of the whole chip, for reads and writes together */
};

/* A machine of which nothing is known, and `json` is NULL. */
void machine_init(struct machine *machine);

/* Reads and validates a description into an initialised machine. `origin` names it in errors.
 * Unknown keys are errors if `strict`; a trace's own machine may come from a later release. */
bool machine_parse(struct machine *machine, const char *text, const char *origin, bool strict,
                   struct error *error);

/* The same for JSON that is already loaded. Takes over the caller's reference, whatever happens. */
bool machine_adopt(struct machine *machine, json_t *json, const char *origin, bool strict,
                   struct error *error);

/* Applies one KEY=VALUE of --set. An unknown key or a senseless value is an error. */
bool machine_set(struct machine *machine, const char *assignment, struct error *error);

/* The same for a key and a value. The error does not say where they came from. */
bool machine_set_key(struct machine *machine, struct text key, struct text value,
                     struct error *error);

/* Gives an initialised machine a description of its own. `original` must have one. */
bool machine_copy(struct machine *machine, const struct machine *original, struct error *error);

/* What happens to a machine's cost as a setting grows. */
enum machine_cost {
    COST_UNORDERED, /* its values are only different, as those of a flag or a compiler's setting */
    COST_RISES,     /* a resource, such as cores or a queue's depth */
    COST_FALLS,     /* a delay, such as a latency */
};

/* The setting at a dotted path. If that is no number, it is NaN and unordered. */
struct machine_setting {
    double number;
    enum machine_cost cost;
    bool is_size;
    double most; /* that it may be */
};
struct machine_setting machine_setting(const struct machine *machine, const char *path);

/* Whether `cheap` has less of something than `dear`, more of nothing, and is otherwise equal. */
bool machine_is_cheaper(const struct machine *cheap, const struct machine *dear);

/* How many times a MAC unit whose lanes are 8 × 8 bits goes over a pair of operands. */
static inline unsigned mac_passes(unsigned left_bits, unsigned right_bits) {
    return ((left_bits + 7) / 8) * ((right_bits + 7) / 8);
}

/* One core's MACs per cycle for a type of operands, such as "fp16" or "8x16"; NaN if unknown. */
double machine_mac_peak(const struct machine *machine, const char *type);

/* Fills in what the machine omits. In a group that the JSON `defaults` has, a name that it lacks is
 * an error. */
bool machine_add_defaults(struct machine *machine, const char *defaults, struct error *error);

/* Whether the description gives a MAC or vector peak; and whether it gives any bandwidth. */
bool machine_has_peaks(const struct machine *machine);
bool machine_has_bandwidth(const struct machine *machine);

/* The bandwidth that a setting such as ext_read_gbps gives, or NaN. */
double machine_bytes_per_cycle(const struct machine *machine, const char *key);

/* A whole number in a validated description. */
static inline uint32_t machine_count(const json_t *object, const char *key, uint32_t otherwise) {
    const json_t *value = json_object_get(object, key);
    return value ? (uint32_t)json_integer_value(value) : otherwise;
}

/* Part of machine_adopt(). With core_types, "cores" counts groups that have some of each type. */
bool machine_read_core_types(struct machine *machine, struct error *error);

/* An index into `core_types`; 0 if there are none. */
uint32_t machine_type_of_core(const struct machine *machine, uint32_t core);

/* A unit that no type lists among its pipes is taken to be on all cores. */
bool machine_type_has_unit(const struct machine *machine, uint32_t type, const char *name);

/* Reads a size as machines and programs write it: 4096, 64kB or 1.5MB, in powers of two. */
bool machine_parse_bytes(struct text text, uint64_t *bytes);

void machine_release(struct machine *machine);
