/* What drills do to a rank. Nothing here runs unless rw_core_options.fault asks for it. */
#ifndef RW_TRANSPORT_FAULTS_H
#define RW_TRANSPORT_FAULTS_H

#include "transport/state.h"

/* Once a transport is open. */
void rw_fault_inject_into_transport(struct rw_transport *transport);

/* Each socket on which a rank listens or dials. Returns false, with errno, if the fault cannot be had. */
bool rw_fault_inject_into_socket(const struct rw_core *core, int socket, int family);

/* Delivers a copy of the request to `peer` to `other` too, over TCP, and aborts if that rank answers it. */
void rw_fault_duplicate_request(struct rw_core *core, int32_t peer, const struct rw_packed_address *other);

#endif
