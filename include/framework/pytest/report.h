/* What the plugin reports: a JSON object on each line, whose `kind` is one of these.
 *
 *   loaded     Python has imported the plugin.
 *   session    pytest has read its options, and gives a struct pytest_session.
 *   seed       pytest-randomly has drawn `value`.
 *   case       In a listing: `name`, `tags`, and whether the command has `taken` it.
 *   collected  It is about to run `count` cases.
 *   start      The case `name` starts. Under xdist, several run at once.
 *   result     That case ends, with `status`, `seconds`, `remarks`, `reason` and `output`.
 *   refused    pytest does not accept its arguments.
 *   end        The session is over. It may have had a `failure` outside its cases.
 *
 * Other lines are the stacks that Python writes when the process is told to end. */
#ifndef RTEST_FRAMEWORK_PYTEST_REPORT_H
#define RTEST_FRAMEWORK_PYTEST_REPORT_H

#include "base/lines.h"
#include "format/json.h"
#include "framework/catalog.h"

/* What a command for one case needs to know. It is the `adapter_index` of a catalog. */
struct pytest_session {
    const char *root;        /* pytest's rootdir, from which the names of cases start */
    const char *way_to_root; /* from the command's directory */
    str_list targets;        /* the arguments that are paths or node ids */
    const char *interpreter;
    const char *script; /* that the interpreter runs */
    bool has_workers;   /* of xdist */
};

/* Feeds `lines` with what the report has gained since *offset, which it advances. */
void pytest_report_read(const char *path, size_t *offset, struct lines *lines);

/* The record on a line, or NULL. */
const cJSON *pytest_record_parse(struct arena *arena, const char *line, size_t length);
/* False for NULL. */
bool pytest_record_is(const cJSON *record, const char *kind);

/* Keeps a `session` record, unless the catalog has one. */
void pytest_session_keep(struct catalog *catalog, const cJSON *record);

#endif
