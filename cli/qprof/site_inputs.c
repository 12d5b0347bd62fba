#include "cli/qprof/site_inputs.h"

#include "analyze/sites/site_scan.h"

bool site_inputs_open(struct inputs *inputs, struct scope *scope, const struct arguments *arguments,
                      struct error *error) {
    return inputs_init(inputs, arguments, error) &&
           inputs_open_trace(inputs, arguments->operands.items[0], error) &&
           site_profile_check(&inputs->trace, error) &&
           scope_options_load_trace(scope, arguments, inputs, error);
}

bool site_inputs_read(struct inputs *inputs, const struct scope *scope, struct site_profile *sites,
                      struct error *error) {
    if (!site_scan(sites, &inputs->trace, &inputs->described, scope, &inputs->load, error))
        return false;
    inputs->described.cores = sites->cores;
    return inputs_note_losses(inputs, error);
}
