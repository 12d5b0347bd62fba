/* One reader for each workload format. Each adds to the workload's graph. */
#pragma once

#include "sim/workload/workload.h"

/* SCALE-Sim topology CSVs. `recognised` says whether the file has such a header. */
bool topology_read(struct workload *workload, const struct source *source, bool *recognised,
                   struct error *error);

/* A JSON list of operators. */
bool operator_list_read(struct workload *workload, const json_t *json, struct error *error);

/* An ONNX model, which onnx_recognises() tells. */
bool onnx_read(struct workload *workload, const struct source *source, struct error *error);

/* A Hugging Face config.json. It applies the options' types itself. */
bool language_model_recognises(const json_t *json);
bool language_model_read(struct workload *workload, const json_t *json, struct error *error);

/* Adds a sentence to the notes, unless it is there already. */
static inline bool workload_note(struct workload *workload, const char *note, struct error *error) {
    return notes_add_once(&workload->notes, note, error);
}
