/* Where a simulation's events go: to a trace, or to anything else that takes the same calls. */
#pragma once

#include <qtrace.h>
#include <stdbool.h>

struct clip;

/* Each function means what the one of the same name in qtrace.h does. Calls for different cores
 * come from different threads, and `failed` from any. */
struct sink {
    void *context;
    qtrace_id (*define)(void *context, qtrace_kind kind, const char *name);
    void *(*get_core)(void *context, uint32_t index);
    bool (*failed)(void *context);
    void (*begin)(void *core, qtrace_id region, uint64_t cycle);
    void (*end)(void *core, uint64_t cycle);
    void (*slice)(void *core, qtrace_id id, uint64_t start, uint64_t cycles);
    void (*slice_at)(void *core, qtrace_id id, uint64_t start, uint64_t cycles, qtrace_id site,
                     qtrace_id waits_for);
    void (*amount)(void *core, qtrace_id id, uint64_t cycle, uint64_t quantity);
    void (*repeat)(void *core, uint64_t count, uint64_t period);
    void (*repeat_end)(void *core);
    /* Optional. A sink that wants only sums may give a shorter clip with the same effect on it,
     * from malloc(), to be played instead; or NULL. */
    struct clip *(*condense)(void *context, const struct clip *clip);
    /* NULL in a sink that has no use for types and shapes. */
    qtrace_id (*define_operator)(void *context, const char *name, const char *type,
                                 const char *shape, const char *fused);
    /* NULL in a sink that has no use for levels. */
    void (*level)(void *core, qtrace_id id, uint64_t cycle, int64_t reading);
};

/* The sink that records a trace. */
struct sink trace_sink(qtrace_writer *writer);
