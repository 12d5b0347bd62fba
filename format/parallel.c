#include "format/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "format/array.h"
#include "format/limits.h"

/* The usual 8 MiB would let a few dozen threads use up a batch job's limit on address space. */
enum { STACK_BYTES = 512 << 10 };

struct worker {
    void (*work)(void *context, unsigned worker);
    void *context;
    const cpu_set_t *allowed; /* to return to, if it was started on fewer; or NULL */
    pthread_t thread;
    unsigned index;
    bool started;
};

unsigned parallel_processors(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (unsigned)MIN(CPU_COUNT(&allowed), LIMIT_THREADS);
}

static void *run_worker(void *argument) {
    struct worker *worker = argument;
    if (worker->allowed)
        sched_setaffinity(0, sizeof *worker->allowed, worker->allowed);
    worker->work(worker->context, worker->index);
    return NULL;
}

/* Linux may queue a new thread behind its busy creator for milliseconds, which is a tenth of a
 * typical scan. So threads start on the other processors, and are then free to move. */
static bool start_apart(pthread_attr_t *attributes, cpu_set_t *allowed) {
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof *allowed, allowed) != 0 || CPU_COUNT(allowed) < 2)
        return false;
    cpu_set_t others = *allowed;
    CPU_CLR((size_t)here, &others);
    return pthread_attr_setaffinity_np(attributes, sizeof others, &others) == 0;
}

void parallel_run(unsigned workers, void (*work)(void *context, unsigned worker), void *context) {
    struct worker team[LIMIT_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    cpu_set_t allowed;
    bool apart = workers > 1 && start_apart(&attributes, &allowed);
    for (unsigned i = 0; i < workers; i++) {
        team[i] = (struct worker){.work = work,
                                  .context = context,
                                  .allowed = apart && i > 0 ? &allowed : NULL,
                                  .index = i};
        team[i].started =
            i > 0 && pthread_create(&team[i].thread, &attributes, run_worker, &team[i]) == 0;
    }
    pthread_attr_destroy(&attributes);
    for (unsigned i = 0; i < workers; i++) {
        if (team[i].started)
            pthread_join(team[i].thread, NULL);
        else
            run_worker(&team[i]);
    }
}
