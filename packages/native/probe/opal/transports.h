/* Open MPI's transports, the BTLs. Their records are private to it, so whatever does not check out is left
 * unseen. */
#ifndef RW_PROBE_OPAL_TRANSPORTS_H
#define RW_PROBE_OPAL_TRANSPORTS_H

#include <stdbool.h>

enum {
    RW_OPAL_MAX_TRANSPORTS = 64
};

typedef int rw_opal_callback(void);

struct rw_opal_transport {
    const char *name;
    /* NULL for one that needs none, as tcp and self. */
    rw_opal_callback *progress;
};

/* Lists those that are initialised, and returns how many. */
int rw_opal_list_transports(struct rw_opal_transport transports[static RW_OPAL_MAX_TRANSPORTS]);

/* Only ob1 sends messages through them. Under any other PML one may be initialised, and rightly have no
 * callback. */
bool rw_opal_uses_transports(void);

#endif
