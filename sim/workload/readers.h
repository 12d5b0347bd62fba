/* One reader for each workload format, and what they build a workload with. */
#pragma once

#include "sim/workload/workload.h"

/* SCALE-Sim topology CSVs. `recognised` says whether the file has such a header. */
bool topology_read(struct workload *workload, const struct source *source, bool *recognised,
                   struct error *error);

/* A JSON list of operators. */
bool operator_list_read(struct workload *workload, const json_t *json, struct error *error);

/* The kind of operator that a name stands for, if any. */
bool operator_kind_find(struct text name, enum operator_kind *kind);

/* The width of a type such as "fp16", or 0 if there is none such. */
unsigned data_type_bits(struct text name);

/* A Hugging Face config.json. */
bool language_model_recognises(const json_t *json);
bool language_model_read(struct workload *workload, const json_t *json, struct error *error);

/* Opens a group, which is a region if `name` is not empty; and closes the innermost. */
bool workload_open_group(struct workload *workload, struct text name, uint64_t repeats,
                         struct error *error);
void workload_close_group(struct workload *workload);

/* Adds a sentence to the notes, unless it is there already. */
bool workload_note(struct workload *workload, const char *note, struct error *error);

/* Adds an operation. On the second reading, its program must fit the machine. */
bool workload_add(struct workload *workload, const struct operation *operation,
                  struct error *error);

/* The same, in a region of its own. */
bool workload_add_named(struct workload *workload, struct text name,
                        const struct operation *operation, struct error *error);
