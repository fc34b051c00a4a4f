#include "execute/own_files.h"

#include "command/checker.h"
#include "journal/handover.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

struct own_files {
    struct task *task;
    bool has_cases;
    side_file_list files;
    const char *mark; /* what its own names have more than the user's, before a process's id */
    struct log_watch watch;
    str_list set_aside;
    bool is_left_alone; /* its files keep their names */
    bool is_read;       /* the reports in its logs count */
};

static struct own_files *create(struct task *task, const struct program *program)
{
    struct arena *arena = task->arena;
    struct own_files *self = ARENA_NEW(arena, struct own_files);
    *self = (struct own_files){
        task, program->framework != NULL,
        side_files_logs(arena, &program->launch, &program->launchers),
        str_format(arena, ".rtest-%s-", hash_format(arena, hash_text(0, task->scratch))),
        .watch.arena = arena};
    side_files_add_profile(arena, &self->files, &program->launch, program->is_declared);
    return self;
}

/* A file may be writable in a directory that is not. */
static bool has_room_beside(struct arena *arena, const struct side_file *file)
{
    return !file->path || !fs_exists(file->path) || fs_is_writable(path_parent(arena, file->path));
}

static struct launchers *copy_launchers(struct arena *arena, const struct launchers *launchers)
{
    struct launchers *copy = ARENA_NEW(arena, struct launchers);
    *copy = (struct launchers){.outer = launchers->outer, .inner_env = launchers->inner_env};
    VEC_EACH (launcher, &launchers->stack)
        VEC_PUSH(arena, &copy->stack, *launcher);
    return copy;
}

struct own_files *own_files_assign(struct task *task, const struct program *program, bool is_read)
{
    struct arena *arena = task->arena;
    struct own_files *self = create(task, program);
    struct launchers *launchers = copy_launchers(arena, &program->launchers);
    task->launchers = launchers;
    VEC_EACH (launcher, &launchers->stack) {
        bool is_asked = launcher->kind == LAUNCHER_CHECKER && program_is_checked(program);
        const char *question = is_asked ? checker_question(arena, launcher, &task->launch) : NULL;
        if (question)
            checker_ask(arena, launcher, question);
    }
    /* An rtest keeps its own processes apart, and a test that expects reports may read them. */
    if (program->takes_options)
        self->files.count = 0;
    self->is_left_alone = program->no_framework;
    self->is_read = is_read;
    /* Ranks would replace each other's files too. A sanitizer adds the id by itself. */
    bool has_ranks = launchers_have(launchers, LAUNCHER_RANKS);
    VEC_EACH (file, &self->files) {
        const char *id = has_ranks && file->kind != SIDE_SANITIZER_LOG ? "%p" : "";
        if (!self->is_left_alone && has_room_beside(arena, file))
            side_file_rename(arena, file, str_concat(arena, self->mark, id, ""), &task->launch,
                             launchers);
    }
    log_watch_look(&self->watch, &self->files);
    return self;
}

struct own_files *own_files_set_aside(struct task *task, const struct program *program)
{
    struct own_files *self = create(task, program);
    VEC_EACH (file, &self->files) {
        const char *path = file->path ? str_concat(task->arena, file->path, self->mark, "") : NULL;
        if (path && fs_rename(file->path, path))
            VEC_PUSH(task->arena, &self->set_aside, path);
    }
    self->files.count = 0;
    return self;
}

static const char *users_name(const struct own_files *self, const char *path)
{
    struct arena *arena = self->task->arena;
    const char *mark = strstr(path, self->mark);
    if (!mark)
        return path;
    const char *id = mark + strlen(self->mark);
    return str_concat(arena, str_slice(arena, path, (size_t)(mark - path)), id + strspn(id, DIGITS),
                      "");
}

static void write_piece(void *writer, const char *bytes, size_t length)
{
    writer_add_bytes(writer, bytes, length);
}

/* Writing into a file that exists keeps its links and its permissions. */
static bool deliver(const struct own_files *self, const char *path, struct error *err)
{
    const char *name = users_name(self, path);
    if (str_equal(name, path) || (!fs_exists(name) && !fs_is_link(name) && fs_rename(path, name)))
        return true;
    double job_seconds = clock_now() + clock_paused() - self->task->pool->workspace->started;
    bool is_this_jobs = fs_modified(name) >= clock_wall() - job_seconds;
    struct writer *writer = is_this_jobs ? writer_append(name, err) : writer_create(name, err);
    if (!writer)
        return false;
    bool is_read = fs_stream(path, write_piece, writer, err);
    if (!writer_close(writer, err) || !is_read)
        return false;
    fs_remove(path);
    return true;
}

void own_files_hand_over(struct own_files *self, sanitizer_reports *reports)
{
    const struct task *task = self->task;
    struct arena *arena = task->arena;
    str_list paths = log_watch_look(&self->watch, &self->files);
    for (size_t i = 0; reports && i < paths.count; i++) {
        const char *path = paths.items[i];
        const sanitizer_reports logged =
            log_watch_read(task, path, users_name(self, path), self->has_cases);
        if (!self->is_read || handover_has_log(task->handover, path))
            continue;
        VEC_EACH (report, &logged)
            VEC_PUSH(arena, reports, *report);
    }
    if (self->is_left_alone)
        return;
    str_list_append(arena, &paths, &self->set_aside);
    VEC_EACH (file, &self->files) {
        const str_list profiles =
            file->kind == SIDE_PROFILE ? side_file_find(arena, file) : (str_list){0};
        /* A process that was stopped may have written half a profile, which would spoil the rest.
         */
        VEC_EACH (profile, &profiles) {
            if (task->stop && strstr(*profile, self->mark))
                fs_remove(*profile);
            else
                VEC_PUSH(arena, &paths, *profile);
        }
    }
    struct error err;
    VEC_EACH (path, &paths)
        if (!deliver(self, *path, &err))
            event_warning(&task->pool->workspace->sink, "%s keeps this name: %s", *path,
                          err.message);
}
