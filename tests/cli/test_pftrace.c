/* Reads the protobuf back with a parser of its own. test_shared_perfetto.c asks Perfetto itself. */
#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

#include "base/bytes.h"
#include "tests/support/random.h"
#include "tests/support/run.h"

struct field {
    uint64_t number, value;
    struct byte_reader message;
};

static struct field next_field(struct byte_reader *reader) {
    uint64_t key = bytes_get_varint(reader, UINT32_MAX);
    struct field field = {key >> 3, (key & 7) == 1 ? 8 : bytes_get_varint(reader, UINT64_MAX), {0}};
    if ((key & 7) != 0) {
        require(field.value <= reader->left);
        field.message = (struct byte_reader){reader->at, field.value, false};
        reader->at += field.value;
        reader->left -= field.value;
    }
    require(!reader->failed);
    return field;
}

static struct field find(struct byte_reader reader, uint64_t number) {
    while (reader.left > 0) {
        struct field field = next_field(&reader);
        if (field.number == number)
            return field;
    }
    return (struct field){0};
}

struct totals {
    uint64_t times[16]; /* by sequence */
    uint64_t begins, ends, duration;
};

static void add_packet(struct totals *totals, struct byte_reader packet) {
    uint64_t sequence = find(packet, 10).value, type = find(find(packet, 11).message, 9).value;
    require(sequence < COUNT_OF(totals->times));
    uint64_t time = totals->times[sequence] += find(packet, 8).value;
    totals->begins += type == 1;
    totals->ends += type == 2;
    totals->duration += type == 1 ? -time : type == 2 ? time : 0;
}

static struct totals read_back(const char *bytes, size_t size) {
    static Bytef plain[512 << 10];
    struct totals totals = {0};
    for (struct byte_reader file = {(const uint8_t *)bytes, size, false}; file.left > 0;) {
        struct byte_reader run = find(next_field(&file).message, 50).message;
        uLongf plain_size = sizeof plain;
        assert_int_equal(uncompress(plain, &plain_size, run.at, run.left), Z_OK);
        for (struct byte_reader packets = {plain, plain_size, false}; packets.left > 0;)
            add_packet(&totals, next_field(&packets).message);
    }
    return totals;
}

static void random_slices_take_at_most_six_bytes_each(void **state) {
    (void)state;
    enum { SLICES = 60000, CATEGORIES = 40 };
    FILE *events = fopen("events.csv", "w");
    require(events);
    uint64_t seed = 1, cycle = 0;
    fputs("core,kind,name,cycle,value\n0,begin,all,0,\n", events);
    for (int i = 0; i < SLICES; i++) {
        uint64_t length = 1 + random_below(&seed, 64);
        fprintf(events, "0,exec,work %" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
                random_below(&seed, CATEGORIES), cycle, length);
        cycle += length;
    }
    fprintf(events, "0,end,all,%" PRIu64 ",\n", cycle);
    fclose(events);
    RUN_OK("qtrace", "pack", "events.csv");
    RUN_OK("qprof", "export", "run.qtr", "-o", "one.pftrace", "-j1");
    RUN_OK("qprof", "export", "run.qtr", "-o", "three.PFTRACE", "-j3");
    size_t size, other_size;
    const char *bytes = read_file("one.pftrace", &size);
    const char *other = read_file("three.PFTRACE", &other_size);
    assert_int_equal(size, other_size);
    assert_memory_equal(bytes, other, size);
    assert_in_range(size, SLICES, 6 * SLICES);
    struct totals totals = read_back(bytes, size);
    assert_int_equal(totals.begins, SLICES + 1);
    assert_int_equal(totals.ends, SLICES + 1);
    assert_int_equal(totals.duration, 2 * cycle);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_slices_take_at_most_six_bytes_each)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
