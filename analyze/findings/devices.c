#include "analyze/findings/devices.h"

#include "base/text/number.h"

/* Idle time is put down to one cause if that has this much of it. */
static const double NEARLY_ALL = 0.9;

/* Starts the sentence with the device, or with how many there are, and the verb that agrees. */
static void append_devices(struct finding_text *text, const char *one, const char *several) {
    const struct names *devices = &text->profile->tasks.devices;
    if (devices->list.count == 1)
        buffer_printf(&text->sentence, "%s %s", devices->list.items[0].text, one);
    else
        buffer_printf(&text->sentence, "The %zu devices %s", devices->list.count, several);
    buffer_printf(&text->sentence, " %s of the time",
                  number_rough_percent(text->finding->figure).text);
}

const char *describe_idle(struct finding_text *text) {
    double host_part = text->finding->detail / text->finding->figure;
    append_devices(text, "is idle", "are idle");
    if (host_part >= NEARLY_ALL)
        buffer_append_text(&text->sentence, ", waiting for launches");
    else if (host_part <= 1 - NEARLY_ALL)
        buffer_append_text(&text->sentence, ", between kernels that are already launched");
    else if (!isnan(host_part))
        buffer_printf(&text->sentence, ", and waits for launches in %s of that",
                      number_rough_percent(host_part).text);
    buffer_append_text(
        &text->next_step,
        isnan(host_part)   ? "find the gaps with 'qprof plot timeline'; a trace with the host's "
                             "launches tells whether the host is late"
        : host_part >= 0.5 ? "launch fewer and larger kernels: capture a graph, fuse operators or "
                             "raise the batch size; and take synchronisation out of the loop"
                           : "fuse short kernels, and look for waits between streams");
    return "with no idle time";
}

const char *describe_exposed_communication(struct finding_text *text) {
    append_devices(text, "spends", "spend");
    buffer_append_text(&text->sentence, " on communication with no compute beside it");
    return "with none exposed";
}

const char *describe_copies(struct finding_text *text) {
    append_devices(text, "spends", "spend");
    buffer_append_text(&text->sentence, " on copies with no kernel beside them");
    return "with none exposed";
}

const char *describe_straggler(struct finding_text *text) {
    const struct straggler *straggler = &text->finding->straggler;
    buffer_append_text(&text->sentence,
                       text->profile->tasks.devices.list.items[straggler->device].text);
    if (straggler->among_files)
        buffer_printf(&text->sentence, " of %s", text->profile->file);
    buffer_printf(
        &text->sentence,
        " is a straggler: it comes last to %s of %s collectives, and the other ranks "
        "wait %s for it, %s of the time",
        number_grouped(straggler->came_last).text, number_grouped(straggler->collectives).text,
        number_seconds(straggler->seconds).text, number_rough_percent(straggler->share).text);
    return "with that rank on time";
}
