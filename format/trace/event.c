#include "format/trace/event.h"

const char *const EVENT_KIND_NAMES[EVENT_KINDS] = {"begin", "end",  "exec",
                                                   "stall", "busy", "amount"};
