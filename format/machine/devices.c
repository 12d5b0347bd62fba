#include "format/machine/devices.h"

#include <math.h>

#include "base/array.h"
#include "base/text/text.h"

/* A driver keeps some of a device's memory for itself. */
static const double MEMORY_TOLERANCE = 0.1;

/* Other boards with the same chip, such as the PCIe and NVL ones, have lower peaks. */
static const struct {
    const char *spellings;
    double gibibytes;
    bool needs_memory; /* boards of several sizes have this name */
    const char *description;
} MODELS[] = {
    {"A100-SXM4-40GB", 40, false, "a100-40gb"}, {"A100-SXM4-80GB", 80, false, "a100-80gb"},
    {"A100-PG509-200", 40, true, "a100-40gb"},  {"A100-PG509-200", 80, true, "a100-80gb"},
    {"H100 80GB HBM3", 80, false, "h100-sxm"},  {"Instinct MI300X", 192, false, "mi300x"},
};

static const char *description_name(struct text name, uint64_t memory_bytes) {
    if (!text_take(&name, "NVIDIA "))
        text_take(&name, "AMD ");
    for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
        bool fits =
            fabs((double)memory_bytes / 0x1p30 / MODELS[i].gibibytes - 1) < MEMORY_TOLERANCE;
        if (text_match(name, MODELS[i].spellings) &&
            (memory_bytes ? fits : !MODELS[i].needs_memory))
            return MODELS[i].description;
    }
    return "";
}

const struct embedded_file *devices_find(const char *name, uint64_t memory_bytes) {
    const char *wanted = description_name(text_of(name), memory_bytes);
    for (const struct embedded_file *file = BUILT_IN_DEVICES; file->name; file++)
        if (strcmp(file->name, wanted) == 0)
            return file;
    return NULL;
}
