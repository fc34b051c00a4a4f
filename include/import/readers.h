/* One reader for each kind of file. When one fails, what came before the fault has been taken in,
 * and the error names the file. */
#ifndef RTEST_IMPORT_READERS_H
#define RTEST_IMPORT_READERS_H

#include "import/importer.h"

bool import_junit(struct importer *importer, const char *path, struct error *err);
/* Fails if the log has no trace of a known tool. */
bool import_log(struct importer *importer, const char *path, struct error *err);
/* For a report in the framework's own format, which starts with `head`. */
bool import_report(struct importer *importer, const struct framework *framework, const char *path,
                   const char *head, struct error *err);

#endif
