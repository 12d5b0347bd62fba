/* The operands that a profiler recorded for one call of an operator. */
#pragma once

#include "base/buffer.h"
#include "base/text/text.h"

/* Lists with an item for each operand. ';' separates the items, and ',' an item's numbers:
 * "512;141,512;". Any may be empty. */
struct operand_lists {
    struct text dims, types, formats;
};

enum { MOST_RANK = 8, MOST_OPERANDS = 16 };

struct operand {
    double dims[MOST_RANK];
    size_t rank;      /* 0 for a scalar, and for an operand that is absent or cannot be read */
    double elements;  /* 0 without a rank */
    double bytes;     /* likewise; NaN if the type is not known */
    double channels;  /* if it is a batch of images */
    const char *type; /* as a machine's `mac_peaks` names it, or NULL */
};

/* Those past `count` are all zero. */
struct operands {
    struct operand items[MOST_OPERANDS];
    size_t count;
};

/* A matrix that is stored in tiles gets its rows and columns as its last two dimensions. */
void operands_parse(struct operands *operands, const struct operand_lists *lists);

/* Item number `index` of such a list; empty if there is none. */
struct text operands_item(struct text list, size_t index);

/* Reads up to MOST_RANK numbers from "2,2" or "[2, 2]", and returns how many; 0 if it cannot. */
size_t operands_numbers(struct text item, double numbers[MOST_RANK]);

/* Appends the tensors' dimensions for people: "512, 141x512". Very long lists are cut. */
void operands_describe(struct buffer *out, struct text dims);
