/* A toy accelerator, instrumented with libqtrace: it fetches the next tile while it multiplies this
 * one. Build it with `cc my_simulator.c $(pkg-config --cflags --libs qtrace)`. */
#include <qtrace.h>
#include <stdio.h>

int main(void) {
    static const struct {
        const char *name;
        uint64_t tiles, tile_bytes, mac_cycles;
    } layers[] = {{"conv", 200, 1024, 90}, {"dense", 100, 4096, 40}};

    qtrace_error error;
    qtrace_options options = {.machine = "{\"name\": \"toy\", \"clock_ghz\": 0.8}"};
    qtrace_writer *writer = qtrace_open("toy.qtr", &options, &error);
    qtrace_id mac = qtrace_define(writer, QTRACE_EXEC, "MAC");
    qtrace_id wait = qtrace_define(writer, QTRACE_STALL, "EXT_LOAD");
    qtrace_id array = qtrace_define(writer, QTRACE_BUSY, "MAC_ARRAY");
    qtrace_id dma = qtrace_define(writer, QTRACE_BUSY, "DMA_IN");
    qtrace_id loaded = qtrace_define(writer, QTRACE_AMOUNT, "ext_load_bytes");
    qtrace_id waiting = qtrace_define(writer, QTRACE_LEVEL, "tiles_waiting");
    qtrace_id handed = qtrace_define(writer, QTRACE_FLOW, "tile");
    qtrace_core *core = qtrace_get_core(writer, 0);

    uint64_t now = 0;
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, layers[i].name), now);
        uint64_t fetch = now, fetch_cycles = layers[i].tile_bytes / 16;
        uint64_t period = fetch_cycles > layers[i].mac_cycles ? fetch_cycles : layers[i].mac_cycles;
        /* Every tile after the first takes the same course, so the second stands for them all. */
        for (uint64_t tile = 0; tile < 2; tile++) {
            uint64_t passes = tile == 0 ? 1 : layers[i].tiles - 1, arrival = fetch + fetch_cycles;
            qtrace_repeat(core, passes, period);
            qtrace_slice(core, dma, fetch, fetch_cycles);
            qtrace_amount(core, loaded, arrival, layers[i].tile_bytes);
            qtrace_level(core, waiting, arrival, 1);
            qtrace_flow_out(core, handed, arrival, tile);
            if (arrival > now) {
                qtrace_slice(core, wait, now, arrival - now);
                now = arrival;
            }
            qtrace_flow_in(core, handed, now, tile);
            qtrace_level(core, waiting, now, 0);
            qtrace_slice(core, mac, now, layers[i].mac_cycles);
            qtrace_slice(core, array, now, layers[i].mac_cycles);
            qtrace_repeat_end(core);
            fetch = now;
            now += layers[i].mac_cycles + (passes - 1) * period;
        }
        qtrace_end(core, now);
    }

    if (qtrace_close(writer, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
