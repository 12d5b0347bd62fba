#include "sim/targets/chimera/routine_table.h"

#include <math.h>

bool routine_table_init(struct routine_table *table, struct program *program, struct error *error) {
    *table = (struct routine_table){0};
    return assembler_init(&table->assembler, program, error);
}

void routine_table_release(struct routine_table *table) {
    assembler_release(&table->assembler);
    free(table->routines.items);
    free(table->instructions.items);
}

/* The cycles from the start of `earlier` until `later` has all that it needs of it. */
static uint32_t dependency_cycles(const struct instruction *earlier,
                                  const struct instruction *later) {
    uint32_t cycles = 0;
    for (uint32_t i = 0; i < earlier->write_count; i++)
        for (uint32_t j = 0; j < later->read_count; j++)
            if (earlier->writes[i].slot == later->reads[j])
                cycles = MAX(cycles, earlier->writes[i].cycles);
    for (uint32_t i = 0; i < earlier->class->unit_count; i++)
        for (uint32_t j = 0; j < later->class->unit_count; j++)
            if (earlier->class->units[i].unit == later->class->units[j].unit)
                cycles = MAX(cycles, earlier->class->units[i].hold);
    return cycles;
}

static double time_instructions(const struct instruction *instructions, size_t count) {
    enum { LOOK_BACK = 8 };
    double starts[LOOK_BACK], now = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i - MIN(i, LOOK_BACK); j < i; j++)
            now = fmax(now, starts[j % LOOK_BACK] +
                                dependency_cycles(&instructions[j], &instructions[i]));
        starts[i % LOOK_BACK] = now;
        const struct instruction_class *class = instructions[i].class;
        now += class->blocks ? class->latency : class->issue;
    }
    return now;
}

static bool assemble(struct routine_table *table, struct text lines, struct error *error) {
    while (lines.size > 0) {
        if (!ARRAY_RESERVE(&table->instructions, table->instructions.count + 1, error) ||
            !assembler_decode(&table->assembler, text_take_until(&lines, '\n'),
                              &table->instructions.items[table->instructions.count], error))
            return false;
        table->instructions.count++;
    }
    return true;
}

static bool add_routine(struct routine_table *table, const char *text, struct error *error) {
    struct routine routine = {.text = text, .first = table->instructions.count};
    char sized[32];
    bool takes_size = text[strlen(text) - 1] == ' ';
    if (takes_size)
        snprintf(sized, sizeof sized, "%s1", text);
    if (!assemble(table, text_of(takes_size ? sized : text), error))
        return false;
    const struct instruction *start = &table->instructions.items[routine.first];
    routine.count = table->instructions.count - routine.first;
    routine.cycles = time_instructions(start, routine.count);
    if (start->transfer) {
        const struct machine *machine = table->assembler.program->model->machine;
        double rate = machine_bytes_per_cycle(machine, start->transfer->rate);
        /* A rate that is missing is reported when the transfer is added to a program. */
        routine.byte_cycles = isnan(rate) ? 0 : 1 / (rate * start->class->port_share);
    }
    return ARRAY_PUSH(&table->routines, error, routine);
}

bool routine_table_find(struct routine_table *table, const char *text, uint32_t *index,
                        struct error *error) {
    uint32_t *guess = &table->guesses[(uintptr_t)text % ROUTINE_GUESSES];
    uint32_t found =
        *guess < table->routines.count && table->routines.items[*guess].text == text ? *guess : 0;
    while (found < table->routines.count && table->routines.items[found].text != text)
        found++;
    *index = *guess = found;
    return found < table->routines.count || add_routine(table, text, error);
}
