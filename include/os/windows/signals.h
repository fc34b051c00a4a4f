/* Ctrl-C and its kin, turned into something that the supervisor can wait for. */
#ifndef RTEST_OS_WINDOWS_SIGNALS_H
#define RTEST_OS_WINDOWS_SIGNALS_H

#include "os/signals.h"
#include "os/windows/system.h"

/* Catches them from now on. Calling it again does nothing. */
bool signals_catch(struct error *err);

/* The event that is set then. Whatever else should wake the supervisor sets it too. */
HANDLE signals_event(void);

/* Meanwhile Ctrl-C and Ctrl-Break are meant for another program. */
void signals_ignore_keys(bool ignores);

/* The main thread says when it writes. Once rtest is asked to stop, a write that stalls is
 * cancelled. */
void signals_note_writing(bool is_writing);

#endif
