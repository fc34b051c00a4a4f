#include "os/posix/process_tree.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "os/fs.h"
#include "os/path.h"

enum {
    ENVIRONMENT_LIMIT = 16 * 1024 * 1024,
    NAME_LENGTH = 15,
};

/* Those of /proc/PID/stat, after the name. */
enum {
    FIELD_STATE,
    FIELD_PARENT,
    FIELD_GROUP,
    FIELD_START_TIME = 19,
};

struct entry {
    struct member member;
    pid_t parent; /* -1 once it is reached */
    pid_t group;
    bool living;
    bool is_uninterruptible;
    bool is_member;
};

typedef VEC(struct entry) entry_list;

bool member_runs(const struct member *member, const char *program)
{
    return strncmp(member->name, path_base(program), NAME_LENGTH) == 0;
}

void process_tree_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
}

static double seconds_since_boot(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* /proc/PID/stat starts "PID (NAME) STATE PARENT GROUP", and NAME may hold anything. */
static bool read_entry(struct arena *arena, pid_t pid, struct entry *out)
{
    const char *stat = fs_read_or_null(arena, str_format(arena, "/proc/%d/stat", pid));
    const char *open = stat ? strchr(stat, '(') : NULL;
    const char *close = open ? strrchr(open, ')') : NULL;
    const str_list fields = str_split(arena, close ? close + 1 : "", " ");
    if (!close || fields.count <= FIELD_START_TIME)
        return false;
    double started = strtod(fields.items[FIELD_START_TIME], NULL) / (double)sysconf(_SC_CLK_TCK);
    pid_t parent = number_leading(fields.items[FIELD_PARENT]);
    *out = (struct entry){
        {pid, parent, str_slice(arena, open + 1, (size_t)(close - open - 1)), -started},
        parent,
        number_leading(fields.items[FIELD_GROUP]),
        .living = !strchr("ZX", *fields.items[FIELD_STATE]),
        .is_uninterruptible = *fields.items[FIELD_STATE] == 'D'};
    return true;
}

static entry_list read_process_table(struct arena *arena)
{
    entry_list table = {0};
    const str_list names = fs_list(arena, "/proc");
    struct entry entry;
    VEC_EACH (name, &names)
        if (str_is_digit(**name) && read_entry(arena, number_leading(*name), &entry))
            VEC_PUSH(arena, &table, entry);
    double now = seconds_since_boot();
    VEC_EACH (known, &table)
        known->member.age += now;
    return table;
}

/* Zeroed if it is gone. Its name is not kept. */
static struct entry entry_of(pid_t pid)
{
    struct arena scratch = {0};
    struct entry entry = {0};
    read_entry(&scratch, pid, &entry);
    entry.member.name = NULL;
    arena_free(&scratch);
    return entry;
}

bool process_tree_lives(pid_t pid)
{
    return entry_of(pid).living;
}

bool process_tree_is_uninterruptible(pid_t thread)
{
    return entry_of(thread).is_uninterruptible;
}

void process_tree_suspend(pid_t pid, bool suspends)
{
    if (pid > 0)
        kill(pid, suspends ? SIGSTOP : SIGCONT);
}

const char *process_tree_mark_of(struct arena *arena, pid_t pid)
{
    struct buffer env = buffer_new(arena);
    struct error ignored;
    fs_read(str_format(arena, "/proc/%d/environ", pid), ENVIRONMENT_LIMIT, &env, &ignored);
    for (size_t at = 0; at < env.length; at += strlen(env.data + at) + 1) {
        const char *value = str_after(env.data + at, PROCESS_TREE_VARIABLE "=");
        if (value)
            return value;
    }
    return NULL;
}

static bool holds_pipe(struct arena *arena, pid_t pid, ino_t pipe)
{
    str_list descriptors = fs_list(arena, str_format(arena, "/proc/%d/fd", pid));
    VEC_EACH (fd, &descriptors) {
        struct stat info;
        if (stat(str_format(arena, "/proc/%d/fd/%s", pid, *fd), &info) == 0 &&
            S_ISFIFO(info.st_mode) && info.st_ino == pipe)
            return true;
    }
    return false;
}

static bool belongs(struct arena *arena, const struct entry *entry, const struct process_tree *tree)
{
    pid_t pid = entry->member.pid;
    return !tree->mark || pid == tree->leader ||
           (tree->leader > 0 && entry->group == tree->leader) ||
           str_starts(str_or(process_tree_mark_of(arena, pid), ""), tree->mark) ||
           (tree->pipe && holds_pipe(arena, pid, tree->pipe));
}

member_list process_tree_members(struct arena *arena, const struct process_tree *tree)
{
    entry_list table = read_process_table(arena);
    entry_list reached = {0};
    member_list members = {0};
    /* The first processes have the parent 0. */
    VEC_PUSH(arena, &reached, (struct entry){.member.pid = tree->is_orphaned ? 0 : getpid()});
    for (size_t i = 0; i < reached.count; i++) {
        const struct entry parent = reached.items[i];
        VEC_EACH (entry, &table) {
            if (entry->parent != parent.member.pid)
                continue;
            entry->parent = -1; /* the table is no snapshot, so it could hold a cycle */
            entry->is_member = parent.is_member || belongs(arena, entry, tree);
            VEC_PUSH(arena, &reached, *entry);
            if (entry->is_member && entry->living)
                VEC_PUSH(arena, &members, entry->member);
        }
    }
    return members;
}

member_list process_tree_members_of(struct arena *arena, pid_t pid)
{
    /* No mark starts with a space. */
    return process_tree_members(arena, &(struct process_tree){pid, .mark = " "});
}

size_t process_tree_signal(const struct process_tree *tree, int number)
{
    struct arena scratch = {0};
    member_list members = process_tree_members(&scratch, tree);
    VEC_EACH (member, &members)
        kill(member->pid, number);
    arena_free(&scratch);
    return members.count;
}
