#include "journal/writer.h"

#include "journal/record.h"

struct journal_writer {
    struct arena *arena;
    struct arena scratch;
    struct writer *file;
    size_t records;
};

struct journal_writer *journal_open(struct writer *file)
{
    if (!file)
        return NULL;
    struct arena *arena = arena_create();
    struct journal_writer *journal = ARENA_NEW(arena, struct journal_writer);
    *journal = (struct journal_writer){.arena = arena, .file = file};
    return journal;
}

void journal_write(struct journal_writer *journal, const struct event *event)
{
    const char *line = record_encode(&journal->scratch, event, journal->records);
    if (line) {
        writer_add(journal->file, line);
        writer_add(journal->file, "\n");
        journal->records++;
        arena_reset(&journal->scratch);
    }
    if (event->kind == EVENT_IDLE || event->kind == EVENT_JOB_STARTED)
        writer_flush(journal->file);
}

bool journal_close(struct journal_writer *journal, struct error *err)
{
    bool ok = writer_close(journal->file, err);
    arena_free(&journal->scratch);
    arena_destroy(journal->arena);
    return ok;
}
