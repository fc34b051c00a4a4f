/* Test presets, as options of ctest's. Their selection is left to ctest, which lists with the
 * preset, and so also refuses one that is hidden, disabled or malformed. */
#ifndef RTEST_CTEST_PRESET_H
#define RTEST_CTEST_PRESET_H

#include "ctest/command.h"

/* For a command with a preset: puts the preset's options and variables into the launch, and reads
 * the command again. If that cannot be done, the command needs real ctest. */
void ctest_preset_apply(struct arena *arena, struct launch *launch, struct ctest_command *command);

/* The launch's environment with the variables of the configure preset behind the command's preset,
 * which is what a build of that tree gets. */
str_list ctest_preset_build_environment(struct arena *arena, const struct launch *launch,
                                        const struct ctest_command *command);

#endif
