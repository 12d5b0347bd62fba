/* Threads that work beside a busy one. Linux often starts or wakes them on that one's processor
 * while another is idle, which cost a two-thread scan a quarter of its speed and a recording a
 * third. So they are nudged elsewhere, and are then free to move. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

/* It must not move until it is joined. */
struct thread {
    pthread_t handle;
    void (*work)(void *argument);
    void *argument;
    cpu_set_t allowed;
    bool started_apart;
};

/* `stack_bytes` may be 0, for the system's usual size. Returns 0, or the errno of the refusal. */
int thread_start(struct thread *thread, size_t stack_bytes, void (*work)(void *argument),
                 void *argument);
void thread_join(struct thread *thread);

/* Moves the calling thread off this processor, if it is there and may use another. */
void thread_leave(int processor);
