#include "sim/engine/pipe_model.h"

enum { DEFAULT_PIPE_DEPTH = 8, DEFAULT_FLAG_DEPTH = 4 };

bool model_pipe(const struct model *model, struct text name, uint32_t *pipe, struct error *error) {
    for (*pipe = 0; *pipe < model->pipe_count; ++*pipe)
        if (text_equals(name, text_of(model_text(model, model->pipes[*pipe].busy))))
            return true;
    return FAIL(error, "the machine has no pipe \"%.*s\"", TEXT_SHOWN(name));
}

bool model_flag(struct model *model, struct text producer, struct text consumer, uint32_t number,
                uint32_t *flag, struct error *error) {
    struct flag wanted = {.number = number};
    if (!model_pipe(model, producer, &wanted.producer, error) ||
        !model_pipe(model, consumer, &wanted.consumer, error))
        return false;
    for (*flag = 0; *flag < model->flag_count; ++*flag)
        if (memcmp(&model->flags[*flag], &wanted, sizeof wanted) == 0)
            return true;
    if (model->flag_count == LIMIT_PROGRAM_FLAGS)
        return FAIL(error, "a program may use %d flags at most", LIMIT_PROGRAM_FLAGS);
    model->flags[model->flag_count++] = wanted;
    return true;
}

static bool read_pipe(struct model *model, const char *name, const json_t *json,
                      struct error *error) {
    if (model->pipe_count == LIMIT_MACHINE_PIPES)
        return FAIL(error, "a machine may have %d pipes at most", LIMIT_MACHINE_PIPES);
    struct pipe *pipe = &model->pipes[model->pipe_count++];
    pipe->depth = machine_count(json, "depth", DEFAULT_PIPE_DEPTH);
    return model_add_name(model, QTRACE_BUSY, text_of(name), &pipe->busy, error) &&
           model_add_name(model, QTRACE_STALL, text_of(name), &pipe->stall, error);
}

static bool read_design(const struct model *model, const json_t *json, struct core_design *design,
                        struct error *error) {
    size_t index;
    json_t *name;
    json_array_foreach (json_object_get(json, "pipes"), index, name) {
        uint32_t pipe;
        if (!model_pipe(model, text_of(json_string_value(name)), &pipe, error))
            return false;
        design->pipes |= UINT32_C(1) << pipe;
        if (index == 0)
            design->dispatcher = pipe;
    }
    const char *main_pipe = json_string_value(json_object_get(json, "main"));
    if (main_pipe && !model_pipe(model, text_of(main_pipe), &design->main, error))
        return false;
    return (main_pipe && (design->pipes >> design->main & 1) &&
            design->main != design->dispatcher) ||
           FAIL(error,
                "\"main\" must be one of its \"pipes\", but not the first, which dispatches");
}

bool pipe_model_read(struct model *model, struct error *error) {
    const struct machine *machine = model->machine;
    const char *name;
    json_t *json;
    json_object_foreach (json_object_get(machine->json, "pipes"), name, json)
        if (!read_pipe(model, name, json, error))
            return FAIL_AT(error, "the machine's pipes.%s", name);
    if ((model->pipe_count > 0) != (machine->core_type_count > 0))
        return FAIL(error, "to be simulated, a machine needs both \"pipes\" and \"core_types\", or "
                           "neither");
    for (uint32_t i = 0; i < machine->core_type_count; i++)
        if (!read_design(model, machine->core_types[i].json, &model->designs[i], error))
            return FAIL_AT(error, "the machine's core_types.%s", machine->core_types[i].name);
    model->flag_depth = machine_count(machine->json, "flag_depth", DEFAULT_FLAG_DEPTH);
    return machine->core_type_count < 2 ||
           (model_add_name(model, QTRACE_STALL, text_of(STALL_OTHER_CORES), &model->other_cores,
                           error) &&
            model_add_name(model, QTRACE_STALL, text_of(STALL_IDLE), &model->idle, error));
}

/* The first of `keys` that the object has, or NULL. */
static const char *find_any(const json_t *json, const char *const *keys) {
    while (*keys && !json_object_get(json, *keys))
        keys++;
    return *keys;
}

static bool is_main(const struct model *model, uint32_t pipe) {
    for (uint32_t i = 0; i < model->machine->core_type_count; i++)
        if (model->designs[i].main == pipe)
            return true;
    return false;
}

static bool dispatches(const struct model *model, uint32_t pipe) {
    for (uint32_t i = 0; i < model->machine->core_type_count; i++)
        if (model->designs[i].dispatcher == pipe)
            return true;
    return false;
}

/* Refuses the keys that would have no effect. */
static bool check_keys(const struct model *model, const json_t *json, struct error *error) {
    static const char *const PIPED[] = {"pipe", "startup", "transfer", NULL};
    static const char *const SCOREBOARD[] = {"units", "unit_stall", "queues", "blocks", NULL};
    static const char *const QUEUED[] = {"transfer", "vector", "exec", NULL};
    const char *key;
    if (model->pipe_count == 0)
        return !(key = find_any(json, PIPED)) ||
               FAIL(error, "\"%s\" is for a machine with \"pipes\"", key);
    if ((key = find_any(json, SCOREBOARD)))
        return FAIL(error, "\"%s\" is for a machine without \"pipes\"", key);
    if (json_object_get(json, "pipe"))
        return !json_object_get(json, "stall") ||
               FAIL(error, "a wait is blamed on the class's pipe, so it takes no \"stall\"");
    return !(key = find_any(json, QUEUED)) || FAIL(error, "\"%s\" needs a \"pipe\"", key);
}

bool pipe_model_read_class(struct model *model, struct instruction_class *class, const json_t *json,
                           struct error *error) {
    const char *pipe = json_string_value(json_object_get(json, "pipe"));
    const char *transfer = json_string_value(json_object_get(json, "transfer"));
    class->pipe = NO_INDEX;
    class->startup = machine_count(json, "startup", 0);
    if (!check_keys(model, json, error) ||
        (pipe && !model_pipe(model, text_of(pipe), &class->pipe, error)) ||
        (transfer && !(class->transfer = model_transfer(model, transfer, error))))
        return false;
    if (dispatches(model, class->pipe))
        return FAIL(error, "%s dispatches; a class that runs there names no \"pipe\"", pipe);
    return !is_main(model, class->pipe) || json_object_get(json, "exec") ||
           FAIL(error, "\"exec\" is missing, which a class of a main pipe needs");
}
