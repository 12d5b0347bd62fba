#include "analyze/import/nsight/nsight_launch.h"

#include <stdio.h>

#include "analyze/import/nsight/nsight_labels.h"

enum { SECTOR_BYTES = 32, MOST_METRIC_BYTES = 400 };

#define TENSOR_OPERATIONS "sm__ops_path_tensor_src_"

static struct nsight_figure *find_figure(struct nsight_figures *figures, enum event_kind kind,
                                         const char *prefix, struct text name) {
    struct nsight_figure wanted = {.kind = kind};
    snprintf(wanted.name, sizeof wanted.name, "%s%.*s", prefix, TEXT_SHOWN(name));
    for (size_t i = 0; i < figures->count; i++)
        if (figures->items[i].kind == kind && strcmp(figures->items[i].name, wanted.name) == 0)
            return &figures->items[i];
    if (figures->count == MOST_FIGURES)
        return NULL;
    figures->items[figures->count] = wanted;
    return &figures->items[figures->count++];
}

/* Does nothing with a value that is unknown. */
static void add_figure(struct nsight_figures *figures, enum event_kind kind, const char *prefix,
                       struct text name, double value) {
    struct nsight_figure *figure = value >= 0 ? find_figure(figures, kind, prefix, name) : NULL;
    if (figure)
        figure->value += value;
}

static void add_whole(struct nsight_launch *launch, enum event_kind kind, const char *name,
                      double value) {
    add_figure(&launch->figures, kind, "", text_of(name), round(value));
}

static double first_known(double value, double other) {
    return isnan(value) ? other : value;
}

static double seconds(const struct nsight_reader *reader) {
    return nsight_value(reader, METRIC_SECONDS);
}

static double clock_hertz(const struct nsight_reader *reader) {
    return nsight_value(reader, "smsp__cycles_elapsed.avg.per_second|"
                                "sm__cycles_elapsed.avg.per_second|" METRIC_CLOCK);
}

/* A metric of one launch that the file may give as a sum or as a rate. */
static double sum_of(const struct nsight_reader *reader, const char *metric) {
    char names[3][MOST_METRIC_BYTES];
    static const char *const ENDINGS[] = {"", ".per_cycle_elapsed", ".per_second"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        snprintf(names[i], sizeof names[i], "%.200s.sum%s", metric, ENDINGS[i]);
    double cycles =
        first_known(clock_hertz(reader) * seconds(reader), nsight_value(reader, METRIC_CYCLES));
    return first_known(nsight_value(reader, names[0]),
                       first_known(nsight_value(reader, names[1]) * cycles,
                                   nsight_value(reader, names[2]) * seconds(reader)));
}

/* ---- Cycles ---- */

/* The share of all cycles in which an SM has work. Passes differ a little, so it may pass 1. */
static double active_share(const struct nsight_reader *reader) {
    double share = nsight_value(reader, METRIC_ACTIVE_CYCLES) / nsight_value(reader, METRIC_CYCLES);
    return share >= 0 ? fmin(share, 1) : 1;
}

/* The share of all cycles that a percentage of the peak stands for, or NaN. */
static double share_of(const struct nsight_reader *reader, const char *metrics) {
    double share = NAN;
    for (struct text rest = text_of(metrics); isnan(share) && rest.size > 0;) {
        struct text metric = text_take_until(&rest, '|');
        char elapsed[MOST_METRIC_BYTES], active[MOST_METRIC_BYTES];
        snprintf(elapsed, sizeof elapsed, "%.*s" OF_ELAPSED, TEXT_SHOWN(metric));
        snprintf(active, sizeof active, "%.*s" OF_ACTIVE, TEXT_SHOWN(metric));
        share = first_known(nsight_value(reader, elapsed),
                            nsight_value(reader, active) * active_share(reader));
    }
    return share >= 0 ? fmin(share / 100, 1) : NAN;
}

/* The ways in which a file may say why warps stall. Each is a prefix and a suffix around a reason.
 */
static const struct stall_family {
    const char *prefix, *suffix;
    const char *total_metric; /* what all reasons add up to, where a file may list only some */
    double total;
} STALL_FAMILIES[] = {
    {STALL_RATIO_PREFIX, STALL_RATIO_SUFFIX, METRIC_WARP_LATENCY, NAN},
    {"smsp__warp_issue_stalled_", "_per_warp_active.pct", "", 100},
    {"smsp__pcsamp_warps_issue_stalled_", "_not_issued", "", NAN},
    {"smsp__pcsamp_warps_issue_stalled_", "", "", NAN},
};

/* Gives the weights' sum. A warp that is selected, or could be, does not stall its scheduler. */
static double weigh_reasons(struct nsight_figures *reasons, const struct nsight_reader *reader,
                            const struct stall_family *family) {
    static const double ROUNDING = 0.01;
    double listed = 0, stalled = 0;
    reasons->count = 0;
    for (size_t i = 0; i < reader->values.count; i++) {
        struct text name = text_of(reader->metrics.list.items[i].text);
        double weight = reader->values.items[i];
        if (!(weight > 0) || !text_take(&name, family->prefix) ||
            !text_ends_with(name, family->suffix))
            continue;
        name.size -= strlen(family->suffix);
        listed += weight;
        if (text_match(name, "no_instructions"))
            name.size--;
        if (!text_match(name, "selected|not_selected"))
            add_figure(reasons, EVENT_STALL, "", name, weight);
    }
    double total = first_known(nsight_value(reader, family->total_metric), family->total);
    if (reasons->count > 0 && total - listed > ROUNDING * total)
        add_figure(reasons, EVENT_STALL, "", text_of(NSIGHT_NO_ISSUE), total - listed);
    for (size_t i = 0; i < reasons->count; i++)
        stalled += reasons->items[i].value;
    return stalled;
}

/* Rounds the running sum, not each share, so that the shares add up to `cycles` exactly. */
static void apportion_stalls(struct nsight_launch *launch, const struct nsight_reader *reader,
                             double cycles) {
    struct nsight_figures reasons = {0};
    double all = 0, so_far = 0, given = 0;
    for (size_t i = 0; all == 0 && i < COUNT_OF(STALL_FAMILIES); i++)
        all = weigh_reasons(&reasons, reader, &STALL_FAMILIES[i]);
    launch->has_reasons = all > 0 && isfinite(all);
    if (!launch->has_reasons)
        add_whole(launch, EVENT_STALL, NSIGHT_NO_ISSUE, cycles);
    for (size_t i = 0; launch->has_reasons && i < reasons.count; i++) {
        so_far += reasons.items[i].value;
        double share = round(cycles * (so_far / all)) - given;
        add_whole(launch, EVENT_STALL, reasons.items[i].name, share);
        given += share;
    }
}

static void add_issue_and_stalls(struct nsight_launch *launch, const struct nsight_reader *reader) {
    double issuing = share_of(reader, "smsp__issue_active|sm__issue_active|sm__inst_issued");
    if (isnan(issuing * launch->cycles))
        return;
    double active = round(launch->cycles * active_share(reader));
    double issue = fmin(round(launch->cycles * issuing), active);
    add_whole(launch, EVENT_EXEC, NSIGHT_ISSUE, issue);
    apportion_stalls(launch, reader, active - issue);
    add_whole(launch, EVENT_STALL, "idle_sm", launch->cycles - active);
}

static double tensor_share(const struct nsight_reader *reader) {
    return share_of(reader, "sm__pipe_tensor_cycles_active|sm__pipe_tensor_op_hmma_cycles_active");
}

static void add_units(struct nsight_launch *launch, const struct nsight_reader *reader) {
    static const struct {
        const char *name, *metrics;
        bool computes;
    } UNITS[] = {
        {"fma", "sm__pipe_fma_cycles_active", true},
        {"alu", "sm__pipe_alu_cycles_active", true},
        {"fp64", "sm__pipe_fp64_cycles_active", true},
        {"xu", "sm__inst_executed_pipe_xu", true},
        {"lsu", "sm__inst_executed_pipe_lsu", false},
        {"l1", "l1tex__throughput", false},
        {"l2", "lts__throughput", false},
        {"dram", "gpu__dram_throughput|dram__throughput", false},
    };
    double tensor = tensor_share(reader);
    add_figure(&launch->uses, EVENT_BUSY, "", text_of("tensor"), tensor);
    launch->tensor_is_busiest = tensor > 0;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        double share = share_of(reader, UNITS[i].metrics);
        add_figure(&launch->uses, EVENT_BUSY, "", text_of(UNITS[i].name), share);
        launch->tensor_is_busiest &= !(UNITS[i].computes && share > tensor);
    }
    /* The default sections rate no single pipe, only the busiest of them. */
    if (isnan(tensor) && isnan(share_of(reader, UNITS[0].metrics)))
        add_figure(&launch->uses, EVENT_BUSY, "", text_of("sm"),
                   share_of(reader, "sm__throughput"));
}

/* ---- Work and traffic ---- */

/* `letter` starts the instructions of that type: ffma, dadd. */
static const struct {
    const char *name;
    char letter;
} FLOAT_TYPES[] = {{"fp32", 'f'}, {"fp64", 'd'}, {"fp16", 'h'}};

/* The thread instructions of one kind. Those that end in 2 work on a pair. */
static double operations(const struct nsight_reader *reader, char letter, const char *kind) {
    double sum = NAN;
    for (int lanes = 1; lanes <= 2; lanes++) {
        double count = NAN;
        for (int by_sm = 0; isnan(count) && by_sm <= 1; by_sm++) {
            char metric[MOST_METRIC_BYTES];
            snprintf(metric, sizeof metric, "%s__sass_thread_inst_executed_op_%c%s%s_pred_on",
                     by_sm ? "sm" : "smsp", letter, kind, lanes == 2 ? "2" : "");
            count = sum_of(reader, metric);
        }
        sum = first_known(sum + lanes * count, first_known(sum, lanes * count));
    }
    return sum;
}

/* For a metric such as sm__ops_path_tensor_src_fp16_dst_fp32.sum: its operands' type, or nothing.
 */
static struct text tensor_type(struct text metric) {
    struct text path = text_until(metric, '.');
    return text_take(&path, TENSOR_OPERATIONS) ? text_until(path, '_') : text_of("");
}

/* A file may list a path of the tensor cores and its parts, as src_fp16 and src_fp16_dst_fp32. A
 * path counts unless a shorter one holds it. */
static bool is_counted_tensor_path(const struct nsight_reader *reader, size_t metric) {
    const struct name *names = reader->metrics.list.items;
    struct text path = text_until(text_of(names[metric].text), '.');
    for (size_t i = 0; i < reader->values.count; i++) {
        struct text other = text_until(text_of(names[i].text), '.');
        bool holds = other.size < path.size ? path.bytes[other.size] == '_' : i < metric;
        if (holds && other.size <= path.size && memcmp(other.bytes, path.bytes, other.size) == 0)
            return false;
    }
    return true;
}

/* Adds each type's MACs or, for `peaks`, the highest peak of its paths. Two operations are a MAC.
 */
static void gather_tensor_paths(struct nsight_figures *types, const struct nsight_reader *reader,
                                bool peaks) {
    for (size_t i = 0; i < reader->values.count; i++) {
        struct text name = text_of(reader->metrics.list.items[i].text), type = tensor_type(name);
        if (type.size == 0 || !is_counted_tensor_path(reader, i))
            continue;
        char metric[MOST_METRIC_BYTES];
        snprintf(metric, sizeof metric, "%.*s%s", TEXT_SHOWN(text_until(name, '.')),
                 peaks ? ".sum.peak_sustained" : "");
        double macs = (peaks ? nsight_value(reader, metric) : sum_of(reader, metric)) / 2;
        struct nsight_figure *figure =
            macs >= 0 ? find_figure(types, EVENT_AMOUNT, "tensor_", type) : NULL;
        if (figure)
            figure->value = peaks ? fmax(figure->value, macs) : figure->value + macs;
    }
}

static void add_macs(struct nsight_launch *launch, const char *type, double macs) {
    add_whole(launch, EVENT_AMOUNT, AMOUNT_MACS, macs);
    if (macs > 0)
        add_figure(&launch->figures, EVENT_AMOUNT, AMOUNT_TYPED_MACS, text_of(type), round(macs));
}

static void add_work(struct nsight_launch *launch, const struct nsight_reader *reader) {
    double calls = (double)reader->calls;
    for (size_t i = 0; i < COUNT_OF(FLOAT_TYPES); i++) {
        char letter = FLOAT_TYPES[i].letter;
        add_macs(launch, FLOAT_TYPES[i].name, calls * operations(reader, letter, "fma"));
        add_whole(launch, EVENT_AMOUNT, AMOUNT_VECTOR_OPS,
                  calls * operations(reader, letter, "add"));
        add_whole(launch, EVENT_AMOUNT, AMOUNT_VECTOR_OPS,
                  calls * operations(reader, letter, "mul"));
    }
    struct nsight_figures tensor = {0};
    gather_tensor_paths(&tensor, reader, false);
    for (size_t i = 0; i < tensor.count; i++)
        add_macs(launch, tensor.items[i].name, calls * tensor.items[i].value);
    launch->lacks_tensor_macs = tensor.count == 0 && tensor_share(reader) > 0;
}

static void add_traffic(struct nsight_launch *launch, const struct nsight_reader *reader) {
    double calls = (double)reader->calls;
    double loaded = first_known(
        first_known(sum_of(reader, "dram__bytes_read"), sum_of(reader, "dram__bytes_op_read")),
        SECTOR_BYTES * nsight_value(reader, "dram__sectors_read.sum|dram__sectors_op_read.sum"));
    double stored = first_known(
        first_known(sum_of(reader, "dram__bytes_write"), sum_of(reader, "dram__bytes_op_write")),
        SECTOR_BYTES * nsight_value(reader, "dram__sectors_write.sum|dram__sectors_op_write.sum"));
    add_whole(launch, EVENT_AMOUNT, AMOUNT_EXT_LOAD_BYTES, calls * loaded);
    add_whole(launch, EVENT_AMOUNT, AMOUNT_EXT_STORE_BYTES, calls * stored);
    if (isnan(loaded + stored))
        add_whole(launch, EVENT_AMOUNT, AMOUNT_EXT_BYTES, calls * sum_of(reader, "dram__bytes"));
}

static double for_all_calls(const struct nsight_reader *reader, double value) {
    return value >= 0 ? round(value * (double)reader->calls) : NAN;
}

void nsight_launch_read(struct nsight_launch *launch, const struct nsight_reader *reader) {
    *launch = (struct nsight_launch){
        .nanoseconds = for_all_calls(reader, seconds(reader) * 1e9),
        .cycles =
            for_all_calls(reader, nsight_value(reader, METRIC_CYCLES
                                               "|sm__cycles_elapsed.max|sm__cycles_elapsed.avg")),
    };
    add_issue_and_stalls(launch, reader);
    add_units(launch, reader);
    for (size_t i = 0; i < launch->uses.count; i++)
        add_whole(launch, EVENT_BUSY, launch->uses.items[i].name,
                  launch->uses.items[i].value * launch->cycles);
    add_work(launch, reader);
    add_traffic(launch, reader);
}

/* ---- Peaks ---- */

static bool set_number(json_t *object, const char *key, double value) {
    return !(value > 0 && isfinite(value)) ||
           json_object_set_new(object, key, json_real(value)) == 0;
}

static double fma_peak(const struct nsight_reader *reader, char letter) {
    char metric[MOST_METRIC_BYTES];
    snprintf(metric, sizeof metric,
             "sm__sass_thread_inst_executed_op_%cfma_pred_on.sum.peak_sustained", letter);
    return nsight_value(reader, metric);
}

json_t *nsight_launch_machine(const struct nsight_reader *reader) {
    json_t *machine = json_object(), *peaks = json_object();
    struct nsight_figures tensor = {0};
    gather_tensor_paths(&tensor, reader, true);
    bool ok = machine && peaks;
    for (size_t i = 0; i < COUNT_OF(FLOAT_TYPES); i++)
        ok = ok && set_number(peaks, FLOAT_TYPES[i].name, fma_peak(reader, FLOAT_TYPES[i].letter));
    for (size_t i = 0; i < tensor.count; i++)
        ok = ok && set_number(peaks, tensor.items[i].name, tensor.items[i].value);
    double dram = nsight_value(reader, "dram__bytes.sum.peak_sustained") *
                  nsight_value(reader, METRIC_DRAM_CLOCK);
    double hertz = first_known(nsight_value(reader, METRIC_CLOCK), clock_hertz(reader));
    json_t *name =
        reader->device.size ? json_stringn(reader->device.bytes, reader->device.size) : NULL;
    ok = ok && (!name || json_object_set(machine, "name", name) == 0) &&
         set_number(machine, "clock_ghz", round(hertz / 1e6) / 1e3) &&
         set_number(machine, "dram_gbps", round(dram / 1e9)) &&
         set_number(machine, "vector_peak", fma_peak(reader, 'f')) &&
         (json_object_size(peaks) == 0 || json_object_set(machine, "mac_peaks", peaks) == 0);
    json_decref(name);
    json_decref(peaks);
    if (!ok)
        json_decref(machine);
    return ok ? machine : NULL;
}
