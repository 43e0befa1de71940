/* Whether the site's agent is to watch this process. LD_PRELOAD is inherited, so both stages ask by
 * themselves. */
#ifndef RW_PROBE_PRELOAD_SWITCHES_H
#define RW_PROBE_PRELOAD_SWITCHES_H

#include "probe/preload/environment.h"
#include "telemetry/handover.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define RW_OPTED_OUT "RANKWATCH=off"

static inline bool rw_has_opted_out(void)
{
    int index = rw_find_variable(environ, "RANKWATCH=");
    return index >= 0 && strcmp(environ[index], RW_OPTED_OUT) == 0;
}

/* Writes the path of a file in the agent's folder, as a socket's address since one of them is that. */
static inline bool rw_find_site_file(struct sockaddr_un *address, const char *name)
{
    const char *folder = rw_variable_value(RW_SITE_VARIABLE "=");
    size_t length = folder ? strlen(folder) : 0;
    if (length == 0 || length + strlen(name) >= sizeof address->sun_path)
        return false;
    address->sun_family = AF_UNIX;
    memcpy(address->sun_path, folder, length);
    memcpy(address->sun_path + length, name, strlen(name) + 1);
    return true;
}

static inline bool rw_is_site_on(const struct sockaddr_un *site_switch)
{
    return syscall(SYS_faccessat, AT_FDCWD, site_switch->sun_path, F_OK) == 0;
}

#endif
