#include "transport/status.h"

#include <stdarg.h>
#include <stdio.h>

enum rw_status rw_fail(struct rw_error *error, enum rw_status status, int32_t peer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(error->text, sizeof error->text, format, values);
    va_end(values);
    error->status = status;
    error->peer = peer;
    return status;
}
