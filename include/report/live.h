/* Shows a job while it runs. */
#ifndef RTEST_REPORT_LIVE_H
#define RTEST_REPORT_LIVE_H

#include "model/event.h"
#include "report/screen.h"

struct live {
    struct screen *screen;
    bool is_passing_on; /* the run's output has been shown as it came */
    double last_progress;
    double last_heartbeat;
    size_t failures;
};

void live_show(struct live *live, const struct event *event);

#endif
