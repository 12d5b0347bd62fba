#include "analyze/import/shapes/operands.h"

#include <math.h>

#include "base/array.h"
#include "base/text/decimal.h"

enum { MOST_DESCRIBED_BYTES = 400 };

/* As PyTorch, ONNX Runtime and Ascend spell them, without "c10::" or "DT_". */
static const struct element_type {
    const char *spellings, *name;
    double bytes;
} TYPES[] = {
    {"float|float32", "fp32", 4},
    {"half|float16|MLFloat16", "fp16", 2},
    {"bfloat16|bf16", "bf16", 2},
    {"double|float64", "fp64", 8},
    {"float8_e4m3fn|float8_e4m3fnuz|float8_e5m2|float8_e5m2fnuz", "fp8", 1},
    {"int8|uint8|signed char|unsigned char|qint8|quint8|bool", "int8", 1},
    {"int16|uint16|short|short int", "int16", 2},
    {"int32|uint32|int|unsigned int", "int32", 4},
    {"int64|uint64|long|long int|long long", "int64", 8},
};

static const struct element_type *find_type(struct text spelling) {
    if (!text_take(&spelling, "c10::"))
        text_take(&spelling, "DT_");
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_match(spelling, TYPES[i].spellings))
            return &TYPES[i];
    return NULL;
}

static struct text without_marks(struct text text, const char *marks) {
    while (text.size > 0 && strchr(marks, text.bytes[0]))
        text = text_after(text, 1);
    while (text.size > 0 && strchr(marks, text.bytes[text.size - 1]))
        text.size--;
    return text;
}

static struct text take_item(struct text *list) {
    return list->size ? without_marks(text_take_until(list, ';'), " \t\"[]") : text_of("");
}

struct text operands_item(struct text list, size_t index) {
    for (size_t i = 0; i < index; i++)
        take_item(&list);
    return take_item(&list);
}

size_t operands_numbers(struct text item, double numbers[MOST_RANK]) {
    size_t count = 0;
    while (item.size > 0) {
        struct text digits = text_trim(text_take_until(&item, ','));
        uint64_t number;
        if (count == MOST_RANK || !decimal_take_digits(&digits, &number) || digits.size > 0)
            return 0;
        numbers[count++] = (double)number;
    }
    return count;
}

/* Ascend's formats name the dimensions. C1 × C0 are the channels, and FRACTAL_NZ is N1 M1 M0 N0. */
static void apply_format(struct operand *operand, struct text format) {
    double *dims = operand->dims, last = dims[operand->rank - 1];
    text_take(&format, "FORMAT_");
    operand->channels = text_match(format, "NC1HWC0")      ? dims[1] * last
                        : text_match(format, "NDC1HWC0")   ? dims[2] * last
                        : text_match(format, "NHWC|NDHWC") ? last
                                                           : dims[1];
    if (operand->rank < 4 || !text_match(format, "FRACTAL_NZ"))
        return;
    double *tiled = dims + operand->rank - 4, columns = tiled[0] * last;
    tiled[0] = tiled[1] * tiled[2];
    tiled[1] = columns;
    operand->rank -= 2;
}

void operands_parse(struct operands *operands, const struct operand_lists *lists) {
    *operands = (struct operands){0};
    struct operand_lists rest = *lists;
    while (rest.dims.size > 0 && operands->count < MOST_OPERANDS) {
        struct operand *operand = &operands->items[operands->count++];
        struct text spelling = take_item(&rest.types), format = take_item(&rest.formats);
        operand->rank = operands_numbers(take_item(&rest.dims), operand->dims);
        if (operand->rank == 0)
            continue;
        const struct element_type *type = find_type(spelling);
        operand->elements = 1;
        for (size_t i = 0; i < operand->rank; i++)
            operand->elements *= operand->dims[i];
        operand->bytes = type ? operand->elements * type->bytes : NAN;
        operand->type = type ? type->name : NULL;
        apply_format(operand, format);
    }
}

void operands_describe(struct buffer *out, struct text dims) {
    for (size_t start = out->size; dims.size > 0 && out->size - start < MOST_DESCRIBED_BYTES;) {
        struct text item = take_item(&dims);
        if (item.size == 0 || !text_is_digit(*item.bytes))
            continue;
        buffer_append_text(out, out->size > start ? ", " : "");
        for (size_t i = 0; i < MIN(item.size, MOST_DESCRIBED_BYTES); i++)
            if (item.bytes[i] == ',' || text_is_digit(item.bytes[i]))
                buffer_append(out, item.bytes[i] == ',' ? "x" : &item.bytes[i], 1);
    }
}
