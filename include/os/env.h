/* Environments, as lists of NAME=VALUE. A plain assignment of a list shares it; use env_copy. */
#ifndef RTEST_OS_ENV_H
#define RTEST_OS_ENV_H

#include "base/str.h"

/* Whether NAME=VALUE has the first `length` bytes of `name` as its name. Windows ignores case. */
bool env_is_named(const char *assignment, const char *name, size_t length);

/* Whether a program can be started with this variable. */
bool env_fits(const char *name, const char *value);

str_list env_inherited(struct arena *arena);
/* A list that can be changed without changing `env`. It shares the strings. */
str_list env_copy(struct arena *arena, const str_list *env);

const char *env_get(const str_list *env, const char *name);
/* A NULL value removes the variable. */
void env_set(struct arena *arena, str_list *env, const char *name, const char *value);
/* Applies NAME=VALUE; a bare NAME removes the variable. */
void env_assign(struct arena *arena, str_list *env, const char *assignment);

/* What env_assign needs to turn one environment into the other. */
str_list env_changes(struct arena *arena, const str_list *from, const str_list *to);

/* A variable of rtest's own environment, or NULL if it is unset or empty. */
const char *env_own(const char *name);
/* Sets one there, or removes it. */
void env_put(const char *name, const char *value);
void env_forget(const char *name);

#endif
