/* Devices' time, against a count made nanosecond by nanosecond. */
#include "analyze/metrics/activity.h"
#include "analyze/model/builder.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

enum { SEEDS = 400, MOST_TASKS = 24, DEVICES = 3, LENGTH = 120, MOST_DURATION = 30 };
#define ORIGIN INT64_C(1736408883704643212)
#define EVERY_DEVICE NO_INDEX

/* Stream N is the only stream of device N. */
struct sample {
    struct task tasks[MOST_TASKS];
    size_t count;
};

static bool is_on(const struct task *task, uint32_t device) {
    return device == EVERY_DEVICE || task->stream == device;
}

static bool is_running(const struct sample *sample, uint32_t device, int64_t time,
                       enum task_kind kind) {
    for (const struct task *task = sample->tasks; task < sample->tasks + sample->count; task++)
        if (is_on(task, device) && task->kind == kind && task->start <= time && time < task->end)
            return true;
    return false;
}

/* Whether every task that ends the gap was launched after the gap began. */
static bool waits_for_host(const struct sample *sample, uint32_t device, int64_t time) {
    int64_t began = INT64_MIN, ends = INT64_MAX;
    const struct task *end = sample->tasks + sample->count;
    for (const struct task *task = sample->tasks; task < end; task++) {
        if (is_on(task, device) && task->start > time)
            ends = MIN(ends, task->start);
        else if (is_on(task, device))
            began = MAX(began, task->end);
    }
    for (const struct task *task = sample->tasks; task < end; task++)
        if (is_on(task, device) && task->start == ends && task->launched <= began)
            return false;
    return true;
}

static void check(const struct sample *sample, uint32_t device, const struct activity *activity) {
    int64_t first = INT64_MAX, last = INT64_MIN, tasks = 0, task_time = 0;
    bool has_launches = false;
    for (const struct task *task = sample->tasks; task < sample->tasks + sample->count; task++) {
        if (!is_on(task, device))
            continue;
        first = MIN(first, task->start);
        last = MAX(last, task->end);
        has_launches |= task->launched != UNKNOWN_COUNT;
        tasks += task->kind != TASK_COPY;
        task_time += task->kind != TASK_COPY ? task->end - task->start : 0;
    }
    int64_t parts[ACTIVITY_PARTS] = {0}, communication = 0;
    for (int64_t time = first; time < last; time++) {
        bool communicates = is_running(sample, device, time, TASK_COMMUNICATION);
        enum activity_part part = is_running(sample, device, time, TASK_COMPUTE) ? ACTIVITY_COMPUTE
                                  : communicates ? ACTIVITY_EXPOSED_COMMUNICATION
                                  : is_running(sample, device, time, TASK_COPY) ? ACTIVITY_COPIES
                                                                                : ACTIVITY_IDLE;
        communication += communicates;
        parts[part]++;
        if (part == ACTIVITY_IDLE)
            parts[waits_for_host(sample, device, time) ? ACTIVITY_HOST_WAIT : ACTIVITY_GAPS]++;
    }
    for (enum activity_part part = 0; part < (int)ACTIVITY_PARTS; part++)
        assert_int_equal(activity_part(activity, part),
                         part > ACTIVITY_IDLE && !has_launches ? UNKNOWN_COUNT : parts[part]);
    assert_int_equal(activity_span(activity), last - first);
    assert_int_equal(activity->communication, communication);
    assert_int_equal(activity->tasks, tasks);
    assert_int_equal(activity->task_time, task_time);
}

static struct sample make_sample(uint64_t seed) {
    struct sample sample = {.count = DEVICES + random_below(&seed, MOST_TASKS - DEVICES)};
    for (size_t i = 0; i < sample.count; i++) {
        struct task *task = &sample.tasks[i];
        task->start = ORIGIN + (int64_t)random_below(&seed, LENGTH);
        task->end = task->start + (int64_t)random_below(&seed, MOST_DURATION);
        task->launched = task->start - (int64_t)random_below(&seed, MOST_DURATION);
        if (random_below(&seed, 3) == 0)
            task->launched = UNKNOWN_COUNT;
        task->kind = (uint8_t)random_below(&seed, TASK_KINDS);
        task->stream = (uint16_t)(i % DEVICES);
    }
    return sample;
}

static void build(struct profile *profile, const struct sample *sample) {
    static const char *const NAMES[DEVICES] = {"a", "b", "c"};
    struct error error;
    profile_init(profile);
    assert_ok(builder_start(profile, &error));
    for (size_t i = 0; i < sample->count; i++) {
        struct task task = sample->tasks[i];
        uint32_t device, outer;
        assert_ok(builder_device(profile, text_of(NAMES[task.stream]), &device, &error));
        assert_ok(builder_stream(profile, device, text_of("7"), &task.stream, &error));
        assert_ok(builder_region(profile, WHOLE_RUN, text_of(NAMES[i % 2]), &outer, &error));
        assert_ok(builder_region(profile, outer, text_of(NAMES[task.kind]), &task.region, &error));
        assert_ok(builder_task(profile, &task, &error));
    }
    assert_ok(builder_sum_tasks(profile, &error));
    assert_ok(builder_finish(profile, &error));
}

static void time_divides_exactly(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct sample sample = make_sample(seed);
        struct profile profile;
        build(&profile, &sample);
        check(&sample, EVERY_DEVICE, &profile.tasks.all);
        for (uint32_t device = 0; device < DEVICES; device++)
            check(&sample, device, &profile.tasks.by_device[device]);
        assert_near(profile_total(&profile)->seconds * 1e9,
                    (double)activity_span(&profile.tasks.all), 1e-9);
        /* Each task still points at its own region, though regions have been put in order. */
        for (size_t i = 0; i < profile.tasks.list.count; i++) {
            const struct task *task = &profile.tasks.list.items[i];
            assert_int_equal(*profile.regions.items[task->region].name, 'a' + task->kind);
            assert_int_equal(profile.regions.items[task->region].depth, 1);
        }
        profile_release(&profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(time_divides_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
