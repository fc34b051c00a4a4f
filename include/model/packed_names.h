/* Lists of cases' names, which mostly start as their neighbours do. Each is stored as the number of
 * bytes that it shares with the name before it, a space, and the rest. */
#ifndef RTEST_MODEL_PACKED_NAMES_H
#define RTEST_MODEL_PACKED_NAMES_H

#include "base/str.h"

/* It cuts no character in two, since only ASCII is shared. */
size_t packed_names_shared(const char *previous, const char *name);

const char *packed_names_pack(struct arena *arena, const char *previous, const char *name);

/* It ends at the first that is damaged. */
str_list packed_names_unpack(struct arena *arena, const str_list *packed);

#endif
