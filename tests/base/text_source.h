#pragma once

#include "base/source.h"
#include "base/text/text.h"
#include "tests/support/support.h"

/* An open file with this content, for the caller to close. */
static inline struct source source_of(struct text content) {
    struct source source;
    struct error error;
    assert_ok(source_open(&source, write_bytes("text", content.bytes, content.size), &error));
    return source;
}
