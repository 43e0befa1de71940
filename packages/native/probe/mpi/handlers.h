/* The handlers that the rows of calls.def can name. */
#ifndef RW_PROBE_MPI_HANDLERS_H
#define RW_PROBE_MPI_HANDLERS_H

#include "probe/mpi/call.h"

rw_mpi_handler rw_mpi_init, rw_mpi_session_init, rw_mpi_finalize, rw_mpi_session_finalize;
rw_mpi_handler rw_mpi_opaque, rw_mpi_link, rw_mpi_abort;
rw_mpi_handler rw_mpi_create_error_handler, rw_mpi_note_attributes, rw_mpi_set_hint;
rw_mpi_handler rw_mpi_add_type, rw_mpi_remove_type, rw_mpi_add_group, rw_mpi_remove_group;
rw_mpi_handler rw_mpi_access, rw_mpi_lock, rw_mpi_unlock, rw_mpi_open_epoch, rw_mpi_close_epoch;
rw_mpi_handler rw_mpi_transfer, rw_mpi_post, rw_mpi_probe;
rw_mpi_handler rw_mpi_start, rw_mpi_cancel, rw_mpi_request_free, rw_mpi_await;
rw_mpi_handler rw_mpi_collective, rw_mpi_derive, rw_mpi_assemble, rw_mpi_rename, rw_mpi_destroy;

#endif
