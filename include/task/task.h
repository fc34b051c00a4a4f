/* One process on one of a pool's workers. */
#ifndef RTEST_TASK_TASK_H
#define RTEST_TASK_TASK_H

#include "command/launcher.h"
#include "task/dialog_watch.h"
#include "task/pool.h"

struct task_type {
    void (*output)(struct task *task, const char *bytes, size_t length);
    /* For a task with a listener: bytes from its connections, which are numbered from 0. */
    void (*port)(struct task *task, size_t connection, const char *bytes, size_t length);
    /* Optional. Called after every wait, so that it can update `limit` and `activity`. */
    void (*follow)(struct task *task, double now);
    /* Called once, also if the process could not start. The task is gone afterwards. */
    void (*end)(struct task *task);
    /* Optional, as in struct process_handlers. Only such a task is measured. */
    void (*gpu)(struct task *task, const struct gpu_use *use);
    /* Optional. Called before it is stopped for its time or by a signal. It is then stopped only
     * when the captures that this starts are done. */
    void (*capture)(struct task *task, enum occasion occasion);
    /* Optional. Called when task_capture_all lets it run on, although it is past its limit. */
    void (*overrun)(void *task);
    /* Optional, for a task that runs several tests. It calls task_watch_dialogs for each. */
    void (*dialogs)(struct task *task);
};

struct time_limit {
    double deadline; /* NEVER for none */
    double seconds;
    const char *name; /* such as "the --case-timeout" */
    int signal;       /* if not 0, the process gets this at the deadline */
    double grace;     /* and is stopped only after these seconds */
};

struct task {
    /* Set by task_create. */
    struct arena *arena;
    struct pool *pool;
    const struct task_type *type;
    const char *name;
    const char *program; /* the path of its launch, before any launcher; may be NULL */
    struct demand demand;
    size_t worker;       /* from 0 */
    const char *scratch; /* a prefix for the names of its files */
    double started;
    index_list resources; /* that it holds */

    /* The caller's to change. */
    void *context;
    struct launch launch;
    const struct launchers *launchers; /* to put around it; may be NULL */
    struct wrapping wrapping;
    const char *handover; /* the folder of journal/handover.h that it is offered, or NULL */
    bool keeps_log;
    bool passes_output_on;
    bool labels_output; /* passes it on in whole lines, each with the worker's number */
    bool needs_all_devices;
    bool deals_out_devices; /* itself, so it keeps the variables as they are */
    bool bypasses_hip;
    struct time_limit limit;
    double follow_at; /* when `follow` is due although nothing has happened; NEVER at first */
    /* Optional. When it is stopped, the process of this name gets a moment to see its children end.
     */
    const char *stops_last;
    double stop_at;       /* when that moment, or the limit's grace, is over; else NEVER */
    const char *activity; /* the open case, or NULL */
    double activity_since;
    size_t cases_ended;

    /* Set while it runs. */
    const char *device;  /* or NULL */
    size_t gpu;          /* its number, as in judge/gpu_health.h */
    bool has_shared_gpu; /* with another task, at any time */
    double
        saturated_at; /* when its GPU was last seen to be, or 0 if it has had time to spare since */
    struct process *process;
    struct process_log log;
    struct lines labelled;
    VEC(struct capture *) captures;
    struct capture *own_capture; /* by task_capture_all, or NULL */
    double spared_until; /* from its limit, so that it can die of a crash that was captured */
    struct dialog_watch dialog;
    double dialogs_at; /* when to look for dialog boxes */
    enum stop stop;
    bool is_warned; /* of that */
    bool is_over;
    struct ending ending;
    struct process_end end;
    double seconds;
};

/* Takes a worker, so nothing may stand in the way of `demand`. The task lives in an arena of its
 * own. */
struct task *task_create(struct pool *pool, const struct task_type *type, const char *name,
                         struct demand demand, const struct launch *launch);

/* Call one of these two. task_start takes over `listener`, which may be NULL. */
void task_start(struct task *task, const struct listener *listener);
void task_fail(struct task *task, const char *message);

/* Logs text and passes it on, as is done with the process's output. */
void task_record_output(struct task *task, const char *bytes, size_t length);

/* The task does not end before the capture is done, and releases it. */
struct capture *task_capture(struct task *task, struct capture_request request);
/* For `capture` in its type. */
void task_capture_all(struct task *task, enum occasion occasion);

/* Takes one look at a test's processes, as in task/dialog_watch.h. */
void task_watch_dialogs(struct task *task, struct dialog_watch *watch, const member_list *members);

/* What that found, or else what a crash showed. */
struct last_moment task_last_moment(const struct task *task);

/* Emits the record of a task that is over, and that no batch accounts for. `build` may be NULL. */
void task_emit_record(const struct task *task, enum process_kind kind, uint32_t program,
                      const char *build);

/* For task/loop.c. */
void task_follow(struct task *task);
/* Returns whether any is not done, and lowers *wake to when they need attention. */
bool task_advance_captures(struct task *task, double *wake);
void task_stop(struct task *task, enum stop stop);
void task_finish(struct task *task);

#endif
