/* Shows a job while it runs. */
#ifndef RTEST_REPORT_LIVE_H
#define RTEST_REPORT_LIVE_H

#include "base/map.h"
#include "model/event.h"
#include "report/screen.h"

struct shown_warning {
    const char *message;
    size_t line; /* of the screen */
};

struct live {
    struct arena *arena;
    struct screen *screen;
    bool is_verbose;
    bool has_banners; /* those of rtest.py, which log parsers look for; its creator sets this */
    bool has_testset; /* so the runs have names of their own */
    bool has_results; /* of the run at hand */
    bool has_told_of_reruns;
    struct map causes;  /* how often each has been seen */
    struct map failed;  /* by place, since a failure comes again once its culprit is known */
    bool is_passing_on; /* the run's output has been shown as it came */
    VEC(struct shown_warning) warnings; /* of all runs; kept only if there is an arena */
    double last_progress;
    double last_heartbeat;
};

struct live live_new(struct arena *arena, struct screen *screen, bool is_verbose);
void live_show(struct live *live, const struct event *event);

/* The messages of the warnings that it has shown, and that have not scrolled away. */
str_list live_warnings_in_sight(const struct live *live);

#endif
