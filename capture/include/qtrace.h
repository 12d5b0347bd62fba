/* libqtrace records where a simulated accelerator's cycles go, for qprof to read.
 *
 *     qtrace_error error;
 *     qtrace_writer *writer = qtrace_open("run.qtr", NULL, &error);
 *     qtrace_id conv = qtrace_define(writer, QTRACE_REGION, "conv1");
 *     qtrace_id mac = qtrace_define(writer, QTRACE_EXEC, "MAC");
 *     qtrace_core *core = qtrace_get_core(writer, 0);
 *
 *     qtrace_begin(core, conv, 0);
 *     qtrace_slice(core, mac, 0, 12);
 *     qtrace_end(core, 12);
 *
 *     if (!qtrace_close(writer, &error))
 *         fprintf(stderr, "%s\n", error.message);
 *
 * Time. On one core, begins, ends and exec and stall slices come in order: none starts before the
 * one before it has ended. Gaps are allowed, and show as unattributed cycles. Busy slices,
 * amounts, levels and flows may lie anywhere in time. Every event counts towards the regions open
 * at its call.
 *
 * Errors. A misuse costs its own event, and recording goes on; a begin or end that comes too early
 * is moved to the cycle that the core has reached. A failed write or allocation ends the recording.
 * Either way qtrace_flush and qtrace_close return false with the first cause, and the trace is
 * marked as incomplete, with the count of misused events. Every call accepts a NULL writer or core
 * and then records nothing, so one check at the end is enough. `error` may be NULL. The library
 * never prints, exits or installs a signal handler, and a closed pipe raises no SIGPIPE.
 *
 * Threads. Different cores may be recorded at once, each by one thread at a time. Recording takes
 * no lock, except to hand a full block to the library's compression threads. If those fall behind,
 * it waits: no event is dropped, and memory stays bounded. In a forked child, the parent's writer
 * records nothing and fails, and the parent's trace is unharmed.
 */
#ifndef QTRACE_H
#define QTRACE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `noplt` saves a jump in each call to the shared library. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define QTRACE_API __attribute__((visibility("default"), noplt))
#else
#define QTRACE_API __attribute__((visibility("default")))
#endif

typedef struct qtrace_writer qtrace_writer;
typedef struct qtrace_core qtrace_core;

/* A defined name. 0 is none. */
typedef uint32_t qtrace_id;

typedef enum qtrace_kind {
    QTRACE_REGION, /* a layer, kernel or phase; regions nest */
    QTRACE_EXEC,   /* a category of work that the core issues */
    QTRACE_STALL,  /* a reason for which the core waits */
    QTRACE_BUSY,   /* a unit that works beside the core, such as a DMA engine */
    QTRACE_AMOUNT, /* a quantity: macs, vector_ops, instructions, ext_load_bytes, ext_store_bytes,
                      ocm_load_bytes, ocm_store_bytes, or your own */
    QTRACE_SITE,   /* a source line or instruction, best written "file:line: text" */
    QTRACE_LEVEL,  /* a reading that holds until the next, such as a queue's depth */
    QTRACE_FLOW    /* a kind of hand-over, such as from one core to another */
} qtrace_kind;

typedef struct qtrace_error {
    char message[1024];
    int system_error; /* the errno of a failed write or allocation; 0 for a misuse */
} qtrace_error;

/* Zero every field that you do not set. Texts are copied. */
typedef struct qtrace_options {
    const char *machine;  /* a machine description in JSON, such as {"clock_ghz": 1.7} */
    const char *buckets;  /* a bucket map in JSON, as for qprof --buckets */
    const char *producer; /* the program that records, and its version */
    const char *workload; /* what it ran */
    const char *command;  /* how it was started */
    unsigned threads;     /* to compress with, up to 8; by default one per processor, up to 4 */
    uint64_t iterations;  /* how many times the run repeats its workload, if it does */
} qtrace_options;

/* Starts a trace, replacing any file at `path`; "-" is standard output. `options` may be NULL.
 * Returns NULL on failure, as when another writer has that file open. */
QTRACE_API qtrace_writer *qtrace_open(const char *path, const qtrace_options *options,
                                      qtrace_error *error);

/* The same, and stores two more texts, either of which may be NULL. `workload_options` is a JSON
 * object of what shaped the workload, such as {"batch": 8}; qprof shows it, and compares it between
 * runs. `notes` has one sentence to a line, on what the run leaves out or estimates. */
QTRACE_API qtrace_writer *qtrace_open_annotated(const char *path, const qtrace_options *options,
                                                const char *workload_options, const char *notes,
                                                qtrace_error *error);

/* Gives a name its id, for all cores. The same kind and name give the same id again. Any thread
 * may call it at any time; it takes a lock, so keep the id. */
QTRACE_API qtrace_id qtrace_define(qtrace_writer *writer, qtrace_kind kind, const char *name);

/* Defines a region that is an operator, such as "fc1", with its type, such as "matmul", its shape
 * and the operators that are fused into it; any of these three may be NULL. `qprof summarize
 * --group-by` uses them. One name may be defined with several shapes, and is still one region. */
QTRACE_API qtrace_id qtrace_define_operator(qtrace_writer *writer, const char *name,
                                            const char *type, const char *shape, const char *fused);

/* For `qtrace record`: stores the JSON list of operators that the run simulates, so that qprof can
 * simulate it again with sites. False, and no misuse, if one is stored already or it is over 64
 * MiB.
 */
QTRACE_API bool qtrace_store_workload(qtrace_writer *writer, const char *operators);

/* The handle of a core, valid until the writer closes. Any thread may call it at any time. */
QTRACE_API qtrace_core *qtrace_get_core(qtrace_writer *writer, uint32_t index);

/* Opens a region inside those that are open; ends the innermost. */
QTRACE_API void qtrace_begin(qtrace_core *core, qtrace_id region, uint64_t cycle);
QTRACE_API void qtrace_end(qtrace_core *core, uint64_t cycle);

/* Records `cycles` cycles of an exec or stall category, or of a busy unit. */
QTRACE_API void qtrace_slice(qtrace_core *core, qtrace_id id, uint64_t start, uint64_t cycles);

/* The same, with the site that the slice belongs to and, for a stall, the site that it waited for.
 * Either may be 0. */
QTRACE_API void qtrace_slice_at(qtrace_core *core, qtrace_id id, uint64_t start, uint64_t cycles,
                                qtrace_id site, qtrace_id waits_for);

QTRACE_API void qtrace_amount(qtrace_core *core, qtrace_id id, uint64_t cycle, uint64_t quantity);

QTRACE_API void qtrace_level(qtrace_core *core, qtrace_id id, uint64_t cycle, int64_t reading);

/* The two ends of a hand-over, on any cores. Among those with one `id` and `token`, the nth out in
 * time joins the nth in. So a token may be used again, as it is in each pass of a repeat. */
QTRACE_API void qtrace_flow_out(qtrace_core *core, qtrace_id id, uint64_t cycle, uint64_t token);
QTRACE_API void qtrace_flow_in(qtrace_core *core, qtrace_id id, uint64_t cycle, uint64_t token);

/* The events from qtrace_repeat to the matching qtrace_repeat_end are the first of `count` passes.
 * Pass k is the same, k * `period` cycles later. Afterwards the core has reached the cycle where
 * the last pass leaves it.
 *
 * `count` and `period` are at least 1. A region that begins or ends in the body does both. The
 * body's begins, ends and exec and stall slices span at most `period`; its other events may lie
 * anywhere. Repeats nest QTRACE_REPEAT_NESTING deep, and an outermost one holds at most
 * QTRACE_REPEAT_EVENTS calls, counting every qtrace_repeat and qtrace_repeat_end, its own too.
 * A repeat that breaks a rule is a misuse, and its body is recorded once.
 *
 * The events are kept in memory until the outermost repeat ends, so a flush does not include them.
 * A repeat that is open when the writer closes is recorded once, as far as it got. */
QTRACE_API void qtrace_repeat(qtrace_core *core, uint64_t count, uint64_t period);
QTRACE_API void qtrace_repeat_end(qtrace_core *core);

#define QTRACE_REPEAT_NESTING 256
#define QTRACE_REPEAT_EVENTS 262144

/* Hands everything recorded so far to the system, so that it survives a crash of this process and
 * qprof can read it now. No other thread may be recording. Returns false after any error.
 * Even without it, a core that goes on recording hands over its events every few seconds. */
QTRACE_API bool qtrace_flush(qtrace_writer *writer, qtrace_error *error);

/* The same for one core, from the thread that records it, while others go on. */
QTRACE_API bool qtrace_flush_core(qtrace_core *core, qtrace_error *error);

/* Whether there has been a misuse or an error, so that a long run can stop early. Cheap, and for
 * any thread. */
QTRACE_API bool qtrace_failed(const qtrace_writer *writer);

/* Finishes the file and frees the writer and its cores, whatever the result. All recording must
 * have stopped, and every region and repeat must have ended. With a NULL writer it returns false
 * and leaves the message of qtrace_open in place. */
QTRACE_API bool qtrace_close(qtrace_writer *writer, qtrace_error *error);

/* The same for a run that stops early: ends the open regions, and marks the trace as interrupted,
 * so that qprof never takes it for a whole run. Not for use inside a signal handler. */
QTRACE_API bool qtrace_close_interrupted(qtrace_writer *writer, qtrace_error *error);

#ifdef __cplusplus
}
#endif

#endif
