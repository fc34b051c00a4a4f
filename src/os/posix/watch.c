#include "os/posix/watch.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/fs.h"
#include "os/posix/watch/calls.h"
#include "os/posix/watch/sockets.h"

/* The kernel's interface, which older headers lack. See seccomp_unotify(2). */
struct held_call {
    uint64_t id;
    uint32_t thread;
    uint32_t flags;
    struct seccomp_data data;
};

struct answer {
    uint64_t id;
    int64_t value;
    int32_t error;
    uint32_t flags;
};

#define RECEIVE_CALL _IOWR('!', 0, struct held_call)
#define SEND_ANSWER _IOWR('!', 1, struct answer)
#define SET_LISTENER_FLAGS _IOW('!', 4, uint64_t)

enum {
    KEEP_SPECULATION = 4, /* which older kernels turn off under a filter, at a cost */
    NEW_LISTENER = 8,
    LET_CALL_GO_ON = 1,
    WAKE_ON_SAME_CPU = 1,
};

/* The thread is rtest's own, since Yama lets only an ancestor read a process's memory. It owns the
 * watch, and frees it when rtest says so through the channel. */
const char *const WATCH_LACK = NULL;

struct watch {
    struct arena *arena;
    struct watch_request request;
    struct sock_fprog filter;
    int own_end; /* the child sends the listener through it, and the stages come back */
    int threads_end;
    enum watch_stage stage; /* as last read from there */
    struct tracee tracee;
    struct footprint footprint;
};

/* Carries the listener, or the errno for the lack of one. */
struct parcel {
    struct msghdr message;
    struct iovec piece;
    int error;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void parcel_init(struct parcel *parcel)
{
    *parcel = (struct parcel){.message = {.msg_iov = &parcel->piece,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = sizeof parcel->control},
                              .piece = {&parcel->error, sizeof parcel->error}};
}

void watch_enter(const struct watch *watch)
{
    struct parcel parcel;
    parcel_init(&parcel);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                NEW_LISTENER | KEEP_SPECULATION, &watch->filter);
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &listener, sizeof listener);
    parcel.error = listener < 0 ? errno : 0;
    parcel.message.msg_controllen = listener < 0 ? 0 : parcel.message.msg_controllen;
    syscall(SYS_sendmsg, watch->own_end, &parcel.message, MSG_NOSIGNAL, 0L, 0L,
            (long)CALLS_PASSWORD);
    /* With a copy of the listener open, a call would wait for ever if the thread had none. */
    if (listener >= 0)
        close(listener);
}

static int receive_listener(struct watch *self)
{
    struct parcel parcel;
    parcel_init(&parcel);
    int listener = -1;
    if (recvmsg(self->threads_end, &parcel.message, MSG_CMSG_CLOEXEC) > 0 &&
        CMSG_FIRSTHDR(&parcel.message))
        memcpy(&listener, CMSG_DATA(CMSG_FIRSTHDR(&parcel.message)), sizeof listener);
    else
        paths_doubt(&self->tracee.paths, "cannot be watched: %s",
                    parcel.error == EBUSY    ? "another program watches it already"
                    : parcel.error == EINVAL ? "that needs Linux 5.8"
                                             : "seccomp is refused");
    return listener;
}

/* A call that a signal has cut short is gone, which is no fault. */
static bool answer_call(struct watch *self, int listener)
{
    struct held_call call = {.id = 0};
    struct tracee *tracee = &self->tracee;
    if (ioctl(listener, RECEIVE_CALL, &call) != 0)
        return errno == ENOENT || errno == EINTR;
    tracee->thread = (pid_t)call.thread;
    tracee->call = &call.data;
    calls_take(tracee);
    tracee->call = NULL;
    arena_reset(&tracee->paths.scratch);
    struct answer answer = {.id = call.id, .flags = LET_CALL_GO_ON};
    int outcome;
    while ((outcome = ioctl(listener, SEND_ANSWER, &answer)) != 0 && errno == EINTR)
        continue;
    return outcome == 0 || errno == ENOENT;
}

/* The listener hangs up when the last process with the filter is gone. */
static void answer_calls(struct watch *self, int listener)
{
    ioctl(listener, SET_LISTENER_FLAGS, (uint64_t)WAKE_ON_SAME_CPU);
    for (struct pollfd wait = {listener, POLLIN, 0}; !(wait.revents & POLLHUP);) {
        if (poll(&wait, 1, -1) > 0 && wait.revents & POLLIN && !answer_call(self, listener)) {
            paths_doubt(&self->tracee.paths, "cannot be watched: that needs Linux 5.8");
            break;
        }
    }
    close(listener);
}

static void announce(const struct watch *self, enum watch_stage stage)
{
    send(self->threads_end, &stage, sizeof stage, MSG_NOSIGNAL);
}

static void *follow(void *context)
{
    struct watch *self = context;
    int listener = receive_listener(self);
    if (listener >= 0)
        answer_calls(self, listener);
    announce(self, WATCH_READING);
    self->footprint = paths_conclude(&self->tracee.paths);
    sockets_conclude(&self->tracee, &self->footprint);
    announce(self, WATCH_DONE);
    while (recv(self->threads_end, &(char){0}, 1, 0) < 0 && errno == EINTR)
        continue;
    close(self->threads_end);
    arena_destroy(self->arena);
    return NULL;
}

/* rtest's signals are for its main thread. */
static bool start_thread(struct watch *self)
{
    sigset_t all;
    sigset_t own;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &own);
    bool ok = pthread_create(&thread, NULL, follow, self) == 0 && pthread_detach(thread) == 0;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    return ok;
}

struct watch *watch_create(const struct watch_request *request, const char *directory)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    struct arena *arena = arena_create();
    struct watch *self = ARENA_NEW(arena, struct watch);
    *self = (struct watch){.arena = arena,
                           .request = {.caches = request->caches, .port = request->port},
                           .filter = calls_filter(arena),
                           .own_end = ends[0],
                           .threads_end = ends[1],
                           .tracee.paths = {.arena = arena, .request = &self->request}};
    VEC_EACH (folder, &request->own_folders)
        VEC_PUSH(arena, &self->request.own_folders, fs_absolute(arena, *folder));
    arena_adopt(arena, &self->tracee.paths.scratch);
    /* As when pytest calls rtest in a tmp_path. */
    if (!paths_find(&self->tracee.paths, 0, fs_absolute(arena, directory), true).counts)
        paths_doubt(&self->tracee.paths, "runs in %s, whose files rtest takes for no inputs",
                    directory);
    if (self->filter.len > 0 && start_thread(self))
        return self;
    close(ends[0]);
    close(ends[1]);
    arena_destroy(arena);
    return NULL;
}

int watch_descriptor(const struct watch *watch)
{
    return watch->own_end;
}

enum watch_stage watch_update(struct watch *watch)
{
    while (recv(watch->own_end, &watch->stage, sizeof watch->stage, MSG_DONTWAIT) > 0)
        continue;
    return watch->stage;
}

const struct footprint *watch_footprint(const struct watch *watch)
{
    static const struct footprint unfinished = {.doubt = "leaves a process running"};
    return watch->stage == WATCH_DONE ? &watch->footprint : &unfinished;
}

/* The byte shows ThreadSanitizer that the thread frees the watch only after this. */
void watch_release(struct watch *watch)
{
    int end = watch->own_end;
    send(end, "", 1, MSG_NOSIGNAL);
    close(end);
}
