#include "os/posix/watch/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/number.h"
#include "os/clock.h"
#include "os/path.h"

enum {
    MOST_LINKS = 40 /* that the kernel follows */
};

struct node {
    struct input before;  /* its digest is empty until it has been taken */
    struct stamp stamp;   /* of that state */
    struct timespec read; /* the time of a directory when its names were last compared */
    bool is_input;
    bool is_written;
    bool is_appended;
    bool is_read_back; /* after that */
};

void paths_doubt(struct paths *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    self->doubt = self->doubt ? self->doubt : str_vformat(self->arena, format, arguments);
    va_end(arguments);
}

static bool lies_in(const char *path, const char *folder)
{
    const char *rest = str_after(path, folder);
    return rest && (*rest == '/' || *rest == '\0');
}

static bool is_beside_the_point(const struct paths *self, const char *path)
{
    const struct path_sieve *caches = &self->request->caches;
    VEC_EACH (folder, &self->request->own_folders)
        if (lies_in(path, *folder))
            return true;
    return caches->drops && caches->drops(caches->context, path);
}

/* What /proc and /sys say of the machine has a summary of its own, and the rest of them differs in
 * each process. So do terminals, and the links that CUDA makes to its devices. */
static bool counts(const struct paths *self, const char *path)
{
    static const char *const volatile_folders[] = {"/proc", "/sys", "/dev/pts", "/dev/char"};
    for (size_t i = 0; i < COUNT_OF(volatile_folders); i++)
        if (lies_in(path, volatile_folders[i]))
            return false;
    return !is_beside_the_point(self, path);
}

static struct found found_at(struct paths *self, const char *path, struct stamp stamp)
{
    return (struct found){str_copy(&self->scratch, path), stamp, counts(self, path)};
}

/* NULL if it has none. */
static const char *target_of(struct paths *self, pid_t thread, const char *link)
{
    char target[PATH_MAX];
    if (str_equal(link, "/proc/self") || str_equal(link, "/proc/thread-self"))
        return str_format(&self->scratch, "%d", thread);
    ssize_t length = readlink(link, target, sizeof target);
    return length > 0 ? str_slice(&self->scratch, target, (size_t)length) : NULL;
}

/* Whether a link of /proc leads to a pipe or the like that came through rtest, as from `<(...)`.
 * rtest's own descriptors all close on exec. */
static bool leads_to_inherited_stream(const char *link)
{
    struct stat theirs;
    struct stat own;
    int fd = (int)number_leading(path_base(link));
    return lies_in(link, "/proc") && str_is_digit(*path_base(link)) && fcntl(fd, F_GETFD) == 0 &&
           fstat(fd, &own) == 0 && (S_ISFIFO(own.st_mode) || own.st_nlink == 0) &&
           stat(link, &theirs) == 0 && own.st_dev == theirs.st_dev && own.st_ino == theirs.st_ino;
}

struct found paths_find(struct paths *self, pid_t thread, const char *name, bool follows_last)
{
    struct buffer path = buffer_new(&self->scratch);
    size_t links = 0;
    for (const char *rest = name; *(rest += strspn(rest, "/"));) {
        size_t parent = path.length;
        const char *part = str_slice(&self->scratch, rest, strcspn(rest, "/"));
        rest += strlen(part);
        if (str_equal(part, "."))
            continue;
        if (str_equal(part, "..")) {
            const struct found left = found_at(self, path.data, stamp_take(path.data));
            if (parent > 0 && !S_ISDIR(left.stamp.info.st_mode))
                return left;
            paths_read(self, parent > 0 ? &left : &(struct found){.path = NULL}, ASPECT_KIND);
            buffer_truncate(&path, parent > 0 ? (size_t)(strrchr(path.data, '/') - path.data) : 0);
            continue;
        }
        buffer_add(&path, str_concat(&self->scratch, "/", part, ""));
        const struct stamp stamp = stamp_take(path.data);
        if (!S_ISLNK(stamp.info.st_mode) || (!*rest && !follows_last))
            continue;
        const struct found link = found_at(self, path.data, stamp);
        const char *target = target_of(self, thread, path.data);
        paths_read(self, &link, ASPECT_KIND);
        bool is_stream = leads_to_inherited_stream(path.data);
        self->has_drained |= is_stream;
        if (!target || ++links > MOST_LINKS || is_stream) {
            paths_doubt(self, "uses %s, which rtest cannot follow", path.data);
            return (struct found){.path = NULL};
        }
        buffer_truncate(&path, *target == '/' ? 0 : parent);
        rest = str_concat(&self->scratch, target, rest, "");
    }
    const char *end = path.length > 0 ? path.data : "/";
    return found_at(self, end, stamp_take(end));
}

static struct node *node_of(struct paths *self, const struct found *found)
{
    struct node *node = map_get(&self->by_name, found->path);
    if (node)
        return node;
    node = ARENA_NEW(self->arena, struct node);
    node->before.path = str_copy(self->arena, found->path);
    node->stamp = found->stamp;
    map_put(self->arena, &self->by_name, node->before.path, node);
    VEC_PUSH(self->arena, &self->nodes, node);
    return node;
}

static bool is_new(const struct node *node)
{
    return node && (node->is_written || node->is_appended) && node->stamp.error == ENOENT;
}

/* The names that the tree has added to a directory are no input. */
static bool is_no_input(const void *context, const char *path)
{
    const struct paths *self = context;
    return is_beside_the_point(self, path) || is_new(map_get(&self->by_name, path));
}

static struct digest take_fingerprint(struct paths *self, const char *path, enum aspect aspect)
{
    struct digest digest;
    if (!fingerprint(path, aspect, (struct path_sieve){is_no_input, self}, &digest))
        paths_doubt(self, "uses %s, which rtest cannot read", path);
    return digest;
}

static void check_unchanged(struct paths *self, const struct node *node, bool is_unchanged)
{
    if (!is_unchanged)
        paths_doubt(self, "uses %s, which changed meanwhile", node->before.path);
}

/* Takes the fingerprint of how the tree found it, which must be how it still is. */
static void settle(struct paths *self, struct node *node)
{
    const struct digest digest = take_fingerprint(self, node->before.path, node->before.aspect);
    const struct stamp now = stamp_take(node->before.path);
    check_unchanged(
        self, node,
        stamp_equal(&node->stamp, &now) &&
            (!*node->before.digest.hex || str_equal(node->before.digest.hex, digest.hex)));
    node->before.digest = digest;
}

/* A directory's stamp does not cover its names, so those are compared whenever its time moves. */
static void read_names(struct paths *self, struct node *node, const struct stamp *now)
{
    if (!*node->before.digest.hex ||
        memcmp(&node->read, &now->info.st_ctim, sizeof node->read) != 0)
        settle(self, node);
    node->read = now->info.st_ctim;
}

void paths_read(struct paths *self, const struct found *found, enum aspect aspect)
{
    struct node *node = found->counts ? node_of(self, found) : NULL;
    if (!node || node->is_written)
        return;
    if (node->is_appended) {
        node->is_written = node->is_read_back = true;
        return;
    }
    check_unchanged(self, node, stamp_equal(&node->stamp, &found->stamp));
    double blind = aspect > node->before.aspect ? stamp_blind_seconds(&node->stamp) : 0;
    if (blind > 0)
        clock_sleep(blind);
    node->is_input = true;
    node->before.aspect = MAX(node->before.aspect, aspect);
    if (aspect == ASPECT_CONTENT && S_ISDIR(node->stamp.info.st_mode))
        read_names(self, node, &found->stamp);
}

/* NULL if it does not count. CUDA makes its own device files. */
static struct node *prepare_change(struct paths *self, const struct found *found)
{
    if (!found->counts || (lies_in(found->path, "/dev") && !lies_in(found->path, "/dev/shm")))
        return NULL;
    const char *folder = path_parent(&self->scratch, found->path);
    const struct found parent = found_at(self, folder, stamp_take(folder));
    paths_read(self, &parent, ASPECT_KIND);
    struct node *node = node_of(self, found);
    if (!node->is_written && !node->is_appended && node->is_input)
        settle(self, node);
    return node;
}

void paths_write(struct paths *self, const struct found *found)
{
    struct node *node = prepare_change(self, found);
    if (node)
        node->is_written = true;
}

/* A folder that the tree has listed, as `rm -r` does, is then compared only as it is left. */
void paths_remove(struct paths *self, const struct found *found)
{
    if (!found->stamp.error && !paths_is_own(self, found)) {
        const char *folder = path_parent(&self->scratch, found->path);
        const struct node *node = map_get(&self->by_name, folder);
        const struct found parent = found_at(self, folder, stamp_take(folder));
        if (node && node->before.aspect == ASPECT_CONTENT)
            paths_write(self, &parent);
    }
    paths_write(self, found);
}

void paths_append(struct paths *self, const struct found *found)
{
    struct node *node = prepare_change(self, found);
    if (!node)
        return;
    node->is_written |= node->before.aspect > ASPECT_KIND;
    node->is_appended = true;
}

bool paths_is_own(const struct paths *self, const struct found *found)
{
    return !found->counts || is_new(map_get(&self->by_name, found->path));
}

/* Whether it lay in a directory that the tree made and removed again, which then speaks for it. */
static bool was_temporary(struct paths *self, const struct node *node)
{
    const char *folder = path_parent(&self->scratch, node->before.path);
    return node->stamp.error == ENOENT && is_new(map_get(&self->by_name, folder)) &&
           stamp_take(folder).error == ENOENT;
}

/* To leave a test out is the same as to run it only while its files are as it left them. */
static void add_output(struct paths *self, const struct node *node, struct footprint *footprint)
{
    const struct input *before = &node->before;
    const struct stamp now = stamp_take(before->path);
    enum aspect aspect = S_ISREG(now.info.st_mode) ? ASPECT_CONTENT : ASPECT_KIND;
    if (node->is_input &&
        !str_equal(take_fingerprint(self, before->path, before->aspect).hex, before->digest.hex)) {
        paths_doubt(self, "does not leave %s as it found it", before->path);
        /* What a framework notes in its cache, such as the last failures, mends no test. */
        footprint->has_changed_input |= counts(self, path_parent(&self->scratch, before->path));
    }
    if (node->is_read_back && !(node->stamp.error && now.error))
        paths_doubt(self, "reads %s after adding to it", before->path);
    footprint->has_written |= !now.error || !node->stamp.error;
    if (!now.error || !node->is_input)
        VEC_PUSH(self->arena, &footprint->inputs,
                 (struct input){before->path, aspect, true,
                                take_fingerprint(self, before->path, aspect)});
}

struct footprint paths_conclude(struct paths *self)
{
    struct footprint footprint = {.has_changed_input = self->has_drained};
    VEC_EACH (entry, &self->nodes) {
        struct node *node = *entry;
        arena_reset(&self->scratch);
        if ((self->doubt && !node->is_written) || was_temporary(self, node))
            continue;
        if (!node->is_written && !node->is_appended)
            settle(self, node);
        if (node->is_input)
            VEC_PUSH(self->arena, &footprint.inputs, node->before);
        if (node->is_written) {
            add_output(self, node, &footprint);
        } else if (node->is_appended) {
            footprint.has_written = true;
            VEC_PUSH(self->arena, &footprint.inputs,
                     (struct input){.path = node->before.path, .aspect = ASPECT_ROOM});
        }
    }
    footprint.doubt = self->doubt;
    return footprint;
}
