#include "os/posix/watch/stamp.h"

#include <errno.h>

#include "os/clock.h"
#include "os/fs.h"

/* Of a file system that keeps no fractions of a second. */
static const double COARSE_TICK = 2;

struct stamp stamp_take(const char *path)
{
    struct stamp stamp = {.error = 0};
    if (lstat(path, &stamp.info) != 0)
        stamp = (struct stamp){.error = errno};
    return stamp;
}

static bool is_same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool stamp_equal(const struct stamp *a, const struct stamp *b)
{
    const struct stat *x = &a->info;
    const struct stat *y = &b->info;
    bool has_bytes = S_ISREG(x->st_mode) || S_ISLNK(x->st_mode);
    return a->error == b->error && x->st_mode == y->st_mode &&
           (!has_bytes ||
            (x->st_dev == y->st_dev && x->st_ino == y->st_ino && x->st_size == y->st_size &&
             is_same_time(x->st_mtim, y->st_mtim) && is_same_time(x->st_ctim, y->st_ctim)));
}

double stamp_blind_seconds(const struct stamp *stamp)
{
    const struct timespec changed = stamp->info.st_ctim;
    double tick = changed.tv_nsec == 0 ? COARSE_TICK : FILE_CLOCK_TICK;
    double age = clock_wall() - (double)changed.tv_sec - (double)changed.tv_nsec / 1e9;
    /* A file server's clock may be ahead of ours. */
    return S_ISREG(stamp->info.st_mode) ? MIN(MAX(tick - age, 0), tick) : 0;
}
