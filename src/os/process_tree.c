#include "os/process_tree.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "os/fs.h"

enum {
    ENVIRONMENT_LIMIT = 16 * 1024 * 1024
};

struct entry {
    struct member member;
    pid_t parent;
    pid_t group;
    bool living;
    bool is_member;
};

typedef VEC(struct entry) entry_list;

void process_tree_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
}

/* /proc/PID/stat starts "PID (NAME) STATE PARENT GROUP", and NAME may hold anything. */
static entry_list read_process_table(struct arena *arena)
{
    entry_list table = {0};
    str_list names = fs_list(arena, "/proc");
    VEC_EACH (name, &names) {
        if (!str_is_digit(**name))
            continue;
        const char *stat = fs_read_or_null(arena, str_format(arena, "/proc/%s/stat", *name));
        const char *open = stat ? strchr(stat, '(') : NULL;
        const char *close = open ? strrchr(open, ')') : NULL;
        if (!close || strlen(close) < 4)
            continue;
        char *rest = NULL;
        struct entry entry = {
            .member = {number_leading(*name),
                       str_slice(arena, open + 1, (size_t)(close - open - 1))},
            .parent = (pid_t)strtol(close + 3, &rest, 10),
            .living = close[2] != 'Z' && close[2] != 'X',
        };
        entry.group = number_leading(rest);
        VEC_PUSH(arena, &table, entry);
    }
    return table;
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

size_t process_tree_signal(const struct process_tree *tree, int number)
{
    struct arena scratch = {0};
    member_list members = process_tree_members(&scratch, tree);
    VEC_EACH (member, &members)
        kill(member->pid, number);
    arena_free(&scratch);
    return members.count;
}
