/* Whether anything on this machine serves at an address that is no file. A process that finds
 * nothing there depends on that, as on a file that it looked for in vain. mpirun looks for X
 * servers in this way. */
#ifndef RTEST_OS_POSIX_WATCH_VACANCY_H
#define RTEST_OS_POSIX_WATCH_VACANCY_H

#include <stdbool.h>

/* The name of an address is one of these, and then a port's number or a name in the abstract
 * namespace. */
#define VACANCY_PORT "the use of port "
#define VACANCY_SOCKET "the use of the socket @"

/* False when in doubt. It binds the address for a moment, and so never troubles a server. */
bool vacancy_holds(const char *name);

#endif
