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
    if (decoder->depth < block->depth)
        decoder_refuse(decoder);
}

bool decoder_finish(const struct decoder *decoder, struct error *error) {
    const struct block_summary *summary = &decoder->block->summary;
    bool sound = !decoder->malformed && decoder->amount == summary->amounts &&
                 decoder->checked_clock <= decoder->clock && decoder->clock <= summary->last_cycle;
    return sound || !decoder_done(decoder) ||
           trace_refuse_block(decoder->trace, decoder->block, error);
}
