/* The repeats that a core has open. An outermost repeat must lie whole in one block, and may turn
 * out to break a rule, so its events are held back until it ends. A repeat that breaks a rule is
 * dropped, and its body is recorded once. */
#pragma once

#include <qtrace.h>

#include "format/trace/event.h"

struct held_repeats;

/* Holds back an event that has passed its checks, and moves the core's clock past it. A begin's
 * value is the core's `refused_begins`. Call repeat_make_room first. */
void repeat_hold(qtrace_core *core, struct event event);

/* Whether the core is still inside a repeat, once those that cannot hold one more event have been
 * dropped. */
bool repeat_make_room(qtrace_core *core);

/* Drops the repeats that began inside the innermost region, which is about to end. */
void repeat_leave_region(qtrace_core *core);

/* Drops all open repeats, as the writer closes. Returns whether there were any. */
bool repeat_drop_all(qtrace_core *core);

void repeat_release(qtrace_core *core);
