/* Decoupled pipes. A core's first pipe dispatches each instruction to the queue of the pipe that
 * runs it. Each pipe works through its queue in order, and only flags make one wait for another.
 *
 * The core's clock is the dispatcher's, and the other pipes are ahead of it. So an instruction's
 * start and end are known as it is dispatched, and no pipe ever needs a time that has passed.
 *
 * The core's exec and stall cycles are those of its main pipe. What the dispatcher does, or waits
 * for, shows as a stall only while the main pipe has nothing queued. */
#pragma once

#include "sim/engine/program.h"
#include "sim/engine/state.h"

struct core;

/* The cycle up to which the core's exec and stall cycles are recorded. */
uint64_t pipes_recorded_until(const struct core *core);

/* Holds the dispatcher until a slot is ready. */
void pipes_wait(struct core *core, struct slot slot, model_name site);

void pipes_issue(struct core *core, const struct step *step, const struct queued_work *work);

/* Runs a STEP_SET_FLAG or a STEP_WAIT_FLAG. False if the flag is full, or is not set. */
bool pipes_use_flag(struct core *core, const struct step *step);

/* The error for a step at which pipes_use_flag() failed. */
bool pipes_fail_at_flag(const struct core *core, const struct step *step, struct error *error);

void pipes_clear_flags(struct core *core);

/* Holds the dispatcher until every pipe has finished. */
void pipes_drain(struct core *core, model_name site);
