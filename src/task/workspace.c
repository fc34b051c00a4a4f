#include "task/workspace.h"

#include "os/logfile.h"
#include "os/path.h"

double workspace_time(const struct workspace *workspace, double moment)
{
    return MAX(moment - workspace->started, 0);
}

const char *workspace_scratch(struct workspace *workspace, struct arena *arena)
{
    return str_format(arena, "%s/%zu", workspace->scratch, ++workspace->scratch_count);
}

static void warn_once(struct workspace *workspace, const struct error *err)
{
    if (!workspace->has_lost_logs)
        event_warning(&workspace->sink, "logs are incomplete: %s", err->message);
    workspace->has_lost_logs = true;
}

void workspace_log(struct workspace *workspace, struct arena *arena, struct process_log *log,
                   const char *name, const char *bytes, size_t length)
{
    if (!log->has_started && workspace->logs) {
        const char *path = str_format(arena, "%s/%03zu-%s.log", workspace->logs,
                                      ++workspace->log_count, path_safe_name(arena, name));
        struct error err;
        log->file = logfile_create(path, &err);
        log->path = log->file ? path : NULL;
        if (!log->file)
            warn_once(workspace, &err);
    }
    log->has_started = true;
    if (log->file) {
        logfile_add(log->file, bytes, length);
        logfile_flush(log->file);
    }
}

void workspace_close_log(struct workspace *workspace, struct process_log *log)
{
    struct error err;
    if (log->file && !logfile_close(log->file, &err))
        warn_once(workspace, &err);
    log->file = NULL;
}
