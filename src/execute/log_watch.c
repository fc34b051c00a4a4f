#include "execute/log_watch.h"

#include "base/bytes.h"
#include "journal/handover.h"
#include "os/fs.h"

struct stamp {
    double modified;
    size_t size;
    const char *path;
};

struct log_reader {
    struct sanitizer_reader sanitizer;
    bool names_death_test;
    bool was_fatal;
};

static int by_age(const void *a, const void *b)
{
    const struct stamp *first = a;
    const struct stamp *second = b;
    if (first->modified != second->modified)
        return first->modified < second->modified ? -1 : 1;
    return strcmp(first->path, second->path);
}

str_list log_watch_look(struct log_watch *watch, const side_file_list *files)
{
    struct arena scratch = {0};
    VEC(struct stamp) changed = {0};
    VEC_EACH (file, files) {
        const str_list paths =
            file->kind == SIDE_PROFILE ? (str_list){0} : side_file_find(&scratch, file);
        VEC_EACH (path, &paths) {
            struct stamp now = {fs_modified(*path), fs_size(*path), NULL};
            const struct stamp *last = map_get(&watch->stamps, *path);
            if ((last && last->modified == now.modified && last->size == now.size) ||
                !fs_is_file(*path))
                continue;
            now.path = str_copy(watch->arena, *path);
            map_put(watch->arena, &watch->stamps, now.path,
                    arena_copy(watch->arena, &now, sizeof now));
            VEC_PUSH(&scratch, &changed, now);
        }
    }
    VEC_SORT(&changed, by_age);
    str_list paths = {0};
    VEC_EACH (stamp, &changed)
        VEC_PUSH(watch->arena, &paths, stamp->path);
    arena_free(&scratch);
    return paths;
}

static void read_line(void *context, const char *line, size_t length)
{
    struct log_reader *self = context;
    self->names_death_test |= bytes_find(line, length, "DeathTest") != NULL;
    self->was_fatal |= bytes_find(line, length, "==ABORTING") != NULL;
    sanitizer_read(&self->sanitizer, line, length, NULL);
}

sanitizer_reports log_watch_read(const struct task *task, const char *path, const char *name,
                                 bool has_cases)
{
    struct arena *arena = task->arena;
    if (task->pool->workspace->handover)
        handover_claim_log(task->pool->workspace->handover, path, name);
    struct log_reader self = {.sanitizer = {arena, name, .has_cases = has_cases}};
    struct lines lines = lines_new(arena, read_line, &self);
    fs_feed_lines(path, &(size_t){0}, &lines);
    lines_finish(&lines);
    /* A death test hides what its child prints, but not the child's log. There, only the suite's
     * name in the stack shows that the death was expected. */
    if (has_cases && self.names_death_test && self.was_fatal)
        return (sanitizer_reports){0};
    return self.sanitizer.reports;
}
