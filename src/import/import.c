#include "import/import.h"

#include "journal/reader.h"

bool import_read(const char *path, const struct event_sink *sink, struct error *err)
{
    return journal_read(path, sink, err);
}
