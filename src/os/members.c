#include "base/buffer.h"
#include "os/process_tree.h"

enum {
    MOST_NAMED = 5
};

const char *members_describe(struct arena *arena, const member_list *members)
{
    struct buffer names = buffer_new(arena);
    for (size_t i = 0; i < MIN(members->count, MOST_NAMED); i++)
        buffer_printf(&names, "%s%s (pid %d)", i ? ", " : "", members->items[i].name,
                      members->items[i].pid);
    return names.length ? names.data : "a process that rtest did not start";
}
