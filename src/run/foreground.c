#include "run/foreground.h"

#include "os/clock.h"

static void on_output(void *context, const char *bytes, size_t length)
{
    struct foreground *foreground = context;
    capture_add(&foreground->capture, bytes, length);
    if (foreground->also_read)
        foreground->also_read(foreground->context, bytes, length);
}

static void on_end(void *context, const struct ending *ending)
{
    struct foreground *foreground = context;
    capture_close(&foreground->capture);
    turn_note_leftovers(foreground->capture.turn, foreground->capture.name, ending);
    foreground->ending = *ending;
    foreground->ending.leftovers = NULL;
    foreground->over = true;
}

bool foreground_run(struct foreground *foreground, struct turn *turn, struct launch launch,
                    struct error *err)
{
    static const struct process_handlers handlers = {.output = on_output, .ended = on_end};
    capture_open(&foreground->capture, turn->arena, turn, turn->spec->name, true);
    foreground->capture.scans &= !foreground->skips_regex;
    launch.inherit_stdin = true;
    devices_assign_all(turn->arena, &turn->options->devices, &launch.env);

    double started = clock_now();
    struct process *process =
        process_start(turn->session->supervisor, &launch, NULL, &handlers, foreground, err);
    if (!process)
        return false;
    while (!foreground->over) {
        if (!foreground->stop && (foreground->stop = turn_stop(turn)))
            process_stop(process);
        session_wait(turn->session, foreground->stop ? NEVER : turn->deadline);
    }
    foreground->seconds = clock_now() - started;
    if (!foreground->ending.stopped)
        foreground->stop = STOP_NONE;
    turn->is_cut_short = foreground->stop != STOP_NONE;
    return true;
}
