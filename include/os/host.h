/* Facts about this process and the machine that it runs on. */
#ifndef RTEST_OS_HOST_H
#define RTEST_OS_HOST_H

#include "base/str.h"

/* The first call of `main`. It makes the standard streams fit for use, and returns the arguments
 * after the program's name, in UTF-8. */
str_list host_begin(struct arena *arena, int argc, char **argv);

/* The CPUs that this process may use, by its affinity and its cgroup's quota. */
size_t host_cpu_count(void);
/* How many descriptors a process may have open. */
size_t host_descriptor_limit(void);
long host_process_id(void);
/* "linux" or "windows". */
char *host_system(struct arena *arena);
/* The path of the running rtest, or NULL. */
char *host_own_program(struct arena *arena);
/* The machine's name, without its domain. */
char *host_short_name(struct arena *arena);
unsigned host_user_id(void);
/* Whether standard input is a file or a pipe from which a program could read something. */
bool host_has_input(void);

/* Each is only for comparing, and is the same on machines of one kind. */
char *host_describe_hardware(struct arena *arena);
char *host_describe_kernel(struct arena *arena);
char *host_describe_rights(struct arena *arena);

/* 32 hexadecimal digits that no other process can guess. */
char *host_random_token(struct arena *arena);

#endif
