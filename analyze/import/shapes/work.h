/* Estimates an operator's work from its recorded shapes. docs/reference/device_time.md has the
 * rules. */
#pragma once

#include "analyze/import/shapes/operands.h"
#include "analyze/model/profile.h"

struct recorded_call {
    struct text type; /* "aten::addmm", "Gemm" or "MatMulV3" */
    struct operand_lists inputs, outputs;
    struct text values; /* of the arguments that are no tensors, as a list of the same form */
};

enum work_amount { WORK_MACS, WORK_VECTOR_OPS, WORK_READ, WORK_WRITTEN };
enum { WORK_AMOUNTS = WORK_WRITTEN + 1 };

/* The least that a call must do: it reads each input once, and writes each output once. */
struct work {
    double amounts[WORK_AMOUNTS];
    const char *type; /* of the operands of its MACs */
};

/* False if the operator is not known, or the record lacks something that its rule needs. */
bool work_from_shapes(struct work *work, const struct recorded_call *call);

/* A product of fp32 operands may have run as tf32, which only its kernel's name tells. */
void work_refine_type(struct work *work, const char *kernel);

/* Adds the part of the work between two fractions of it to a region's amounts. Parts that meet add
 * up to the whole exactly. `nanoseconds` is the time of the whole. */
bool work_add(struct profile *profile, uint32_t region, const struct work *work, double from,
              double to, double nanoseconds, struct error *error);

/* After builder_sum_tasks(): adds each region's work to those around it, and notes that it is
 * estimated. */
bool work_finish(struct profile *profile, struct error *error);
