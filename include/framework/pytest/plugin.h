/* Gets rtest's plugin, rtest_plugin.py, into a pytest process.
 *
 * The plugin lies in a folder of its own as an installed package would, and that folder is added to
 * PYTHONPATH. So a pytest that the variable does not reach runs as it would without rtest. */
#ifndef RTEST_FRAMEWORK_PYTEST_PLUGIN_H
#define RTEST_FRAMEWORK_PYTEST_PLUGIN_H

#include "format/json.h"
#include "framework/framework.h"

/* The Makefile makes it of rtest_plugin.py. */
extern const unsigned char pytest_plugin_source[];

/* A catalog's dialect. */
enum pytest_dialect {
    PYTEST_FINDS_PLUGINS,
    PYTEST_NEEDS_PLUGINS_NAMED, /* its configuration has --disable-plugin-autoload */
};

/* What the plugin is to do in one process. */
struct pytest_orders {
    const char *scratch; /* a prefix for the names of files */
    unsigned dialect;
    bool lists;
    bool wants_all;  /* as in struct listing_request */
    bool is_part;    /* of the command's session, so it must not write the command's reports */
    bool may_resume; /* rtest runs what -x leaves out, if the failure is excused */
    const str_list *cases; /* to run; or NULL, and then those of `filter` */
    const char *filter;    /* or NULL for all */
    uint32_t seed;         /* for pytest-randomly, or 0 */
};

/* The file in which the plugin reports on the process with this prefix. */
const char *pytest_plugin_report(struct arena *arena, const char *scratch);

/* Changes a launch that rtest starts itself. */
bool pytest_plugin_load(struct arena *arena, struct launch *launch,
                        const struct pytest_orders *orders, struct error *err);

/* Whether pytest would load the plugin from PYTHONPATH by itself, as far as its launch shows. */
bool pytest_plugin_is_found(const struct launch *launch);

/* Changes real ctest's environment. Each pytest then looks itself up in the file `table`. */
bool pytest_plugin_offer(struct arena *arena, str_list *env, const char *table, struct error *err);

#endif
