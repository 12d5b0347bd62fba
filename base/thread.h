/* Threads that start on another processor than their creator's. Linux often starts or wakes a
 * thread on a busy processor while another is idle, which cost a two-thread scan a quarter of its
 * speed and a recording a third. So they are moved away once, and may then run anywhere. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

/* The struct must stay at the same address until pthread_join on `handle` returns. */
struct thread {
    pthread_t handle;
    void (*work)(void *argument);
    void *argument;
    cpu_set_t allowed;
    bool has_affinity;
};

/* `stack_bytes` may be 0, for the system's usual size. Returns 0, or an errno. */
int thread_start(struct thread *thread, size_t stack_bytes, void (*work)(void *argument),
                 void *argument);

/* Moves the calling thread off this processor, if it is there and may use another. */
void thread_leave(int processor);
