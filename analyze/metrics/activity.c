#include "analyze/metrics/activity.h"

const struct activity_words ACTIVITY_WORDS[ACTIVITY_PARTS] = {
    [ACTIVITY_COMPUTE] = {"compute_seconds", "compute", "Compute"},
    [ACTIVITY_EXPOSED_COMMUNICATION] = {"exposed_communication_seconds", "exposed communication",
                                        "Exposed comm."},
    [ACTIVITY_COPIES] = {"exposed_copy_seconds", "copies", "Copies"},
    [ACTIVITY_IDLE] = {"idle_seconds", "idle", "Idle"},
    [ACTIVITY_HOST_WAIT] = {"host_wait_seconds", "waiting for the host", "Host wait"},
    [ACTIVITY_GAPS] = {"gap_seconds", "gaps between kernels", "Gaps"},
};

int64_t activity_part(const struct activity *activity, enum activity_part part) {
    int64_t host_wait = activity->host_wait;
    const int64_t parts[ACTIVITY_PARTS] = {
        [ACTIVITY_COMPUTE] = activity->parts[TASK_COMPUTE],
        [ACTIVITY_EXPOSED_COMMUNICATION] = activity->parts[TASK_COMMUNICATION],
        [ACTIVITY_COPIES] = activity->parts[TASK_COPY],
        [ACTIVITY_IDLE] = activity->idle,
        [ACTIVITY_HOST_WAIT] = host_wait,
        [ACTIVITY_GAPS] = host_wait == UNKNOWN_COUNT ? UNKNOWN_COUNT : activity->idle - host_wait};
    return parts[part];
}

double activity_seconds(int64_t nanoseconds) {
    return nanoseconds == UNKNOWN_COUNT ? NAN : (double)nanoseconds / 1e9;
}

double activity_device_seconds(const struct profile *profile) {
    double sum = 0;
    for (size_t i = 0; i < profile->tasks.devices.list.count; i++)
        sum += activity_seconds(activity_span(&profile->tasks.by_device[i]));
    return sum;
}

double activity_share(const struct profile *profile, enum activity_part part) {
    double sum = 0;
    for (size_t i = 0; i < profile->tasks.devices.list.count; i++)
        sum += activity_seconds(activity_part(&profile->tasks.by_device[i], part));
    return sum / activity_device_seconds(profile);
}

bool activity_make_comparable(struct profile *profile, const struct profile *other,
                              struct error *error) {
    if (!profile_has_activity(profile) || !other->total_is_sum)
        return true;
    double sum = 0;
    for (size_t i = 0; i < profile->tasks.list.count; i++)
        sum += (double)(profile->tasks.list.items[i].end - profile->tasks.list.items[i].start);
    profile->regions.items[WHOLE_RUN].row.seconds = sum / 1e9;
    profile->total_is_sum = true;
    tasks_release(&profile->tasks);
    return notes_add(&profile->notes, error,
                     "%s has no start times, so both runs' times are sums of task durations",
                     other->file);
}
