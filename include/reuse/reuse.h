/* --reuse: what all of a job's programs share when their earlier passes are looked up or kept.
 *
 * A pass is found in two steps. Its key covers all that is known before a process starts, and leads
 * to the store's entries. Each of those names the inputs that its process was seen to use, which
 * must all be as they were. */
#ifndef RTEST_REUSE_REUSE_H
#define RTEST_REUSE_REUSE_H

#include "model/job.h"
#include "os/process.h"
#include "os/watch.h"
#include "reuse/store.h"

#define REUSE_DEFAULT_FOLDER "reuse" /* in the state directory */

enum {
    REUSE_DEFAULT_SECONDS = 7 * 24 * 60 * 60
};

struct reuse {
    struct store store;
    facet_list machine;
    str_list inherited;  /* rtest's own environment */
    struct map failures; /* the programs and cases that reuse_note_failures has been told of */
    bool is_read_only;   /* for a command that only looks */
};

/* NULL if this machine cannot tell what a process uses, or which GPUs it has. `arch` is the job's
 * tag, or NULL. */
struct reuse *reuse_open(struct arena *arena, struct supervisor *supervisor, struct store store,
                         const char *arch, struct error *err);

/* Keeps the store within its size, and warns if it could not be written. */
void reuse_close(const struct reuse *self, const struct event_sink *sink);

/* `open` is as in journal/failures.h. A failure that is newer than a pass may come from something
 * that rtest cannot see, so such a case runs. */
void reuse_note_failures(struct arena *arena, struct reuse *self, const struct job *open);

/* `name` is NULL to ask about any part of the program. */
bool reuse_has_failed(const struct reuse *self, const char *run, const char *program,
                      const char *name);

/* Files that only save their readers some work, and so are no inputs. */
extern const struct path_sieve reuse_caches;

/* For a process whose results are those of an rtest inside it. */
extern const struct footprint reuse_inner_rtest;

/* `scratch` is the job's folder for temporary files. */
struct watch_request *reuse_watch_request(struct arena *arena, const char *scratch);

#endif
