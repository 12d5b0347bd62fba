#include "format/trace/event.h"

const char *const EVENT_KIND_NAMES[RECORDED_KINDS] = {
    "begin", "end", "exec", "stall", "busy", "amount", "level", "flow_out", "flow_in"};
