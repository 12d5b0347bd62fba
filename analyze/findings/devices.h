/* The words of findings about whole devices. Each is a `describe` of struct finding_rule. */
#pragma once

#include "analyze/findings/kinds.h"

const char *describe_idle(struct finding_text *text);
const char *describe_exposed_communication(struct finding_text *text);
const char *describe_copies(struct finding_text *text);
const char *describe_straggler(struct finding_text *text);
