#include "analyze/import/ascend/ascend_shapes.h"

#include "base/hash.h"

static struct text cell_of(const struct csv_reader *reader, size_t column) {
    struct text cell = text_trim(csv_reader_text(reader, column));
    return ascend_is_absent(cell) ? text_of("") : cell;
}

static struct operand_lists lists_from(const struct csv_reader *reader, size_t first) {
    return (struct operand_lists){cell_of(reader, first), cell_of(reader, first + 1),
                                  cell_of(reader, first + 2)};
}

static struct ascend_call *find_call(struct ascend_shapes *shapes, const struct csv_reader *reader,
                                     struct text type, struct error *error) {
    uint64_t hash = hash_bytes(type.bytes, type.size);
    for (size_t column = ASCEND_INPUT_SHAPES; column <= ASCEND_OUTPUT_FORMATS; column++) {
        struct text cell = csv_reader_text(reader, column);
        hash = 31 * hash + hash_bytes(cell.bytes, cell.size);
    }
    uint32_t index = map_find(&shapes->by_hash, hash);
    if (index != NO_INDEX)
        return &shapes->recent[index];
    if (shapes->count == ASCEND_RECENT_CALLS) {
        map_clear(&shapes->by_hash);
        shapes->count = 0;
    }
    if (!map_put(&shapes->by_hash, hash, shapes->count, error))
        return NULL;
    struct ascend_call *call = &shapes->recent[shapes->count++];
    struct recorded_call recorded = {type, lists_from(reader, ASCEND_INPUT_SHAPES),
                                     .outputs = lists_from(reader, ASCEND_OUTPUT_SHAPES)};

    call->has_work = work_from_shapes(&call->work, &recorded);
    call->shape.size = 0;
    operands_describe(&call->shape, recorded.inputs.dims);
    return call;
}

bool ascend_shapes_add(struct ascend_shapes *shapes, struct profile *profile,
                       const struct csv_reader *reader, struct text name, double nanoseconds,
                       uint32_t *region, struct error *error) {
    struct description description = {name, .type = cell_of(reader, ASCEND_OP_TYPE)};
    if (!csv_reader_has(reader, ASCEND_INPUT_SHAPES))
        return groups_find_region(profile, WHOLE_RUN, description, region, error);
    if (!shapes->recent &&
        !(shapes->recent = allocate(ASCEND_RECENT_CALLS, sizeof *shapes->recent, error)))
        return false;
    struct ascend_call *call = find_call(shapes, reader, description.type, error);
    if (!call)
        return false;
    description.shape = (struct text){call->shape.bytes, call->shape.size};
    if (!buffer_check(&call->shape, error) ||
        !groups_find_region(profile, WHOLE_RUN, description, region, error))
        return false;
    /* Work without its time would raise the region's rate. */
    return !call->has_work || isnan(nanoseconds) ||
           work_add(profile, *region, &call->work, 0, 1, nanoseconds, error);
}

void ascend_shapes_release(struct ascend_shapes *shapes) {
    for (size_t i = 0; shapes->recent && i < ASCEND_RECENT_CALLS; i++)
        buffer_release(&shapes->recent[i].shape);
    free(shapes->recent);
    map_release(&shapes->by_hash);
}
