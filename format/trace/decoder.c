#include "format/trace/decoder.h"

void decoder_init(struct decoder *decoder, struct decoder_memory *memory, const struct trace *trace,
                  const struct block *block) {
    bool narrow = block->widths[COLUMN_CODE] <= 1 && block->widths[COLUMN_VALUE] <= 2 &&
                  block->widths[COLUMN_OFFSET] <= 2;
    *decoder = (struct decoder){
        .clock = block->clock,
        .trace = trace,
        .block = block,
        .memory = memory,
        .slice_names = (uint32_t)trace->catalog.names[SPACE_SLICE].count,
        .amount_names = (uint32_t)trace->catalog.names[SPACE_AMOUNT].count,
        .queued = block->lead,
        .narrow_steps = narrow ? block->summary.steps : 0,
        .checked_clock = block->clock,
    };
    memory->queue[0] = (struct step_time){block->clock, block->clock, block->clock};
    for (size_t i = 0; i < block->depth && decoder_knows_region(decoder, block->open[i].name); i++)
        memory->open[decoder->depth++] = block->open[i];
    if (decoder->depth < block->depth || block->malformed)
        decoder_refuse(decoder);
}

/* Moves the decoder to just after a repeat's start or end, with the clock at `cycle`. */
static void stand_after(struct decoder *decoder, size_t step, uint64_t cycle) {
    struct step_row row = {0};
    decoder->step = step;
    decoder_peek(decoder, &row);
    decoder->served = 0;
    decoder_pass_boundary(decoder, &row, cycle);
}

bool decoder_at_repeat_end(const struct decoder *decoder) {
    return decoder->repeat_depth > 0 && decoder->step == decoder_repeat(decoder)->repeat->end_step;
}

static bool start_repeat(struct decoder *decoder, uint64_t offset, struct event *event) {
    uint32_t place = decoder->next_repeat++;
    if (place == decoder->block->summary.repeats || decoder->repeat_depth == LIMIT_REPEAT_NESTING)
        return decoder_refuse(decoder);
    const struct repeat *repeat = &decoder->block->repeats[place];
    *event = (struct event){decoder->clock + offset, repeat->count, place, .kind = EVENT_REPEAT};
    decoder->memory->repeats[decoder->repeat_depth++] = (struct open_repeat){
        repeat, event->cycle, 0, decoder->step, decoder->amount, decoder->depth};
    return true;
}

static bool end_repeat(struct decoder *decoder, struct event *event) {
    if (decoder->repeat_depth == 0)
        return decoder_refuse(decoder);
    const struct open_repeat *open = &decoder->memory->repeats[--decoder->repeat_depth];
    const struct repeat *repeat = open->repeat;
    uint64_t rest = (repeat->count - 1 - open->pass) * repeat->period;
    *event =
        (struct event){repeat->moves_clock ? decoder->clock + rest : open->start, repeat->count,
                       (uint32_t)(repeat - decoder->block->repeats), .kind = EVENT_REPEAT_END};
    return true;
}

bool decode_repeat_row(struct decoder *decoder, struct event *event) {
    struct step_row row;
    if (!decoder_peek(decoder, &row) || !row_is_repeat(&row))
        return false;
    if (row.value > END_VALUE_REPEAT_END || decoder->clock < decoder->checked_clock)
        return decoder_refuse(decoder);
    if (!(row.value == END_VALUE_REPEAT ? start_repeat(decoder, row.offset, event)
                                        : end_repeat(decoder, event)))
        return false;
    decoder_pass_boundary(decoder, &row, event->cycle);
    return true;
}

void decoder_seek_pass(struct decoder *decoder, uint64_t pass) {
    struct open_repeat *open = &decoder->memory->repeats[decoder->repeat_depth - 1];
    open->pass = pass;
    decoder->amount = open->amount;
    decoder->depth = open->depth;
    decoder->next_repeat = (uint32_t)(open->repeat - decoder->block->repeats) + 1;
    stand_after(decoder, open->step, open->start + pass * open->repeat->period);
}

void decoder_skip_body(struct decoder *decoder) {
    const struct open_repeat *open = decoder_repeat(decoder);
    const struct repeat *repeat = open->repeat;
    decoder->clock = decoder->checked_clock = repeat->end + decoder_shift(decoder);
    decoder->step = repeat->end_step;
    decoder->amount = repeat->end_amount;
    decoder->next_repeat = repeat->end_repeat;
    decoder->depth = open->depth;
    decoder->queued = decoder->served = 0;
}

bool decoder_finish(const struct decoder *decoder, struct error *error) {
    const struct block_summary *summary = &decoder->block->summary;
    bool sound = !decoder->malformed && decoder->amount == summary->amounts &&
                 decoder->checked_clock <= decoder->clock && decoder->clock <= summary->last_cycle;
    return sound || !decoder_done(decoder) ||
           trace_refuse_block(decoder->trace, decoder->block, error);
}
