#include "base/parallel.h"

#include "base/array.h"
#include "base/limits.h"
#include "base/thread.h"

/* The usual 8 MiB would let a few dozen threads use up a batch job's limit on address space. */
enum { STACK_BYTES = 512 << 10 };

struct worker {
    void (*work)(void *context, unsigned worker);
    void *context;
    struct thread thread;
    unsigned index;
    bool started;
};

unsigned parallel_processors(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (unsigned)MIN(CPU_COUNT(&allowed), LIMIT_THREADS);
}

static void run_worker(void *argument) {
    struct worker *worker = argument;
    worker->work(worker->context, worker->index);
}

void parallel_run(unsigned workers, void (*work)(void *context, unsigned worker), void *context) {
    struct worker all[LIMIT_THREADS];
    for (unsigned i = 0; i < workers; i++) {
        all[i] = (struct worker){.work = work, .context = context, .index = i};
        all[i].started =
            i > 0 && thread_start(&all[i].thread, STACK_BYTES, run_worker, &all[i]) == 0;
    }
    for (unsigned i = 0; i < workers; i++) {
        if (all[i].started)
            pthread_join(all[i].thread.handle, NULL);
        else
            run_worker(&all[i]);
    }
}
