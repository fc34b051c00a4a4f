#include "os/ending.h"

bool ending_is_clean(const struct ending *ending)
{
    return ending->code == 0 && ending->death == 0 && !ending->stopped;
}
