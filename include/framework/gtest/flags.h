/* GoogleTest's flags, and the variables that give their defaults. */
#ifndef RTEST_FRAMEWORK_GTEST_FLAGS_H
#define RTEST_FRAMEWORK_GTEST_FLAGS_H

#include "framework/framework.h"

#define GTEST_FLAG_PREFIX "--gtest_"
#define GTEST_FILTER_FLAG GTEST_FLAG_PREFIX "filter="
#define GTEST_FILTER_VARIABLE "GTEST_FILTER"
#define GTEST_DISABLED_REASON "DISABLED_"

/* The value of "--gtest_NAME=value"; "1" for a bare flag; NULL for another argument. */
const char *gtest_flag_value(const char *argument, const char *name);

/* What the program will use: its last flag, flag files included, or else GTEST_<NAME>; or NULL. */
const char *gtest_setting(struct arena *arena, const struct launch *launch, const char *name);
bool gtest_setting_is_on(struct arena *arena, const struct launch *launch, const char *name);
/* The same for the report, such as "xml:out/". */
const char *gtest_output_setting(struct arena *arena, const struct launch *launch);

/* Overrides a setting. Unless `by_flag`, it uses the variable where no flag would win over that.
 * The launch must own its lists. */
void gtest_set(struct arena *arena, struct launch *launch, const char *name, const char *value,
               bool by_flag);

str_list gtest_without_filter(struct arena *arena, const str_list *argv);

bool gtest_filter_fits(struct arena *arena, const char *filter, const struct room *room);

/* Adds a flag file that holds the filter. `scratch` is a prefix for its name. */
bool gtest_add_filter_file(struct arena *arena, struct launch *launch, const char *filter,
                           const char *scratch, struct error *err);

/* Both replace the launch's filter. Builds with Abseil have no flag file, so that is only for a
 * filter that does not fit. */
void gtest_set_filter(struct arena *arena, struct launch *launch, const char *filter, bool by_flag);
bool gtest_set_filter_file(struct arena *arena, struct launch *launch, const char *filter,
                           const char *scratch, struct error *err);

/* The launch must own its lists. */
void gtest_clear_sharding(struct arena *arena, struct launch *launch);

/* With the dot after it; 0 if the name has none. */
size_t gtest_suite_length(const char *name);

struct request gtest_read_request(struct arena *arena, const struct launch *launch);

#endif
