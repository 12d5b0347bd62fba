/* Sizes that exporters write as arithmetic on symbols, such as "past + seq" or "(height//2)". */
#pragma once

#include <stdint.h>

#include "base/text/text.h"

/* Gives a symbol's size, or false if it is no symbol. */
typedef bool symbol_lookup(void *context, struct text symbol, double *size);

/* Knows whole numbers, symbols, parentheses, + - * / and //. False if the text is anything else. */
bool expression_evaluate(struct text text, symbol_lookup *look_up, void *context, double *result);
