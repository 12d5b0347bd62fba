#include "cli/qtrace/sweep_grid.h"

#include "base/text/decimal.h"
#include "base/text/number.h"
#include "cli/machine_options.h"
#include "sim/machines.h"

const struct option_spec VARY_OPTION = {
    "vary", 0, "KEY=A,B,...",
    "Try these values of a machine setting, of machine itself, or of a workload option such as "
    "tokens, dtype or dim.NAME; may be repeated"};
const struct option_spec SHARD_OPTION = {"shard", 0, "I/N",
                                         "Run only part I of N of the grid, counting from 1"};

static bool is_workload_axis(const struct sweep_grid *grid, size_t axis) {
    return grid->options[axis] != &MACHINE_OPTION && grid->options[axis] != &SET_OPTION;
}

static bool takes_name(const struct option_spec *option) {
    return option == &DIM_OPTION || option == &SHAPE_OPTION;
}

static const struct option_spec *option_of(struct text key) {
    static const struct option_spec *const OPTIONS[] = {&MACHINE_OPTION, WORKLOAD_OPTIONS};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (text_match(takes_name(OPTIONS[i]) ? text_until(key, '.') : key, OPTIONS[i]->name))
            return OPTIONS[i];
    return &SET_OPTION;
}

static bool copy_text(char **copy, struct text text, struct error *error) {
    return (*copy = strndup(text.bytes, text.size)) || FAIL_MEMORY(error);
}

static struct sweep_axis *add_axis(struct sweep_grid *grid, struct text key, struct error *error) {
    struct sweep *sweep = &grid->sweep;
    size_t count = sweep->axes.count;
    const struct option_spec *option = option_of(key);
    bool ok =
        count < LIMIT_SWEEP_KEYS || FAIL(error, "a sweep varies at most %d keys", LIMIT_SWEEP_KEYS);
    for (size_t i = 0; ok && i < count; i++)
        if (option == &SET_OPTION || takes_name(option)
                ? text_equals(key, text_of(sweep->axes.items[i].key))
                : option == grid->options[i])
            ok = FAIL(error, "the key is varied twice; give all its values in one list");
    if (!ok || !ARRAY_PUSH(&sweep->axes, error, (struct sweep_axis){0}))
        return NULL;
    grid->options[count] = option;
    return copy_text(&sweep->axes.items[count].key, key, error) ? &sweep->axes.items[count] : NULL;
}

static bool add_value(struct sweep_axis *axis, struct text text, double number,
                      struct error *error) {
    return ARRAY_PUSH(&axis->values, error, (struct axis_value){.number = number}) &&
           copy_text(&axis->values.items[axis->values.count - 1].text, text, error);
}

static bool read_axis(struct sweep_grid *grid, const char *given, struct error *error) {
    const char *sign = strrchr(given, '=');
    struct text key = text_trim((struct text){given, sign ? (size_t)(sign - given) : 0});
    if (key.size == 0)
        return FAIL(error, "write KEY=A,B,..., such as cores=2,4,8");
    struct sweep_axis *axis = add_axis(grid, key, error);
    struct text rest = text_of(sign + 1);
    do {
        struct text value = text_trim(text_take_until(&rest, ','));
        if (value.size == 0)
            return FAIL(error, "a value is missing");
        if (value.size > 1 && value.bytes[0] == '0' && text_is_digit(value.bytes[1]))
            return FAIL(error, "commas separate the values, so write 1,024 as 1024");
        if (!axis || !add_value(axis, value, NAN, error))
            return false;
    } while (rest.size > 0);
    return axis->values.count <= LIMIT_SWEEP_VALUES ||
           FAIL(error, "a key takes at most %d values", LIMIT_SWEEP_VALUES);
}

/* A size is written as machines write it, in the largest unit that divides it. */
static bool add_resource_value(struct sweep_axis *axis, double number, bool is_size,
                               struct error *error) {
    static const char *const UNITS[] = {"", "kB", "MB", "GB"};
    size_t unit = 0;
    double multiple = number;
    for (; is_size && unit + 1 < COUNT_OF(UNITS) && fmod(multiple, 1024) == 0; unit++)
        multiple /= 1024;
    char text[64];
    snprintf(text, sizeof text, "%s%s", number_exact(multiple).text, UNITS[unit]);
    return add_value(axis, text_of(text), number, error);
}

static bool add_doubled_axes(struct sweep_grid *grid, struct error *error) {
    const char *key;
    json_t *value;
    json_object_foreach (grid->machines.items->json, key, value) {
        struct machine_setting setting = machine_setting(grid->machines.items, key);
        if (setting.cost != COST_RISES || 2 * setting.number > setting.most)
            continue;
        struct sweep_axis *axis = add_axis(grid, text_of(key), error);
        if (!axis || !add_resource_value(axis, setting.number, setting.is_size, error) ||
            !add_resource_value(axis, 2 * setting.number, setting.is_size, error) ||
            !ARRAY_PUSH(&axis->steps, error, (struct cost_step){0, 1}))
            return false;
    }
    return true;
}

static const struct sweep_axis *machine_axis(const struct sweep_grid *grid) {
    for (size_t i = 0; i < grid->sweep.axes.count; i++)
        if (grid->options[i] == &MACHINE_OPTION)
            return &grid->sweep.axes.items[i];
    return NULL;
}

static bool load_machines(struct sweep_grid *grid, struct error *error) {
    const struct sweep_axis *axis = machine_axis(grid);
    const char *name = arguments_text(grid->arguments, &MACHINE_OPTION, DEFAULT_MACHINE);
    if (axis && axis->values.count > LIMIT_SWEEP_MACHINES)
        return FAIL(error, "a sweep takes at most %d machines", LIMIT_SWEEP_MACHINES);
    for (size_t i = 0; i < (axis ? axis->values.count : 1); i++) {
        if (!ARRAY_PUSH(&grid->machines, error, (struct machine){0}) ||
            !machines_load(&grid->machines.items[i], axis ? axis->values.items[i].text : name,
                           error) ||
            !machine_options_set(&grid->machines.items[i], grid->arguments, error))
            return false;
    }
    if (!axis)
        grid->sweep.machine = grid->machines.items->name ? grid->machines.items->name : name;
    return true;
}

static bool set_value(struct machine *machine, const struct sweep_axis *axis, size_t place,
                      struct error *error) {
    return machine_set_key(machine, text_of(axis->key), text_of(axis->values.items[place].text),
                           error);
}

bool grid_machine(const struct sweep_grid *grid, size_t point, struct machine *machine,
                  struct error *error) {
    const struct sweep_axis *axis = machine_axis(grid);
    if (!machine_copy(machine, &grid->machines.items[axis ? axis_place(axis, point) : 0], error))
        return false;
    for (size_t i = 0; i < grid->sweep.axes.count; i++) {
        axis = &grid->sweep.axes.items[i];
        if (grid->options[i] == &SET_OPTION &&
            !set_value(machine, axis, axis_place(axis, point), error))
            return false;
    }
    return true;
}

size_t grid_workload_point(const struct sweep_grid *grid, size_t point) {
    size_t first = 0;
    for (size_t i = 0; i < grid->sweep.axes.count; i++) {
        const struct sweep_axis *axis = &grid->sweep.axes.items[i];
        first += is_workload_axis(grid, i) ? axis_place(axis, point) * axis->stride : 0;
    }
    return first;
}

/* Makes the command line say what the axis does at the point. */
static bool give_option(struct arguments *arguments, const struct option_spec *option,
                        const struct sweep_axis *axis, size_t point, struct names *texts,
                        struct error *error) {
    const char *value = axis_value_at(axis, point)->text;
    if (takes_name(option)) {
        struct text name = text_of(axis->key);
        text_take_until(&name, '.');
        struct buffer both = {0};
        buffer_printf(&both, "%s=%s", name.bytes, value);
        uint32_t index;
        bool ok =
            buffer_check(&both, error) && names_add(texts, 0, both.bytes, both.size, &index, error);
        buffer_release(&both);
        if (!ok)
            return false;
        value = texts->list.items[index].text;
    } else if (!option->value) {
        if (!text_match(text_of(value), "false|true"))
            return FAIL(error, "%s must be true or false", axis->key);
        if (arguments_have(arguments, option))
            return FAIL(error, "give --%s or vary it, not both", option->name);
        if (text_match(text_of(value), "false"))
            return true;
    }
    return ARRAY_PUSH(&arguments->options, error, (struct given_option){option, value});
}

bool grid_workload_options(const struct sweep_grid *grid, size_t point,
                           struct point_options *options, struct error *error) {
    struct arguments arguments = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < grid->arguments->options.count; i++)
        ok = ARRAY_PUSH(&arguments.options, error, grid->arguments->options.items[i]);
    for (size_t i = 0; ok && i < grid->sweep.axes.count; i++)
        ok = !is_workload_axis(grid, i) ||
             give_option(&arguments, grid->options[i], &grid->sweep.axes.items[i], point,
                         &options->texts, error);
    ok = ok && given_options_read(&options->given, &arguments, error);
    arguments_release(&arguments);
    return ok;
}

void point_options_release(struct point_options *options) {
    given_options_release(&options->given);
    names_release(&options->texts);
}

static bool check_workload_values(const struct sweep_grid *grid, struct sweep_axis *axis,
                                  struct error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < axis->values.count; i++) {
        struct point_options options = {0};
        ok = grid_workload_options(grid, i * axis->stride, &options, error);
        point_options_release(&options);
        uint64_t count;
        if (decimal_parse_count(text_of(axis->values.items[i].text), '.', &count) == DECIMAL_OK)
            axis->values.items[i].number = (double)count;
    }
    return ok;
}

/* It is enough that one of the machines takes the value. */
static bool check_setting(const struct sweep_grid *grid, struct sweep_axis *axis, size_t place,
                          enum machine_cost *cost, struct error *error) {
    bool ok = false;
    for (size_t i = 0; !ok && i < grid->machines.count; i++) {
        struct machine machine = {0};
        ok = machine_copy(&machine, &grid->machines.items[i], error) &&
             set_value(&machine, axis, place, error);
        struct machine_setting setting = machine_setting(&machine, axis->key);
        axis->values.items[place].number = setting.number;
        *cost = setting.cost;
        machine_release(&machine);
    }
    return ok;
}

struct priced_value {
    double price;
    uint32_t place;
};

static int compare_prices(const void *left, const void *right) {
    return COMPARE(((const struct priced_value *)left)->price,
                   ((const struct priced_value *)right)->price);
}

static bool order_settings(const struct sweep_grid *grid, struct sweep_axis *axis,
                           struct error *error) {
    size_t count = axis->values.count;
    struct priced_value *values = allocate(count, sizeof *values, error);
    enum machine_cost cost = COST_UNORDERED;
    bool ok = values;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = check_setting(grid, axis, i, &cost, error);
        double number = axis->values.items[i].number;
        values[i] = (struct priced_value){cost == COST_FALLS ? -number : number, i};
    }
    if (ok && cost != COST_UNORDERED)
        qsort(values, count, sizeof *values, compare_prices);
    for (size_t i = 1; ok && cost != COST_UNORDERED && i < count; i++)
        ok = ARRAY_PUSH(&axis->steps, error,
                        (struct cost_step){values[i - 1].place, values[i].place});
    free(values);
    return ok;
}

/* Machines are compared without the settings that other axes replace. */
static bool order_machines(const struct sweep_grid *grid, struct sweep_axis *axis,
                           struct error *error) {
    size_t count = axis->values.count;
    struct machine *machines = allocate(count, sizeof *machines, error);
    bool ok = machines;
    for (size_t i = 0; ok && i < count; i++) {
        if (grid_machine(grid, i * axis->stride, &machines[i], error))
            continue;
        ok = !error_is_memory(error);
        machine_release(&machines[i]);
    }
    for (uint32_t cheap = 0; ok && cheap < count; cheap++)
        for (uint32_t dear = 0; ok && dear < count; dear++)
            if (machine_is_cheaper(&machines[cheap], &machines[dear]))
                ok = ARRAY_PUSH(&axis->steps, error, (struct cost_step){cheap, dear});
    for (size_t i = 0; machines && i < count; i++)
        machine_release(&machines[i]);
    free(machines);
    return ok;
}

static bool check_distinct(const struct sweep_axis *axis, struct error *error) {
    struct names seen = {0};
    bool ok = true;
    for (uint32_t i = 0, index; ok && i < axis->values.count; i++) {
        const struct axis_value *value = &axis->values.items[i];
        struct text same = isnan(value->number)
                               ? text_of(value->text)
                               : (struct text){(const char *)&value->number, sizeof value->number};
        ok = names_add(&seen, 0, same.bytes, same.size, &index, error) &&
             (index == i || FAIL(error, "%s is given twice", value->text));
    }
    names_release(&seen);
    return ok;
}

static bool check_axes(struct sweep_grid *grid, struct error *error) {
    for (size_t i = 0; i < grid->sweep.axes.count; i++) {
        struct sweep_axis *axis = &grid->sweep.axes.items[i];
        if (is_workload_axis(grid, i) && !check_workload_values(grid, axis, error))
            return false;
        bool ok =
            is_workload_axis(grid, i) ||
            (grid->options[i] == &SET_OPTION ? order_settings : order_machines)(grid, axis, error);
        if (!ok || !check_distinct(axis, error))
            return FAIL_AT(error, "--vary %s", axis->key);
    }
    return true;
}

/* The last axis changes fastest. */
static bool set_strides(struct sweep *sweep, struct error *error) {
    sweep->points = 1;
    for (size_t i = sweep->axes.count; i-- > 0;) {
        sweep->axes.items[i].stride = sweep->points;
        sweep->points *= sweep->axes.items[i].values.count;
        if (sweep->points > LIMIT_SWEEP_DESIGNS)
            return FAIL(error, "the grid has more than %s designs, the limit; vary fewer values",
                        number_grouped(LIMIT_SWEEP_DESIGNS).text);
    }
    return true;
}

static size_t common_divisor(size_t first, size_t second) {
    return second ? common_divisor(second, first % second) : first;
}

/* Steps of the golden ratio spread the most evenly. */
size_t grid_scatter(size_t turn, size_t count) {
    size_t step = (size_t)((double)count * 0.618);
    while (common_divisor(step, count) != 1)
        step++;
    return (size_t)((uint64_t)turn * step % count);
}

static int compare_points(const void *left, const void *right) {
    return COMPARE(((const struct design *)left)->point, ((const struct design *)right)->point);
}

/* A shard is a sample of the whole grid, so that all shards take about as long. */
static bool add_shard(struct sweep *sweep, const char *given, struct error *error) {
    struct text text = text_trim(text_of(given));
    uint64_t shard, shards;
    if (!decimal_take_digits(&text, &shard) || !text_take(&text, "/") ||
        !decimal_take_digits(&text, &shards) || text.size > 0 || shard < 1 || shard > shards ||
        shards > LIMIT_SWEEP_DESIGNS)
        return FAIL(error, "--shard is '%s'; it must be I/N with I from 1 to N, such as 1/8",
                    given);
    for (uint64_t turn = (shard - 1) * sweep->points / shards;
         turn < shard * sweep->points / shards; turn++)
        if (!ARRAY_PUSH(&sweep->designs, error,
                        (struct design){.point = grid_scatter(turn, sweep->points)}))
            return false;
    ARRAY_SORT(&sweep->designs, compare_points);
    return true;
}

static bool add_doubled_designs(struct sweep *sweep, struct error *error) {
    bool ok = ARRAY_PUSH(&sweep->designs, error, (struct design){0});
    for (size_t i = 0; ok && i < sweep->axes.count; i++)
        ok = ARRAY_PUSH(&sweep->designs, error,
                        (struct design){.point = sweep->axes.items[i].stride});
    return ok;
}

bool grid_read(struct sweep_grid *grid, const struct arguments *arguments, struct error *error) {
    struct sweep *sweep = &grid->sweep;
    grid->arguments = arguments;
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *given = &arguments->options.items[i];
        if (given->spec == &VARY_OPTION && !read_axis(grid, given->value, error))
            return FAIL_AT(error, "--vary %.200s", given->value);
    }
    if (!load_machines(grid, error))
        return false;
    sweep->doubles = sweep->axes.count == 0;
    if (!sweep->doubles)
        return set_strides(sweep, error) && check_axes(grid, error) &&
               add_shard(sweep, arguments_text(arguments, &SHARD_OPTION, "1/1"), error);
    if (arguments_have(arguments, &SHARD_OPTION))
        return FAIL(error, "--shard splits a grid; give one with --vary");
    return add_doubled_axes(grid, error) && set_strides(sweep, error) &&
           add_doubled_designs(sweep, error);
}

void grid_release(struct sweep_grid *grid) {
    for (size_t i = 0; i < grid->machines.count; i++)
        machine_release(&grid->machines.items[i]);
    free(grid->machines.items);
    sweep_release(&grid->sweep);
}
