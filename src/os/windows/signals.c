#include "os/windows/signals.h"

#include <stdatomic.h>

/* The signals that POSIX has for the same requests: SIGHUP, SIGINT, SIGQUIT and SIGTERM. */
enum {
    BY_CLOSING = 1,
    BY_CTRL_C = 2,
    BY_CTRL_BREAK = 3,
    BY_SHUTDOWN = 15,
};

enum {
    PATIENCE_MS = 1000
};

static HANDLE wake;
static HANDLE main_thread;
static atomic_int stop_request;
static atomic_bool keys_are_ignored;
static atomic_uint write_marks; /* odd during a write */

void signals_note_writing(bool is_writing)
{
    write_marks = (write_marks | 1) + (is_writing ? 0 : 1);
}

static _Noreturn void cancel_stalled_writes(void)
{
    for (;;) {
        unsigned before = write_marks;
        Sleep(PATIENCE_MS);
        if (before % 2 == 1 && write_marks == before)
            CancelSynchronousIo(main_thread);
    }
}

/* Windows calls this on a new thread. It does not return, since after all but the keys' events that
 * would end rtest before it has written its reports. */
static BOOL WINAPI on_event(DWORD event)
{
    int number = event == CTRL_C_EVENT       ? BY_CTRL_C
                 : event == CTRL_BREAK_EVENT ? BY_CTRL_BREAK
                 : event == CTRL_CLOSE_EVENT ? BY_CLOSING
                                             : BY_SHUTDOWN;
    /* Only a service hears of a logoff, which is then someone else's. */
    if (event == CTRL_LOGOFF_EVENT ||
        (keys_are_ignored && (number == BY_CTRL_C || number == BY_CTRL_BREAK)))
        return TRUE;
    atomic_compare_exchange_strong(&stop_request, &(int){0}, number);
    SetEvent(wake);
    cancel_stalled_writes();
}

bool signals_catch(struct error *err)
{
    if (wake)
        return true;
    wake = CreateEventW(NULL, FALSE, FALSE, NULL);
    main_thread = OpenThread(THREAD_TERMINATE, FALSE, GetCurrentThreadId());
    return (wake && SetConsoleCtrlHandler(on_event, TRUE)) || FAIL(err, "cannot catch Ctrl-C");
}

HANDLE signals_event(void)
{
    return wake;
}

void signals_ignore_keys(bool ignores)
{
    keys_are_ignored = ignores;
}

int signals_stop_requested(void)
{
    return stop_request;
}

int signals_number(const char *name)
{
    (void)name;
    return 0;
}

char *signals_describe(struct arena *arena, int number)
{
    return str_copy(arena, number == BY_CTRL_C       ? "Ctrl-C"
                           : number == BY_CTRL_BREAK ? "Ctrl-Break"
                           : number == BY_CLOSING    ? "the closing of its console"
                                                     : "a shutdown");
}
