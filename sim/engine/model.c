#include "sim/engine/model.h"

#include <inttypes.h>
#include <stdio.h>

bool model_add_name(struct model *model, qtrace_kind kind, struct text text, model_name *name,
                    struct error *error) {
    if (text.size == 0 || text.size > LIMIT_NAME_BYTES)
        return FAIL(error, "a name must have from 1 to %d bytes", LIMIT_NAME_BYTES);
    if (model->names.list.count >= LIMIT_SITES)
        return FAIL(error, "more than %d regions and instructions", LIMIT_SITES);
    uint32_t index;
    if (!names_add(&model->names, kind, text.bytes, text.size, &index, error))
        return false;
    *name = index + 1;
    return true;
}

bool model_add_site(struct model *model, const char *file, uint64_t line, struct text text,
                    model_name *site, struct error *error) {
    char name[512];
    snprintf(name, sizeof name, "%.256s:%" PRIu64 ": %.*s", basename(file), line,
             (int)MIN(text.size, 200), text.bytes);
    return model_add_name(model, QTRACE_SITE, text_of(name), site, error);
}

uint32_t model_add_slots(struct model *model, uint32_t count) {
    model->slot_count += count;
    return model->slot_count - count;
}

const struct instruction_class *model_class(const struct model *model, const char *name,
                                            struct error *error) {
    uint32_t index = names_find(&model->class_names, 0, name, strlen(name));
    if (index != NO_INDEX)
        return &model->classes.items[index];
    error_set(error, "the machine has no instruction class \"%s\"; choose another with --machine",
              name);
    return NULL;
}

const struct transfer *model_transfer(const struct model *model, const char *name,
                                      struct error *error) {
    for (uint32_t i = 0; i < model->transfer_count; i++)
        if (strcmp(model->transfers[i].name, name) == 0)
            return &model->transfers[i];
    error_set(error, "the machine has no transfer \"%s\"", name);
    return NULL;
}

bool model_queue(const struct model *model, struct text name, uint32_t *queue,
                 struct error *error) {
    *queue = names_find(&model->queue_names, 0, name.bytes, name.size);
    return *queue != NO_INDEX || FAIL(error, "the machine has no queue \"%.*s\"", TEXT_SHOWN(name));
}

bool model_setting(const struct model *model, const char *key, uint64_t *value,
                   struct error *error) {
    const json_t *setting = json_object_get(model->machine->json, key);
    *value = (uint64_t)json_integer_value(setting);
    return setting || FAIL(error, "the machine does not give %s, which this workload needs", key);
}

struct hazard model_hazard(const struct model *model, const char *name) {
    const json_t *json = json_object_get(json_object_get(model->machine->json, "hazards"), name);
    const char *stall = json_string_value(json_object_get(json, "stall"));
    if (!stall)
        return (struct hazard){0};
    return (struct hazard){names_find(&model->names, QTRACE_STALL, stall, strlen(stall)) + 1,
                           machine_count(json, "cycles", 0)};
}

bool model_mac_type(const struct model *model, struct text type, uint8_t *work,
                    struct error *error) {
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(model->machine->json, "mac_types"), i, name) {
        *work = (uint8_t)(WORK_TYPED_MACS + i);
        if (text_match(type, json_string_value(name)))
            return true;
    }
    return FAIL(error, "\"%.*s\" is not one of the machine's mac_types", TEXT_SHOWN(type));
}

void model_release(struct model *model) {
    names_release(&model->names);
    names_release(&model->class_names);
    names_release(&model->queue_names);
    free(model->classes.items);
    *model = (struct model){0};
}
