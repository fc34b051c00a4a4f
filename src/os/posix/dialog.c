#include "os/dialog.h"

#include "os/clock.h"

const double DIALOG_INTERVAL = NEVER;

bool dialog_any_is_open(void)
{
    return false;
}

const char *dialog_find_stuck(struct arena *arena, const member_list *members,
                              struct dialog_sighting *seen)
{
    (void)arena, (void)members, (void)seen;
    return NULL;
}

void dialog_end(const member_list *members)
{
    (void)members;
}
