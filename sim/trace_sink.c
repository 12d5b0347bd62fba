#include "sim/engine/sink.h"

static qtrace_id define(void *writer, qtrace_kind kind, const char *name) {
    return qtrace_define(writer, kind, name);
}

static qtrace_id define_operator(void *writer, const char *name, const char *type,
                                 const char *shape, const char *fused) {
    return qtrace_define_operator(writer, name, type, shape, fused);
}

static void *get_core(void *writer, uint32_t index) {
    return qtrace_get_core(writer, index);
}

static bool failed(void *writer) {
    return qtrace_failed(writer);
}

static void begin(void *core, qtrace_id region, uint64_t cycle) {
    qtrace_begin(core, region, cycle);
}

static void end(void *core, uint64_t cycle) {
    qtrace_end(core, cycle);
}

static void slice(void *core, qtrace_id id, uint64_t start, uint64_t cycles) {
    qtrace_slice(core, id, start, cycles);
}

static void slice_at(void *core, qtrace_id id, uint64_t start, uint64_t cycles, qtrace_id site,
                     qtrace_id waits_for) {
    qtrace_slice_at(core, id, start, cycles, site, waits_for);
}

static void amount(void *core, qtrace_id id, uint64_t cycle, uint64_t quantity) {
    qtrace_amount(core, id, cycle, quantity);
}

static void level(void *core, qtrace_id id, uint64_t cycle, int64_t reading) {
    qtrace_level(core, id, cycle, reading);
}

static void repeat(void *core, uint64_t count, uint64_t period) {
    qtrace_repeat(core, count, period);
}

static void repeat_end(void *core) {
    qtrace_repeat_end(core);
}

struct sink trace_sink(qtrace_writer *writer) {
    return (struct sink){writer,        define, get_core,   failed,
                         begin,         end,    slice,      slice_at,
                         amount,        repeat, repeat_end, .define_operator = define_operator,
                         .level = level};
}
