/* One reader for each kind of file. When one fails, what came before the fault has been taken in,
 * and the error names the file. */
#ifndef RTEST_IMPORT_READERS_H
#define RTEST_IMPORT_READERS_H

#include "import/importer.h"

typedef bool import_reader(struct importer *importer, const char *path, struct error *err);

import_reader import_junit;
import_reader import_gtest_xml;
import_reader import_gtest_json;
/* Fails if the log has no trace of a known tool. */
import_reader import_log;

#endif
