/* Signals, turned into something that a poll loop can wait for. */
#ifndef RTEST_OS_POSIX_SIGNALS_H
#define RTEST_OS_POSIX_SIGNALS_H

#include "os/signals.h"

/* Catches SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGCHLD from now on, and ignores SIGPIPE and
 * SIGXFSZ so that failed writes return errors. Calling it again does nothing. */
bool signals_catch(struct error *err);

/* Readable after a signal, until signals_drain. */
int signals_descriptor(void);
void signals_drain(void);

/* From now on Ctrl-Z waits for signals_suspend_if_asked, which calls the handler before rtest stops
 * and after it goes on. NULL undoes that. */
void signals_on_suspension(void (*handler)(void *context, bool stops), void *context);

/* The time until rtest goes on is a pause of the clock. */
void signals_suspend_if_asked(void);

#endif
