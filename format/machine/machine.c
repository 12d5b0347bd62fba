#include "format/machine/machine.h"

#include <math.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/limits.h"
#include "base/text/decimal.h"
#include "base/text/json_file.h"
#include "base/text/number.h"

enum key_type { KEY_TEXT, KEY_TEXTS, KEY_FLAG, KEY_WHOLE, KEY_BYTES, KEY_REAL, KEY_GROUP };

struct key {
    const char *name; /* "*" stands for any name of the user's choosing */
    enum key_type type;
    enum machine_cost cost;
    double least, most;
    const struct key *members; /* of a group; NULL leaves them to whoever reads them */
};

#define MOST_EXACT 0x1p53 /* of whole numbers in a double */

/* clang-format off */
#define TEXT(key) {.name = (key), .type = KEY_TEXT}
#define FLAG(key) {.name = (key), .type = KEY_FLAG}
#define NUMBER(key, kind, from, to) {.name = (key), .type = (kind), .least = (from), .most = (to)}
/* A number of which more costs more, and one of which less does. */
#define RESOURCE(key, kind, from, to) {(key), (kind), COST_RISES, (from), (to), NULL}
#define DELAY(key, from) {(key), KEY_WHOLE, COST_FALLS, (from), LIMIT_SETTING_CYCLES, NULL}
#define GROUP(key, keys) {.name = (key), .type = KEY_GROUP, .members = (keys)}
/* clang-format on */

static const struct key UNITS[] = {DELAY("*", 1), {0}};
static const struct key CLASS[] = {
    TEXT("exec"),
    DELAY("issue", 1),
    DELAY("latency", 0),
    TEXT("stall"),
    FLAG("blocks"),
    FLAG("vector"),
    GROUP("units", UNITS),
    TEXT("unit_stall"),
    RESOURCE("port_share", KEY_REAL, 1e-3, 1),
    {.name = "queues", .type = KEY_TEXTS},
    TEXT("pipe"),
    DELAY("startup", 0),
    TEXT("transfer"),
    {0},
};
static const struct key QUEUE[] = {TEXT("stall"), RESOURCE("depth", KEY_WHOLE, 1, 64), {0}};
static const struct key HAZARD[] = {TEXT("stall"), DELAY("cycles", 0), {0}};
static const struct key CLASSES[] = {GROUP("*", CLASS), {0}};
static const struct key QUEUES[] = {GROUP("*", QUEUE), {0}};
static const struct key HAZARDS[] = {GROUP("*", HAZARD), {0}};
static const struct key TRANSFER[] = {TEXT("port"),
                                      TEXT("rate"),
                                      RESOURCE("bytes_per_cycle", KEY_REAL, 1e-3, 1e9),
                                      TEXT("amount"),
                                      {0}};
static const struct key TRANSFERS[] = {GROUP("*", TRANSFER), {0}};
static const struct key PIPE[] = {RESOURCE("depth", KEY_WHOLE, 1, 64), {0}};
static const struct key PIPES[] = {GROUP("*", PIPE), {0}};
static const struct key CORE_TYPE[] = {RESOURCE("count", KEY_WHOLE, 1, LIMIT_CORES),
                                       {.name = "pipes", .type = KEY_TEXTS},
                                       TEXT("main"),
                                       {0}};
static const struct key CORE_TYPES[] = {GROUP("*", CORE_TYPE), {0}};
static const struct key PEAKS[] = {RESOURCE("*", KEY_REAL, 1e-3, 1e12), {0}};
static const struct key KERNELS[] = {
    FLAG("replicate_embedding"),
    NUMBER("reload_weight", KEY_REAL, 0, 1),
    NUMBER("mac_overhead_instructions", KEY_WHOLE, 0, 100),
    NUMBER("embedding_overhead_predicates", KEY_WHOLE, 0, 100),
    /* Ascend's. */
    NUMBER("cube_launch_us", KEY_REAL, 0, 1e4),
    NUMBER("vector_launch_us", KEY_REAL, 0, 1e4),
    NUMBER("attention_launch_us", KEY_REAL, 0, 1e4),
    NUMBER("cube_operand_copies", KEY_WHOLE, 0, 1e6),
    NUMBER("vector_operand_copies", KEY_WHOLE, 0, 1e6),
    NUMBER("attention_operand_copies", KEY_WHOLE, 0, 1e6),
    NUMBER("l2_usable_share", KEY_REAL, 1e-3, 1),
    NUMBER("most_pass_depth", KEY_WHOLE, 16, 1e6),
    DELAY("global_startup_cycles", 0),
    NUMBER("strided_row_cycles", KEY_REAL, 0, 1e3),
    NUMBER("slow_repeat_cycles", KEY_REAL, 1, 1e3),
    NUMBER("reduce_repeat_cycles", KEY_REAL, 1, 1e3),
    NUMBER("attention_host_us", KEY_REAL, 0, 1e4),
    DELAY("attention_task_cycles", 0),
    NUMBER("attention_row_cycles", KEY_REAL, 0, 1e4),
    NUMBER("score_repeat_cycles", KEY_REAL, 1, 1e3),
    {0},
};

static const struct key MACHINE[] = {
    TEXT("name"),
    TEXT("description"),
    RESOURCE("cores", KEY_WHOLE, 1, LIMIT_CORES),
    RESOURCE("clock_ghz", KEY_REAL, MACHINE_LEAST_GHZ, LIMIT_CLOCK_GHZ),
    RESOURCE("pe_rows", KEY_WHOLE, 1, 1024),
    RESOURCE("pe_columns", KEY_WHOLE, 1, 1024),
    RESOURCE("macs_per_pe", KEY_WHOLE, 1, 4096),
    GROUP("mac_peaks", PEAKS),
    RESOURCE("vector_peak", KEY_REAL, 1e-3, 1e9),
    {.name = "mac_types", .type = KEY_TEXTS},
    RESOURCE("mac_steps", KEY_WHOLE, 1, 1024),
    RESOURCE("pe_register_bytes", KEY_BYTES, 64, 1 << 20),
    RESOURCE("ocm_bytes", KEY_BYTES, 1, LIMIT_OCM_BYTES),
    RESOURCE("l0a_bytes", KEY_BYTES, 1, LIMIT_OCM_BYTES),
    RESOURCE("l0b_bytes", KEY_BYTES, 1, LIMIT_OCM_BYTES),
    RESOURCE("l0c_bytes", KEY_BYTES, 1, LIMIT_OCM_BYTES),
    RESOURCE("l1_bytes", KEY_BYTES, 1, LIMIT_OCM_BYTES),
    RESOURCE("ub_bytes", KEY_BYTES, 1, LIMIT_OCM_BYTES),
    RESOURCE("l2_bytes", KEY_BYTES, 1, LIMIT_OCM_BYTES),
    RESOURCE("ocm_bytes_per_cycle", KEY_REAL, 1e-3, 1e9),
    RESOURCE("ext_read_gbps", KEY_REAL, 1e-3, 1e9),
    RESOURCE("ext_write_gbps", KEY_REAL, 1e-3, 1e9),
    RESOURCE("dram_gbps", KEY_REAL, 1e-3, 1e9),
    RESOURCE("dram_efficiency", KEY_REAL, 1e-3, 1),
    RESOURCE("l2_gbps", KEY_REAL, 1e-3, 1e9),
    RESOURCE("page_instructions", KEY_WHOLE, 1, 1e9),
    RESOURCE("instruction_pages", KEY_WHOLE, 1, 1e9),
    DELAY("retire_cycles", 0),
    FLAG("llvm_mca_14_reads"),
    GROUP("core_types", CORE_TYPES),
    GROUP("pipes", PIPES),
    NUMBER("flag_depth", KEY_WHOLE, 1, LIMIT_FLAG_DEPTH),
    GROUP("classes", CLASSES),
    GROUP("queues", QUEUES),
    GROUP("hazards", HAZARDS),
    GROUP("transfers", TRANSFERS),
    GROUP("kernels", KERNELS),
    GROUP("buckets", NULL),
    {0},
};

bool machine_parse_bytes(struct text text, uint64_t *bytes) {
    static const struct {
        const char *spellings;
        double bytes;
    } MULTIPLES[] = {{"B", 1}, {"kB|KiB|k", 0x1p10}, {"MB|MiB|M", 0x1p20}, {"GB|GiB|G", 0x1p30}};
    size_t digits = text.size;
    while (digits > 0 && !text_is_digit(text.bytes[digits - 1]))
        digits--;
    double multiple = digits == text.size ? 1 : NAN;
    for (size_t i = 0; isnan(multiple) && i < COUNT_OF(MULTIPLES); i++)
        if (text_match(text_after(text, digits), MULTIPLES[i].spellings))
            multiple = MULTIPLES[i].bytes;
    struct decimal number;
    if (decimal_parse((struct text){text.bytes, digits}, '.', &number) != DECIMAL_OK)
        return false;
    double value = decimal_to_double(number) * multiple;
    if (!(value >= 0 && value <= MOST_EXACT) || value != floor(value))
        return false;
    *bytes = (uint64_t)value;
    return true;
}

static const struct key *find_key(const struct key *keys, struct text name) {
    for (; keys->name; keys++)
        if (keys->name[0] == '*' || text_equals(name, text_of(keys->name)))
            return keys;
    return NULL;
}

/* Lists the keys that would have been right: those of `keys`, or else those of `object`. */
static bool fail_unknown(const struct key *keys, json_t *object, struct text name,
                         struct error *error) {
    struct buffer known = {0};
    if (keys->name[0] == '*') {
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
            buffer_printf_item(&known, "%s", json_object_iter_key(at));
    } else {
        for (; keys->name; keys++)
            buffer_printf_item(&known, "%s", keys->name);
    }
    error_set(error, "unknown machine key \"%.*s\"; the keys here are: %s", TEXT_SHOWN(name),
              known.size ? buffer_text(&known) : "none");
    buffer_release(&known);
    return false;
}

static bool is_name(const json_t *value) {
    return json_string_length(value) > 0 && json_string_length(value) <= LIMIT_NAME_BYTES;
}

static bool is_names(const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_name(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

/* Leaves whole numbers and sizes as JSON integers, however they were written. */
static bool check_number(const struct key *key, json_t *object, const char *name,
                         struct error *error) {
    static const char *const WANTED[] = {[KEY_WHOLE] = "a whole number",
                                         [KEY_BYTES] = "a size, such as 4096 or 2MB,",
                                         [KEY_REAL] = "a number"};
    const json_t *value = json_object_get(object, name);
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    uint64_t bytes;
    if (key->type == KEY_BYTES && json_is_string(value) &&
        machine_parse_bytes(text_of(json_string_value(value)), &bytes))
        number = (double)bytes;
    bool whole = key->type != KEY_REAL;
    if (!(number >= key->least && number <= key->most) || (whole && number != floor(number)))
        return FAIL(error, "%s must be %s from %s to %s", name, WANTED[key->type],
                    number_exact(key->least).text, number_exact(key->most).text);
    if (whole && json_object_set_new(object, name, json_integer((json_int_t)number)) != 0)
        return FAIL_MEMORY(error);
    return true;
}

static bool check_group(const struct key *keys, json_t *object, bool strict, struct error *error);

static bool check_value(const struct key *key, json_t *object, const char *name, bool strict,
                        struct error *error) {
    json_t *value = json_object_get(object, name);
    switch (key->type) {
    case KEY_TEXT:
        return is_name(value) || FAIL(error, "%s must be text, and not empty", name);
    case KEY_TEXTS:
        return is_names(value) || FAIL(error, "%s must be a list of names", name);
    case KEY_FLAG:
        return json_is_boolean(value) || FAIL(error, "%s must be true or false", name);
    case KEY_GROUP:
        if (!json_is_object(value))
            return FAIL(error, "%s must be an object", name);
        return !key->members || check_group(key->members, value, strict, error) ||
               FAIL_AT(error, "%s", name);
    default:
        return check_number(key, object, name, error);
    }
}

static bool check_group(const struct key *keys, json_t *object, bool strict, struct error *error) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        const struct key *key = find_key(keys, text_of(name));
        if (!key && strict)
            return fail_unknown(keys, object, text_of(name), error);
        if (key && !check_value(key, object, name, strict, error))
            return false;
    }
    return true;
}

static double read_number(const json_t *json, const char *key) {
    const json_t *value = json_object_get(json, key);
    return value ? json_number_value(value) : NAN;
}

static void derive_figures(struct machine *machine, json_t *json) {
    double clock = read_number(json, "clock_ghz");
    double pe_count = read_number(json, "pe_rows") * read_number(json, "pe_columns");
    *machine = (struct machine){
        .json = json,
        .name = json_string_value(json_object_get(json, "name")),
        .cores = (uint32_t)json_integer_value(json_object_get(json, "cores")),
        .clock_ghz = clock,
        .macs_per_cycle = pe_count * read_number(json, "macs_per_pe"),
        .vector_ops_per_cycle =
            json_object_get(json, "vector_peak") ? read_number(json, "vector_peak") : pe_count,
        .ocm_bytes_per_cycle = read_number(json, "ocm_bytes_per_cycle"),
        .ext_read_bytes_per_cycle = read_number(json, "ext_read_gbps") / clock,
        .ext_write_bytes_per_cycle = read_number(json, "ext_write_gbps") / clock,
        .dram_bytes_per_cycle = read_number(json, "dram_gbps") / clock,
    };
}

void machine_init(struct machine *machine) {
    derive_figures(machine, NULL);
}

double machine_mac_peak(const struct machine *machine, const char *type) {
    static const struct {
        const char *spellings;
        unsigned left_bits, right_bits;
    } WIDTHS[] = {
        {"8x8|int4|int8|uint8|fp8", 8, 8},
        {"8x16", 8, 16},
        {"8x32", 8, 32},
        {"16x16|int16|uint16|fp16|float16|bf16|bfloat16", 16, 16},
        {"16x32", 16, 32},
        {"32x32|int32|uint32|fp32|float32", 32, 32},
    };
    const json_t *stated = json_object_get(machine->json, "mac_peaks");
    if (stated)
        return read_number(stated, type);
    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++)
        if (text_match(text_of(type), WIDTHS[i].spellings))
            return machine->macs_per_cycle / mac_passes(WIDTHS[i].left_bits, WIDTHS[i].right_bits);
    return NAN;
}

bool machine_has_peaks(const struct machine *machine) {
    return json_object_get(machine->json, "mac_peaks") || !isnan(machine->macs_per_cycle) ||
           !isnan(machine->vector_ops_per_cycle);
}

bool machine_has_bandwidth(const struct machine *machine) {
    return !isnan(machine->ext_read_bytes_per_cycle) ||
           !isnan(machine->ext_write_bytes_per_cycle) || !isnan(machine->ocm_bytes_per_cycle) ||
           !isnan(machine->dram_bytes_per_cycle);
}

double machine_bytes_per_cycle(const struct machine *machine, const char *key) {
    if (strstr(key, "_gbps"))
        return read_number(machine->json, key) / machine->clock_ghz;
    return strstr(key, "bytes_per_cycle") ? read_number(machine->json, key) : NAN;
}

/* Takes over the caller's reference to the JSON. A failure leaves the machine as it was. */
static bool replace_json(struct machine *machine, json_t *json, bool strict, struct error *error) {
    bool ok = json_is_object(json) ? check_group(MACHINE, json, strict, error)
                                   : FAIL(error, "a machine description must be a JSON object");
    struct machine replacement;
    derive_figures(&replacement, json);
    if (!ok || !machine_read_core_types(&replacement, error)) {
        json_decref(json);
        return false;
    }
    json_decref(machine->json);
    *machine = replacement;
    return true;
}

bool machine_adopt(struct machine *machine, json_t *json, const char *origin, bool strict,
                   struct error *error) {
    return replace_json(machine, json, strict, error) || FAIL_AT(error, "%s", origin);
}

bool machine_parse(struct machine *machine, const char *text, const char *origin, bool strict,
                   struct error *error) {
    json_t *json = json_file_parse(text_of(text), origin, error);
    return json && machine_adopt(machine, json, origin, strict, error);
}

bool machine_add_defaults(struct machine *machine, const char *defaults, struct error *error) {
    json_t *whole = json_file_parse(text_of(defaults), "the defaults", error), *known, *value;
    const char *group, *name;
    bool ok = whole;
    json_object_foreach (whole, group, known)
        json_object_foreach (json_object_get(machine->json, group), name, value)
            ok = ok && (json_object_get(known, name) ||
                        fail_unknown(find_key(MACHINE, text_of(group))->members, known,
                                     text_of(name), error) ||
                        FAIL_AT(error, "%s", group));
    /* Merging there and back keeps the machine's keys in their order. */
    ok = ok && ((json_object_update_recursive(whole, machine->json) == 0 &&
                 json_object_update(machine->json, whole) == 0) ||
                FAIL_MEMORY(error));
    ok = ok && replace_json(machine, json_incref(machine->json), false, error);
    json_decref(whole);
    return ok;
}

/* Text that is not of the key's type stays text, for check_value() to refuse. */
static json_t *typed_value(const struct key *key, struct text text) {
    struct decimal number;
    bool numeric = key->type == KEY_WHOLE || key->type == KEY_REAL;
    /* A point is always a decimal point. A comma is taken only where it cannot be read two ways. */
    char mark = memchr(text.bytes, ',', text.size) ? 0 : '.';
    if (numeric && decimal_parse(text, mark, &number) == DECIMAL_OK &&
        isfinite(decimal_to_double(number)))
        return json_real(decimal_to_double(number));
    if (key->type == KEY_FLAG && text_match(text, "false|true"))
        return json_boolean(text_match(text, "true"));
    json_t *json = key->type == KEY_TEXTS ? json_loadb(text.bytes, text.size, 0, NULL) : NULL;
    return json ? json : json_stringn(text.bytes, text.size);
}

static bool set_path(const struct key *keys, json_t *object, struct text path, struct text value,
                     struct error *error) {
    struct text name = text_until(path, '.');
    const struct key *key = find_key(keys, name);
    json_t *member = json_object_getn(object, name.bytes, name.size);
    /* A name of the user's choosing must exist, or a mistyped class would change nothing. */
    if (!key || (key->name[0] == '*' && !member && keys != PEAKS))
        return fail_unknown(keys, object, name, error);
    if (name.size == path.size)
        return json_object_setn_new(object, name.bytes, name.size, typed_value(key, value)) == 0 ||
               FAIL(error, "the value is not UTF-8, or there is no memory for it");
    if (!key->members)
        return FAIL(error, "%.*s has no keys that can be set", TEXT_SHOWN(name));
    if (!member && json_object_setn_new(object, name.bytes, name.size, member = json_object()) != 0)
        return FAIL_MEMORY(error);
    return set_path(key->members, member, text_after(path, name.size + 1), value, error);
}

bool machine_set_key(struct machine *machine, struct text key, struct text value,
                     struct error *error) {
    json_t *json = machine->json ? json_deep_copy(machine->json) : json_object();
    if (!json)
        return FAIL_MEMORY(error);
    if (!set_path(MACHINE, json, key, value, error)) {
        json_decref(json);
        return false;
    }
    return replace_json(machine, json, false, error);
}

bool machine_set(struct machine *machine, const char *assignment, struct error *error) {
    struct text value = text_of(assignment), key = text_take_until(&value, '=');
    return ((strchr(assignment, '=') || FAIL(error, "write KEY=VALUE, such as cores=8")) &&
            machine_set_key(machine, text_trim(key), text_trim(value), error)) ||
           FAIL_AT(error, "--set %.200s", assignment);
}

bool machine_copy(struct machine *machine, const struct machine *original, struct error *error) {
    json_t *json = json_deep_copy(original->json);
    return json ? replace_json(machine, json, false, error) : FAIL_MEMORY(error);
}

struct machine_setting machine_setting(const struct machine *machine, const char *path) {
    const struct key *key = &(const struct key){.members = MACHINE};
    const json_t *value = machine->json;
    for (struct text rest = text_of(path); key && rest.size > 0;) {
        struct text name = text_take_until(&rest, '.');
        key = key->members ? find_key(key->members, name) : NULL;
        value = json_object_getn(value, name.bytes, name.size);
    }
    if (!key || !json_is_number(value))
        return (struct machine_setting){.number = NAN};
    return (struct machine_setting){json_number_value(value), key->cost, key->type == KEY_BYTES,
                                    key->most};
}

static bool group_costs_no_more(const struct key *keys, json_t *group, json_t *other);

/* Either value may be NULL. A resource that a machine leaves out has no limit. */
static bool costs_no_more(const struct key *key, json_t *value, json_t *other) {
    if (key->members)
        return group_costs_no_more(key->members, value, other);
    if (!value || !other)
        return !other && (!value || key->cost == COST_RISES);
    double excess = json_number_value(value) - json_number_value(other);
    return key->cost == COST_RISES   ? excess <= 0
           : key->cost == COST_FALLS ? excess >= 0
           : json_is_number(value)   ? excess == 0
                                     : json_equal(value, other);
}

static bool group_costs_no_more(const struct key *keys, json_t *group, json_t *other) {
    json_t *const both[] = {group, other}, *value;
    const char *name;
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        json_object_foreach (both[i], name, value) {
            const struct key *key = find_key(keys, text_of(name));
            bool is_label =
                keys == MACHINE && text_match(text_of(name), "name|description|buckets");
            if (key && !is_label &&
                !costs_no_more(key, json_object_get(group, name), json_object_get(other, name)))
                return false;
        }
    }
    return true;
}

bool machine_is_cheaper(const struct machine *cheap, const struct machine *dear) {
    return cheap->json && dear->json && group_costs_no_more(MACHINE, cheap->json, dear->json) &&
           !group_costs_no_more(MACHINE, dear->json, cheap->json);
}

void machine_release(struct machine *machine) {
    json_decref(machine->json);
    machine_init(machine);
}
