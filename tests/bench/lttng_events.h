/* The tracepoints of bench_lttng.c: one event a slice. LTTng reads this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER npu
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/bench/lttng_events.h"

#if !defined(LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(npu, event,
    LTTNG_UST_TP_ARGS(unsigned, core, unsigned, what, uint64_t, cycle, uint64_t, cycles,
                      uint64_t, bytes),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint64_t, cycle, cycle)
                        lttng_ust_field_integer(uint32_t, cycles, cycles)
                        lttng_ust_field_integer(uint32_t, bytes, bytes)
                        lttng_ust_field_integer(uint8_t, core, core)
                        lttng_ust_field_integer(uint8_t, what, what)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
