#include "os/posix/watch/calls.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "os/posix/watch/files.h"
#include "os/posix/watch/inherited.h"
#include "os/posix/watch/sockets.h"

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE 0
#endif

/* Missing from older headers. The calls have these numbers on every processor. */
#define HOLD_CALL 0x7fc00000U
enum {
    CALL_IO_URING_SETUP = 425,
    CALL_OPEN_TREE = 428,
    CALL_MOVE_MOUNT = 429,
    CALL_OPENAT2 = 437,
    CALL_FACCESSAT2 = 439,
    CALL_FCHMODAT2 = 452,
    LAST_KNOWN_CALL = 462,
};

enum meaning {
    MEANS_FILE, /* as `action` says */
    MEANS_OPEN,
    MEANS_OPEN_HOW,
    MEANS_RENAME,
    MEANS_LINK,
    MEANS_LIST,
    MEANS_ATTRIBUTE,
    MEANS_BIND,
    MEANS_LISTEN,
    MEANS_CONNECT,
    MEANS_SEND_TO,
    MEANS_SEND_MESSAGES,
    MEANS_KEY,
    MEANS_UNSEEN,
};

/* The positions of arguments count from 1, and 0 is for one that the call lacks. */
struct call {
    unsigned number;
    enum meaning meaning;
    enum file_action action;
    bool follows; /* a link at the path's end, unless the flags say otherwise */
    uint8_t directory;
    uint8_t path;
    uint8_t flags;
    const char *unseen;
};

#define AT(name, what, follows_link, flags_at)                                                     \
    {                                                                                              \
        name, .action = (what), .follows = (follows_link), .directory = 1, .path = 2,              \
              .flags = (flags_at)                                                                  \
    }
#define PLAIN(name, what, follows_link)                                                            \
    {                                                                                              \
        name, .action = (what), .follows = (follows_link), .path = 1                               \
    }

static const struct call calls[] = {
    {SYS_openat, MEANS_OPEN, .directory = 1, .path = 2, .flags = 3},
    {CALL_OPENAT2, MEANS_OPEN_HOW, .directory = 1, .path = 2},
    AT(SYS_newfstatat, FILE_EXAMINE, true, 4),
    AT(SYS_statx, FILE_EXAMINE, true, 3),
    AT(SYS_faccessat, FILE_PROBE, true, 0),
    AT(CALL_FACCESSAT2, FILE_PROBE, true, 4),
    AT(SYS_readlinkat, FILE_PROBE, false, 0),
    PLAIN(SYS_chdir, FILE_PROBE, true),
    PLAIN(SYS_statfs, FILE_PROBE, true),
    PLAIN(SYS_execve, FILE_EXECUTE, true),
    AT(SYS_execveat, FILE_EXECUTE, true, 5),
    {SYS_getdents64, .meaning = MEANS_LIST},
    {SYS_inotify_add_watch, .action = FILE_PROBE, .follows = true, .path = 2},
    {SYS_getxattr, MEANS_ATTRIBUTE, FILE_PROBE, true, .path = 1},
    {SYS_lgetxattr, MEANS_ATTRIBUTE, FILE_PROBE, false, .path = 1},
    {SYS_fgetxattr, .meaning = MEANS_ATTRIBUTE},
    PLAIN(SYS_listxattr, FILE_PROBE, true),
    PLAIN(SYS_llistxattr, FILE_PROBE, false),

    AT(SYS_mkdirat, FILE_MAKE, false, 0),
    AT(SYS_mknodat, FILE_MAKE, false, 0),
    {SYS_symlinkat, .action = FILE_MAKE, .directory = 2, .path = 3},
    AT(SYS_unlinkat, FILE_REMOVE, false, 0),
    AT(SYS_fchmodat, FILE_CHANGE, true, 0),
    AT(CALL_FCHMODAT2, FILE_CHANGE, true, 4),
    AT(SYS_fchownat, FILE_CHANGE, true, 5),
    AT(SYS_utimensat, FILE_CHANGE, true, 4),
    PLAIN(SYS_truncate, FILE_CHANGE, true),
    PLAIN(SYS_setxattr, FILE_CHANGE, true),
    PLAIN(SYS_lsetxattr, FILE_CHANGE, false),
    PLAIN(SYS_removexattr, FILE_CHANGE, true),
    PLAIN(SYS_lremovexattr, FILE_CHANGE, false),
    {SYS_renameat, MEANS_RENAME, .directory = 1, .path = 2},
    {SYS_renameat2, MEANS_RENAME, .directory = 1, .path = 2, .flags = 5},
    {SYS_linkat, MEANS_LINK, .directory = 1, .path = 2, .flags = 5},

#ifdef SYS_open
    {SYS_open, MEANS_OPEN, .path = 1, .flags = 2},
    {SYS_creat, MEANS_OPEN, .path = 1},
    PLAIN(SYS_stat, FILE_EXAMINE, true),
    PLAIN(SYS_lstat, FILE_EXAMINE, false),
    PLAIN(SYS_access, FILE_PROBE, true),
    PLAIN(SYS_readlink, FILE_PROBE, false),
    {SYS_getdents, .meaning = MEANS_LIST},
    PLAIN(SYS_mkdir, FILE_MAKE, false),
    PLAIN(SYS_mknod, FILE_MAKE, false),
    {SYS_symlink, .action = FILE_MAKE, .path = 2},
    PLAIN(SYS_unlink, FILE_REMOVE, false),
    PLAIN(SYS_rmdir, FILE_REMOVE, false),
    PLAIN(SYS_chmod, FILE_CHANGE, true),
    PLAIN(SYS_chown, FILE_CHANGE, true),
    PLAIN(SYS_lchown, FILE_CHANGE, false),
    PLAIN(SYS_utime, FILE_CHANGE, true),
    PLAIN(SYS_utimes, FILE_CHANGE, true),
    AT(SYS_futimesat, FILE_CHANGE, true, 0),
    {SYS_rename, MEANS_RENAME, .path = 1},
    {SYS_link, MEANS_LINK, .path = 1},
#endif

    {SYS_bind, .meaning = MEANS_BIND},
    {SYS_listen, .meaning = MEANS_LISTEN},
    {SYS_connect, .meaning = MEANS_CONNECT},
    {SYS_sendto, .meaning = MEANS_SEND_TO},
    {SYS_sendmsg, .meaning = MEANS_SEND_MESSAGES},
    {SYS_sendmmsg, .meaning = MEANS_SEND_MESSAGES},

    {SYS_shmget, MEANS_KEY, .unseen = "System V shared memory"},
    {SYS_msgget, MEANS_KEY, .unseen = "a System V message queue"},
    {SYS_semget, MEANS_KEY, .unseen = "a System V semaphore"},
    {SYS_mq_open, MEANS_UNSEEN, .unseen = "a message queue"},
    {CALL_IO_URING_SETUP, MEANS_UNSEEN, .unseen = "io_uring"},
    {SYS_open_by_handle_at, MEANS_UNSEEN, .unseen = "a file handle"},
    {SYS_keyctl, MEANS_UNSEEN, .unseen = "the kernel's keyrings"},
    {SYS_request_key, MEANS_UNSEEN, .unseen = "the kernel's keyrings"},
    {SYS_chroot, MEANS_UNSEEN, .unseen = "chroot"},
    {SYS_pivot_root, MEANS_UNSEEN, .unseen = "mounts of its own"},
    {SYS_mount, MEANS_UNSEEN, .unseen = "mounts of its own"},
    {SYS_umount2, MEANS_UNSEEN, .unseen = "mounts of its own"},
    {CALL_OPEN_TREE, MEANS_UNSEEN, .unseen = "mounts of its own"},
    {CALL_MOVE_MOUNT, MEANS_UNSEEN, .unseen = "mounts of its own"},
    {SYS_setns, MEANS_UNSEEN, .unseen = "another namespace"},
};

/* These read from a descriptor, or give it another number, as a shell does for `<&3`. They are held
 * only for the numbers of inherited descriptors. */
static const struct {
    unsigned number;
    uint8_t descriptor; /* its position, as in struct call */
} reads[] = {
    {SYS_read, 1},     {SYS_readv, 1},    {SYS_pread64, 1},  {SYS_preadv, 1},
    {SYS_preadv2, 1},  {SYS_recvfrom, 1}, {SYS_recvmsg, 1},  {SYS_recvmmsg, 1},
    {SYS_splice, 1},   {SYS_tee, 1},      {SYS_vmsplice, 1}, {SYS_copy_file_range, 1},
    {SYS_sendfile, 2}, {SYS_mmap, 5},     {SYS_dup, 1},      {SYS_dup3, 1},
    {SYS_fcntl, 1},
#ifdef SYS_dup2
    {SYS_dup2, 1},
#endif
};

typedef VEC(struct sock_filter) instruction_list;

static void load(struct arena *arena, instruction_list *code, size_t offset)
{
    VEC_PUSH(arena, code, (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset));
}

/* Ends with `outcome` if the comparison with what was loaded is as `holds` says. */
static void return_if(struct arena *arena, instruction_list *code, uint16_t comparison,
                      uint32_t value, bool holds, uint32_t outcome)
{
    VEC_PUSH(arena, code,
             (struct sock_filter)BPF_JUMP(BPF_JMP | comparison | BPF_K, value, !holds, holds));
    VEC_PUSH(arena, code, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, outcome));
}

static void jump_over(struct arena *arena, instruction_list *code, size_t count)
{
    VEC_PUSH(arena, code, (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, (uint32_t)count));
}

/* Each of `reads` takes three instructions, which lead to one list of the descriptors. Any other
 * call jumps over that list, with its number still loaded. */
static void hold_inherited_reads(struct arena *arena, instruction_list *code)
{
    const index_list inputs = inherited_inputs(arena);
    if (inputs.count == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        VEC_PUSH(arena, code,
                 (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, reads[i].number, 0, 2));
        load(arena, code,
             offsetof(struct seccomp_data, args) + (reads[i].descriptor - 1U) * sizeof(uint64_t));
        jump_over(arena, code, 3 * (COUNT_OF(reads) - i - 1) + 1);
    }
    jump_over(arena, code, 2 * inputs.count + 1);
    VEC_EACH (fd, &inputs)
        return_if(arena, code, BPF_JEQ, (uint32_t)*fd, true, HOLD_CALL);
    VEC_PUSH(arena, code, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
}

/* The kernel remembers the outcome for each call whose arguments the filter does not read, so the
 * others cost next to nothing. Both processors keep an argument's low half first. */
struct sock_fprog calls_filter(struct arena *arena)
{
    instruction_list code = {0};
    load(arena, &code, offsetof(struct seccomp_data, arch));
    return_if(arena, &code, BPF_JEQ, OWN_ARCHITECTURE, false, HOLD_CALL);
    load(arena, &code, offsetof(struct seccomp_data, nr));
    return_if(arena, &code, BPF_JGT, LAST_KNOWN_CALL, true, HOLD_CALL);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i].number != SYS_sendto && calls[i].number != SYS_sendmsg)
            return_if(arena, &code, BPF_JEQ, calls[i].number, true, HOLD_CALL);
    hold_inherited_reads(arena, &code);

    /* `send` is a sendto without an address, and far too common to hold. */
    VEC_PUSH(arena, &code,
             (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sendto, 0, 4));
    load(arena, &code, offsetof(struct seccomp_data, args[5]));
    return_if(arena, &code, BPF_JEQ, 0, true, SECCOMP_RET_ALLOW);
    VEC_PUSH(arena, &code, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, HOLD_CALL));

    return_if(arena, &code, BPF_JEQ, SYS_sendmsg, false, SECCOMP_RET_ALLOW);
    load(arena, &code, offsetof(struct seccomp_data, args[5]));
    return_if(arena, &code, BPF_JEQ, CALLS_PASSWORD, true, SECCOMP_RET_ALLOW);
    VEC_PUSH(arena, &code, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, HOLD_CALL));
    return (struct sock_fprog){OWN_ARCHITECTURE ? (unsigned short)code.count : 0, code.items};
}

static uint64_t argument(const struct tracee *tracee, unsigned position)
{
    return position > 0 ? tracee->call->args[position - 1] : 0;
}

/* A call without a name is about a descriptor, whose file was noted when it was opened. */
static struct found find(struct tracee *tracee, const struct call *call, bool follows)
{
    const char *name = call->path ? tracee_read_text(tracee, argument(tracee, call->path)) : NULL;
    if (!name || (!*name && call->action != FILE_EXECUTE))
        return (struct found){.path = NULL};
    return tracee_find(tracee, call->directory ? (int)argument(tracee, call->directory) : AT_FDCWD,
                       name, follows);
}

static void take_open(struct tracee *tracee, const struct call *call, int flags)
{
    bool is_exclusive = flags & O_CREAT && flags & O_EXCL;
    const struct found file = find(tracee, call, !(flags & O_NOFOLLOW) && !is_exclusive);
    files_open(tracee, &file, flags);
}

static void take_open_how(struct tracee *tracee, const struct call *call)
{
    enum {
        FROM_OTHER_ROOT = 0x10
    };
    struct {
        uint64_t flags, mode, resolve;
    } how;
    if (!tracee_read(tracee, argument(tracee, 3), &how, sizeof how))
        return;
    if (how.resolve & FROM_OTHER_ROOT)
        paths_doubt(&tracee->paths, "uses chroot, which rtest cannot follow");
    take_open(tracee, call, (int)how.flags);
}

/* The arguments of the second name follow those of the first. */
static void take_pair(struct tracee *tracee, const struct call *call)
{
    uint64_t flags = argument(tracee, call->flags);
    const struct call second = {.directory = call->directory ? 3 : 0,
                                .path = call->directory ? 4 : 2};
    const struct found from =
        find(tracee, call, call->meaning == MEANS_LINK && flags & AT_SYMLINK_FOLLOW);
    const struct found to = find(tracee, &second, false);
    files_act(tracee, &from, FILE_CHANGE);
    files_act(tracee, &to,
              call->meaning == MEANS_LINK                      ? FILE_MAKE
              : flags != 0 || S_ISDIR(from.stamp.info.st_mode) ? FILE_CHANGE
                                                               : FILE_REPLACE);
}

/* `ls` asks every file for the system's attributes, but only a test would ask for a user's. */
static void take_attribute(struct tracee *tracee, const struct call *call)
{
    const struct found file = find(tracee, call, call->follows);
    files_act(tracee, &file, FILE_PROBE);
    if (str_starts(str_or(tracee_read_text(tracee, argument(tracee, 2)), ""), "user."))
        paths_doubt(&tracee->paths, "uses extended attributes, which rtest cannot follow");
}

static void take_messages(struct tracee *tracee, const struct call *call)
{
    uint32_t count = call->number == SYS_sendmsg ? 1 : (uint32_t)argument(tracee, 3);
    struct msghdr header;
    for (uint32_t i = 0; i < MIN(count, UIO_MAXIOV); i++)
        if (tracee_read(tracee, argument(tracee, 2) + i * sizeof(struct mmsghdr), &header,
                        sizeof header))
            sockets_reach(tracee, (uintptr_t)header.msg_name, header.msg_namelen);
}

static void take(struct tracee *tracee, const struct call *call)
{
    uint64_t flags = argument(tracee, call->flags);
    struct found file;
    switch (call->meaning) {
    case MEANS_FILE:
        file = find(tracee, call, call->follows && !(flags & AT_SYMLINK_NOFOLLOW));
        files_act(tracee, &file, call->action);
        break;
    case MEANS_OPEN:
        take_open(tracee, call, call->flags ? (int)flags : O_WRONLY | O_CREAT | O_TRUNC);
        break;
    case MEANS_OPEN_HOW:
        take_open_how(tracee, call);
        break;
    case MEANS_RENAME:
    case MEANS_LINK:
        take_pair(tracee, call);
        break;
    case MEANS_LIST:
        file = tracee_find(tracee, (int)argument(tracee, 1), "", false);
        paths_read(&tracee->paths, &file, ASPECT_CONTENT);
        break;
    case MEANS_ATTRIBUTE:
        take_attribute(tracee, call);
        break;
    case MEANS_BIND:
        sockets_bind(tracee, argument(tracee, 2), argument(tracee, 3));
        break;
    case MEANS_LISTEN:
        sockets_listen(tracee, (int)argument(tracee, 1));
        break;
    case MEANS_CONNECT:
        sockets_reach(tracee, argument(tracee, 2), argument(tracee, 3));
        break;
    case MEANS_SEND_TO:
        sockets_reach(tracee, argument(tracee, 5), argument(tracee, 6));
        break;
    case MEANS_SEND_MESSAGES:
        take_messages(tracee, call);
        break;
    case MEANS_KEY: /* 0 makes a private one */
    case MEANS_UNSEEN:
        if (call->meaning == MEANS_UNSEEN || (uint32_t)argument(tracee, 1) != 0)
            paths_doubt(&tracee->paths, "uses %s, which rtest cannot follow", call->unseen);
        break;
    }
}

static void take_read(struct tracee *tracee, int fd)
{
    int command = (int)argument(tracee, 2);
    if (tracee->call->nr == SYS_fcntl && command != F_DUPFD && command != F_DUPFD_CLOEXEC)
        return;
    if (!inherited_is_kept(&tracee->paths.scratch, tracee->thread, fd))
        return;
    tracee->paths.has_drained = true;
    paths_doubt(&tracee->paths, "uses descriptor %d, which rtest's caller left open", fd);
}

void calls_take(struct tracee *tracee)
{
    for (size_t i = 0; i < COUNT_OF(reads) && tracee->call->arch == OWN_ARCHITECTURE; i++) {
        if (reads[i].number == (unsigned)tracee->call->nr) {
            take_read(tracee, (int)argument(tracee, reads[i].descriptor));
            return;
        }
    }
    if (tracee->paths.doubt)
        return;
    for (size_t i = 0; i < COUNT_OF(calls) && tracee->call->arch == OWN_ARCHITECTURE; i++) {
        if (calls[i].number == (unsigned)tracee->call->nr) {
            take(tracee, &calls[i]);
            return;
        }
    }
    paths_doubt(&tracee->paths, "makes a system call that rtest does not know");
}
