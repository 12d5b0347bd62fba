#include "analyze/import/chrome/chrome_producers.h"

#include "analyze/import/ascend/ascend_collectives.h"

#define COLLECTIVE_NAMES "nccl*|rccl*|hccl*|msccl*|*ncclKernel*|*ncclDevKernel*"
#define PYTORCH_OPERATORS "cpu_op|Operator"
#define PYTORCH_STEPS .category = "user_annotation|" PYTORCH_OPERATORS, .name = "ProfilerStep#*"
#define ONNX_NODES .category = "Node", .name = "*_kernel_time"
#define ONNX_RUNS .category = "Session", .name = "model_run"

/* The spellings with a capital letter are those of 2021. */
static const struct chrome_rule KINETO[] = {
    {SLICE_STEP, .when = {PYTORCH_STEPS}, "#"},
    {SLICE_ANNOTATION, .when = {.category = "user_annotation"}},
    {SLICE_OPERATOR, .when = {.category = PYTORCH_OPERATORS}},
    {SLICE_LAUNCH, .when = {.category = "*_runtime|*_driver|Runtime"}},
    {SLICE_COLLECTIVE,
     .when = {.category = "kernel|Kernel|mtia_ccp_events", .name = COLLECTIVE_NAMES}},
    {SLICE_COPY, .when = {.category = "gpu_memcpy|gpu_memset|Memcpy|Memset"}},
    {SLICE_COPY, .when = {.category = "mtia_ccp_events", .name = "dma_request"}},
    {SLICE_IGNORED, .when = {.category = "mtia_ccp_events", .name = "event_*"}},
    {SLICE_KERNEL, .when = {.category = "kernel|Kernel|mtia_ccp_events"}},
    {SLICE_IGNORED,
     .when = {.category = "python_function|gpu_user_annotation|cuda_sync|Trace|overhead"}},
    {.role = SLICE_UNKNOWN},
};

#define ASCEND_DEVICE "Ascend Hardware"
#define ASCEND_COMMUNICATION "HCCL|Communication"
static const struct chrome_rule ASCEND[] = {
    {SLICE_STEP, .when = {PYTORCH_STEPS}, "#"},
    {SLICE_ANNOTATION, .when = {.category = "user_annotation"}},
    {SLICE_OPERATOR, .when = {.category = PYTORCH_OPERATORS}},
    {SLICE_COLLECTIVE, .when = {.process = ASCEND_COMMUNICATION, .thread = "*Communication"}},
    {SLICE_COLLECTIVE, .when = {.process = ASCEND_COMMUNICATION, .name = "hcom_*"}},
    {SLICE_COLLECTIVE_KERNEL, .when = {.process = ASCEND_DEVICE, .name = "AivKernel|hcom_*"}},
    {SLICE_KERNEL, .when = {.process = ASCEND_DEVICE, .type = "AI_*|MIX_*|DSA*|KERNEL_*"}},
    {SLICE_COPY, .when = {.process = ASCEND_DEVICE, .type = "SDMA"},
     .gathered_in = "(inside collectives)"},
    {SLICE_COPY, .when = {.process = ASCEND_DEVICE, .type = "SDMA*|PCIE_DMA*|MEMCPY*"}},
    {.role = SLICE_IGNORED},
};

static const struct chrome_rule ROCPROF[] = {
    {SLICE_COLLECTIVE, .when = {.process = "GPU%", .name = COLLECTIVE_NAMES}},
    {SLICE_KERNEL, .when = {.process = "GPU%"}},
    {SLICE_COPY, .when = {.process = "COPY"}},
    {SLICE_ANNOTATION, .when = {.process = "Markers and Ranges"}},
    {SLICE_LAUNCH, .when = {.process = "CPU *"}},
    {.role = SLICE_UNKNOWN},
};

static const struct chrome_rule ONNX_RUNTIME[] = {
    {SLICE_STEP, .when = {ONNX_RUNS}},
    {SLICE_KERNEL, .when = {ONNX_NODES}, "_kernel_time"},
    {.role = SLICE_IGNORED},
};

/* From a build that also records the device's kernels. */
static const struct chrome_rule ONNX_RUNTIME_KERNELS[] = {
    {SLICE_STEP, .when = {ONNX_RUNS}},
    {SLICE_OPERATOR, .when = {ONNX_NODES}, "_kernel_time"},
    {SLICE_COLLECTIVE, .when = {.category = "Kernel", .name = COLLECTIVE_NAMES}},
    {SLICE_COPY, .when = {.category = "Kernel", .name = "Memcpy*|Memset*"}},
    {SLICE_KERNEL, .when = {.category = "Kernel"}},
    {.role = SLICE_IGNORED},
};

static const struct chrome_rule ANY_OTHER[] = {{.role = SLICE_OPERATOR}};

static const struct chrome_producer PRODUCERS[] = {
    {"Ascend trace",
     {{.process = ASCEND_DEVICE}},
     ASCEND,
     "NPU",
     .flows = "async_npu",
     .key_regions = ascend_key_collectives},
    {"ONNX Runtime profile",
     {{ONNX_NODES}, {.category = "Kernel"}},
     ONNX_RUNTIME_KERNELS,
     "process",
     .linking = LINK_BY_ORDER},
    {"ONNX Runtime profile", {{ONNX_NODES}}, ONNX_RUNTIME, "process", .linking = LINK_BY_PLACE},
    {"PyTorch trace", {{.category = "mtia_*"}}, KINETO, .device = "MTIA"},
    {"PyTorch trace",
     {{.category =
           PYTORCH_OPERATORS "|user_annotation|kernel|Kernel|gpu_memcpy|gpu_memset|cuda_runtime"}},
     KINETO,
     .device = "GPU"},
    {"rocprof trace",
     {{.category = "", .process = "GPU%|COPY"}},
     ROCPROF,
     "GPU",
     .flows = "DataFlow",
     .threads_span_processes = true},
    {"Chrome trace", .rules = ANY_OTHER, .may_stay_open = true},
};

static bool matches_one(struct text wanted, struct text text) {
    if (text_ends_with(wanted, "%")) {
        size_t size = --wanted.size;
        return text.size > size && text_is_digit(text.bytes[size]) &&
               memcmp(text.bytes, wanted.bytes, size) == 0;
    }
    bool open_start = text_take(&wanted, "*"), open_end = text_ends_with(wanted, "*");
    wanted.size -= open_end;
    if (text.size < wanted.size)
        return false;
    if (open_start && open_end)
        return memmem(text.bytes, text.size, wanted.bytes, wanted.size) != NULL;
    if (open_start)
        text = text_after(text, text.size - wanted.size);
    if (open_end)
        text.size = wanted.size;
    return text_equals(text, wanted);
}

static bool matches(const char *choices, const char *string) {
    if (!choices)
        return true;
    struct text rest = text_of(choices), text = text_of(string);
    do
        if (matches_one(text_take_until(&rest, '|'), text))
            return true;
    while (rest.size > 0);
    return false;
}

static bool pattern_matches(const struct chrome_pattern *pattern, const struct chrome_trace *trace,
                            const struct chrome_label *label) {
    return matches(pattern->category, label->category) &&
           matches(pattern->process, chrome_trace_process(trace, label->thread)->name) &&
           matches(pattern->thread, trace->threads.items[label->thread].name) &&
           matches(pattern->type, label->type) && matches(pattern->name, label->name);
}

static bool has_marks(const struct chrome_producer *producer, const struct chrome_trace *trace) {
    bool found = true;
    for (size_t mark = 0; found && mark < COUNT_OF(producer->marks); mark++) {
        found = false;
        for (size_t i = 0; !found && i < trace->labels.count; i++)
            found = pattern_matches(&producer->marks[mark], trace, &trace->labels.items[i]);
    }
    return found;
}

const struct chrome_producer *chrome_producer_of(const struct chrome_trace *trace) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(PRODUCERS) && !has_marks(&PRODUCERS[i], trace))
        i++;
    return &PRODUCERS[i];
}

const struct chrome_rule *chrome_rule_of(const struct chrome_producer *producer,
                                         const struct chrome_trace *trace,
                                         const struct chrome_label *label) {
    static const struct chrome_rule FLOW = {.role = SLICE_LAUNCH}, OTHER = {.role = SLICE_IGNORED};
    if (label->is_flow_start)
        return producer->flows ? &FLOW : &OTHER;
    const struct chrome_rule *rule = producer->rules;
    while (!pattern_matches(&rule->when, trace, label))
        rule++;
    return rule;
}

bool chrome_flow_leads_to_task(struct text category) {
    for (size_t i = 0; i < COUNT_OF(PRODUCERS); i++)
        if (PRODUCERS[i].flows && text_equals(category, text_of(PRODUCERS[i].flows)))
            return true;
    return false;
}

bool chrome_name_is_backward(const char *name) {
    return matches("autograd::*|torch::autograd::*|*Backward*", name);
}
