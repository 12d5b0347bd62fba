/* A small trace of many blocks, cut and damaged in every place. */
#include <stdio.h>

#include "base/hash.h"
#include "format/trace/record.h"
#include "tests/support/script.h"

enum { BLOCK_EVENTS = 12 };

static struct script whole;
static char *bytes;
static size_t size;

/* The blocks in the file's order, found by this test's own walk. */
static struct place { size_t start, end, core, first_event; } places[64];
static size_t place_count;

static int record_trace(void **state) {
    (void)state;
    script_make(&whole, 12, 40);
    script_record(&whole, "whole.qtr", BLOCK_EVENTS);
    bytes = read_file("whole.qtr", &size);
    for (size_t at = 0, end; at < size; at = end) {
        end = at + 24 + bytes_load(bytes + at + 12, 4);
        if (bytes[at + 10] == RECORD_BLOCK)
            places[place_count++] = (struct place){at, end, (size_t)bytes[at + 24],
                                                   (size_t)bytes[at + 25] * BLOCK_EVENTS};
    }
    return place_count < 8;
}

static int release_trace(void **state) {
    (void)state;
    script_release(&whole);
    return 0;
}

/* Expects the events of exactly those blocks that have no byte from `from` up to `to`. */
static void expect_all_but(const char *file, size_t file_size, size_t from, size_t to) {
    struct error error;
    struct script expected = {0}, actual;
    for (const struct place *place = places; place < places + place_count; place++) {
        const struct script_events *events = &whole.cores[place->core];
        size_t end = MIN(place->first_event + BLOCK_EVENTS, events->count);
        for (size_t i = place->first_event; i < end && (place->end <= from || place->start >= to);
             i++)
            assert_ok(ARRAY_PUSH(&expected.cores[place->core], &error, events->items[i]));
    }
    bool complete;
    assert_ok(script_read(&actual, write_bytes("bad.qtr", file, file_size), 1, &complete, &error));
    assert_false(complete);
    assert_same_events(&actual, &expected);
    script_release(&actual);
    script_release(&expected);
}

static void a_cut_at_any_byte_keeps_every_block_before_it(void **state) {
    (void)state;
    for (size_t cut = 1; cut < size; cut++)
        expect_all_but(bytes, cut, cut, size);
}

static void any_flipped_byte_is_noticed_and_costs_one_block_at_most(void **state) {
    (void)state;
    for (size_t at = 0; at < size; at++) {
        char before = bytes[at];
        bytes[at] = (char)(before ^ 1 << at % 8);
        expect_all_but(bytes, size, at, at + 1);
        bytes[at] = before;
    }
}

/* The trace with `removed` bytes at `at` replaced. */
static struct buffer spliced(size_t at, size_t removed, const void *added, size_t added_size) {
    struct buffer file = {0};
    buffer_append(&file, bytes, at);
    buffer_append(&file, added, added_size);
    buffer_append(&file, bytes + at + removed, size - at - removed);
    keep(file.bytes);
    return file;
}

static void lost_or_added_bytes_cost_one_block(void **state) {
    (void)state;
    for (const struct place *place = places; place < places + place_count; place++) {
        struct buffer files[] = {spliced(place->start + 30, 5, "", 0),
                                 spliced(place->start + 30, 0, "noise", 5),
                                 spliced(place->start, place->end - place->start, "", 0)};
        for (size_t i = 0; i < COUNT_OF(files); i++)
            expect_all_but(files[i].bytes, files[i].size, place->start, place->end);
    }
}

static struct buffer make_record(unsigned type, const void *payload, size_t payload_size) {
    struct buffer record = {0};
    record_start(&record);
    buffer_append(&record, payload, payload_size);
    record_finish(&record, 0, type);
    keep(record.bytes);
    return record;
}

static void an_unknown_record_is_passed_over(void **state) {
    (void)state;
    struct error error;
    size_t end_at = size - RECORD_HEADER_BYTES - END_MARKER_BYTES;
    struct buffer unknown = make_record(999, "later", 5),
                  file = spliced(end_at, size - end_at, unknown.bytes, unknown.size);
    char payload[END_MARKER_BYTES];
    memcpy(payload, bytes + size - END_MARKER_BYTES, sizeof payload);
    bytes_store(payload, 8, file.size);
    struct buffer end = make_record(RECORD_END, payload, sizeof payload);
    FILE *out = fopen(write_bytes("later.qtr", file.bytes, file.size), "a");
    require(out && fwrite(end.bytes, 1, end.size, out) == end.size && fclose(out) == 0);

    struct script actual;
    bool complete;
    assert_ok(script_read(&actual, "later.qtr", 1, &complete, &error));
    assert_true(complete);
    assert_same_events(&actual, &whole);
    script_release(&actual);
}

static void expect_refusal(struct buffer file, const char *cause) {
    struct error error;
    struct script actual;
    bool complete;
    assert_false(
        script_read(&actual, write_bytes("bad.qtr", file.bytes, file.size), 1, &complete, &error));
    assert_contains(error.message, cause);
    script_release(&actual);
}

static void two_traces_in_one_file_are_never_added_up(void **state) {
    (void)state;
    expect_refusal(spliced(size, 0, bytes, size), "holds a second trace");
    expect_refusal(spliced(0, 0, bytes, places[2].end), "holds a second trace");
}

static void a_later_version_is_named(void **state) {
    (void)state;
    struct buffer file = spliced(8, 1, "\3", 1);
    bytes_store(file.bytes + 20, 4, hash_bytes(file.bytes, 20));
    expect_refusal(file, "format version 3");
}

/* Behind a sound checksum, any change is refused, skipped or read; the sanitizers watch. */
static void both_decoders_survive_any_payload(void **state) {
    (void)state;
    const struct place *place = &places[1];
    size_t refusals = 0, payload_size = place->end - place->start - RECORD_HEADER_BYTES;
    char *payload = bytes + place->start + RECORD_HEADER_BYTES;
    for (size_t at = 0; at < payload_size; at++) {
        payload[at] ^= 0x55;
        struct buffer record = make_record(RECORD_BLOCK, payload, payload_size);
        payload[at] ^= 0x55;
        struct buffer file = spliced(place->start, record.size, record.bytes, record.size);
        write_bytes("bad.qtr", file.bytes, file.size);
        struct error error;
        struct script actual;
        struct profile profile;
        bool complete, read = script_read(&actual, "bad.qtr", 1, &complete, &error);
        bool summed = load_file(&profile, "bad.qtr", (struct load_options){0}, &error);
        refusals += !read && !summed;
        profile_release(&profile);
        script_release(&actual);
    }
    assert_true(refusals > 0);
}

/* Changes each byte of each block of the golden file with repeats, and reads what is left. */
static void a_changed_repeat_is_read_or_refused_by_both_decoders(void **state) {
    (void)state;
    size_t file_size, refusals = 0, readings = 0;
    char *file = read_file(source_path("tests/format/golden/v2.qtr"), &file_size);
    for (size_t start = 0, end; start < file_size; start = end) {
        end = start + RECORD_HEADER_BYTES + bytes_load(file + start + 12, 4);
        for (size_t at = start + RECORD_HEADER_BYTES; file[start + 10] == RECORD_BLOCK && at < end;
             at++) {
            struct buffer changed = {0};
            buffer_append(&changed, file, end);
            changed.bytes[at] = (char)(file[at] ^ 1 << at % 3);
            record_finish(&changed, start, RECORD_BLOCK);
            write_bytes("bad.qtr", changed.bytes, changed.size);
            buffer_release(&changed);
            struct error error;
            struct script actual;
            struct profile profile;
            bool complete, read = script_read(&actual, "bad.qtr", 1, &complete, &error);
            assert_true(load_file(&profile, "bad.qtr", (struct load_options){0}, &error) == read);
            readings += read;
            refusals += !read;
            profile_release(&profile);
            script_release(&actual);
        }
    }
    assert_true(refusals > 0 && readings > 0);
}

static void a_cut_trace_that_also_lost_names_is_still_read(void **state) {
    (void)state;
    for (size_t at = 0; at < places[0].start; at++) {
        struct error error;
        struct profile profile;
        bytes[at] ^= 1;
        write_bytes("bad.qtr", bytes, places[place_count - 1].end);
        bytes[at] ^= 1;
        assert_ok(load_file(&profile, "bad.qtr", (struct load_options){0}, &error));
        assert_false(profile.complete);
        profile_release(&profile);
    }
}

static void a_long_killed_run_outlasts_damage_to_its_start(void **state) {
    (void)state;
    enum { SLICES = 200000 };
    qtrace_writer *writer = qtrace_open("long.qtr", &(qtrace_options){.workload = "net"}, NULL);
    qtrace_id mac = qtrace_define(writer, QTRACE_EXEC, "s0");
    for (uint64_t i = 0, seed = 1; i < SLICES; i++)
        qtrace_slice(qtrace_get_core(writer, 0), mac, 100 * i, random_below(&seed, 100));
    assert_true(qtrace_flush(writer, NULL));
    size_t killed_size;
    char *killed = read_file("long.qtr", &killed_size);
    assert_true(qtrace_close(writer, NULL));
    memset(killed, 0, 512);

    struct error error;
    struct profile profile;
    assert_ok(load_file(&profile, write_bytes("bad.qtr", killed, killed_size),
                        (struct load_options){0}, &error));
    assert_string_equal(profile.workload, "net");
    assert_true(profile.regions.items[WHOLE_RUN].row.cycles > 95 * SLICES);
    profile_release(&profile);
}

static void a_trace_is_known_by_its_end_alone(void **state) {
    (void)state;
    static const char ZEROS[2 * SOURCE_HEAD_BYTES];
    struct buffer file = spliced(0, places[0].start, ZEROS, sizeof ZEROS);
    expect_all_but(file.bytes, file.size, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_byte_keeps_every_block_before_it),
        cmocka_unit_test(any_flipped_byte_is_noticed_and_costs_one_block_at_most),
        cmocka_unit_test(lost_or_added_bytes_cost_one_block),
        cmocka_unit_test(an_unknown_record_is_passed_over),
        cmocka_unit_test(two_traces_in_one_file_are_never_added_up),
        cmocka_unit_test(a_later_version_is_named),
        cmocka_unit_test(both_decoders_survive_any_payload),
        cmocka_unit_test(a_changed_repeat_is_read_or_refused_by_both_decoders),
        cmocka_unit_test(a_cut_trace_that_also_lost_names_is_still_read),
        cmocka_unit_test(a_long_killed_run_outlasts_damage_to_its_start),
        cmocka_unit_test(a_trace_is_known_by_its_end_alone),
    };
    return cmocka_run_group_tests(tests, record_trace, release_trace);
}
