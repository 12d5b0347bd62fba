/* ONNX models with their weights inside: inspecting a transformer of 1 GB, and recording ResNet-50.
 */
#include "tests/bench/harness.h"
#include "tests/bench/onnx_models.h"

static void measure(const char *what, double most_seconds, const char *const *words) {
    struct timing timing = bench_run(3, NULL, words);
    bench_limit(what, "s", timing.seconds, most_seconds);
    bench_limit("  peak memory", "MB", timing.peak_bytes / 1e6, 64);
    bench_limit("  model", "MB", bench_file_bytes(words[2]) / 1e6, 0);
}

int main(void) {
    onnx_models_write_transformer("transformer.onnx");
    onnx_models_write_resnet50("resnet50.onnx");
    bench_title("ONNX models with embedded weights");
    measure("Inspecting a transformer", 0.2, WORDS(QTRACE, "inspect", "transformer.onnx"));
    measure("Recording ResNet-50", 0.1, WORDS(QTRACE, "record", "resnet50.onnx"));
    measure("Recording ResNet-50 as int8", 0.1,
            WORDS(QTRACE, "record", "resnet50.onnx", "--dtype", "int8"));
    return 0;
}
