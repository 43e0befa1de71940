#include "front/say.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define WRITE_TIMEOUT_MS 1000

void rw_say(const char *format, ...)
{
    char text[1000];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    /* Writing to a pipe that has no reader would raise SIGPIPE. */
    struct pollfd target = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&target, 1, WRITE_TIMEOUT_MS) == 1 && target.revents == POLLOUT)
        dprintf(STDERR_FILENO, "rankwatch: %s\n", text);
}
