/* Node lists only the interfaces that have a carrier. MPI libraries also use those that have none, such as
 * the bridge of a host that runs no container. */
#ifndef RW_HOST_INTERFACES_H
#define RW_HOST_INTERFACES_H

#include "host/export.h"

#include <stdint.h>

/* Writes a line of `NAME IP` for each address of each interface that is up, as far as they fit, and returns
 * their length. */
RW_HOST_EXPORT uint32_t rw_interfaces_list(char *text, uint32_t capacity);

#endif
