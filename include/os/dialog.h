/* Finds a dialog box at which a test waits, such as that of a failed assertion in a debug build. */
#ifndef RTEST_OS_DIALOG_H
#define RTEST_OS_DIALOG_H

#include <stdint.h>

#include "os/process_tree.h"

/* The seconds from one look to the next. NEVER on a system whose runtimes open no dialog boxes. */
extern const double DIALOG_INTERVAL;

/* What the earlier looks saw. Zeroed, they saw nothing. */
struct dialog_sighting {
    uintptr_t window;
    double since;
    double processor_seconds; /* that the processes had used by then */
};

/* Whether any program at all shows one. That is much quicker to tell than whose it is. */
bool dialog_any_is_open(void);

/* The title and text of a box that one of the processes has shown for some seconds, in which none
 * of them has done any work; or NULL. */
const char *dialog_find_stuck(struct arena *arena, const member_list *members,
                              struct dialog_sighting *seen);

/* Ends them so that their parent sees a crash. */
void dialog_end(const member_list *members);

#endif
