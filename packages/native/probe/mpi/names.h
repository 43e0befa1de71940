/* What an exported name is to the probe, and the names under which the segment shows calls. */
#ifndef RW_PROBE_MPI_NAMES_H
#define RW_PROBE_MPI_NAMES_H

#include "telemetry/segment.h"

enum rw_mpi_call_id {
#define CALL(Name, ...) RW_MPI_##Name,
#include "probe/mpi/calls.def"
    RW_MPI_CALL_COUNT
};

/* Why proofs are forbidden, where no one function is the cause. They are numbered after the calls. */
enum rw_mpi_cause {
    RW_CAUSE_UNKNOWN_COMMUNICATOR = RW_MPI_CALL_COUNT,
    RW_CAUSE_UNKNOWN_REQUEST,
    RW_CAUSE_NESTED_CALL,
    RW_CAUSE_JUMP,
    RW_CAUSE_LATE_CALLBACK,
    RW_CAUSE_ERROR_HANDLERS,
    RW_CAUSE_OVERTAKING,
    RW_CAUSE_LARGE_GROUP,
    RW_CAUSE_SECOND_SESSION,
    RW_CAUSE_SECOND_LIBRARY,
    RW_CAUSE_UNWRAPPED,
    RW_CAUSE_NO_MEMORY,
    RW_CAUSE_UNKNOWN_FUNCTION,
    RW_MPI_FIXED_NAME_COUNT
};
_Static_assert((int)RW_MPI_FIXED_NAME_COUNT <= (int)RW_MAX_CALLS,
               "the segment has room for every call's name");

enum rw_mpi_class {
    RW_NAME_IS_NOT_MPI,
    RW_NAME_IS_TRACKED,
    RW_NAME_MOVES_NOTHING,
    RW_NAME_FORBIDS,
    /* It forbids proofs too. */
    RW_NAME_IS_UNCLASSIFIED,
};

struct rw_mpi_name {
    enum rw_mpi_class class;
    /* Of a tracked name. */
    enum rw_mpi_call_id call;
    bool is_profiling;
    bool is_extension;
    bool is_large;
    bool is_fortran;
};

struct rw_mpi_name rw_mpi_classify(const char *symbol);

/* Writes the names of the calls and the causes. */
void rw_mpi_publish_names(struct rw_segment *segment);

/* Publishes a further name, and returns its number. Callers serialise this. */
uint16_t rw_mpi_add_name(struct rw_segment *segment, const char *name);

#endif
