/* The program's code that the library runs, and what each kind of it means for a proof. */
#ifndef RW_PROBE_MPI_HOOKS_H
#define RW_PROBE_MPI_HOOKS_H

#include "probe/mpi/call.h"

/*
 * An attribute's callback runs in the call that frees its object, and costs no proof. Only while operations
 * on the object are still open may a library put it off, to whichever call sees them complete.
 */
void rw_mpi_note_comm_freed(uint64_t comm);
void rw_mpi_note_type_freed(void);

/* Runs the call's handler, which is told of an error that the library hides: see RW_HANDLED_ERROR. */
int rw_mpi_handle_call(struct rw_mpi_invocation *invocation);

#endif
