#include "os/logfile.h"

#include "base/excerpt.h"
#include "os/writer.h"

struct logfile {
    struct arena *arena;
    struct writer *file;
    size_t written;
    struct excerpt rest;
};

struct logfile *logfile_create(const char *path, struct error *err)
{
    struct writer *file = writer_create(path, err);
    if (!file)
        return NULL;
    struct arena *arena = arena_create();
    struct logfile *log = ARENA_NEW(arena, struct logfile);
    *log = (struct logfile){arena, file, 0, excerpt_new(arena, 0, LOGFILE_TAIL)};
    return log;
}

void logfile_add(struct logfile *log, const char *bytes, size_t length)
{
    size_t for_head = MIN(length, LOGFILE_HEAD - log->written);
    writer_add_bytes(log->file, bytes, for_head);
    log->written += for_head;
    excerpt_add(&log->rest, bytes + for_head, length - for_head);
}

void logfile_flush(struct logfile *log)
{
    writer_flush(log->file);
}

bool logfile_is_whole(struct logfile *log, struct error *err)
{
    return writer_is_whole(log->file, err);
}

bool logfile_close(struct logfile *log, struct error *err)
{
    struct buffer tail = buffer_new(log->arena);
    excerpt_write(&log->rest, &tail);
    writer_add_bytes(log->file, tail.data, tail.length);
    bool ok = writer_close(log->file, err);
    arena_destroy(log->arena);
    return ok;
}
