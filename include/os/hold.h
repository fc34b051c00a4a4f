/* Holds processes still, and has their stacks read.
 *
 * Reading can block on a process that is stuck in a driver, and takes long in a large program. So
 * it is done by a helper process, the reader. */
#ifndef RTEST_OS_HOLD_H
#define RTEST_OS_HOLD_H

#include <stdio.h>

#include "base/frame.h"
#include "os/process.h"

enum {
    MOST_PROCESSES = 64,
    MOST_THREADS = 256, /* of one process */
    MOST_FRAMES = 128,  /* of one thread */
};

/* The seconds for which processes must live on after hold_sample, so that they can be read. */
extern const double HOLD_SAMPLE_SECONDS;

struct hold;

/* `crash` is that of one of them, or NULL. Its thread is read first. */
struct hold *hold_take(struct arena *arena, const member_list *members, const struct crash *crash);

/* For a test that may yet pass, and so must lose no time. Each thread is held only while its
 * registers and the innermost part of its stack are copied. */
struct hold *hold_sample(struct arena *arena, const member_list *members);

/* Why the system keeps rtest from one of them, or NULL. */
const char *hold_refusal(const struct hold *hold);

/* Lets them go on. It may be called again. */
void hold_release(struct hold *hold);

struct read_thread {
    process_id process;
    process_id thread;
    frame_list frames;
};

struct reading {
    VEC(struct read_thread) threads;
    const char *unflushed; /* what the C library's standard output has yet to write, or NULL */
};

/* Called in the reader. It may be called again with a reading that has more detail. */
typedef void reading_printer(struct arena *arena, const struct reading *reading, FILE *output);

/* The reader's output is what `print` writes. */
struct process *hold_start_reader(struct supervisor *supervisor, struct hold *hold,
                                  reading_printer *print, const struct process_handlers *handlers,
                                  void *context, struct error *err);

/* A system without fork starts rtest again as the reader. If `words` are the arguments of that
 * call, this does the reader's work and returns true. */
bool hold_serve_as_reader(struct arena *arena, const str_list *words, reading_printer *print);

#endif
