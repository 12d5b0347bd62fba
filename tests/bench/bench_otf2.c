/* Capture, size and reading beside OTF2. There a slice is an Enter and a Leave, a byte count is a
 * Metric, and a core is a location. Its reader is the per-location one, which is its fastest.
 * Both record through a shared library, with the cores taking turns slice by slice in time order.
 */
#include <math.h>
#include <otf2/otf2.h>
#include <string.h>
#include <time.h>

#include "tests/bench/streams.h"

enum { RUNS = 9 }; /* for us and for the peer, in turn */

/* Of all threads of this process. */
static double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct cost {
    double wall, cpu;
};

/* Keeps the least of each time. Each side's last files are removed before its clocks start. */
static void time_capture(double (*record)(const struct stream_slices *), const char *output,
                         const struct stream_slices *slices, struct cost *best) {
    bench_run(1, NULL, WORDS("rm", "-rf", output));
    double cpu = cpu_seconds();
    best->wall = fmin(best->wall, record(slices));
    best->cpu = fmin(best->cpu, cpu_seconds() - cpu);
}

static double record_ours(const struct stream_slices *slices) {
    return stream_record("run.qtr", slices, slices->count);
}

static void check(OTF2_ErrorCode code) {
    if (code != OTF2_SUCCESS)
        bench_fail("OTF2: %s", OTF2_Error_GetDescription(code));
}

static void begin(void *writers, unsigned core, unsigned region, uint64_t cycle) {
    OTF2_EvtWriter_Enter(((OTF2_EvtWriter **)writers)[core], NULL, cycle,
                         STREAM_CATEGORIES + region);
}

static void end(void *writers, unsigned core, unsigned region, uint64_t cycle) {
    OTF2_EvtWriter_Leave(((OTF2_EvtWriter **)writers)[core], NULL, cycle,
                         STREAM_CATEGORIES + region);
}

static void slice(void *writers, unsigned core, unsigned category, uint64_t start,
                  uint64_t cycles) {
    static const OTF2_Type TYPE = OTF2_TYPE_UINT64;
    OTF2_EvtWriter *writer = ((OTF2_EvtWriter **)writers)[core];
    OTF2_EvtWriter_Enter(writer, NULL, start, category);
    OTF2_EvtWriter_Leave(writer, NULL, start + cycles, category);
    if (category >= STREAM_FIRST_WITH_BYTES)
        OTF2_EvtWriter_Metric(writer, NULL, start + cycles, category >= STREAM_FIRST_STORE, 1,
                              &TYPE,
                              &(OTF2_MetricValue){.unsigned_int = cycles * STREAM_BYTES_PER_CYCLE});
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final) {
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

static double record_otf2(const struct stream_slices *slices) {
    static const OTF2_FlushCallbacks FLUSH = {always_flush, NULL};
    double start = bench_now();
    OTF2_Archive *archive = OTF2_Archive_Open(
        "otf2", "run", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
        OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &FLUSH, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_OpenEvtFiles(archive));
    OTF2_EvtWriter *writers[STREAM_CORES];
    for (unsigned core = 0; core < STREAM_CORES; core++)
        writers[core] = OTF2_Archive_GetEvtWriter(archive, core);
    stream_play(slices, slices->count, (struct stream_recorder){begin, end, slice}, writers);
    for (unsigned core = 0; core < STREAM_CORES; core++)
        check(OTF2_Archive_CloseEvtWriter(archive, writers[core]));
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_Close(archive));
    return bench_now() - start;
}

struct reading {
    struct stream_sums sums;
    uint64_t entered;
};

static OTF2_CallbackCode on_enter(OTF2_LocationRef core, OTF2_TimeStamp cycle, uint64_t position,
                                  void *reading, OTF2_AttributeList *list, OTF2_RegionRef region) {
    (void)core, (void)position, (void)list, (void)region;
    ((struct reading *)reading)->entered = cycle;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(OTF2_LocationRef core, OTF2_TimeStamp cycle, uint64_t position,
                                  void *context, OTF2_AttributeList *list, OTF2_RegionRef region) {
    (void)core, (void)position, (void)list;
    struct reading *reading = context;
    if (region < STREAM_CATEGORIES)
        reading->sums.cycles[region] += cycle - reading->entered;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric(OTF2_LocationRef core, OTF2_TimeStamp cycle, uint64_t position,
                                   void *reading, OTF2_AttributeList *list, OTF2_MetricRef metric,
                                   uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values) {
    (void)core, (void)cycle, (void)position, (void)list, (void)metric, (void)count, (void)types;
    ((struct reading *)reading)->sums.bytes += values[0].unsigned_int;
    return OTF2_CALLBACK_SUCCESS;
}

static double read_otf2(const struct stream_sums *expected) {
    double start = bench_now();
    struct reading reading = {0};
    OTF2_Reader *reader = OTF2_Reader_Open("otf2/run.otf2");
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    for (unsigned core = 0; core < STREAM_CORES; core++)
        check(OTF2_Reader_SelectLocation(reader, core));
    check(OTF2_Reader_OpenEvtFiles(reader));
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    for (unsigned core = 0; core < STREAM_CORES; core++) {
        uint64_t count;
        OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, core);
        check(OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &reading));
        check(OTF2_Reader_ReadAllLocalEvents(reader, events, &count));
        check(OTF2_Reader_CloseEvtReader(reader, events));
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    check(OTF2_Reader_Close(reader));
    if (memcmp(&reading.sums, expected, sizeof *expected) != 0)
        bench_fail("OTF2's sums are wrong");
    return bench_now() - start;
}

static void compare(enum stream_kind kind) {
    bool random = kind == STREAM_RANDOM;
    struct stream_slices slices = stream_make(kind, STREAM_SLICES);
    struct stream_sums sums = stream_sum(&slices);
    stream_order_by_time(&slices);
    struct cost capture = {INFINITY, INFINITY}, peer_capture = capture;
    for (int run = 0; run < RUNS; run++) {
        time_capture(record_otf2, "otf2", &slices, &peer_capture);
        time_capture(record_ours, "run.qtr", &slices, &capture);
    }
    stream_release(&slices);
    double seconds[] = {INFINITY, INFINITY}, peer_reading = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        peer_reading = fmin(peer_reading, read_otf2(&sums));
        for (unsigned i = 0; i < COUNT_OF(seconds); i++)
            seconds[i] = fmin(seconds[i], stream_summarize("run.qtr", 1 + i, &sums));
    }
    bench_run(1, "otf2.zst", WORDS("zstd", "-3", "-c", "-r", "otf2"));

    bench_title("Beside OTF2: %d slices, %s stream", STREAM_SLICES, random ? "random" : "loop");
    stream_compare("capture, open to close", capture.wall, peer_capture.wall, random ? 5 : 0);
    stream_compare("the same in CPU time, of all threads", capture.cpu, peer_capture.cpu, 0);
    bench_compare("size (OTF2 after zstd -3)", "bytes/slice",
                  bench_file_bytes("run.qtr") / STREAM_SLICES,
                  bench_file_bytes("otf2.zst") / STREAM_SLICES, random ? 3 : 30);
    stream_compare("qprof summarize, one thread", seconds[0], peer_reading, random ? 10 : 0);
    stream_compare("two threads (peer: our one)", seconds[1], seconds[0], random ? 1.7 : 0);
}

int main(void) {
    compare(STREAM_RANDOM);
    compare(STREAM_LOOP);
    return 0;
}
