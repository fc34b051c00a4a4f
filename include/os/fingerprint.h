/* What a program can learn from a path, as a digest. A file's times and its inode are no part of
 * it, so a fresh checkout has the fingerprints of the old one. Any thread may ask. */
#ifndef RTEST_OS_FINGERPRINT_H
#define RTEST_OS_FINGERPRINT_H

#include "base/digest.h"

/* How much of a file counts. But for the last, each takes in the ones before it. */
enum aspect {
    ASPECT_KIND, /* whether it exists; its type, permissions and owner; where a link leads */
    /* The bytes of a file. Of a program or a library, only those that are loaded, less the build
     * id: nvcc puts the name of a temporary file among the symbols. */
    ASPECT_CODE,
    /* Its size too. The bytes count although only `stat` saw the file, since programs such as
     * Python take its time as a sign of them. */
    ASPECT_STATUS,
    ASPECT_CONTENT, /* all of a file's bytes, or the names in a directory */
    ASPECT_ROOM,    /* of a log: only that it is missing or can be added to */
};

/* A path that a pass depends on. */
struct input {
    const char *path; /* absolute; or the name of an address, as in os/posix/watch/vacancy.h */
    enum aspect aspect;
    bool is_output; /* this is how the test left it, and not how it found it */
    struct digest digest;
};

typedef VEC(struct input) input_list;

/* Says which paths are left out of the listing of their directory. */
struct path_sieve {
    bool (*drops)(const void *context, const char *path);
    const void *context;
};

/* A link is not followed. Fails if the file cannot be read or changes meanwhile, and for an address
 * that is not vacant. The bytes of a file that has not changed are read only once. */
bool fingerprint(const char *path, enum aspect aspect, struct path_sieve sieve, struct digest *out);

#endif
