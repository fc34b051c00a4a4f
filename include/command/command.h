/* Recognises a run's command: one call of ctest or of a test program, or anything else. */
#ifndef RTEST_COMMAND_COMMAND_H
#define RTEST_COMMAND_COMMAND_H

#include "command/recognise.h"
#include "command/side_files.h"
#include "ctest/command.h"
#include "framework/framework.h"
#include "testset/rules.h"

enum command_kind {
    COMMAND_BLANK, /* commented out */
    COMMAND_PLAIN,
    COMMAND_CTEST,
    COMMAND_PROGRAM,
};

struct command {
    enum command_kind kind;
    const char *name;     /* the program's file name, or else the run's name */
    struct launch launch; /* of ctest or the program itself; or of the shell */
    struct launchers launchers;
    const struct framework *framework; /* of a program */
    bool is_declared;                  /* as in struct recognition */
    struct request request;
    struct ctest_command ctest;
    struct launch written; /* of ctest, before `launch` has a preset's options and variables */
    bool calls_test_tool; /* true also if it is plain: it only prints help or a list, or is rtest */
    bool has_own_launcher;           /* in its text, and not just the run's `launcher` */
    bool is_checked;                 /* by valgrind or its kind */
    struct side_channels channels;   /* of a simple call, also if that goes to the shell */
    bool is_other_script;            /* as in struct recognition */
    const struct rule *no_framework; /* the <program> that makes it plain, or NULL */
    const char *missing;             /* the program of a simple call, if there is no such file */

    /* A simple call as shell words, with the program's path resolved and nothing expanded. */
    str_list source;
    size_t source_program; /* the program's, or the count if a script or a variable holds it */
};

/* May have the shell expand the words. Fails if a long command cannot be put in a file, or for
 * a fault that command_find_fault finds. */
bool command_recognise(struct recogniser *recogniser, const char *directory, struct command *out,
                       struct error *err);

/* Why this system cannot run the command as it is meant, or NULL. `directory` may be NULL. */
const char *command_find_fault(struct arena *arena, const struct run_spec *run,
                               const char *directory);

/* Whether recognising it may run other commands, as `$(...)` does. */
bool command_substitutes(struct arena *arena, const struct run_spec *run);

/* For a command that has `missing`. */
const char *command_describe_missing(struct arena *arena, const struct run_spec *run,
                                     const struct command *command);

#endif
