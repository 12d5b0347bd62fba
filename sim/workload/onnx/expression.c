#include "sim/workload/onnx/expression.h"

#include <ctype.h>
#include <math.h>

#include "base/limits.h"

struct evaluator {
    struct text rest;
    symbol_lookup *look_up;
    void *context;
    int depth;
    bool failed;
};

static bool take(struct evaluator *evaluator, const char *token) {
    evaluator->rest = text_trim(evaluator->rest);
    return !evaluator->failed && text_take(&evaluator->rest, token);
}

static double read_sum(struct evaluator *evaluator);

static double read_factor(struct evaluator *evaluator) {
    double value = 0;
    if (take(evaluator, "(")) {
        evaluator->failed = ++evaluator->depth > LIMIT_ONNX_NESTING;
        value = read_sum(evaluator);
        evaluator->depth--;
        evaluator->failed = !take(evaluator, ")");
        return value;
    }
    struct text word = {evaluator->rest.bytes, 0};
    bool is_number = true;
    for (; word.size < evaluator->rest.size; word.size++) {
        char byte = word.bytes[word.size];
        if (!isalnum((unsigned char)byte) && byte != '_')
            break;
        is_number &= text_is_digit(byte);
        value = value * 10 + (byte - '0');
    }
    evaluator->rest = text_after(evaluator->rest, word.size);
    evaluator->failed |=
        word.size == 0 || (!is_number && !evaluator->look_up(evaluator->context, word, &value));
    return value;
}

static double read_product(struct evaluator *evaluator) {
    for (double value = read_factor(evaluator);;) {
        if (take(evaluator, "*"))
            value *= read_factor(evaluator);
        else if (take(evaluator, "//"))
            value = floor(value / read_factor(evaluator));
        else if (take(evaluator, "/"))
            value /= read_factor(evaluator);
        else
            return value;
    }
}

static double read_sum(struct evaluator *evaluator) {
    for (double value = read_product(evaluator);;) {
        if (take(evaluator, "+"))
            value += read_product(evaluator);
        else if (take(evaluator, "-"))
            value -= read_product(evaluator);
        else
            return value;
    }
}

bool expression_evaluate(struct text text, symbol_lookup *look_up, void *context, double *result) {
    struct evaluator evaluator = {.rest = text, .look_up = look_up, .context = context};
    *result = read_sum(&evaluator);
    return !evaluator.failed && evaluator.rest.size == 0;
}
