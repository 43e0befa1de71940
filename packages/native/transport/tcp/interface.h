#ifndef RW_TRANSPORT_TCP_INTERFACE_H
#define RW_TRANSPORT_TCP_INTERFACE_H

#include "transport/status.h"

#include <net/if.h>
#include <stdbool.h>
#include <sys/socket.h>

struct rw_interface {
    char name[IF_NAMESIZE];
    struct sockaddr_storage address;
    socklen_t address_length;
};

/* The named interface; with no name, loopback or else the first other one that is up. IPv4 is preferred. */
bool rw_interface_find(const char *name, bool wants_loopback, struct rw_interface *found,
                       struct rw_error *error);

#endif
