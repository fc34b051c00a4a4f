/* The variables that tell a program with a sanitizer or with coverage where to write its files. */
#ifndef RTEST_OS_INSTRUMENTATION_H
#define RTEST_OS_INSTRUMENTATION_H

#include "os/process.h"

#define PROFILE_VARIABLE "LLVM_PROFILE_FILE"

/* A sanitizer's `log_path`. Each process adds a dot and its id to that. */
struct sanitizer_log {
    const char *variable;
    const char *path;
};

typedef VEC(struct sanitizer_log) sanitizer_log_list;

sanitizer_log_list instrumentation_logs(struct arena *arena, const str_list *env);
void instrumentation_set_log(struct arena *arena, str_list *env, const char *variable,
                             const char *path);

/* The name under which LLVM's coverage would write the program's profile, or NULL if the program is
 * not seen to have any. A wrapper is taken to start a program that has. */
const char *instrumentation_profile(struct arena *arena, const struct launch *launch,
                                    bool is_wrapper);

/* Whether the program is an executable without LeakSanitizer, which has to trace it itself. */
bool instrumentation_is_traceable(const struct launch *launch);

/* For a process that runs no test. Its coverage goes to names that start with `scratch`, and a
 * sanitizer's reports go to its output. `env` becomes a copy. */
void instrumentation_leave_no_files(struct arena *arena, str_list *env, const char *scratch);

#endif
