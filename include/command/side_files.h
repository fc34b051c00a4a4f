/* The files that a test's process writes beside its output: the logs of sanitizers and checkers,
 * and LLVM's coverage profile. The user names them with one process in mind. */
#ifndef RTEST_COMMAND_SIDE_FILES_H
#define RTEST_COMMAND_SIDE_FILES_H

#include "command/launcher.h"

enum side_file_kind {
    SIDE_SANITIZER_LOG,
    SIDE_CHECKER_LOG,
    SIDE_PROFILE,
};

struct side_file {
    enum side_file_kind kind;
    const char *name;     /* as the tool is given it, with its % sequences */
    const char *pattern;  /* an absolute shell pattern for what that name can become */
    const char *path;     /* of the one file that each process would replace, or NULL */
    const char *variable; /* that names a sanitizer's log */
    size_t launcher;      /* the checker's position in the stack */
};

typedef VEC(struct side_file) side_file_list;

/* What a command needs of whoever starts it without changing its words. */
struct side_channels {
    side_file_list logs;
    str_list questions; /* for valgrind, as in command/checker.h */
};

/* `launch` is that of the program itself. */
side_file_list side_files_logs(struct arena *arena, const struct launch *launch,
                               const struct launchers *launchers);
/* Adds the profile, unless there is none or its name keeps processes apart already. */
void side_files_add_profile(struct arena *arena, side_file_list *files, const struct launch *launch,
                            bool is_wrapper);

struct side_channels side_channels_of(struct arena *arena, const struct launch *launch,
                                      const struct launchers *launchers);

/* Makes a process write the file under a name that ends in `suffix`, before what a sanitizer adds.
 * The stack of `launchers` must be the caller's own. */
void side_file_rename(struct arena *arena, struct side_file *file, const char *suffix,
                      struct launch *launch, struct launchers *launchers);

/* The files of that name which exist now. */
str_list side_file_find(struct arena *arena, const struct side_file *file);

#endif
