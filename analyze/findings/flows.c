#include "analyze/findings/flows.h"

#include "base/text/number.h"
#include "base/text/short_name.h"

struct core_waits {
    double waited, caused;
    bool waits_for_worst;
};

bool flows_survey(struct flow_survey *survey, const struct profile *profile, struct error *error) {
    *survey = (struct flow_survey){0};
    const struct region *whole = &profile->regions.items[WHOLE_RUN];
    if (profile->flow_waits.count == 0)
        return true;
    const struct flow_wait *waits = profile->flow_waits.items,
                           *end = waits + profile->flow_waits.count;
    struct core_waits *cores =
        allocate(whole->cores.items[whole->cores.count - 1].core + 1, sizeof *cores, error);
    if (!cores)
        return false;
    uint32_t worst = waits->producer;
    for (const struct flow_wait *wait = waits; wait < end; wait++) {
        cores[wait->consumer].waited += wait->cycles;
        if ((cores[wait->producer].caused += wait->cycles) > cores[worst].caused)
            worst = wait->producer;
    }
    survey->cycles = cores[worst].caused;
    for (const struct flow_wait *wait = waits; wait < end; wait++) {
        if (wait->producer != worst)
            continue;
        survey->consumers += !cores[wait->consumer].waits_for_worst;
        cores[wait->consumer].waits_for_worst = true;
        if (!survey->longest || wait->cycles > survey->longest->cycles)
            survey->longest = wait;
    }
    for (size_t i = 0; i < whole->cores.count; i++) {
        const struct core_part *part = &whole->cores.items[i];
        survey->idle_cycles += fmin((double)(whole->row.cycles - core_part_working(part)),
                                    cores[part->core].waited + cores[part->core].caused);
    }
    free(cores);
    return true;
}

const char *describe_producer(struct finding_text *text) {
    const struct finding *finding = text->finding;
    const struct flow_wait *wait = finding->flow_wait;
    struct buffer *sentence = &text->sentence;
    bool is_one = finding->detail == 1;
    if (is_one)
        buffer_printf(sentence, "Core %u waits for its", (unsigned)wait->consumer);
    else
        buffer_printf(sentence, "%s cores wait for their",
                      number_grouped((int64_t)finding->detail).text);
    buffer_printf(sentence, " producer, core %u", (unsigned)wait->producer);
    if (wait->region) {
        buffer_append_text(sentence, " (in ");
        short_name_append(sentence, wait->region);
        buffer_append_text(sentence, ")");
    }
    buffer_printf(sentence, ", for %s of the run%s, %son the flow ",
                  number_rough_percent(finding->figure).text, is_one ? "" : " on average",
                  wait->cycles < finding->cycles && is_one ? "mostly " : "");
    short_name_append(sentence, wait->flow);
    return "without that wait";
}
