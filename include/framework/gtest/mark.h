/* A file by which GoogleTest shows how far its process got, whatever a test prints. RUN_ALL_TESTS
 * overwrites it when it starts, and removes it when it ends. */
#ifndef RTEST_FRAMEWORK_GTEST_MARK_H
#define RTEST_FRAMEWORK_GTEST_MARK_H

#include "os/process.h"

#define GTEST_MARK_VARIABLE "TEST_PREMATURE_EXIT_FILE"

enum gtest_mark {
    GTEST_MARK_ABSENT, /* the run has ended, or one that a case started has; or there was no mark */
    GTEST_MARK_UNTOUCHED,
    GTEST_MARK_RUNNING,
};

/* `scratch` is a prefix for the file's name. */
bool gtest_mark_place(struct arena *arena, struct launch *launch, const char *scratch,
                      struct error *err);
enum gtest_mark gtest_mark_read(struct arena *arena, const char *scratch);

#endif
