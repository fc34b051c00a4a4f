/* Keeps what a process that listed a program's cases printed and wrote, so that the framework's
 * adapter can read it again without a process. */
#ifndef RTEST_REUSE_LISTINGS_H
#define RTEST_REUSE_LISTINGS_H

#include "reuse/key.h"

struct listing_process {
    const char *output;
    double seconds;
    bool has_failed;  /* as in struct listing_request */
    field_list files; /* of one that is recalled: for each, the end of its name and its bytes */
};

/* Call it before the request has been prepared or read, since either may change it. */
struct key listings_key(struct arena *arena, const struct reuse *reuse,
                        const struct program *program, const struct listing_request *request);

/* Fails if no earlier process had the present inputs. */
bool listings_recall(struct arena *arena, const struct reuse *reuse, const struct key *key,
                     struct listing_process *out);
/* Writes its files under the prefix `scratch`. */
bool listings_restore(struct arena *arena, const struct listing_process *process,
                      const char *scratch);

/* An entry with the files that now have that prefix; or NULL if the process must not be kept. */
struct entry *listings_entry(struct arena *arena, const struct key *key,
                             const struct launch *launch, const struct footprint *footprint,
                             const char *scratch, struct listing_process process);

#endif
