#include "base/thread.h"

#include <errno.h>

static void *run(void *argument) {
    struct thread *thread = argument;
    if (thread->has_affinity)
        sched_setaffinity(0, sizeof thread->allowed, &thread->allowed);
    thread->work(thread->argument);
    return NULL;
}

/* False if the caller may use no processor but this one. */
static bool find_other_processors(int processor, cpu_set_t *allowed, cpu_set_t *others) {
    if (processor < 0 || sched_getaffinity(0, sizeof *allowed, allowed) != 0)
        return false;
    *others = *allowed;
    CPU_CLR((size_t)processor, others);
    return CPU_COUNT(others) > 0;
}

int thread_start(struct thread *thread, size_t stack_bytes, void (*work)(void *argument),
                 void *argument) {
    *thread = (struct thread){.work = work, .argument = argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    cpu_set_t others;
    thread->has_affinity = find_other_processors(sched_getcpu(), &thread->allowed, &others) &&
                           pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0;
    int cause = pthread_create(&thread->handle, &attributes, run, thread);
    pthread_attr_destroy(&attributes);
    if (cause && cause != EAGAIN && thread->has_affinity) { /* a sandbox may forbid affinity */
        thread->has_affinity = false;
        cause = pthread_create(&thread->handle, NULL, run, thread);
    }
    return cause;
}

void thread_leave(int processor) {
    cpu_set_t allowed, others;
    if (sched_getcpu() == processor && find_other_processors(processor, &allowed, &others) &&
        sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
