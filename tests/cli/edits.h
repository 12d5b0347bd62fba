/* Changing a sample's text, and seeing what qprof makes of it. */
#pragma once

#include "tests/support/run.h"

/* The text of a file in samples/profiles/. */
const char *sample_text(const char *name);

/* These fail the test unless the text holds `old`. */
const char *replace_all(const char *text, const char *old, const char *new);
const char *replace_first(const char *text, const char *old, const char *new);
const char *text_before(const char *text, const char *old);

/* Every line gets the prefix and the suffix. The text ends with a line feed. */
const char *wrap_lines(const char *text, const char *prefix, const char *suffix);

/* `qprof summarize --json --per-core` of a file that holds the text. */
struct result summarize_text(const char *text);
#define SUMMARY(text) parse_json(expect_status(0, summarize_text(text)).out)

#define assert_same_summary(text, clean) assert_true(json_equal(SUMMARY(text), SUMMARY(clean)))
#define assert_said(status, text, part)                                                            \
    assert_contains(expect_status(status, summarize_text(text)).err, part)
#define assert_null_at(json, path) assert_true(json_is_null(json_at(json, path)))
