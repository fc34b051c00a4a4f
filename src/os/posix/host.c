#include "os/host.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/map.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/posix/watch/inherited.h"
#include "os/slurm.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

const char *const SLURM_LACK = NULL;

str_list host_begin(struct arena *arena, int argc, char **argv)
{
    /* No file may take the number of a standard descriptor that is closed. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            break;
    str_list words = {0};
    for (int i = 1; i < argc; i++)
        VEC_PUSH(arena, &words, argv[i]);
    return words;
}

/* `quota` is "QUOTA PERIOD"; "max" and "-1" set no limit. */
static size_t limit_by_quota(size_t cpus, const char *quota)
{
    char *rest = NULL;
    double allowed = strtod(str_or(quota, ""), &rest);
    double period = strtod(rest, NULL);
    return allowed > 0 && period > 0 ? MIN(cpus, (size_t)ceil(allowed / period)) : cpus;
}

size_t host_cpu_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    size_t cpus = (size_t)MAX(count, 1);

    struct arena scratch = {0};
    const char *quota = fs_read_or_null(&scratch, CGROUP_ROOT "/cpu/cpu.cfs_quota_us");
    const char *period = fs_read_or_null(&scratch, CGROUP_ROOT "/cpu/cpu.cfs_period_us");
    if (quota && period)
        cpus = limit_by_quota(cpus, str_format(&scratch, "%s %s", quota, period));

    str_list groups = str_split(&scratch, fs_read_or_null(&scratch, "/proc/self/cgroup"), "\n");
    VEC_EACH (line, &groups) {
        const char *own = str_after(*line, "0::/");
        for (const char *group = own ? path_join(&scratch, CGROUP_ROOT, own) : "";
             str_starts(group, CGROUP_ROOT); group = path_parent(&scratch, group))
            cpus = limit_by_quota(cpus,
                                  fs_read_or_null(&scratch, path_join(&scratch, group, "cpu.max")));
    }
    arena_free(&scratch);
    return cpus;
}

size_t host_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return SIZE_MAX;
    return (size_t)limit.rlim_cur;
}

long host_process_id(void)
{
    return (long)getpid();
}

char *host_system(struct arena *arena)
{
    struct utsname host;
    char *name = str_copy(arena, uname(&host) == 0 ? host.sysname : "unknown");
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

char *host_own_program(struct arena *arena)
{
    char *path = fs_absolute(arena, "/proc/self/exe");
    return str_starts(path, "/proc/") ? NULL : path;
}

char *host_short_name(struct arena *arena)
{
    struct utsname system = {.nodename = ""};
    uname(&system);
    return str_slice(arena, system.nodename, strcspn(system.nodename, "."));
}

unsigned host_user_id(void)
{
    return geteuid();
}

bool host_has_input(void)
{
    struct stat info;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    /* A CI job may get a pipe that is empty and closed. */
    bool has_ended = poll(&input, 1, 0) == 1 && input.revents == POLLHUP;
    return fstat(STDIN_FILENO, &info) == 0 && !S_ISCHR(info.st_mode) && !has_ended;
}

char *host_describe_hardware(struct arena *arena)
{
    static const char *const keys[] = {"model", "flags", "Features", "CPU implementer", "CPU part"};
    struct buffer text = buffer_new(arena);
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    buffer_printf(&text, "%zu CPUs, %.0f GiB\n", host_cpu_count(), bytes / (1 << 30));
    FILE *file = fopen("/proc/cpuinfo", "re");
    char *line = NULL;
    /* A blank line ends the first processor. */
    for (size_t size = 0; file && getline(&line, &size, file) > 1;)
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            buffer_add(&text, str_starts(line, keys[i]) ? line : "");
    free(line);
    if (file)
        fclose(file);
    return text.data;
}

char *host_describe_kernel(struct arena *arena)
{
    struct utsname host;
    return uname(&host) == 0 ? str_format(arena, "%s %s", host.release, host.machine) : NULL;
}

/* A test may look for these by itself, and pass without them. It would have to be told of a higher
 * number, and those that CI runners leave open vary. */
static unsigned find_low_inputs(struct arena *arena)
{
    const size_t highest_in_a_shell = 9;
    const index_list inputs = inherited_inputs(arena);
    unsigned bits = 0;
    VEC_EACH (fd, &inputs)
        bits |= *fd <= highest_in_a_shell ? 1U << *fd : 0U;
    return bits;
}

/* The limits on processes and signals are left out, since they follow the exact size of memory. */
char *host_describe_rights(struct arena *arena)
{
    static const int limits[] = {RLIMIT_AS,    RLIMIT_CPU,    RLIMIT_DATA,
                                 RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_STACK};
    struct buffer text = buffer_new(arena);
    mode_t mask = umask(0);
    umask(mask);
    buffer_printf(&text, "%u %u %o %x", geteuid(), getegid(), mask, find_low_inputs(arena));
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit limit = {0, 0};
        getrlimit((unsigned)limits[i], &limit);
        buffer_printf(&text, " %ju", (uintmax_t)limit.rlim_cur);
    }
    return text.data;
}

char *host_random_token(struct arena *arena)
{
    unsigned long long bits[2];
    if (getentropy(bits, sizeof bits) != 0) {
        bits[0] = hash_text((uintptr_t)arena, str_format(arena, "%.9f", clock_now()));
        bits[1] = hash_text((uint64_t)getpid(), str_format(arena, "%.9f", clock_wall()));
    }
    return str_format(arena, "%016llx%016llx", bits[0], bits[1]);
}
